//! How a camera was held: EXIF's orientation tag, and turning the picture upright.

use crate::{BYTES_PER_PIXEL, Bitmap, PixelSize};

const ORIENTATION_TAG: u32 = 0x0112;
const ENTRY_BYTES: usize = 12;
/// A transposition works on squares of this side, whose rows and columns both stay in the cache.
const BLOCK: usize = 32;

/// The tag's value, from 1 to 8.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Orientation(u32);

impl Orientation {
    pub(super) const UPRIGHT: Self = Self(1);

    /// `exif` starts at its TIFF header. Without a sound tag, a picture is upright.
    pub(super) fn of_exif(exif: Option<&[u8]>) -> Self {
        exif.and_then(find_tag).filter(|value| (1..=8).contains(value)).map_or(Self::UPRIGHT, Self)
    }

    fn is_transposed(self) -> bool {
        self.0 >= 5
    }

    pub(super) fn upright_size(self, stored: PixelSize) -> PixelSize {
        if self.is_transposed() { PixelSize::new(stored.height, stored.width) } else { stored }
    }

    pub(super) fn turn_upright(self, stored: Bitmap) -> Bitmap {
        let mut bitmap = if self.is_transposed() { transposed(&stored) } else { stored };
        if matches!(self.0, 2 | 3 | 6 | 7) {
            let rows = bitmap.rows_mut(bitmap.size().bounds());
            rows.for_each(|row| row.as_chunks_mut::<BYTES_PER_PIXEL>().0.reverse());
        }
        if matches!(self.0, 3 | 4 | 7 | 8) {
            bitmap.flip_vertically();
        }
        bitmap
    }
}

fn find_tag(tiff: &[u8]) -> Option<u32> {
    let is_little_endian = tiff.starts_with(b"II");
    let number = |offset: usize, length: usize| {
        let value = super::little_endian(tiff, offset, length)?;
        Some(if is_little_endian { value } else { value.swap_bytes() >> (32 - 8 * length) })
    };
    let directory = number(4, 4)? as usize;
    let mut entries =
        (0..number(directory, 2)? as usize).map(|at| directory + 2 + at * ENTRY_BYTES);
    number(entries.find(|&entry| number(entry, 2) == Some(ORIENTATION_TAG))? + 8, 2)
}

fn transposed(bitmap: &Bitmap) -> Bitmap {
    let PixelSize { width, height } = bitmap.size();
    let mut turned = Bitmap::new(PixelSize::new(height, width));
    let (width, height) = (width as usize, height as usize);
    let from = bitmap.bytes().as_chunks::<BYTES_PER_PIXEL>().0;
    let to = turned.bytes_mut().as_chunks_mut::<BYTES_PER_PIXEL>().0;
    for (left, band) in (0..).step_by(BLOCK).zip(to.chunks_mut(BLOCK * height)) {
        for top in (0..height).step_by(BLOCK) {
            for (x, row) in (left..).zip(band.chunks_mut(height)) {
                for (y, pixel) in (top..).zip(row[top..].iter_mut().take(BLOCK)) {
                    *pixel = from[y * width + x];
                }
            }
        }
    }
    turned
}
