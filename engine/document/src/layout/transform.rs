//! A box's `transform`, flattened onto the page: <https://drafts.csswg.org/css-transforms-2/>
//!
//! DEVIATION: each box is flattened into its parent, as if `transform-style` were always `flat`.

use browserlab_raster::Projection;
use kurbo::Vec2;
use taffy::Point;

use super::tree::{BoxId, BoxTree, LayoutBox};
use crate::css::computed::matrix::Matrix;
use crate::css::computed::values::{Length, TransformFunction};

impl BoxTree {
    /// From the box's own space, whose origin is its corner, to that space untransformed.
    pub(crate) fn transform(&self, id: BoxId) -> Projection {
        let Matrix(m) = self.matrix(id);
        Projection([0, 1, 3].map(|row| [0, 1, 3].map(|column| m[row][column])))
    }

    /// Whether it has been turned round so far that its back is seen.
    pub(crate) fn shows_its_back(&self, id: BoxId) -> bool {
        let Projection([[a, b, c], [d, e, f], [g, h, i]]) = self.transform(id);
        let is_flat = !self[id].has_3d_transform();
        !is_flat && a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0.0
    }

    fn matrix(&self, id: BoxId) -> Matrix {
        let (this, effects) = (&self[id], &self[id].style.effects);
        let own = TransformFunction::to_matrix(&effects.transform, this.layout.size);
        let own = around(this.point(&effects.transform_origin), own);

        let mut ancestors = self.lineage(id).skip(1);
        let parent = ancestors.find(|&ancestor| self[ancestor].is_styled()).map(|id| &self[id]);
        match parent.and_then(|parent| Some((parent, parent.style.effects.perspective?))) {
            Some((parent, distance)) => {
                let eye = parent.point(&parent.style.effects.perspective_origin) - this.location();
                around(eye, Matrix::perspective(distance.max(1.0).into())) * own
            }
            None => own,
        }
    }
}

fn around(Vec2 { x, y }: Vec2, matrix: Matrix) -> Matrix {
    Matrix::translation(x, y, 0.0) * matrix * Matrix::translation(-x, -y, 0.0)
}

impl LayoutBox {
    fn point(&self, at: &Point<Length>) -> Vec2 {
        let size = self.layout.size;
        Vec2::new(at.x.resolve(size.width).into(), at.y.resolve(size.height).into())
    }

    pub(crate) fn has_3d_transform(&self) -> bool {
        self.style.effects.transform.iter().any(|function| match function {
            TransformFunction::Translate3d(..) | TransformFunction::Perspective(_) => true,
            TransformFunction::Scale([_, _, z]) => *z != 1.0,
            TransformFunction::Rotate([x, y, _], _) => (*x, *y) != (0.0, 0.0),
            TransformFunction::Matrix(m) => [2, 3, 6, 7, 8, 9, 11, 14].iter().any(|&i| m[i] != 0.0),
            TransformFunction::Translate(..) | TransformFunction::Skew(..) => false,
        })
    }
}
