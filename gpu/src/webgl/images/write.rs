//! From pixels in shared memory or in a buffer to an image.

use std::io;

use browserlab_protocol::gpu::webgl::{Aspect, DataType, Format, Rows, Write};
use browserlab_raster::{PixelRect, PixelSize};
use browserlab_trace::events;

use super::Images;
use super::blit::Copying;
use super::image::{Image, Layer};
use super::texels::{self, Conversion};
use crate::device::Gpu;
use crate::missing;
use crate::webgl::attempt;

/// wgpu copies what is written to staging memory, and keeps that until the GPU is done with it. So
/// a large image is written in strips, with a wait after so many bytes.
const STRIP_BYTES: usize = 1 << 20;
const MAX_STAGED_BYTES: usize = 8 << 20;
/// Even the smallest write takes a staging buffer.
const MIN_STAGED_BYTES: usize = 16 << 10;

impl Images {
    pub(super) fn write(
        &mut self,
        gpu: &Gpu,
        write: &Write,
        bytes: &[u8],
        rows: Rows,
    ) -> io::Result<()> {
        let (image, rect) = (self.get(write.image)?.clone(), write.rect);
        let row_bytes = rect.size.width as usize * write.layout.bytes();
        let total = row_bytes * rect.size.height as usize * write.layers.len();
        let _span = events::WritePixels { bytes: total }.begin();
        let conversion = Conversion::for_write(write, image.format);
        let stored_row_bytes = rect.size.width as usize * image.format.stored().bytes();
        let strip_rows = (STRIP_BYTES / stored_row_bytes.max(1)).max(1);
        let mut converted = Vec::new();
        for (nth, index) in (0..).zip(write.layers.clone()) {
            let layer = image.layer(index);
            for strip in rect.strips(strip_rows * rect.size.row_bytes()) {
                let (first, height) = (strip.y - rect.y, strip.size.height);
                let end = rows.start(nth, first + height - 1).saturating_add(row_bytes);
                let given = bytes.get(rows.start(nth, first)..end).ok_or_else(|| missing(rows))?;
                let given_rows = given.chunks(rows.stride.max(1)).map(|row| &row[..row_bytes]);
                attempt(gpu, || {
                    if !image.format.is_color() {
                        self.write_depths(gpu, &layer, strip, write.layout.kind, given_rows);
                    } else if conversion.changes_nothing() {
                        layer.write(gpu, strip, given, rows.stride);
                    } else {
                        converted.resize(stored_row_bytes * height as usize, 0);
                        for (from, to) in given_rows.zip(converted.chunks_mut(stored_row_bytes)) {
                            conversion.convert(from, to);
                        }
                        layer.write(gpu, strip, &converted, stored_row_bytes);
                    }
                });
                self.note_staged(gpu, stored_row_bytes * height as usize)?;
            }
        }
        Ok(())
    }

    fn note_staged(&mut self, gpu: &Gpu, bytes: usize) -> io::Result<()> {
        self.staged_bytes += bytes.max(MIN_STAGED_BYTES);
        if self.staged_bytes < MAX_STAGED_BYTES {
            return Ok(());
        }
        self.staged_bytes = 0;
        attempt(gpu, || gpu.queue.submit([]));
        gpu.wait()
    }

    /// wgpu cannot copy into most formats of depth. So the numbers go into colours, and are drawn.
    fn write_depths<'a>(
        &mut self,
        gpu: &Gpu,
        layer: &Layer,
        rect: PixelRect,
        kind: DataType,
        rows: impl Iterator<Item = &'a [u8]>,
    ) {
        let (mut depths, mut stencil) = (Vec::new(), Vec::new());
        for pixel in rows.flat_map(|row| row.chunks(kind.bytes())) {
            let (depth, value) = texels::depth_and_stencil(kind, pixel);
            depths.extend(depth.to_ne_bytes());
            stencil.push(value);
        }
        let mut draw = |format: Format, texels: &[u8], aspect| {
            let size @ PixelSize { height, .. } = rect.size;
            let colors = Image::temporary(gpu, size, format);
            colors.write(gpu, size.bounds(), texels, texels.len() / height as usize);
            self.blitter.run(gpu, &colors, layer, Copying::copy([0, 0], rect, aspect));
        };
        draw(Format::R32F, &depths, Aspect::Depth);
        if layer.image.format.has_stencil() {
            draw(Format::R8Ui, &stencil, Aspect::Stencil);
        }
    }
}
