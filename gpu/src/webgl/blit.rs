//! Copies between textures that also turn, shrink or convert the pixels.

use std::io;

use browserlab_protocol::gpu::webgl::{AlphaChange, Blit, Format};
use wgpu::util::DeviceExt;

use super::{Textures, missing};
use crate::device::Gpu;

pub(super) struct Blitter {
    pipeline: wgpu::RenderPipeline,
}

impl Blitter {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self { pipeline: gpu.create_cover_pipeline(include_str!("blit.wgsl"), None) }
    }

    pub(super) fn blit(&self, gpu: &Gpu, textures: &Textures, blit: &Blit) -> io::Result<()> {
        let texture = |id| textures.get(&id).ok_or_else(|| missing(id));
        let (source, target) = (texture(blit.from.0)?, texture(blit.to.0)?);
        let floats =
            Vec::from_iter(uniforms(blit, source).into_iter().flatten().flat_map(f32::to_ne_bytes));
        let uniforms = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &floats,
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let is_scaled = blit.from.1.size != blit.to.1.size;
        let filter = if is_scaled { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        let bindings = gpu.bind_image(&self.pipeline, &uniforms, source, filter);
        gpu.cover(&self.pipeline, &bindings, target, blit.to.1);
        Ok(())
    }
}

fn uniforms(blit: &Blit, source: &wgpu::Texture) -> [[f32; 4]; 7] {
    let (from, to) = (blit.from.1, blit.to.1);
    let axis = |[from, length, whole]: [u32; 3], [to, to_length]: [u32; 2], flips: bool| {
        let (start, length) =
            if flips { (from + length, -(length as f32)) } else { (from, length as f32) };
        let scale = length / to_length as f32 / whole as f32;
        (scale, start as f32 / whole as f32 - to as f32 * scale)
    };
    let x = axis([from.x, from.size.width, source.width()], [to.x, to.size.width], false);
    let y = axis([from.y, from.size.height, source.height()], [to.y, to.size.height], blit.flips);
    let power = match blit.alpha {
        AlphaChange::Keep => 0.0,
        AlphaChange::Multiply => 1.0,
        AlphaChange::Divide => -1.0,
    };
    let (none, opaque) = ([0.0; 4], [0.0, 0.0, 0.0, 1.0]);
    let [red, green, blue] = match blit.format {
        Format::Alpha => [none; 3],
        Format::Luminance | Format::LuminanceAlpha => [[1.0, 1.0, 1.0, 0.0], none, none],
        Format::Rgb | Format::Rgba => {
            [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]
        }
    };
    let (alpha, constant) = if blit.format.has_alpha() { (opaque, none) } else { (none, opaque) };
    [[x.0, y.0, x.1, y.1], [power; 4], red, green, blue, alpha, constant]
}
