//! How two nodes compare, in content and in position.

use std::cmp::Ordering;
use std::iter::successors;

use crate::{Detail, Document, Element, NodeData, NodeId};

impl Element {
    fn is_equal(&self, other: &Self) -> bool {
        self.name == other.name
            && self.attributes.len() == other.attributes.len()
            && self.attribute_names().all(|n| self.attribute_named(&n) == other.attribute_named(&n))
    }
}

impl Document {
    /// <https://dom.spec.whatwg.org/#concept-node-equals>
    pub fn is_equal(&self, first: NodeId, second: NodeId) -> bool {
        // Two trees have the same shape if their nodes, in order, have as many children.
        self.subtree(first).zip(self.subtree(second)).all(|(a, b)| {
            self.is_alike(a, b) && self.children(a).count() == self.children(b).count()
        })
    }

    fn is_alike(&self, a: NodeId, b: NodeId) -> bool {
        let same_details = match (self.detail(a), self.detail(b)) {
            (Some(Detail::Attribute { name: a, .. }), Some(Detail::Attribute { name: b, .. })) => {
                a.0.expanded() == b.0.expanded()
            }
            (a, b) => a == b,
        };
        match (self.data(a), self.data(b)) {
            (NodeData::Element(a), NodeData::Element(b)) => a.is_equal(b),
            (NodeData::Document, NodeData::Document) => true,
            (a, b) => a == b && same_details,
        }
    }

    /// Which of two nodes comes first in tree order, unless they are in different trees.
    /// An element's attributes come after it and before its children.
    pub fn compare_position(&self, first: NodeId, second: NodeId) -> Option<Ordering> {
        let [mut a, mut b] =
            [first, second].map(|id| Vec::from_iter(successors(Some(id), |&id| self.holder(id))));
        if a.last() != b.last() {
            return None;
        }
        while !a.is_empty() && a.last() == b.last() {
            a.pop();
            b.pop();
        }
        Some(match (a.pop(), b.pop()) {
            (Some(a), Some(b)) => self.place(a).cmp(&self.place(b)),
            (a, b) => a.is_some().cmp(&b.is_some()),
        })
    }

    /// Whether `id` is a child rather than an attribute, and its index as such.
    fn place(&self, id: NodeId) -> (bool, usize) {
        let as_attribute = || {
            let (element, name) = (self.element(self.holder(id)?)?, self.attribute_name(id)?);
            element.attribute_names().position(|other| other == *name)
        };
        as_attribute().map_or_else(|| (true, self.preceding(id).count()), |index| (false, index))
    }
}
