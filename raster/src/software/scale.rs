//! Draws an image that is only moved and scaled, into a rectangle.
//!
//! That is nearly every `drawImage`. Rows and columns can then be filtered apart, in integers,
//! which is much faster than a general sampler.

use kurbo::Rect;

use crate::shade::{mix, over, scale};
use crate::{BYTES_PER_PIXEL, Bitmap, ImagePaint, Pixel, PixelRect};

/// Weights have eight fractional bits, as in a GPU's sampler.
const ONE: f64 = 256.0;

/// The two source pixels that a target pixel lies between, and the weight of the second.
#[derive(Clone, Copy)]
struct Tap {
    first: usize,
    second: usize,
    weight: u32,
}

impl Tap {
    /// For the target pixel `index`, along an axis on which the source has `length` pixels.
    fn new(index: u32, (scale, offset): (f64, f64), length: u32, smooth: bool) -> Self {
        let position = (f64::from(index) + 0.5 - offset) / scale - if smooth { 0.5 } else { 0.0 };
        let position = position.clamp(0.0, f64::from(length - 1));
        let first = position as usize;
        let weight = if smooth { ((position - first as f64) * ONE + 0.5) as u32 } else { 0 };
        Self { first, second: first + usize::from(weight > 0), weight }
    }
}

/// How much of the pixel `index` lies between `from` and `to`.
fn share(index: u32, from: f64, to: f64) -> f32 {
    (to.min(f64::from(index + 1)) - from.max(index.into())) as f32
}

fn to_byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}

pub(super) struct Scaler<'a> {
    image: &'a ImagePaint,
    bitmap: &'a Bitmap,
    rect: Rect,
    /// The pixels that it touches.
    area: PixelRect,
    /// None are needed for a plain copy.
    columns: Vec<Tap>,
    /// If each pixel lands on one pixel, the part of the image that is drawn.
    copied: Option<PixelRect>,
}

impl<'a> Scaler<'a> {
    /// `None` if `image` is rotated, skewed or repeated.
    pub(super) fn new(
        image: &'a ImagePaint,
        bitmap: &'a Bitmap,
        rect: Rect,
        area: PixelRect,
    ) -> Option<Self> {
        let ([across, 0.0, 0.0, down, offset, _], false) =
            (image.transform.as_coeffs(), image.repeats)
        else {
            return None;
        };
        let source = image.transform.inverse().transform_rect_bbox(rect);
        let is_plain = (across, down) == (1.0, 1.0) && rect == area.into();
        let copied =
            bitmap.size().crop_to(source).filter(|&part| is_plain && source == part.into());
        let tap = |x| Tap::new(x, (across, offset), bitmap.size().width, image.smooth);
        let columns = (area.x..area.x + if copied.is_some() { 0 } else { area.size.width })
            .map(tap)
            .collect();
        Some(Self { image, bitmap, rect, area, columns, copied })
    }

    /// Draws the rows of `band`, a run of whole rows of the target whose pixels are `bytes`.
    pub(super) fn draw(&self, band: PixelRect, bytes: &mut [u8]) {
        let (left, width) = (self.area.x as usize, self.area.size.width as usize);
        let rows = bytes.as_chunks_mut().0.chunks_mut(band.size.width as usize);
        let targets = (band.y..).zip(rows.map(|row| &mut row[left..][..width]));
        let Some(part) = self.copied else { return self.filter(targets) };
        for (y, target) in targets {
            let source = &self.row((part.y + y - self.area.y) as usize)[part.x as usize..][..width];
            lay_over(source, self.image.alpha, target);
        }
    }

    fn filter<'t>(&self, targets: impl Iterator<Item = (u32, &'t mut [Pixel])>) {
        let ([_, _, _, down, _, offset], width) =
            (self.image.transform.as_coeffs(), self.columns.len());
        // Two source rows, already scaled across. When enlarging, each serves several target rows.
        let mut scaled = [(); 2].map(|()| (usize::MAX, vec![0; width]));
        let mut row = vec![[0; BYTES_PER_PIXEL]; width];
        for (y, target) in targets {
            let tap = Tap::new(y, (down, offset), self.bitmap.size().height, self.image.smooth);
            for source_row in [tap.first, tap.second] {
                let (held, pixels) = &mut scaled[source_row % 2];
                if std::mem::replace(held, source_row) != source_row {
                    self.scale_across(self.row(source_row), pixels);
                }
            }
            for ((out, &first), &second) in
                row.iter_mut().zip(&scaled[tap.first % 2].1).zip(&scaled[tap.second % 2].1)
            {
                *out = mix(first, second, tap.weight).to_le_bytes();
            }
            lay_over(&row, self.image.alpha * share(y, self.rect.y0, self.rect.y1), target);
        }
    }

    fn row(&self, y: usize) -> &[Pixel] {
        &self.bitmap.bytes()[y * self.bitmap.size().row_bytes()..].as_chunks().0
            [..self.bitmap.size().width as usize]
    }

    fn scale_across(&self, source: &[Pixel], out: &mut [u32]) {
        for (out, tap) in out.iter_mut().zip(&self.columns) {
            *out = mix(
                u32::from_le_bytes(source[tap.first]),
                u32::from_le_bytes(source[tap.second]),
                tap.weight,
            );
        }
        // Only the first and the last column can be partly covered.
        for column in (0..out.len()).step_by((out.len() - 1).max(1)) {
            let share = share(self.area.x + column as u32, self.rect.x0, self.rect.x1);
            out[column] = scale(out[column], to_byte(share));
        }
    }
}

/// Source-over, with `source` faded by `alpha`.
fn lay_over(source: &[Pixel], alpha: f32, target: &mut [Pixel]) {
    let (pixels, alpha) = (source.iter().map(|pixel| u32::from_le_bytes(*pixel)), to_byte(alpha));
    if alpha == 255 && pixels.clone().fold(u32::MAX, |all, pixel| all & pixel) >> 24 == 255 {
        return target.copy_from_slice(source);
    }
    match alpha {
        255 => pixels.zip(target).for_each(|(source, target)| *target = over(source, *target)),
        _ => pixels
            .zip(target)
            .for_each(|(source, target)| *target = over(scale(source, alpha), *target)),
    }
}
