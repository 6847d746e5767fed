//! The formulas of composite operators and blend modes: <https://drafts.fxtf.org/compositing/>
//!
//! `gpu/src/blend.wgsl` has the same ones for the GPU.

use crate::shade::scale;
use crate::{Composite, Pixel};

type Rgb = [f32; 3];

impl Composite {
    /// What a pixel that was `backdrop` is after `source` has met it.
    #[inline]
    pub(crate) fn apply(self, source: Pixel, backdrop: Pixel) -> Pixel {
        let Some([of_source, of_backdrop]) = self.shares(source[3], backdrop[3]) else {
            return self.blend(source, backdrop);
        };
        let source = scale(u32::from_le_bytes(source), of_source).to_le_bytes();
        let backdrop = scale(u32::from_le_bytes(backdrop), of_backdrop).to_le_bytes();
        std::array::from_fn(|channel| source[channel].saturating_add(backdrop[channel]))
    }

    /// How much of the source and of the backdrop a Porter-Duff operator keeps, by their alphas.
    #[inline]
    fn shares(self, source: u8, backdrop: u8) -> Option<[u8; 2]> {
        Some(match self {
            Self::SourceOver => [255, !source],
            Self::SourceIn => [backdrop, 0],
            Self::SourceOut => [!backdrop, 0],
            Self::SourceAtop => [backdrop, !source],
            Self::DestinationOver => [!backdrop, 255],
            Self::DestinationIn => [0, source],
            Self::DestinationOut => [0, !source],
            Self::DestinationAtop => [!backdrop, source],
            Self::Clear => [0, 0],
            Self::Copy => [255, 0],
            Self::Xor => [!backdrop, !source],
            Self::Lighter => [255, 255],
            // A blend mode changes only where both have paint.
            _ if source == 0 || backdrop == 0 => [255, 255],
            _ => return None,
        })
    }

    /// <https://drafts.fxtf.org/compositing/#blending>
    fn blend(self, source: Pixel, backdrop: Pixel) -> Pixel {
        let straight = |[r, g, b, a]: Pixel| [r, g, b].map(|c| f32::from(c) / f32::from(a));
        let (over, under) = (straight(source), straight(backdrop));
        let [red, green, blue] = match self {
            Self::Hue => with_luminosity(with_saturation(over, saturation(under)), under),
            Self::Saturation => with_luminosity(with_saturation(under, saturation(over)), under),
            Self::Color => with_luminosity(over, under),
            Self::Luminosity => with_luminosity(under, over),
            _ => std::array::from_fn(|channel| self.blend_channel(over[channel], under[channel])),
        };
        let blended = [red, green, blue, 1.0];
        let [over_alpha, under_alpha] = [source[3], backdrop[3]].map(|a| f32::from(a) / 255.0);
        std::array::from_fn(|channel| {
            let alone = f32::from(source[channel]) * (1.0 - under_alpha)
                + f32::from(backdrop[channel]) * (1.0 - over_alpha);
            (alone + 255.0 * over_alpha * under_alpha * blended[channel].clamp(0.0, 1.0) + 0.5)
                as u8
        })
    }

    /// The *separable* modes, which treat each channel by itself.
    fn blend_channel(self, over: f32, under: f32) -> f32 {
        match self {
            Self::Multiply => over * under,
            Self::Screen => over + under - over * under,
            Self::Overlay => Self::HardLight.blend_channel(under, over),
            Self::Darken => over.min(under),
            Self::Lighten => over.max(under),
            Self::ColorDodge if under <= 0.0 => 0.0,
            Self::ColorDodge => (under / (1.0 - over)).min(1.0),
            Self::ColorBurn if under >= 1.0 => 1.0,
            Self::ColorBurn => 1.0 - ((1.0 - under) / over).min(1.0),
            Self::HardLight if over <= 0.5 => 2.0 * over * under,
            Self::HardLight => Self::Screen.blend_channel(2.0 * over - 1.0, under),
            Self::SoftLight if over <= 0.5 => under - (1.0 - 2.0 * over) * under * (1.0 - under),
            Self::SoftLight => {
                let cubic = ((16.0 * under - 12.0) * under + 4.0) * under;
                let lightest = if under <= 0.25 { cubic } else { under.sqrt() };
                under + (2.0 * over - 1.0) * (lightest - under)
            }
            Self::Difference => (over - under).abs(),
            Self::Exclusion => over + under - 2.0 * over * under,
            _ => over,
        }
    }
}

fn luminosity([red, green, blue]: Rgb) -> f32 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

/// Its lowest and its highest channel.
fn extremes([red, green, blue]: Rgb) -> (f32, f32) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn saturation(color: Rgb) -> f32 {
    let (low, high) = extremes(color);
    high - low
}

fn with_saturation(color: Rgb, wanted: f32) -> Rgb {
    let (low, high) = extremes(color);
    color.map(|channel| if high > low { (channel - low) * wanted / (high - low) } else { 0.0 })
}

/// `color` as bright as `model`. It goes towards grey as far as it must to stay between 0 and 1.
fn with_luminosity(color: Rgb, model: Rgb) -> Rgb {
    let grey = luminosity(model);
    let tint = color.map(|channel| channel - luminosity(color));
    let (low, high) = extremes(tint);
    let kept = (grey / -low.min(-f32::EPSILON)).min((1.0 - grey) / high.max(f32::EPSILON)).min(1.0);
    tint.map(|tint| grey + tint * kept)
}
