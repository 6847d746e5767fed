//! `SVGElement`, and the methods of `<svg>` and a few others: <https://svgwg.org/svg2-draft/types.html#InterfaceSVGElement>

use boa_engine::{Context, JsValue};
use browserlab_document::{Document, NodeId, QualifiedName};

use super::is;
use crate::dom::{self, Node, reading, reflect_flag};
use crate::webidl::Interface;
use crate::{cssom, html, library};

/// The methods of `<svg>` that make an object, and the library's file that has each.
const FACTORIES: [(&str, &str); 7] = [
    ("createSVGAngle", "svg/amounts.js"),
    ("createSVGLength", "svg/amounts.js"),
    ("createSVGNumber", "svg/amounts.js"),
    ("createSVGMatrix", "svg/geometry.js"),
    ("createSVGPoint", "svg/geometry.js"),
    ("createSVGRect", "svg/geometry.js"),
    ("createSVGTransform", "svg/geometry.js"),
];

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .include(dom::event_handlers)
        .include(html::dataset_attribute)
        .include(html::focus::members)
        .include(cssom::style_attribute)
        .include(reflect_flag("autofocus"))
        .getter("ownerSVGElement", reading(owner))
        .getter("viewportElement", reading(viewport))
}

/// The SVG elements around `id` that establish a viewport, from the nearest outwards. HTML in
/// between, or a `<foreignObject>`, ends them.
pub(super) fn viewports(document: &Document, id: NodeId) -> impl Iterator<Item = NodeId> {
    let is_in_same_image = move |&id: &NodeId| {
        let tag = document.element(id).and_then(|element| element.svg_tag());
        tag.is_some_and(|tag| tag != "foreignObject")
    };
    std::iter::successors(document.parent(id), move |&id| document.parent(id))
        .take_while(is_in_same_image)
        .filter(move |&id| is(document, id, "svg") || is(document, id, "symbol"))
}

fn owner(document: &Document, id: NodeId) -> Option<NodeId> {
    viewports(document, id).find(|&id| is(document, id, "svg"))
}

pub(super) fn viewport(document: &Document, id: NodeId) -> Option<NodeId> {
    viewports(document, id).next()
}

/// The attribute that holds its URL: `href`, or else the older `xlink:href`.
pub(super) fn href_name(document: &Document, id: NodeId) -> Option<QualifiedName> {
    let names = document.element(id)?.attribute_names().filter(|name| name.local_name() == "href");
    let names = names.filter(|name| name.namespace().is_none_or(|url| url == dom::XLINK_NAMESPACE));
    names.min_by_key(|name| name.namespace().is_some())
}

/// The URL that it refers to, as it is written.
pub(crate) fn href_of(document: &Document, id: NodeId) -> Option<String> {
    document.element(id)?.attribute_named(&href_name(document, id)?).map(String::from)
}

/// <https://svgwg.org/svg2-draft/struct.html#InterfaceSVGSVGElement>
pub(super) fn svg_members(interface: Interface) -> Interface {
    let with_factories = FACTORIES.into_iter().fold(interface, |interface, (name, file)| {
        interface.method(name, move |context: &mut Context, _: Node| {
            library::call(file, name, &[], context)
        })
    });
    with_factories
        .method(
            "createSVGTransformFromMatrix",
            |context: &mut Context, _: Node, matrix: JsValue| {
                library::call("svg/geometry.js", "createSVGTransformFromMatrix", &[matrix], context)
            },
        )
        .method("getElementById", |_: &mut Context, node: Node, name: String| {
            let document = node.document();
            let has_id = |&id: &NodeId| document.attribute(id, "id") == Some(&name);
            document.subtree(node.id).skip(1).find(has_id)
        })
        // The standard keeps these four, and has them do nothing.
        .method("suspendRedraw", |_: &mut Context, _: Node, _: u32| 1)
        .method("unsuspendRedraw", |_: &mut Context, _: Node, _: u32| {})
        .method("unsuspendRedrawAll", |_: &mut Context, _: Node| {})
        .method("forceRedraw", |_: &mut Context, _: Node| {})
}

pub(super) fn marker_members(interface: Interface) -> Interface {
    interface
        .method("setOrientToAuto", |context: &mut Context, node: Node| {
            dom::set_attribute(&node, "orient", Some("auto"), context)
        })
        .method("setOrientToAngle", |context: &mut Context, node: Node, angle: JsValue| {
            let arguments = [node.object().into(), angle];
            library::call("svg/amounts.js", "setOrientToAngle", &arguments, context)
        })
}

pub(super) fn blur_members(interface: Interface) -> Interface {
    interface.method("setStdDeviation", |context: &mut Context, node: Node, [x, y]: [f32; 2]| {
        dom::set_attribute(&node, "stdDeviation", Some(&format!("{x} {y}")), context)
    })
}
