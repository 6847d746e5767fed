//! Making WebGL's images in the GPU process, and sending pixels to them.

use std::sync::{Arc, Mutex};
use std::thread;

use browserlab_protocol::gpu::webgl::{
    Capabilities, GlCommand, ImageCommand, ImageShape, PixelSource, Write,
};
use browserlab_protocol::gpu::{Command, MAX_TRANSFER_BYTES};
use browserlab_raster::{PixelRect, PixelSize};
use browserlab_trace::events;

use super::{Gpu, Resource};
use crate::process::lock;

/// So few pixels go within their command.
const MAX_INLINE_BYTES: usize = 64 << 10;
/// From this size on, a second thread saves more than it takes to start. The two take bands in turn.
const MIN_SHARED_BYTES: usize = 8 << 20;
const BAND_BYTES: usize = 1 << 20;

impl Gpu {
    /// What the adapter can do for WebGL.
    pub fn webgl_capabilities(&self) -> Capabilities {
        self.adapter.webgl
    }

    /// All the levels of the first face, then those of the next.
    pub fn create_images(self: &Arc<Self>, shape: ImageShape) -> Vec<Resource> {
        let images =
            Vec::from_iter(shape.image_bytes().map(|bytes| self.new_resource(bytes as usize)));
        let ids = images.iter().map(Resource::id).collect();
        self.queue_webgl(GlCommand::Image(ImageCommand::Create(shape, ids)));
        images
    }

    /// Copies the pixels once, and does not wait for the GPU process. `start` says where a row of a
    /// layer of the box lies in `bytes`. A row that is not there is zeros.
    pub fn write_image(
        &self,
        write: &Write,
        bytes: &[u8],
        start: impl Fn(u32, u32) -> usize + Sync,
    ) {
        let row_bytes = write.rect.size.width as usize * write.layout.bytes();
        let length_of =
            |part: &Write| row_bytes * part.rect.size.height as usize * part.layers.len();
        let _span = events::UploadImage { bytes: length_of(write) }.begin();
        for part in split(write, row_bytes) {
            let (first_layer, first_row) =
                (part.layers.start - write.layers.start, part.rect.y - write.rect.y);
            let height = part.rect.size.height as usize;
            let start = |row: usize| {
                start(first_layer + (row / height) as u32, first_row + (row % height) as u32)
            };
            let length = length_of(&part);
            let command = |source| GlCommand::Image(ImageCommand::Write(part, source));
            if length <= MAX_INLINE_BYTES {
                let mut pixels = vec![0; length];
                copy_rows(bytes, &mut pixels, row_bytes, start);
                self.queue_webgl(command(PixelSource::Inline(pixels)));
            } else {
                self.or_lose(self.client().transfer(length, |range, space| {
                    copy_in_bands(bytes, space, row_bytes, start);
                    Command::WebGl(command(PixelSource::Shared(range)))
                }));
                self.count_webgl_command();
            }
        }
    }

    /// At the end of a task. If another thread has the link, it is in use anyway.
    pub(super) fn trim_transfer_buffer(&self) {
        if let Ok(mut client) = self.client.try_lock() {
            self.or_lose(client.trim_transfer_buffer());
        }
    }
}

/// Parts that each fit in one transfer: some whole layers, or some rows of one.
fn split(write: &Write, row_bytes: usize) -> Vec<Write> {
    let (rect, most_rows) = (write.rect, (MAX_TRANSFER_BYTES / row_bytes) as u32);
    let most_layers = (most_rows / rect.size.height).max(1);
    let mut parts = Vec::new();
    for first in write.layers.clone().step_by(most_layers as usize) {
        for top in (0..rect.size.height).step_by(most_rows as usize) {
            let size = PixelSize::new(rect.size.width, most_rows.min(rect.size.height - top));
            let layers = first..write.layers.end.min(first + most_layers);
            parts.push(Write {
                rect: PixelRect { y: rect.y + top, size, ..rect },
                layers,
                ..write.clone()
            });
        }
    }
    parts
}

/// One core cannot keep the memory busy, so a large copy is shared with a second thread.
fn copy_in_bands(
    from: &[u8],
    to: &mut [u8],
    row_bytes: usize,
    start: impl Fn(usize) -> usize + Sync,
) {
    if to.len() < MIN_SHARED_BYTES {
        return copy_rows(from, to, row_bytes, start);
    }
    let band_rows = BAND_BYTES.div_ceil(row_bytes);
    let bands = Mutex::new(to.chunks_mut(band_rows * row_bytes).enumerate());
    let next_band = || lock(&bands).next();
    let work = || {
        while let Some((band, rows)) = next_band() {
            copy_rows(from, rows, row_bytes, |row| start(band * band_rows + row));
        }
    };
    thread::scope(|scope| {
        // If no thread can be had, this one takes every band.
        _ = thread::Builder::new().spawn_scoped(scope, work);
        work();
    });
}

/// Fills `to`. Rows that follow each other in `from` take one copy, which is quicker than many.
fn copy_rows(from: &[u8], to: &mut [u8], row_bytes: usize, start: impl Fn(usize) -> usize) {
    let (rows, mut row) = (to.len() / row_bytes, 0);
    while row < rows {
        let first = start(row);
        let follows = |next: &usize| start(*next) == first + (next - row) * row_bytes;
        let count = 1 + (row + 1..rows).take_while(follows).count();
        let run = &mut to[row * row_bytes..][..count * row_bytes];
        match from.get(first..first + run.len()) {
            Some(pixels) => run.copy_from_slice(pixels),
            None => run.fill(0),
        }
        row += count;
    }
}
