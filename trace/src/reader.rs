//! Turns one process's records back into events.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Release;
use std::time::Duration;

use rustc_hash::FxHashSet;

use crate::record::{Record, decode};
use crate::ring::{HEADER_WORDS, Ring};
use crate::{Category, Event, Phase, Timestamp};

/// Pages invent names (`performance.mark`), so only this many are shared between events.
const MAX_SHARED_NAMES: usize = 4096;

struct OpenSpan {
    event: Event,
    time_in_children: Duration,
}

/// Reads the ring that one process passed to [`start`](crate::start).
///
/// A span is handed over when it ends, so children come before their parent.
pub struct Reader {
    pid: u32,
    open_by_thread: BTreeMap<u32, Vec<OpenSpan>>,
    names: FxHashSet<Arc<str>>,
}

impl Reader {
    /// A reader for the process `pid`.
    pub fn new(pid: u32) -> Self {
        Self { pid, open_by_thread: BTreeMap::new(), names: FxHashSet::default() }
    }

    /// The size of a ring with room for `capacity` bytes of events, rounded down to a power of two.
    pub fn ring_bytes(capacity: usize) -> usize {
        capacity + HEADER_WORDS * size_of::<u64>()
    }

    /// Tells a writer that has yet to [`start`](crate::start) which categories to record. Without
    /// this it records them all.
    pub fn select(ring: &[AtomicU64], is_wanted: impl Fn(Category) -> bool) {
        let muted = Category::ALL.into_iter().filter(|&category| !is_wanted(category));
        Ring::over(ring).muted().store(muted.map(|category| 1 << category as u8).sum(), Release);
    }

    /// Hands over the events that are new in `ring`.
    pub fn drain(&mut self, ring: &[AtomicU64], mut visit: impl FnMut(Event)) {
        Ring::over(ring).drain(|words| {
            let record = decode(words, self.pid, |name| self.share(name));
            if let Some(event) = record.and_then(|record| self.accept(record)) {
                visit(event);
            }
        });
    }

    /// How many events the writer has dropped because `ring` was full.
    pub fn dropped(ring: &[AtomicU64]) -> u64 {
        Ring::over(ring).dropped()
    }

    /// Ends the spans that the process never ended, innermost first, and marks them `unfinished`.
    pub fn finish(&mut self, at: Timestamp, mut visit: impl FnMut(Event)) {
        for tid in self.open_by_thread.keys().copied().collect::<Vec<_>>() {
            while let Some(mut event) = self.end_span(tid, at) {
                event.args.push((crate::event::UNFINISHED.into(), true.into()));
                visit(event);
            }
        }
    }

    fn accept(&mut self, record: Record<Event>) -> Option<Event> {
        match record {
            Record::Begin(event) => {
                let open = self.open_by_thread.entry(event.tid).or_default();
                open.push(OpenSpan { event, time_in_children: Duration::ZERO });
                None
            }
            Record::End { tid, at } => self.end_span(tid, at),
            Record::Whole(event, phase) => {
                if let Phase::Span { duration, .. } = phase {
                    self.charge_parent(event.tid, duration);
                }
                Some(event)
            }
        }
    }

    fn end_span(&mut self, tid: u32, at: Timestamp) -> Option<Event> {
        let OpenSpan { mut event, time_in_children } = self.open_by_thread.get_mut(&tid)?.pop()?;
        let duration = at - event.start;
        event.phase =
            Phase::Span { duration, self_time: duration.saturating_sub(time_in_children) };
        self.charge_parent(tid, duration);
        Some(event)
    }

    fn charge_parent(&mut self, tid: u32, duration: Duration) {
        if let Some(parent) = self.open_by_thread.get_mut(&tid).and_then(|open| open.last_mut()) {
            parent.time_in_children = parent.time_in_children.saturating_add(duration);
        }
    }

    fn share(&mut self, name: &str) -> Arc<str> {
        if let Some(shared) = self.names.get(name) {
            return shared.clone();
        }
        let shared: Arc<str> = name.into();
        if self.names.len() < MAX_SHARED_NAMES {
            self.names.insert(shared.clone());
        }
        shared
    }
}
