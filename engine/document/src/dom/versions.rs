//! Counts the changes to a document by kind, so that an answer that was worked out is kept through
//! every change that cannot affect it.

use rustc_hash::FxHashMap;

use crate::{Document, NodeId};

/// What an answer about the document depends on.
#[derive(Debug, Clone, Copy)]
pub enum Dependency {
    /// It never changes.
    Nothing,
    /// Which children one node has.
    Children,
    /// Where the elements are, and the attributes with these names.
    Tree(&'static [&'static str]),
    /// Also text, and what the user has done.
    Anything,
}

#[derive(Debug, Default)]
pub(super) struct Versions {
    pub(super) any: u64,
    tree: u64,
    attributes: FxHashMap<html5ever::LocalName, u64>,
}

impl Versions {
    pub(super) fn attribute_changed(&mut self, name: &html5ever::LocalName) {
        self.attributes.insert(name.clone(), self.any);
    }
}

impl Document {
    /// `node` has been put in a parent, or taken out of one.
    pub(super) fn note_move(&mut self, node: NodeId) {
        if self.element(node).is_some() {
            self.versions.tree = self.versions.any;
        }
    }

    /// A number that changes whenever any node does.
    pub fn version(&self) -> u64 {
        self.versions.any
    }

    /// The [`version`](Self::version) of the last change to what an answer about `root` depends on.
    pub fn last_change(&self, root: NodeId, dependency: Dependency) -> u64 {
        let Versions { any, tree, attributes } = &self.versions;
        match dependency {
            Dependency::Nothing => 0,
            Dependency::Children => self.children_version(root),
            Dependency::Tree(names) => {
                let changes = names.iter().filter_map(|&name| attributes.get(&name.into()));
                changes.copied().fold(*tree, u64::max)
            }
            Dependency::Anything => *any,
        }
    }
}
