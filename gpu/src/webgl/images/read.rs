//! From an image to shared memory, which blocks, or to a pixel pack buffer, which does not.

use std::io;

use browserlab_protocol::gpu::webgl::{Aspect, ObjectId, Read, Rows, TextureKind};
use browserlab_raster::PixelRect;
use browserlab_trace::Timestamp;

use super::Images;
use super::image::Layer;
use super::texels::Conversion;
use crate::device::{self, Gpu};
use crate::readback::{self, Readback};
use crate::webgl::attempt;
use crate::webgl::buffers::{Buffers, create_staging};

impl Images {
    /// Returns when the GPU's part ended. An image that the driver had no memory for reads as zeros.
    pub(crate) fn read(
        &mut self,
        gpu: &Gpu,
        readback: &mut Readback,
        read: Read,
        out: &mut [u8],
    ) -> io::Result<Timestamp> {
        let layer = self.get(read.from.image)?.layer(read.from.layer);
        let conversion = Conversion::for_read(&read);
        let mapped = attempt(gpu, || {
            let (layer, rect) = self.readable(gpu, layer, read.rect);
            let convert = |from: &[u8], to: &mut [u8]| conversion.convert(from, to);
            readback.read_with(gpu, layer.at(rect), rect.size, out, convert)
        });
        mapped.unwrap_or_else(|| {
            out.fill(0);
            Ok(Timestamp::now())
        })
    }

    /// Has the GPU copy the pixels to a staging buffer. They reach `rows` of the page's buffer when
    /// that is next used.
    pub(super) fn read_to_buffer(
        &mut self,
        gpu: &Gpu,
        read: Read,
        buffers: &mut Buffers,
        id: ObjectId,
        rows: Rows,
    ) -> io::Result<()> {
        let layer = self.get(read.from.image)?.layer(read.from.layer);
        let stride = readback::padded_row_bytes(&layer.image.texture, read.rect.size);
        let staging = attempt(gpu, || {
            let (layer, rect) = self.readable(gpu, layer, read.rect);
            let staging = create_staging(gpu, stride as u64 * u64::from(rect.size.height));
            gpu.submit(|encoder| {
                let to =
                    wgpu::TexelCopyBufferInfo { buffer: &staging, layout: device::rows_of(stride) };
                encoder.copy_texture_to_buffer(layer.at(rect), to, device::extent(rect.size));
            });
            staging
        });
        let Some(staging) = staging else { return Ok(()) };
        let conversion = Conversion::for_read(&read);
        let row_bytes = read.rect.size.width as usize * read.layout.bytes();
        buffers.fill_later(id, staging, move |mapped, whole| {
            for (row, from) in (0..).zip(mapped.chunks(stride)) {
                let rest = whole.get_mut(rows.start(0, row)..);
                if let Some(to) = rest.and_then(|rest| rest.get_mut(..row_bytes)) {
                    conversion.convert(from, to);
                }
            }
        })
    }

    /// On OpenGL, wgpu reads back only planes.
    fn readable(&mut self, gpu: &Gpu, layer: Layer, rect: PixelRect) -> (Layer, PixelRect) {
        if !gpu.is_opengl || layer.image.kind == TextureKind::Plane {
            return (layer, rect);
        }
        (self.blitter.extract(gpu, &layer, rect, Aspect::Color), rect.size.bounds())
    }
}
