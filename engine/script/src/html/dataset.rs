//! `dataset`: <https://html.spec.whatwg.org/#dom-dataset>

use boa_engine::{Context, Finalize, JsData, JsResult, Trace};
use browserlab_document::{NodeKind, QualifiedName};

use crate::dom::{self, Node};
use crate::webidl::{self, DomError, Interface, Properties};

#[derive(Trace, Finalize, JsData)]
struct Dataset(Node);

/// `data-sort-key` for `sortKey`. No attribute has a name such as `sort-key`.
fn to_attribute(name: &str) -> Option<String> {
    let mut attribute = String::from("data-");
    for c in name.chars() {
        attribute.extend(c.is_ascii_uppercase().then_some('-'));
        attribute.push(c.to_ascii_lowercase());
    }
    Some(attribute).filter(|attribute| to_name(attribute).as_deref() == Some(name))
}

fn to_name(attribute: &str) -> Option<String> {
    let mut name = String::new();
    for c in attribute.strip_prefix("data-")?.chars() {
        match c {
            'A'..='Z' => return None,
            'a'..='z' if name.ends_with('-') => {
                name.pop();
                name.push(c.to_ascii_uppercase());
            }
            _ => name.push(c),
        }
    }
    Some(name)
}

impl Properties for Dataset {
    type Item = String;
    const IS_MAP: bool = true;

    fn names(&self) -> Vec<String> {
        let plain = self.0.attribute_names().into_iter().filter(|name| name.namespace().is_none());
        plain.filter_map(|name| to_name(name.local_name())).collect()
    }

    fn named(&self, name: &str) -> Option<String> {
        self.0.attribute(&to_attribute(name)?)
    }

    fn set_named(&self, name: &str, value: Option<&str>, context: &mut Context) -> JsResult<()> {
        let attribute = to_attribute(name).ok_or_else(|| {
            DomError::Syntax.with(format!("'{name}' has a dash before a lower-case letter"))
        })?;
        QualifiedName::local(NodeKind::Attribute, "", &attribute).map_err(dom::name_error)?;
        dom::set_attribute(&self.0, &attribute, value, context);
        Ok(())
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("DOMStringMap", context).expose()
}

pub(crate) fn attribute(interface: Interface) -> Interface {
    interface.getter("dataset", |context: &mut Context, node: Node| {
        node.same_object("dataset", || {
            webidl::create_exotic("DOMStringMap", Dataset(node.clone()), context)
        })
    })
}
