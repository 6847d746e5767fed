//! Finds elements by their `id`, `name` or `form` without walking the tree.

use std::collections::BTreeSet;

use crate::css::selector::name_hash;
use crate::{Document, Element, NodeId};

/// The attributes that are indexed.
const KEYS: [&str; 3] = ["id", "name", "form"];

/// Each element, whichever tree it is in, under the hashes of those attributes. So moving a
/// subtree costs nothing here, and a look-up checks where its few candidates are.
#[derive(Debug, Default)]
pub(super) struct Index(BTreeSet<(Key, NodeId)>);

/// Which of [`KEYS`], and the hash of its value.
type Key = (usize, u32);

fn key(attribute: &str, value: &str) -> Option<Key> {
    Some((KEYS.iter().position(|key| *key == attribute)?, name_hash(value)))
}

impl Index {
    pub(super) fn add(&mut self, id: NodeId, element: &Element) {
        for attribute in KEYS {
            self.change(id, attribute, None, element.attribute(attribute));
        }
    }

    pub(super) fn change(
        &mut self,
        id: NodeId,
        attribute: &str,
        old: Option<&str>,
        new: Option<&str>,
    ) {
        if let Some(key) = old.and_then(|old| key(attribute, old)) {
            self.0.remove(&(key, id));
        }
        self.0.extend(new.and_then(|new| key(attribute, new)).map(|key| (key, id)));
    }

    pub(super) fn retain(&mut self, is_kept: impl Fn(NodeId) -> bool) {
        self.0.retain(|&(_, id)| is_kept(id));
    }
}

impl Document {
    /// The elements of any tree whose `id`, `name` or `form` may be `value`, in any case and in no order.
    pub fn candidates(
        &self,
        attribute: &str,
        value: &str,
    ) -> impl Iterator<Item = NodeId> + use<'_> {
        let all_under = |key| self.index.0.range((key, NodeId(0))..=(key, NodeId(u32::MAX)));
        key(attribute, value).into_iter().flat_map(all_under).map(|&(_, id)| id)
    }

    /// The first element under `root` whose `id` attribute is `id`.
    pub fn find_id(&self, root: NodeId, id: &str) -> Option<NodeId> {
        let has_id = |node: &NodeId| !id.is_empty() && self.attribute(*node, "id") == Some(id);
        // A page that keeps rebuilding a part leaves many dead elements with one id. So a walk of
        // the tree runs beside the index, and whichever ends first gives the answer.
        let (mut walk, mut found) = (self.subtree(root), None);
        for candidate in self.candidates("id", id) {
            let next = walk.next()?;
            if has_id(&next) {
                return Some(next);
            }
            let is_match = has_id(&candidate) && self.contains(root, candidate);
            if is_match && found.replace(candidate).is_some() {
                // Only the walk knows which of two comes first.
                return walk.find(has_id);
            }
        }
        found
    }
}
