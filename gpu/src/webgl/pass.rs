//! The calls that draw into one target, collected until they can go to the GPU as one pass.

use std::collections::HashMap;

use browserlab_protocol::gpu::webgl::{Clear, Draw, Target};
use browserlab_raster::{PixelRect, PixelSize};
use browserlab_trace::events;
use wgpu::util::DeviceExt;

use super::vertices::Vertices;
use super::{attempt, convert};
use crate::device::Gpu;

const MAX_CALLS: usize = 8192;
const MAX_SCRATCH_BYTES: usize = 32 << 20;
/// No adapter wants more.
const UNIFORM_ALIGNMENT: usize = 256;

pub(super) struct Views {
    pub(super) size: PixelSize,
    pub(super) color: wgpu::TextureView,
    pub(super) multisampled: Option<wgpu::TextureView>,
    pub(super) depth_stencil: Option<wgpu::TextureView>,
}

pub(super) struct Pass {
    pub(super) target: Target,
    views: Views,
    /// What the attachments are cleared to as the pass begins.
    color: Option<wgpu::Color>,
    depth: Option<f32>,
    stencil: Option<u32>,
    calls: Vec<Call>,
    /// The uniforms of every call, with constant and gathered vertices.
    pub(super) scratch: Vec<u8>,
}

struct Call {
    pipeline: wgpu::RenderPipeline,
    viewport: [f32; 4],
    depth_range: [f32; 2],
    scissor: PixelRect,
    blend_constant: wgpu::Color,
    stencil_reference: u8,
    /// A clear has none.
    inputs: Option<Inputs>,
}

struct Inputs {
    /// Where they are in the scratch buffer, and their length.
    uniforms: (u32, u64),
    textures: wgpu::BindGroup,
    vertices: Vertices,
}

impl Pass {
    pub(super) fn new(target: Target, views: Views) -> Self {
        let (color, depth, stencil, calls, scratch) = Default::default();
        Self { target, views, color, depth, stencil, calls, scratch }
    }

    pub(super) fn is_full(&self) -> bool {
        self.calls.len() >= MAX_CALLS || self.scratch.len() >= MAX_SCRATCH_BYTES
    }

    /// wgpu clears only whole attachments, and only at the start. Anything else is drawn.
    pub(super) fn clear(
        &mut self,
        clear: &Clear,
        pipeline: impl FnOnce() -> Option<wgpu::RenderPipeline>,
    ) {
        let is_whole = clear.scissor.size == self.views.size
            && clear.color.is_none_or(|(_, mask)| mask == [true; 4])
            && clear.stencil.is_none_or(|(_, mask)| mask == u8::MAX);
        let color = clear.color.map(|(color, _)| convert::color(color));
        if is_whole && self.calls.is_empty() {
            self.color = color.or(self.color);
            self.depth = clear.depth.or(self.depth);
            self.stencil = clear.stencil.map(|(value, _)| value.into()).or(self.stencil);
            return;
        }
        let PixelSize { width, height } = self.views.size;
        self.calls.extend(pipeline().map(|pipeline| Call {
            pipeline,
            viewport: [0.0, 0.0, width as f32, height as f32],
            depth_range: [clear.depth.unwrap_or(0.0); 2],
            scissor: clear.scissor,
            blend_constant: color.unwrap_or_default(),
            stencil_reference: clear.stencil.map_or(0, |(value, _)| value),
            inputs: None,
        }));
    }

    pub(super) fn draw(
        &mut self,
        draw: &Draw,
        pipeline: wgpu::RenderPipeline,
        textures: wgpu::BindGroup,
        vertices: Vertices,
    ) {
        let start = self.scratch.len().next_multiple_of(UNIFORM_ALIGNMENT);
        self.scratch.resize(start, 0);
        self.scratch.extend(&draw.uniforms);
        let uniforms = (start as u32, draw.uniforms.len() as u64);
        self.calls.push(Call {
            pipeline,
            viewport: draw.viewport,
            depth_range: draw.depth_range,
            scissor: draw.scissor,
            blend_constant: convert::blend_constant(draw.state.blend, draw.blend_color),
            stencil_reference: draw.stencil_reference,
            inputs: Some(Inputs { uniforms, textures, vertices }),
        });
    }

    pub(super) fn submit(self, gpu: &Gpu, uniform_layout: &wgpu::BindGroupLayout) {
        let _span = events::DrawWebGl { calls: self.calls.len() }.begin();
        attempt(gpu, || {
            let scratch = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: &self.scratch,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::VERTEX,
            });
            let mut uniforms = HashMap::new();
            for inputs in self.calls.iter().filter_map(|call| call.inputs.as_ref()) {
                uniforms.entry(inputs.uniforms.1).or_insert_with_key(|length| {
                    let size = wgpu::BufferSize::new(*length);
                    let binding = wgpu::BufferBinding { buffer: &scratch, offset: 0, size };
                    gpu.bind(uniform_layout, [wgpu::BindingResource::Buffer(binding)])
                });
            }
            gpu.submit(|encoder| {
                let mut pass = self.begin(encoder);
                self.calls.iter().for_each(|call| call.record(&mut pass, &scratch, &uniforms));
                // On OpenGL, wgpu resolves only the samples inside the last scissor.
                pass.set_scissor_rect(0, 0, self.views.size.width, self.views.size.height);
            });
        });
    }

    fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let Views { color, multisampled, depth_stencil, .. } = &self.views;
        let attachment = wgpu::RenderPassColorAttachment {
            view: multisampled.as_ref().unwrap_or(color),
            depth_slice: None,
            resolve_target: multisampled.as_ref().and(Some(color)),
            ops: operations(self.color),
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            depth_stencil_attachment: depth_stencil
                .as_ref()
                .map(|view| depth_attachment(view, self.depth, self.stencil)),
            ..Default::default()
        })
    }
}

impl Call {
    fn record(
        &self,
        pass: &mut wgpu::RenderPass,
        scratch: &wgpu::Buffer,
        uniforms: &HashMap<u64, wgpu::BindGroup>,
    ) {
        let ([x, y, width, height], [near, far]) = (self.viewport, self.depth_range);
        let scissor = self.scissor;
        pass.set_pipeline(&self.pipeline);
        pass.set_viewport(x, y, width, height, near, far);
        pass.set_scissor_rect(scissor.x, scissor.y, scissor.size.width, scissor.size.height);
        pass.set_blend_constant(self.blend_constant);
        pass.set_stencil_reference(self.stencil_reference.into());
        let Some(Inputs { uniforms: (offset, length), textures, vertices }) = &self.inputs else {
            return pass.draw(0..3, 0..1);
        };
        pass.set_bind_group(0, uniforms.get(length), &[*offset]);
        pass.set_bind_group(1, textures, &[]);
        for (slot, (buffer, offset)) in (0..).zip(&vertices.buffers) {
            pass.set_vertex_buffer(slot, buffer.as_ref().unwrap_or(scratch).slice(offset..));
        }
        for (range, instances) in vertices.draws.iter().cloned() {
            match &vertices.indices {
                Some((buffer, format)) => {
                    pass.set_index_buffer(buffer.slice(..), *format);
                    pass.draw_indexed(range, 0, instances);
                }
                None => pass.draw(range, instances),
            }
        }
    }
}

fn operations<T>(clear: Option<T>) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
        store: wgpu::StoreOp::Store,
    }
}

pub(super) fn depth_attachment(
    view: &wgpu::TextureView,
    depth: Option<f32>,
    stencil: Option<u32>,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(operations(depth)),
        stencil_ops: Some(operations(stencil)),
    }
}
