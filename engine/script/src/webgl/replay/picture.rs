//! From the last frame on the GPU to a file for the client.

use std::io;
use std::time::Instant;

use browserlab_protocol::remote::{Fidelity, Replayed};
use browserlab_raster::{Encoding, Kernel};

use crate::canvas::Texture;

pub(super) struct Camera {
    background: [u8; 3],
    /// Kept between pictures, since new pages would have to be faulted in.
    pixels: Vec<u8>,
}

impl Camera {
    pub(super) fn new(background: [u8; 3]) -> Self {
        Self { background, pixels: Vec::new() }
    }

    /// Adds a picture of `frame` to `replayed`, with what it took.
    pub(super) fn take(
        &mut self,
        frame: &Texture,
        fidelity: Fidelity,
        replayed: &mut Replayed,
    ) -> io::Result<()> {
        let (start, size) = (Instant::now(), frame.size());
        self.pixels.resize(size.bytes(), 0);
        let mut strips = frame.read(size.bounds());
        while let Some((strip, from)) = strips.next() {
            let to = &mut self.pixels[strip.byte_offset(size.row_bytes())..][..from.len()];
            match fidelity {
                Fidelity::Lossy(_) => lay_over(self.background, from, to),
                Fidelity::Lossless => Kernel::fastest().unpremultiply(from, to),
            }
        }
        replayed.readback = start.elapsed();

        let encoding = match fidelity {
            Fidelity::Lossy(quality) => Encoding::Jpeg(quality),
            Fidelity::Lossless => Encoding::QuickPng,
        };
        replayed.picture = Some(encoding.encode(&self.pixels, size)?);
        replayed.encode = start.elapsed() - replayed.readback;
        Ok(())
    }
}

/// A JPEG has no alpha, so it gets the colour that would show through.
fn lay_over(background: [u8; 3], premultiplied: &[u8], to: &mut [u8]) {
    to.copy_from_slice(premultiplied);
    for row in to.as_chunks_mut::<4>().0.chunks_mut(64) {
        if row.iter().fold(u8::MAX, |all, pixel| all & pixel[3]) == u8::MAX {
            continue;
        }
        for [colors @ .., alpha] in row {
            for (color, behind) in colors.iter_mut().zip(background) {
                let showing = u16::from(behind) * u16::from(u8::MAX - *alpha) / 255;
                *color = color.saturating_add(showing as u8);
            }
        }
    }
}
