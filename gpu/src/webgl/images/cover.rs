//! Pipelines that replace pixels by drawing one triangle over a whole target. Clears and blits use them.

use std::ops::Range;

use browserlab_protocol::gpu::webgl::{
    Compare, Depth, RenderState, SampleType, Stencil, StencilFace, StencilOperation, Winding,
};
use browserlab_raster::PixelRect;

use super::target::TargetFormats;
use crate::device::{COVER, Gpu};
use crate::webgl::buffers::upload;

const TRIANGLE: Range<u32> = 0..3;

/// What is replaced.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Writes {
    pub(super) colors: [bool; 4],
    pub(super) depth: bool,
    /// These bits get those of the stencil reference.
    pub(super) stencil: u8,
}

impl Writes {
    fn state(self) -> RenderState {
        let replace =
            StencilFace { compare: Compare::Always, operations: [StencilOperation::Replace; 3] };
        let stencil = Stencil { faces: [replace; 2], read_mask: u8::MAX, write_mask: self.stencil };
        RenderState {
            blend: None,
            color_mask: self.colors,
            depth: self.depth.then_some(Depth { compare: Compare::Always, writes: true }),
            stencil: (self.stencil != 0).then_some(stencil),
            cull: None,
            front: Winding::Clockwise,
            polygon_offset: (0, 0),
            sample_mask: u8::MAX,
            alpha_to_coverage: false,
        }
    }
}

/// From WGSL whose fragment stage is `paint`. Without a `layout`, wgpu derives one.
pub(super) fn create_pipeline(
    gpu: &Gpu,
    wgsl: &str,
    layout: Option<&wgpu::BindGroupLayout>,
    formats: &TargetFormats,
    writes: Writes,
) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl([COVER, wgsl].concat().into());
    let module =
        &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let layout = layout.map(|layout| {
        gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(layout)],
            ..Default::default()
        })
    });
    let state = writes.state();
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: layout.as_ref(),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("paint"),
            compilation_options: Default::default(),
            targets: &formats.colors(gpu, &state),
        }),
        primitive: Default::default(),
        depth_stencil: formats.depth_stencil(gpu, &state),
        multisample: formats.multisample(&state),
        multiview_mask: None,
        cache: None,
    })
}

/// WGSL's name for one channel.
pub(super) fn scalar(sample_type: SampleType) -> &'static str {
    match sample_type {
        SampleType::Float | SampleType::Shadow => "f32",
        SampleType::Int => "i32",
        SampleType::Uint => "u32",
    }
}

pub(super) fn create_uniforms(gpu: &Gpu, words: &[[u8; 4]]) -> wgpu::Buffer {
    upload(gpu, words.as_flattened(), wgpu::BufferUsages::UNIFORM)
}

pub(super) fn draw(
    pass: &mut wgpu::RenderPass,
    pipeline: &wgpu::RenderPipeline,
    bindings: Option<&wgpu::BindGroup>,
    area: PixelRect,
    stencil_reference: u8,
) {
    pass.set_pipeline(pipeline);
    if bindings.is_some() {
        pass.set_bind_group(0, bindings, &[]);
    }
    pass.set_scissor_rect(area.x, area.y, area.size.width, area.size.height);
    pass.set_stencil_reference(stencil_reference.into());
    pass.draw(TRIANGLE, 0..1);
}
