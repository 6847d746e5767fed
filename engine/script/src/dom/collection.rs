//! `NodeList` and `HTMLCollection`: <https://dom.spec.whatwg.org/#old-style-collections>

use std::cell::{Cell, Ref, RefCell};

use boa_engine::property::PropertyDescriptor;
use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};
use browserlab_document::{Document, NodeId};

use super::{Node, wrap};
use crate::page::page;
use crate::webidl::{self, Exotic, FromJs, Interface, Properties, type_error};

#[derive(Trace, Finalize, JsData)]
struct Collection {
    /// The nodes that keep the members from being freed: their root, or each of them.
    anchors: Vec<Node>,
    #[unsafe_ignore_trace]
    members: RefCell<Vec<NodeId>>,
    #[unsafe_ignore_trace]
    live: Option<Query>,
    /// Whether members can be had by their `id` or `name`.
    has_names: bool,
}

type Find = Box<dyn Fn(&Document) -> Vec<NodeId>>;

/// How to find the members of a live collection, and the document's version when it last did.
struct Query {
    find: Find,
    version: Cell<Option<u64>>,
}

impl Collection {
    fn members(&self) -> Ref<'_, Vec<NodeId>> {
        let document = page().document();
        if let Some(Query { find, version }) = &self.live
            && version.replace(Some(document.version())) != Some(document.version())
        {
            self.members.replace(find(&document));
        }
        self.members.borrow()
    }

    fn names_of<'a>(&self, document: &'a Document, id: NodeId) -> impl Iterator<Item = &'a str> {
        let name = document.attribute(id, "name").filter(|_| document.html_tag(id).is_some());
        let names = document.attribute(id, "id").into_iter().chain(name);
        names.filter(|name| self.has_names && !name.is_empty())
    }
}

impl Properties for Collection {
    type Item = NodeId;

    fn length(&self) -> usize {
        self.members().len()
    }

    fn item(&self, index: usize) -> Option<NodeId> {
        self.members().get(index).copied()
    }

    fn names(&self) -> Vec<String> {
        let document = page().document();
        self.members()
            .iter()
            .flat_map(|&id| self.names_of(&document, id))
            .map(String::from)
            .collect()
    }

    fn named(&self, name: &str) -> Option<NodeId> {
        let document = page().document();
        self.members()
            .iter()
            .copied()
            .find(|&id| self.names_of(&document, id).any(|own| own == name))
    }
}

/// `this` in a member of a subclass of a live collection.
pub(crate) struct List {
    pub(crate) root: Node,
    pub(crate) members: Vec<NodeId>,
}

impl FromJs for List {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        let Exotic::<Collection>(list) = Exotic::from_js(value, context)?;
        let (root, members) = (list.get().anchors.first().cloned(), list.get().members().clone());
        Ok(Self { root: root.ok_or_else(|| type_error("expected a live collection"))?, members })
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    webidl::indexed::<Collection>(Interface::new("NodeList", context))?.iterable()?.expose()?;
    webidl::indexed::<Collection>(Interface::new("HTMLCollection", context))?
        .method("namedItem", |_: &mut Context, Exotic::<Collection>(list), name: String| {
            list.get().named(&name)
        })
        .expose()
}

/// A `NodeList` that never changes. Its indices are plain properties, which are quicker to read.
pub(crate) fn snapshot(members: Vec<NodeId>, context: &Context) -> JsObject {
    let anchors = Vec::from_iter(members.iter().map(|&id| wrap(id, context)));
    let objects = Vec::from_iter(anchors.iter().map(Node::object));
    let collection = Collection { anchors, members: members.into(), live: None, has_names: false };
    let list = webidl::create("NodeList", collection, context).upcast();
    for (index, object) in objects.into_iter().enumerate() {
        let property = PropertyDescriptor::builder().value(object).writable(false);
        list.insert_property(index, property.enumerable(true).configurable(true));
    }
    list
}

/// A list that always holds what `query` finds in the tree of `root`.
pub(crate) fn live(
    interface: &'static str,
    root: &Node,
    query: impl Fn(&Document, NodeId) -> Vec<NodeId> + 'static,
    context: &mut Context,
) -> JsResult<JsObject> {
    let id = root.id;
    let collection = Collection {
        anchors: vec![root.clone()],
        members: RefCell::default(),
        live: Some(Query { find: Box::new(move |d| query(d, id)), version: Cell::default() }),
        has_names: !interface.ends_with("NodeList"),
    };
    webidl::create_exotic(interface, collection, context)
}

/// The one live `HTMLCollection` that `root` has under `key`.
pub(crate) fn kept(
    key: &str,
    root: &Node,
    query: impl Fn(&Document, NodeId) -> Vec<NodeId> + 'static,
    context: &mut Context,
) -> JsResult<JsObject> {
    root.same_object(key, || live("HTMLCollection", root, query, context))
}

/// An attribute that gives a [`kept`] collection.
pub(crate) fn attribute(
    name: &'static str,
    query: fn(&Document, NodeId) -> Vec<NodeId>,
) -> impl FnOnce(Interface) -> Interface {
    let get = move |context: &mut Context, node: Node| kept(name, &node, query, context);
    move |interface| interface.getter(name, get)
}
