//! Transform functions as 4 by 4 matrices.
//!
//! <https://drafts.csswg.org/css-transforms-2/#mathematical-description>

use std::array::from_fn;
use std::ops::Mul;

use taffy::Size;

use super::values::{Length, TransformFunction};

/// Row after row, acting on column vectors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Matrix(pub(crate) [[f64; 4]; 4]);

impl Matrix {
    pub(crate) const IDENTITY: Self = Self([
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]);

    /// The identity, but for some cells given by row and column.
    pub(crate) fn with(cells: &[(usize, usize, f64)]) -> Self {
        let mut matrix = Self::IDENTITY;
        cells.iter().for_each(|&(row, column, value)| matrix.0[row][column] = value);
        matrix
    }

    pub(crate) fn translation(x: f64, y: f64, z: f64) -> Self {
        Self::with(&[(0, 3, x), (1, 3, y), (2, 3, z)])
    }

    /// As seen from `distance` pixels away, which counts as at least 1.
    pub(crate) fn perspective(distance: f64) -> Self {
        Self::with(&[(3, 2, -1.0 / distance.max(1.0))])
    }

    pub(crate) fn scale([x, y, z]: [f64; 3]) -> Self {
        Self::with(&[(0, 0, x), (1, 1, y), (2, 2, z)])
    }

    /// The rotation that a unit quaternion stands for.
    pub(crate) fn rotation([x, y, z, w]: [f64; 4]) -> Self {
        Self([
            [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y - z * w), 2.0 * (x * z + y * w), 0.0],
            [2.0 * (x * y + z * w), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - x * w), 0.0],
            [2.0 * (x * z - y * w), 2.0 * (y * z + x * w), 1.0 - 2.0 * (x * x + y * y), 0.0],
            [0.0, 0.0, 0.0, 1.0],
        ])
    }

    /// Column after column, as `matrix3d()` has them.
    pub(crate) fn columns(&self) -> [f32; 16] {
        from_fn(|index| self.0[index % 4][index / 4] as f32)
    }
}

impl Mul for Matrix {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(from_fn(|row| from_fn(|to| (0..4).map(|i| self.0[row][i] * other.0[i][to]).sum())))
    }
}

impl TransformFunction {
    /// The product of `list`, in which percentages are of `size`.
    pub(crate) fn to_matrix(list: &[Self], size: Size<f32>) -> Matrix {
        list.iter().fold(Matrix::IDENTITY, |product, function| product * function.matrix(size))
    }

    fn matrix(&self, size: Size<f32>) -> Matrix {
        let translation = |x: &Length, y: &Length, z: f32| {
            Matrix::translation(
                x.resolve(size.width).into(),
                y.resolve(size.height).into(),
                z.into(),
            )
        };
        let radians = |degrees: &f32| f64::from(*degrees).to_radians();
        match self {
            Self::Translate(x, y) => translation(x, y, 0.0),
            Self::Translate3d(x, y, z) => translation(x, y, *z),
            Self::Scale(factors) => Matrix::scale(factors.map(f64::from)),
            Self::Rotate(axis, angle) => {
                let [x, y, z] = axis.map(f64::from);
                let (length, (sine, cosine)) =
                    (x.hypot(y).hypot(z), (radians(angle) / 2.0).sin_cos());
                let scale = if length > 0.0 { sine / length } else { 0.0 };
                Matrix::rotation([x * scale, y * scale, z * scale, cosine])
            }
            Self::Skew(x, y) => Matrix::with(&[(0, 1, radians(x).tan()), (1, 0, radians(y).tan())]),
            Self::Perspective(distance) => Matrix::perspective((*distance).into()),
            Self::Matrix(cells) => Matrix(from_fn(|row| from_fn(|to| cells[to * 4 + row].into()))),
        }
    }
}
