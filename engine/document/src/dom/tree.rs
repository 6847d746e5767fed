//! The arena of nodes, and the ways to walk and change it.
//!
//! Nothing here recurses, so no depth of nesting can overflow the stack.

use std::iter::successors;

use super::changes::Changes;
use crate::{Element, NodeData, NodeId};

#[derive(Debug)]
struct Node {
    data: NodeData,
    parent: Option<NodeId>,
    previous: Option<NodeId>,
    next: Option<NodeId>,
    first_child: Option<NodeId>,
    last_child: Option<NodeId>,
}

/// Why a node cannot go where script wants it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TreeError {
    /// The result would not be a tree, or not a document.
    #[error("{0}")]
    Hierarchy(&'static str),
    /// The node to insert before, replace or remove has another parent.
    #[error("the node is not a child of this one")]
    NotAChild,
}

/// A page's nodes, including those that script has made or removed.
#[derive(Debug)]
pub struct Document {
    nodes: Vec<Node>,
    free: Vec<NodeId>,
    version: u64,
    pub(crate) quirks: bool,
    pub(crate) changes: Changes,
}

impl Default for Document {
    fn default() -> Self {
        let (nodes, free, changes) = Default::default();
        let mut document = Self { nodes, free, version: 0, quirks: false, changes };
        document.create(NodeData::Document);
        document
    }
}

/// Reading.
impl Document {
    /// A number that changes whenever any node does.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// How many nodes exist.
    pub fn node_count(&self) -> usize {
        self.nodes.len() - self.free.len()
    }

    /// A number above the index of every node.
    pub(crate) fn id_limit(&self) -> usize {
        self.nodes.len()
    }

    /// What `id` is.
    pub fn data(&self, id: NodeId) -> &NodeData {
        &self.nodes[id.index()].data
    }

    /// `id` as an element, if it is one.
    pub fn element(&self, id: NodeId) -> Option<&Element> {
        match self.data(id) {
            NodeData::Element(element) => Some(element),
            _ => None,
        }
    }

    /// The tag of `id`, if it is an HTML element.
    pub fn html_tag(&self, id: NodeId) -> Option<&str> {
        self.element(id)?.html_tag()
    }

    /// The attribute `name` of `id`, if it is an element that has it.
    pub fn attribute(&self, id: NodeId, name: &str) -> Option<&str> {
        self.element(id)?.attribute(name)
    }

    /// The parent of `id`.
    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.nodes[id.index()].parent
    }

    /// The children of `id`, in order.
    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self.nodes[id.index()].first_child, |child| self.nodes[child.index()].next)
    }

    /// The children of `id`, last first.
    pub fn children_reversed(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self.nodes[id.index()].last_child, |child| self.nodes[child.index()].previous)
    }

    /// The siblings after `id`, nearest first.
    pub fn following(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(id), |node| self.nodes[node.index()].next).skip(1)
    }

    /// The siblings before `id`, nearest first.
    pub fn preceding(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(id), |node| self.nodes[node.index()].previous).skip(1)
    }

    /// `id` and its ancestors, nearest first.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(id), |&node| self.parent(node))
    }

    /// `root` and its descendants, in tree order.
    pub fn subtree(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(root), move |&node| {
            self.children(node).next().or_else(|| {
                let inside = self.lineage(node).take_while(|&ancestor| ancestor != root);
                inside.filter_map(|ancestor| self.nodes[ancestor.index()].next).next()
            })
        })
    }

    /// The topmost ancestor of `id`.
    pub fn root(&self, id: NodeId) -> NodeId {
        self.lineage(id).last().unwrap_or(id)
    }

    /// Whether `id` is part of the page.
    pub fn is_connected(&self, id: NodeId) -> bool {
        self.root(id) == NodeId::DOCUMENT
    }

    /// The first element among `nodes`.
    pub fn first_element(&self, mut nodes: impl Iterator<Item = NodeId>) -> Option<NodeId> {
        nodes.find(|&node| self.element(node).is_some())
    }

    /// The page's first element with the tag `tag`.
    pub fn find_tag(&self, tag: &str) -> Option<NodeId> {
        self.subtree(NodeId::DOCUMENT).find(|&node| self.html_tag(node) == Some(tag))
    }

    /// The first element under `root` whose `id` attribute is `id`.
    pub fn find_id(&self, root: NodeId, id: &str) -> Option<NodeId> {
        self.subtree(root).find(|&node| !id.is_empty() && self.attribute(node, "id") == Some(id))
    }

    /// Where the children of `id` go: a `<template>` keeps them in a fragment of their own.
    pub fn contents(&self, id: NodeId) -> NodeId {
        self.element(id).and_then(|element| element.template_contents).unwrap_or(id)
    }

    /// All text in and under `id`.
    pub fn text_content(&self, id: NodeId) -> String {
        if let NodeData::Comment(text) = self.data(id) {
            return text.clone();
        }
        let texts = self.subtree(id).filter_map(|node| match self.data(node) {
            NodeData::Text(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }
}

/// Changing.
impl Document {
    /// Makes a node with no parent.
    pub fn create(&mut self, mut data: NodeData) -> NodeId {
        if let NodeData::Element(element) = &mut data {
            let is_template = element.html_tag() == Some("template");
            element.template_contents = is_template.then(|| self.create(NodeData::Fragment));
        }
        let node = Node {
            data,
            parent: None,
            previous: None,
            next: None,
            first_child: None,
            last_child: None,
        };
        if let Some(id) = self.free.pop() {
            self.nodes[id.index()] = node;
            return id;
        }
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// A parentless copy of `id`, with its descendants if `deep`.
    pub fn clone_node(&mut self, id: NodeId, deep: bool) -> NodeId {
        let copy = self.create(self.data(id).clone());
        let mut pending = Vec::from_iter(deep.then_some((id, copy)));
        while let Some((original, copy)) = pending.pop() {
            if self.contents(original) != original {
                pending.push((self.contents(original), self.contents(copy)));
            }
            for child in self.children(original).collect::<Vec<_>>() {
                let child_copy = self.create(self.data(child).clone());
                self.link(copy, child_copy, None);
                pending.push((child, child_copy));
            }
        }
        copy
    }

    /// Sets or removes an attribute.
    pub fn set_attribute(&mut self, id: NodeId, name: &str, value: Option<&str>) {
        let old = self.attribute(id, name).map(String::from);
        self.changes.attributes.entry((id, name.into())).or_insert(old);
        if let NodeData::Element(element) = self.data_mut(id) {
            element.set_attribute(name, value);
        }
    }

    /// Replaces the text of a text node or comment, or else the children of `id` with `text`.
    pub fn set_text_content(&mut self, id: NodeId, text: String) {
        if let NodeData::Text(old) | NodeData::Comment(old) = self.data_mut(id) {
            *old = text;
            return;
        }
        self.remove_children(id);
        if !text.is_empty() {
            let node = self.create(NodeData::Text(text));
            self.link(id, node, None);
        }
    }

    /// Marks a `<script>` so that it does not run again.
    pub fn mark_already_started(&mut self, id: NodeId) {
        if let NodeData::Element(element) = &mut self.nodes[id.index()].data {
            element.already_started = true;
        }
    }

    /// Moves `node` into `parent` before `before`, or last. A fragment gives up its children
    /// instead. Returns the nodes that were inserted.
    ///
    /// <https://dom.spec.whatwg.org/#concept-node-pre-insert>
    pub fn insert(
        &mut self,
        parent: NodeId,
        node: NodeId,
        before: Option<NodeId>,
    ) -> Result<Vec<NodeId>, TreeError> {
        let nodes = self.check_insertion(parent, node, before, None)?;
        let before = if before == Some(node) { self.following(node).next() } else { before };
        nodes.iter().for_each(|&node| self.link(parent, node, before));
        Ok(nodes)
    }

    /// Puts `node` where `old` is. Returns the nodes that were inserted.
    pub fn replace(
        &mut self,
        parent: NodeId,
        node: NodeId,
        old: NodeId,
    ) -> Result<Vec<NodeId>, TreeError> {
        let nodes = self.check_insertion(parent, node, Some(old), Some(old))?;
        let before = self.following(old).find(|&next| next != node);
        self.detach(old);
        nodes.iter().for_each(|&node| self.link(parent, node, before));
        Ok(nodes)
    }

    fn check_insertion(
        &self,
        parent: NodeId,
        node: NodeId,
        reference: Option<NodeId>,
        replaced: Option<NodeId>,
    ) -> Result<Vec<NodeId>, TreeError> {
        use NodeData::{Comment, Doctype, Fragment, Text};
        if matches!(self.data(parent), Text(_) | Comment(_) | Doctype(_)) {
            return Err(TreeError::Hierarchy("this node cannot have children"));
        }
        let may_contain_parent = node == parent || self.children(node).next().is_some();
        if may_contain_parent && self.lineage(parent).any(|ancestor| ancestor == node) {
            return Err(TreeError::Hierarchy("the new child contains the parent"));
        }
        if reference.is_some_and(|reference| self.parent(reference) != Some(parent)) {
            return Err(TreeError::NotAChild);
        }
        let nodes = match self.data(node) {
            NodeData::Document => return Err(TreeError::Hierarchy("a document cannot be a child")),
            Doctype(_) if parent != NodeId::DOCUMENT => {
                return Err(TreeError::Hierarchy("a doctype belongs in the document itself"));
            }
            Fragment => self.children(node).collect(),
            _ => vec![node],
        };
        if parent == NodeId::DOCUMENT {
            let staying = self.children(parent).filter(|&child| Some(child) != replaced);
            let elements = staying.chain(nodes.iter().copied()).filter_map(|id| self.element(id));
            if elements.count() > 1 || nodes.iter().any(|&id| matches!(self.data(id), Text(_))) {
                return Err(TreeError::Hierarchy("a document holds one element and no text"));
            }
        }
        Ok(nodes)
    }

    /// Takes `id` out of its parent.
    pub fn detach(&mut self, id: NodeId) {
        let node = &mut self.nodes[id.index()];
        let Some(parent) = node.parent.take() else { return };
        let (previous, next) = (node.previous.take(), node.next.take());
        if self.element(parent).is_some() {
            self.changes.gaps.insert((parent, next));
        }
        self.join(parent, previous, next);
    }

    /// Takes every child out of `id`.
    pub fn remove_children(&mut self, id: NodeId) {
        while let Some(child) = self.nodes[id.index()].first_child {
            self.detach(child);
        }
    }

    /// Frees every tree that neither is the page nor has one of `held` in it.
    pub fn free_unreachable(&mut self, held: impl IntoIterator<Item = NodeId>) {
        let mut reached = vec![false; self.nodes.len()];
        let mut pending = Vec::from_iter(held.into_iter().chain([NodeId::DOCUMENT]));
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id.index()], true) {
                pending.extend(self.parent(id).into_iter().chain(self.children(id)));
                pending.push(self.contents(id));
            }
        }
        self.free =
            (0..).zip(reached).filter(|(_, reached)| !reached).map(|(id, _)| NodeId(id)).collect();
        for id in &self.free {
            self.nodes[id.index()].data = NodeData::Fragment;
        }
    }

    pub(crate) fn data_mut(&mut self, id: NodeId) -> &mut NodeData {
        self.version += 1;
        if let NodeData::Text(_) = self.data(id) {
            self.changes.text.insert(id);
        }
        &mut self.nodes[id.index()].data
    }

    /// Moves `node` into `parent` with no checks.
    pub(crate) fn link(&mut self, parent: NodeId, node: NodeId, before: Option<NodeId>) {
        self.detach(node);
        let previous = self.child_before(parent, before);
        self.nodes[node.index()].parent = Some(parent);
        self.changes.inserted.insert(node);
        self.join(parent, previous, Some(node));
        self.join(parent, Some(node), before);
    }

    /// The child of `parent` that comes before `before`, or the last one.
    pub(crate) fn child_before(&self, parent: NodeId, before: Option<NodeId>) -> Option<NodeId> {
        before.map_or(self.nodes[parent.index()].last_child, |id| self.nodes[id.index()].previous)
    }

    /// Makes two children of `parent` neighbours. `None` stands for either end of the list.
    fn join(&mut self, parent: NodeId, first: Option<NodeId>, second: Option<NodeId>) {
        self.version += 1;
        self.changes.children.insert(parent);
        match first {
            Some(first) => self.nodes[first.index()].next = second,
            None => self.nodes[parent.index()].first_child = second,
        }
        match second {
            Some(second) => self.nodes[second.index()].previous = first,
            None => self.nodes[parent.index()].last_child = first,
        }
    }
}

/// A step of a walk that both enters and leaves each node.
pub(crate) enum Step {
    Enter(NodeId),
    Leave(NodeId),
}

impl Document {
    /// Walks `roots` and their descendants. `visit` returns whether to go inside a node that it
    /// has entered. It leaves only the nodes that it went inside.
    pub(crate) fn walk(
        &self,
        roots: impl Iterator<Item = NodeId>,
        mut visit: impl FnMut(Step) -> bool,
    ) {
        let mut steps = Vec::from_iter(roots.map(Step::Enter));
        steps.reverse();
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(id) if visit(Step::Enter(id)) => {
                    steps.push(Step::Leave(id));
                    steps.extend(self.children_reversed(self.contents(id)).map(Step::Enter));
                }
                Step::Enter(_) => {}
                leave => drop(visit(leave)),
            }
        }
    }
}
