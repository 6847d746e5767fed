//! The basic shapes, and the paths that they stand for: <https://svgwg.org/svg2-draft/shapes.html>

use std::f64::consts::FRAC_PI_2;

use kurbo::{BezPath, Point, Rect, Shape as _, Vec2};

use super::{Axis, PathData, parse_path, parse_points};
use crate::Element;

/// How far along its tangents a quarter of a circle has its control points.
const KAPPA: f64 = 0.552_284_749_831;

/// In user units.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Shape {
    /// With the radii of its corners.
    Rect(Rect, Vec2),
    /// A centre and two radii.
    Ellipse(Point, Vec2),
    Path(PathData),
}

impl Shape {
    /// `length` gives a geometry property, unless that is `auto`, absent or invalid.
    pub(crate) fn of(element: &Element, length: impl Fn(&str, Axis) -> Option<f64>) -> Self {
        let point =
            |x, y| Point::new(length(x, Axis::X).unwrap_or(0.0), length(y, Axis::Y).unwrap_or(0.0));
        let size = |name, axis| length(name, axis).filter(|&size| size >= 0.0);
        // A radius that is not given is the same as the other.
        let radii = || {
            let (x, y) = (size("rx", Axis::X), size("ry", Axis::Y));
            Vec2::new(x.or(y).unwrap_or(0.0), y.or(x).unwrap_or(0.0))
        };
        let text = |name| element.attribute(name).unwrap_or_default();
        match element.local_name() {
            "circle" => {
                let radius = size("r", Axis::Diagonal).unwrap_or(0.0);
                Self::Ellipse(point("cx", "cy"), Vec2::splat(radius))
            }
            "ellipse" => Self::Ellipse(point("cx", "cy"), radii()),
            "rect" => {
                let width = size("width", Axis::X).unwrap_or(0.0);
                let height = size("height", Axis::Y).unwrap_or(0.0);
                let Vec2 { x, y } = radii();
                let radii = Vec2::new(x.min(width / 2.0), y.min(height / 2.0));
                let radii = if radii.x > 0.0 && radii.y > 0.0 { radii } else { Vec2::ZERO };
                Self::Rect(Rect::from_origin_size(point("x", "y"), (width, height)), radii)
            }
            "line" => polyline(&[point("x1", "y1"), point("x2", "y2")], false),
            "polyline" => polyline(&parse_points(text("points")), false),
            "polygon" => polyline(&parse_points(text("points")), true),
            _ => Self::Path(parse_path(text("d"))),
        }
    }

    /// Whether not even its stroke is drawn.
    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::Rect(rect, _) => rect.width() <= 0.0 || rect.height() <= 0.0,
            Self::Ellipse(_, radii) => radii.x <= 0.0 || radii.y <= 0.0,
            Self::Path(data) => data.path.elements().is_empty(),
        }
    }

    /// <https://svgwg.org/svg2-draft/coords.html#BoundingBoxes>
    pub(crate) fn bounding_box(&self) -> Rect {
        match self {
            Self::Rect(rect, _) => *rect,
            Self::Ellipse(centre, radii) => Rect::from_points(*centre - *radii, *centre + *radii),
            Self::Path(PathData { path, .. }) if path.segments().next().is_none() => {
                let start = path.elements().last().and_then(|element| element.end_point());
                Rect::from_origin_size(start.unwrap_or_default(), (0.0, 0.0))
            }
            Self::Path(data) => data.path.bounding_box(),
        }
    }

    /// Its *equivalent path*, whose start and direction decide where dashes fall.
    pub(crate) fn to_path(&self) -> BezPath {
        let mut path = BezPath::new();
        match *self {
            _ if self.is_empty() => return path,
            Self::Path(ref data) => return data.path.clone(),
            Self::Rect(rect, Vec2::ZERO) => return rect.to_path(0.0),
            Self::Ellipse(centre, radii) => {
                path.move_to(on_ellipse(centre, radii, 0));
                (0..4).for_each(|quarter| add_quarter(&mut path, centre, radii, quarter));
            }
            Self::Rect(rect, radii) => {
                let Rect { x0, y0, x1, y1 } = rect.inflate(-radii.x, -radii.y);
                path.move_to((x0, rect.y0));
                for (quarter, centre) in (3..).zip([(x1, y0), (x1, y1), (x0, y1), (x0, y0)]) {
                    path.line_to(on_ellipse(centre.into(), radii, quarter));
                    add_quarter(&mut path, centre.into(), radii, quarter);
                }
            }
        }
        path.close_path();
        path
    }
}

fn polyline(points: &[Point], is_closed: bool) -> Shape {
    let mut path = BezPath::new();
    if let Some((first, rest)) = points.split_first() {
        path.move_to(*first);
        rest.iter().for_each(|point| path.line_to(*point));
        if is_closed {
            path.close_path();
        }
    }
    Shape::Path(path.into())
}

/// The point that is so many `quarters` of a turn clockwise from the rightmost.
fn on_ellipse(centre: Point, radii: Vec2, quarters: u8) -> Point {
    let direction = Vec2::from_angle(f64::from(quarters) * FRAC_PI_2).round();
    centre + (direction.x * radii.x, direction.y * radii.y)
}

fn add_quarter(path: &mut BezPath, centre: Point, radii: Vec2, quarter: u8) {
    let [from, to] = [quarter, quarter + 1].map(|quarters| on_ellipse(centre, radii, quarters));
    path.curve_to(from + (to - centre) * KAPPA, to + (from - centre) * KAPPA, to);
}
