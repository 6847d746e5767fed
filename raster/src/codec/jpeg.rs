//! JPEG, with zune-jpeg: baseline and progressive, in grey, YCbCr, RGB, CMYK and YCCK.

use browserlab_trace::events;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::profile::Inks;
use super::{Alpha, DecodeError, Orientation, Profile, Reader, rows, stage};
use crate::{Bitmap, PixelSize};

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
const GREY: [u8; 4] = [128, 128, 128, 255];

pub(super) fn open(file: &[u8], applies_profile: bool) -> Result<Reader<'_>, DecodeError> {
    let options = DecoderOptions::default()
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGBA);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    // Only this mode tells which rows a short file has. It is slower, so a whole file is spared it.
    decoder.set_incremental_mode(!file.ends_with(&END_OF_IMAGE));
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = PixelSize::new(width as u32, height as u32);
    let orientation = Orientation::of_exif(decoder.exif().map(Vec::as_slice));
    let profile = decoder.icc_profile().map(Profile::Icc);
    let has_inks = matches!(decoder.input_colorspace(), Some(ColorSpace::CMYK | ColorSpace::YCCK));
    let read = move |bitmap: &mut Bitmap| {
        let icc = (has_inks && applies_profile).then(|| decoder.icc_profile()).flatten();
        match icc.and_then(|icc| stage(events::ApplyProfile.begin(), || Inks::of(&icc))) {
            Some(inks) => read_inks(&mut decoder, &inks, bitmap),
            None => read(&mut decoder, bitmap),
        }
    };
    let reader = Reader::new(("image/jpeg", "zune-jpeg"), size, Alpha::Opaque, read);
    Ok(Reader { orientation, profile, writes_all: !has_inks, ..reader })
}

fn read(decoder: &mut Decoder, bitmap: &mut Bitmap) -> Result<(), DecodeError> {
    if decoder.input_colorspace() != Some(ColorSpace::RGB) {
        return read_rgba(decoder, bitmap);
    }
    // This is the one colour space to which the decoder cannot add an alpha channel.
    decoder.set_options(decoder.options().jpeg_set_out_colorspace(ColorSpace::RGB));
    let mut rgb = vec![0; bitmap.size().area() as usize * 3];
    let (length, outcome) = read_into(decoder, &mut rgb);
    rows::widen(3, &rgb[..length], bitmap.bytes_mut());
    outcome
}

/// The decoder can succeed without having reached every row. The alpha at a row's end tells whether
/// it has, which spares clearing a reused bitmap.
fn read_rgba(decoder: &mut Decoder, bitmap: &mut Bitmap) -> Result<(), DecodeError> {
    let row_bytes = bitmap.size().row_bytes();
    for row in bitmap.bytes_mut().chunks_exact_mut(row_bytes) {
        row[row_bytes - 1] = 0;
    }
    let (length, outcome) = read_into(decoder, bitmap.bytes_mut());
    let (pixels, missing) = bitmap.bytes_mut().split_at_mut(length);
    missing.fill(0);
    for row in pixels.chunks_exact_mut(row_bytes).filter(|row| row[row_bytes - 1] != u8::MAX) {
        row.as_chunks_mut().0.fill(GREY);
    }
    outcome
}

/// Without a profile, the decoder turns inks into RGB by a formula.
fn read_inks(decoder: &mut Decoder, inks: &Inks, bitmap: &mut Bitmap) -> Result<(), DecodeError> {
    decoder.set_options(decoder.options().jpeg_set_out_colorspace(ColorSpace::CMYK));
    let (length, outcome) = read_into(decoder, bitmap.bytes_mut());
    let (pixels, missing) = bitmap.bytes_mut().split_at_mut(length);
    missing.fill(0);
    stage(events::ApplyProfile.begin(), || inks.convert_to_srgb(pixels))?;
    outcome
}

/// Also returns how many bytes hold pixels. The first scans of a progressive file fill them all.
fn read_into(decoder: &mut Decoder, out: &mut [u8]) -> (usize, Result<(), DecodeError>) {
    let Err(error) = decoder.decode_into(out) else { return (out.len(), Ok(())) };
    let length = decoder.decoded_preview_output_bytes().max(decoder.decoded_output_bytes());
    (length.unwrap_or(0).min(out.len()), Err(error.into()))
}
