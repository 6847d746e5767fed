//! Building paths: <https://html.spec.whatwg.org/#building-paths>

use std::f64::consts::{FRAC_PI_2, TAU};

use boa_engine::{Context, JsResult, JsSymbol, JsValue};
use kurbo::{Affine, Arc, BezPath, PathEl, Point, Rect, Vec2};

use super::context::{This, all_finite};
use crate::webidl::{Dictionary, DomError, FromJs, Interface, Iterable, range_error};

/// How far the curves that stand for an arc may stray from it, in device pixels.
const ARC_TOLERANCE: f64 = 0.02;

/// Each point is transformed as it is added: to device pixels, if this is the current path.
#[derive(Clone, Default)]
pub(super) struct Path {
    segments: BezPath,
    subpath_start: Point,
    current: Option<Point>,
}

/// What has a path to add to: a context or a `Path2D`.
pub(super) trait Builder: FromJs + 'static {
    /// `edit` also gets the transform for new points.
    fn edit(&self, edit: impl FnOnce(&mut Path, Affine));
}

impl Builder for This {
    fn edit(&self, edit: impl FnOnce(&mut Path, Affine)) {
        edit(&mut self.path.borrow_mut(), self.state.borrow().transform);
    }
}

pub(super) fn members<B: Builder>(interface: Interface) -> Interface {
    interface
        .method("closePath", |_: &mut Context, this: B| this.edit(|path, _| path.close()))
        .method(
            "moveTo",
            adding::<B, _>(|path, to_device, [x, y]| path.move_to(to_device * Point::new(x, y))),
        )
        .method(
            "lineTo",
            adding::<B, _>(|path, to_device, [x, y]| {
                path.add(to_device * PathEl::LineTo((x, y).into()))
            }),
        )
        .method(
            "quadraticCurveTo",
            adding::<B, _>(|path, to_device, [x1, y1, x, y]| {
                path.add(to_device * PathEl::QuadTo((x1, y1).into(), (x, y).into()));
            }),
        )
        .method(
            "bezierCurveTo",
            adding::<B, _>(|path, to_device, [x1, y1, x2, y2, x, y]| {
                path.add(
                    to_device * PathEl::CurveTo((x1, y1).into(), (x2, y2).into(), (x, y).into()),
                );
            }),
        )
        .method("rect", adding::<B, _>(Path::rect))
        .method("roundRect", round_rect::<B>)
        .method(
            "arc",
            |context: &mut Context,
             this: B,
             [x, y, radius, start, end]: [f64; 5],
             anticlockwise| {
                ellipse(context, this, [x, y, radius, radius, 0.0, start, end], anticlockwise)
            },
        )
        .method("ellipse", ellipse::<B>)
        .method("arcTo", arc_to::<B>)
}

/// A method that takes `N` numbers and adds to the path.
fn adding<B: Builder, const N: usize>(
    add: fn(&mut Path, Affine, [f64; N]),
) -> impl Fn(&mut Context, B, [f64; N]) + Copy {
    move |_, this, values| {
        if all_finite(&values) {
            this.edit(|path, to_device| add(path, to_device, values));
        }
    }
}

impl Path {
    pub(super) fn segments(&self) -> &BezPath {
        &self.segments
    }

    /// The rectangle along the axes that is all of `path`. Those are quicker to fill and to clip by.
    pub(super) fn as_rect(path: &BezPath) -> Option<Rect> {
        use PathEl::{ClosePath, LineTo, MoveTo};
        let &[MoveTo(a), LineTo(b), LineTo(c), LineTo(d), ClosePath] = path.elements() else {
            return None;
        };
        let corners = [Point::new(c.x, a.y), Point::new(a.x, c.y)];
        ([b, d] == corners || [d, b] == corners).then(|| Rect::from_points(a, c))
    }

    pub(super) fn append(&mut self, elements: impl IntoIterator<Item = PathEl>) {
        for element in elements {
            match element {
                PathEl::MoveTo(point) => self.move_to(point),
                PathEl::ClosePath => self.close(),
                other => self.add(other),
            }
        }
    }

    fn move_to(&mut self, point: Point) {
        self.segments.move_to(point);
        (self.subpath_start, self.current) = (point, Some(point));
    }

    fn add(&mut self, element: PathEl) {
        match (self.current, element) {
            (
                None,
                PathEl::LineTo(first) | PathEl::QuadTo(first, _) | PathEl::CurveTo(first, ..),
            ) => self.move_to(first),
            (Some(start), _) if self.is_closed() => self.move_to(start),
            _ => {}
        }
        self.segments.push(element);
        self.current = element.end_point();
    }

    fn is_closed(&self) -> bool {
        self.segments.elements().last() == Some(&PathEl::ClosePath)
    }

    fn close(&mut self) {
        if self.current.is_some() && !self.is_closed() {
            self.segments.close_path();
            self.current = Some(self.subpath_start);
        }
    }

    pub(super) fn rect(&mut self, to_device: Affine, values @ [x, y, width, height]: [f64; 4]) {
        if all_finite(&values) {
            self.move_to(to_device * Point::new(x, y));
            if (width, height) == (0.0, 0.0) {
                return;
            }
            for corner in [(x + width, y), (x + width, y + height), (x, y + height)] {
                self.add(to_device * PathEl::LineTo(corner.into()));
            }
            self.close();
        }
    }

    /// Adds a line to the start of `arc`, and then the arc.
    fn arc(&mut self, to_device: Affine, arc: Arc) {
        // The relative floor bounds the number of curves, however large the radius.
        let tolerance =
            (ARC_TOLERANCE / to_device.spectral_norm()).max(arc.radii.x.max(arc.radii.y) * 1e-12);
        let from_unit_circle = Affine::translate(arc.center.to_vec2())
            * Affine::rotate(arc.x_rotation)
            * Affine::scale_non_uniform(arc.radii.x, arc.radii.y);
        self.add(
            to_device
                * PathEl::LineTo(from_unit_circle * Vec2::from_angle(arc.start_angle).to_point()),
        );
        if tolerance > 0.0 && arc.radii.is_finite() && arc.sweep_angle.is_finite() {
            arc.append_iter(tolerance).for_each(|curve| self.add(to_device * curve));
        }
    }
}

pub(super) fn check_radius(radius: f64) -> JsResult<()> {
    if radius < 0.0 {
        Err(DomError::IndexSize.with(format!("the radius ({radius}) is negative")))
    } else {
        Ok(())
    }
}

fn ellipse<B: Builder>(
    _: &mut Context,
    this: B,
    values: [f64; 7],
    anticlockwise: Option<bool>,
) -> JsResult<()> {
    let [x, y, radius_x, radius_y, rotation, start, end] = values;
    if all_finite(&values) {
        check_radius(radius_x.min(radius_y))?;
        let direction = if anticlockwise == Some(true) { -1.0 } else { 1.0 };
        let turn = (end - start) * direction;
        // Browsers also take a whole turn the wrong way round, as in `arc(0, 2π, true)`, as a circle.
        let sweep = match turn.rem_euclid(TAU) {
            rest if turn >= TAU || (turn < 0.0 && rest == 0.0) => TAU,
            rest => rest,
        };
        let arc = Arc::new((x, y), (radius_x, radius_y), start % TAU, sweep * direction, rotation);
        this.edit(|path, to_device| path.arc(to_device, arc));
    }
    Ok(())
}

fn arc_to<B: Builder>(_: &mut Context, this: B, values: [f64; 5]) -> JsResult<()> {
    if all_finite(&values) {
        check_radius(values[4])?;
        this.edit(|path, to_device| round_corner(path, to_device, values));
    }
    Ok(())
}

/// Rounds the corner between the current point, `(x1, y1)` and `(x2, y2)`.
fn round_corner(path: &mut Path, to_device: Affine, [x1, y1, x2, y2, radius]: [f64; 5]) {
    let corner = Point::new(x1, y1);
    let from = path.current.map_or(corner, |current| to_device.inverse() * current);
    let (back, onward) = ((from - corner).normalize(), (Point::new(x2, y2) - corner).normalize());
    let bend = back.cross(onward);
    if radius == 0.0 || bend.is_nan() || bend.abs() < 1e-12 {
        return path.add(to_device * PathEl::LineTo(corner));
    }
    let half_angle = back.dot(onward).clamp(-1.0, 1.0).acos() / 2.0;
    let center = corner + (back + onward).normalize() * (radius / half_angle.sin());
    let first_tangent = corner + back * (radius / half_angle.tan());
    let sweep = -bend.signum() * (TAU / 2.0 - 2.0 * half_angle);
    path.arc(
        to_device,
        Arc::new(center, (radius, radius), (first_tangent - center).atan2(), sweep, 0.0),
    );
}

/// A number, or a point for an elliptical corner.
struct Radius(Vec2);

impl FromJs for Radius {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        let Ok(point) = Dictionary::of(value) else {
            return Ok(Self(Vec2::splat(value.to_number(context)?)));
        };
        let (x, y) = (point.get("x", context)?, point.get("y", context)?);
        Ok(Self(Vec2::new(x.unwrap_or(0.0), y.unwrap_or(0.0))))
    }
}

/// <https://html.spec.whatwg.org/#dom-context-2d-roundrect>
fn round_rect<B: Builder>(
    context: &mut Context,
    this: B,
    values: [f64; 4],
    radii: Option<JsValue>,
) -> JsResult<()> {
    let radii = radii.unwrap_or_default();
    let radii = match radii.as_object() {
        Some(list) if list.has_property(JsSymbol::iterator(), context)? => {
            Iterable::from_js(&radii, context)?.0
        }
        _ => vec![Radius::from_js(&radii, context)?],
    };
    if !all_finite(&values) {
        return Ok(());
    }
    // Clockwise from the top left.
    let corners = match Vec::from_iter(radii.iter().map(|radius| radius.0))[..] {
        [all] => [all; 4],
        [a, b] => [a, b, a, b],
        [a, b, c] => [a, b, c, b],
        [a, b, c, d] => [a, b, c, d],
        _ => return Err(range_error(format!("roundRect takes 1 to 4 radii, not {}", radii.len()))),
    };
    match corners.iter().find(|radius| !radius.is_finite() || radius.x.min(radius.y) < 0.0) {
        Some(radius) if radius.is_finite() => return Err(range_error("a radius is negative")),
        Some(_) => {}
        None => this.edit(|path, to_device| add_round_rect(path, to_device, values, corners)),
    }
    Ok(())
}

fn add_round_rect(
    path: &mut Path,
    to_device: Affine,
    [x, y, width, height]: [f64; 4],
    radii: [Vec2; 4],
) {
    // A negative side mirrors the shape, and so turns its direction.
    let to_device =
        to_device * Affine::new([1f64.copysign(width), 0.0, 0.0, 1f64.copysign(height), x, y]);
    let ([a, b, c, d], width, height) = (radii, width.abs(), height.abs());
    let room =
        [width / (a.x + b.x), height / (b.y + c.y), width / (c.x + d.x), height / (d.y + a.y)];
    let [a, b, c, d] = radii.map(|radius| radius * room.into_iter().fold(1.0, f64::min));
    path.move_to(to_device * Point::new(a.x, 0.0));
    let corners = [
        ((width - b.x, b.y), b),
        ((width - c.x, height - c.y), c),
        ((d.x, height - d.y), d),
        ((a.x, a.y), a),
    ];
    for (quarter, (center, radii)) in (-1..).zip(corners) {
        path.arc(
            to_device,
            Arc::new(center, radii, f64::from(quarter) * FRAC_PI_2, FRAC_PI_2, 0.0),
        );
    }
    path.close();
    path.move_to(to_device * Point::ZERO);
}
