//! The shapes of inline SVG, and how much of each pixel they cover.
//!
//! Charts have upright rectangles and small circles by the thousand, and each has a formula for that.
//! Anything else is a [`Drawing`], which is turned into polygons once and then filled by vello.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use kurbo::{Affine, BezPath, Cap, Circle, Join, PathEl, Point, Rect, Shape as _, Stroke, Vec2};

use crate::outline::{DOT_LENGTH, TOLERANCE, count_dashes, keeps_axes};
use crate::seams::without_seams;
use crate::software::coverage;
use crate::{FillRule, Mask, Outline, PixelSize, Shape};

/// The radii, in pixels, of the circles that go by formula. A smaller one is too far from straight
/// within a pixel, and a larger one is mostly inside, where a formula for each pixel is wasted.
const FORMULA_RADII: Range<f64> = 0.75..48.0;
/// A path that is more pixels across than this is cut down for each tile, and not made polygons whole.
const MAX_POLYGON_SIDE: f64 = 1e5;
/// A path keeps its polygons for so many scales, since `<use>` may show it in several sizes.
const MAX_SCALES: usize = 4;
/// A crisp edge that runs through the middle of a pixel must fall on one side of it.
const CRISP_NUDGE: Vec2 = Vec2::new(1.0 / 64.0, 1.0 / 64.0);

/// An area whose edges may lie anywhere within a pixel.
#[derive(Debug, Clone, PartialEq)]
pub enum Figure {
    /// A rectangle along the axes.
    Rect(Rect),
    /// A circle, or the stroke of one.
    Ring {
        /// Its centre.
        centre: Point,
        /// Its radius.
        outer: f64,
        /// That of its hole, or 0.
        inner: f64,
    },
    /// The fill or the stroke of a path.
    Drawing {
        /// In a space of its own, so that it is not prepared again when it only moves.
        drawing: Arc<Drawing>,
        /// From that space to the picture's.
        transform: Affine,
        /// Whether each pixel is wholly inside or outside: `shape-rendering: crispEdges`.
        is_crisp: bool,
    },
}

impl Figure {
    /// A rectangle around it.
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Rect(rect) => *rect,
            Self::Ring { centre, outer, .. } => Circle::new(*centre, *outer).bounding_box(),
            Self::Drawing { drawing, transform, .. } => {
                transform.transform_rect_bbox(drawing.bounds)
            }
        }
    }

    /// Multiplies all its coordinates by `factor`.
    pub fn scale(&mut self, factor: f64) {
        match self {
            Self::Rect(rect) => *rect = rect.scale_from_origin(factor),
            Self::Ring { centre, outer, inner } => {
                *centre = (centre.to_vec2() * factor).to_point();
                (*outer, *inner) = (*outer * factor, *inner * factor);
            }
            Self::Drawing { transform, .. } => *transform = transform.then_scale(factor),
        }
    }

    /// What it covers of a mask that `to_mask` leads to. `None` if that is plainly nothing.
    pub fn mask(&self, to_mask: Affine, size: PixelSize) -> Option<Mask> {
        let path = match *self {
            Self::Rect(rect) if keeps_axes(to_mask) => {
                return Some(coverage(&Outline::Rect(to_mask.transform_rect_bbox(rect)), size));
            }
            Self::Rect(rect) => rect.to_path(TOLERANCE),
            Self::Ring { centre, outer, inner } => {
                let fits = |radius: f64| FORMULA_RADII.contains(&radius);
                match uniform_scale(to_mask).map(|scale| (outer * scale, inner * scale)) {
                    Some((outer, inner)) if fits(outer) && (inner == 0.0 || fits(inner)) => {
                        return Some(ring_mask(to_mask * centre, outer, inner, size));
                    }
                    _ => ring_path(centre, outer, inner),
                }
            }
            Self::Drawing { ref drawing, transform, is_crisp: false } => {
                return drawing.mask(to_mask * transform, size);
            }
            Self::Drawing { ref drawing, transform, is_crisp: true } => {
                let mut mask =
                    drawing.mask((to_mask * transform).then_translate(CRISP_NUDGE), size)?;
                mask.rows_mut()
                    .flatten()
                    .for_each(|byte| *byte = if *byte > 127 { 255 } else { 0 });
                return Some(mask);
            }
        };
        Drawing::fill(path, FillRule::NonZero).mask(to_mask, size)
    }
}

/// How much `transform` scales by, if it takes circles to circles.
pub fn uniform_scale(transform: Affine) -> Option<f64> {
    let [a, b, c, d, ..] = transform.as_coeffs();
    ((a == d && b == -c) || (a == -d && b == c)).then(|| (a * a + b * b).sqrt())
}

/// Across one pixel a circle's edge is nearly straight, so a pixel is covered by as much as its
/// centre is inside, give or take a half.
fn ring_mask(centre: Point, outer: f64, inner: f64, size: PixelSize) -> Mask {
    // That rule adds a twelfth of pi to the area, which a slightly smaller radius takes back.
    let reach = |radius: f64| match radius {
        0.0 => 0.0,
        _ => ((radius * radius - 1.0 / 12.0).sqrt() + 0.5) as f32,
    };
    let (outer, inner) = (reach(outer), reach(inner));
    let (left, top) = ((0.5 - centre.x) as f32, (0.5 - centre.y) as f32);
    let mut mask = Mask::new(size);
    for (y, row) in (0_i32..).zip(mask.rows_mut()) {
        let down = top + y as f32;
        for (x, byte) in (0_i32..).zip(row) {
            let across = left + x as f32;
            let distance = (across * across + down * down).sqrt();
            let share = (outer - distance).clamp(0.0, 1.0) - (inner - distance).clamp(0.0, 1.0);
            *byte = (share * 255.0 + 0.5) as u8;
        }
    }
    mask
}

fn ring_path(centre: Point, outer: f64, inner: f64) -> BezPath {
    let circle = |radius: f64| {
        Affine::scale(radius).then_translate(centre.to_vec2())
            * Circle::new(Point::ZERO, 1.0).to_path(1e-6)
    };
    let mut path = circle(outer);
    if inner > 0.0 {
        path.extend(circle(inner).reverse_subpaths());
    }
    path
}

/// A path that is filled or stroked.
#[derive(Debug)]
pub struct Drawing {
    path: BezPath,
    rule: FillRule,
    pen: Option<Stroke>,
    bounds: Rect,
    /// What it covers at the last few scales that it was drawn in. Every tile that it touches needs that.
    prepared: Mutex<Vec<(f64, Arc<Prepared>)>>,
}

impl PartialEq for Drawing {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, self.rule, &self.pen) == (&other.path, other.rule, &other.pen)
    }
}

#[derive(Debug)]
enum Prepared {
    /// Each polygon, with a rectangle around it.
    Polygons(Vec<(Rect, Vec<Point>)>),
    Huge(BezPath),
}

impl Drawing {
    /// A stroke with more dashes and gaps than this is drawn solid.
    pub const MAX_DASHES: f64 = 100_000.0;

    /// The inside of `path`.
    pub fn fill(path: BezPath, rule: FillRule) -> Self {
        Self { bounds: path.control_box(), path, rule, pen: None, prepared: Mutex::default() }
    }

    /// The ink of `pen` as it follows `path`.
    pub fn stroke(mut path: BezPath, mut pen: Stroke) -> Self {
        // A path that is one point gets its caps, which on a canvas it does not.
        if let [PathEl::MoveTo(point), _, ..] = *path.elements()
            && path.control_box().size().max_side() == 0.0
            && pen.start_cap != Cap::Butt
        {
            path = kurbo::Line::new(point, point + (pen.width * DOT_LENGTH, 0.0)).to_path(0.0);
        }
        if Self::has_too_many_dashes(&path, &pen) {
            pen.dash_pattern.clear();
        }
        let reach = Self::reach_of(&pen);
        let bounds = path.control_box().inflate(reach, reach);
        Self { path, rule: FillRule::NonZero, pen: Some(pen), bounds, prepared: Mutex::default() }
    }

    /// Whether `pen` would draw more than [`MAX_DASHES`](Self::MAX_DASHES) along `path`.
    pub fn has_too_many_dashes(path: &BezPath, pen: &Stroke) -> bool {
        !pen.dash_pattern.is_empty() && count_dashes(path, &pen.dash_pattern) > Self::MAX_DASHES
    }

    /// How far from its path the ink of `pen` can be, at a corner or an end.
    pub fn reach_of(pen: &Stroke) -> f64 {
        let corner = if pen.join == Join::Miter { pen.miter_limit } else { 1.0 };
        let end = if pen.start_cap == Cap::Square { std::f64::consts::SQRT_2 } else { 1.0 };
        pen.width / 2.0 * corner.max(end)
    }

    /// The path itself.
    pub fn path(&self) -> &BezPath {
        &self.path
    }

    /// Which points count as inside.
    pub fn rule(&self) -> FillRule {
        self.rule
    }

    /// `None` for a fill.
    pub fn pen(&self) -> Option<&Stroke> {
        self.pen.as_ref()
    }

    /// Whether `point` is inside it or on its edge. It is shown `scale` times as large.
    pub fn contains(&self, point: Point, scale: f64) -> bool {
        let to_pixels = Affine::scale(scale);
        self.bounds.overlaps(Rect::from_points(point, point))
            && self.shape(to_pixels).contains(to_pixels * point)
    }

    /// It as an area in pixels.
    pub fn shape(&self, to_pixels: Affine) -> Shape {
        match &self.pen {
            Some(pen) => Shape::Stroke(self.path.clone(), Box::new(pen.clone()), to_pixels),
            None => Shape::Fill(to_pixels * &self.path, self.rule),
        }
    }

    fn mask(&self, to_mask: Affine, size: PixelSize) -> Option<Mask> {
        // Scales go in powers of two, so that a zoom seldom needs new polygons.
        let scale = to_mask.spectral_norm().log2().ceil().exp2();
        if !scale.is_normal() || !to_mask.is_finite() || !self.bounds.is_finite() {
            return None;
        }
        let to_mask = to_mask.pre_scale(scale.recip());
        let outline = match &*self.prepared_at(scale) {
            Prepared::Huge(path) => Shape::Fill(to_mask * path, self.rule).outline(size)?,
            Prepared::Polygons(polygons) => {
                let (mut path, window) = (BezPath::new(), Rect::from(size.bounds()));
                for (bounds, points) in polygons {
                    if to_mask.transform_rect_bbox(*bounds).overlaps(window) {
                        add_near(window, points.iter().map(|&point| to_mask * point), &mut path);
                    }
                }
                (!path.elements().is_empty()).then_some(Outline::Path(path, self.rule))?
            }
        };
        Some(coverage(&outline, size)).filter(|mask| mask.bytes().iter().any(|&byte| byte > 0))
    }

    fn prepared_at(&self, scale: f64) -> Arc<Prepared> {
        let mut known = self.prepared.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, prepared)) = known.iter().find(|(own, _)| *own == scale) {
            return prepared.clone();
        }
        let prepared = Arc::new(self.prepare(scale));
        known.truncate(MAX_SCALES - 1);
        known.insert(0, (scale, prepared.clone()));
        prepared
    }

    fn prepare(&self, scale: f64) -> Prepared {
        let (mut path, rule) = self.shape(Affine::scale(scale)).to_path();
        if !path.is_finite() || path.control_box().size().max_side() > MAX_POLYGON_SIDE {
            return Prepared::Huge(path);
        }
        if self.pen.is_none() {
            path = without_seams(&path, rule).unwrap_or(path);
        }
        let mut polygons: Vec<(Rect, Vec<Point>)> = Vec::new();
        kurbo::flatten(path, TOLERANCE, |element| match (element, polygons.last_mut()) {
            (PathEl::MoveTo(point), _) => {
                polygons.push((Rect::from_points(point, point), vec![point]));
            }
            (PathEl::LineTo(point), Some((bounds, points))) => {
                *bounds = bounds.union_pt(point);
                points.push(point);
            }
            _ => {}
        });
        Prepared::Polygons(polygons)
    }
}

/// Adds a polygon to `path`, without the corners that make no difference inside `window`: those that
/// are beyond one side of it together with both their neighbours.
fn add_near(window: Rect, points: impl Iterator<Item = Point>, path: &mut BezPath) {
    let sides = |point: Point| {
        u8::from(point.x < window.x0)
            | u8::from(point.x > window.x1) << 1
            | u8::from(point.y < window.y0) << 2
            | u8::from(point.y > window.y1) << 3
    };
    let mut points = points.map(|point| (point, sides(point))).peekable();
    let Some((first, mut last_kept)) = points.next() else { return };
    path.move_to(first);
    while let Some((point, own)) = points.next() {
        if points.peek().is_none_or(|&(_, next)| last_kept & own & next == 0) {
            path.line_to(point);
            last_kept = own;
        }
    }
    path.close_path();
}
