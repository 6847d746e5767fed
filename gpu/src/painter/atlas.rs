//! Many small images in one texture, so that one draw call can use them all.
//!
//! They stand side by side on shelves. Nothing is ever taken out: when the atlas is full, the
//! quads that use it are submitted, and it starts afresh.

use browserlab_raster::{PixelRect, PixelSize};

use crate::device::{self, Gpu};

pub(super) struct Atlas {
    pub(super) texture: wgpu::Texture,
    texel_bytes: usize,
    /// The texels are gathered here, and go to the GPU together.
    bytes: Vec<u8>,
    /// The free part of the newest shelf of each height.
    shelves: Vec<PixelRect>,
    used_rows: u32,
    /// Around what the texture does not have yet.
    changed: Option<PixelRect>,
}

impl Atlas {
    pub(super) fn new(gpu: &Gpu, size: PixelSize, format: wgpu::TextureFormat) -> Self {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("atlas"),
            size: device::extent(size),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let texel_bytes = usize::from(format.components());
        let bytes = vec![0; size.area() as usize * texel_bytes];
        Self { texture, texel_bytes, bytes, shelves: Vec::new(), used_rows: 0, changed: None }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.used_rows == 0
    }

    pub(super) fn clear(&mut self) {
        self.shelves.clear();
        (self.used_rows, self.changed) = (0, None);
    }

    /// Stores an image of `size`, which is no wider than the atlas. `None` if there is no room.
    pub(super) fn insert(&mut self, size: PixelSize, texels: &[u8]) -> Option<PixelRect> {
        let place = self.allocate(size)?;
        let (start, stride) = (self.offset_of(place), self.stride());
        let rows = texels.chunks_exact(size.width as usize * self.texel_bytes);
        for (to, from) in self.bytes[start..].chunks_mut(stride).zip(rows) {
            to[..from.len()].copy_from_slice(from);
        }
        self.changed = Some(self.changed.map_or(place, |changed| changed.union(place)));
        Some(place)
    }

    fn allocate(&mut self, size: PixelSize) -> Option<PixelRect> {
        // Few heights make for few shelves that are half empty: 4, 6, 8, 12, 16, 24 and so on.
        let height = size.height.next_multiple_of((size.height.next_power_of_two() / 4).max(1));
        let suits = |free: &PixelRect| free.size.height == height && free.size.width >= size.width;
        let index = self.shelves.iter().position(suits).or_else(|| self.add_shelf(height))?;
        let free = &mut self.shelves[index];
        let place = PixelRect { size, ..*free };
        free.x += size.width;
        free.size.width -= size.width;
        Some(place)
    }

    fn add_shelf(&mut self, height: u32) -> Option<usize> {
        if self.used_rows + height > self.texture.height() {
            return None;
        }
        let size = PixelSize::new(self.texture.width(), height);
        self.shelves.retain(|free| free.size.height != height);
        self.shelves.push(PixelRect { x: 0, y: self.used_rows, size });
        self.used_rows += height;
        Some(self.shelves.len() - 1)
    }

    /// Has the texture brought up to date before the next submission. Returns the bytes that takes.
    pub(super) fn upload(&mut self, gpu: &Gpu) -> usize {
        let Some(changed) = self.changed.take() else { return 0 };
        gpu.queue.write_texture(
            device::at(&self.texture, changed),
            &self.bytes[self.offset_of(changed)..],
            device::rows_of(self.stride()),
            device::extent(changed.size),
        );
        changed.size.area() as usize * self.texel_bytes
    }

    fn stride(&self) -> usize {
        self.texture.width() as usize * self.texel_bytes
    }

    fn offset_of(&self, place: PixelRect) -> usize {
        place.y as usize * self.stride() + place.x as usize * self.texel_bytes
    }
}
