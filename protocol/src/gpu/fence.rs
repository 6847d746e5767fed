//! Fences, by which a renderer learns that the GPU has done some work without waiting for it.
//!
//! The GPU process writes the number of the last fence that has passed into shared memory, so
//! asking costs no message. Before that, it copies the buffers that the fence names to their
//! *shadow copies* there. Chromium's command buffer does both in the same way.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use super::webgl::ObjectId;
use super::{FENCE_OFFSET, outside_region, shadow_range};
use crate::SharedMemory;

/// A place in a link's commands. They count up from 1, and pass in that order.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Fence(pub u64);

/// Has all of a WebGL buffer copied to shared memory.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ShadowCopy {
    /// Which buffer.
    pub buffer: ObjectId,
    /// Where to, in the space for shadow copies.
    pub range: Range<usize>,
}

/// The renderer's view of a link's fences. It needs no lock, so it works while another thread is
/// blocked on the link.
pub struct FenceWatch(pub(super) SharedMemory);

impl FenceWatch {
    /// Whether the GPU has done all that came before `fence`.
    pub fn has_passed(&self, fence: Fence) -> bool {
        last_passed(&self.0).load(Ordering::Acquire) >= fence.0
    }

    /// The bytes of a [`ShadowCopy`] whose fence has passed.
    pub fn shadow(&self, range: Range<usize>) -> io::Result<&[u8]> {
        self.0.bytes(shadow_range(range)).ok_or_else(outside_region)
    }
}

pub(super) fn last_passed(memory: &SharedMemory) -> &AtomicU64 {
    &memory.words()[FENCE_OFFSET / size_of::<u64>()]
}
