//! Learning that the GPU has done some work, and getting a buffer's bytes, without waiting for it.
//!
//! A buffer that script is going to read gets a *shadow copy* in shared memory, which the GPU process
//! fills when the next fence passes. The next write to the buffer makes that copy worthless.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Mutex;

use browserlab_protocol::gpu::webgl::ObjectId;
use browserlab_protocol::gpu::{Command, Fence, FenceWatch, SHADOW_BYTES, ShadowCopy};
use browserlab_trace::events;

use super::{Gpu, Resource};
use crate::process::lock;

pub(super) struct Fences {
    watch: FenceWatch,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    last_fence: u64,
    /// Whether the task must end with a fence.
    is_wanted: bool,
    /// The buffers that have been written since the last fence, with their lengths.
    unfenced: HashMap<ObjectId, usize>,
    /// The first fence after a buffer's last write, and its shadow copy if there was room for one.
    fenced: HashMap<ObjectId, (Fence, Option<Range<usize>>)>,
    /// The start and the end of each part of the space for shadow copies that is not in use.
    free: BTreeMap<usize, usize>,
}

impl Fences {
    pub(super) fn new(watch: FenceWatch) -> Self {
        let state = State { free: [(0, SHADOW_BYTES)].into(), ..State::default() };
        Self { watch, state: Mutex::new(state) }
    }

    /// Call it when a buffer is deleted.
    pub(super) fn forget(&self, buffer: ObjectId) {
        lock(&self.state).forget(buffer);
    }

    pub(super) fn is_wanted(&self) -> bool {
        lock(&self.state).is_wanted
    }
}

impl State {
    /// The GPU process may yet write to the range that this frees. It does so before it fills the
    /// range for a later fence.
    fn forget(&mut self, buffer: ObjectId) {
        self.unfenced.remove(&buffer);
        let Some((_, Some(range))) = self.fenced.remove(&buffer) else { return };
        let end = self.free.remove(&range.end).unwrap_or(range.end);
        let before = self.free.range(..range.start).next_back();
        let start = before.filter(|(_, end)| **end == range.start).map(|(start, _)| *start);
        self.free.insert(start.unwrap_or(range.start), end);
    }

    fn allocate(&mut self, length: usize) -> Option<Range<usize>> {
        let fits = |(start, end): &(&usize, &usize)| length > 0 && *end - *start >= length;
        let (&start, &end) = self.free.iter().find(fits)?;
        self.free.remove(&start);
        if start + length < end {
            self.free.insert(start + length, end);
        }
        Some(start..start + length)
    }
}

impl Gpu {
    /// Queues a fence behind all commands so far. It is sent by the end of the task.
    pub fn insert_fence(&self) -> Fence {
        // The lock is kept until the command is queued, so that the fences of workers stay in order.
        let mut state = lock(&self.fences.state);
        state.last_fence += 1;
        state.is_wanted = false;
        let fence = Fence(state.last_fence);
        let mut shadows = Vec::new();
        for (buffer, length) in std::mem::take(&mut state.unfenced) {
            let range = state.allocate(length);
            shadows.extend(range.clone().map(|range| ShadowCopy { buffer, range }));
            state.fenced.insert(buffer, (fence, range));
        }
        events::InsertFence { fence: fence.0 }.mark();
        self.queue(&Command::Fence(fence, shadows));
        fence
    }

    /// Makes sure that a fence follows the commands so far, at the end of the task if not sooner.
    pub fn want_fence(&self) {
        lock(&self.fences.state).is_wanted = true;
    }

    /// Whether the GPU has done all that came before `fence`, or is gone. It never waits.
    pub fn has_passed(&self, fence: Fence) -> bool {
        self.fences.watch.has_passed(fence) || self.is_lost()
    }

    /// Waits until every fence has passed.
    pub fn wait_for_fences(&self) {
        self.note_work();
        self.finish();
    }
}

impl Resource {
    /// Call it after queueing a write to a buffer that script is going to read.
    pub fn renew_shadow(&self) {
        let mut state = lock(&self.gpu.fences.state);
        state.forget(self.id());
        state.unfenced.insert(self.id(), self.bytes());
    }

    /// Whether a fence has passed since [`renew_shadow`](Self::renew_shadow).
    pub fn has_arrived(&self) -> bool {
        self.arrived().is_some()
    }

    /// All the bytes of the buffer, if they can be had without waiting.
    pub fn shadow(&self) -> Option<&[u8]> {
        self.gpu.fences.watch.shadow(self.arrived()??).ok()
    }

    fn arrived(&self) -> Option<Option<Range<usize>>> {
        let (fence, range) = lock(&self.gpu.fences.state).fenced.get(&self.id())?.clone();
        self.gpu.fences.watch.has_passed(fence).then_some(range)
    }
}
