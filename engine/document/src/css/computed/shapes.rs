//! The shapes of `clip-path`: <https://drafts.csswg.org/css-shapes/#basic-shape-functions>

use std::rc::Rc;

use browserlab_raster::{FillRule, RoundedBox};
use kurbo::{Affine, BezPath, Insets, Rect, Vec2};
use taffy::{Point, Size};

use super::values::Length;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum BasicShape {
    /// Also what `rect()` and `xywh()` come to. Sides count clockwise from the top, and corners from
    /// the top left.
    Inset([Length; 4], [Size<Length>; 4]),
    /// Without a centre, it is in the middle.
    Circle(ShapeRadius, Option<Point<Length>>),
    Ellipse([ShapeRadius; 2], Option<Point<Length>>),
    Polygon(FillRule, Vec<Point<Length>>),
    /// With its path data as it was written.
    Path(FillRule, BezPath, Rc<str>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ShapeRadius {
    ClosestSide,
    FarthestSide,
    Length(Length),
}

/// A shape that has been given its place.
pub(crate) enum PlacedShape {
    Box(RoundedBox),
    /// It is closed.
    Path(BezPath, FillRule),
}

impl PlacedShape {
    pub(crate) fn into_path(self) -> (BezPath, FillRule) {
        match self {
            Self::Box(shape) => (shape.to_path(), FillRule::NonZero),
            Self::Path(path, rule) => (path, rule),
        }
    }
}

impl BasicShape {
    /// Where it is if its reference box is `room`.
    pub(crate) fn place(&self, room: Rect) -> PlacedShape {
        let (width, height) = (room.width(), room.height());
        let offset = |x: &Length, y: &Length| Vec2::new(resolve(x, width), resolve(y, height));
        let middle = |centre: &Option<Point<Length>>| {
            centre.as_ref().map_or(room.size().to_vec2() / 2.0, |at| offset(&at.x, &at.y))
        };
        let ellipse = |centre: Vec2, radii: Vec2| {
            let rect = Rect::from_center_size(room.origin() + centre, (radii * 2.0).to_size());
            PlacedShape::Box(RoundedBox::new(rect, [radii; 4]))
        };
        match self {
            Self::Inset([top, right, bottom, left], radii) => {
                let (start, end) = (offset(left, top), offset(right, bottom));
                let inset =
                    RoundedBox::from(room).shrink(Insets::new(start.x, start.y, end.x, end.y));
                let radii = radii.each_ref().map(|radius| offset(&radius.width, &radius.height));
                PlacedShape::Box(RoundedBox::new(inset.rect, radii))
            }
            Self::Circle(radius, centre) => {
                let at = middle(centre);
                let diagonal = width.hypot(height) / std::f64::consts::SQRT_2;
                let radius = radius.resolve(&[at.x, width - at.x, at.y, height - at.y], diagonal);
                ellipse(at, Vec2::splat(radius))
            }
            Self::Ellipse([across, down], centre) => {
                let at = middle(centre);
                let across = across.resolve(&[at.x, width - at.x], width);
                ellipse(at, Vec2::new(across, down.resolve(&[at.y, height - at.y], height)))
            }
            Self::Polygon(rule, points) => {
                let mut path = BezPath::new();
                for (index, at) in points.iter().enumerate() {
                    let point = room.origin() + offset(&at.x, &at.y);
                    if index == 0 { path.move_to(point) } else { path.line_to(point) }
                }
                PlacedShape::Path(closed(&path), *rule)
            }
            Self::Path(rule, path, _) => {
                PlacedShape::Path(Affine::translate(room.origin().to_vec2()) * closed(path), *rule)
            }
        }
    }
}

impl ShapeRadius {
    /// For a centre that is so far from each side. 100% is `whole`.
    fn resolve(&self, to_sides: &[f64], whole: f64) -> f64 {
        let distances = to_sides.iter().map(|distance| distance.abs());
        match self {
            Self::ClosestSide => distances.fold(f64::MAX, f64::min),
            Self::FarthestSide => distances.fold(0.0, f64::max),
            Self::Length(length) => resolve(length, whole),
        }
    }
}

fn resolve(length: &Length, whole: f64) -> f64 {
    length.resolve(whole as f32).into()
}

/// `path` with each of its parts closed, as filling it would.
fn closed(path: &BezPath) -> BezPath {
    use kurbo::PathEl::{ClosePath, MoveTo};
    let parts = path.elements().chunk_by(|_, next| !matches!(next, MoveTo(_)));
    parts.flat_map(|part| part.iter().copied().chain([ClosePath])).collect()
}
