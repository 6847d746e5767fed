//! Finds the end of each span whose begin and end are two events.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Event;

/// The begins and ends of one thread, or of one async id, in the order of the file.
#[derive(Default)]
pub(super) struct Track(Vec<Edge>);

pub(super) struct Edge {
    pub(super) is_begin: bool,
    pub(super) event: Event,
}

/// A begin, with its end unless the file stops first.
pub(super) type Pair = (Event, Option<Event>);

impl Track {
    pub(super) fn push(&mut self, edge: Edge) {
        self.0.push(edge);
    }

    /// An end closes the innermost open span of its name, or else the innermost of all. One that
    /// has nothing to close began before the recording did, and is left out.
    pub(super) fn into_pairs(self) -> Vec<Pair> {
        let mut pairs: Vec<Pair> = Vec::new();
        // Indices of `pairs`. One that was closed through the other list is skipped when met.
        let mut open = Vec::new();
        let mut open_by_name: FxHashMap<Arc<str>, Vec<usize>> = FxHashMap::default();
        for Edge { is_begin, event } in self.in_order_of_time() {
            let of_its_name = open_by_name.entry(event.name.clone()).or_default();
            if is_begin {
                of_its_name.push(pairs.len());
                open.push(pairs.len());
                pairs.push((event, None));
                continue;
            }
            let innermost = |stack: &mut Vec<usize>| {
                std::iter::from_fn(|| stack.pop()).find(|&index| pairs[index].1.is_none())
            };
            if let Some(index) = innermost(of_its_name).or_else(|| innermost(&mut open)) {
                pairs[index].1 = Some(event);
            }
        }
        pairs
    }

    /// Where the file's order is no guide, what ends at a moment comes before what begins at it.
    /// A span that took no time is the exception.
    fn in_order_of_time(self) -> Vec<Edge> {
        let edges = self.0;
        if edges.is_sorted_by_key(|edge| edge.event.start) {
            return edges;
        }
        let follows_its_begin = |index: usize| index > 0 && edges[index].ends(&edges[index - 1]);
        let goes_last = Vec::from_iter(
            (0..edges.len()).map(|index| edges[index].is_begin || follows_its_begin(index)),
        );
        let mut ranked = Vec::from_iter(edges.into_iter().zip(goes_last));
        ranked.sort_by_key(|(edge, goes_last)| (edge.event.start, *goes_last));
        ranked.into_iter().map(|(edge, _)| edge).collect()
    }
}

impl Edge {
    /// Whether it closes `begin` at the very moment of that.
    fn ends(&self, begin: &Self) -> bool {
        let names_agree = self.event.name.is_empty() || self.event.name == begin.event.name;
        begin.is_begin && begin.event.start == self.event.start && names_agree
    }
}
