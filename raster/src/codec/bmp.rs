//! BMP. Plain 24-bit files, which are nearly all of them, are only widened. The image crate
//! decodes the palettes, masks and run lengths of the rest.

use std::borrow::Cow;
use std::io::Cursor;

use image::ImageDecoder;
use image::codecs::bmp::BmpDecoder;

use super::{Alpha, DecodeError, Reader, broken, little_endian, rows};
use crate::{Bitmap, PixelSize};

// Where the fields of the header are.
const FIRST_ROW: usize = 10;
const HEADER_BYTES: usize = 14;
const HEIGHT: usize = 22;
const DEPTH: usize = 28;
const COMPRESSION: usize = 30;
const COLOR_MASKS: usize = 54;
const ALPHA_MASK: usize = 66;

const NOT_COMPRESSED: u32 = 0;
const BIT_FIELDS: u8 = 3;

fn explain(cause: impl ToString) -> DecodeError {
    broken("BMP", cause)
}

pub(super) fn open(file: &[u8]) -> Result<Reader<'_>, DecodeError> {
    let masked = with_alpha_mask(file).map_or(Cow::Borrowed(file), Cow::Owned);
    let decoder = BmpDecoder::new(Cursor::new(&*masked)).map_err(explain)?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let size = PixelSize::new(width, height);
    if let Some((data, is_top_down)) = plain_rows(file) {
        let read = move |bitmap: &mut Bitmap| read_plain(data, is_top_down, bitmap);
        let reader = Reader::new(("image/bmp", "browserlab"), size, Alpha::Opaque, read);
        return Ok(Reader { writes_all: true, ..reader });
    }
    let alpha = if color.has_alpha() { Alpha::Straight } else { Alpha::Opaque };
    let read = move |bitmap: &mut Bitmap| read_any(&masked, color.channel_count().into(), bitmap);
    Ok(Reader::new(("image/bmp", "image"), size, alpha, read))
}

/// A copy of a file that has an alpha mask but says that it has no masks. Browsers heed that mask,
/// and the decoder does so only beside those of the colours.
fn with_alpha_mask(file: &[u8]) -> Option<Vec<u8>> {
    const FIRST_HEADER_WITH_ALPHA: u32 = 108;
    let field = |offset, length| little_endian(file, offset, length);
    let colors: [u32; 3] = match field(DEPTH, 2)? {
        16 => [0x7c00, 0x03e0, 0x001f],
        32 => [0xff_0000, 0xff00, 0xff],
        _ => return None,
    };
    let alpha = field(ALPHA_MASK, 4)?;
    let fits = alpha.checked_ilog2()? < field(DEPTH, 2)?;
    let is_plain = field(COMPRESSION, 4)? == NOT_COMPRESSED;
    (field(HEADER_BYTES, 4)? >= FIRST_HEADER_WITH_ALPHA && is_plain && fits).then(|| {
        let mut copy = file.to_vec();
        copy[COMPRESSION] = BIT_FIELDS;
        copy[COLOR_MASKS..ALPHA_MASK].copy_from_slice(colors.map(u32::to_le_bytes).as_flattened());
        copy
    })
}

/// The rows of a file that is 24 bits deep and not compressed, and whether the top one is first.
fn plain_rows(file: &[u8]) -> Option<(&[u8], bool)> {
    const WINDOWS_HEADER_BYTES: u32 = 40;
    let field = |offset, length| little_endian(file, offset, length);
    let (start, header_bytes, height) =
        (field(FIRST_ROW, 4)?, field(HEADER_BYTES, 4)?, field(HEIGHT, 4)?);
    let (depth, compression) = (field(DEPTH, 2)?, field(COMPRESSION, 4)?);
    (header_bytes >= WINDOWS_HEADER_BYTES && depth == 24 && compression == NOT_COMPRESSED)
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
