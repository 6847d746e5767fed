//! The names of an element's ancestors in a Bloom filter, which rules out most selectors at once.

use rustc_hash::FxHashMap;
use selectors::bloom::BloomFilter;

use super::dependencies::Feature;
use crate::{Document, NodeId};

#[derive(Default)]
pub(super) struct Ancestors {
    pub(super) filter: Box<BloomFilter>,
    /// From the document down, each with where its names start in `hashes`.
    chain: Vec<(NodeId, usize)>,
    hashes: Vec<u32>,
}

impl Ancestors {
    /// Makes it hold the `depth` ancestors of `id`, keeping those that it has already.
    pub(super) fn move_to(&mut self, document: &Document, id: NodeId, depth: usize) {
        let above = document.lineage(id).skip(1).zip((0..depth).rev());
        let missing =
            above.take_while(|&(id, at)| self.chain.get(at).is_none_or(|link| link.0 != id));
        let missing = Vec::from_iter(missing.map(|(id, _)| id));
        if let Some((_, start)) = self.chain.drain(depth - missing.len()..).next() {
            self.hashes.drain(start..).for_each(|hash| self.filter.remove_hash(hash));
        }
        for &id in missing.iter().rev() {
            self.chain.push((id, self.hashes.len()));
            for feature in document.element(id).map(Feature::all_of).unwrap_or_default() {
                if let Feature::Id(hash) | Feature::Class(hash) | Feature::Tag(hash) = feature {
                    self.filter.insert_hash(hash);
                    self.hashes.push(hash);
                }
            }
        }
    }
}

/// How far nodes are below the document, worked out once for each.
#[derive(Default)]
pub(super) struct Depths(FxHashMap<NodeId, Option<usize>>);

impl Depths {
    /// `None` for a node that is not in the page.
    pub(super) fn of(&mut self, document: &Document, id: NodeId) -> Option<usize> {
        self.0.insert(NodeId::DOCUMENT, Some(0));
        let unknown =
            Vec::from_iter(document.lineage(id).take_while(|id| !self.0.contains_key(id)));
        let known = unknown.last().map_or(Some(id), |&top| document.parent(top));
        let mut depth = known.and_then(|known| self.0[&known]);
        for &id in unknown.iter().rev() {
            depth = depth.map(|depth| depth + 1);
            self.0.insert(id, depth);
        }
        depth
    }
}
