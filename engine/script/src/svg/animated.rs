//! The members that `element_table.rs` lists. Most reflect an attribute as a live object:
//! <https://svgwg.org/svg2-draft/types.html#ReflectingIDLAttributes>

use boa_engine::{Context, JsObject, JsResult, JsValue};

use crate::dom::Node;
use crate::library;
use crate::webidl::{FromJs, Interface, string};

#[derive(Clone, Copy)]
pub(super) enum Member {
    Reflected(Reflected),
    /// A prefix, and the keywords that it makes constants of. They count from 1, after `UNKNOWN`.
    Constants(&'static str, &'static str),
    /// Members that do more than reflect an attribute.
    Code(fn(Interface) -> Interface),
}

#[derive(Clone, Copy)]
pub(super) struct Reflected {
    property: &'static str,
    /// What follows `SVGAnimated` in the name of its interface, or `PointList` or `StringList`.
    kind: &'static str,
    attribute: &'static str,
    /// What counts if the attribute is missing or has an error.
    initial: &'static str,
    /// The axis of a length, the part of a pair of numbers, or the keywords of an enumeration.
    detail: &'static str,
}

pub(super) const fn reflected(
    kind: &'static str,
    name: &'static str,
    initial: &'static str,
    detail: &'static str,
) -> Member {
    Member::Reflected(Reflected { property: name, kind, attribute: name, initial, detail })
}

/// A length whose percentages are of the viewport's width.
pub(super) const fn across(name: &'static str, initial: &'static str) -> Member {
    reflected("Length", name, initial, "x")
}

/// The same for its height.
pub(super) const fn down(name: &'static str, initial: &'static str) -> Member {
    reflected("Length", name, initial, "y")
}

/// The same for its diagonal.
pub(super) const fn length(name: &'static str, initial: &'static str) -> Member {
    reflected("Length", name, initial, "")
}

pub(super) const fn number(name: &'static str, initial: &'static str) -> Member {
    reflected("Number", name, initial, "")
}

pub(super) const fn text(name: &'static str) -> Member {
    reflected("String", name, "", "")
}

pub(super) const fn list(kind: &'static str, name: &'static str) -> Member {
    reflected(kind, name, "", "")
}

pub(super) const fn keyword(
    name: &'static str,
    initial: &'static str,
    keywords: &'static str,
) -> Member {
    reflected("Enumeration", name, initial, keywords)
}

impl Member {
    /// The same under another name than its attribute's.
    pub(super) const fn named(self, property: &'static str) -> Self {
        match self {
            Self::Reflected(reflected) => Self::Reflected(Reflected { property, ..reflected }),
            other => other,
        }
    }

    pub(super) fn add_to<'a>(&'static self, interface: Interface<'a>) -> Interface<'a> {
        match self {
            Self::Reflected(reflected) => {
                interface.getter(reflected.property, move |context: &mut Context, node: Node| {
                    node.same_object(reflected.property, || reflected.create(&node, context))
                })
            }
            Self::Constants(prefix, keywords) => {
                let numbered = ["unknown"].into_iter().chain(keywords.split(' ')).zip(0..);
                numbered.fold(interface, |interface, (keyword, value)| {
                    let name = keyword.to_ascii_uppercase().replace('-', "_");
                    interface.constant(&format!("{prefix}_{name}"), value)
                })
            }
            Self::Code(members) => members(interface),
        }
    }
}

impl Reflected {
    fn create(&self, element: &Node, context: &mut Context) -> JsResult<JsObject> {
        let mut arguments = vec![JsValue::from(element.object())];
        arguments.extend([self.kind, self.attribute, self.initial, self.detail].map(string));
        JsObject::from_js(
            &library::call("svg/animated.js", "create", &arguments, context)?,
            context,
        )
    }
}
