//! The picture that experiments draw.

use std::path::Path;
use std::sync::Arc;

use browserlab_raster::{
    BYTES_PER_PIXEL, DecodeOptions, ImageHeader, PixelSize, decode, decode_image, encode_jpeg,
};
use browserlab_session::PageError;
use rayon::prelude::*;

use crate::Error;

/// An image file in memory.
#[derive(Debug, Clone)]
pub struct Picture {
    pub(crate) file: Arc<[u8]>,
    pub(crate) description: String,
}

impl Picture {
    /// The user's own image file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = std::fs::read(path)
            .map_err(|error| Error::bad_input(PageError::unreadable(path, &error)))?;
        let ImageHeader { media_type, size, .. } =
            decode_image(&file).and_then(|_| ImageHeader::read(&file)).map_err(|error| {
                Error::bad_input(format!("cannot use {} as a picture: {error}", path.display()))
            })?;
        let name = path.file_name().unwrap_or_default().display();
        Ok(Self {
            file: file.into(),
            description: format!("{name} ({}x{}, {media_type})", size.width, size.height),
        })
    }

    /// Its size and its pixels, as an encoder takes them.
    pub(crate) fn straight_pixels(&self) -> Result<(PixelSize, Vec<u8>), Error> {
        let options = DecodeOptions { premultiplied: false, applies_profile: true, fonts: None };
        let bitmap = decode(&self.file, options).map_err(Error::bad_input)?.bitmap;
        Ok((bitmap.size(), bitmap.bytes().to_vec()))
    }

    /// A JPEG of soft colour with fine grain. The same size always gives the same file.
    pub(crate) fn generate(size: PixelSize) -> Result<Self, Error> {
        let wave = |length: u32, turns: [f32; 3]| -> Vec<[f32; 3]> {
            let at = |index: u32| {
                turns.map(|turns| {
                    55.0 * (index as f32 / length as f32 * turns * std::f32::consts::TAU).sin()
                })
            };
            (0..length).map(at).collect()
        };
        let (across, down) =
            (wave(size.width, [1.5, 3.5, 8.0]), wave(size.height, [4.5, 1.0, 2.5]));
        let mut pixels = vec![255; size.bytes()];
        pixels.par_chunks_mut(size.row_bytes()).zip(down).enumerate().for_each(
            |(y, (row, down))| {
                let mut random = fastrand::Rng::with_seed(y as u64);
                for (pixel, across) in row.chunks_mut(BYTES_PER_PIXEL).zip(&across) {
                    let grain = 120.0 + 16.0 * random.f32();
                    (0..3).for_each(|channel| {
                        pixel[channel] = (grain + across[channel] + down[channel]) as u8
                    });
                }
            },
        );
        let description = format!("a generated {}x{} JPEG", size.width, size.height);
        Ok(Self { file: encode_jpeg(&pixels, size, 80)?.into(), description })
    }
}
