//! The grammars of shorthands. Each gives the tokens of its longhands, in the table's order.

use super::input::Input;
use super::property::LonghandId;
use super::shorthands::Parts;
use super::syntax::Syntax;
use super::syntax::background::split_position;
use super::syntax::grid::line_names;
use super::token::Token;
use crate::css::computed::values::Track;

/// The tokens of one value of `id`.
pub(super) fn take(input: &mut Input, id: LonghandId) -> Option<Vec<Token>> {
    input.span(id.skip).map(<[Token]>::to_vec)
}

pub(super) fn word(text: &str) -> Option<Vec<Token>> {
    Some(vec![Token::word(text)])
}

/// Fills up to `count`: a missing value is that of the opposite side, or else the first.
pub(super) fn spread<T: Clone>(mut values: Vec<T>, count: usize) -> Option<Vec<T>> {
    while values.len() < count {
        values.push(values.get(values.len().saturating_sub(2))?.clone());
    }
    (values.len() == count).then_some(values)
}

pub(super) fn sides(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    spread(ids.iter().map_while(|&id| take(input, id)).map(Some).collect(), ids.len())
}

pub(super) fn any_order(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    let mut parts = vec![None; ids.len()];
    while !input.is_done() {
        let mut unfilled = parts.iter_mut().zip(ids).filter(|(part, _)| part.is_none());
        unfilled.find_map(|(part, &id)| take(input, id).map(|tokens| *part = Some(tokens)))?;
    }
    parts.iter().any(Option::is_some).then_some(parts)
}

/// Parses what is between commas with `layer`, and makes a list for each longhand.
pub(super) fn layers(
    input: &mut Input,
    ids: &[LonghandId],
    mut layer: impl FnMut(&mut Input, &[LonghandId]) -> Option<Parts>,
) -> Option<Parts> {
    let mut lists = vec![Vec::new(); ids.len()];
    for tokens in std::mem::take(&mut input.tokens).split(|token| *token == Token::COMMA) {
        let parts = input.over(tokens).entirely(|input| layer(input, ids))?;
        for ((list, part), id) in lists.iter_mut().zip(parts).zip(ids) {
            list.push(part.unwrap_or_else(|| id.initial_tokens().to_vec()));
        }
    }
    Some(lists.iter().map(|list| Some(list.join(&Token::COMMA))).collect())
}

pub(super) fn border_radius(input: &mut Input, _: &[LonghandId]) -> Option<Parts> {
    let radii =
        |input: &mut Input| spread(input.many(|i| Some(i.span(Input::length)?.to_vec()))?, 4);
    let across = radii(input)?;
    let down = if input.eat_delimiter('/') { radii(input)? } else { vec![Vec::new(); 4] };
    Some(across.into_iter().zip(down).map(|(x, y)| Some([x, y].concat())).collect())
}

pub(super) fn background_position(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    layers(input, ids, |input, _| Some(split_position(input)?.map(Some).into()))
}

pub(super) fn background(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    let mut color = None;
    let mut parts = layers(input, &ids[..7], |input, _| {
        // Only the last layer has a colour.
        if color.is_some() || input.is_done() {
            return None;
        }
        let mut parts = vec![None; 8];
        while !input.is_done() {
            if parts[1].is_none()
                && let Some([x, y]) = split_position(input)
            {
                [parts[1], parts[2]] = [Some(x), Some(y)];
                if input.eat_delimiter('/') {
                    parts[3] = Some(take(input, ids[3])?);
                }
                continue;
            }
            let mut unfilled = [0, 4, 5, 6, 7].into_iter().filter(|&index| parts[index].is_none());
            let (index, tokens) = unfilled.find_map(|i| Some((i, take(input, ids[i])?)))?;
            parts[index] = Some(tokens);
        }
        // One box is both the origin and the clip.
        parts[6] = parts[6].take().or(parts[5].clone());
        color = parts.pop()?;
        Some(parts)
    })?;
    parts.push(color);
    Some(parts)
}

pub(super) fn mask(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    const POSITION: usize = 1;
    const SIZE: usize = 2;
    const ORIGIN: usize = 4;
    const CLIP: usize = 5;
    layers(input, ids, |input, ids| {
        let mut parts: Parts = vec![None; ids.len()];
        while !input.is_done() {
            let mut unfilled = (0..ids.len()).filter(|&at| at != SIZE && parts[at].is_none());
            let (index, tokens) = unfilled.find_map(|at| Some((at, take(input, ids[at])?)))?;
            parts[index] = Some(tokens);
            if index == POSITION && input.eat_delimiter('/') {
                parts[SIZE] = Some(take(input, ids[SIZE])?);
            }
        }
        // One box is both the origin and the clip.
        parts[CLIP] = parts[CLIP].take().or(parts[ORIGIN].clone());
        parts.iter().any(Option::is_some).then_some(parts)
    })
}

/// Its `none` is for the image if something else is the type.
pub(super) fn list_style(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    let all = std::mem::take(&mut input.tokens);
    let rest = Vec::from_iter(all.iter().filter(|t| t.as_word() != Some("none")).cloned());
    let mut parts = match rest.len() {
        0 if !all.is_empty() => vec![None; 2],
        _ => any_order(&mut Input { tokens: &rest, ..*input }, ids)?,
    };
    parts[1] = parts[1].take().or(word("none").filter(|_| rest.len() < all.len()));
    Some(parts)
}

pub(super) fn flex(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    let number = |value: i32| Some(vec![Token::Number(value as f32, Some(value))]);
    if input.eat("none") {
        return Some(vec![number(0), number(0), word("auto")]);
    }
    let mut grow = take(input, ids[0]);
    let basis_first = if grow.is_none() { Some(take(input, ids[2])?) } else { None };
    grow = grow.or_else(|| take(input, ids[0]));
    let shrink = take(input, ids[1]);
    let basis = basis_first.or_else(|| take(input, ids[2]));
    Some(vec![grow.or(number(1)), shrink, basis.or(Some(vec![Token::Percent(0.0)]))])
}

/// A line that is left out is the opposite one if that is a name, and otherwise `auto`.
pub(super) fn grid_lines(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    let mut parts = vec![Some(take(input, ids[0])?)];
    for (index, &id) in ids.iter().enumerate().skip(1) {
        let opposite = parts[index.saturating_sub(ids.len() / 2)].clone();
        parts.push(match input.eat_delimiter('/') {
            true => Some(take(input, id)?),
            false => opposite.filter(|tokens| matches!(tokens[..], [Token::Word { .. }])),
        });
    }
    Some(parts)
}

pub(super) fn grid_template(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    let (mut rows, mut areas) = (Vec::new(), Vec::new());
    if input.tokens.iter().any(|token| matches!(token, Token::Text(_))) {
        while !input.is_done() && input.tokens[0] != Token::SLASH {
            if let Some(names) = input.attempt(line_names) {
                // The names after one row and before the next are those of one line.
                let earlier = rows.pop_if(|last| matches!(last, Token::Block(..)));
                let mut all = if let Some(Token::Block(_, all)) = earlier {
                    all.to_vec()
                } else {
                    Vec::new()
                };
                all.extend(names.iter().map(|name| Token::word(name)));
                rows.push(Token::Block('[', all.into()));
            } else {
                areas.push(Token::Text(input.text()?.clone()));
                rows.extend(input.span(Track::parse).map(<[Token]>::to_vec).or(word("auto"))?);
            }
        }
    } else {
        rows = take(input, ids[0])?;
    }
    let columns = if input.eat_delimiter('/') { Some(take(input, ids[1])?) } else { None };
    let is_whole = columns.is_some() || !areas.is_empty() || rows[0].as_word() == Some("none");
    is_whole.then(|| vec![Some(rows), columns, (!areas.is_empty()).then_some(areas)])
}

pub(super) fn grid(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    let mut parts = vec![None; ids.len()];
    if !input.tokens.iter().any(|token| token.as_word() == Some("auto-flow")) {
        parts.splice(..3, grid_template(input, ids)?);
        return Some(parts);
    }
    for (axis, flow) in ["row", "column"].into_iter().enumerate() {
        if axis == 1 && !input.eat_delimiter('/') {
            return None;
        }
        let dense_first = input.eat("dense");
        if parts[3].is_none() && input.eat("auto-flow") {
            let dense = (dense_first || input.eat("dense")).then_some("dense");
            parts[3] = Some([flow].into_iter().chain(dense).map(Token::word).collect());
            parts[4 + axis] = take(input, ids[4 + axis]);
        } else {
            parts[axis] = Some(take(input, ids[axis]).filter(|_| !dense_first)?);
        }
    }
    Some(parts)
}
