//! A box's `transform`, flattened onto the page: <https://drafts.csswg.org/css-transforms-2/>
//!
//! DEVIATION: each box is flattened into its parent, as if `transform-style` were always `flat`.

use browserlab_raster::Projection;
use kurbo::Vec2;
use taffy::{Point, Size};

use super::tree::{BoxId, BoxTree, LayoutBox};
use crate::css::computed::keywords::BackfaceVisibility;
use crate::css::computed::svg::TransformBox;
use crate::css::computed::transform::{Matrix, perspective};
use crate::css::computed::values::{Length, TransformFunction};

/// All that it takes to make a box's matrix, but for its transform functions.
#[derive(Clone, Copy)]
pub(crate) struct TransformReference {
    /// What percentages are of.
    size: Size<f32>,
    origin: Vec2,
    /// That of its parent, if that has one.
    perspective: Option<Matrix>,
    backface: BackfaceVisibility,
}

impl BoxTree {
    /// From the box's own space, whose origin is its corner, to that space untransformed.
    pub(crate) fn transform(&self, id: BoxId) -> Projection {
        match &self[id].svg_transform {
            Some(transform) => Projection::from(**transform),
            None => self.transform_reference(id).flatten(&self[id].style.effects.transform),
        }
    }

    /// Whether it has been turned round so far that its back faces the eye, and that is hidden.
    pub(crate) fn hides_its_back(&self, id: BoxId) -> bool {
        self.transform_reference(id).hides_back_of(&self[id].style.effects.transform)
    }

    pub(crate) fn transform_reference(&self, id: BoxId) -> TransformReference {
        let (this, effects) = (&self[id], &self[id].style.effects);
        let mut ancestors = self.lineage(id).skip(1).map(|ancestor| &self[ancestor]);
        let perspective = ancestors.find(|ancestor| ancestor.is_styled()).and_then(|parent| {
            let distance = parent.style.effects.perspective?;
            let eye = point_in(parent.layout.size, &parent.style.effects.perspective_origin)
                - this.location();
            Some(around(eye, perspective(distance)))
        });
        // https://drafts.csswg.org/css-transforms-1/#transform-box
        let area = match this.style.svg.transform_box {
            TransformBox::Content | TransformBox::Fill => this.content_box(),
            TransformBox::Border | TransformBox::Stroke | TransformBox::View => this.border_box(),
        };
        let size = Size { width: area.width() as f32, height: area.height() as f32 };
        let origin = area.origin().to_vec2() + point_in(size, &effects.transform_origin);
        TransformReference { size, origin, perspective, backface: effects.backface_visibility }
    }
}

impl TransformReference {
    /// What `functions` do to the box, as it is seen on the page.
    pub(crate) fn flatten(&self, functions: &[TransformFunction]) -> Projection {
        let own = around(self.origin, TransformFunction::to_matrix(functions, self.size));
        let m = self.perspective.map_or(own, |perspective| own.then(&perspective));
        // A box is flat and so is the page, so the row and the column for z drop out.
        Projection([[m.m11, m.m21, m.m41], [m.m12, m.m22, m.m42], [m.m14, m.m24, m.m44]])
    }

    /// Whether `functions` turn the box's back to the eye, and that is hidden. A flat mirror image
    /// does not count.
    pub(crate) fn hides_back_of(&self, functions: &[TransformFunction]) -> bool {
        if self.backface != BackfaceVisibility::Hidden || !functions.iter().any(is_3d) {
            return false;
        }
        let Projection([[a, b, c], [d, e, f], [g, h, i]]) = self.flatten(functions);
        let determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g);
        determinant < 0.0
    }
}

fn around(Vec2 { x, y }: Vec2, matrix: Matrix) -> Matrix {
    Matrix::translation(-x, -y, 0.0).then(&matrix.then(&Matrix::translation(x, y, 0.0)))
}

pub(super) fn point_in(size: Size<f32>, at: &Point<Length>) -> Vec2 {
    Vec2::new(at.x.resolve(size.width).into(), at.y.resolve(size.height).into())
}

impl LayoutBox {
    pub(crate) fn has_3d_transform(&self) -> bool {
        self.style.effects.transform.iter().any(is_3d)
    }
}

fn is_3d(function: &TransformFunction) -> bool {
    match function {
        TransformFunction::Translate3d(..) | TransformFunction::Perspective(_) => true,
        TransformFunction::Scale([_, _, z]) => *z != 1.0,
        TransformFunction::Rotate([x, y, _], _) => (*x, *y) != (0.0, 0.0),
        TransformFunction::Matrix(m) => [2, 3, 6, 7, 8, 9, 11, 14].iter().any(|&i| m[i] != 0.0),
        TransformFunction::Translate(..) | TransformFunction::Skew(..) => false,
    }
}
