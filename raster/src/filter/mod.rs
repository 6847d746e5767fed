//! Filters: <https://drafts.fxtf.org/filter-effects/>
//!
//! `plan.rs` turns a list of them into *passes*, each of which makes one image from another.
//! `software.rs` runs those on the CPU, and `gpu/src/filters.wgsl` runs the same ones on the GPU.

mod matrix;
mod plan;
mod software;

use kurbo::{Affine, Insets, Rect, Vec2};
use serde::{Deserialize, Serialize};

pub use self::matrix::ColorMatrix;
use self::plan::AxisBlur;
pub use self::plan::{FilterPass, PassKind};
pub(crate) use self::software::FilterRunner;
use crate::{Bitmap, Color};

/// One change to an image.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Filter {
    /// A Gaussian blur, with its standard deviation across and down.
    Blur(Vec2),
    /// A move, by the nearest whole number of pixels.
    Offset(Vec2),
    /// The image over its own silhouette.
    DropShadow {
        /// How far that is moved.
        offset: Vec2,
        /// The standard deviation of its blur.
        sigma: f64,
        /// Its colour.
        color: Color,
    },
    /// A change of each pixel's colour.
    Matrix(ColorMatrix),
    /// Black, with each pixel's luminance times its alpha as the alpha.
    LuminanceMask,
}

/// What a blur finds outside its image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FilterEdge {
    /// Nothing, so the image fades out.
    Transparent,
    /// The image's reflection.
    Mirror,
}

impl Filter {
    /// The filters of a list after this many are left out.
    pub const MAX_COUNT: usize = 16;
    /// The standard deviations of all blurs that a pixel goes through add up to at most this.
    pub const MAX_SIGMA: f64 = 500.0;
    /// Nothing is moved further than this.
    const MAX_OFFSET: f64 = 1e6;

    /// `filters` as they are carried out. Their blurs take what they can of `sigma_left`, in order.
    pub fn within_limits(filters: &[Self], sigma_left: &mut f64) -> Vec<Self> {
        let limit = |filter: &Self| {
            let limited = filter.limited(*sigma_left);
            *sigma_left -= limited.sigma().x.max(limited.sigma().y);
            limited
        };
        filters.iter().take(Self::MAX_COUNT).map(limit).collect()
    }

    fn limited(&self, max_sigma: f64) -> Self {
        let spread = |sigma: f64| if sigma > 0.0 { sigma.min(max_sigma) } else { 0.0 };
        let whole = |length: f64| match length {
            _ if length.is_nan() => 0.0,
            _ => length.round().clamp(-Self::MAX_OFFSET, Self::MAX_OFFSET),
        };
        match *self {
            Self::Blur(sigma) => Self::Blur(Vec2::new(spread(sigma.x), spread(sigma.y))),
            Self::Offset(by) => Self::Offset(Vec2::new(whole(by.x), whole(by.y))),
            Self::DropShadow { offset, sigma, color } => {
                let offset = Vec2::new(whole(offset.x), whole(offset.y));
                Self::DropShadow { offset, sigma: spread(sigma), color }
            }
            Self::Matrix(_) | Self::LuminanceMask => self.clone(),
        }
    }

    fn limited_list(filters: &[Self]) -> Vec<Self> {
        Self::within_limits(filters, &mut { Self::MAX_SIGMA })
    }

    fn sigma(&self) -> Vec2 {
        match *self {
            Self::Blur(sigma) => sigma,
            Self::DropShadow { sigma, .. } => Vec2::splat(sigma),
            Self::Offset(_) | Self::Matrix(_) | Self::LuminanceMask => Vec2::ZERO,
        }
    }

    /// The same filter for an image that has gone through `transform`.
    ///
    /// DEVIATION: a blur stays parallel to the axes, also when it is uneven and the image is turned.
    pub fn transformed(&self, transform: Affine) -> Self {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let moved = |by: Vec2| Vec2::new(a * by.x + c * by.y, b * by.x + d * by.y);
        match *self {
            Self::Blur(Vec2 { x, y }) => {
                Self::Blur(Vec2::new((a * x).hypot(c * y), (b * x).hypot(d * y)))
            }
            Self::Offset(by) => Self::Offset(moved(by)),
            Self::DropShadow { offset, sigma, color } => {
                let sigma = sigma * transform.determinant().abs().sqrt();
                Self::DropShadow { offset: moved(offset), sigma, color }
            }
            Self::Matrix(_) | Self::LuminanceMask => self.clone(),
        }
    }

    /// How many whole pixels the result of `filters` reaches beyond each side of their input.
    pub fn reach(filters: &[Self]) -> Insets {
        let each = Self::limited_list(filters).into_iter().map(|filter| filter.own_reach());
        each.fold(Insets::ZERO, Self::reach_of_both)
    }

    /// How far around a rectangle of their result `filters` read their input.
    pub fn source_reach(filters: &[Self]) -> Insets {
        Self::reversed(Self::reach(filters))
    }

    /// The reach of one filter after another.
    pub fn reach_of_both(a: Insets, b: Insets) -> Insets {
        Insets::new(a.x0 + b.x0, a.y0 + b.y0, a.x1 + b.x1, a.y1 + b.y1)
    }

    /// What spreads to the right is read from the left.
    pub fn reversed(reach: Insets) -> Insets {
        Insets::new(reach.x1, reach.y1, reach.x0, reach.y0)
    }

    /// It must be within its limits.
    fn own_reach(&self) -> Insets {
        let [across, down] = [self.sigma().x, self.sigma().y].map(|s| AxisBlur::new(s).reach());
        match *self {
            Self::Offset(by) => Insets::new(-by.x, -by.y, by.x, by.y),
            Self::DropShadow { offset: Vec2 { x, y }, .. } => {
                let [x0, y0, x1, y1] =
                    [across - x, down - y, across + x, down + y].map(|side| side.max(0.0));
                Insets::new(x0, y0, x1, y1)
            }
            Self::Blur(_) | Self::Matrix(_) | Self::LuminanceMask => {
                Insets::uniform_xy(across, down)
            }
        }
    }

    /// Whether it gives colour to pixels that are transparent.
    pub fn floods(&self) -> bool {
        matches!(self, Self::Matrix(matrix) if matrix.rows[3][4] > 0.0)
    }

    /// Puts `image` through `filters` on the CPU. The result has the same size.
    pub fn apply(filters: &[Self], image: Bitmap, edge: FilterEdge) -> Bitmap {
        let (rect, mut runner) = (Rect::from(image.size().bounds()), FilterRunner::default());
        let passes = FilterPass::plan(filters, rect, rect, edge);
        passes.iter().fold(image, |image, pass| runner.run(pass, image))
    }
}
