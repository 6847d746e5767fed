//! Textures that are needed for a moment only, such as a group's surface.

use browserlab_raster::PixelSize;

use crate::device::{self, Gpu};

/// Spare textures beyond either of these are freed, oldest first.
const MAX_SPARE_COUNT: usize = 64;
const MAX_SPARE_BYTES: usize = 64 << 20;

/// Each frame wants much the same sizes as the one before, so they are kept for it.
#[derive(Default)]
pub(crate) struct SurfacePool(Vec<wgpu::Texture>);

impl SurfacePool {
    /// A texture with any pixels in it.
    pub(crate) fn take(&mut self, gpu: &Gpu, size: PixelSize) -> wgpu::Texture {
        match self.0.iter().rposition(|spare| device::size_of(spare) == size) {
            Some(position) => self.0.remove(position),
            None => gpu.create_texture(size),
        }
    }

    /// No command that comes after this may read `texture`.
    pub(crate) fn give_back(&mut self, texture: wgpu::Texture) {
        self.0.push(texture);
        let bytes = |all: &[wgpu::Texture]| -> usize {
            all.iter().map(|texture| device::size_of(texture).bytes()).sum()
        };
        while self.0.len() > MAX_SPARE_COUNT || bytes(&self.0) > MAX_SPARE_BYTES {
            self.0.remove(0);
        }
    }
}
