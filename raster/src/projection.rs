//! A transform of the plane that may have perspective.

use std::ops::Mul;

use kurbo::{Affine, Point, Rect};
use serde::{Deserialize, Serialize};

/// A point this near to the eye, or behind it, is treated as if it were this near.
const MIN_DEPTH: f64 = 1e-4;

/// A 3 by 3 matrix, row after row, that takes `(x, y, 1)` to `(x w, y w, w)`.
///
/// It is what is left of a CSS 3D transform once the result is flattened onto the page.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Projection(pub [[f64; 3]; 3]);

impl Projection {
    /// Leaves every point where it is.
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);

    /// The same transform, if it keeps parallel lines parallel.
    pub fn as_affine(&self) -> Option<Affine> {
        let [[a, c, e], [b, d, f], [0.0, 0.0, w]] = self.0 else { return None };
        (w > 0.0).then(|| Affine::new([a, b, c, d, e, f].map(|value| value / w)))
    }

    /// The transform that undoes it, unless it flattens the plane to a line.
    pub fn inverse(&self) -> Option<Self> {
        let at = |row: usize, column: usize| self.0[row % 3][column % 3];
        let cofactor = |r: usize, c: usize| {
            at(r + 1, c + 1) * at(r + 2, c + 2) - at(r + 1, c + 2) * at(r + 2, c + 1)
        };
        let determinant: f64 = (0..3).map(|column| at(0, column) * cofactor(0, column)).sum();
        let entry = |row, column| cofactor(column, row) / determinant;
        determinant.is_normal().then(|| Self([0, 1, 2].map(|r| [0, 1, 2].map(|c| entry(r, c)))))
    }

    /// The bounds of what `rect` becomes.
    pub fn bounds_of(&self, Rect { x0, y0, x1, y1 }: Rect) -> Rect {
        let [a, b, c, d] = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(|p| *self * Point::from(p));
        Rect::from_points(a, b).union_pt(c).union_pt(d)
    }
}

impl From<Affine> for Projection {
    fn from(affine: Affine) -> Self {
        let [a, b, c, d, e, f] = affine.as_coeffs();
        Self([[a, c, e], [b, d, f], [0.0, 0.0, 1.0]])
    }
}

impl Mul for Projection {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        Self(self.0.map(|row| [0, 1, 2].map(|c| (0..3).map(|k| row[k] * first.0[k][c]).sum())))
    }
}

impl Mul<Point> for Projection {
    type Output = Point;

    fn mul(self, point: Point) -> Point {
        let [x, y, w] = self.0.map(|[a, b, c]| a * point.x + b * point.y + c);
        Point::new(x / w.max(MIN_DEPTH), y / w.max(MIN_DEPTH))
    }
}
