//! Converts a file's colours to sRGB, with moxcms.

use std::sync::Arc;

use moxcms::{
    Chromaticity, ColorPrimaries, ColorProfile, DataColorSpace, Layout, ToneReprCurve,
    Transform8BitExecutor, TransformOptions, XyY,
};

use super::{DecodeError, broken, guarded, rows};
use crate::Bitmap;

/// What a file says that its colours mean.
pub(super) enum Profile {
    Icc(Vec<u8>),
    /// An exponent, and the white, red, green and blue points if they are not sRGB's.
    Gamma(f32, Option<[[f32; 2]; 4]>),
}

impl Profile {
    /// Converts straight RGBA. As in other browsers, a profile that cannot be used is ignored.
    pub(super) fn convert_to_srgb(&self, bitmap: &mut Bitmap) {
        let _ = guarded(|| self.convert(bitmap).ok_or_else(|| broken("profile", "it is unusable")));
    }

    fn convert(&self, bitmap: &mut Bitmap) -> Option<()> {
        let (srgb, rgba) = (ColorProfile::new_srgb(), Layout::Rgba);
        let transform =
            self.parse()?.create_transform_8bit(rgba, &srgb, rgba, Default::default()).ok()?;
        if changes_nothing(&*transform) {
            return Some(());
        }
        let mut copy = vec![0; bitmap.size().row_bytes()];
        bitmap.rows_mut(bitmap.size().bounds()).try_for_each(|row| {
            copy.copy_from_slice(row);
            transform.transform(&copy, row).ok()
        })
    }

    /// The pixels are RGB by now, so a profile for [`Inks`] has been applied already.
    fn parse(&self) -> Option<ColorProfile> {
        match self {
            Self::Icc(bytes) => {
                let profile = ColorProfile::new_from_slice(bytes).ok()?;
                match profile.color_space {
                    DataColorSpace::Rgb => Some(profile),
                    DataColorSpace::Gray => profile.gray_trc.map(srgb_with),
                    _ => None,
                }
            }
            Self::Gamma(gamma, points) => {
                let mut profile = srgb_with(ToneReprCurve::Parametric(vec![*gamma]));
                if let Some(points) = points {
                    let [white, red, green, blue] = points.map(|[x, y]| Chromaticity::new(x, y));
                    let white = XyY { x: white.x.into(), y: white.y.into(), yb: 1.0 };
                    profile.update_rgb_colorimetry(white, ColorPrimaries { red, green, blue });
                }
                Some(profile)
            }
        }
    }
}

/// The conversion for a CMYK profile.
pub(super) struct Inks(Arc<Transform8BitExecutor>);

impl Inks {
    pub(super) fn of(icc: &[u8]) -> Option<Self> {
        let profile = ColorProfile::new_from_slice(icc).ok();
        let profile = profile.filter(|profile| profile.color_space == DataColorSpace::Cmyk)?;
        let srgb = ColorProfile::new_srgb();
        // A printer's tables differ widely between intents, and the profile says which it is for.
        let options =
            TransformOptions { rendering_intent: profile.rendering_intent, ..Default::default() };
        profile.create_transform_8bit(Layout::Rgba, &srgb, Layout::Rgb, options).ok().map(Self)
    }

    /// Turns CMYK into opaque RGBA. As in every JPEG that Adobe's programs write, 0 is full ink.
    pub(super) fn convert_to_srgb(&self, pixels: &mut [u8]) -> Result<(), DecodeError> {
        const RUN: usize = 4096;
        let mut rgb = [0; RUN * 3];
        for run in pixels.chunks_mut(RUN * 4) {
            run.iter_mut().for_each(|ink| *ink = !*ink);
            let rgb = &mut rgb[..run.len() / 4 * 3];
            self.0.transform(run, rgb).map_err(|error| broken("colour profile", error))?;
            rows::widen(3, rgb, run);
        }
        Ok(())
    }
}

/// sRGB's primaries with another tone curve.
fn srgb_with(curve: ToneReprCurve) -> ColorProfile {
    let mut profile = ColorProfile::new_srgb();
    // This would name sRGB's own curve, and take precedence.
    profile.cicp = None;
    [profile.red_trc, profile.green_trc, profile.blue_trc] = [(); 3].map(|()| Some(curve.clone()));
    profile
}

/// Most embedded profiles are sRGB under some name. Trying a grid of colours spares their pictures
/// a pass over every pixel.
fn changes_nothing(transform: &Transform8BitExecutor) -> bool {
    const LEVELS: [u8; 8] = [0, 8, 24, 64, 112, 160, 208, 255];
    let color = |index: usize| [LEVELS[index / 64], LEVELS[index / 8 % 8], LEVELS[index % 8], 255];
    let grid = Vec::from_iter((0..512).flat_map(color));
    let mut converted = vec![0; grid.len()];
    transform.transform(&grid, &mut converted).is_ok()
        && grid.iter().zip(converted).all(|(before, after)| before.abs_diff(after) <= 1)
}
