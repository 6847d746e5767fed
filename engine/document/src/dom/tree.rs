//! The arena of nodes, and the ways to walk it. `mutation.rs` has the ways to change it.
//!
//! Nothing here recurses, so no depth of nesting can overflow the stack.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::changes::Changes;
use super::custom::LifecycleLog;
use super::index::Index;
use super::live_points::LivePoints;
use super::observers::Observers;
use super::shadow::Shadows;
use super::versions::Versions;
use crate::html::memo::FormMemos;
use crate::{Detail, Element, Format, Lifecycle, NodeData, NodeId};

#[derive(Debug)]
struct Node {
    data: NodeData,
    /// The document node that it belongs to, whether or not it is under it.
    owner: NodeId,
    /// The root of its tree, if that is a shadow root.
    shadow_root: Option<NodeId>,
    parent: Option<NodeId>,
    previous: Option<NodeId>,
    next: Option<NodeId>,
    first_child: Option<NodeId>,
    last_child: Option<NodeId>,
    /// The document's version when it last gained or lost a child.
    children_version: u64,
}

impl Node {
    fn new(data: NodeData, owner: NodeId) -> Self {
        let [shadow_root, parent, previous, next, first_child, last_child] = [None; 6];
        Self {
            data,
            owner,
            shadow_root,
            parent,
            previous,
            next,
            first_child,
            last_child,
            children_version: 0,
        }
    }
}

/// A page's nodes, including those that script has made or removed.
#[derive(Debug)]
pub struct Document {
    nodes: Vec<Node>,
    free: Vec<NodeId>,
    pub(super) versions: Versions,
    pub(super) index: Index,
    pub(super) details: FxHashMap<NodeId, Detail>,
    /// The nodes that script has asked for to stand for each element's attributes.
    pub(super) attribute_nodes: FxHashMap<NodeId, Vec<NodeId>>,
    /// The document that owns what templates hold, so that none of it loads.
    pub(super) template_owner: Option<NodeId>,
    /// The documents of the files that `<use>` elements refer to.
    pub(crate) svg_files: FxHashMap<url::Url, NodeId>,
    pub(super) observers: Observers,
    pub(super) live: LivePoints,
    pub(super) shadows: Shadows,
    pub(super) lifecycle: LifecycleLog,
    pub(crate) quirks: bool,
    pub(super) is_srcdoc: bool,
    /// The rest of the page's format.
    pub(crate) page_format: Format,
    pub(crate) changes: Changes,
    pub(crate) memos: FormMemos,
    /// How often a node has been looked at, for tests of how work grows.
    #[cfg(test)]
    pub(crate) reads: std::cell::Cell<usize>,
}

impl Default for Document {
    fn default() -> Self {
        let mut document = Self {
            nodes: Vec::new(),
            free: Vec::new(),
            versions: Versions::default(),
            index: Index::default(),
            details: FxHashMap::default(),
            attribute_nodes: FxHashMap::default(),
            template_owner: None,
            svg_files: FxHashMap::default(),
            observers: Observers::default(),
            live: LivePoints::default(),
            shadows: Shadows::default(),
            lifecycle: LifecycleLog::default(),
            quirks: false,
            is_srcdoc: false,
            page_format: Format::HTML,
            changes: Changes::default(),
            memos: FormMemos::default(),
            #[cfg(test)]
            reads: Default::default(),
        };
        document.create(NodeData::Document);
        document
    }
}

/// Reading.
impl Document {
    pub(super) fn children_version(&self, id: NodeId) -> u64 {
        self.nodes[id.index()].children_version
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
        #[cfg(test)]
        self.reads.update(|reads| reads + 1);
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

    /// The document that `id` belongs to: the page, unless script has made another.
    pub fn owner(&self, id: NodeId) -> NodeId {
        self.nodes[id.index()].owner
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

    /// The same, if it is a shadow root.
    pub fn containing_shadow_root(&self, id: NodeId) -> Option<NodeId> {
        self.nodes[id.index()].shadow_root
    }

    /// Whether `id` is part of the page, or of a shadow tree in it.
    pub fn is_connected(&self, id: NodeId) -> bool {
        self.shadow_including_root(id) == NodeId::DOCUMENT
    }

    /// Whether `id` is `ancestor` or under it.
    pub fn contains(&self, ancestor: NodeId, id: NodeId) -> bool {
        let has_children = self.children(ancestor).next().is_some();
        ancestor == id || (has_children && self.lineage(id).any(|node| node == ancestor))
    }

    /// The first element among `nodes`.
    pub fn first_element(&self, mut nodes: impl Iterator<Item = NodeId>) -> Option<NodeId> {
        nodes.find(|&node| self.element(node).is_some())
    }

    /// The page's first element with the tag `tag`.
    pub fn find_tag(&self, tag: &str) -> Option<NodeId> {
        self.subtree(NodeId::DOCUMENT).find(|&node| self.html_tag(node) == Some(tag))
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

/// The small steps that every change is made of.
impl Document {
    /// Makes a node with no parent.
    pub fn create(&mut self, mut data: NodeData) -> NodeId {
        if let NodeData::Element(element) = &mut data {
            let is_template = element.html_tag() == Some("template");
            element.template_contents = is_template.then(|| self.create_template_contents());
        }
        let id = self.free.pop().unwrap_or(NodeId(self.nodes.len() as u32));
        let owner = if data == NodeData::Document { id } else { NodeId::DOCUMENT };
        if let NodeData::Element(element) = &data {
            self.index.add(id, element);
        }
        match self.nodes.get_mut(id.index()) {
            Some(node) => *node = Node::new(data, owner),
            None => self.nodes.push(Node::new(data, owner)),
        }
        self.log_upgrade_candidate(id);
        id
    }

    /// Marks a `<script>` so that it does not run again.
    pub fn mark_already_started(&mut self, id: NodeId) {
        if let NodeData::Element(element) = &mut self.nodes[id.index()].data {
            element.already_started = true;
        }
    }

    /// Takes that mark off the scripts under `root`.
    pub fn let_scripts_start(&mut self, root: NodeId) {
        for id in Vec::from_iter(self.subtree(root)) {
            if let NodeData::Element(element) = &mut self.nodes[id.index()].data {
                element.already_started = false;
            }
        }
    }

    /// Lets an inserted `<script>` follow its `async` attribute.
    pub fn stop_forcing_async(&mut self, id: NodeId) {
        if let NodeData::Element(element) = &mut self.nodes[id.index()].data {
            element.forces_async = false;
        }
    }

    /// Gives `root`, and all that it holds, to the document `owner`.
    pub(crate) fn set_owner(&mut self, root: NodeId, owner: NodeId) {
        if self.owner(root) == owner {
            return;
        }
        if self.lifecycle.is_on() {
            self.log_adoption(root, owner);
        }
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            self.nodes[id.index()].owner = owner;
            pending.extend(self.held_by(id));
        }
    }

    pub(super) fn set_containing_shadow_root(&mut self, id: NodeId, root: Option<NodeId>) {
        self.nodes[id.index()].shadow_root = root;
    }

    /// The node that `id` hangs on, as its child, its attribute or its shadow root.
    pub fn held_in(&self, id: NodeId) -> Option<NodeId> {
        self.holder(id).or_else(|| self.host(id))
    }

    /// The children of `id`, its attribute nodes and its shadow root.
    fn held_by(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let attributes = self.attribute_nodes.get(&id).into_iter().flatten().copied();
        self.children(id).chain(attributes).chain(self.shadow_root(id))
    }

    /// Frees every tree that neither is the page nor has one of `held` in it.
    pub fn free_unreachable(&mut self, held: impl IntoIterator<Item = NodeId>) {
        let mut reached = vec![false; self.nodes.len()];
        let mut pending = Vec::from_iter(held.into_iter().chain([NodeId::DOCUMENT]));
        pending.extend(self.recorded_nodes().into_iter().chain(self.template_owner));
        pending.extend(self.svg_files.values());
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id.index()], true) {
                pending.extend(self.held_in(id).into_iter().chain(self.held_by(id)));
                pending.extend([self.owner(id), self.contents(id)]);
            }
        }
        self.memos = FormMemos::default();
        self.index.retain(|id| reached[id.index()]);
        self.live.retain(|id| reached[id.index()]);
        self.shadows.retain(|id| reached[id.index()]);
        self.details.retain(|id, _| reached[id.index()]);
        self.attribute_nodes.retain(|id, _| reached[id.index()]);
        self.observers.registered.retain(|id, _| reached[id.index()]);
        self.free =
            (0..).zip(reached).filter(|(_, reached)| !reached).map(|(id, _)| NodeId(id)).collect();
        for id in &self.free {
            self.nodes[id.index()] = Node::new(NodeData::Fragment, NodeId::DOCUMENT);
        }
    }

    pub(crate) fn data_mut(&mut self, id: NodeId) -> &mut NodeData {
        self.versions.any += 1;
        if let NodeData::Text(_) = self.data(id) {
            self.changes.text.insert(id);
            self.parent(id).into_iter().for_each(|parent| self.note_text_change(parent));
        }
        &mut self.nodes[id.index()].data
    }

    /// Takes `id` out of its parent, with no record for observers.
    pub(super) fn unlink(&mut self, id: NodeId) {
        if !self.live.is_empty()
            && let Some(parent) = self.parent(id)
        {
            self.move_points_for_removal(parent, id);
        }
        let node = &mut self.nodes[id.index()];
        let Some(parent) = node.parent.take() else { return };
        let (previous, next) = (node.previous.take(), node.next.take());
        if self.element(parent).is_some() || self.host(parent).is_some() {
            self.changes.removals.insert((parent, next));
        }
        self.join(parent, previous, next);
        self.note_move(id);
        self.keep_observing(id, parent);
        if self.has_components() {
            self.leave_shadow_trees(parent, id);
            self.log_move(parent, id, Lifecycle::Disconnected);
        }
    }

    /// Moves `node` into `parent`, with no checks and no record for observers.
    pub(crate) fn link(&mut self, parent: NodeId, node: NodeId, before: Option<NodeId>) {
        self.unlink(node);
        self.set_owner(node, self.owner(parent));
        let previous = self.child_before(parent, before);
        self.nodes[node.index()].parent = Some(parent);
        self.changes.inserted.insert(node);
        self.join(parent, previous, Some(node));
        self.join(parent, Some(node), before);
        self.note_move(node);
        if !self.live.is_empty() {
            self.move_points_for_insertion(parent, node);
        }
        if self.has_components() {
            self.enter_shadow_trees(parent, node);
            self.log_move(parent, node, Lifecycle::Connected);
        }
    }

    /// Whether there are shadow trees or custom elements, for which a change has further steps.
    fn has_components(&self) -> bool {
        self.has_shadow_trees() || self.lifecycle.is_on()
    }

    /// The child of `parent` that comes before `before`, or the last one.
    pub(crate) fn child_before(&self, parent: NodeId, before: Option<NodeId>) -> Option<NodeId> {
        before.map_or(self.nodes[parent.index()].last_child, |id| self.nodes[id.index()].previous)
    }

    /// Makes two children of `parent` neighbours. `None` stands for either end of the list.
    fn join(&mut self, parent: NodeId, first: Option<NodeId>, second: Option<NodeId>) {
        self.versions.any += 1;
        self.nodes[parent.index()].children_version = self.versions.any;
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
        visit: impl FnMut(Step) -> bool,
    ) {
        self.walk_with_shadow_trees(roots, |_| false, visit);
    }

    /// The same, with each shadow root that `is_wanted` as if it were its host's first child.
    pub(crate) fn walk_with_shadow_trees(
        &self,
        roots: impl Iterator<Item = NodeId>,
        is_wanted: impl Fn(NodeId) -> bool,
        mut visit: impl FnMut(Step) -> bool,
    ) {
        let mut steps = Vec::from_iter(roots.map(Step::Enter));
        steps.reverse();
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(id) if visit(Step::Enter(id)) => {
                    steps.push(Step::Leave(id));
                    steps.extend(self.children_reversed(self.contents(id)).map(Step::Enter));
                    steps.extend(self.shadow_root(id).filter(|&it| is_wanted(it)).map(Step::Enter));
                }
                Step::Enter(_) => {}
                leave => drop(visit(leave)),
            }
        }
    }
}
