//! The colour matrices of the filter functions:
//! <https://drafts.fxtf.org/filter-effects/#ShorthandEquivalents>

use serde::{Deserialize, Serialize};

use crate::Pixel;

/// Makes each channel of a colour a weighted sum of all four. Alpha is not premultiplied.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ColorMatrix {
    /// For red, green, blue and alpha: the weights of those four, and a constant.
    pub rows: [[f32; 5]; 4],
    /// Whether it works on linear light, as SVG's filters do, rather than on sRGB.
    pub is_linear: bool,
}

/// How much red, green and blue count for the brightness of a colour.
pub(super) const LUMINANCE: [f32; 3] = [0.2126, 0.7152, 0.0722];
/// The same, as the standard rounds it for `saturate()` and `hue-rotate()`.
const ROUNDED_LUMINANCE: [f32; 3] = [0.213, 0.715, 0.072];

impl ColorMatrix {
    /// `grayscale()`, from 0 to 1.
    pub fn grayscale(amount: f32) -> Self {
        Self::towards([LUMINANCE; 3], amount)
    }

    /// `sepia()`, from 0 to 1.
    pub fn sepia(amount: f32) -> Self {
        Self::towards([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]], amount)
    }

    /// `saturate()`: 0 is grey, and 1 changes nothing.
    pub fn saturate(amount: f32) -> Self {
        Self::towards([ROUNDED_LUMINANCE; 3], 1.0 - amount)
    }

    /// `hue-rotate()`.
    pub fn hue_rotate(degrees: f32) -> Self {
        const QUARTER_TURN: [[f32; 3]; 3] =
            [[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]];
        let (sin, cos) = degrees.to_radians().sin_cos();
        let mut matrix = Self::saturate(cos);
        for (row, turned) in matrix.rows.iter_mut().zip(QUARTER_TURN) {
            row.iter_mut().zip(turned).for_each(|(weight, turned)| *weight += sin * turned);
        }
        matrix
    }

    /// `invert()`, from 0 to 1.
    pub fn invert(amount: f32) -> Self {
        Self::line(1.0 - 2.0 * amount, amount)
    }

    /// `brightness()`: 0 is black, and 1 changes nothing.
    pub fn brightness(amount: f32) -> Self {
        Self::line(amount, 0.0)
    }

    /// `contrast()`: 0 is grey, and 1 changes nothing.
    pub fn contrast(amount: f32) -> Self {
        Self::line(amount, 0.5 - 0.5 * amount)
    }

    /// `opacity()`, from 0 to 1.
    pub fn opacity(amount: f32) -> Self {
        let mut matrix = Self::line(1.0, 0.0);
        matrix.rows[3][3] = amount;
        matrix
    }

    /// Multiplies red, green and blue by `slope`, and adds `intercept`.
    fn line(slope: f32, intercept: f32) -> Self {
        let rows = [
            [slope, 0.0, 0.0, 0.0, intercept],
            [0.0, slope, 0.0, 0.0, intercept],
            [0.0, 0.0, slope, 0.0, intercept],
            [0.0, 0.0, 0.0, 1.0, 0.0],
        ];
        Self { rows, is_linear: false }
    }

    /// Goes `share` of the way from no change to `weights`.
    fn towards(weights: [[f32; 3]; 3], share: f32) -> Self {
        let mut matrix = Self::line(1.0 - share, 0.0);
        for (row, full) in matrix.rows.iter_mut().zip(weights) {
            row.iter_mut().zip(full).for_each(|(weight, full)| *weight += share * full);
        }
        matrix
    }

    /// What it makes of a premultiplied pixel.
    #[inline]
    pub(super) fn apply(&self, pixel: Pixel) -> Pixel {
        let [red, green, blue, alpha] = pixel.map(f32::from);
        let unpremultiply = 1.0 / alpha.max(1.0);
        let mut color = [red, green, blue].map(|channel| channel * unpremultiply);
        if self.is_linear {
            color = color.map(to_linear);
        }
        let [red, green, blue, alpha] = self.rows.map(|[r, g, b, a, constant]| {
            (r * color[0] + g * color[1] + b * color[2] + a * alpha / 255.0 + constant)
                .clamp(0.0, 1.0)
        });
        let color = [red, green, blue];
        let [red, green, blue] = if self.is_linear { color.map(to_srgb) } else { color };
        [red, green, blue, 1.0].map(|channel| (channel * alpha * 255.0 + 0.5) as u8)
    }
}

fn to_linear(channel: f32) -> f32 {
    if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) }
}

fn to_srgb(channel: f32) -> f32 {
    if channel <= 0.003_130_8 { channel * 12.92 } else { 1.055 * channel.powf(1.0 / 2.4) - 0.055 }
}
