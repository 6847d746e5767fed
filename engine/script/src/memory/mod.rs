//! Keeps memory flat while a page drops large buffers.
//!
//! boa's collector counts only its own small objects, so a thousand dead `ImageData` look like
//! nothing to it. Here we count the bytes behind them and collect when they have piled up. The
//! allocator then hands the freed blocks straight back out, with their pages still mapped.

mod allocator;
pub(crate) mod meter;
mod pool;

use std::cell::Cell;
use std::time::{Duration, Instant};

use boa_engine::Context;
use boa_engine::builtins::array_buffer::AlignedVec;
use browserlab_protocol::{Buffers, ClockKind, Config};
use browserlab_trace::events;

use crate::page::page;
use crate::{dom, heap, watcher};

/// Chromium's limit on one `ArrayBuffer`, near enough.
pub(crate) const MAX_BUFFER_BYTES: usize = i32::MAX as usize;

/// How much may pile up between collections. A small pile stays in the processor's cache, but a
/// collection takes longer the more objects there are, so the allowance grows with boa's heap.
const MIN_PILE_BYTES: usize = 8 << 20;
const MAX_PILE_BYTES: usize = 64 << 20;
const PILE_PER_HEAP_BYTE: usize = 4;
/// Even an empty page's collection costs as much as filling a large buffer, so several share one.
/// Beside a read from the GPU it counts for less, and the memory is better saved.
const BUFFERS_PER_PILE: usize = 6;

thread_local! {
    static CHURN: Cell<Option<(Litter, usize, Duration)>> = const { Cell::new(None) };
    /// The buffers that were freed without a collection since the last report, and the time for that.
    static FREED: Cell<(usize, Duration)> = const { Cell::new((0, Duration::ZERO)) };
    static EXTERNAL_BYTES: Cell<usize> = const { Cell::new(0) };
    /// The least that was held at or since the last collection.
    static BASELINE_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// What a page has dropped so much of that it forced a collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Litter {
    Buffers,
    /// Canvases, WebGL's objects, and whatever else is [`External`].
    Objects,
}

pub(crate) fn configure(config: &Config) {
    pool::set_enabled(config.readback_buffers == Buffers::Pooled);
    meter::set_must_repeat(config.clock == ClockKind::Virtual);
}

/// Counts memory that only a collection can free, such as a canvas's pixels, while it lives.
pub(crate) struct External(usize);

impl External {
    pub(crate) fn new(bytes: usize) -> Self {
        EXTERNAL_BYTES.set(EXTERNAL_BYTES.get() + bytes);
        Self(bytes)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0
    }
}

impl Clone for External {
    fn clone(&self) -> Self {
        Self::new(self.0)
    }
}

impl Drop for External {
    fn drop(&mut self) {
        EXTERNAL_BYTES.set(EXTERNAL_BYTES.get() - self.0);
    }
}

/// Whether what is [`External`] takes more than `limit` bytes, even after a collection.
pub(crate) fn is_external_over(limit: usize) -> bool {
    if EXTERNAL_BYTES.get() > limit {
        reclaim(boa_gc::force_collect);
    }
    EXTERNAL_BYTES.get() > limit
}

fn held_bytes() -> usize {
    allocator::buffer_bytes() + EXTERNAL_BYTES.get() + dom::node_bytes()
}

/// Collects if `incoming` more bytes would make the pile too high. The simulated heap may collect too.
pub(crate) fn make_room(incoming: usize) {
    heap::safepoint();
    let held = held_bytes();
    BASELINE_BYTES.set(BASELINE_BYTES.get().min(held));
    let pile = held - BASELINE_BYTES.get();
    let buffers = if page().canvases.started_gpu().is_some() { 1 } else { BUFFERS_PER_PILE };
    let allowance = (allocator::heap_bytes() * PILE_PER_HEAP_BYTE)
        .max(incoming.saturating_mul(buffers))
        .clamp(MIN_PILE_BYTES, MAX_PILE_BYTES);
    if pile.saturating_add(incoming) > allowance {
        collect_pile(pile);
    }
}

/// Notes what most of the pile turns out to be, if it is garbage.
fn collect_pile(pile: usize) {
    let (buffers, objects, start) =
        (allocator::buffer_bytes(), EXTERNAL_BYTES.get(), Instant::now());
    reclaim(boa_gc::force_collect);
    let freed = [
        (Litter::Buffers, buffers.saturating_sub(allocator::buffer_bytes())),
        (Litter::Objects, objects.saturating_sub(EXTERNAL_BYTES.get())),
    ];
    let most = freed.into_iter().find(|&(_, bytes)| bytes > pile / 2);
    CHURN.set(most.map(|(litter, bytes)| (litter, bytes, start.elapsed())));
}

/// Frees a buffer that is known to be dead. It is churn all the same, for which Chrome has to collect.
pub(crate) fn free_buffer(buffer: AlignedVec<u8>) {
    let (bytes, start) = (buffer.len(), Instant::now());
    let span = events::Reclaim { bytes }.begin();
    drop(buffer);
    drop(span);
    let (earlier_bytes, earlier_time) = FREED.take();
    let (bytes, time) = (earlier_bytes + bytes, earlier_time + start.elapsed());
    if bytes >= MIN_PILE_BYTES {
        CHURN.set(Some((Litter::Buffers, bytes, time)));
    } else {
        FREED.set((bytes, time));
    }
}

/// If such `litter` has just forced a collection, traces that with the line that makes more.
pub(crate) fn report_churn(litter: Litter, context: &mut Context) {
    if let Some((_, bytes, time)) = CHURN.get().filter(|churn| churn.0 == litter) {
        CHURN.set(None);
        let called_by = watcher::running_line(context).unwrap_or_default();
        match litter {
            Litter::Buffers => events::BuffersReclaimed { bytes, time, called_by }.mark(),
            Litter::Objects => events::ObjectsReclaimed { bytes, time, called_by }.mark(),
        }
    }
}

/// Frees all that script cannot reach. `collect` has to run boa's collector.
pub(crate) fn reclaim<T>(collect: impl FnOnce() -> T) -> T {
    let _span =
        events::Reclaim { bytes: held_bytes().saturating_sub(BASELINE_BYTES.get()) }.begin();
    let _account = meter::Account::engine();
    let result = dom::collect_garbage(collect);
    BASELINE_BYTES.set(held_bytes());
    result
}

/// A buffer for an `ArrayBuffer` to adopt. It holds stale bytes, which the caller must overwrite.
/// `None` if there is not that much memory.
pub(crate) fn stale_buffer(bytes: usize) -> Option<AlignedVec<u8>> {
    make_room(bytes);
    let _span = events::Allocate { bytes }.begin();
    allocator::stale_buffer(bytes)
}
