//! The grammars of SVG's properties: <https://svgwg.org/svg2-draft/painting.html>

use std::rc::Rc;

use super::amounts::Unsigned;
use super::{Blend, NoneOr, Syntax, word_for, write_all};
use crate::css::computed::ComputedStyle;
use crate::css::computed::svg::{BaselineShift, PaintOrder, Reference, ShapePart, SvgPaint};
use crate::css::computed::values::{Length, StyleColor};
use crate::css::input::Input;
use crate::css::token::{Token, write_text};

/// A length that needs no unit.
pub(crate) struct UserLength;

impl Syntax for UserLength {
    type Value = Length;

    fn parse(input: &mut Input) -> Option<Length> {
        input.length().or_else(|| input.number().map(Length::Px))
    }

    fn write(length: &Length, style: &ComputedStyle) -> String {
        Length::write(length, style)
    }

    fn mix(from: &Length, to: &Length, blend: Blend) -> Option<Length> {
        Length::mix(from, to, blend)
    }
}

impl Syntax for Reference {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        input.token(|token| match token {
            Token::Url(written, _) => Some(Self(written.clone())),
            _ => None,
        })
    }

    fn write(reference: &Self, _: &ComputedStyle) -> String {
        format!("url({})", write_text(&reference.0))
    }
}

const PAINT_WORDS: &[(SvgPaint, &str)] = &[
    (SvgPaint::None, "none"),
    (SvgPaint::ContextFill, "context-fill"),
    (SvgPaint::ContextStroke, "context-stroke"),
];

impl Syntax for SvgPaint {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        if let Some(server) = input.parse::<Reference>() {
            return Some(Self::Server(server, input.parse::<NoneOr<StyleColor>>().flatten()));
        }
        input.choose(PAINT_WORDS).or_else(|| input.parse::<StyleColor>().map(Self::Color))
    }

    fn write(paint: &Self, style: &ComputedStyle) -> String {
        match paint {
            Self::Color(color) => StyleColor::write(color, style),
            Self::Server(server, None) => Reference::write(server, style),
            Self::Server(server, Some(color)) => {
                format!("{} {}", Reference::write(server, style), StyleColor::write(color, style))
            }
            word => word_for(PAINT_WORDS, word).unwrap_or_default(),
        }
    }

    fn mix(from: &Self, to: &Self, blend: Blend) -> Option<Self> {
        let (Self::Color(from), Self::Color(to)) = (from, to) else { return None };
        StyleColor::mix(from, to, blend).map(Self::Color)
    }
}

/// `stroke-dasharray`. Its commas are optional.
pub(crate) struct Dashes;

impl Syntax for Dashes {
    type Value = Vec<Length>;

    fn parse(input: &mut Input) -> Option<Vec<Length>> {
        if input.eat("none") {
            return Some(Vec::new());
        }
        Some(input.list(|input| input.many(Unsigned::<UserLength>::parse))?.concat())
    }

    fn write(dashes: &Vec<Length>, style: &ComputedStyle) -> String {
        if dashes.is_empty() { "none".into() } else { write_all::<Length>(dashes, ", ", style) }
    }

    /// Both lists repeat until they end together.
    fn mix(from: &Vec<Length>, to: &Vec<Length>, blend: Blend) -> Option<Vec<Length>> {
        const MAX_REPETITIONS: usize = 64;
        let mut lengths = (1..=MAX_REPETITIONS).map(|times| times * from.len());
        let length = lengths.find(|&length| length > 0 && length.is_multiple_of(to.len()))?;
        let pairs = from.iter().cycle().zip(to.iter().cycle()).take(length);
        pairs.map(|(from, to)| Unsigned::<Length>::mix(from, to, blend)).collect()
    }
}

impl PaintOrder {
    /// The parts that are not named follow in their usual order.
    fn starting_with(named: &[ShapePart]) -> Option<Self> {
        let others = Self::default().0.into_iter().filter(|part| !named.contains(part));
        Vec::from_iter(named.iter().copied().chain(others)).try_into().ok().map(Self)
    }
}

impl Syntax for PaintOrder {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        if input.eat("normal") {
            return Some(Self::default());
        }
        Self::starting_with(&input.many(ShapePart::parse)?)
    }

    fn write(order: &Self, style: &ComputedStyle) -> String {
        match (0..3).find(|&count| Self::starting_with(&order.0[..count]) == Some(*order)) {
            Some(count @ 1..) => write_all::<ShapePart>(&order.0[..count], " ", style),
            _ => "normal".into(),
        }
    }
}

const SHIFT_WORDS: &[(BaselineShift, &str)] = &[
    (BaselineShift::Sub, "sub"),
    (BaselineShift::Super, "super"),
    (BaselineShift::Length(Length::Px(0.0)), "baseline"),
];

impl Syntax for BaselineShift {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        input.choose(SHIFT_WORDS).or_else(|| input.parse::<UserLength>().map(Self::Length))
    }

    fn write(shift: &Self, style: &ComputedStyle) -> String {
        match shift {
            Self::Length(length) => Length::write(length, style),
            word => word_for(SHIFT_WORDS, word).unwrap_or_default(),
        }
    }
}

/// `path("M 0 0 …")`, as the text between the quotes.
pub(crate) struct PathFunction;

impl Syntax for PathFunction {
    type Value = Rc<str>;

    fn parse(input: &mut Input) -> Option<Rc<str>> {
        input.function(|name, input| input.text().filter(|_| name == "path").cloned())
    }

    fn write(data: &Rc<str>, _: &ComputedStyle) -> String {
        format!("path({})", write_text(data))
    }
}
