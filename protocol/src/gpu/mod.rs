//! The command buffer between a renderer and the GPU process.
//!
//! Commands and pixels go through one region of shared memory. A socket is only the doorbell:
//! it says which bytes are ready, and carries the short replies.
//!
//! ```text
//! | commands and uploaded pixels, in order | readback slot 0 | readback slot 1 |
//! ```

mod batch;
mod client;
mod command;
pub mod compute;
mod service;
pub mod webgl;

use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use serde::{Deserialize, Serialize};

pub use batch::{Batch, BatchPaint, BatchQuad, BatchStep, Batcher, Purpose};
pub use client::Client;
use command::Reply;
pub use command::{Command, ReadTimes, TextureId};
pub use service::Service;

use crate::SharedMemory;

/// The space for commands and uploads. When it is used up, the client waits for the service.
/// It is resident in both processes, and the driver stages as much again.
const UPLOAD_BYTES: usize = 2 << 20;
/// With two slots, the GPU process fills one while the renderer converts the other.
pub const READBACK_SLOTS: usize = 2;
/// The size of a slot, and so of the largest strip.
pub const SLOT_BYTES: usize = 16 << 20;

/// The descriptors that one end of a link is opened from: a socket and the shared memory.
pub type LinkEnd = [OwnedFd; 2];

/// Makes the two ends of a link.
pub fn link() -> io::Result<(LinkEnd, LinkEnd)> {
    let memory = SharedMemory::new(UPLOAD_BYTES + READBACK_SLOTS * SLOT_BYTES)?;
    let end =
        |socket: UnixStream| io::Result::Ok([socket.into(), memory.as_fd().try_clone_to_owned()?]);
    let (first, second) = UnixStream::pair()?;
    Ok((end(first)?, end(second)?))
}

fn slot_range(slot: usize, bytes: usize) -> Range<usize> {
    let start = UPLOAD_BYTES + slot % READBACK_SLOTS * SLOT_BYTES;
    start..start + bytes.min(SLOT_BYTES)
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
