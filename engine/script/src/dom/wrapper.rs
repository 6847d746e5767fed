//! The objects that stand for nodes in script.
//!
//! Nodes live in the document's arena, where boa cannot see them. A wrapper is made when script
//! first meets a node, and holds what only script cares about: listeners, or a canvas's drawing state.

use std::cell::{Ref, RefMut};
use std::rc::Rc;

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};
use boa_gc::Gc;
use browserlab_document::{Document, NodeId, NodeKind};
use rustc_hash::FxHashMap;

use super::Listeners;
use super::garbage::Group;
use crate::heap::Resident;
use crate::realm::Realm;
use crate::webidl::{self, DomError, FromJs, ToJs, type_error};
use crate::{canvas, html, svg};

#[derive(Default)]
pub(crate) struct Wrappers(pub(super) FxHashMap<NodeId, JsObject<Wrapper>>);

#[derive(Trace, Finalize, JsData)]
pub(crate) struct Wrapper {
    #[unsafe_ignore_trace]
    pub(super) id: NodeId,
    #[unsafe_ignore_trace]
    realm: Rc<Realm>,
    pub(super) listeners: Listeners,
    /// Objects that an attribute must return again and again, such as `childNodes`.
    same_objects: Vec<(String, JsObject)>,
    /// What `getElementsByTagName` and its like have last given, oldest first.
    recent_lists: Vec<(String, JsObject)>,
    #[unsafe_ignore_trace]
    state: State,
    /// During a collection, the detached tree that this node is in.
    pub(super) group: Option<Gc<Group>>,
    #[unsafe_ignore_trace]
    _resident: Resident,
}

impl Wrapper {
    /// Whether its node is `id` of `realm`. It no longer is once that has moved to another frame.
    pub(super) fn stands_for(&self, realm: &Realm, id: NodeId) -> bool {
        self.id == id && std::ptr::eq(&*self.realm, realm)
    }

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
    /// The realm whose frame has the node.
    #[unsafe_ignore_trace]
    pub(crate) realm: Rc<Realm>,
    wrapper: JsObject<Wrapper>,
}

impl Node {
    /// The node that `value` stands for, in whichever frame that is.
    #[inline]
    pub(crate) fn of(value: &JsValue) -> Option<Self> {
        let wrapper = value.as_object()?.downcast::<Wrapper>().ok()?;
        let (id, realm) = {
            let data = wrapper.borrow();
            (data.data().id, data.data().realm.clone())
        };
        Some(Self { id, realm, wrapper })
    }

    /// The same for an argument that must be a node.
    #[inline]
    pub(crate) fn of_any_frame(value: &JsValue) -> JsResult<Self> {
        Self::of(value).ok_or_else(|| type_error("expected an object of type Node"))
    }

    /// Where it is now. Whoever keeps a node beyond one call asks this, as it may have moved to
    /// another frame since.
    pub(crate) fn current(&self) -> Self {
        let wrapper = self.wrapper.borrow();
        Self {
            id: wrapper.data().id,
            realm: wrapper.data().realm.clone(),
            wrapper: self.wrapper.clone(),
        }
    }

    /// The same, and the running binding goes on in its realm.
    pub(crate) fn visit(&self, context: &mut Context) -> Self {
        let node = self.current();
        if !node.realm.is_current(context) {
            node.realm.make_current(context);
        }
        node
    }

    /// The document whose arena has it.
    #[inline]
    pub(crate) fn document(&self) -> Ref<'_, Document> {
        self.realm.document()
    }

    #[inline]
    pub(crate) fn document_mut(&self) -> RefMut<'_, Document> {
        self.realm.document_mut()
    }

    pub(crate) fn object(&self) -> JsObject {
        self.wrapper.clone().upcast()
    }

    /// Checks an argument that must be one kind of node.
    pub(crate) fn expect(&self, kind: NodeKind) -> JsResult<()> {
        let matches = self.document().kind(self.id) == kind;
        matches.then_some(()).ok_or_else(|| type_error(format!("expected a node of type {kind:?}")))
    }

    pub(crate) fn state(&self) -> State {
        self.wrapper.borrow().data().state.clone()
    }

    pub(crate) fn set_state(&self, state: State) {
        self.wrapper.borrow_mut().data_mut().state = state;
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<String> {
        let wrapper = self.wrapper.borrow();
        let Wrapper { realm, id, .. } = wrapper.data();
        realm.document().attribute(*id, name).map(String::from)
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

/// A binding works in one frame's arena. `other_frames.rs` has the types for nodes from elsewhere.
impl FromJs for Node {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        let node = Self::of_any_frame(value)?;
        if !node.realm.is_current(context) {
            return Err(DomError::NotSupported.with("the node belongs to another frame"));
        }
        Ok(node)
    }

    #[inline]
    fn from_this(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        let node = Self::of_any_frame(value)?;
        if !node.realm.is_current(context) {
            node.realm.make_current(context);
        }
        Ok(node)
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
    let realm = Realm::of(context);
    let known = realm.wrappers.borrow().0.get(&id).cloned();
    let wrapper = known.unwrap_or_else(|| create_wrapper(id, &realm, context));
    Node { id, realm, wrapper }
}

/// The same, only if script has met the node.
pub(crate) fn wrapped(realm: &Realm, id: NodeId) -> Option<Node> {
    Node::of(&realm.wrappers.borrow().0.get(&id)?.clone().upcast().into())
}

/// Has the wrapper of `original`, if that has one, stand for `copy` in the frame of `new`. The `old`
/// realm still knows it until the next collection, so that its mutation records name the same object.
pub(super) fn hand_over(
    old: &Realm,
    original: NodeId,
    new: &Rc<Realm>,
    copy: NodeId,
) -> Option<Node> {
    let wrapper = old.wrappers.borrow().0.get(&original)?.clone();
    let mut object = wrapper.borrow_mut();
    (object.data_mut().id, object.data_mut().realm) = (copy, new.clone());
    drop(object);
    new.wrappers.borrow_mut().0.insert(copy, wrapper.clone());
    Some(Node { id: copy, realm: new.clone(), wrapper })
}

fn create_wrapper(id: NodeId, realm: &Rc<Realm>, context: &Context) -> JsObject<Wrapper> {
    let document = realm.document();
    let mut listeners = Listeners::default();
    if let Some(element) = document.element(id) {
        listeners.add_from_attributes(element);
    }
    let data = Wrapper {
        id,
        realm: realm.clone(),
        listeners,
        same_objects: Vec::new(),
        recent_lists: Vec::new(),
        state: State::None,
        group: None,
        _resident: Resident::node(&realm.agent.heap),
    };
    let wrapper = webidl::create(interface_of(&document, id, context), data, context);
    realm.wrappers.borrow_mut().0.insert(id, wrapper.clone());
    wrapper
}

fn interface_of(document: &Document, id: NodeId, context: &Context) -> &'static str {
    match document.kind(id) {
        NodeKind::Document => document.format(id).interface,
        NodeKind::Fragment if document.host(id).is_some() => "ShadowRoot",
        NodeKind::Fragment => "DocumentFragment",
        NodeKind::Doctype => "DocumentType",
        NodeKind::Attribute => "Attr",
        NodeKind::Text => "Text",
        NodeKind::CData => "CDATASection",
        NodeKind::Instruction => "ProcessingInstruction",
        NodeKind::Comment => "Comment",
        NodeKind::Element => match (document.html_tag(id), document.element(id)) {
            (Some(tag), _) => html::interface_of(tag),
            (_, Some(element)) if let Some(tag) = element.svg_tag() => {
                svg::interface_of(tag, context)
            }
            _ => "Element",
        },
    }
}

/// What every live node has made for `key` with [`Node::same_object`].
pub(crate) fn same_objects(realm: &Realm, key: &str) -> Vec<JsObject> {
    realm
        .wrappers
        .borrow()
        .0
        .values()
        .filter_map(|wrapper| wrapper.borrow().data().same_object(key))
        .collect()
}
