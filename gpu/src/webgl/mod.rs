//! Carries out WebGL's commands with wgpu.
//!
//! GL draws call by call, from whatever state it is in. wgpu, like Vulkan and Metal, wants whole render
//! passes, and *pipelines* in which the shaders and nearly all the state are fixed beforehand.
//! Translating the one to the other is what ANGLE does in Chrome. Start at [`WebGl::draw`].

mod bindings;
mod buffers;
mod capture;
mod convert;
mod images;
mod occlusion;
mod pass;
mod pipeline;
mod vertices;

use std::collections::HashMap;
use std::io;

use browserlab_protocol::gpu::webgl::{Clear, Draw, GlCommand, ImageCommand, Target};
use browserlab_protocol::gpu::{Service, TextureId};
use browserlab_trace::events;

use self::buffers::Buffers;
use self::images::{Images, TargetFormats};
pub(crate) use self::images::{OPTIONAL_FEATURES, capabilities};
use self::pass::PendingPass;
use self::pipeline::{PipelineKey, Pipelines};
use crate::device::Gpu;

type Textures = HashMap<TextureId, wgpu::Texture>;

#[derive(Default)]
pub(crate) struct WebGl {
    pub(crate) buffers: Buffers,
    pub(crate) images: Images,
    pipelines: Pipelines,
    /// The calls that have not been submitted.
    pass: Option<PendingPass>,
}

impl WebGl {
    /// Returns whether it submitted work.
    pub(crate) fn run(
        &mut self,
        gpu: &Gpu,
        canvases: &Textures,
        service: &Service,
        command: GlCommand,
    ) -> io::Result<bool> {
        match command {
            GlCommand::CreateBuffer(id, length) => self.buffers.create(id, length),
            GlCommand::WriteBuffer(id, at, bytes) => {
                let has_submitted = self.buffers.is_large_and_in_use(id) && self.submit(gpu);
                return self.buffers.write(gpu, id, at, &bytes).map(|()| has_submitted);
            }
            GlCommand::CopyBuffer(from, to) => self.buffers.copy(gpu, from, to)?,
            GlCommand::CreateProgram(id, code) => self.pipelines.add_program(gpu, id, &code),
            GlCommand::Delete(id) => {
                self.buffers.remove(id);
                self.images.delete(id);
                self.pipelines.remove_program(id);
            }
            GlCommand::Clear(clear) => return self.clear(gpu, &clear),
            GlCommand::Draw(draw) => return self.draw(gpu, &draw),
            GlCommand::Capture(capture) => {
                // It may sample what the pending pass draws.
                if !capture.shading.textures.is_empty() {
                    self.submit(gpu);
                }
                return self.capture(gpu, *capture).map(|()| true);
            }
            GlCommand::Image(command) => {
                let has_submitted =
                    !matches!(command, ImageCommand::Create(..)) && self.submit(gpu);
                let has_copied =
                    self.images.run(gpu, canvases, &mut self.buffers, service, command)?;
                return Ok(has_submitted || has_copied);
            }
            GlCommand::Submit => return Ok(self.submit(gpu)),
        }
        Ok(false)
    }

    /// Anything else that touches a texture must call this first. Returns whether there was work.
    pub(crate) fn submit(&mut self, gpu: &Gpu) -> bool {
        let Some(pass) = self.pass.take() else { return false };
        pass.submit(gpu, &mut self.buffers);
        self.buffers.note_pass_submitted();
        true
    }

    /// Makes sure that the open pass draws into `target`. Returns whether it submitted another.
    fn open_pass(&mut self, gpu: &Gpu, target: Target) -> io::Result<bool> {
        if self.pass.as_ref().is_some_and(|pass| pass.target == target && !pass.is_full()) {
            return Ok(false);
        }
        let has_submitted = self.submit(gpu);
        self.pass = self.images.open(gpu, &target)?.map(|open| PendingPass::new(target, open));
        Ok(has_submitted)
    }

    fn clear(&mut self, gpu: &Gpu, clear: &Clear) -> io::Result<bool> {
        let has_submitted = self.open_pass(gpu, clear.target)?;
        if let Some(pass) = &mut self.pass {
            pass.clear(clear, || self.images.drawn_clear(gpu, clear));
        }
        Ok(has_submitted)
    }

    /// Adds one call to the pending pass. The GPU sees nothing of it until that pass is submitted.
    fn draw(&mut self, gpu: &Gpu, draw: &Draw) -> io::Result<bool> {
        // 1. Calls share a pass for as long as they draw into the same target.
        let has_submitted = self.open_pass(gpu, draw.target)?;
        let Some(pass) = &mut self.pass else { return Ok(has_submitted) };
        let (shading, buffers) = (&draw.shading, &mut self.buffers);

        // 2. Get the vertices into buffers that the GPU can read.
        let vertices = vertices::prepare(gpu, &shading.geometry, buffers, &mut pass.scratch.bytes)?;
        let Some(vertices) = vertices else { return Ok(has_submitted) };

        // 3. Bind the textures, and find the pipeline. If the driver refuses either, nothing is drawn.
        let Some(textures) = self.images.bind(gpu, &shading.textures)? else {
            return Ok(has_submitted);
        };
        let key = PipelineKey {
            state: draw.state,
            input: vertices.input.clone(),
            target: TargetFormats::of(&draw.target),
            textures: textures.layout,
        };
        let program = self.pipelines.program(shading.program)?;
        let Some(pipeline) = program.for_draw(gpu, key) else { return Ok(has_submitted) };

        // 4. Queue the call, with a copy of its uniforms.
        let layouts = program.layouts.clone();
        let bindings = pass.scratch.add(gpu, shading, buffers, layouts, textures.group)?;
        pass.draw(draw, pipeline, bindings, vertices);
        Ok(has_submitted)
    }
}

/// Does `work`. If wgpu or the driver refuses it, that is traced, and this process lives on.
fn attempt<T>(gpu: &Gpu, work: impl FnOnce() -> T) -> Option<T> {
    let (result, errors) = gpu.catch(work);
    for error in &errors {
        events::WebGlRefused { reason: error.to_string().as_str() }.mark();
    }
    errors.is_empty().then_some(result)
}
