//! Rectangles of whole pixels.

use browserlab_raster::{PixelSize, RoundedBox};
use kurbo::{Affine, Point, Rect};

/// Nothing is drawn outside this.
pub(crate) const EVERYWHERE: Rect = Rect::new(-1e9, -1e9, 1e9, 1e9);
/// An edge this near to a border between pixels counts as on it.
const SNAP: f64 = 1e-3;

/// Whether every pixel is wholly inside `shape` or wholly outside it.
pub(crate) fn is_aligned(shape: &RoundedBox, transform: Affine) -> bool {
    let Rect { x0, y0, x1, y1 } = transform.transform_rect_bbox(shape.rect);
    shape.is_sharp()
        && matches!(transform.as_coeffs(), [_, 0.0, 0.0, ..])
        && [x0, y0, x1, y1].iter().all(|edge| (edge - edge.round()).abs() < SNAP)
}

/// The whole pixels of `limit` that `rect` touches, if there are any.
pub(crate) fn pixels_of(rect: Rect, limit: Rect) -> Option<Rect> {
    let Rect { x0, y0, x1, y1 } = rect.inflate(-SNAP, -SNAP);
    overlap(Rect::new(x0.floor(), y0.floor(), x1.ceil(), y1.ceil()), limit)
        .filter(|_| x0 < x1 && y0 < y1)
}

/// What two rectangles share, if it has any area.
#[inline]
pub(crate) fn overlap(a: Rect, b: Rect) -> Option<Rect> {
    Some(a.intersect(b)).filter(|shared| shared.x0 < shared.x1 && shared.y0 < shared.y1)
}

/// The bounds of two rectangles, of which an empty one does not count.
#[inline]
pub(crate) fn join(a: Rect, b: Rect) -> Rect {
    if a.is_zero_area() {
        b
    } else if b.is_zero_area() {
        a
    } else {
        a.union(b)
    }
}

/// The part of `rect` around `focus` that is at most `side` across.
pub(crate) fn at_most(rect: Rect, side: f64, focus: Point) -> Rect {
    let start =
        |low: f64, high: f64, focus: f64| (focus - side / 2.0).floor().min(high - side).max(low);
    let corner = (start(rect.x0, rect.x1, focus.x), start(rect.y0, rect.y1, focus.y));
    Rect::from_origin_size(corner, (side, side)).intersect(rect)
}

/// The size of a rectangle of whole pixels.
pub(crate) fn size_of(rect: Rect) -> PixelSize {
    PixelSize::new(rect.width() as u32, rect.height() as u32)
}
