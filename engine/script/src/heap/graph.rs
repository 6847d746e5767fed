//! boa's heap just after a collection: every box, what it points to, and which are roots.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::boxes::{self, BoaBox, Bookmark};
use crate::memory;

/// A box's place in the list.
pub(super) type Place = u32;

/// Its boxes may be read until boa makes another.
pub(super) struct Graph {
    boxes: Vec<BoaBox>,
    places: FxHashMap<BoaBox, Place>,
    /// Where the edges of each box end.
    ends: Vec<u32>,
    edges: Vec<Place>,
    is_root: Vec<bool>,
    /// The last box.
    pub(super) end: Option<Bookmark>,
}

impl Graph {
    /// Runs boa's collector. One reference from outside to each of `ignored` does not make it a root.
    pub(super) fn take(ignored: &[BoaBox]) -> Self {
        // This must be read while the wrappers of detached nodes are held by nothing but script.
        memory::reclaim(|| {
            let (boxes, end) = boxes::collect_and_list();
            let _span = browserlab_trace::Stage::Census.begin();
            let places = FxHashMap::from_iter(boxes.iter().copied().zip(0..));
            let (mut ends, mut edges, mut found) = (Vec::new(), Vec::new(), VecDeque::new());
            for one in &boxes {
                one.trace(&mut found);
                edges.extend(found.drain(..).map(|target| places[&target]));
                ends.push(edges.len() as u32);
            }
            // As boa itself sees it, a root is a box with more references than other boxes account for.
            let mut outside = Vec::from_iter(boxes.iter().map(|one| one.references()));
            for place in edges.iter().chain(ignored.iter().filter_map(|one| places.get(one))) {
                outside[*place as usize] = outside[*place as usize].saturating_sub(1);
            }
            let is_root = outside.into_iter().map(|count| count > 0).collect();
            Self { boxes, places, ends, edges, is_root, end: Some(end) }
        })
    }

    /// Oldest first.
    pub(super) fn boxes(&self) -> &[BoaBox] {
        &self.boxes
    }

    pub(super) fn place_of(&self, one: BoaBox) -> Option<Place> {
        self.places.get(&one).copied()
    }

    pub(super) fn edges(&self, place: Place) -> &[Place] {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.edges[start as usize..self.ends[place as usize] as usize]
    }

    pub(super) fn is_root(&self, place: Place) -> bool {
        self.is_root[place as usize]
    }

    /// For each box, whether a root leads to it.
    pub(super) fn reachable(&self) -> Vec<bool> {
        let mut reached = self.is_root.clone();
        let mut pending =
            Vec::from_iter((0..self.boxes.len() as Place).filter(|&place| self.is_root(place)));
        while let Some(place) = pending.pop() {
            let is_new =
                |target: &&Place| !std::mem::replace(&mut reached[**target as usize], true);
            pending.extend(self.edges(place).iter().filter(is_new));
        }
        reached
    }
}
