//! BMP. Plain 24-bit files, which are nearly all of them, are only widened. The image crate
//! decodes the palettes, masks and run lengths of the rest.

use std::io::Cursor;

use image::ImageDecoder;
use image::codecs::bmp::BmpDecoder;

use super::{Alpha, DecodeError, Reader, broken, little_endian, rows};
use crate::{Bitmap, PixelSize};

fn explain(cause: impl ToString) -> DecodeError {
    broken("BMP", cause)
}

pub(super) fn open(file: &[u8]) -> Result<Reader<'_>, DecodeError> {
    let decoder = BmpDecoder::new(Cursor::new(file)).map_err(explain)?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let size = PixelSize::new(width, height);
    if let Some((data, is_top_down)) = plain_rows(file) {
        let read = move |bitmap: &mut Bitmap| read_plain(data, is_top_down, bitmap);
        let reader = Reader::new(("image/bmp", "browserlab"), size, Alpha::Opaque, read);
        return Ok(Reader { writes_all: true, ..reader });
    }
    let alpha = if color.has_alpha() { Alpha::Straight } else { Alpha::Opaque };
    let read = move |bitmap: &mut Bitmap| read_any(file, color.channel_count().into(), bitmap);
    Ok(Reader::new(("image/bmp", "image"), size, alpha, read))
}

/// The rows of a file that is 24 bits deep and not compressed, and whether the top one is first.
fn plain_rows(file: &[u8]) -> Option<(&[u8], bool)> {
    const WINDOWS_HEADER_BYTES: u32 = 40;
    let field = |offset, length| little_endian(file, offset, length);
    let (start, header_bytes, height) = (field(10, 4)?, field(14, 4)?, field(22, 4)?);
    let (depth, compression) = (field(28, 2)?, field(30, 4)?);
    (header_bytes >= WINDOWS_HEADER_BYTES && depth == 24 && compression == 0)
        .then(|| (file.get(start as usize..).unwrap_or_default(), height.cast_signed() < 0))
}

fn read_plain(data: &[u8], is_top_down: bool, bitmap: &mut Bitmap) -> Result<(), DecodeError> {
    let size = bitmap.size();
    let length = size.width as usize * 3;
    let mut from = data.chunks(length.next_multiple_of(4)).filter(|row| row.len() >= length);
    let mut to = bitmap.bytes_mut().chunks_mut(size.row_bytes());
    while let Some(to) = if is_top_down { to.next() } else { to.next_back() } {
        rows::widen_bgr(from.next().ok_or_else(|| explain("it is short of rows"))?, to);
    }
    Ok(())
}

fn read_any(file: &[u8], channels: usize, bitmap: &mut Bitmap) -> Result<(), DecodeError> {
    let size = bitmap.size();
    let read_over = |background: u8| {
        let mut pixels = vec![background; size.area() as usize * channels];
        let outcome =
            BmpDecoder::new(Cursor::new(file)).and_then(|decoder| decoder.read_image(&mut pixels));
        (pixels, outcome.map_err(explain))
    };
    let (pixels, outcome) = read_over(0);
    // The decoder does not say how far it came. The rows it wrote are the same over any background.
    let again = outcome.is_err().then(|| read_over(255).0);
    let length = size.width as usize * channels;
    let both = pixels.chunks(length).zip(again.as_ref().unwrap_or(&pixels).chunks(length));
    for ((row, again), to) in both.zip(bitmap.rows_mut(size.bounds())) {
        if outcome.is_ok() || row == again {
            rows::widen(channels, row, to);
        }
    }
    outcome
}
