//! From straight RGBA to a file.

use std::io;

use image::ExtendedColorType;
use image::codecs::bmp::BmpEncoder;

use super::libwebp;
use crate::{BYTES_PER_PIXEL, PixelSize};

/// A format, with its quality from 1 to 100 if it loses detail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// It has no alpha.
    Jpeg(u8),
    /// Compressed as an image editor would, with alpha only if the picture has any.
    Png,
    /// Larger than that, and many times faster to write.
    QuickPng,
    /// Lossy WebP.
    Webp(u8),
    /// Lossless WebP.
    LosslessWebp,
    /// 24 bits deep, so without alpha.
    Bmp,
}

impl Encoding {
    /// Its media type, such as `image/png`.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Jpeg(_) => "image/jpeg",
            Self::Png | Self::QuickPng => "image/png",
            Self::Webp(_) | Self::LosslessWebp => "image/webp",
            Self::Bmp => "image/bmp",
        }
    }

    /// Encodes straight RGBA.
    pub fn encode(self, rgba: &[u8], size: PixelSize) -> io::Result<Vec<u8>> {
        let webp = |quality| {
            libwebp::encode(rgba, size, quality)
                .ok_or_else(|| io::Error::other("a WebP can have at most 16383 px a side"))
        };
        match self {
            Self::Jpeg(quality) => encode_jpeg(rgba, size, quality),
            Self::Png => match rgba.chunks(BYTES_PER_PIXEL).all(|pixel| pixel.ends_with(&[255])) {
                true => png(&without_alpha(rgba), size, png::ColorType::Rgb, Default::default()),
                false => png(rgba, size, png::ColorType::Rgba, Default::default()),
            },
            Self::QuickPng => encode_png(rgba, size),
            Self::Webp(quality) => webp(Some(quality)),
            Self::LosslessWebp => webp(None),
            Self::Bmp => bmp(&without_alpha(rgba), size),
        }
    }
}

/// Encodes straight RGBA as a JPEG of `quality` from 1 to 100. Alpha is ignored. As in Chromium,
/// four pixels share one colour (4:2:0) at any quality but the highest.
pub fn encode_jpeg(rgba: &[u8], size: PixelSize, quality: u8) -> io::Result<Vec<u8>> {
    use jpeg_encoder::SamplingFactor::{F_1_1, F_2_2};
    let side = |length| u16::try_from(length).map_err(io::Error::other);
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, quality);
    encoder.set_sampling_factor(if quality < 100 { F_2_2 } else { F_1_1 });
    encoder
        .encode(rgba, side(size.width)?, side(size.height)?, jpeg_encoder::ColorType::Rgba)
        .map_err(io::Error::other)?;
    Ok(file)
}

/// Encodes straight RGBA as a PNG.
pub fn encode_png(rgba: &[u8], size: PixelSize) -> io::Result<Vec<u8>> {
    // The default makes a screenshot smaller, but can take longer than drawing it did.
    png(rgba, size, png::ColorType::Rgba, png::Compression::Fast)
}

fn png(
    pixels: &[u8],
    size: PixelSize,
    color: png::ColorType,
    compression: png::Compression,
) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.width, size.height);
    encoder.set_color(color);
    encoder.set_compression(compression);
    encoder.write_header()?.write_image_data(pixels)?;
    Ok(file)
}

fn bmp(rgb: &[u8], size: PixelSize) -> io::Result<Vec<u8>> {
    if rgb.len() as u64 != size.area() * 3 {
        return Err(io::Error::other("the pixels do not match the size"));
    }
    let mut file = Vec::new();
    BmpEncoder::new(&mut file)
        .encode(rgb, size.width, size.height, ExtendedColorType::Rgb8)
        .map_err(io::Error::other)?;
    Ok(file)
}

fn without_alpha(rgba: &[u8]) -> Vec<u8> {
    let pixels = rgba.as_chunks().0.iter();
    Vec::from_iter(pixels.map(|&[red, green, blue, _]| [red, green, blue])).into_flattened()
}
