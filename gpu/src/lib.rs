//! The GPU process. It owns wgpu, and does what a renderer's command buffer says.
//!
//! In: commands and pixels in shared memory. Out: pixels in shared memory.
//! Start reading at `executor.rs`, then `painter/` and `readback.rs` for a canvas, `quads.rs` for a
//! page, `webgl/` or `compute/`.

mod bindings;
mod compute;
mod device;
mod executor;
mod fences;
mod filters;
mod painter;
mod quads;
mod readback;
mod surfaces;
mod webgl;

use std::io;
use std::io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
use std::sync::mpsc;

use browserlab_protocol::child;
use browserlab_protocol::gpu::{LinkEnds, Service};
use browserlab_protocol::message::{FromGpu, ToGpu};
use browserlab_trace as trace;

use crate::device::Gpu;
use crate::executor::Executor;

/// Runs this process as the GPU process, until its parent ends it.
pub fn main() -> io::Result<()> {
    let (links, next_link) = mpsc::channel();
    let parent = child::join_parent::<FromGpu, _>(move |ToGpu::Serve, descriptors| {
        drop(links.send(descriptors));
    })?;
    trace::name_thread("CrGpuMain");

    let opened = Gpu::open();
    parent.send(&opened.as_ref().map(|(_, adapter)| adapter.clone()).map_err(Clone::clone))?;
    // The parent ends this process when it has no more use for it.
    let Ok(descriptors) = next_link.recv() else { return Ok(()) };
    let (gpu, _) = opened.map_err(io::Error::other)?;
    gpu.device.set_device_lost_callback(|reason, why| {
        if reason != wgpu::DeviceLostReason::Destroyed {
            eprintln!("the device was lost: {why}");
            std::process::exit(1);
        }
    });
    let service = Service::open(LinkEnds::from_descriptors(descriptors)?)?;
    match Executor::new(gpu, service).run() {
        // The renderer is gone. Leaving too would make it look as if this process had failed first.
        Err(error) if matches!(error.kind(), UnexpectedEof | BrokenPipe | ConnectionReset) => {
            loop {
                std::thread::park();
            }
        }
        failure => failure,
    }
}

/// Does the GPU process's work on this thread, until the other ends of `links` are closed.
pub fn serve(links: LinkEnds) -> io::Result<()> {
    let (gpu, _) = Gpu::open().map_err(io::Error::other)?;
    Executor::new(gpu, Service::open(links)?).run()
}

/// A command has named an object that was never made, or is gone.
fn missing(what: impl std::fmt::Debug) -> io::Error {
    io::Error::other(format!("no such {what:?}"))
}
