//! The objects that stand for nodes in script, and how both are collected.
//!
//! Nodes live in the document's arena, where boa cannot see them. A wrapper is made when script
//! first meets a node, and holds what only script cares about: listeners, a canvas, an image.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};
use boa_gc::{Gc, WeakGc};
use browserlab_document::{Document, NodeId, NodeKind};

use super::Listeners;
use super::mutation_observer::MutationObserver;
use super::names::SVG_NAMESPACE;
use crate::heap::Resident;
use crate::page::page;
use crate::webidl::{self, FromJs, ToJs, type_error};
use crate::{canvas, html};

/// A rough size for a node with its wrapper. It only paces collections.
const BYTES_PER_NODE: usize = 512;

#[derive(Default)]
pub(crate) struct Wrappers(HashMap<NodeId, JsObject<Wrapper>>);

#[derive(Trace, Finalize, JsData)]
pub(crate) struct Wrapper {
    #[unsafe_ignore_trace]
    id: NodeId,
    pub(super) listeners: Listeners,
    /// Objects that an attribute must return again and again, such as `childNodes`.
    same_objects: Vec<(String, JsObject)>,
    /// What `getElementsByTagName` and its like have last given, oldest first.
    recent_lists: Vec<(String, JsObject)>,
    #[unsafe_ignore_trace]
    state: State,
    /// During a collection, the detached tree that this node is in.
    group: Option<Gc<Group>>,
    #[unsafe_ignore_trace]
    _resident: Resident,
}

/// What lives or dies with a detached tree.
#[derive(Default, Trace, Finalize)]
struct Group {
    wrappers: Vec<JsObject<Wrapper>>,
    observers: Vec<JsObject<MutationObserver>>,
}

impl Wrapper {
    fn same_object(&self, key: &str) -> Option<JsObject> {
        self.same_objects.iter().find(|(known, _)| known == key).map(|(_, object)| object.clone())
    }
}

/// What some elements have beyond their attributes.
#[derive(Clone)]
pub(crate) enum State {
    None,
    Canvas(Rc<canvas::Canvas>),
    Image(Rc<html::ImageState>),
}

/// A node that script holds, and that is therefore safe from collection.
#[derive(Clone, Trace, Finalize)]
pub(crate) struct Node {
    #[unsafe_ignore_trace]
    pub(crate) id: NodeId,
    wrapper: JsObject<Wrapper>,
}

impl Node {
    pub(crate) fn object(&self) -> JsObject {
        self.wrapper.clone().upcast()
    }

    /// Checks an argument that must be one kind of node.
    pub(crate) fn expect(&self, kind: NodeKind) -> JsResult<()> {
        let matches = page().document().kind(self.id) == kind;
        matches.then_some(()).ok_or_else(|| type_error(format!("expected a node of type {kind:?}")))
    }

    pub(crate) fn state(&self) -> State {
        self.wrapper.borrow().data().state.clone()
    }

    pub(crate) fn set_state(&self, state: State) {
        self.wrapper.borrow_mut().data_mut().state = state;
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<String> {
        page().document().attribute(self.id, name).map(String::from)
    }

    /// The object that [`same_object`](Self::same_object) has made for `key`.
    pub(crate) fn known_object(&self, key: &str) -> Option<JsObject> {
        self.wrapper.borrow().data().same_object(key)
    }

    /// Makes `object` the one that it knows under `key`.
    pub(crate) fn remember(&self, key: &str, object: Option<JsObject>) {
        let mut wrapper = self.wrapper.borrow_mut();
        wrapper.data_mut().same_objects.retain(|(known, _)| known != key);
        wrapper.data_mut().same_objects.extend(object.map(|object| (key.into(), object)));
    }

    /// The object that was made for `key` before, or else a new one.
    pub(crate) fn same_object(
        &self,
        key: &str,
        make: impl FnOnce() -> JsResult<JsObject>,
    ) -> JsResult<JsObject> {
        if let Some(object) = self.known_object(key) {
            return Ok(object);
        }
        let object = make()?;
        self.wrapper.borrow_mut().data_mut().same_objects.push((key.into(), object.clone()));
        Ok(object)
    }

    /// The same for a key of the page's choosing, of which only the last few are kept.
    pub(crate) fn recent_list(
        &self,
        key: String,
        make: impl FnOnce() -> JsResult<JsObject>,
    ) -> JsResult<JsObject> {
        const MAX_LISTS: usize = 16;
        let mut lists = std::mem::take(&mut self.wrapper.borrow_mut().data_mut().recent_lists);
        let known = lists.extract_if(.., |(known, _)| *known == key).next();
        let list = known.map_or_else(make, |(_, list)| Ok(list))?;
        lists.push((key, list.clone()));
        lists.drain(..lists.len().saturating_sub(MAX_LISTS));
        self.wrapper.borrow_mut().data_mut().recent_lists = lists;
        Ok(list)
    }
}

impl FromJs for Node {
    fn from_js(value: &JsValue, _: &mut Context) -> JsResult<Self> {
        let wrapper = value.as_object().and_then(|object| object.downcast::<Wrapper>().ok());
        let wrapper = wrapper.ok_or_else(|| type_error("expected an object of type Node"))?;
        let id = wrapper.borrow().data().id;
        Ok(Self { id, wrapper })
    }
}

impl ToJs for Node {
    fn to_js(self, _: &mut Context) -> JsResult<JsValue> {
        Ok(self.object().into())
    }
}

impl ToJs for NodeId {
    fn to_js(self, context: &mut Context) -> JsResult<JsValue> {
        wrap(self, context).to_js(context)
    }
}

pub(crate) fn node_of(value: &JsValue) -> Option<NodeId> {
    Some(value.as_object()?.downcast_ref::<Wrapper>()?.id)
}

/// The one wrapper of the node `id`.
pub(crate) fn wrap(id: NodeId, context: &Context) -> Node {
    if let Some(wrapper) = page().wrappers.borrow().0.get(&id) {
        return Node { id, wrapper: wrapper.clone() };
    }
    let document = page().document();
    let mut listeners = Listeners::default();
    if let Some(element) = document.element(id) {
        listeners.add_from_attributes(element);
    }
    let data = Wrapper {
        id,
        listeners,
        same_objects: Vec::new(),
        recent_lists: Vec::new(),
        state: State::None,
        group: None,
        _resident: Resident::node(),
    };
    let wrapper = webidl::create(interface_of(&document, id), data, context);
    page().wrappers.borrow_mut().0.insert(id, wrapper.clone());
    Node { id, wrapper }
}

fn interface_of(document: &Document, id: NodeId) -> &'static str {
    match document.kind(id) {
        NodeKind::Document => document.format(id).interface,
        NodeKind::Fragment => "DocumentFragment",
        NodeKind::Doctype => "DocumentType",
        NodeKind::Attribute => "Attr",
        NodeKind::Text => "Text",
        NodeKind::CData => "CDATASection",
        NodeKind::Instruction => "ProcessingInstruction",
        NodeKind::Comment => "Comment",
        NodeKind::Element => match (document.html_tag(id), document.element(id)) {
            (Some(tag), _) => html::interface_of(tag),
            (_, Some(element)) if element.namespace() == SVG_NAMESPACE => "SVGElement",
            _ => "Element",
        },
    }
}

/// What every live node has made for `key` with [`Node::same_object`].
pub(crate) fn same_objects(key: &str) -> Vec<JsObject> {
    page()
        .wrappers
        .borrow()
        .0
        .values()
        .filter_map(|wrapper| wrapper.borrow().data().same_object(key))
        .collect()
}

pub(crate) fn node_bytes() -> usize {
    page().document().node_count() * BYTES_PER_NODE
}

/// Has `collect` run boa's collector, and frees the detached trees that script can no longer reach.
///
/// From any node script can walk to its whole tree, so the wrappers of a tree live or die
/// together. For the length of the collection they point at each other and we let go of them.
pub(crate) fn collect_garbage<T>(collect: impl FnOnce() -> T) -> T {
    let page = page();
    let held = [page.loading.held_nodes(), page.document().recorded_nodes()].concat();
    let groups: Vec<_> = detached_trees(&held).into_iter().map(release_as_group).collect();
    let result = collect();

    let Wrappers(wrappers) = &mut *page.wrappers.borrow_mut();
    for group in groups.iter().filter_map(WeakGc::upgrade) {
        group.observers.iter().for_each(|observer| page.dom.observers.keep(observer));
        for wrapper in &group.wrappers {
            wrapper.borrow_mut().data_mut().group = None;
            wrappers.insert(wrapper.borrow().data().id, wrapper.clone());
        }
    }
    page.document_mut().free_unreachable(wrappers.keys().copied().chain(held));
    result
}

/// The node that stands for all that script can walk to from `id`: the root of its tree, or the
/// document that it belongs to if script made that. `known` keeps a deep tree from being
/// climbed once for each of its nodes.
fn keeper(document: &Document, id: NodeId, known: &mut HashMap<NodeId, NodeId>) -> NodeId {
    if let Some(owner) = document.scripted_owner(id) {
        return owner;
    }
    let above = |id: &NodeId| document.holder(*id).filter(|_| !known.contains_key(id));
    let path = Vec::from_iter(std::iter::successors(Some(id), above));
    let top = path.last().copied().unwrap_or(id);
    let keeper = known.get(&top).copied().unwrap_or(top);
    known.extend(path.into_iter().map(|id| (id, keeper)));
    keeper
}

/// Takes out the wrappers and observers of each tree that neither is the page nor has one of `held` in it.
fn detached_trees(held: &[NodeId]) -> Vec<Group> {
    let (document, mut known) = (page().document(), HashMap::new());
    let kept_roots: HashSet<_> = held
        .iter()
        .map(|&id| keeper(&document, id, &mut known))
        .chain([NodeId::DOCUMENT])
        .collect();
    let mut trees: HashMap<NodeId, Group> = HashMap::new();
    page().wrappers.borrow_mut().0.retain(|&id, wrapper| {
        let root = keeper(&document, id, &mut known);
        let stays = kept_roots.contains(&root);
        if !stays {
            trees.entry(root).or_default().wrappers.push(wrapper.clone());
        }
        stays
    });
    page().dom.observers.release(|observed, observer| {
        let tree = trees.get_mut(&keeper(&document, observed, &mut known));
        tree.map(|tree| tree.observers.push(observer.clone())).is_some()
    });
    trees.into_values().collect()
}

fn release_as_group(tree: Group) -> WeakGc<Group> {
    let group = Gc::new(tree);
    for wrapper in &group.wrappers {
        wrapper.borrow_mut().data_mut().group = Some(group.clone());
    }
    WeakGc::new(&group)
}
