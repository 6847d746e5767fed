//! Alignment in flex and grid containers: <https://drafts.csswg.org/css-align/>

use taffy::{
    AlignContent, AlignContentKeyword as Content, AlignItems, AlignItemsKeyword as Items,
    AlignmentSafety,
};

use super::{Syntax, word_for};
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::Direction;
use crate::css::computed::values::JustifyContent;
use crate::css::input::Input;

const SAFETY: &[(AlignmentSafety, &str)] =
    &[(AlignmentSafety::Safe, "safe"), (AlignmentSafety::Unsafe, "unsafe")];

/// `left` and `right` are taken for `start` and `end`, which they are in a left-to-right row.
const ITEMS: &[(Items, &str)] = &[
    (Items::Normal, "normal"),
    (Items::Start, "start"),
    (Items::End, "end"),
    (Items::FlexStart, "flex-start"),
    (Items::FlexEnd, "flex-end"),
    (Items::SelfStart, "self-start"),
    (Items::SelfEnd, "self-end"),
    (Items::Center, "center"),
    (Items::Baseline, "baseline"),
    (Items::Stretch, "stretch"),
    (Items::Start, "left"),
    (Items::End, "right"),
    (Items::Normal, "legacy"),
];

const CONTENT: &[(Content, &str)] = &[
    (Content::Normal, "normal"),
    (Content::Start, "start"),
    (Content::End, "end"),
    (Content::FlexStart, "flex-start"),
    (Content::FlexEnd, "flex-end"),
    (Content::Center, "center"),
    (Content::Stretch, "stretch"),
    (Content::SpaceBetween, "space-between"),
    (Content::SpaceAround, "space-around"),
    (Content::SpaceEvenly, "space-evenly"),
    (Content::Start, "baseline"),
];

macro_rules! alignment {
    ($name:ident, $keywords:ident) => {
        impl Syntax for $name {
            type Value = Self;

            fn parse(input: &mut Input) -> Option<Self> {
                let safety = input.choose(SAFETY).unwrap_or_default();
                if input.eat("first") && input.tokens.first()?.as_word()? != "baseline" {
                    return None;
                }
                Some(Self { keyword: input.choose($keywords)?, safety })
            }

            fn write(value: &Self, _: &ComputedStyle) -> String {
                let words = [word_for(SAFETY, &value.safety), word_for($keywords, &value.keyword)];
                Vec::from_iter(words.into_iter().flatten()).join(" ")
            }
        }
    };
}

alignment!(AlignItems, ITEMS);
alignment!(AlignContent, CONTENT);

/// The two physical sides, or else what `align-content` takes.
impl Syntax for JustifyContent {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        let Some(side) = input.choose(SIDES) else {
            return Some(Self { alignment: AlignContent::parse(input)?, side: None });
        };
        Some(Self { alignment: AlignContent::START, side: Some(side) })
    }

    fn write(value: &Self, style: &ComputedStyle) -> String {
        let side = value.side.and_then(|side| word_for(SIDES, &side));
        side.map_or_else(|| AlignContent::write(&value.alignment, style), String::from)
    }
}

const SIDES: &[(Direction, &str)] = &[(Direction::Ltr, "left"), (Direction::Rtl, "right")];
