//! The old pixels under a shape, for a mode such as `multiply` that a shader must work out.
//!
//! A shader cannot read the texture that it draws into. So before a render pass, the pixels under
//! each of its shapes are copied, side by side, into another. Shapes that do not overlap can share
//! a pass.

use browserlab_raster::{PixelRect, PixelSize};

use crate::device::{self, Gpu};

const MIN_SIZE: PixelSize = PixelSize { width: 1024, height: 128 };
/// Each new shape is compared with all that share its pass.
const MAX_PER_PASS: usize = 64;
/// A larger texture is not kept for the next display list.
const MAX_KEPT_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Backdrops {
    texture: Option<wgpu::Texture>,
    /// For the next pass: each area of the target, and its place in the texture.
    copies: Vec<(PixelRect, PixelRect)>,
}

impl Backdrops {
    pub(super) fn texture(&self) -> Option<&wgpu::Texture> {
        self.texture.as_ref()
    }

    /// Begins the copies for a new pass with `area`, and returns its place.
    pub(super) fn begin(&mut self, gpu: &Gpu, area: PixelRect) -> PixelRect {
        let (place, old) = (area.size.bounds(), self.texture.as_ref().map(device::size_of));
        if old.is_none_or(|old| old.bounds().union(place).size != old) {
            self.texture = Some(gpu.create_texture(MIN_SIZE.bounds().union(place).size));
        }
        self.copies = vec![(area, place)];
        place
    }

    /// Adds `area` to them, unless there are none, it overlaps one, or there is no room.
    pub(super) fn join(&mut self, area: PixelRect) -> Option<PixelRect> {
        let (_, last) = self.copies.last()?;
        let place = PixelRect { x: last.x + last.size.width, y: 0, size: area.size };
        let room = device::size_of(self.texture.as_ref()?).bounds();
        let fits = self.copies.len() < MAX_PER_PASS && room.union(place) == room;
        if !fits || self.copies.iter().any(|(other, _)| other.intersect(area).is_some()) {
            return None;
        }
        self.copies.push((area, place));
        Some(place)
    }

    pub(super) fn encode(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::Texture) {
        let Some(texture) = &self.texture else { return };
        for (area, place) in self.copies.drain(..) {
            let (from, to) = (device::at(target, area), device::at(texture, place));
            encoder.copy_texture_to_texture(from, to, device::extent(area.size));
        }
    }

    pub(super) fn trim(&mut self) {
        self.texture.take_if(|texture| device::size_of(texture).bytes() > MAX_KEPT_BYTES);
    }
}
