//! Path data and lists of points: <https://svgwg.org/svg2-draft/paths.html#PathData>

use kurbo::{Arc, BezPath, PathEl, Point, SvgArc, Vec2};
use svgtypes::PathSegment;

use super::length::is_in_range;

/// How far the curves that stand for an arc may stray from it, as a share of its radius.
const ARC_TOLERANCE: f64 = 1e-5;

/// A path, as the commands of a `d` attribute drew it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PathData {
    /// In absolute coordinates, with curves in place of arcs.
    pub path: BezPath,
    /// The indices of the elements that end in the middle of an arc, where no marker goes.
    pub(crate) inside_arcs: Vec<usize>,
}

impl From<BezPath> for PathData {
    fn from(path: BezPath) -> Self {
        Self { path, inside_arcs: Vec::new() }
    }
}

/// The path up to the first command that has an error:
/// <https://svgwg.org/svg2-draft/paths.html#PathDataErrorHandling>
pub fn parse_path(text: &str) -> PathData {
    let mut pen = Pen::default();
    for segment in svgtypes::PathParser::from(text).map_while(Result::ok) {
        if pen.follow(segment).is_none() {
            break;
        }
    }
    PathData { path: BezPath::from_vec(pen.elements), inside_arcs: pen.inside_arcs }
}

/// The points up to the first error. A last number without a partner is dropped.
pub fn parse_points(text: &str) -> Vec<Point> {
    let pairs = svgtypes::PointsParser::from(text);
    pairs.take_while(|&(x, y)| is_in_range(x) && is_in_range(y)).map(Point::from).collect()
}

#[derive(Default)]
struct Pen {
    elements: Vec<PathEl>,
    inside_arcs: Vec<usize>,
    current: Point,
    subpath_start: Point,
    /// What the last command drew, unless that was an arc. A smooth curve mirrors its control point.
    previous: Option<PathEl>,
}

impl Pen {
    /// `None` if one of the command's numbers is out of range.
    fn follow(&mut self, segment: PathSegment) -> Option<()> {
        let (current, previous) = (self.current, self.previous.take());
        let origin = if segment.is_abs() { Point::ZERO } else { current };
        let at = |x, y| (is_in_range(x) && is_in_range(y)).then(|| origin + Vec2::new(x, y));
        let mirrored = |control: Point| current + (current - control);
        let element = match segment {
            PathSegment::MoveTo { x, y, .. } => PathEl::MoveTo(at(x, y)?),
            PathSegment::LineTo { x, y, .. } => PathEl::LineTo(at(x, y)?),
            PathSegment::HorizontalLineTo { x, .. } => {
                PathEl::LineTo(Point::new(at(x, 0.0)?.x, current.y))
            }
            PathSegment::VerticalLineTo { y, .. } => {
                PathEl::LineTo(Point::new(current.x, at(0.0, y)?.y))
            }
            PathSegment::CurveTo { x1, y1, x2, y2, x, y, .. } => {
                PathEl::CurveTo(at(x1, y1)?, at(x2, y2)?, at(x, y)?)
            }
            PathSegment::SmoothCurveTo { x2, y2, x, y, .. } => {
                let first = match previous {
                    Some(PathEl::CurveTo(_, control, _)) => mirrored(control),
                    _ => current,
                };
                PathEl::CurveTo(first, at(x2, y2)?, at(x, y)?)
            }
            PathSegment::Quadratic { x1, y1, x, y, .. } => PathEl::QuadTo(at(x1, y1)?, at(x, y)?),
            PathSegment::SmoothQuadratic { x, y, .. } => {
                let control = match previous {
                    Some(PathEl::QuadTo(control, _)) => mirrored(control),
                    _ => current,
                };
                PathEl::QuadTo(control, at(x, y)?)
            }
            PathSegment::EllipticalArc {
                rx, ry, x_axis_rotation, large_arc, sweep, x, y, ..
            } => {
                let (radii, x_rotation) = (Vec2::new(rx, ry), x_axis_rotation.to_radians());
                let arc =
                    SvgArc { from: current, to: at(x, y)?, radii, x_rotation, large_arc, sweep };
                return [rx, ry, x_rotation].into_iter().all(is_in_range).then(|| self.arc(arc));
            }
            PathSegment::ClosePath { .. } => PathEl::ClosePath,
        };
        self.push(element);
        self.previous = Some(element);
        Some(())
    }

    /// <https://svgwg.org/svg2-draft/paths.html#ArcOutOfRangeParameters>
    fn arc(&mut self, written: SvgArc) {
        let is_sound = |arc: &Arc| arc.center.is_finite() && arc.sweep_angle.is_normal();
        let Some(arc) = Arc::from_svg_arc(&written).filter(is_sound) else {
            return self.push(PathEl::LineTo(written.to));
        };
        let mut curves = arc.append_iter(arc.radii.x.max(arc.radii.y) * ARC_TOLERANCE).peekable();
        while let Some(PathEl::CurveTo(first, second, end)) = curves.next() {
            if curves.peek().is_some() {
                self.push(PathEl::CurveTo(first, second, end));
                self.inside_arcs.push(self.elements.len() - 1);
            } else {
                // Rounding must not move the point that the next command starts from.
                self.push(PathEl::CurveTo(first, second, written.to));
            }
        }
    }

    fn push(&mut self, element: PathEl) {
        let is_closed = self.elements.last() == Some(&PathEl::ClosePath);
        match element {
            PathEl::MoveTo(start) => self.subpath_start = start,
            PathEl::ClosePath if is_closed => return,
            _ if is_closed || self.elements.is_empty() => {
                self.elements.push(PathEl::MoveTo(self.subpath_start));
            }
            _ => {}
        }
        self.current = element.end_point().unwrap_or(self.subpath_start);
        self.elements.push(element);
    }
}
