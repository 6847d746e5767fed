//! JPEG whose colour has a third of its resolution. zune-jpeg knows only halves and quarters, so
//! these rare files go to the slower jpeg-decoder.

use jpeg_decoder::{Decoder, PixelFormat};

use super::jpeg_segments::{self, is_frame_header};
use super::{Alpha, DecodeError, Orientation, Profile, Reader, broken, rows};
use crate::{Bitmap, PixelSize};

/// In a frame header, after its marker, length, precision, size and number of components.
const FIRST_COMPONENT: usize = 10;

fn explain(cause: impl ToString) -> DecodeError {
    broken("JPEG", cause)
}

/// Whether a component of `file` has a sampling factor of 3, across or down.
pub(super) fn is_in_thirds(file: &[u8]) -> bool {
    let header = jpeg_segments::find(file, is_frame_header);
    let components = header.and_then(|header| file.get(header.start + FIRST_COMPONENT..header.end));
    let mut factors = components.unwrap_or_default().as_chunks::<3>().0.iter();
    factors.any(|&[_, both, _]| both >> 4 == 3 || both & 0xf == 3)
}

pub(super) fn open(file: &[u8]) -> Result<Reader<'_>, DecodeError> {
    let mut decoder = Decoder::new(file);
    decoder.read_info().map_err(explain)?;
    let info = decoder.info().ok_or_else(|| explain("it has no frame"))?;
    let channels = match info.pixel_format {
        PixelFormat::L8 => 1,
        PixelFormat::RGB24 => 3,
        _ => return Err(explain("a sampling factor of 3 needs grey or three colours of 8 bits")),
    };
    let orientation = Orientation::of_exif(decoder.exif_data());
    let profile = decoder.icc_profile().map(Profile::Icc);
    let read = move |bitmap: &mut Bitmap| {
        rows::widen(channels, &decoder.decode().map_err(explain)?, bitmap.bytes_mut());
        Ok(())
    };
    let size = PixelSize::new(info.width.into(), info.height.into());
    let reader = Reader::new(("image/jpeg", "jpeg-decoder"), size, Alpha::Opaque, read);
    Ok(Reader { orientation, profile, ..reader })
}
