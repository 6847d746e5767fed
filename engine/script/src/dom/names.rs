//! Names and namespaces, as arguments and as attributes.

use boa_engine::{Context, JsError, JsResult, JsValue};
use browserlab_document::{Document, Element, NameError, NodeId, QualifiedName};

use super::reading;
use crate::webidl::{DomError, FromJs, Interface, Nullable};

pub(super) const HTML_NAMESPACE: &str = "http://www.w3.org/1999/xhtml";
pub(super) const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";
pub(crate) const XLINK_NAMESPACE: &str = "http://www.w3.org/1999/xlink";

/// A namespace's URL or a prefix. Null and the empty string both mean none.
pub(super) struct Namespace(pub(super) String);

impl Namespace {
    pub(super) fn get(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|url| !url.is_empty())
    }
}

impl FromJs for Namespace {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        Ok(Self(Nullable::from_js(value, context)?.0.unwrap_or_default()))
    }
}

pub(crate) fn name_error(error: NameError) -> JsError {
    let kind = match error {
        NameError::Invalid(_) => DomError::InvalidCharacter,
        NameError::WrongNamespace(_) => DomError::Namespace,
    };
    kind.with(error.to_string())
}

/// The name of an element or an attribute.
pub(super) fn name_of(document: &Document, id: NodeId) -> Option<QualifiedName> {
    document.element(id).map(Element::qualified_name).or(document.attribute_name(id).cloned())
}

/// The members that an element and an attribute have for the parts of their names.
pub(super) fn name_parts(interface: Interface) -> Interface {
    interface
        .getter("namespaceURI", reading(|d, id| name_of(d, id)?.namespace().map(String::from)))
        .getter("prefix", reading(|d, id| name_of(d, id)?.prefix().map(String::from)))
        .getter("localName", reading(|d, id| Some(name_of(d, id)?.local_name().to_owned())))
}
