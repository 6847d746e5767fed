//! Building paths: <https://html.spec.whatwg.org/#building-paths>

use std::f64::consts::TAU;

use boa_engine::{Context, JsResult};
use kurbo::{Affine, Arc, BezPath, PathEl, Point, Vec2};

use super::context::{This, all_finite};
use crate::webidl::{DomError, Interface};

/// How far the curves that stand for an arc may stray from it, in device pixels.
const ARC_TOLERANCE: f64 = 0.02;

/// The current path. Each point is transformed to device pixels as it is added.
#[derive(Default)]
pub(super) struct Path {
    segments: BezPath,
    subpath_start: Point,
    current: Option<Point>,
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .method("beginPath", |_: &mut Context, this: This| drop(this.path.take()))
        .method("closePath", |_: &mut Context, this: This| this.path.borrow_mut().close())
        .method(
            "moveTo",
            adding(|path, to_device, [x, y]| path.move_to(to_device * Point::new(x, y))),
        )
        .method(
            "lineTo",
            adding(|path, to_device, [x, y]| path.add(to_device * PathEl::LineTo((x, y).into()))),
        )
        .method(
            "quadraticCurveTo",
            adding(|path, to_device, [x1, y1, x, y]| {
                path.add(to_device * PathEl::QuadTo((x1, y1).into(), (x, y).into()));
            }),
        )
        .method(
            "bezierCurveTo",
            adding(|path, to_device, [x1, y1, x2, y2, x, y]| {
                path.add(
                    to_device * PathEl::CurveTo((x1, y1).into(), (x2, y2).into(), (x, y).into()),
                );
            }),
        )
        .method("rect", adding(Path::rect))
        .method(
            "arc",
            |context: &mut Context, this, [x, y, radius, start, end]: [f64; 5], anticlockwise| {
                ellipse(context, this, [x, y, radius, radius, 0.0, start, end], anticlockwise)
            },
        )
        .method("ellipse", ellipse)
        .method("arcTo", arc_to)
}

/// A method that takes `N` numbers and adds to the path.
fn adding<const N: usize>(
    add: fn(&mut Path, Affine, [f64; N]),
) -> impl Fn(&mut Context, This, [f64; N]) + Copy {
    move |_, this, values| {
        if all_finite(&values) {
            add(&mut this.path.borrow_mut(), this.state.borrow().transform, values);
        }
    }
}

impl Path {
    pub(super) fn segments(&self) -> &BezPath {
        &self.segments
    }

    fn move_to(&mut self, point: Point) {
        self.segments.move_to(point);
        (self.subpath_start, self.current) = (point, Some(point));
    }

    fn add(&mut self, element: PathEl) {
        match (self.current, element) {
            (None, PathEl::LineTo(point)) => return self.move_to(point),
            (None, PathEl::QuadTo(control, _) | PathEl::CurveTo(control, ..)) => {
                self.move_to(control)
            }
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

fn check_radius(radius: f64) -> JsResult<()> {
    if radius < 0.0 {
        Err(DomError::IndexSize.with(format!("the radius ({radius}) is negative")))
    } else {
        Ok(())
    }
}

fn ellipse(
    _: &mut Context,
    this: This,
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
        this.path.borrow_mut().arc(this.state.borrow().transform, arc);
    }
    Ok(())
}

/// Rounds the corner between the current point, `(x1, y1)` and `(x2, y2)`.
fn arc_to(
    _: &mut Context,
    this: This,
    values @ [x1, y1, x2, y2, radius]: [f64; 5],
) -> JsResult<()> {
    if !all_finite(&values) {
        return Ok(());
    }
    check_radius(radius)?;
    let (mut path, state, corner) =
        (this.path.borrow_mut(), this.state.borrow(), Point::new(x1, y1));
    let from =
        path.current.zip(state.inverse()).map_or(corner, |(current, inverse)| inverse * current);
    let (back, onward) = ((from - corner).normalize(), (Point::new(x2, y2) - corner).normalize());
    let bend = back.cross(onward);
    if radius == 0.0 || bend.is_nan() || bend.abs() < 1e-12 {
        path.add(state.transform * PathEl::LineTo(corner));
        return Ok(());
    }
    let half_angle = back.dot(onward).clamp(-1.0, 1.0).acos() / 2.0;
    let center = corner + (back + onward).normalize() * (radius / half_angle.sin());
    let first_tangent = corner + back * (radius / half_angle.tan());
    let sweep = -bend.signum() * (TAU / 2.0 - 2.0 * half_angle);
    path.arc(
        state.transform,
        Arc::new(center, (radius, radius), (first_tangent - center).atan2(), sweep, 0.0),
    );
    Ok(())
}
