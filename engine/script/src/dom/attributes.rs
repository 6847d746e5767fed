//! How script reads and writes an element's attributes, by method and by reflection.

use boa_engine::{Context, JsResult};
use browserlab_document::{NodeKind, QualifiedName};

use super::names::{Namespace, XLINK_NAMESPACE, name_error};
use super::{Node, attr, schedule_observers, set_handler_source};
use crate::html;
use crate::webidl::Interface;

pub(super) fn attribute_methods(interface: Interface) -> Interface {
    interface
        .getter("attributes", attr::map_of)
        .method("hasAttributes", |_: &mut Context, node: Node| !node.attribute_names().is_empty())
        .method("getAttributeNames", |_: &mut Context, node: Node| {
            Vec::from_iter(node.attribute_names().iter().map(ToString::to_string))
        })
        .method("getAttribute", |_: &mut Context, node: Node, name: String| {
            node.value_of(&node.find(&name)?)
        })
        .method("getAttributeNS", |_: &mut Context, node: Node, url, name: String| {
            node.value_of(&node.find_in(&url, &name)?)
        })
        .method("hasAttribute", |_: &mut Context, node: Node, name: String| {
            node.find(&name).is_some()
        })
        .method("hasAttributeNS", |_: &mut Context, node: Node, url, name: String| {
            node.find_in(&url, &name).is_some()
        })
        .method("setAttribute", |context: &mut Context, node: Node, name: String, value: String| {
            node.name_to_set(&name).map(|name| set_named(&node, &name, Some(&value), context))
        })
        .method("setAttributeNS", set_in_namespace)
        .method("removeAttribute", |context: &mut Context, node: Node, name: String| {
            node.find(&name).iter().for_each(|name| set_named(&node, name, None, context))
        })
        .method("removeAttributeNS", |context: &mut Context, node: Node, url, name: String| {
            node.find_in(&url, &name).iter().for_each(|name| set_named(&node, name, None, context))
        })
        .method("toggleAttribute", toggle)
        .method("getAttributeNode", |_: &mut Context, node: Node, name: String| {
            node.attribute_node(node.find(&name))
        })
        .method("getAttributeNodeNS", |_: &mut Context, node: Node, url, name: String| {
            node.attribute_node(node.find_in(&url, &name))
        })
        .method("setAttributeNode", attr::attach)
        .method("setAttributeNodeNS", attr::attach)
        .method("removeAttributeNode", attr::detach)
}

impl Node {
    pub(crate) fn attribute_names(&self) -> Vec<QualifiedName> {
        let node = self.current();
        let document = node.document();
        document
            .element(node.id)
            .into_iter()
            .flat_map(|element| element.attribute_names())
            .collect()
    }

    pub(super) fn normalize_name(&self, name: &str) -> String {
        if self.document().ignores_case(self.id) { name.to_ascii_lowercase() } else { name.into() }
    }

    /// Its first attribute that is written as `name`.
    pub(super) fn find(&self, name: &str) -> Option<QualifiedName> {
        let name = self.normalize_name(name);
        self.document().element(self.id)?.attribute_names().find(|own| own.is_written(&name))
    }

    pub(super) fn find_in(&self, url: &Namespace, local_name: &str) -> Option<QualifiedName> {
        let mut names = self.attribute_names().into_iter();
        names.find(|own| own.namespace() == url.get() && own.local_name() == local_name)
    }

    fn value_of(&self, name: &QualifiedName) -> Option<String> {
        self.document().element(self.id)?.attribute_named(name).map(String::from)
    }

    fn name_to_set(&self, name: &str) -> JsResult<QualifiedName> {
        let new = QualifiedName::local(NodeKind::Attribute, "", &self.normalize_name(name));
        Ok(self.find(name).unwrap_or(new.map_err(name_error)?))
    }
}

fn set_in_namespace(
    context: &mut Context,
    node: Node,
    Namespace(url): Namespace,
    name: String,
    value: String,
) -> JsResult<()> {
    let name = QualifiedName::parse(NodeKind::Attribute, &url, &name).map_err(name_error)?;
    set_named(&node, &name, Some(&value), context);
    Ok(())
}

fn toggle(context: &mut Context, node: Node, name: String, force: Option<bool>) -> JsResult<bool> {
    let name = node.name_to_set(&name)?;
    let is_there = node.value_of(&name).is_some();
    let wanted = force.unwrap_or(!is_there);
    if wanted != is_there {
        set_named(&node, &name, wanted.then_some(""), context);
    }
    Ok(wanted)
}

/// Sets or removes an attribute that is in no namespace, and lets the element react.
pub(crate) fn set_attribute(node: &Node, name: &str, value: Option<&str>, context: &mut Context) {
    if value.is_some() || node.attribute(name).is_some() {
        let node = &node.current();
        node.document_mut().set_attribute(node.id, name, value);
        node.realm.enter(context, |context| react(node, Some(name), context));
    }
}

pub(crate) fn set_named(
    node: &Node,
    name: &QualifiedName,
    value: Option<&str>,
    context: &mut Context,
) {
    node.document_mut().set_attribute_named(node.id, name, value);
    changed(node, name, context);
}

pub(super) fn changed(node: &Node, name: &QualifiedName, context: &mut Context) {
    // SVG's elements take `xlink:href` for `href`.
    let is_href = name.namespace() == Some(XLINK_NAMESPACE) && name.local_name() == "href";
    react(node, (name.namespace().is_none() || is_href).then_some(name.local_name()), context);
}

fn react(node: &Node, plain_name: Option<&str>, context: &mut Context) {
    schedule_observers(context);
    if let Some(name) = plain_name {
        set_handler_source(node, name, context);
        html::attribute_changed(node, name, context);
    }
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

/// A property that says whether the attribute of the same name, in lower case, is there.
pub(crate) fn reflect_flag(property: &'static str) -> impl FnOnce(Interface) -> Interface {
    // `defaultChecked` mirrors `checked`.
    let name = move || property.strip_prefix("default").unwrap_or(property).to_ascii_lowercase();
    let get = move |_: &mut Context, node: Node| node.attribute(&name()).is_some();
    let set = move |context: &mut Context, node: Node, on: bool| {
        set_attribute(&node, &name(), on.then_some(""), context)
    };
    move |interface| interface.attribute(property, get, set)
}
