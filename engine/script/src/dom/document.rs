//! `Document`: <https://dom.spec.whatwg.org/#interface-document>

use boa_engine::{Context, JsResult};
use browserlab_document::{Document, Element, NodeData, NodeId};

use super::node::reading;
use super::parent_node::{element_searches, parent_node};
use super::{Node, event_classes, event_handlers};
use crate::memory;
use crate::page::page;
use crate::webidl::{DomError, Interface};

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("Document", context)
        .inherits("Node")
        .include(parent_node)
        .include(element_searches)
        .include(event_handlers)
        .getter("documentElement", reading(|d, id| d.first_element(d.children(id))))
        .getter("head", reading(|d, _| d.find_tag("head")))
        .getter("body", reading(|d, _| d.find_tag("body")))
        .attribute("title", reading(title), set_title)
        .getter("URL", reading(|_, _| page().url().to_string()))
        .getter("characterSet", reading(|_, _| page().loading.encoding().name()))
        .getter("readyState", reading(|_, _| page().loading.ready_state()))
        .getter("currentScript", reading(|_, _| page().loading.current_script()))
        .getter("defaultView", |context: &mut Context, _: Node| context.global_object())
        .method("getElementById", |_: &mut Context, root: Node, id: String| {
            page().document().find_id(root.id, &id)
        })
        .method("createElement", create_element)
        .method("createTextNode", |_: &mut Context, _: Node, text| {
            create_node(NodeData::Text(text))
        })
        .method("createComment", |_: &mut Context, _: Node, text| {
            create_node(NodeData::Comment(text))
        })
        .method("createDocumentFragment", |_: &mut Context, _: Node| {
            create_node(NodeData::Fragment)
        })
        .method("createEvent", |context: &mut Context, _: Node, name: String| {
            event_classes::create_event(&name, context)
        })
        .expose()
}

/// A new node for script. It must be wrapped before anything else is made.
pub(crate) fn create_node(data: NodeData) -> NodeId {
    memory::make_room(0);
    page().document_mut().create(data)
}

fn create_element(_: &mut Context, _: Node, name: String) -> JsResult<NodeId> {
    let starts_well = name.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == ':');
    if !starts_well || name.contains(|c: char| c.is_ascii_whitespace() || "\0/>".contains(c)) {
        return Err(DomError::InvalidCharacter.with(format!("'{name}' is not a valid tag name")));
    }
    Ok(create_node(NodeData::Element(Element::html(&name))))
}

fn title(document: &Document, _: NodeId) -> String {
    let text =
        document.find_tag("title").map(|title| document.text_content(title)).unwrap_or_default();
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

fn set_title(_: &mut Context, _: Node, text: String) {
    let mut document = page().document_mut();
    let title = document.find_tag("title").or_else(|| {
        let head = document.find_tag("head")?;
        let title = document.create(NodeData::Element(Element::html("title")));
        document.insert(head, title, None).ok().map(|_| title)
    });
    if let Some(title) = title {
        document.set_text_content(title, text);
    }
}
