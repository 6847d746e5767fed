//! The interfaces of SVG's elements: <https://svgwg.org/svg2-draft/types.html>
//!
//! An element's attributes are its only state, so nothing here takes part in drawing. Each interface
//! is built when a page first meets one of its elements, or names it. The objects for lengths, lists
//! and matrices are JavaScript, in `library/svg/`.
//!
//! Start reading at `element_table.rs`.

mod animated;
mod element;
mod element_table;
mod geometry;
mod host;
mod text;

use boa_engine::{Context, JsObject};
use browserlab_document::{Document, NodeId};

pub(crate) use self::element::href_of;
use self::element_table::INTERFACES;
pub(crate) use self::host::host;
use crate::webidl::{self, Interface, Namespace};

pub(crate) fn install(context: &mut Context) {
    for &(name, ..) in INTERFACES {
        Namespace::global(context).getter(name, move |context: &mut Context| -> Option<JsObject> {
            define(name, context);
            webidl::constructor(name, context)
        });
    }
}

/// The interface of an SVG element with `tag`, which is built now unless it has been.
pub(crate) fn interface_of(tag: &str, context: &Context) -> &'static str {
    let name = element_table::interface_of(tag);
    define(name, context);
    name
}

fn define(name: &str, context: &Context) {
    if webidl::prototype(name, context).is_some() {
        return;
    }
    let Some(&(name, parent, _, groups)) = INTERFACES.iter().find(|(known, ..)| *known == name)
    else {
        return;
    };
    let mut interface = Interface::new(name, context);
    if !parent.is_empty() {
        define(parent, context);
        interface = interface.inherits(parent);
    }
    let members = groups.iter().copied().flatten();
    members.fold(interface, |interface, member| member.add_to(interface)).build();
}

/// Whether `id` is an SVG element with `tag`.
pub(crate) fn is(document: &Document, id: NodeId, tag: &str) -> bool {
    document.element(id).and_then(|element| element.svg_tag()) == Some(tag)
}

/// Whether `id` is an `<a>` of SVG's that leads somewhere.
pub(crate) fn is_link(document: &Document, id: NodeId) -> bool {
    is(document, id, "a") && element::href_name(document, id).is_some()
}
