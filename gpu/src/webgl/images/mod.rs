//! WebGL's textures and renderbuffers, and all work on them other than draw calls.
//!
//! GL lets each face and level of a texture be replaced by itself, and wgpu wants them allocated
//! together. So an image starts out alone, and `sampling.rs` moves it in with the others when a
//! shader first needs them as one.

mod blit;
mod clear;
mod cover;
mod image;
mod read;
mod sampling;
mod target;
mod texels;
mod write;

use std::collections::HashMap;
use std::io;

use browserlab_protocol::gpu::Service;
use browserlab_protocol::gpu::webgl::{
    BlitEnd, Capabilities, ImageCommand, ImageShape, ObjectId, PixelSource, Rows,
};

use self::blit::Blitter;
use self::clear::ClearPipelines;
pub(super) use self::clear::DrawnClear;
use self::image::{Image, Layer};
use self::sampling::Samplers;
pub(super) use self::target::{OpenTarget, TargetFormats};
use super::buffers::Buffers;
use super::{Textures, attempt};
use crate::device::Gpu;
use crate::missing;

/// What the device is asked for, where the adapter has it.
pub(crate) const OPTIONAL_FEATURES: wgpu::Features = wgpu::Features::FLOAT32_FILTERABLE
    .union(wgpu::Features::FLOAT32_BLENDABLE)
    .union(wgpu::Features::DEPTH32FLOAT_STENCIL8);

pub(crate) fn capabilities(adapter: &wgpu::Adapter) -> Capabilities {
    let (features, limits) = (adapter.features(), adapter.limits());
    let flags = adapter.get_downlevel_capabilities().flags;
    let renders = |format| {
        let usages = adapter.get_texture_format_features(format).allowed_usages;
        usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
    };
    Capabilities {
        renders_float16: renders(wgpu::TextureFormat::Rgba16Float),
        renders_float32: renders(wgpu::TextureFormat::Rgba32Float),
        filters_float32: features.contains(wgpu::Features::FLOAT32_FILTERABLE),
        blends_float32: features.contains(wgpu::Features::FLOAT32_BLENDABLE),
        has_anisotropy: flags.contains(wgpu::DownlevelFlags::ANISOTROPIC_FILTERING),
        max_volume_side: limits.max_texture_dimension_3d,
        max_layers: limits.max_texture_array_layers,
    }
}

#[derive(Default)]
pub(crate) struct Images {
    all: HashMap<ObjectId, Image>,
    samplers: Samplers,
    blitter: Blitter,
    clears: ClearPipelines,
    /// The bytes of the writes that wait in wgpu for the next submission.
    staged_bytes: usize,
}

impl Images {
    /// Unless it only makes images, the pending pass must have been submitted. Returns whether it
    /// submitted work.
    pub(super) fn run(
        &mut self,
        gpu: &Gpu,
        canvases: &Textures,
        buffers: &mut Buffers,
        service: &Service,
        command: ImageCommand,
    ) -> io::Result<bool> {
        match command {
            ImageCommand::Create(shape, ids) => {
                self.create(gpu, shape, ids);
                return Ok(false);
            }
            ImageCommand::Write(write, source) => {
                let packed = Rows::packed(write.rect.size, write.layout);
                let (bytes, rows) = match &source {
                    PixelSource::Inline(bytes) => (&bytes[..], packed),
                    PixelSource::Shared(range) => (service.upload(range.clone())?, packed),
                    PixelSource::Buffer(id, rows) => (buffers.bytes(gpu, *id)?, *rows),
                };
                self.write(gpu, &write, bytes, rows)?;
                return Ok(false);
            }
            ImageCommand::Blit(blit) => {
                let (from, to) = (self.end(canvases, blit.from)?, self.end(canvases, blit.to)?);
                attempt(gpu, || self.blitter.blit(gpu, &from, &to, &blit));
            }
            ImageCommand::ReadToBuffer(read, id, rows) => {
                self.read_to_buffer(gpu, read, buffers, id, rows)?;
            }
        }
        Ok(true)
    }

    pub(super) fn delete(&mut self, id: ObjectId) {
        if self.all.remove(&id).is_some() {
            self.samplers.forget(id);
        }
    }

    /// If the driver has no memory for them, whatever uses them later is refused too.
    fn create(&mut self, gpu: &Gpu, shape: ImageShape, ids: Vec<ObjectId>) {
        attempt(gpu, || {
            let images = Image::allocate(gpu, shape);
            if !shape.is_overwritten {
                images.iter().for_each(|image| image.initialize(gpu));
            }
            self.all.extend(ids.into_iter().zip(images));
        });
    }

    fn get(&self, id: ObjectId) -> io::Result<&Image> {
        self.all.get(&id).ok_or_else(|| missing(id))
    }

    fn end(&self, canvases: &Textures, end: BlitEnd) -> io::Result<Layer> {
        Ok(match end {
            BlitEnd::Canvas(id) => {
                Image::of_canvas(canvases.get(&id).ok_or_else(|| missing(id))?).layer(0)
            }
            BlitEnd::Image(attachment) => self.get(attachment.image)?.layer(attachment.layer),
        })
    }
}
