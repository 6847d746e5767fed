//! ICO and CUR: a directory of PNGs and BMPs, of which the largest is shown.

use std::io::Cursor;

use image::ImageDecoder;
use image::codecs::ico::IcoDecoder;

use super::{Alpha, DecodeError, Reader, broken, little_endian, png, rows};
use crate::{Bitmap, PixelSize};

const MEDIA_TYPE: &str = "image/x-icon";
const HEADER_BYTES: usize = 6;
const ENTRY_BYTES: usize = 16;
/// Where in an entry the place of its picture is.
const OFFSET_FIELD: usize = 12;

fn explain(cause: impl ToString) -> DecodeError {
    broken("ICO", cause)
}

pub(super) fn open(file: &[u8]) -> Result<Reader<'_>, DecodeError> {
    let (entry, picture) = largest(file).ok_or_else(|| explain("its directory leads nowhere"))?;
    if picture.starts_with(b"\x89PNG") {
        return Ok(Reader { media_type: MEDIA_TYPE, ..png::open(picture)? });
    }
    // The decoder would prefer depth to size, so it gets a file with only our choice in it.
    let offset = ((HEADER_BYTES + ENTRY_BYTES) as u32).to_le_bytes();
    let mut single = [&[0, 0, 1, 0, 1, 0], &entry[..OFFSET_FIELD], &offset, picture].concat();
    choose_alpha_or_mask(&mut single[HEADER_BYTES + ENTRY_BYTES..]);
    let decoder = IcoDecoder::new(Cursor::new(single)).map_err(explain)?;
    let (width, height) = decoder.dimensions();
    let read = move |bitmap: &mut Bitmap| decoder.read_image(bitmap.bytes_mut()).map_err(explain);
    Ok(Reader::new((MEDIA_TYPE, "image"), PixelSize::new(width, height), Alpha::Straight, read))
}

/// An icon of 32 bits has both, and the decoder would apply both. Its alpha counts, unless that is
/// all zeros, as in an old icon.
fn choose_alpha_or_mask(bmp: &mut [u8]) -> Option<()> {
    let [header, width, double_height] =
        [0, 4, 8].map(|at| little_endian(bmp, at, 4).map(|n| n as usize));
    let bytes = width?
        .checked_mul(double_height? / 2)?
        .checked_mul(4)
        .filter(|_| little_endian(bmp, 14, 2) == Some(32))?;
    let (pixels, mask) = bmp.get_mut(header?..)?.split_at_mut_checked(bytes)?;
    (!rows::fill_unused_alpha(pixels)).then(|| mask.fill(0))
}

/// The entry with the most pixels and then the most colours, and the file from its picture on.
fn largest(file: &[u8]) -> Option<(&[u8; ENTRY_BYTES], &[u8])> {
    let count = little_endian(file, 4, 2)? as usize;
    let entries = file[HEADER_BYTES..].as_chunks::<ENTRY_BYTES>().0.iter().take(count);
    let side = |byte: u8| if byte == 0 { 256 } else { u32::from(byte) };
    let entry = entries
        .max_by_key(|&entry| (side(entry[0]) * side(entry[1]), little_endian(entry, 6, 2)))?;
    Some((entry, file.get(little_endian(entry, OFFSET_FIELD, 4)? as usize..)?))
}
