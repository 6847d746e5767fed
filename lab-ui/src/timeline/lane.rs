//! One thread's events, or one process's that belong to no thread.

use super::row::{Row, Slice, Stack};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum LaneKey {
    Network,
    /// A process's `performance.measure` and `console.time`.
    Timings(u32),
    Thread(u32, u32),
    /// A process's other stretches that need not nest.
    Async(u32),
    /// These two show again what is spread over many threads.
    Decodes,
    Uploads,
}

impl LaneKey {
    pub(super) fn process(self) -> Option<u32> {
        match self {
            Self::Network | Self::Decodes | Self::Uploads => None,
            Self::Timings(pid) | Self::Thread(pid, _) | Self::Async(pid) => Some(pid),
        }
    }
}

pub(super) struct Lane {
    pub(super) key: LaneKey,
    pub(super) title: String,
    pub(super) spans: Stack,
    pub(super) moments: Row,
    /// What has come since the last [`settle`](Self::settle).
    new_spans: Vec<Slice>,
    new_moments: Vec<Slice>,
    pub(super) events: usize,
}

impl Lane {
    pub(super) fn new(key: LaneKey) -> Self {
        let (title, spans, moments, new_spans, new_moments, events) = Default::default();
        Self { key, title, spans, moments, new_spans, new_moments, events }
    }

    pub(super) fn add_span(&mut self, slice: Slice) {
        self.events += 1;
        self.new_spans.push(Slice { end: slice.end.max(slice.start + 1), ..slice });
    }

    pub(super) fn add_moment(&mut self, slice: Slice) {
        self.events += 1;
        self.new_moments.push(slice);
    }

    pub(super) fn settle(&mut self) {
        self.spans.insert(std::mem::take(&mut self.new_spans));
        self.moments.insert_moments(std::mem::take(&mut self.new_moments));
    }

    /// The spans by depth, and under them the moments if there are any.
    pub(super) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.spans.rows.iter().chain(Some(&self.moments).filter(|row| !row.0.is_empty()))
    }
}
