//! From a frame on the GPU to a file for the client.

use std::io;

use browserlab_frame::canvas::DrawingBuffer;
use browserlab_protocol::remote::Fidelity;
use browserlab_raster::{Bitmap, PixelSize, encode_jpeg_in_bands, encode_png, premultiply};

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
        let size = buffer.size();
        if self.frame.size() != size {
            self.frame = Bitmap::new(size);
        }
        let mut rows = self.frame.bytes_mut().rchunks_mut(size.row_bytes());
        let mut strips = buffer.read();
        while let Some((_, pixels)) = strips.receive() {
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
        let keeps_alpha = fidelity == Fidelity::Lossless;
        let encode = |straight: &[u8]| match fidelity {
            Fidelity::Lossy(quality) => encode_jpeg_in_bands(straight, size, quality),
            Fidelity::Lossless => encode_png(straight, size),
        };
        if common_bits >> 24 == 0xff {
            return encode(pixels);
        }
        // A JPEG has no alpha. Nor can a PNG hold a colour above its alpha, which adds light to what
        // is behind it. Such pixels get the colour that would show through.
        let mut picture = self.frame.clone();
        for [colors @ .., alpha] in picture.bytes_mut().as_chunks_mut::<4>().0 {
            if !keeps_alpha || colors.iter().any(|color| color > alpha) {
                for (color, behind) in colors.iter_mut().zip(self.background) {
                    let showing = (u16::from(behind) * u16::from(u8::MAX - *alpha) + 127) / 255;
                    *color = color.saturating_add(showing as u8);
                }
                *alpha = u8::MAX;
            }
        }
        encode(if keeps_alpha { picture.unpremultiplied() } else { picture }.bytes())
    }
}
