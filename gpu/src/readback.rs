//! From a texture to shared memory.
//!
//! The CPU cannot see a texture. The GPU must first finish all earlier drawing and copy the pixels
//! to a buffer that can be mapped, and nothing else can happen in this process meanwhile. That
//! wait, and the two extra copies, are why reading an accelerated canvas is slow.

use std::io;

use browserlab_raster::{PixelRect, PixelSize};
use browserlab_trace::{Timestamp, events};

use crate::device::{self, Gpu};

#[derive(Default)]
pub(crate) struct Readback {
    /// Kept between reads: a new buffer would fault in every page again.
    staging: Option<wgpu::Buffer>,
}

impl Readback {
    /// Copies `rect` of `texture` into `out`, and returns when the GPU's part ended.
    pub(crate) fn read(
        &mut self,
        gpu: &Gpu,
        texture: &wgpu::Texture,
        rect: PixelRect,
        out: &mut [u8],
    ) -> io::Result<Timestamp> {
        self.read_with(gpu, device::at(texture, rect), rect.size, out, |from, to| {
            to.copy_from_slice(&from[..to.len()]);
        })
    }

    /// The same for a texture of any format. `convert` gets each padded row, and its place in `out`.
    pub(crate) fn read_with(
        &mut self,
        gpu: &Gpu,
        from: wgpu::TexelCopyTextureInfo,
        size: PixelSize,
        out: &mut [u8],
        mut convert: impl FnMut(&[u8], &mut [u8]),
    ) -> io::Result<Timestamp> {
        let bytes = out.len();
        let stride = padded_row_bytes(from.texture, size);
        let length = stride as u64 * u64::from(size.height);

        let waiting = events::WaitForGpu { bytes: Some(bytes) }.begin();
        let buffer = self.staging(gpu, length);
        gpu.submit(|encoder| {
            let to = wgpu::TexelCopyBufferInfo { buffer, layout: device::rows_of(stride) };
            encoder.copy_texture_to_buffer(from, to, device::extent(size));
        });
        // A failure to map shows below, as a range that cannot be had.
        buffer.map_async(wgpu::MapMode::Read, ..length, drop);
        gpu.wait()?;
        let mapped = buffer.get_mapped_range(..length).map_err(io::Error::other)?;
        drop(waiting);
        let mapped_at = Timestamp::now();

        let _copying = events::CopyToSharedMemory { bytes }.begin();
        let rows = out.chunks_exact_mut(bytes / size.height as usize);
        for (from, to) in mapped.chunks(stride).zip(rows) {
            convert(from, to);
        }
        drop(mapped);
        buffer.unmap();
        Ok(mapped_at)
    }

    fn staging(&mut self, gpu: &Gpu, length: u64) -> &wgpu::Buffer {
        self.staging.take_if(|buffer| buffer.size() < length);
        self.staging.get_or_insert_with(|| create_staging(gpu, length))
    }
}

/// A buffer that the GPU can write, and this process then map.
fn create_staging(gpu: &Gpu, length: u64) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("readback"),
        size: length,
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    })
}

/// The distance between rows of `size` in such a buffer.
pub(crate) fn padded_row_bytes(texture: &wgpu::Texture, size: PixelSize) -> usize {
    let row_bytes = size.width * texture.format().block_copy_size(None).unwrap_or(0);
    row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT) as usize
}
