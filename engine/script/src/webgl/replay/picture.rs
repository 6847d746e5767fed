//! From a frame on the GPU to a file for the client.

use std::io;

use browserlab_protocol::remote::Fidelity;
use browserlab_raster::{Bitmap, Encoding, PixelSize, premultiply};

use crate::webgl::DrawingBuffer;

/// The last frame. Its PNG at rest needs no second readback.
pub(super) struct Film {
    background: [u8; 3],
    frame: Bitmap,
}

impl Film {
    pub(super) fn new(background: [u8; 3]) -> Self {
        Self { background, frame: Bitmap::new(PixelSize::new(1, 1)) }
    }

    /// GL's rows are upside down. Turning them during this copy saves a pass on the GPU.
    pub(super) fn expose(&mut self, buffer: &DrawingBuffer) {
        let (texture, size) = (buffer.surface().color, buffer.size());
        if self.frame.size() != size {
            self.frame = Bitmap::new(size);
        }
        let mut rows = self.frame.bytes_mut().rchunks_mut(size.row_bytes());
        let mut strips = texture.read(size.bounds());
        while let Some((_, pixels)) = strips.next() {
            for (from, to) in pixels.chunks(size.row_bytes()).zip(&mut rows) {
                to.copy_from_slice(from);
                if buffer.is_straight() {
                    premultiply(to);
                }
            }
        }
    }

    pub(super) fn develop(&self, fidelity: Fidelity) -> io::Result<Vec<u8>> {
        let (pixels, size) = (self.frame.bytes(), self.frame.size());
        let common_bits = pixels
            .as_chunks()
            .0
            .iter()
            .fold(u32::MAX, |all, pixel| all & u32::from_le_bytes(*pixel));
        match fidelity {
            Fidelity::Lossless => {
                Encoding::QuickPng.encode(self.frame.unpremultiplied().bytes(), size)
            }
            Fidelity::Lossy(quality) if common_bits >> 24 == 0xff => {
                Encoding::Jpeg(quality).encode(pixels, size)
            }
            Fidelity::Lossy(quality) => {
                Encoding::Jpeg(quality).encode(&self.over_background(), size)
            }
        }
    }

    /// A JPEG has no alpha, so it gets the colour that would show through.
    fn over_background(&self) -> Vec<u8> {
        let mut pixels = self.frame.bytes().to_vec();
        for [colors @ .., alpha] in pixels.as_chunks_mut::<4>().0 {
            for (color, behind) in colors.iter_mut().zip(self.background) {
                let showing = u16::from(behind) * u16::from(u8::MAX - *alpha) / 255;
                *color = color.saturating_add(showing as u8);
            }
        }
        pixels
    }
}
