//! The renderer process: one page, its event loop, and the Web APIs that its script sees.
//!
//! In: a navigation and resources from the browser process. Out: console lines, trace events and
//! GPU commands. There is one folder for each specification and one file for each interface.
//!
//! Start reading at `event_loop.rs`. To follow `getImageData`, open `canvas/image_data.rs`, then
//! `canvas/readback.rs`.

mod canvas;
mod chrome;
mod clock;
mod confinement;
mod console;
mod cssom;
mod dom;
mod encoding;
mod errors;
mod event_loop;
mod fetch;
mod file;
mod heap;
mod host;
mod html;
mod images;
mod jobs;
mod library;
mod memory;
mod missing;
mod native_kernels;
mod page;
mod performance;
mod profiler;
mod realm;
mod rendering;
mod scheduler;
mod uievents;
mod urls;
mod watcher;
mod webgl;
mod webgpu;
mod webidl;
mod websocket;
mod workers;
mod xhr;

use std::io;

use browserlab_protocol::message::ToRenderer;

use crate::host::{Host, Mail};
use crate::page::Page;

/// boa parses and calls by recursion. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 512 << 20;

/// Runs this process as a renderer, until its parent ends it.
pub fn main() -> io::Result<()> {
    // This is still the only thread, and nothing of the page has been read.
    let gaps = confinement::enter();
    let main_thread = std::thread::Builder::new().name("renderer".into()).stack_size(STACK_BYTES);
    main_thread
        .spawn(|| run_page(gaps))?
        .join()
        .map_err(|_| io::Error::other("the renderer panicked"))?
}

fn run_page(gaps: Vec<String>) -> io::Result<()> {
    let host = Host::connect()?;
    browserlab_trace::name_thread("CrRendererMain");
    let Some(Mail::Browser(ToRenderer::Navigate(navigation))) = host.next_mail(None) else {
        return Err(io::Error::other("the first message was not a navigation"));
    };
    memory::configure(&navigation.config);
    let page = Page::install(host, *navigation);
    confinement::report(&gaps);
    // The document is on its way while the realm is made.
    html::start_loading();
    let mut context = realm::create().map_err(|error| io::Error::other(error.to_string()))?;
    let finish = event_loop::run(&mut context);
    page.canvases.wait_for_gpu();
    page.exit(finish, &mut context)
}
