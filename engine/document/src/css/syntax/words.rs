//! Values made of words, where one plain list of keywords will not do.

use std::rc::Rc;

use super::{Blend, Syntax};
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::{Appearance, Display, Keyword, Visibility};
use crate::css::computed::values::{Composited, ContentItem, DecorationLines};
use crate::css::input::Input;
use crate::css::token::{write_name, write_text};

/// `display`, also as an outer and an inner word.
pub(crate) struct DisplayType;

impl Syntax for DisplayType {
    type Value = Display;

    fn parse(input: &mut Input) -> Option<Display> {
        let long = input.attempt(|input| {
            let mut words = [input.word()?, input.word()?];
            words.sort_by_key(|word| !matches!(*word, "block" | "inline"));
            match words {
                ["block", "flow"] => Some(Display::Block),
                ["inline", "flow"] => Some(Display::Inline),
                ["inline", "flow-root"] => Some(Display::InlineBlock),
                ["inline", "flex"] => Some(Display::InlineFlex),
                ["inline", "grid"] => Some(Display::InlineGrid),
                ["inline", "table"] => Some(Display::InlineTable),
                ["block", inner @ ("flow-root" | "flex" | "grid" | "table" | "list-item")] => {
                    Display::ALL.iter().find(|known| known.1 == inner).map(|known| known.0)
                }
                _ => None,
            }
        });
        let prefixed =
            [(Display::Flex, "-webkit-flex"), (Display::InlineFlex, "-webkit-inline-flex")];
        long.or_else(|| Display::parse(input)).or_else(|| input.choose(&prefixed))
    }

    fn write(display: &Display, style: &ComputedStyle) -> String {
        Display::write(display, style)
    }
}

/// `visibility`, which is `visible` all the way to or from that.
pub(crate) struct Visible;

impl Syntax for Visible {
    type Value = Visibility;

    fn parse(input: &mut Input) -> Option<Visibility> {
        Visibility::parse(input)
    }

    fn write(value: &Visibility, style: &ComputedStyle) -> String {
        Visibility::write(value, style)
    }

    fn mix(from: &Visibility, to: &Visibility, blend: Blend) -> Option<Visibility> {
        [*from, *to].contains(&Visibility::Visible).then_some(match blend.progress {
            ..=0.0 => *from,
            1.0.. => *to,
            _ => Visibility::Visible,
        })
    }
}

/// `appearance`, with the older names of controls as `auto`.
pub(crate) struct ControlLook;

impl Syntax for ControlLook {
    type Value = Appearance;

    fn parse(input: &mut Input) -> Option<Appearance> {
        let older = ["button", "checkbox", "menulist", "radio", "searchfield", "textfield"];
        Appearance::parse(input).or_else(|| input.choose(&older.map(|w| (Appearance::Auto, w))))
    }

    fn write(value: &Appearance, style: &ComputedStyle) -> String {
        Appearance::write(value, style)
    }
}

/// The words whose flag is set, or else `otherwise`.
fn write_flags(flags: &[(bool, &str)], separator: &str, otherwise: &str) -> String {
    let words = Vec::from_iter(flags.iter().filter(|flag| flag.0).map(|flag| flag.1));
    if words.is_empty() { otherwise.into() } else { words.join(separator) }
}

impl Syntax for DecorationLines {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        if input.eat("none") {
            return Some(Self::default());
        }
        let choices = [(0, "underline"), (1, "overline"), (2, "line-through"), (3, "blink")];
        let chosen = input.many(|input| input.choose(&choices))?;
        let [underline, overline, line_through] = [0, 1, 2].map(|line| chosen.contains(&line));
        Some(Self { underline, overline, line_through })
    }

    fn write(lines: &Self, _: &ComputedStyle) -> String {
        let Self { underline, overline, line_through } = *lines;
        let flags =
            [(underline, "underline"), (overline, "overline"), (line_through, "line-through")];
        write_flags(&flags, " ", "none")
    }
}

/// `will-change`.
impl Syntax for Composited {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        let names = input.list(Input::word)?;
        let moves = ["transform", "translate", "rotate", "scale"];
        let transform = names.iter().any(|name| moves.contains(name));
        Some(Self {
            transform,
            opacity: names.contains(&"opacity"),
            filter: names.contains(&"filter"),
        })
    }

    fn write(value: &Self, _: &ComputedStyle) -> String {
        let Self { transform, opacity, filter } = *value;
        let flags = [(transform, "transform"), (opacity, "opacity"), (filter, "filter")];
        write_flags(&flags, ", ", "auto")
    }
}

/// `font-variant-numeric`.
pub(crate) struct TabularNumbers;

impl Syntax for TabularNumbers {
    type Value = bool;

    fn parse(input: &mut Input) -> Option<bool> {
        let usual = [(false, "normal"), (false, "lining-nums"), (false, "proportional-nums")];
        let word = |input: &mut Input| {
            input.choose(&usual).or_else(|| input.eat("tabular-nums").then_some(true))
        };
        Some(input.many(word)?.contains(&true))
    }

    fn write(tabular: &bool, _: &ComputedStyle) -> String {
        write_flags(&[(*tabular, "tabular-nums")], "", "normal")
    }
}

pub(crate) struct Content;

impl Syntax for Content {
    type Value = Option<Rc<[ContentItem]>>;

    fn parse(input: &mut Input) -> Option<Self::Value> {
        if input.eat("normal") || input.eat("none") {
            return Some(None);
        }
        let item = |input: &mut Input| {
            let quotes =
                [(ContentItem::OpenQuote, "open-quote"), (ContentItem::CloseQuote, "close-quote")];
            let text = input.text().map(|text| ContentItem::Text(text.to_string()));
            text.or_else(|| input.choose(&quotes)).or_else(|| {
                input.function(|name, input| {
                    Some(ContentItem::Attribute(input.word().filter(|_| name == "attr")?.into()))
                })
            })
        };
        let items = input.many(item)?;
        // What follows a slash is for screen readers.
        if input.eat_delimiter('/') {
            input.many(item)?;
        }
        Some(Some(items.into()))
    }

    fn write(content: &Self::Value, _: &ComputedStyle) -> String {
        let Some(items) = content else { return "normal".into() };
        let items = items.iter().map(|item| match item {
            ContentItem::Text(text) => write_text(text),
            ContentItem::Attribute(name) => format!("attr({})", write_name(name)),
            ContentItem::OpenQuote => "open-quote".into(),
            ContentItem::CloseQuote => "close-quote".into(),
        });
        Vec::from_iter(items).join(" ")
    }
}
