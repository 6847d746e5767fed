//! Measuring text, by UTF-16 code unit: <https://svgwg.org/svg2-draft/text.html#InterfaceSVGTextContentElement>

use boa_engine::{Context, JsResult, JsValue};
use browserlab_document::SvgCharacter;

use super::geometry::{geometry_of, point_of, svg_point, svg_rect};
use crate::dom::Node;
use crate::webidl::{Dictionary, DomError, Interface};

pub(super) fn members(interface: Interface) -> Interface {
    let of_character = |answer: fn(&SvgCharacter, &mut Context) -> JsResult<JsValue>| {
        move |context: &mut Context, node: Node, index: u32| -> JsResult<JsValue> {
            answer(&characters_from(index, &node, context)?[0], context)
        }
    };
    interface
        .method("getNumberOfChars", |context: &mut Context, node: Node| {
            geometry_of(&node, context).characters().len()
        })
        .method("getComputedTextLength", |context: &mut Context, node: Node| {
            length_of(&geometry_of(&node, context).characters())
        })
        .method("getSubStringLength", get_sub_string_length)
        .method(
            "getStartPositionOfChar",
            of_character(|one, context| svg_point(one.start, context)),
        )
        .method("getEndPositionOfChar", of_character(|one, context| svg_point(one.end, context)))
        .method("getExtentOfChar", of_character(|one, context| svg_rect(one.extent, context)))
        .method("getRotationOfChar", of_character(|one, _| Ok(rounded(one.rotation).into())))
        .method("getCharNumAtPosition", get_char_num_at_position)
}

/// Those from `index` on, of which there must be at least one.
fn characters_from(index: u32, node: &Node, context: &mut Context) -> JsResult<Vec<SvgCharacter>> {
    let mut characters = geometry_of(node, context).characters();
    if index as usize >= characters.len() {
        return Err(DomError::IndexSize.with(format!("the text has no character {index}")));
    }
    Ok(characters.split_off(index as usize))
}

/// A whole turn would otherwise come out a rounding error away from 0.
fn rounded(degrees: f64) -> f32 {
    ((degrees * 1e6).round() / 1e6 + 0.0) as f32
}

fn length_of(characters: &[SvgCharacter]) -> f32 {
    characters.iter().fold(0.0, |sum, character| sum + character.advance) as f32
}

fn get_sub_string_length(
    context: &mut Context,
    node: Node,
    [start, count]: [u32; 2],
) -> JsResult<f32> {
    let mut characters = characters_from(start, &node, context)?;
    characters.truncate(count as usize);
    Ok(length_of(&characters))
}

/// Of several at that point, the last is on top.
fn get_char_num_at_position(context: &mut Context, node: Node, point: Dictionary) -> JsResult<i32> {
    let point = point_of(&point, context)?;
    let characters = geometry_of(&node, context).characters();
    let found = characters.iter().rposition(|character| character.extent.contains(point));
    Ok(found.map_or(-1, |index| index as i32))
}
