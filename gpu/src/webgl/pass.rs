//! The calls that draw into one target, collected until they can go to the GPU as one pass.

use browserlab_protocol::gpu::webgl::{Clear, Draw, ObjectId, Target};
use browserlab_raster::PixelRect;
use browserlab_trace::events;

use super::bindings::{Bindings, Scratch, Uploaded};
use super::buffers::Buffers;
use super::images::{DrawnClear, OpenTarget};
use super::occlusion::Occlusion;
use super::vertices::Vertices;
use super::{attempt, convert};
use crate::device::Gpu;

/// A pass that has grown to either of these is submitted, so that a page cannot fill the memory with
/// one. Each of its calls may need a query of its own.
const MAX_CALLS: usize = wgpu::QUERY_SET_MAX_QUERIES as usize;
const MAX_SCRATCH_BYTES: usize = 32 << 20;

pub(super) struct PendingPass {
    pub(super) target: Target,
    attachments: OpenTarget,
    steps: Vec<Step>,
    pub(super) scratch: Scratch,
}

#[expect(clippy::large_enum_variant, reason = "nearly every step is a draw call")]
enum Step {
    Draw(Call),
    Clear(DrawnClear),
}

impl Step {
    /// What a clear draws counts for none.
    fn query(&self) -> Option<ObjectId> {
        if let Self::Draw(call) = self { call.query } else { None }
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
    bindings: Bindings,
    vertices: Vertices,
}

impl PendingPass {
    pub(super) fn new(target: Target, attachments: OpenTarget) -> Self {
        Self { target, attachments, steps: Vec::new(), scratch: Scratch::default() }
    }

    pub(super) fn is_full(&self) -> bool {
        self.steps.len() >= MAX_CALLS || self.scratch.bytes.len() >= MAX_SCRATCH_BYTES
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
        bindings: Bindings,
        vertices: Vertices,
    ) {
        self.steps.push(Step::Draw(Call {
            pipeline,
            viewport: draw.viewport,
            depth_range: draw.depth_range,
            scissor: draw.scissor,
            blend_constant: convert::blend_constant(draw.state.blend, draw.blend_color),
            stencil_reference: draw.stencil_reference,
            query: draw.query,
            bindings,
            vertices,
        }));
    }

    pub(super) fn submit(self, gpu: &Gpu, buffers: &mut Buffers) {
        let _span = events::DrawWebGl { calls: self.steps.len() }.begin();
        attempt(gpu, || {
            let mut occlusion = Occlusion::new(gpu, self.steps.iter().map(Step::query));
            gpu.submit(|encoder| {
                self.record(gpu, encoder, occlusion.as_mut());
                occlusion.iter().for_each(|all| all.resolve(gpu, encoder));
            });
            occlusion.into_iter().for_each(|all| all.deliver(buffers));
        });
    }

    fn record(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        mut occlusion: Option<&mut Occlusion>,
    ) {
        let mut scratch = self.scratch.upload(gpu);
        let mut pass = self.attachments.begin(encoder, occlusion.as_ref().map(|all| &all.set));
        let mut count_for = |pass: &mut wgpu::RenderPass, query| {
            occlusion.iter_mut().for_each(|all| all.switch_to(gpu, pass, query));
        };
        for step in &self.steps {
            count_for(&mut pass, step.query());
            match step {
                Step::Draw(call) => call.record(gpu, &mut pass, &mut scratch),
                Step::Clear(clear) => clear.record(&mut pass),
            }
        }
        count_for(&mut pass, None);
        // On OpenGL, wgpu resolves only the samples inside the last scissor.
        let size = self.attachments.size;
        pass.set_scissor_rect(0, 0, size.width, size.height);
    }
}

impl Call {
    fn record(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, scratch: &mut Uploaded) {
        self.set_state(pass);
        scratch.bind(gpu, &self.bindings, &mut |number, group, offsets| {
            pass.set_bind_group(number, group, offsets);
        });
        self.vertices.bind_and_draw(pass, &scratch.buffer);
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
