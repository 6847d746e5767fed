//! The command buffer between a renderer and the GPU process.
//!
//! Commands and pixels go through one region of shared memory. A socket is only the doorbell:
//! it says which bytes are ready, and carries the short replies.
//!
//! ```text
//! | commands and small uploads | two readback slots | last fence | shadow copies | transfer buffer |
//! ```
//!
//! A renderer has three such links: for its main thread, its compositor thread and its workers. So
//! a read that keeps script waiting never keeps a frame from being sent.

mod batch;
mod client;
mod command;
pub mod compute;
mod fence;
mod service;
mod transfer;
pub mod webgl;

use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use serde::{Deserialize, Serialize};

pub use batch::{Batch, BatchPaint, BatchQuad, BatchStep, BatchTexture, Batcher, Purpose};
pub use client::Client;
use command::Reply;
pub use command::{Command, ReadTimes, TextureId};
pub use fence::{Fence, FenceWatch, ShadowCopy};
pub use service::{LinkId, Service};
pub use transfer::MAX_TRANSFER_BYTES;

use crate::SharedMemory;
use crate::channel::expect_descriptors;

/// The space for commands and uploads. When it is used up, the client waits for the service.
/// It is resident in both processes, and the driver stages as much again.
const UPLOAD_BYTES: usize = 2 << 20;
/// With two slots, the GPU process fills one while the renderer converts the other.
pub const READBACK_SLOTS: usize = 2;
/// The size of a slot, and so of the largest strip.
pub const SLOT_BYTES: usize = 16 << 20;
/// The space for shadow copies. Only the pages that have been used take memory.
pub const SHADOW_BYTES: usize = 128 << 20;
/// Where the number of the last fence to pass is. It has a page to itself.
const FENCE_OFFSET: usize = UPLOAD_BYTES + READBACK_SLOTS * SLOT_BYTES;
const SHADOW_OFFSET: usize = FENCE_OFFSET + 4096;

/// The descriptors that one end of a link is opened from: a socket and the shared memory.
pub type LinkEnd = [OwnedFd; 2];

/// One end of each of a renderer's links.
pub struct LinkEnds {
    /// For canvases, WebGL and compute, and for frames if there is no compositor thread.
    pub main: LinkEnd,
    /// For tiles and frames.
    pub compositor: LinkEnd,
    /// For the canvases of all workers, so that their waits are not the main thread's.
    pub workers: LinkEnd,
}

impl LinkEnds {
    /// The descriptors, for a message.
    pub fn into_descriptors(self) -> Vec<OwnedFd> {
        [self.main, self.compositor, self.workers].into_iter().flatten().collect()
    }

    /// From the descriptors of a message.
    pub fn from_descriptors(descriptors: Vec<OwnedFd>) -> io::Result<Self> {
        let [a, b, c, d, e, f] = expect_descriptors(descriptors)?;
        Ok(Self { main: [a, b], compositor: [c, d], workers: [e, f] })
    }
}

/// Makes a renderer's links, and returns its ends and the GPU process's.
pub fn links() -> io::Result<(LinkEnds, LinkEnds)> {
    let (main, compositor, workers) = (link()?, link()?, link()?);
    Ok((
        LinkEnds { main: main.0, compositor: compositor.0, workers: workers.0 },
        LinkEnds { main: main.1, compositor: compositor.1, workers: workers.1 },
    ))
}

fn link() -> io::Result<(LinkEnd, LinkEnd)> {
    let memory = SharedMemory::new(transfer::SPACE.end)?;
    let end =
        |socket: UnixStream| io::Result::Ok([socket.into(), memory.as_fd().try_clone_to_owned()?]);
    let (first, second) = UnixStream::pair()?;
    Ok((end(first)?, end(second)?))
}

fn slot_range(slot: usize, bytes: usize) -> Range<usize> {
    let start = UPLOAD_BYTES + slot % READBACK_SLOTS * SLOT_BYTES;
    start..start + bytes.min(SLOT_BYTES)
}

fn shadow_range(range: Range<usize>) -> Range<usize> {
    SHADOW_OFFSET.saturating_add(range.start)..SHADOW_OFFSET.saturating_add(range.end)
}

fn outside_region() -> io::Error {
    io::Error::other("a range lies outside the shared memory")
}

#[derive(Serialize, Deserialize)]
enum Doorbell {
    /// These bytes continue the stream of commands. The last command may be cut short.
    Commands(Range<usize>),
    /// A [`Command::Finish`]. It comes this way because it must work when the space is used up.
    Finish,
}
