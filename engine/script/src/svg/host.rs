//! What `library/svg/` needs of the engine. With the parsers that drawing uses, the two cannot disagree.

use boa_engine::{Context, JsObject};
use browserlab_document::svg::{self, Axis, Length, LengthBasis, LengthUnit, TransformItem};

use super::element::{href_name, href_of};
use super::geometry::geometry_of;
use crate::dom::{self, Node};
use crate::webidl::{Namespace, Nullable};

/// By `unitType`, which counts from 1.
#[rustfmt::skip]
const UNITS: [LengthUnit; 10] = [
    LengthUnit::None, LengthUnit::Percent, LengthUnit::Em, LengthUnit::Ex, LengthUnit::Px,
    LengthUnit::Cm, LengthUnit::Mm, LengthUnit::In, LengthUnit::Pt, LengthUnit::Pc,
];

/// `library/svg/types.d.ts` describes it.
pub(crate) fn host(context: &mut Context) -> JsObject {
    Namespace::new(context)
        .function("get", |_: &mut Context, element: JsObject, name: String| {
            let node = Node::of(&element.into())?;
            if name == "href" { href_of(&node.document(), node.id) } else { node.attribute(&name) }
        })
        .function("set", set)
        .function("parseNumbers", |_: &mut Context, text: String| svg::parse_number_list(&text))
        .function("parseLengths", |_: &mut Context, text: String| {
            Some(Vec::from_iter(svg::parse_length_list(&text)?.into_iter().map(describe_length)))
        })
        .function("parsePoints", |_: &mut Context, text: String| {
            Vec::from_iter(svg::parse_points(&text).into_iter().map(|point| vec![point.x, point.y]))
        })
        .function("parseTransforms", |_: &mut Context, text: String| {
            let list = svg::parse_transform_list(&text)?;
            Some(Vec::from_iter(list.into_iter().map(describe_transform)))
        })
        .function("pixelsPerUnit", pixels_per_unit)
        .build()
}

/// The element may have moved to another frame since script got the object that writes.
fn set(context: &mut Context, element: JsObject, name: String, text: String) {
    let Some(node) = Node::of(&element.into()) else { return };
    let href = (name == "href").then(|| href_name(&node.document(), node.id)).flatten();
    node.realm.enter(context, |context| match href {
        Some(href) => dom::set_named(&node, &href, Some(&text), context),
        None => dom::set_attribute(&node, &name, Some(&text), context),
    })
}

fn describe_length(Length { number, unit }: Length) -> Vec<f64> {
    let unit_type = UNITS.iter().position(|known| *known == unit).map_or(0, |index| index + 1);
    vec![number, unit_type as f64]
}

fn describe_transform(item: TransformItem) -> Vec<f64> {
    let (transform_type, angle) = match item {
        TransformItem::Matrix(_) => (1.0, 0.0),
        TransformItem::Translate(_) => (2.0, 0.0),
        TransformItem::Scale(_) => (3.0, 0.0),
        TransformItem::Rotate(angle, _) => (4.0, angle),
        TransformItem::SkewX(angle) => (5.0, angle),
        TransformItem::SkewY(angle) => (6.0, angle),
    };
    [transform_type, angle].into_iter().chain(item.matrix().as_coeffs()).collect()
}

fn pixels_per_unit(
    context: &mut Context,
    unit_type: u32,
    axis: String,
    Nullable(element): Nullable<JsObject>,
) -> Option<f64> {
    let unit = *UNITS.get(unit_type.checked_sub(1)? as usize)?;
    let basis = if matches!(unit, LengthUnit::Percent | LengthUnit::Em | LengthUnit::Ex) {
        let node =
            Node::of(&element?.into()).filter(|node| node.document().is_connected(node.id))?;
        node.realm.enter(context, |context| geometry_of(&node, context).basis())
    } else {
        LengthBasis::default()
    };
    let axis = match &*axis {
        "x" => Axis::X,
        "y" => Axis::Y,
        _ => Axis::Diagonal,
    };
    Some(basis.resolve(Length { number: 1.0, unit }, axis))
}
