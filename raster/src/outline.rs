//! Reduces any shape to something that a rasteriser can fill.
//!
//! Both back ends start here, so they agree on what a stroke covers, and neither meets a
//! coordinate that would overflow its fixed-point arithmetic.

use kurbo::{Affine, BezPath, ParamCurve, PathEl, PathSeg, Point, Rect, Shape as _, StrokeOpts};

use crate::{FillRule, PixelRect, PixelSize, Shape};

/// How far a curve may stray when it is approximated, in device pixels.
const TOLERANCE: f64 = 0.05;
/// A path that stays this close to the surface is left as it is.
const MARGIN: f64 = 1024.0;
/// Halving a curve this often takes the largest coordinate down to less than a pixel.
const MAX_SUBDIVISIONS: u32 = 56;
/// Beyond this a double no longer resolves fractions of a pixel.
const MAX_COORDINATE: f64 = 1e13;

/// An area in device pixels that lies on or near a surface.
#[derive(Debug, Clone, PartialEq)]
pub enum Outline {
    /// A rectangle along the axes, which rasterisers fill fastest.
    Rect(Rect),
    /// Anything else.
    Path(BezPath, FillRule),
}

impl Outline {
    /// The pixels that it covers on a surface of `size`, if it covers each of them completely.
    pub fn whole_pixels(&self, size: PixelSize) -> Option<PixelRect> {
        let Self::Rect(rect) = self else { return None };
        // Scaling down and up again may leave an edge a rounding error away from its pixel.
        let is_whole = |edge: f64| (edge - edge.round()).abs() < 1e-6;
        [rect.x0, rect.y0, rect.x1, rect.y1]
            .into_iter()
            .all(is_whole)
            .then(|| size.crop_to(rect.round()))?
    }

    /// The smallest rectangle around it.
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Rect(rect) => *rect,
            Self::Path(path, _) => path.control_box(),
        }
    }
}

impl Shape {
    /// The area that this covers on a surface of `size`, or `None` if it plainly covers nothing.
    pub fn outline(&self, size: PixelSize) -> Option<Outline> {
        let surface = Rect::from(size.bounds());
        let (path, rule) = match self {
            Self::Rect(rect, transform) if keeps_axes(*transform) => {
                let rect = transform.transform_rect_bbox(*rect);
                let visible = rect.intersect(surface);
                return (!rect.is_nan() && visible.area() > 0.0).then_some(Outline::Rect(visible));
            }
            Self::Rect(rect, transform) => {
                (*transform * rect.to_path(TOLERANCE), FillRule::NonZero)
            }
            Self::Fill(path, rule) => (path.clone(), *rule),
            Self::Stroke(path, pen, transform) => {
                let mut pen = (**pen).clone();
                pen.width = pen.width.min(MAX_COORDINATE);
                let tolerance = TOLERANCE / transform.spectral_norm();
                let ink = kurbo::stroke(bounded(path), &pen, &StrokeOpts::default(), tolerance);
                (*transform * ink, FillRule::NonZero)
            }
        };
        let (bounds, near) = (path.control_box(), surface.inflate(MARGIN, MARGIN));
        if path.is_nan() || bounds.intersect(surface).is_zero_area() {
            return None;
        }
        let path = if near.contains_rect(bounds) { path } else { clip(&bounded(&path), surface) };
        Some(Outline::Path(path, rule))
    }
}

fn keeps_axes(transform: Affine) -> bool {
    let [a, b, c, d, ..] = transform.as_coeffs();
    (b == 0.0 && c == 0.0) || (a == 0.0 && d == 0.0)
}

/// Pulls far-away points in along their direction from the origin.
fn bounded(path: &BezPath) -> BezPath {
    let pull = |point: Point| {
        let [x, y] = [point.x, point.y].map(|v| v.clamp(f64::MIN, f64::MAX));
        let scale = (MAX_COORDINATE / x.abs().max(y.abs())).min(1.0);
        Point::new(x * scale, y * scale)
    };
    let elements = path.iter().map(|element| match element {
        PathEl::MoveTo(a) => PathEl::MoveTo(pull(a)),
        PathEl::LineTo(a) => PathEl::LineTo(pull(a)),
        PathEl::QuadTo(a, b) => PathEl::QuadTo(pull(a), pull(b)),
        PathEl::CurveTo(a, b, c) => PathEl::CurveTo(pull(a), pull(b), pull(c)),
        PathEl::ClosePath => PathEl::ClosePath,
    });
    elements.collect()
}

/// Cuts each subpath down to a polygon that covers the same part of `surface`.
fn clip(path: &BezPath, surface: Rect) -> BezPath {
    let keep = surface.inflate(1.0, 1.0);
    let mut clipped = BezPath::new();
    for subpath in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
        let mut polygon = Vec::from_iter(subpath[0].end_point());
        for segment in kurbo::segments(subpath.iter().copied()) {
            flatten_near(segment, keep, MAX_SUBDIVISIONS, &mut polygon);
        }
        let polygon = cut(&polygon, |point| point.x - keep.x0);
        let polygon = cut(&polygon, |point| keep.x1 - point.x);
        let polygon = cut(&polygon, |point| point.y - keep.y0);
        let polygon = cut(&polygon, |point| keep.y1 - point.y);
        if let Some((first, rest)) = polygon.split_first() {
            clipped.move_to(*first);
            rest.iter().for_each(|point| clipped.line_to(*point));
            clipped.close_path();
        }
    }
    clipped
}

/// Turns a segment into lines: finely where it passes `keep`, and as one chord elsewhere.
fn flatten_near(segment: PathSeg, keep: Rect, depth: u32, polygon: &mut Vec<Point>) {
    let curve = segment.to_cubic();
    let hull = Rect::from_points(curve.p0, curve.p3).union_pt(curve.p1).union_pt(curve.p2);
    let is_flat = matches!(segment, PathSeg::Line(_))
        || (curve.p1.distance(curve.p0.lerp(curve.p3, 1.0 / 3.0)) < TOLERANCE
            && curve.p2.distance(curve.p0.lerp(curve.p3, 2.0 / 3.0)) < TOLERANCE);
    if is_flat || depth == 0 || !hull.overlaps(keep) {
        polygon.push(curve.p3);
    } else {
        let (first, second) = curve.subdivide();
        flatten_near(first.into(), keep, depth - 1, polygon);
        flatten_near(second.into(), keep, depth - 1, polygon);
    }
}

/// One step of Sutherland and Hodgman's clipping: keeps the side where `depth` is not negative.
fn cut(polygon: &[Point], depth: impl Fn(Point) -> f64) -> Vec<Point> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        if depth(from) >= 0.0 {
            kept.push(from);
        }
        if (depth(from) >= 0.0) != (depth(to) >= 0.0) {
            kept.push(from.lerp(to, depth(from) / (depth(from) - depth(to))));
        }
    }
    kept
}
