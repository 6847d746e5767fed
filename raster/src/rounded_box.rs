//! A rectangle whose corners are quarters of ellipses.

use std::f64::consts::FRAC_PI_2;

use kurbo::{Arc, BezPath, Insets, Point, Rect, Vec2};
use serde::{Deserialize, Serialize};

/// How far a curve may stray from the true ellipse, in pixels.
const TOLERANCE: f64 = 0.02;
/// From each corner towards the middle, clockwise from the top left.
const INWARDS: [Vec2; 4] =
    [Vec2::new(1.0, 1.0), Vec2::new(-1.0, 1.0), Vec2::new(-1.0, -1.0), Vec2::new(1.0, -1.0)];

/// The shape of a CSS box.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct RoundedBox {
    /// Its bounds.
    pub rect: Rect,
    /// The two radii of each corner, clockwise from the top left. Neighbours never overlap.
    pub radii: [Vec2; 4],
}

impl From<Rect> for RoundedBox {
    fn from(rect: Rect) -> Self {
        Self { rect, radii: [Vec2::ZERO; 4] }
    }
}

impl RoundedBox {
    /// Shrinks `radii` until they fit: <https://drafts.csswg.org/css-backgrounds/#corner-overlap>
    pub fn new(rect: Rect, radii: [Vec2; 4]) -> Self {
        let radii = radii.map(|r| if r.x > 0.0 && r.y > 0.0 { r } else { Vec2::ZERO });
        let [a, b, c, d] = radii;
        let (across, down) = ((a.x + b.x).max(c.x + d.x), (a.y + d.y).max(b.y + c.y));
        let scale = (rect.width() / across).min(rect.height() / down).min(1.0);
        Self { rect, radii: radii.map(|radius| radius * if scale > 0.0 { scale } else { 0.0 }) }
    }

    /// Whether all its corners are square.
    pub fn is_sharp(&self) -> bool {
        self.radii == [Vec2::ZERO; 4]
    }

    /// Moves each side inwards, or outwards if negative. A square corner stays square.
    pub fn shrink(&self, by: Insets) -> Self {
        let (x0, y0) = (self.rect.x0 + by.x0, self.rect.y0 + by.y0);
        let (x1, y1) = ((self.rect.x1 - by.x1).max(x0), (self.rect.y1 - by.y1).max(y0));
        let cuts = [(by.x0, by.y0), (by.x1, by.y0), (by.x1, by.y1), (by.x0, by.y1)];
        let radii = std::array::from_fn(|corner| match self.radii[corner] {
            Vec2::ZERO => Vec2::ZERO,
            radius => radius - Vec2::from(cuts[corner]),
        });
        Self::new(Rect::new(x0, y0, x1, y1), radii)
    }

    /// Whether `point` is inside it.
    pub fn contains(&self, point: Point) -> bool {
        self.rect.contains(point)
            && self.ellipses().zip(INWARDS).all(|((centre, radius), inwards)| {
                let (x, y) = ((centre.x - point.x) * inwards.x, (centre.y - point.y) * inwards.y);
                x <= 0.0 || y <= 0.0 || (x / radius.x).hypot(y / radius.y) <= 1.0
            })
    }

    /// Whether all of `rect` is inside it.
    pub fn covers(&self, rect: Rect) -> bool {
        let spans = |(left, right)| left <= rect.x0 && rect.x1 <= right;
        self.rect.contains_rect(rect)
            && spans(self.span_at(rect.y0))
            && spans(self.span_at(rect.y1))
    }

    /// Where its outline crosses the level `y`, on the left and on the right.
    pub(crate) fn span_at(&self, y: f64) -> (f64, f64) {
        let (mut left, mut right) = (self.rect.x0, self.rect.x1);
        for ((centre, radius), inwards) in self.ellipses().zip(INWARDS) {
            let rise = (centre.y - y) * inwards.y;
            if rise > 0.0 {
                let run = radius.x * (1.0 - (rise / radius.y).powi(2)).max(0.0).sqrt();
                if inwards.x > 0.0 {
                    left = left.max(centre.x - run);
                } else {
                    right = right.min(centre.x + run);
                }
            }
        }
        (left, right)
    }

    /// Its outline, clockwise.
    pub fn to_path(&self) -> BezPath {
        let mut path = BezPath::new();
        for (quarter, (centre, radius)) in (2..).zip(self.ellipses()) {
            let angle = f64::from(quarter) * FRAC_PI_2;
            let start = centre + (radius.x * angle.cos().round(), radius.y * angle.sin().round());
            if path.elements().is_empty() {
                path.move_to(start);
            } else {
                path.line_to(start);
            }
            if radius != Vec2::ZERO {
                // The second term bounds the number of curves, however large the radius.
                let tolerance = TOLERANCE.max(radius.x.max(radius.y) * 1e-9);
                path.extend(Arc::new(centre, radius, angle, FRAC_PI_2, 0.0).append_iter(tolerance));
            }
        }
        path.close_path();
        path
    }

    /// The centre and radii of each corner.
    fn ellipses(&self) -> impl Iterator<Item = (Point, Vec2)> {
        let Rect { x0, y0, x1, y1 } = self.rect;
        let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].into_iter().zip(INWARDS);
        corners.zip(self.radii).map(|(((x, y), inwards), radius)| {
            (Point::new(x + radius.x * inwards.x, y + radius.y * inwards.y), radius)
        })
    }
}
