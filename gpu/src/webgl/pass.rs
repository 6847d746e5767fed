//! The calls that draw into one target, collected until they can go to the GPU as one pass.

use std::collections::HashMap;
use std::ops::Range;

use browserlab_protocol::gpu::webgl::{Clear, Draw, ObjectId, Target};
use browserlab_raster::{PixelRect, PixelSize};
use browserlab_trace::events;

use super::buffers::{Buffers, upload};
use super::occlusion::Occlusion;
use super::vertices::Vertices;
use super::{attempt, convert};
use crate::device::Gpu;

/// A pass that has grown to either of these is submitted, so that a page cannot fill the memory with one.
/// Each call may need a query of its own.
const MAX_CALLS: usize = wgpu::QUERY_SET_MAX_QUERIES as usize;
const MAX_SCRATCH_BYTES: usize = 32 << 20;
/// Each call's uniforms start at a multiple of this. No adapter wants more.
const UNIFORM_ALIGNMENT: usize = 256;
/// The numbers of the bind groups, as `glsl/` writes them into each shader.
const UNIFORM_GROUP: u32 = 0;
const TEXTURE_GROUP: u32 = 1;
/// The vertices of the one triangle that covers the whole target.
const COVERING_TRIANGLE: Range<u32> = 0..3;

pub(super) struct Attachments {
    pub(super) size: PixelSize,
    pub(super) color: wgpu::TextureView,
    pub(super) multisampled: Option<wgpu::TextureView>,
    pub(super) depth_stencil: Option<wgpu::TextureView>,
}

pub(super) struct PendingPass {
    pub(super) target: Target,
    attachments: Attachments,
    /// What the attachments are cleared to as the pass begins.
    clear_color: Option<wgpu::Color>,
    clear_depth: Option<f32>,
    clear_stencil: Option<u32>,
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
    /// A clear has neither of these.
    query: Option<ObjectId>,
    inputs: Option<Inputs>,
}

struct Inputs {
    /// In the scratch buffer.
    uniform_offset: u32,
    uniform_bytes: u64,
    textures: wgpu::BindGroup,
    vertices: Vertices,
}

impl PendingPass {
    pub(super) fn new(target: Target, attachments: Attachments) -> Self {
        Self {
            target,
            attachments,
            clear_color: None,
            clear_depth: None,
            clear_stencil: None,
            calls: Vec::new(),
            scratch: Vec::new(),
        }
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
        let is_whole = clear.scissor.size == self.attachments.size
            && clear.color.is_none_or(|(_, mask)| mask == [true; 4])
            && clear.stencil.is_none_or(|(_, mask)| mask == u8::MAX);
        let color = clear.color.map(|(color, _)| convert::color(color));
        if is_whole && self.calls.is_empty() {
            self.clear_color = color.or(self.clear_color);
            self.clear_depth = clear.depth.or(self.clear_depth);
            self.clear_stencil =
                clear.stencil.map(|(value, _)| value.into()).or(self.clear_stencil);
            return;
        }
        let PixelSize { width, height } = self.attachments.size;
        self.calls.extend(pipeline().map(|pipeline| Call {
            pipeline,
            viewport: [0.0, 0.0, width as f32, height as f32],
            depth_range: [clear.depth.unwrap_or(0.0); 2],
            scissor: clear.scissor,
            blend_constant: color.unwrap_or_default(),
            stencil_reference: clear.stencil.map_or(0, |(value, _)| value),
            query: None,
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
        // Script may change its uniforms before the pass runs, so each call has a copy of its own.
        let start = self.scratch.len().next_multiple_of(UNIFORM_ALIGNMENT);
        self.scratch.resize(start, 0);
        self.scratch.extend(&draw.uniforms);
        let (uniform_offset, uniform_bytes) = (start as u32, draw.uniforms.len() as u64);
        self.calls.push(Call {
            pipeline,
            viewport: draw.viewport,
            depth_range: draw.depth_range,
            scissor: draw.scissor,
            blend_constant: convert::blend_constant(draw.state.blend, draw.blend_color),
            stencil_reference: draw.stencil_reference,
            query: draw.query,
            inputs: Some(Inputs { uniform_offset, uniform_bytes, textures, vertices }),
        });
    }

    pub(super) fn submit(
        self,
        gpu: &Gpu,
        uniform_layout: &wgpu::BindGroupLayout,
        buffers: &mut Buffers,
    ) {
        let _span = events::DrawWebGl { calls: self.calls.len() }.begin();
        attempt(gpu, || {
            use wgpu::BufferUsages as Usage;
            let scratch = upload(gpu, &self.scratch, Usage::UNIFORM | Usage::VERTEX | Usage::INDEX);
            let mut occlusion = Occlusion::new(gpu, self.calls.iter().map(|call| call.query));
            let uniforms = self.bind_uniforms(gpu, uniform_layout, &scratch);
            gpu.submit(|encoder| {
                let mut pass = self.begin(encoder, occlusion.as_ref());
                for call in &self.calls {
                    occlusion.iter_mut().for_each(|all| all.switch_to(gpu, &mut pass, call.query));
                    call.record(&mut pass, &scratch, &uniforms);
                }
                occlusion.iter_mut().for_each(|all| all.switch_to(gpu, &mut pass, None));
                // On OpenGL, wgpu resolves only the samples inside the last scissor.
                pass.set_scissor_rect(
                    0,
                    0,
                    self.attachments.size.width,
                    self.attachments.size.height,
                );
                drop(pass);
                occlusion.iter().for_each(|all| all.resolve(gpu, encoder));
            });
            occlusion.into_iter().for_each(|all| all.deliver(buffers));
        });
    }

    /// One bind group for each size of uniforms. A call picks its own part of `scratch` by an offset.
    fn bind_uniforms(
        &self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        scratch: &wgpu::Buffer,
    ) -> HashMap<u64, wgpu::BindGroup> {
        let mut groups = HashMap::new();
        for inputs in self.calls.iter().filter_map(|call| call.inputs.as_ref()) {
            groups.entry(inputs.uniform_bytes).or_insert_with(|| {
                let size = wgpu::BufferSize::new(inputs.uniform_bytes);
                let binding = wgpu::BufferBinding { buffer: scratch, offset: 0, size };
                gpu.bind(layout, [wgpu::BindingResource::Buffer(binding)])
            });
        }
        groups
    }

    /// With antialiasing, the calls draw into samples, which the end of the pass averages into the colour.
    fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        occlusion: Option<&Occlusion>,
    ) -> wgpu::RenderPass<'a> {
        let Attachments { color, multisampled, depth_stencil, .. } = &self.attachments;
        let attachment = wgpu::RenderPassColorAttachment {
            view: multisampled.as_ref().unwrap_or(color),
            depth_slice: None,
            resolve_target: multisampled.as_ref().and(Some(color)),
            ops: operations(self.clear_color),
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            depth_stencil_attachment: depth_stencil
                .as_ref()
                .map(|view| depth_attachment(view, self.clear_depth, self.clear_stencil)),
            occlusion_query_set: occlusion.map(|occlusion| &occlusion.set),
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
        self.set_state(pass);
        match &self.inputs {
            Some(inputs) => inputs.bind_and_draw(pass, scratch, uniforms),
            None => pass.draw(COVERING_TRIANGLE, 0..1),
        }
    }

    /// The pipeline, and the little state that can change without a new one.
    fn set_state(&self, pass: &mut wgpu::RenderPass) {
        let [x, y, width, height] = self.viewport;
        let [near, far] = self.depth_range;
        let scissor = self.scissor;
        pass.set_pipeline(&self.pipeline);
        pass.set_viewport(x, y, width, height, near, far);
        pass.set_scissor_rect(scissor.x, scissor.y, scissor.size.width, scissor.size.height);
        pass.set_blend_constant(self.blend_constant);
        pass.set_stencil_reference(self.stencil_reference.into());
    }
}

impl Inputs {
    fn bind_and_draw(
        &self,
        pass: &mut wgpu::RenderPass,
        scratch: &wgpu::Buffer,
        uniforms: &HashMap<u64, wgpu::BindGroup>,
    ) {
        pass.set_bind_group(
            UNIFORM_GROUP,
            uniforms.get(&self.uniform_bytes),
            &[self.uniform_offset],
        );
        pass.set_bind_group(TEXTURE_GROUP, &self.textures, &[]);
        self.vertices.bind_and_draw(pass, scratch);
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
