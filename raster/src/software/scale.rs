//! Draws an image that is only moved and scaled, onto whole pixels.
//!
//! That is nearly every `drawImage`. Rows and columns can then be filtered apart, in integers,
//! which is much faster than a general sampler.

use crate::shade::{over, scale};
use crate::{BYTES_PER_PIXEL, Bitmap, ImagePaint, PixelRect};

/// Weights have this many fractional bits, as in a GPU's sampler.
const WEIGHT_BITS: u32 = 8;
const ONE: u16 = 1 << WEIGHT_BITS;

/// The two source pixels that a target pixel lies between, and the weight of the second.
#[derive(Clone, Copy)]
struct Tap {
    first: usize,
    second: usize,
    weight: u16,
}

impl Tap {
    /// For the target pixel `index`, along an axis on which the source has `length` pixels.
    fn new(index: u32, (scale, offset): (f64, f64), length: u32, smooth: bool) -> Self {
        let position = (f64::from(index) + 0.5 - offset) / scale;
        let position = if smooth { position - 0.5 } else { position.floor() };
        let position = position.clamp(0.0, f64::from(length - 1));
        let weight = (position.fract() * f64::from(ONE)).round() as u16;
        Self { first: position as usize, second: position.ceil() as usize, weight }
    }

    #[inline]
    fn mix(self, first: u8, second: u8) -> u8 {
        ((u16::from(first) * (ONE - self.weight) + u16::from(second) * self.weight + ONE / 2)
            >> WEIGHT_BITS) as u8
    }
}

pub(crate) struct Scaler<'a> {
    image: &'a ImagePaint,
    bitmap: &'a Bitmap,
    area: PixelRect,
    /// None are needed for a plain copy.
    columns: Vec<Tap>,
    /// If each pixel lands on one pixel, the part of the image that is drawn.
    copied: Option<PixelRect>,
}

impl<'a> Scaler<'a> {
    /// `None` if `image` is rotated, skewed or repeated.
    pub(crate) fn new(image: &'a ImagePaint, bitmap: &'a Bitmap, area: PixelRect) -> Option<Self> {
        let ([scale, 0.0, 0.0, down, offset, _], false) =
            (image.transform.as_coeffs(), image.repeats)
        else {
            return None;
        };
        let source = image.transform.inverse().transform_rect_bbox(area.into());
        let copied = bitmap
            .size()
            .crop_to(source)
            .filter(|part| (scale, down) == (1.0, 1.0) && source == (*part).into());
        let tap = |x| Tap::new(x, (scale, offset), bitmap.size().width, image.smooth);
        let columns =
            (area.x..area.x + area.size.width).take_while(|_| copied.is_none()).map(tap).collect();
        Some(Self { image, bitmap, area, columns, copied })
    }

    /// Draws the rows of `band`, a run of whole rows of the target whose pixels are `bytes`.
    pub(crate) fn draw(&self, band: PixelRect, bytes: &mut [u8]) {
        let [_, _, _, scale, _, offset] = self.image.transform.as_coeffs();
        let length = self.area.size.row_bytes();
        if let Some(part) = self.copied {
            let sources = self.bitmap.bytes_from(part).chunks(self.bitmap.size().row_bytes());
            let targets = bytes.chunks_mut(band.size.row_bytes());
            for (source, target) in sources.skip((band.y - self.area.y) as usize).zip(targets) {
                lay_over(
                    &source[..length],
                    self.image.alpha,
                    &mut target[self.area.x as usize * BYTES_PER_PIXEL..][..length],
                );
            }
            return;
        }
        // Two source rows, already scaled across. When enlarging, each serves several target rows.
        let mut scaled = [(); 2].map(|()| (usize::MAX, vec![0; length]));
        let mut row = vec![0; length];
        for (y, target) in (band.y..).zip(bytes.chunks_mut(band.size.row_bytes())) {
            let tap = Tap::new(y, (scale, offset), self.bitmap.size().height, self.image.smooth);
            for source_row in [tap.first, tap.second] {
                let (held, pixels) = &mut scaled[source_row % 2];
                if std::mem::replace(held, source_row) != source_row {
                    self.scale_across(source_row, pixels);
                }
            }
            for ((out, &first), &second) in
                row.iter_mut().zip(&scaled[tap.first % 2].1).zip(&scaled[tap.second % 2].1)
            {
                *out = tap.mix(first, second);
            }
            lay_over(
                &row,
                self.image.alpha,
                &mut target[self.area.x as usize * BYTES_PER_PIXEL..][..length],
            );
        }
    }

    fn scale_across(&self, source_row: usize, out: &mut [u8]) {
        let bytes = &self.bitmap.bytes()[source_row * self.bitmap.size().row_bytes()..];
        let source = bytes.as_chunks::<BYTES_PER_PIXEL>().0;
        for (out, tap) in out.as_chunks_mut::<BYTES_PER_PIXEL>().0.iter_mut().zip(&self.columns) {
            let (first, second) = (source[tap.first], source[tap.second]);
            *out = std::array::from_fn(|channel| tap.mix(first[channel], second[channel]));
        }
    }
}

/// Source-over, with `source` faded by `alpha`.
fn lay_over(source: &[u8], alpha: f32, target: &mut [u8]) {
    let pixels = source.as_chunks().0.iter().map(|pixel| u32::from_le_bytes(*pixel));
    let alpha = (alpha * 255.0 + 0.5) as u8;
    if alpha == 255 && pixels.clone().fold(u32::MAX, |all, pixel| all & pixel) >> 24 == 255 {
        return target.copy_from_slice(source);
    }
    let pairs = pixels.zip(target.as_chunks_mut().0);
    match alpha {
        255 => pairs.for_each(|(source, target)| *target = over(source, *target)),
        _ => pairs.for_each(|(source, target)| *target = over(scale(source, alpha), *target)),
    }
}
