//! Fitting a gradient to a box: <https://drafts.csswg.org/css-images-3/#gradients>

use browserlab_raster::{self as raster, Brush, Color, GradientKind};
use kurbo::{Affine, Point, Rect, Size, Vec2};

use super::painter::position_in;
use crate::css::computed::values::{Gradient, GradientShape, RadialExtent};

/// Anything shorter is as good as nothing, and cannot be divided by.
const TINY: f64 = 1e-3;

pub(super) fn brush(gradient: &Gradient, rect: Rect, current: Color) -> Brush {
    let (kind, mut transform, length) = geometry(&gradient.shape, rect);
    let mut stops = stops(gradient, length as f32, current);
    let (first, last) = (stops[0], stops[stops.len() - 1]);
    let span = last.0 - first.0;
    if f64::from(span) * length < TINY && (gradient.repeats || first.1 == last.1) {
        return Brush::Color(last.1);
    }
    // A brush has its stops from 0 to 1. A line can be moved to make it so, but a circle or a turn
    // can only be scaled.
    let repeats = gradient.repeats && kind != GradientKind::Conic;
    let (start, scale) = match kind {
        GradientKind::Linear if span > 0.0 => (first.0, span),
        GradientKind::Radial if repeats => (0.0, span),
        GradientKind::Radial => (0.0, last.0.max(1.0)),
        _ => (0.0, 1.0),
    };
    if gradient.repeats && kind != GradientKind::Linear {
        stops = unroll(&stops, span, scale);
    }
    transform *= Affine::translate((start.into(), 0.0)) * Affine::scale(scale.into());
    let stops =
        cut(&Vec::from_iter(stops.iter().map(|&(at, color)| ((at - start) / scale, color))));
    Brush::Gradient(Box::new(raster::Gradient { kind, transform, stops, repeats }))
}

/// The gradient's kind, the transform from its own space, and how long 100% is.
fn geometry(shape: &GradientShape, rect: Rect) -> (GradientKind, Affine, f64) {
    let point = |at: &taffy::Point<_>| position_in(rect, Size::ZERO, &at.x, &at.y).origin();
    let linear = |direction: Vec2| {
        let length =
            ((rect.width() * direction.x).abs() + (rect.height() * direction.y).abs()).max(TINY);
        let start = rect.center() - direction * length / 2.0;
        let transform = Affine::translate(start.to_vec2()) * Affine::rotate(direction.angle());
        (GradientKind::Linear, transform * Affine::scale(length), length)
    };
    match shape {
        GradientShape::Linear { angle } => {
            linear(Vec2::from_angle(f64::from(angle - 90.0).to_radians()))
        }
        GradientShape::ToCorner { right, bottom } => {
            let sign = |forwards: &bool| if *forwards { 1.0 } else { -1.0 };
            linear(Vec2::new(rect.height() * sign(right), rect.width() * sign(bottom)).normalize())
        }
        GradientShape::Radial { circle, extent, centre } => {
            let radii = radii(*circle, extent, point(centre), rect);
            let (x, y) = (radii.x.max(TINY), radii.y.max(TINY));
            (
                GradientKind::Radial,
                Affine::scale_non_uniform(x, y).then_translate(point(centre).to_vec2()),
                x,
            )
        }
        GradientShape::Conic { from, centre } => {
            let turn = Affine::rotate(f64::from(*from).to_radians());
            (GradientKind::Conic, turn.then_translate(point(centre).to_vec2()), 1.0)
        }
    }
}

fn radii(is_circle: bool, extent: &RadialExtent, centre: Point, rect: Rect) -> Vec2 {
    let pick: fn(f64, f64) -> f64 = match extent {
        RadialExtent::Radii(radii) => {
            let x = radii.width.resolve(rect.width() as f32);
            return Vec2::new(
                x.into(),
                if is_circle { x } else { radii.height.resolve(rect.height() as f32) }.into(),
            );
        }
        RadialExtent::ClosestSide | RadialExtent::ClosestCorner => f64::min,
        RadialExtent::FarthestSide | RadialExtent::FarthestCorner => f64::max,
    };
    let x = pick((centre.x - rect.x0).abs(), (centre.x - rect.x1).abs());
    let y = pick((centre.y - rect.y0).abs(), (centre.y - rect.y1).abs());
    match (is_circle, matches!(extent, RadialExtent::ClosestCorner | RadialExtent::FarthestCorner))
    {
        (true, true) => Vec2::splat(x.hypot(y)),
        (true, false) => Vec2::splat(pick(x, y)),
        (false, true) => Vec2::new(x, y) * std::f64::consts::SQRT_2,
        (false, false) => Vec2::new(x, y),
    }
}

/// Gives every stop a position: <https://drafts.csswg.org/css-images-3/#color-stop-fixup>
fn stops(gradient: &Gradient, length: f32, current: Color) -> Vec<(f32, Color)> {
    let (mut stops, last) = (Vec::<(f32, Color)>::new(), gradient.stops.len() - 1);
    let mut placed = 0;
    for (index, (color, at)) in gradient.stops.iter().enumerate() {
        let default = if index == 0 { Some(0.0) } else { (index == last).then_some(1.0) };
        let at = at.as_ref().map(|at| at.resolve(length) / length).or(default);
        stops.push((at.unwrap_or(0.0), color.resolve(current)));
        if let Some(at) = at {
            let (from, steps) = (stops[placed].0, (index - placed).max(1) as f32);
            for (step, stop) in stops[placed..].iter_mut().enumerate() {
                stop.0 = from + (at - from).max(0.0) * step as f32 / steps;
            }
            placed = index;
        }
    }
    stops
}

/// Repeats `stops`, which are `span` long, until they cover 0 to `end`.
fn unroll(stops: &[(f32, Color)], span: f32, end: f32) -> Vec<(f32, Color)> {
    const MAX_REPETITIONS: usize = 720;
    let first = (-stops[0].0 / span).floor();
    let shifts = (0..MAX_REPETITIONS).map(|step| (first + step as f32) * span);
    let shifts = shifts.take_while(|shift| stops[0].0 + shift < end);
    shifts.flat_map(|shift| stops.iter().map(move |&(at, color)| (at + shift, color))).collect()
}

/// The stops from 0 to 1, with one at each end.
fn cut(stops: &[(f32, Color)]) -> Vec<(f32, Color)> {
    let between =
        |after: usize, at: f32| match (after.checked_sub(1).map(|i| stops[i]), stops.get(after)) {
            (Some((from, a)), Some(&(to, b))) => mix(a, b, (at - from) / (to - from)),
            (Some((_, only)), None) | (None, Some(&(_, only))) => only,
            (None, None) => Color::BLACK,
        };
    let (start, end) =
        (stops.partition_point(|stop| stop.0 < 0.0), stops.partition_point(|stop| stop.0 <= 1.0));
    let mut cut = stops[start..end.max(start)].to_vec();
    if cut.first().is_none_or(|stop| stop.0 > 0.0) {
        cut.insert(0, (0.0, between(start, 0.0)));
    }
    if cut.last().is_none_or(|stop| stop.0 < 1.0) {
        cut.push((1.0, between(end, 1.0)));
    }
    cut
}

fn mix(a: Color, b: Color, share: f32) -> Color {
    let weights = [a.alpha * (1.0 - share), b.alpha * share];
    let alpha = weights[0] + weights[1];
    let channel =
        |i: usize| (f32::from(a.rgb[i]) * weights[0] + f32::from(b.rgb[i]) * weights[1]) / alpha;
    Color { rgb: [0, 1, 2].map(|i| channel(i).round() as u8), alpha }
}
