//! The `font` shorthand: <https://drafts.csswg.org/css-fonts-4/#font-prop>

use super::expand::{take, word};
use super::input::Input;
use super::property::LonghandId;
use super::shorthands::Parts;
use super::syntax::amounts::FontWeight;
use super::syntax::text::{FontStretch, Slant};
use super::token::Token;

const SYSTEM_FONTS: [&str; 6] =
    ["caption", "icon", "menu", "message-box", "small-caption", "status-bar"];

/// What comes before the size.
#[derive(Default)]
struct Prefix {
    style: Option<Vec<Token>>,
    weight: Option<Vec<Token>>,
    caps: Option<Vec<Token>>,
    stretch: Option<Vec<Token>>,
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
            } else if prefix.caps.is_none() && input.eat("small-caps") {
                prefix.caps = word("small-caps");
            } else if prefix.stretch.is_none() {
                let keyword = input.span(|input| input.choose(FontStretch::KEYWORDS));
                prefix.stretch = keyword.map(<[Token]>::to_vec);
            }
        }
        prefix
    }
}

/// The tokens of each of its longhands, which are `ids`.
pub(super) fn expand(input: &mut Input, ids: &[LonghandId]) -> Option<Parts> {
    let &[_, _, size, line_height, family, ..] = ids else { return None };
    if SYSTEM_FONTS.iter().any(|name| input.eat(name)) {
        return Some(vec![None, None, None, None, word("system-ui"), None, None, None]);
    }
    let Prefix { style, weight, caps, stretch } = Prefix::parse(input);
    let size = take(input, size)?;
    let line_height = if input.eat_delimiter('/') { Some(take(input, line_height)?) } else { None };
    Some(vec![
        style,
        weight,
        Some(size),
        line_height,
        Some(take(input, family)?),
        None,
        caps,
        stretch,
    ])
}

/// How the shorthand says a `font-stretch` that is written as `value`, if it can.
pub(super) fn stretch_keyword(value: &str) -> Option<&'static str> {
    let is_it = |(percent, word): &&(f32, &str)| *word == value || format!("{percent}%") == value;
    FontStretch::KEYWORDS.iter().find(is_it).map(|(_, word)| *word)
}
