//! Linear and radial gradients, as the picture's brushes:
//! <https://svgwg.org/svg2-draft/pservers.html#Gradients>

use browserlab_raster::{Color, Gradient, GradientKind};
use kurbo::{Affine, Point, Rect};

use super::InkSource;
use super::build::{Reached, Scope, SvgBuilder};
use super::node::bulk_of;
use super::paints::Units;
use super::references::Templates;
use crate::NodeId;
use crate::svg::{Axis, LengthBasis, LengthUnit, parse_length, parse_transform};

pub(super) const GRADIENTS: [&str; 2] = ["linearGradient", "radialGradient"];
/// The focal point stays this far within the outer circle, as a share of the room that it has.
///
/// DEVIATION: one that is outside is moved in, as SVG 1.1 says. SVG 2 draws a cone.
const MAX_FOCAL_SHIFT: f64 = 0.999;

type Stops = Vec<(f32, Color)>;

/// Where a gradient's colours go. A point's position there is `start` at the first stop, and 1 at the last.
struct Geometry {
    kind: GradientKind,
    transform: Affine,
    start: f32,
}

impl SvgBuilder<'_> {
    pub(super) fn gradient(
        &mut self,
        id: NodeId,
        bounding_box: Rect,
        basis: LengthBasis,
    ) -> Option<InkSource> {
        let templates = self.templates(id, &GRADIENTS);
        let units = Units::new(templates.attribute("gradientUnits"), true, bounding_box, basis)?;
        // 1. With no stops nothing is painted, and with one stop or no extent, one colour.
        let document = self.inputs.document;
        let children = templates.0.iter().flat_map(|&(id, _)| document.children(id));
        self.count_copies(bulk_of(children.count()))?;
        let mut lists = templates.0.iter().map(|&(id, _)| self.stops(id, basis));
        let Some(stops) = lists.find(|stops| !stops.is_empty()) else {
            return Some(InkSource::Color(Color::default()));
        };
        let geometry = match document.svg_tag(id) {
            Some("linearGradient") => linear(&templates, units),
            _ => radial(&templates, units),
        };
        let Some(Geometry { kind, transform, start }) = geometry.filter(|_| stops.len() > 1) else {
            return Some(InkSource::Color(stops.last()?.1));
        };
        // 2. The brush has one period of the colours from 0 to 1.
        let stops = with_straight_alpha(&padded(stops));
        let (stops, period, repeats) = match templates.attribute("spreadMethod") {
            Some("repeat") => (stops, 1.0 - start, true),
            Some("reflect") => (mirrored(&stops), 2.0 * (1.0 - start), true),
            _ => (squeezed(&stops, start, 1.0 - start).collect(), 1.0, false),
        };
        let stops = if repeats { rotated(stops, (start / period).fract()) } else { stops };
        // 3. Its space is that of the geometry, inside `gradientTransform`, inside the units.
        let own = templates.attribute("gradientTransform").and_then(parse_transform);
        let transform = units.transform() * own.unwrap_or_default() * transform;
        let transform = transform.pre_scale(period.into());
        Some(InkSource::Gradient(Box::new(Gradient { kind, transform, stops, repeats })))
    }

    /// <https://svgwg.org/svg2-draft/pservers.html#GradientStops>
    fn stops(&mut self, id: NodeId, basis: LengthBasis) -> Stops {
        let (document, mut stops) = (self.inputs.document, Stops::new());
        let scope = Scope { viewport: basis.viewport, reached: Reached::AsResource };
        self.look_over_children(id, scope);
        for stop in document.children(id).filter(|&child| document.svg_tag(child) == Some("stop")) {
            let Some(style) = self.resource_style(stop) else { continue };
            self.look_over_children(stop, scope);
            let offset = match document.attribute(stop, "offset").and_then(parse_length) {
                Some(length) if length.unit == LengthUnit::Percent => length.number / 100.0,
                Some(length) if length.unit == LengthUnit::None => length.number,
                _ => 0.0,
            };
            let offset = (offset as f32).clamp(stops.last().map_or(0.0, |last| last.0), 1.0);
            let color = style.svg.stop_color.resolve(style.foreground.color);
            stops.push((offset, Color { alpha: color.alpha * style.svg.stop_opacity, ..color }));
        }
        stops
    }
}

fn linear(templates: &Templates, units: Units) -> Option<Geometry> {
    let read = |name, axis, percent| {
        units.length(templates.attribute(name), axis).unwrap_or(units.percent(percent, axis))
    };
    let from = Point::new(read("x1", Axis::X, 0.0), read("y1", Axis::Y, 0.0));
    let along = Point::new(read("x2", Axis::X, 100.0), read("y2", Axis::Y, 0.0)) - from;
    let transform = Affine::new([along.x, along.y, -along.y, along.x, from.x, from.y]);
    (along.hypot() > 0.0).then_some(Geometry { kind: GradientKind::Linear, transform, start: 0.0 })
}

/// Circles grow from the focal one to the outer one. Followed backwards they shrink to a point, the
/// *apex*, so a point's position is the radius of the circle through it, over that of the outer one.
fn radial(templates: &Templates, units: Units) -> Option<Geometry> {
    let read = |name, axis| units.length(templates.attribute(name), axis);
    let or_half = |length: Option<f64>, axis| length.unwrap_or(units.percent(50.0, axis));
    let radius = |name| read(name, Axis::Diagonal).filter(|&radius| radius >= 0.0);
    let x = or_half(read("cx", Axis::X), Axis::X);
    let centre = Point::new(x, or_half(read("cy", Axis::Y), Axis::Y));
    let outer = or_half(radius("r"), Axis::Diagonal);
    let focus = Point::new(
        read("fx", Axis::X).unwrap_or(centre.x),
        read("fy", Axis::Y).unwrap_or(centre.y),
    );
    let inner = radius("fr").unwrap_or(0.0);
    let start = Some((inner / outer) as f32).filter(|&start| start < 1.0)?;
    if focus == centre {
        let transform = Affine::scale(outer).then_translate(centre.to_vec2());
        return Some(Geometry { kind: GradientKind::Radial, transform, start });
    }
    // With the apex at the origin, the circle of radius t has its centre at (shift × t, 0). Solving
    // that for t, and scaling the axes as below, leaves the formula of `GradientKind::Focal`.
    let steps =
        (((centre - focus).hypot() / (outer - inner)).min(MAX_FOCAL_SHIFT) * 65_536.0) as u16;
    let shift = f64::from(steps) / 65_536.0;
    let squash = 1.0 - shift * shift;
    let transform = Affine::translate(centre.to_vec2())
        * Affine::rotate((centre - focus).angle())
        * Affine::scale(outer)
        * Affine::translate((-shift, 0.0))
        * Affine::scale_non_uniform(squash, squash.sqrt());
    Some(Geometry { kind: GradientKind::Focal(steps), transform, start })
}

/// With a stop at 0 and one at 1.
fn padded(mut stops: Stops) -> Stops {
    let (first, last) = (stops[0].1, stops[stops.len() - 1].1);
    stops.insert(0, (0.0, first));
    stops.push((1.0, last));
    stops
}

fn between((from, a): (f32, Color), (to, b): (f32, Color), share: f32) -> (f32, Color) {
    let mix = |a: f32, b: f32| a + (b - a) * share;
    let rgb =
        [0, 1, 2].map(|channel| mix(a.rgb[channel].into(), b.rgb[channel].into()).round() as u8);
    (mix(from, to), Color { rgb, alpha: mix(a.alpha, b.alpha) })
}

/// SVG blends colour and alpha apart, and a brush blends them premultiplied. Short steps hide that.
fn with_straight_alpha(stops: &[(f32, Color)]) -> Stops {
    const STEPS: u8 = 16;
    let mut finer = vec![stops[0]];
    for (&from, &to) in stops.iter().zip(&stops[1..]) {
        if from.1.alpha != to.1.alpha && from.1.rgb != to.1.rgb {
            let share = |step| f32::from(step) / f32::from(STEPS);
            finer.extend((1..STEPS).map(|step| between(from, to, share(step))));
        }
        finer.push(to);
    }
    finer
}

/// `stops` from `start` on, and `length` long.
fn squeezed(
    stops: &[(f32, Color)],
    start: f32,
    length: f32,
) -> impl DoubleEndedIterator<Item = (f32, Color)> {
    stops.iter().map(move |&(at, color)| (start + at * length, color))
}

/// There and back again.
fn mirrored(stops: &[(f32, Color)]) -> Stops {
    squeezed(stops, 0.0, 0.5).chain(squeezed(stops, 1.0, -0.5).rev()).collect()
}

/// Moves repeating `stops` on by `phase`. Those that pass 1 come back in at 0.
fn rotated(stops: Stops, phase: f32) -> Stops {
    let (stay, wrap) = stops.split_at(stops.partition_point(|stop| stop.0 + phase <= 1.0));
    let (Some(&before), Some(&after)) = (stay.last(), wrap.first()) else { return stops };
    let (_, seam) = between(before, after, (1.0 - phase - before.0) / (after.0 - before.0));
    let moved = squeezed(wrap, phase - 1.0, 1.0).chain(squeezed(stay, phase, 1.0));
    [(0.0, seam)].into_iter().chain(moved).chain([(1.0, seam)]).collect()
}
