//! What has changed in the tree since style last looked, so that it need not look everywhere.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::NodeId;

/// A node in here may since have left the page, or even have been freed and made anew.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// Nodes that were given a parent.
    pub(crate) inserted: FxHashSet<NodeId>,
    /// Nodes that gained or lost a child.
    pub(crate) children: FxHashSet<NodeId>,
    /// Where an element lost a child: that element, and the child that came next.
    pub(crate) gaps: FxHashSet<(NodeId, Option<NodeId>)>,
    /// Nodes whose text was edited.
    pub(crate) text: FxHashSet<NodeId>,
    /// Attributes by element and local name, each with the value that it had before.
    pub(crate) attributes: FxHashMap<(NodeId, String), Option<String>>,
    /// Elements whose [`State`](super::state::State) changed.
    pub(crate) states: FxHashSet<NodeId>,
}

impl Changes {
    pub(crate) fn is_empty(&self) -> bool {
        [&self.inserted, &self.children, &self.text, &self.states].iter().all(|set| set.is_empty())
            && self.attributes.is_empty()
    }
}
