//! JPEG and PNG files, recognised by their content.

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::{Bitmap, PixelSize, premultiply};

/// Why a file gave no picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The file starts with no signature that we know.
    #[error("it is neither a JPEG nor a PNG")]
    UnknownFormat,
    /// The header declares no pixels, or more than a surface may have.
    #[error("its size, {}x{}, is outside the limits (65535 px a side, 16384x16384 in all)", .0.width, .0.height)]
    BadSize(PixelSize),
    /// The JPEG decoder gave up.
    #[error("it is a broken JPEG: {0}")]
    Jpeg(#[from] zune_jpeg::errors::DecodeErrors),
    /// The PNG decoder gave up.
    #[error("it is a broken PNG: {0}")]
    Png(#[from] png::DecodingError),
}

/// What a file says about itself before any pixel is decoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageHeader {
    /// Its media type, such as `image/png`.
    pub media_type: &'static str,
    /// Its size, which is drawable.
    pub size: PixelSize,
}

impl ImageHeader {
    /// Reads the header of `file`.
    pub fn read(file: &[u8]) -> Result<Self, DecodeError> {
        Decoder::open(file).map(|(_, header)| header)
    }
}

/// Decodes `file` to premultiplied pixels.
pub fn decode_image(file: &[u8]) -> Result<Bitmap, DecodeError> {
    let (decoder, header) = Decoder::open(file)?;
    let mut bitmap = Bitmap::new(header.size);
    match decoder {
        Decoder::Jpeg(decoder) => decode_jpeg(decoder, &mut bitmap)?,
        Decoder::Png(reader) => decode_png(reader, &mut bitmap)?,
    }
    Ok(bitmap)
}

enum Decoder<'a> {
    Jpeg(Box<JpegDecoder<ZCursor<&'a [u8]>>>),
    Png(Box<png::Reader<Cursor<&'a [u8]>>>),
}

impl<'a> Decoder<'a> {
    fn open(file: &'a [u8]) -> Result<(Self, ImageHeader), DecodeError> {
        let (decoder, media_type, size) = if file.starts_with(b"\xff\xd8\xff") {
            let options = DecoderOptions::default()
                .set_max_width(usize::MAX)
                .set_max_height(usize::MAX)
                .jpeg_set_out_colorspace(ColorSpace::RGBA);
            let mut decoder = Box::new(JpegDecoder::new_with_options(ZCursor::new(file), options));
            decoder.decode_headers()?;
            let (width, height) = decoder.dimensions().unwrap_or_default();
            (Self::Jpeg(decoder), "image/jpeg", PixelSize::new(width as u32, height as u32))
        } else if file.starts_with(b"\x89PNG") {
            let mut decoder = png::Decoder::new(Cursor::new(file));
            decoder
                .set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
            let reader = Box::new(decoder.read_info()?);
            let (width, height) = reader.info().size();
            (Self::Png(reader), "image/png", PixelSize::new(width, height))
        } else {
            return Err(DecodeError::UnknownFormat);
        };
        if !size.is_drawable() {
            return Err(DecodeError::BadSize(size));
        }
        Ok((decoder, ImageHeader { media_type, size }))
    }
}

fn decode_jpeg(
    mut decoder: Box<JpegDecoder<ZCursor<&[u8]>>>,
    bitmap: &mut Bitmap,
) -> Result<(), DecodeError> {
    if matches!(decoder.input_colorspace(), Some(ColorSpace::YCbCr | ColorSpace::Luma)) {
        return Ok(decoder.decode_into(bitmap.bytes_mut())?);
    }
    // The decoder adds an alpha channel only to the two common colour spaces.
    decoder.set_options(decoder.options().jpeg_set_out_colorspace(ColorSpace::RGB));
    decoder.decode_into(bitmap.bytes_mut())?;
    widen(bitmap, |[red, green, blue]| [red, green, blue, 255]);
    Ok(())
}

fn decode_png(
    mut reader: Box<png::Reader<Cursor<&[u8]>>>,
    bitmap: &mut Bitmap,
) -> Result<(), DecodeError> {
    if reader.next_frame(bitmap.bytes_mut())?.color_type == png::ColorType::GrayscaleAlpha {
        widen(bitmap, |[gray, alpha]| [gray, gray, gray, alpha]);
    }
    premultiply(bitmap.bytes_mut());
    Ok(())
}

/// Spreads pixels of `N` bytes, packed at the start of `bitmap`, over all of it.
fn widen<const N: usize>(bitmap: &mut Bitmap, to_rgba: impl Fn([u8; N]) -> [u8; 4]) {
    let pixels = bitmap.size().area() as usize;
    let bytes = bitmap.bytes_mut();
    for index in (0..pixels).rev() {
        let narrow = bytes.as_chunks::<N>().0[index];
        bytes.as_chunks_mut().0[index] = to_rgba(narrow);
    }
}

/// Encodes straight RGBA as a JPEG of `quality` from 1 to 100. Alpha is ignored.
pub fn encode_jpeg(rgba: &[u8], size: PixelSize, quality: u8) -> std::io::Result<Vec<u8>> {
    let side = |length| u16::try_from(length).map_err(std::io::Error::other);
    let mut file = Vec::new();
    jpeg_encoder::Encoder::new(&mut file, quality)
        .encode(rgba, side(size.width)?, side(size.height)?, jpeg_encoder::ColorType::Rgba)
        .map_err(std::io::Error::other)?;
    Ok(file)
}

/// Encodes straight RGBA as a PNG.
pub fn encode_png(rgba: &[u8], size: PixelSize) -> std::io::Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.width, size.height);
    encoder.set_color(png::ColorType::Rgba);
    // The default makes a screenshot smaller, but can take longer than drawing it did.
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(rgba)?;
    Ok(file)
}
