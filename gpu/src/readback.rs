//! From a texture to shared memory.
//!
//! The CPU cannot see a texture. The GPU must first finish all earlier drawing and copy the pixels
//! to a buffer that can be mapped, and nothing else can happen in this process meanwhile. That
//! wait, and the two extra copies, are why reading an accelerated canvas is slow.

use std::io;

use browserlab_raster::PixelRect;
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
        let bytes = out.len();
        let row_bytes = rect.size.row_bytes();
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let length = stride as u64 * u64::from(rect.size.height);

        let waiting = events::WaitForGpu { bytes: Some(bytes) }.begin();
        let buffer = self.staging(gpu, length);
        gpu.submit(|encoder| {
            let to = wgpu::TexelCopyBufferInfo { buffer, layout: device::rows_of(stride) };
            encoder.copy_texture_to_buffer(
                device::at(texture, rect),
                to,
                device::extent(rect.size),
            );
        });
        // A failure to map shows below, as a range that cannot be had.
        buffer.map_async(wgpu::MapMode::Read, ..length, drop);
        gpu.wait()?;
        let mapped = buffer.get_mapped_range(..length).map_err(io::Error::other)?;
        drop(waiting);
        let mapped_at = Timestamp::now();

        let _copying = events::CopyToSharedMemory { bytes }.begin();
        for (from, to) in mapped.chunks(stride).zip(out.chunks_exact_mut(row_bytes)) {
            to.copy_from_slice(&from[..row_bytes]);
        }
        drop(mapped);
        buffer.unmap();
        Ok(mapped_at)
    }

    fn staging(&mut self, gpu: &Gpu, length: u64) -> &wgpu::Buffer {
        self.staging.take_if(|buffer| buffer.size() < length);
        self.staging.get_or_insert_with(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("readback"),
                size: length,
                usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
                mapped_at_creation: false,
            })
        })
    }
}
