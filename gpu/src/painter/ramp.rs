//! A gradient's colours as a row of texels, so that a pixel needs one look-up.

use browserlab_raster::{Color, GradientPaint, Pixel, Spread};
use vello_common::kurbo::Vec2;

/// The numbers of steps that a ramp can have. Pages change colour sharply at tenths, thirds, whole
/// percentages or degrees, and those then fall exactly between two texels.
const STEPS: [u32; 4] = [240, 600, 1200, 3600];
/// For what lies before 0 and after 1.
pub(super) const END_TEXELS: u32 = 2;

/// How many texels give `gradient` two steps for each pixel, as far as `most` allows.
pub(super) fn length_for(gradient: &GradientPaint, most: u32) -> u32 {
    let [a, b, ..] = gradient.transform.as_coeffs();
    let pixels = match gradient.spread {
        Spread::Linear => Vec2::new(a, b).length(),
        Spread::Radial(from, to) => {
            let travel = from.center.distance(to.center) + (to.radius - from.radius).abs();
            travel * gradient.transform.spectral_norm()
        }
        Spread::Conic => f64::INFINITY,
    };
    let enough = STEPS.into_iter().find(|&steps| f64::from(steps) >= 2.0 * pixels);
    (enough.unwrap_or(STEPS[STEPS.len() - 1]) + END_TEXELS).min(most)
}

/// The first colour, those of the even steps from 0 to 1, and the last colour.
pub(super) fn colors(stops: &[(f32, Color)], length: u32) -> Vec<Pixel> {
    let steps = (length - END_TEXELS) as f32;
    let mut next = 0;
    let color_of = |texel: u32| {
        let offset = (texel as f32 - 0.5) / steps;
        while stops.get(next).is_some_and(|(at, _)| *at <= offset) {
            next += 1;
        }
        match (stops[..next].last(), stops.get(next)) {
            (Some(&(start, from)), Some(&(end, to))) => {
                mix(from, to, (offset - start) / (end - start))
            }
            (Some(&(_, only)), None) | (None, Some(&(_, only))) => mix(only, only, 0.0),
            (None, None) => [0; 4],
        }
    };
    (0..length).map(color_of).collect()
}

/// Mixes with straight alpha, and premultiplies the result.
fn mix(from: Color, to: Color, share: f32) -> Pixel {
    let between = |from: f32, to: f32| from + (to - from) * share;
    let alpha = between(from.alpha, to.alpha);
    let [red, green, blue] = [0, 1, 2].map(|i| between(from.rgb[i].into(), to.rgb[i].into()));
    [red, green, blue, 255.0].map(|level| (level * alpha + 0.5) as u8)
}
