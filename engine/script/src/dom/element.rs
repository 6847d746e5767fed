//! `Element`: <https://dom.spec.whatwg.org/#interface-element>

use boa_engine::{Context, JsResult};
use browserlab_document::{Document, NodeId, Selectors, parse_fragment};

use super::node::{insert, node_name, reading, replace};
use super::parent_node::{child_node, element_searches, parent_node};
use super::{Node, set_handler_source};
use crate::page::page;
use crate::webidl::{DomError, Interface, TextOrNull};
use crate::{html, memory};

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("Element", context)
        .inherits("Node")
        .include(parent_node)
        .include(child_node)
        .include(element_searches)
        .include(reflect("id", "id"))
        .include(reflect("className", "class"))
        .getter("tagName", reading(node_name))
        .getter(
            "localName",
            reading(|d, id| d.element(id).map(|element| element.local_name().to_owned())),
        )
        .getter(
            "namespaceURI",
            reading(|d, id| d.element(id).map(|element| element.namespace().to_owned())),
        )
        .attribute("innerHTML", reading(Document::inner_html), set_inner_html)
        .attribute("outerHTML", reading(Document::outer_html), set_outer_html)
        .method("insertAdjacentHTML", insert_adjacent_html)
        .method("getAttribute", |_: &mut Context, node: Node, name| {
            node.attribute(&normalize(&node, name))
        })
        .method("hasAttribute", |_: &mut Context, node: Node, name| {
            node.attribute(&normalize(&node, name)).is_some()
        })
        .method("getAttributeNames", reading(attribute_names))
        .method("setAttribute", set_named_attribute)
        .method("removeAttribute", |context: &mut Context, node: Node, name| {
            set_attribute(&node, &normalize(&node, name), None, context)
        })
        .method("matches", |_: &mut Context, node: Node, selectors| {
            nearest_match(&node, &selectors, 1).is_some()
        })
        .method("closest", |_: &mut Context, node: Node, selectors| {
            nearest_match(&node, &selectors, usize::MAX)
        })
        .expose()
}

/// A property that mirrors an attribute's text.
pub(crate) fn reflect(
    property: &'static str,
    name: &'static str,
) -> impl FnOnce(Interface) -> Interface {
    let get = move |_: &mut Context, node: Node| node.attribute(name).unwrap_or_default();
    let set = move |context: &mut Context, node: Node, value: String| {
        set_attribute(&node, name, Some(&value), context)
    };
    move |interface| interface.attribute(property, get, set)
}

/// A property that says whether the attribute of the same name is there.
pub(crate) fn reflect_flag(name: &'static str) -> impl FnOnce(Interface) -> Interface {
    let get = move |_: &mut Context, node: Node| node.attribute(name).is_some();
    let set = move |context: &mut Context, node: Node, on: bool| {
        set_attribute(&node, name, on.then_some(""), context)
    };
    move |interface| interface.attribute(name, get, set)
}

/// Sets or removes an attribute, and lets the element react.
pub(crate) fn set_attribute(node: &Node, name: &str, value: Option<&str>, context: &mut Context) {
    if value.is_some() || node.attribute(name).is_some() {
        page().document_mut().set_attribute(node.id, name, value);
        set_handler_source(node, name, context);
        html::attribute_changed(node, name, context);
    }
}

/// An element as the console names it, such as `div#main.wide`.
pub(crate) fn describe_node(id: NodeId) -> String {
    let document = page().document();
    let Some(element) = document.element(id) else { return node_name(&document, id) };
    let id = element.attribute("id").map(|id| format!("#{id}")).unwrap_or_default();
    let classes: String = element.classes().map(|class| format!(".{class}")).collect();
    format!("{}{id}{classes}", element.local_name())
}

fn normalize(node: &Node, name: String) -> String {
    if page().document().html_tag(node.id).is_some() { name.to_ascii_lowercase() } else { name }
}

fn attribute_names(document: &Document, id: NodeId) -> Vec<String> {
    document
        .element(id)
        .into_iter()
        .flat_map(|element| element.attributes())
        .map(|(name, _)| name.into())
        .collect()
}

fn set_named_attribute(
    context: &mut Context,
    node: Node,
    name: String,
    value: String,
) -> JsResult<()> {
    if name.is_empty() || name.contains(|c: char| c.is_ascii_whitespace() || "\0/=>".contains(c)) {
        return Err(
            DomError::InvalidCharacter.with(format!("'{name}' is not a valid attribute name"))
        );
    }
    set_attribute(&node, &normalize(&node, name), Some(&value), context);
    Ok(())
}

fn nearest_match(node: &Node, selectors: &Selectors, levels: usize) -> Option<NodeId> {
    let document = page().document();
    selectors.filter(&document, node.id, document.lineage(node.id).take(levels)).next()
}

/// A fragment with the nodes that `html` makes inside `parent`.
fn parse(TextOrNull(html): TextOrNull, parent: NodeId, context: &mut Context) -> NodeId {
    memory::make_room(html.len());
    let fragment = parse_fragment(&page().shared_document, parent, &html);
    if page().document().html_tag(parent) != Some("template") {
        html::subtree_created(fragment, context);
    }
    fragment
}

fn set_inner_html(context: &mut Context, node: Node, markup: TextOrNull) -> JsResult<()> {
    let fragment = parse(markup, node.id, context);
    let holder = page().document().contents(node.id);
    page().document_mut().remove_children(holder);
    insert(holder, fragment, None, context)
}

fn set_outer_html(context: &mut Context, node: Node, markup: TextOrNull) -> JsResult<()> {
    let Some(parent) = page().document().parent(node.id) else { return Ok(()) };
    replace(parent, parse(markup, parent, context), node.id, context)
}

fn insert_adjacent_html(
    context: &mut Context,
    node: Node,
    position: String,
    markup: TextOrNull,
) -> JsResult<()> {
    let document = page().document();
    let (parent, before) = match position.to_ascii_lowercase().as_str() {
        "beforebegin" => (document.parent(node.id), Some(node.id)),
        "afterbegin" => (Some(node.id), document.children(node.id).next()),
        "beforeend" => (Some(node.id), None),
        "afterend" => (document.parent(node.id), document.following(node.id).next()),
        _ => {
            return Err(DomError::Syntax
                .with(format!("'{position}' is not a position such as 'beforeend'")));
        }
    };
    drop(document);
    let parent =
        parent.ok_or_else(|| DomError::HierarchyRequest.with("the element has no parent"))?;
    insert(parent, parse(markup, parent, context), before, context)
}
