//! The `font` shorthand: <https://drafts.csswg.org/css-fonts-4/#font-prop>

use super::expand::{take, word};
use super::input::{Input, read};
use super::property::LonghandId;
use super::shorthands::Parts;
use super::syntax::amounts::FontWeight;
use super::syntax::text::Slant;
use super::token::Token;

const SYSTEM_FONTS: [&str; 6] =
    ["caption", "icon", "menu", "message-box", "small-caption", "status-bar"];
#[rustfmt::skip]
const WIDTHS: [&str; 8] = [
    "ultra-condensed", "extra-condensed", "condensed", "semi-condensed",
    "semi-expanded", "expanded", "extra-expanded", "ultra-expanded",
];

/// What a `font` may ask for and is not drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct FontVariants {
    /// Whether it says `small-caps`.
    pub is_small_caps: bool,
    /// Such as `condensed`.
    pub width: Option<&'static str>,
}

impl FontVariants {
    pub(crate) fn of(font: &[Token]) -> Self {
        let only_prefix = |input: &mut Input| {
            let variants = Prefix::parse(input).variants;
            input.tokens = &[];
            Some(variants)
        };
        read(font, only_prefix).unwrap_or_default()
    }
}

/// What comes before the size.
#[derive(Default)]
struct Prefix {
    style: Option<Vec<Token>>,
    weight: Option<Vec<Token>>,
    variants: FontVariants,
}

impl Prefix {
    /// Each of the four may come once, in any order, and `normal` stands for any of them.
    fn parse(input: &mut Input) -> Self {
        let mut prefix = Self::default();
        for _ in 0..4 {
            if input.eat("normal") {
            } else if prefix.style.is_none()
                && let Some(style) = input.span(Input::parse::<Slant>)
            {
                prefix.style = Some(style.to_vec());
            } else if prefix.weight.is_none()
                && let Some(weight) = input.span(Input::parse::<FontWeight>)
            {
                prefix.weight = Some(weight.to_vec());
            } else if !prefix.variants.is_small_caps && input.eat("small-caps") {
                prefix.variants.is_small_caps = true;
            } else if prefix.variants.width.is_none() {
                prefix.variants.width = input.choose(&WIDTHS.map(|width| (width, width)));
            }
        }
        prefix
    }
}

/// The tokens of each of its longhands, which are `ids`.
pub(super) fn expand(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    let &[_, _, size, line_height, family, _] = ids else { return None };
    if SYSTEM_FONTS.iter().any(|name| input.eat(name)) {
        return Some(vec![None, None, None, None, word("system-ui"), None]);
    }
    let Prefix { style, weight, .. } = Prefix::parse(input);
    let size = take(input, size)?;
    let line_height = if input.eat_delimiter('/') { Some(take(input, line_height)?) } else { None };
    Some(vec![style, weight, Some(size), line_height, Some(take(input, family)?), None])
}
