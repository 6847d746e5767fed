//! The calls that draw into one target, collected until they can go to the GPU as one pass.

use std::collections::HashMap;

use browserlab_protocol::gpu::webgl::{Clear, Draw, ObjectId, Target};
use browserlab_raster::PixelRect;
use browserlab_trace::events;

use super::buffers::{Buffers, upload};
use super::images::{DrawnClear, OpenTarget};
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

pub(super) struct PendingPass {
    pub(super) target: Target,
    attachments: OpenTarget,
    steps: Vec<Step>,
    /// The uniforms of every call, with constant and gathered vertices.
    pub(super) scratch: Vec<u8>,
}

enum Step {
    Draw(Call),
    Clear(DrawnClear),
}

impl Step {
    fn call(&self) -> Option<&Call> {
        if let Self::Draw(call) = self { Some(call) } else { None }
    }

    /// What a clear draws counts for none.
    fn query(&self) -> Option<ObjectId> {
        self.call()?.query
    }
}

struct Call {
    pipeline: wgpu::RenderPipeline,
    viewport: [f32; 4],
    depth_range: [f32; 2],
    scissor: PixelRect,
    blend_constant: wgpu::Color,
    stencil_reference: u8,
    query: Option<ObjectId>,
    inputs: Inputs,
}

struct Inputs {
    /// In the scratch buffer.
    uniform_offset: u32,
    uniform_bytes: u64,
    textures: wgpu::BindGroup,
    vertices: Vertices,
}

impl PendingPass {
    pub(super) fn new(target: Target, attachments: OpenTarget) -> Self {
        Self { target, attachments, steps: Vec::new(), scratch: Vec::new() }
    }

    pub(super) fn is_full(&self) -> bool {
        self.steps.len() >= MAX_CALLS || self.scratch.len() >= MAX_SCRATCH_BYTES
    }

    pub(super) fn clear(&mut self, clear: &Clear, drawn: impl FnOnce() -> Option<DrawnClear>) {
        if !(self.steps.is_empty() && self.attachments.clear_at_start(clear)) {
            self.steps.extend(drawn().map(Step::Clear));
        }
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
        self.steps.push(Step::Draw(Call {
            pipeline,
            viewport: draw.viewport,
            depth_range: draw.depth_range,
            scissor: draw.scissor,
            blend_constant: convert::blend_constant(draw.state.blend, draw.blend_color),
            stencil_reference: draw.stencil_reference,
            query: draw.query,
            inputs: Inputs { uniform_offset, uniform_bytes, textures, vertices },
        }));
    }

    pub(super) fn submit(
        self,
        gpu: &Gpu,
        uniform_layout: &wgpu::BindGroupLayout,
        buffers: &mut Buffers,
    ) {
        let _span = events::DrawWebGl { calls: self.steps.len() }.begin();
        attempt(gpu, || {
            use wgpu::BufferUsages as Usage;
            let scratch = upload(gpu, &self.scratch, Usage::UNIFORM | Usage::VERTEX | Usage::INDEX);
            let mut occlusion = Occlusion::new(gpu, self.steps.iter().map(Step::query));
            let uniforms = self.bind_uniforms(gpu, uniform_layout, &scratch);
            gpu.submit(|encoder| {
                let mut pass =
                    self.attachments.begin(encoder, occlusion.as_ref().map(|all| &all.set));
                for step in &self.steps {
                    occlusion
                        .iter_mut()
                        .for_each(|all| all.switch_to(gpu, &mut pass, step.query()));
                    match step {
                        Step::Draw(call) => call.record(&mut pass, &scratch, &uniforms),
                        Step::Clear(clear) => clear.record(&mut pass),
                    }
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
        for Call { inputs, .. } in self.steps.iter().filter_map(Step::call) {
            groups.entry(inputs.uniform_bytes).or_insert_with(|| {
                let size = wgpu::BufferSize::new(inputs.uniform_bytes);
                let binding = wgpu::BufferBinding { buffer: scratch, offset: 0, size };
                gpu.bind(layout, [wgpu::BindingResource::Buffer(binding)])
            });
        }
        groups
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
        self.inputs.bind_and_draw(pass, scratch, uniforms);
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
