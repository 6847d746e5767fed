//! Reduces any shape to something that a rasteriser can fill.
//!
//! Both back ends start here, so they agree on what a stroke covers, and neither meets a
//! coordinate that would overflow its fixed-point arithmetic.

use kurbo::{
    Affine, BezPath, Cap, CubicBez, ParamCurve, ParamCurveNearest, PathEl, PathSeg, Point, Rect,
    Shape as _, Stroke, StrokeOpts,
};

use crate::seams::without_seams;
use crate::{FillRule, GlyphRun, PixelRect, PixelSize, Shape};

/// How far a curve may stray when it is approximated, in device pixels.
pub(crate) const TOLERANCE: f64 = 0.05;
/// A path that stays this close to the surface is left as it is.
const MARGIN: f64 = 1024.0;
/// Halving a curve this often takes the largest coordinate down to less than a pixel.
const MAX_SUBDIVISIONS: u32 = 56;
/// Beyond this a double no longer resolves fractions of a pixel.
const MAX_COORDINATE: f64 = 1e13;
/// A stroke with more dashes and gaps than this is drawn solid.
const MAX_DASHES: f64 = 500_000.0;
/// The line that stands for a dot is this share of the pen's width long.
pub(crate) const DOT_LENGTH: f64 = 1e-4;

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
        if let Self::Rect(rect, transform) = self
            && keeps_axes(*transform)
        {
            let rect = transform.transform_rect_bbox(*rect);
            let visible = rect.intersect(surface);
            return (!rect.is_nan() && visible.area() > 0.0).then_some(Outline::Rect(visible));
        }
        let (path, rule) = self.to_path();
        let (bounds, near) = (path.control_box(), surface.inflate(MARGIN, MARGIN));
        if path.is_nan() || bounds.intersect(surface).is_zero_area() {
            return None;
        }
        let path = if near.contains_rect(bounds) {
            path
        } else {
            clip(&bounded(&path), surface.inflate(1.0, 1.0))
        };
        let merged = matches!(self, Self::Fill(..)).then(|| without_seams(&path, rule)).flatten();
        Some(Outline::Path(merged.unwrap_or(path), rule))
    }

    /// The whole of it as a path in device pixels, with the rule to fill that by.
    pub fn to_path(&self) -> (BezPath, FillRule) {
        let path = match self {
            Self::Fill(path, rule) => return (path.clone(), *rule),
            Self::Rect(rect, transform) => *transform * rect.to_path(TOLERANCE),
            Self::Glyphs(_) => BezPath::new(),
            Self::Text(runs, transform) => {
                *transform * BezPath::from_iter(runs.iter().flat_map(GlyphRun::outline))
            }
            Self::Stroke(path, pen, transform) => {
                let mut pen = (**pen).clone();
                pen.width = pen.width.min(MAX_COORDINATE);
                let path = with_dots_as_lines(&bounded(path), &pen);
                let dashes = &pen.dash_pattern;
                if !dashes.is_empty() && count_dashes(&path, dashes) > MAX_DASHES {
                    pen.dash_pattern.clear();
                }
                let tolerance = TOLERANCE / transform.spectral_norm();
                *transform
                    * BezPath::from_iter(
                        subpaths(&path).flat_map(|subpath| stroke(subpath, &pen, tolerance)),
                    )
            }
        };
        (path, FillRule::NonZero)
    }

    /// Whether `point` is inside it or on its edge.
    pub fn contains(&self, point: Point) -> bool {
        let (path, rule) = self.to_path();
        let closed = BezPath::from_iter(subpaths(&bounded(&path)).flat_map(|subpath| {
            let is_open = subpath.last() != Some(&PathEl::ClosePath);
            subpath.iter().copied().chain(is_open.then_some(PathEl::ClosePath))
        }));
        let is_inside = match (closed.winding(point), rule) {
            (winding, FillRule::NonZero) => winding != 0,
            (winding, FillRule::EvenOdd) => winding % 2 != 0,
        };
        is_inside || closed.segments().any(|edge| edge.nearest(point, 1e-9).distance_sq < 1e-14)
    }

    /// The part of it that lies in `window`, which `transform` takes to device pixels.
    pub fn within(&self, window: Rect, transform: Affine) -> Self {
        let (path, rule) = self.to_path();
        // Curves are flattened there, so the window is given the scale of pixels.
        let scale = transform.spectral_norm();
        let transform = transform.pre_scale(scale.recip());
        let cut = clip(&bounded(&(transform.inverse() * path)), window.scale_from_origin(scale));
        Self::Fill(transform * cut, rule)
    }
}

/// A subpath of no length becomes a very short line, and so gets its caps. As in Chromium, it is left
/// out if the pen has no caps or is dashed, or if the whole path is that one point.
fn with_dots_as_lines(path: &BezPath, pen: &Stroke) -> BezPath {
    let drawn = || subpaths(path).filter(|subpath| subpath.len() > 1);
    let shows_dots = pen.start_cap != Cap::Butt
        && pen.dash_pattern.is_empty()
        && !is_one_point(drawn().flatten());
    let mut lines = BezPath::new();
    for subpath in drawn() {
        match subpath[0] {
            _ if !is_one_point(subpath) => lines.extend(subpath.iter().copied()),
            PathEl::MoveTo(point) if shows_dots => {
                lines.move_to(point);
                lines.line_to((point.x + pen.width * DOT_LENGTH, point.y));
            }
            _ => {}
        }
    }
    lines
}

fn is_one_point<'a>(elements: impl IntoIterator<Item = &'a PathEl>) -> bool {
    let points_of = |element: &PathEl| match *element {
        PathEl::MoveTo(a) | PathEl::LineTo(a) => [Some(a), None, None],
        PathEl::QuadTo(a, b) => [Some(a), Some(b), None],
        PathEl::CurveTo(a, b, c) => [Some(a), Some(b), Some(c)],
        PathEl::ClosePath => [None; 3],
    };
    let mut points = elements.into_iter().flat_map(points_of).flatten();
    points.next().is_none_or(|first| points.all(|point| point.distance_squared(first) <= 1e-20))
}

fn stroke(subpath: &[PathEl], pen: &Stroke, tolerance: f64) -> BezPath {
    let mut ink = kurbo::stroke(subpath.iter().copied(), pen, &StrokeOpts::default(), tolerance);
    let is_ring = subpath.last() == Some(&PathEl::ClosePath) && pen.dash_pattern.is_empty();
    if !is_ring || subpath.bounding_box().size().min_side() > pen.width {
        ink.extend(crate::inner_joins::inner_joins(subpath, pen));
        return ink;
    }
    // The pen fills this ring. Its inner edge has turned inside out, and would cut a hole.
    let outer = subpaths(&ink).max_by(|a, b| a.area().abs().total_cmp(&b.area().abs()));
    outer.into_iter().flatten().copied().collect()
}

/// At most how many dashes and gaps `pattern` makes of `path`.
pub(crate) fn count_dashes(path: &BezPath, pattern: &[f64]) -> f64 {
    let hull = |curve: CubicBez| {
        curve.p0.distance(curve.p1) + curve.p1.distance(curve.p2) + curve.p2.distance(curve.p3)
    };
    let length: f64 = path.segments().map(|segment| hull(segment.to_cubic())).sum();
    let dashes = length / pattern.iter().sum::<f64>() * pattern.len() as f64;
    if dashes.is_nan() { f64::INFINITY } else { dashes }
}

pub(crate) fn subpaths(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)))
}

pub(crate) fn keeps_axes(transform: Affine) -> bool {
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

/// Cuts each subpath down to a polygon that covers the same part of `keep`.
fn clip(path: &BezPath, keep: Rect) -> BezPath {
    let mut clipped = BezPath::new();
    for subpath in subpaths(path) {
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
