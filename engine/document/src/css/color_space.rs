//! Conversions between sRGB and the other spaces that CSS names colours in.
//!
//! The matrices are those of <https://drafts.csswg.org/css-color-4/#color-conversion-code>.

use cssparser_color::{hsl_to_rgb, hwb_to_rgb};

type Triple = [f32; 3];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    Srgb,
    LinearSrgb,
    DisplayP3,
    Hsl,
    Hwb,
    Lab,
    Lch,
    Oklab,
    Oklch,
}

const P3_TO_LINEAR: [Triple; 3] =
    [[1.22494, -0.22494, 0.0], [-0.042057, 1.042057, 0.0], [-0.019638, -0.078636, 1.098274]];
const XYZ_D50_TO_LINEAR: [Triple; 3] = [
    [3.134136, -1.617386, -0.490662],
    [-0.978795, 1.916254, 0.033443],
    [0.071955, -0.228977, 1.405386],
];
const OKLAB_TO_CONES: [Triple; 3] =
    [[1.0, 0.396338, 0.215804], [1.0, -0.105561, -0.063854], [1.0, -0.089484, -1.291486]];
const CONES_TO_LINEAR: [Triple; 3] = [
    [4.076742, -3.307712, 0.23097],
    [-1.268438, 2.609757, -0.341319],
    [-0.004196, -0.703419, 1.707615],
];
const D50_WHITE: Triple = [0.964296, 1.0, 0.825105];
/// Where Lab's cube root gives way to a straight line, and the slope of that line.
const KNEE: f32 = 6.0 / 29.0;
const SLOPE: f32 = 3.0 * KNEE * KNEE;

impl Space {
    pub(crate) const NAMES: &[(Self, &str)] = &[
        (Self::Srgb, "srgb"),
        (Self::LinearSrgb, "srgb-linear"),
        (Self::DisplayP3, "display-p3"),
        (Self::Hsl, "hsl"),
        (Self::Hwb, "hwb"),
        (Self::Lab, "lab"),
        (Self::Lch, "lch"),
        (Self::Oklab, "oklab"),
        (Self::Oklch, "oklch"),
    ];

    /// Which component is a hue in degrees.
    pub(crate) fn hue_index(self) -> Option<usize> {
        match self {
            Self::Hsl | Self::Hwb => Some(0),
            Self::Lch | Self::Oklch => Some(2),
            _ => None,
        }
    }

    /// What 100% is for each component.
    pub(crate) fn full_scale(self) -> Triple {
        match self {
            Self::Srgb | Self::LinearSrgb | Self::DisplayP3 => [1.0; 3],
            Self::Hsl | Self::Hwb => [360.0, 100.0, 100.0],
            Self::Lab => [100.0, 125.0, 125.0],
            Self::Lch => [100.0, 150.0, 360.0],
            Self::Oklab => [1.0, 0.4, 0.4],
            Self::Oklch => [1.0, 0.4, 360.0],
        }
    }

    /// To sRGB from 0 to 1, or beyond for a colour outside its gamut.
    pub(crate) fn decode(self, color: Triple) -> Triple {
        let [x, y, z] = color;
        let cylinder = |convert: fn(f32, f32, f32) -> (f32, f32, f32)| {
            let [y, z] = [y, z].map(|part| (part / 100.0).clamp(0.0, 1.0));
            Triple::from(convert(x.rem_euclid(360.0) / 360.0, y, z))
        };
        let flat = [x, y.max(0.0) * z.to_radians().cos(), y.max(0.0) * z.to_radians().sin()];
        match self {
            Self::Srgb => color,
            Self::LinearSrgb => color.map(to_gamma),
            Self::DisplayP3 => apply(P3_TO_LINEAR, color.map(to_linear)).map(to_gamma),
            Self::Hsl => cylinder(hsl_to_rgb),
            Self::Hwb => cylinder(hwb_to_rgb),
            Self::Lab => {
                let middle = (x + 16.0) / 116.0;
                let cube = |t: f32| if t > KNEE { t.powi(3) } else { SLOPE * (t - 4.0 / 29.0) };
                let xyz = [middle + y / 500.0, middle, middle - z / 200.0].map(cube);
                apply(XYZ_D50_TO_LINEAR, [0, 1, 2].map(|i| xyz[i] * D50_WHITE[i])).map(to_gamma)
            }
            Self::Oklab => {
                let cones = apply(OKLAB_TO_CONES, color).map(|cone| cone.powi(3));
                apply(CONES_TO_LINEAR, cones).map(to_gamma)
            }
            Self::Lch => Self::Lab.decode(flat),
            Self::Oklch => Self::Oklab.decode(flat),
        }
    }

    /// From sRGB. A grey's hue is NaN.
    pub(crate) fn encode(self, rgb: Triple) -> Triple {
        let [red, green, blue] = rgb;
        let (min, max) = (red.min(green).min(blue), red.max(green).max(blue));
        let or_grey = |hue: f32| if max - min < 1e-3 { f32::NAN } else { hue.rem_euclid(360.0) };
        let polar = |[l, a, b]: Triple| [l, a.hypot(b), or_grey(b.atan2(a).to_degrees())];
        let sextant = match max {
            _ if max == red => (green - blue) / (max - min),
            _ if max == green => (blue - red) / (max - min) + 2.0,
            _ => (red - green) / (max - min) + 4.0,
        };
        let (hue, linear) = (or_grey(sextant * 60.0), rgb.map(to_linear));
        match self {
            Self::Srgb => rgb,
            Self::LinearSrgb => linear,
            Self::DisplayP3 => undo(P3_TO_LINEAR, linear).map(to_gamma),
            Self::Hsl => {
                let saturation = (max - min) / (1.0 - (max + min - 1.0).abs()).max(1e-6);
                [hue, saturation * 100.0, (max + min) * 50.0]
            }
            Self::Hwb => [hue, min * 100.0, (1.0 - max) * 100.0],
            Self::Lab => {
                let xyz = undo(XYZ_D50_TO_LINEAR, linear);
                let root = |t: f32| if t.cbrt() > KNEE { t.cbrt() } else { t / SLOPE + 4.0 / 29.0 };
                let [x, y, z] = [0, 1, 2].map(|i| root(xyz[i] / D50_WHITE[i]));
                [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
            }
            Self::Oklab => undo(OKLAB_TO_CONES, undo(CONES_TO_LINEAR, linear).map(f32::cbrt)),
            Self::Lch => polar(Self::Lab.encode(rgb)),
            Self::Oklch => polar(Self::Oklab.encode(rgb)),
        }
    }
}

fn to_linear(value: f32) -> f32 {
    let size = value.abs();
    if size <= 0.04045 { value / 12.92 } else { ((size + 0.055) / 1.055).powf(2.4).copysign(value) }
}

fn to_gamma(value: f32) -> f32 {
    let size = value.abs();
    let curved = 1.055 * size.powf(1.0 / 2.4) - 0.055;
    if size <= 0.003_130_8 { value * 12.92 } else { curved.copysign(value) }
}

fn apply(matrix: [Triple; 3], [x, y, z]: Triple) -> Triple {
    matrix.map(|[a, b, c]| a * x + b * y + c * z)
}

/// What [`apply`] turns into `result`, by Cramer's rule.
fn undo(matrix: [Triple; 3], result: Triple) -> Triple {
    let determinant = |[[a, b, c], [d, e, f], [g, h, i]]: [Triple; 3]| {
        a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
    };
    [0, 1, 2].map(|column| {
        let mut replaced = matrix;
        (0..3).for_each(|row| replaced[row][column] = result[row]);
        determinant(replaced) / determinant(matrix)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_space_gives_a_colour_back() {
        for (space, name) in Space::NAMES {
            for rgb in [[1.0, 0.0, 0.0], [0.2, 0.6, 0.9], [0.01, 0.02, 0.0]] {
                let back = space.decode(space.encode(rgb));
                assert!((0..3).all(|i| (back[i] - rgb[i]).abs() < 2e-3), "{name}: {back:?}");
            }
        }
    }
}
