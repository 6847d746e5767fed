//! `Node` and the nodes that are not elements: <https://dom.spec.whatwg.org/#interface-node>

use boa_engine::{Context, JsError, JsObject, JsResult};
use browserlab_document::{Document, NodeData, NodeId, TreeError};

use super::parent_node::{child_node, parent_node};
use super::{Node, collection, create_node};
use crate::page::page;
use crate::webidl::{DomError, Interface, Nullable, ToJs};
use crate::{html, memory};

/// A getter that reads the document.
pub(super) fn reading<R: ToJs>(
    read: fn(&Document, NodeId) -> R,
) -> impl Fn(&mut Context, Node) -> R + Copy {
    move |_, node| read(&page().document(), node.id)
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("Node", context)
        .inherits("EventTarget")
        .constant("ELEMENT_NODE", 1)
        .constant("TEXT_NODE", 3)
        .constant("COMMENT_NODE", 8)
        .constant("DOCUMENT_NODE", 9)
        .constant("DOCUMENT_TYPE_NODE", 10)
        .constant("DOCUMENT_FRAGMENT_NODE", 11)
        .getter("nodeType", reading(node_type))
        .getter("nodeName", reading(node_name))
        .getter("isConnected", reading(Document::is_connected))
        .getter(
            "ownerDocument",
            reading(|_, id| (id != NodeId::DOCUMENT).then_some(NodeId::DOCUMENT)),
        )
        .getter("parentNode", reading(Document::parent))
        .getter("parentElement", reading(|d, id| d.first_element(d.parent(id).into_iter())))
        .getter("firstChild", reading(|d, id| d.children(id).next()))
        .getter("lastChild", reading(|d, id| d.children_reversed(id).next()))
        .getter("previousSibling", reading(|d, id| d.preceding(id).next()))
        .getter("nextSibling", reading(|d, id| d.following(id).next()))
        .getter("childNodes", child_nodes)
        .attribute("nodeValue", reading(node_value), set_node_value)
        .attribute("textContent", reading(text_content), set_text_content)
        .method("hasChildNodes", reading(|d, id| d.children(id).next().is_some()))
        .method("contains", contains)
        .method("cloneNode", clone_node)
        .method("appendChild", |context: &mut Context, parent, node| {
            insert_before(context, parent, node, Nullable(None))
        })
        .method("insertBefore", insert_before)
        .method("replaceChild", replace_child)
        .method("removeChild", remove_child)
        .expose()?;

    Interface::new("CharacterData", context)
        .inherits("Node")
        .include(child_node)
        .attribute("data", reading(node_value), set_node_value)
        .getter("length", reading(|d, id| d.text_content(id).encode_utf16().count()))
        .expose()?;
    Interface::new("Text", context)
        .inherits("CharacterData")
        .constructor(|_: &mut Context, text: Option<String>| {
            create_node(NodeData::Text(text.unwrap_or_default()))
        })
        .expose()?;
    Interface::new("Comment", context)
        .inherits("CharacterData")
        .constructor(|_: &mut Context, text: Option<String>| {
            create_node(NodeData::Comment(text.unwrap_or_default()))
        })
        .expose()?;
    Interface::new("DocumentType", context)
        .inherits("Node")
        .getter("name", reading(node_name))
        .expose()?;
    Interface::new("DocumentFragment", context)
        .inherits("Node")
        .constructor(|_: &mut Context| create_node(NodeData::Fragment))
        .include(parent_node)
        .expose()
}

fn node_type(document: &Document, id: NodeId) -> u32 {
    match document.data(id) {
        NodeData::Element(_) => 1,
        NodeData::Text(_) => 3,
        NodeData::Comment(_) => 8,
        NodeData::Document => 9,
        NodeData::Doctype(_) => 10,
        NodeData::Fragment => 11,
    }
}

pub(super) fn node_name(document: &Document, id: NodeId) -> String {
    match document.data(id) {
        NodeData::Element(element) => {
            element.html_tag().map_or(element.local_name().into(), str::to_ascii_uppercase)
        }
        NodeData::Text(_) => "#text".into(),
        NodeData::Comment(_) => "#comment".into(),
        NodeData::Document => "#document".into(),
        NodeData::Doctype(name) => name.clone(),
        NodeData::Fragment => "#document-fragment".into(),
    }
}

fn node_value(document: &Document, id: NodeId) -> Option<String> {
    matches!(document.data(id), NodeData::Text(_) | NodeData::Comment(_))
        .then(|| document.text_content(id))
}

fn set_node_value(context: &mut Context, node: Node, text: Nullable<String>) {
    if node_value(&page().document(), node.id).is_some() {
        set_text_content(context, node, text);
    }
}

fn has_text_content(document: &Document, id: NodeId) -> bool {
    !matches!(document.data(id), NodeData::Document | NodeData::Doctype(_))
}

fn text_content(document: &Document, id: NodeId) -> Option<String> {
    has_text_content(document, id).then(|| document.text_content(id))
}

pub(crate) fn set_text_content(
    context: &mut Context,
    node: Node,
    Nullable(text): Nullable<String>,
) {
    memory::make_room(0);
    if has_text_content(&page().document(), node.id) {
        page().document_mut().set_text_content(node.id, text.unwrap_or_default());
        html::children_changed(node.id, &[], context);
    }
}

fn child_nodes(context: &mut Context, node: Node) -> JsResult<JsObject> {
    let id = node.id;
    node.same_object("childNodes", || {
        collection::live("NodeList", &node, move |d| d.children(id).collect(), context)
    })
}

fn contains(_: &mut Context, node: Node, Nullable(other): Nullable<Node>) -> bool {
    other.is_some_and(|other| page().document().lineage(other.id).any(|id| id == node.id))
}

fn clone_node(context: &mut Context, node: Node, deep: Option<bool>) -> JsResult<NodeId> {
    if node.id == NodeId::DOCUMENT {
        return Err(DomError::NotSupported.with("a page has only one document"));
    }
    memory::make_room(0);
    let copy = page().document_mut().clone_node(node.id, deep.unwrap_or(false));
    html::subtree_created(copy, context);
    Ok(copy)
}

fn tree_error(error: TreeError) -> JsError {
    let kind =
        if error == TreeError::NotAChild { DomError::NotFound } else { DomError::HierarchyRequest };
    kind.with(error.to_string())
}

/// Inserts `node`, and lets the elements in it react: a script runs, for one.
pub(super) fn insert(
    parent: NodeId,
    node: NodeId,
    before: Option<NodeId>,
    context: &mut Context,
) -> JsResult<()> {
    let inserted = page().document_mut().insert(parent, node, before).map_err(tree_error)?;
    html::children_changed(parent, &inserted, context);
    Ok(())
}

pub(super) fn replace(
    parent: NodeId,
    node: NodeId,
    old: NodeId,
    context: &mut Context,
) -> JsResult<()> {
    let inserted = page().document_mut().replace(parent, node, old).map_err(tree_error)?;
    html::children_changed(parent, &inserted, context);
    Ok(())
}

fn insert_before(
    context: &mut Context,
    parent: Node,
    node: Node,
    Nullable(before): Nullable<Node>,
) -> JsResult<Node> {
    insert(parent.id, node.id, before.map(|before| before.id), context).map(|()| node)
}

fn replace_child(context: &mut Context, parent: Node, node: Node, old: Node) -> JsResult<Node> {
    replace(parent.id, node.id, old.id, context).map(|()| old)
}

fn remove_child(_: &mut Context, parent: Node, child: Node) -> JsResult<Node> {
    let mut document = page().document_mut();
    if document.parent(child.id) != Some(parent.id) {
        return Err(tree_error(TreeError::NotAChild));
    }
    document.detach(child.id);
    Ok(child)
}
