//! `filter` and `backdrop-filter`: <https://drafts.fxtf.org/filter-effects/#FilterProperty>

use browserlab_raster::{Color, Filter, Viewport};
use taffy::Point;

use super::amounts::{Px, Unsigned, write_px};
use super::background::OneShadow;
use super::{Blend, Syntax, write_all};
use crate::css::computed::ComputedStyle;
use crate::css::computed::compositing::{ColorFunction, FilterFunction};
use crate::css::computed::keywords::Keyword;
use crate::css::computed::values::{Shadow, StyleColor};
use crate::css::input::{Context, Input};
use crate::css::numeric::finite;
use crate::css::token::{Token, tokenize, write_number, write_text};

type DropShadow = OneShadow<false>;

pub(crate) struct Filters;

impl Syntax for Filters {
    type Value = Vec<FilterFunction>;

    fn parse(input: &mut Input) -> Option<Self::Value> {
        if input.eat("none") { Some(Vec::new()) } else { input.many(FilterFunction::parse) }
    }

    fn write(list: &Self::Value, style: &ComputedStyle) -> String {
        if list.is_empty() { "none".into() } else { write_all::<FilterFunction>(list, " ", style) }
    }

    /// The shorter list is padded with functions that change nothing:
    /// <https://drafts.fxtf.org/filter-effects/#interpolation-of-filters>
    fn mix(from: &Self::Value, to: &Self::Value, blend: Blend) -> Option<Self::Value> {
        let mix = |index| {
            let neutral = from.get(index).or(to.get(index)).and_then(FilterFunction::neutral)?;
            let [from, to] = [from, to].map(|list| list.get(index).unwrap_or(&neutral));
            FilterFunction::mix(from, to, blend)
        };
        (0..from.len().max(to.len())).map(mix).collect()
    }
}

impl Syntax for FilterFunction {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        let url = input.token(|token| match token {
            Token::Url(written, _) => Some(Self::Url(written.clone())),
            _ => None,
        });
        url.or_else(|| input.function(function))
    }

    fn write(function: &Self, style: &ComputedStyle) -> String {
        match function {
            Self::Blur(sigma) => format!("blur({})", write_px(*sigma)),
            Self::Color(function, amount) => {
                let unit = if *function == ColorFunction::HueRotate { "deg" } else { "" };
                format!(
                    "{}({}{unit})",
                    ColorFunction::write(function, style),
                    write_number(*amount)
                )
            }
            Self::DropShadow(shadow) => {
                format!("drop-shadow({})", DropShadow::write(shadow, style))
            }
            Self::Url(url) => format!("url({})", write_text(url)),
        }
    }

    fn mix(from: &Self, to: &Self, blend: Blend) -> Option<Self> {
        match (from, to) {
            (Self::Blur(from), Self::Blur(to)) => {
                Unsigned::<Px>::mix(from, to, blend).map(Self::Blur)
            }
            (Self::Color(function, from), Self::Color(other, to)) if function == other => {
                Some(Self::Color(*function, function.limit(blend.between(*from, *to))))
            }
            (Self::DropShadow(from), Self::DropShadow(to)) => {
                DropShadow::mix(from, to, blend).map(Self::DropShadow)
            }
            _ => None,
        }
    }
}

fn function(name: &str, input: &mut Input) -> Option<FilterFunction> {
    match name {
        "blur" if input.is_done() => return Some(FilterFunction::Blur(0.0)),
        "blur" => return input.parse::<Unsigned<Px>>().map(FilterFunction::Blur),
        "drop-shadow" => return DropShadow::parse(input).map(FilterFunction::DropShadow),
        _ => {}
    }
    let function = ColorFunction::ALL.iter().find(|known| known.1 == name)?.0;
    let amount = match function {
        ColorFunction::HueRotate if input.is_done() => 0.0,
        ColorFunction::HueRotate => input.angle()?,
        _ if input.is_done() => 1.0,
        _ if input.is_negative() => return None,
        _ => input.number_or_share(1.0)?,
    };
    Some(FilterFunction::Color(function, function.limit(amount)))
}

impl FilterFunction {
    /// The same function with arguments that make it change nothing.
    fn neutral(&self) -> Option<Self> {
        use ColorFunction::{Brightness, Contrast, Opacity, Saturate};
        Some(match *self {
            Self::Blur(_) => Self::Blur(0.0),
            Self::Color(it @ (Brightness | Contrast | Opacity | Saturate), _) => {
                Self::Color(it, 1.0)
            }
            Self::Color(function, _) => Self::Color(function, 0.0),
            Self::DropShadow(shadow) => {
                let color = StyleColor::Color(Color { rgb: [0; 3], alpha: 0.0 });
                Self::DropShadow(Shadow { offset: Point::ZERO, blur: 0.0, color, ..shadow })
            }
            Self::Url(_) => return None,
        })
    }
}

impl ColorFunction {
    fn limit(self, amount: f32) -> f32 {
        match self {
            Self::HueRotate => finite(amount),
            Self::Brightness | Self::Contrast | Self::Saturate => finite(amount).max(0.0),
            Self::Grayscale | Self::Invert | Self::Opacity | Self::Sepia => amount.clamp(0.0, 1.0),
        }
    }
}

/// What a canvas's `filter` does, if `text` is valid for that. An `em` is `font_size`.
pub fn parse_canvas_filter(
    text: &str,
    font_size: f32,
    current_color: Color,
) -> Option<Vec<Filter>> {
    let (initial, mut style) = (ComputedStyle::shared_initial(), ComputedStyle::initial());
    std::rc::Rc::make_mut(&mut style.text).font_size = font_size;
    let root_font_size = Some(initial.text.font_size);
    let context = &Context { root_font_size, ..Context::detached(&initial, Viewport::default()) };
    let tokens = &tokenize(text, None)?;
    let list = Input { tokens, style: &style, context }.entirely(Filters::parse)?;
    Some(FilterFunction::to_filters(&list, current_color))
}
