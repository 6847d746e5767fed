//! Basic shapes: <https://drafts.csswg.org/css-shapes/#supported-basic-shapes>

use browserlab_raster::FillRule;
use kurbo::{BezPath, PathEl};
use taffy::{Point, Size};

use super::amounts::Unsigned;
use super::background::Position;
use super::{AutoOr, Axes, Blend, Syntax, word_for};
use crate::css::computed::ComputedStyle;
use crate::css::computed::shapes::{BasicShape, ShapeRadius};
use crate::css::computed::values::Length;
use crate::css::editing::shortest;
use crate::css::expand::spread;
use crate::css::input::Input;
use crate::css::token::write_text;
use crate::svg::parse_path;

const RULES: &[(FillRule, &str)] =
    &[(FillRule::NonZero, "nonzero"), (FillRule::EvenOdd, "evenodd")];
const SIDES: &[(ShapeRadius, &str)] =
    &[(ShapeRadius::ClosestSide, "closest-side"), (ShapeRadius::FarthestSide, "farthest-side")];
const CENTRE: Point<Length> = Point { x: Length::Fraction(0.5), y: Length::Fraction(0.5) };

impl Syntax for BasicShape {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        input.function(|name, input| match name {
            "inset" => Some(Self::Inset(four(input, Length::parse)?, corners(input)?)),
            "rect" => Some(Self::Inset(rect(input)?, corners(input)?)),
            "xywh" => Some(Self::Inset(xywh(input)?, corners(input)?)),
            "circle" => {
                let radius = input.parse::<ShapeRadius>().unwrap_or(ShapeRadius::ClosestSide);
                Some(Self::Circle(radius, centre(input)?))
            }
            "ellipse" => {
                let radii = match input.parse::<ShapeRadius>() {
                    Some(across) => [across, input.parse::<ShapeRadius>()?],
                    None => [ShapeRadius::ClosestSide, ShapeRadius::ClosestSide],
                };
                Some(Self::Ellipse(radii, centre(input)?))
            }
            "polygon" => {
                let point =
                    |input: &mut Input| Some(Point { x: input.length()?, y: input.length()? });
                Some(Self::Polygon(fill_rule(input)?, input.list(point)?))
            }
            "path" => {
                let (rule, data) = (fill_rule(input)?, input.text()?);
                let is_valid = svgtypes::PathParser::from(&**data).all(|segment| segment.is_ok());
                let path = parse_path(data).path;
                (is_valid && !path.elements().is_empty())
                    .then(|| Self::Path(rule, path, data.clone()))
            }
            _ => None,
        })
    }

    fn write(shape: &Self, style: &ComputedStyle) -> String {
        let round = |name: &str, radii: &[ShapeRadius], centre: &Option<Point<Length>>| {
            let is_usual = radii.iter().all(|radius| *radius == ShapeRadius::ClosestSide);
            let radii = radii.iter().filter(|_| !is_usual).map(|it| ShapeRadius::write(it, style));
            let at = centre.as_ref().map(|at| format!("at {}", Position::write(at, style)));
            format!("{name}({})", Vec::from_iter(radii.chain(at)).join(" "))
        };
        let prefix = |rule: &FillRule| if *rule == FillRule::EvenOdd { "evenodd, " } else { "" };
        match shape {
            Self::Inset(sides, radii) => write_inset(sides, radii, style),
            Self::Circle(radius, centre) => round("circle", std::slice::from_ref(radius), centre),
            Self::Ellipse(radii, centre) => round("ellipse", radii, centre),
            Self::Polygon(rule, points) => {
                let points = Vec::from_iter(points.iter().map(|at| Position::write(at, style)));
                format!("polygon({}{})", prefix(rule), points.join(", "))
            }
            Self::Path(rule, _, data) => format!("path({}{})", prefix(rule), write_text(data)),
        }
    }

    /// <https://drafts.csswg.org/css-shapes/#basic-shape-interpolation>
    fn mix(from: &Self, to: &Self, blend: Blend) -> Option<Self> {
        let mix_centres = |from: &Option<Point<Length>>, to: &Option<Point<Length>>| {
            let usual = CENTRE;
            let mixed = Position::mix(
                from.as_ref().unwrap_or(&usual),
                to.as_ref().unwrap_or(&usual),
                blend,
            );
            mixed.filter(|_| from.is_some() || to.is_some())
        };
        Some(match (from, to) {
            (Self::Inset(sides, radii), Self::Inset(to_sides, to_radii)) => Self::Inset(
                mix_all::<Length>(sides, to_sides, blend)?.try_into().ok()?,
                mix_all::<Axes<Unsigned<Length>>>(radii, to_radii, blend)?.try_into().ok()?,
            ),
            (Self::Circle(radius, at), Self::Circle(to_radius, to_at)) => {
                Self::Circle(ShapeRadius::mix(radius, to_radius, blend)?, mix_centres(at, to_at))
            }
            (Self::Ellipse(radii, at), Self::Ellipse(to_radii, to_at)) => {
                let radii = mix_all::<ShapeRadius>(radii, to_radii, blend)?.try_into().ok()?;
                Self::Ellipse(radii, mix_centres(at, to_at))
            }
            (Self::Polygon(rule, from), Self::Polygon(to_rule, to)) if rule == to_rule => {
                Self::Polygon(*rule, mix_all::<Position>(from, to, blend)?)
            }
            (Self::Path(rule, from, _), Self::Path(to_rule, to, _)) if rule == to_rule => {
                let path = mix_paths(from, to, blend.progress.into())?;
                let data = path.to_svg().into();
                Self::Path(*rule, path, data)
            }
            _ => return None,
        })
    }
}

impl Syntax for ShapeRadius {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        input.choose(SIDES).or_else(|| input.parse::<Unsigned<Length>>().map(Self::Length))
    }

    fn write(radius: &Self, style: &ComputedStyle) -> String {
        match radius {
            Self::Length(length) => Length::write(length, style),
            side => word_for(SIDES, side).unwrap_or_default(),
        }
    }

    fn mix(from: &Self, to: &Self, blend: Blend) -> Option<Self> {
        let (Self::Length(from), Self::Length(to)) = (from, to) else { return None };
        Unsigned::<Length>::mix(from, to, blend).map(Self::Length)
    }
}

/// One to four values, as for the sides of a margin.
fn four(input: &mut Input, parse: fn(&mut Input) -> Option<Length>) -> Option<[Length; 4]> {
    spread(input.many(parse)?, 4)?.try_into().ok()
}

/// What may follow `round`. Without that word, the corners are square.
fn corners(input: &mut Input) -> Option<[Size<Length>; 4]> {
    let is_round = input.eat("round");
    let across =
        if is_round { four(input, Unsigned::<Length>::parse)? } else { Default::default() };
    let has_two = is_round && input.eat_delimiter('/');
    let down = if has_two { four(input, Unsigned::<Length>::parse)? } else { across.clone() };
    Some(std::array::from_fn(|at| Size { width: across[at].clone(), height: down[at].clone() }))
}

/// The same place, measured from the opposite side.
fn from_far_side(distance: &Length) -> Length {
    Length::sum(vec![Length::Fraction(1.0), distance.times(-1.0)])
}

/// Its edges are measured from the top and the left. `auto` is the box's own edge.
fn rect(input: &mut Input) -> Option<[Length; 4]> {
    let [top, right, bottom, left] = input.many(AutoOr::<Length>::parse)?.try_into().ok()?;
    let near = |edge: Option<Length>| edge.unwrap_or(Length::Fraction(0.0));
    let far = |edge: Option<Length>| edge.as_ref().map_or(Length::Fraction(0.0), from_far_side);
    Some([near(top), far(right), far(bottom), near(left)])
}

fn xywh(input: &mut Input) -> Option<[Length; 4]> {
    let (x, y) = (input.length()?, input.length()?);
    let (width, height) = (input.parse::<Unsigned<Length>>()?, input.parse::<Unsigned<Length>>()?);
    let far = |start: &Length, size| from_far_side(&Length::sum(vec![start.clone(), size]));
    let (right, bottom) = (far(&x, width), far(&y, height));
    Some([y, right, bottom, x])
}

fn centre(input: &mut Input) -> Option<Option<Point<Length>>> {
    if input.eat("at") { Position::parse(input).map(Some) } else { Some(None) }
}

fn fill_rule(input: &mut Input) -> Option<FillRule> {
    match input.choose(RULES) {
        Some(rule) => input.eat_delimiter(',').then_some(rule),
        None => Some(FillRule::NonZero),
    }
}

fn write_inset(sides: &[Length; 4], radii: &[Size<Length>; 4], style: &ComputedStyle) -> String {
    let write = |lengths: [&Length; 4]| {
        let words = lengths.map(|length| Length::write(length, style));
        shortest(words.iter().map(String::as_str).collect())
    };
    let across = write(radii.each_ref().map(|radius| &radius.width));
    let down = write(radii.each_ref().map(|radius| &radius.height));
    let round = match &*across {
        _ if across != down => format!(" round {across} / {down}"),
        "0px" => String::new(),
        _ => format!(" round {across}"),
    };
    format!("inset({}{round})", write(sides.each_ref()))
}

/// Only lists of the same length have anything between them.
fn mix_all<S: Syntax>(from: &[S::Value], to: &[S::Value], blend: Blend) -> Option<Vec<S::Value>> {
    let pairs = (from.len() == to.len()).then(|| from.iter().zip(to))?;
    pairs.map(|(from, to)| S::mix(from, to, blend)).collect()
}

/// Only paths with the same commands have.
fn mix_paths(from: &BezPath, to: &BezPath, progress: f64) -> Option<BezPath> {
    use PathEl::{ClosePath, CurveTo, LineTo, MoveTo, QuadTo};
    let mix = |a: kurbo::Point, b| a.lerp(b, progress);
    let pairs =
        (from.elements().len() == to.elements().len()).then(|| from.iter().zip(to.iter()))?;
    let elements = pairs.map(|pair| match pair {
        (MoveTo(a), MoveTo(x)) => Some(MoveTo(mix(a, x))),
        (LineTo(a), LineTo(x)) => Some(LineTo(mix(a, x))),
        (QuadTo(a, b), QuadTo(x, y)) => Some(QuadTo(mix(a, x), mix(b, y))),
        (CurveTo(a, b, c), CurveTo(x, y, z)) => Some(CurveTo(mix(a, x), mix(b, y), mix(c, z))),
        (ClosePath, ClosePath) => Some(ClosePath),
        _ => None,
    });
    elements.collect()
}
