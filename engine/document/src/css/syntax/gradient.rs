//! Gradients: <https://drafts.csswg.org/css-images-4/#gradients>

use browserlab_raster::Color;
use taffy::{Point, Size};

use super::amounts::Unsigned;
use super::background::Position;
use super::{Axes, Syntax, word_for};
use crate::css::color::mixing_space;
use crate::css::computed::ComputedStyle;
use crate::css::computed::values::{Gradient, GradientShape, Length, RadialExtent, StyleColor};
use crate::css::input::Input;
use crate::css::token::write_number;

const CENTRE: Point<Length> = Point { x: Length::Fraction(0.5), y: Length::Fraction(0.5) };
const DOWNWARDS: GradientShape = GradientShape::Linear { angle: 180.0 };

const EXTENTS: &[(RadialExtent, &str)] = &[
    (RadialExtent::ClosestSide, "closest-side"),
    (RadialExtent::FarthestSide, "farthest-side"),
    (RadialExtent::ClosestCorner, "closest-corner"),
    (RadialExtent::FarthestCorner, "farthest-corner"),
];

impl Gradient {
    pub(super) fn transparent() -> Self {
        let color = StyleColor::Color(Color { rgb: [0; 3], alpha: 0.0 });
        Self { shape: DOWNWARDS, stops: vec![(color, None)], repeats: false }
    }
}

impl Syntax for Gradient {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        input.function(|name, input| {
            let (plain, length) = (name.strip_prefix("repeating-"), input.tokens.len());
            input.attempt(mixing_space);
            let shape = match plain.unwrap_or(name) {
                "linear-gradient" => linear(input)?,
                "radial-gradient" => radial(input)?,
                "conic-gradient" => {
                    let from = if input.eat("from") { input.angle()? } else { 0.0 };
                    GradientShape::Conic { from, centre: centre(input)? }
                }
                _ => return None,
            };
            input.attempt(mixing_space);
            if input.tokens.len() < length && !input.eat_delimiter(',') {
                return None;
            }
            let is_conic = matches!(shape, GradientShape::Conic { .. });
            let stops = input.list(|input| stops(input, is_conic))?.concat();
            (!stops.is_empty()).then_some(Self { shape, stops, repeats: plain.is_some() })
        })
    }

    fn write(gradient: &Self, style: &ComputedStyle) -> String {
        let at = |centre: &Point<Length>| {
            (*centre != CENTRE).then(|| format!("at {}", Position::write(centre, style)))
        };
        let degrees = |angle: f32| write_number(angle) + "deg";
        let (name, parts) = match &gradient.shape {
            GradientShape::Linear { angle } => {
                ("linear", vec![(*angle != 180.0).then(|| degrees(*angle))])
            }
            GradientShape::ToCorner { right, bottom } => {
                let x = if *right { "right" } else { "left" };
                ("linear", vec![Some(format!("to {x} {}", if *bottom { "bottom" } else { "top" }))])
            }
            GradientShape::Radial { circle, extent, centre } => {
                let extent = match extent {
                    RadialExtent::FarthestCorner => None,
                    RadialExtent::Radii(radii) => Some(Axes::<Length>::write(radii, style)),
                    word => word_for(EXTENTS, word),
                };
                ("radial", vec![circle.then(|| "circle".into()), extent, at(centre)])
            }
            GradientShape::Conic { from, centre } => (
                "conic",
                vec![(*from != 0.0).then(|| format!("from {}", degrees(*from))), at(centre)],
            ),
        };
        let head = Vec::from_iter(parts.into_iter().flatten()).join(" ");
        let stops = gradient.stops.iter().map(|(color, position)| {
            let position = position.as_ref().map(|at| format!(" {}", Length::write(at, style)));
            StyleColor::write(color, style) + &position.unwrap_or_default()
        });
        let arguments = Vec::from_iter((!head.is_empty()).then_some(head).into_iter().chain(stops));
        let prefix = if gradient.repeats { "repeating-" } else { "" };
        format!("{prefix}{name}-gradient({})", arguments.join(", "))
    }
}

fn linear(input: &mut Input) -> Option<GradientShape> {
    if !input.eat("to") {
        return Some(input.angle().map_or(DOWNWARDS, |angle| GradientShape::Linear { angle }));
    }
    let across = [(false, "left"), (true, "right")];
    let first = input.choose(&across);
    let bottom = input.choose(&[(false, "top"), (true, "bottom")]);
    let angle = match (first.or_else(|| input.choose(&across)), bottom) {
        (Some(right), Some(bottom)) => return Some(GradientShape::ToCorner { right, bottom }),
        (None, None) => return None,
        (None, Some(false)) => 0.0,
        (Some(true), None) => 90.0,
        (None, Some(true)) => 180.0,
        (Some(false), None) => 270.0,
    };
    Some(GradientShape::Linear { angle })
}

fn radial(input: &mut Input) -> Option<GradientShape> {
    let shapes = [(true, "circle"), (false, "ellipse")];
    let first = input.choose(&shapes);
    let width = input.parse::<Unsigned<Length>>();
    let height = input.parse::<Unsigned<Length>>();
    let has_one_radius = width.is_some() && height.is_none();
    let extent = match width {
        Some(width) => RadialExtent::Radii(Size { height: height.unwrap_or(width.clone()), width }),
        None => input.choose(EXTENTS).unwrap_or(RadialExtent::FarthestCorner),
    };
    let circle = first.or_else(|| input.choose(&shapes)).unwrap_or(has_one_radius);
    Some(GradientShape::Radial { circle, extent, centre: centre(input)? })
}

fn centre(input: &mut Input) -> Option<Point<Length>> {
    if input.eat("at") { Position::parse(input) } else { Some(CENTRE) }
}

/// A colour with up to two positions. A position alone, which moves a midpoint, is left out.
fn stops(input: &mut Input, is_conic: bool) -> Option<Vec<(StyleColor, Option<Length>)>> {
    let position = |input: &mut Input| match is_conic {
        true => input.fraction().or_else(|| Some(input.angle()? / 360.0)).map(Length::Fraction),
        false => input.length(),
    };
    let Some(color) = input.parse::<StyleColor>() else {
        return position(input).map(|_| Vec::new());
    };
    let mut stops = vec![(color, position(input))];
    stops.extend(position(input).map(|second| (color, Some(second))));
    Some(stops)
}
