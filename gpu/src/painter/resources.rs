//! The textures, buffers and pipelines that every display list uses.

use std::collections::HashMap;

use browserlab_raster::{PixelSize, PlacedMask};
use wgpu::util::DeviceExt;

use super::atlas::Atlas;
use super::backdrop::Backdrops;
use super::brush::Texels;
use super::pipelines::Variant;
use crate::bindings::{SAMPLER, TEXTURE, bilinear_sampler, fragment_layout, pipeline_layout};
use crate::device::{self, Gpu};
use crate::filters::FilterShader;
use crate::surfaces::SurfacePool;

/// No mask is wider or taller than this, so each fits in an empty atlas.
pub(super) const MAX_MASK_SIDE: u32 = PlacedMask::MAX_SIDE;
pub(super) const MASK_ATLAS_SIDE: u32 = 2 * MAX_MASK_SIDE;
const RAMP_ATLAS_SIZE: PixelSize = PixelSize { width: 4096, height: 64 };
/// The quads are submitted when their vertices fill this much.
pub(super) const VERTEX_BYTES: usize = 1 << 20;
/// Indices have 16 bits.
pub(super) const MAX_QUADS_PER_CALL: u32 = 8192;
/// A quad's two triangles, from its corners in reading order.
pub(super) const QUAD_INDICES: [u16; 6] = [0, 1, 2, 2, 1, 3];

pub(super) struct Resources {
    /// The coverage of glyphs and paths.
    pub(super) masks: Atlas,
    /// The colours of gradients.
    pub(super) ramps: Atlas,
    pub(super) backdrops: Backdrops,
    pub(super) layers: SurfacePool,
    /// Four for each quad. One instance for each would take less memory, but GPUs, and software
    /// adapters above all, are slow at instances this small.
    pub(super) vertices: Vec<u8>,
    pub(super) vertex_buffer: wgpu::Buffer,
    pub(super) index_buffer: wgpu::Buffer,
    /// Made on first use.
    pub(super) filters: Option<FilterShader>,
    /// By whether they repeat, and then by whether they filter.
    samplers: [[wgpu::Sampler; 2]; 2],
    bindings_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    pipelines: HashMap<Variant, wgpu::RenderPipeline>,
}

impl Resources {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let masks = PixelSize::new(MASK_ATLAS_SIDE, MASK_ATLAS_SIDE);
        let width = RAMP_ATLAS_SIZE.width.min(gpu.max_texture_side());
        let bindings_layout = fragment_layout(gpu, [TEXTURE, TEXTURE, TEXTURE, SAMPLER, SAMPLER]);
        Self {
            masks: Atlas::new(gpu, masks, wgpu::TextureFormat::R8Unorm),
            ramps: Atlas::new(gpu, PixelSize { width, ..RAMP_ATLAS_SIZE }, device::FORMAT),
            backdrops: Backdrops::default(),
            layers: SurfacePool::default(),
            vertices: Vec::new(),
            vertex_buffer: gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("quads"),
                size: VERTEX_BYTES as u64,
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            index_buffer: create_index_buffer(gpu),
            filters: None,
            samplers: [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat]
                .map(|outside| [nearest_sampler(gpu, outside), bilinear_sampler(gpu, outside)]),
            layout: pipeline_layout(gpu, &bindings_layout),
            bindings_layout,
            pipelines: HashMap::new(),
        }
    }

    pub(super) fn pipeline(&mut self, gpu: &Gpu, variant: Variant) -> &wgpu::RenderPipeline {
        self.pipelines.entry(variant).or_insert_with(|| variant.compile(gpu, &self.layout))
    }

    /// The bindings of `paint.wgsl`. The atlas of masks stands in for a texture that is not read.
    pub(super) fn bind(&self, gpu: &Gpu, texels: Option<&Texels>) -> wgpu::BindGroup {
        let textures = [None, texels.map(|texels| &texels.texture), self.backdrops.texture()];
        let views = textures
            .map(|texture| texture.unwrap_or(&self.masks.texture).create_view(&Default::default()));
        let (repeats, smooth) = texels.map_or((false, false), |own| (own.repeats, own.smooth));
        let samplers =
            [&self.samplers[usize::from(repeats)][usize::from(smooth)], &self.samplers[0][0]];
        let resources = views.iter().map(wgpu::BindingResource::TextureView);
        gpu.bind(
            &self.bindings_layout,
            resources.chain(samplers.map(wgpu::BindingResource::Sampler)),
        )
    }

    /// Has what the quads so far need sent before the next submission. Returns its size.
    pub(super) fn upload(&mut self, gpu: &Gpu) -> usize {
        let bytes = self.vertices.len() + self.masks.upload(gpu) + self.ramps.upload(gpu);
        if !self.vertices.is_empty() {
            gpu.queue.write_buffer(&self.vertex_buffer, 0, &self.vertices);
            self.vertices.clear();
        }
        bytes
    }
}

fn nearest_sampler(gpu: &Gpu, outside: wgpu::AddressMode) -> wgpu::Sampler {
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: outside,
        address_mode_v: outside,
        ..Default::default()
    })
}

fn create_index_buffer(gpu: &Gpu) -> wgpu::Buffer {
    let of_quad = |quad: u16| QUAD_INDICES.map(|corner| 4 * quad + corner);
    let indices = (0..MAX_QUADS_PER_CALL as u16).flat_map(of_quad);
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("quads"),
        contents: &Vec::from_iter(indices.flat_map(u16::to_ne_bytes)),
        usage: wgpu::BufferUsages::INDEX,
    })
}
