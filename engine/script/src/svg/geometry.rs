//! Boxes, matrices and paths, as script reads them:
//! <https://svgwg.org/svg2-draft/types.html#InterfaceSVGGraphicsElement>
//!
//! Each of these has to lay the page out first if it has changed. That is a *forced* layout.

use boa_engine::{Context, JsResult, JsValue};
use browserlab_document::SvgGeometry;
use kurbo::{Affine, BezPath, ParamCurve, ParamCurveArclen, PathEl, Point, Rect, Shape};

use super::element;
use crate::dom::{Node, reading};
use crate::webidl::{Dictionary, DomError, Interface, ToJs, type_error};
use crate::{library, rendering};

/// How far the measured length of a curve may be off, as a share of the path's size.
const ACCURACY: f64 = 1e-8;

pub(super) fn graphics_members(interface: Interface) -> Interface {
    interface
        .method("getBBox", |context: &mut Context, node: Node| {
            svg_rect(geometry_of(&node, context).bounding_box(), context)
        })
        .method("getCTM", |context: &mut Context, node: Node| {
            svg_matrix(geometry_of(&node, context).ctm(), context)
        })
        .method("getScreenCTM", |context: &mut Context, node: Node| {
            svg_matrix(geometry_of(&node, context).screen_ctm(), context)
        })
        .getter("nearestViewportElement", reading(element::viewport))
        .getter("farthestViewportElement", reading(|d, id| element::viewports(d, id).last()))
}

/// <https://svgwg.org/svg2-draft/types.html#InterfaceSVGGeometryElement>
pub(super) fn shape_members(interface: Interface) -> Interface {
    let contains = |test: fn(&SvgGeometry, Point) -> bool| {
        move |context: &mut Context, node: Node, point: Dictionary| {
            let point = point_of(&point, context)?;
            JsResult::Ok(point.is_finite() && test(&geometry_of(&node, context), point))
        }
    };
    interface
        .method("isPointInFill", contains(SvgGeometry::fill_contains))
        .method("isPointInStroke", contains(SvgGeometry::stroke_contains))
        .method("getTotalLength", |context: &mut Context, node: Node| {
            let path = geometry_of(&node, context).path();
            path.perimeter(accuracy_for(&path)) as f32
        })
        .method("getPointAtLength", get_point_at_length)
}

pub(super) fn geometry_of(node: &Node, context: &mut Context) -> SvgGeometry {
    rendering::update_layout(context);
    node.realm.frame.svg_geometry(node.id)
}

fn get_point_at_length(context: &mut Context, node: Node, distance: f32) -> JsResult<JsValue> {
    if !distance.is_finite() {
        return Err(type_error("expected a finite number"));
    }
    let point = point_at(&geometry_of(&node, context).path(), distance.into());
    svg_point(point.ok_or_else(|| DomError::InvalidState.with("the path is empty"))?, context)
}

fn accuracy_for(path: &BezPath) -> f64 {
    ACCURACY * path.control_box().size().max_side().max(1.0)
}

/// The point that is `distance` along `path`, or else the nearer of its ends. A move has no length.
fn point_at(path: &BezPath, distance: f64) -> Option<Point> {
    let (accuracy, mut left) = (accuracy_for(path), distance.max(0.0));
    let mut last = path.elements().first().and_then(PathEl::end_point);
    for segment in path.segments() {
        let length = segment.arclen(accuracy);
        if length > 0.0 && left <= length {
            return Some(segment.eval(segment.inv_arclen(left, accuracy)));
        }
        (left, last) = (left - length, Some(segment.end()));
    }
    last
}

/// From a `DOMPointInit`.
pub(super) fn point_of(point: &Dictionary, context: &mut Context) -> JsResult<Point> {
    let (x, y) = (point.get("x", context)?, point.get("y", context)?);
    Ok(Point::new(x.unwrap_or(0.0), y.unwrap_or(0.0)))
}

pub(super) fn svg_point(point: Point, context: &mut Context) -> JsResult<JsValue> {
    create("createSVGPoint", &[point.x, point.y], context)
}

pub(super) fn svg_rect(rect: Rect, context: &mut Context) -> JsResult<JsValue> {
    create("createSVGRect", &[rect.x0, rect.y0, rect.width(), rect.height()], context)
}

fn svg_matrix(matrix: Affine, context: &mut Context) -> JsResult<JsValue> {
    create("createSVGMatrix", &matrix.as_coeffs(), context)
}

fn create(factory: &str, numbers: &[f64], context: &mut Context) -> JsResult<JsValue> {
    // Adding 0 turns -0 into it.
    let numbers = Vec::from_iter(numbers.iter().map(|number| number + 0.0)).to_js(context)?;
    library::call("svg/geometry.js", factory, &[numbers], context)
}
