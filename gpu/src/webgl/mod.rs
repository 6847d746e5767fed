//! Carries out WebGL's commands with wgpu.
//!
//! GL draws call by call, from whatever state it is in. wgpu, like Vulkan and Metal, wants whole render
//! passes, and *pipelines* in which the shaders and nearly all the state are fixed beforehand.
//! Translating the one to the other is what ANGLE does in Chrome. Start at [`WebGl::draw`].

mod blit;
mod buffers;
mod convert;
mod occlusion;
mod pass;
mod pipeline;
mod sampling;
mod vertices;

use std::collections::HashMap;
use std::io;

use browserlab_protocol::gpu::TextureId;
use browserlab_protocol::gpu::webgl::{
    Attachment, Clear, Draw, GlCommand, ObjectId, SAMPLES, Target,
};
use browserlab_raster::PixelSize;
use browserlab_trace::events;

use self::blit::Blitter;
use self::buffers::Buffers;
use self::pass::{Attachments, PendingPass};
use self::pipeline::{DEPTH_FORMAT, Pipelines};
use self::sampling::Samplers;
use crate::device::{self, Gpu};
use crate::missing;

type Textures = HashMap<TextureId, wgpu::Texture>;

#[derive(Default)]
pub(crate) struct WebGl {
    pub(crate) buffers: Buffers,
    attachments: HashMap<ObjectId, wgpu::TextureView>,
    pipelines: Pipelines,
    samplers: Samplers,
    blitter: Option<Blitter>,
    /// The calls that have not been submitted.
    pass: Option<PendingPass>,
}

impl WebGl {
    /// Returns whether it submitted work.
    pub(crate) fn run(
        &mut self,
        gpu: &Gpu,
        textures: &Textures,
        command: GlCommand,
    ) -> io::Result<bool> {
        match command {
            GlCommand::CreateBuffer(id, length) => self.buffers.create(id, length),
            GlCommand::WriteBuffer(id, at, bytes) => self.buffers.write(gpu, id, at, &bytes)?,
            GlCommand::CopyBuffer(from, to) => self.buffers.copy(gpu, from, to)?,
            GlCommand::CreateProgram(id, code) => self.pipelines.add_program(gpu, id, &code),
            GlCommand::CreateAttachment(id, size, kind) => {
                self.attachments.insert(id, create_attachment(gpu, size, kind));
            }
            GlCommand::Delete(id) => {
                self.buffers.remove(id);
                self.attachments.remove(&id);
                self.pipelines.remove_program(id);
            }
            GlCommand::Clear(clear) => return self.clear(gpu, textures, &clear),
            GlCommand::Draw(draw) => return self.draw(gpu, textures, &draw),
            GlCommand::Blit(blit) => {
                self.submit(gpu);
                self.blitter.get_or_insert_with(|| Blitter::new(gpu)).blit(gpu, textures, &blit)?;
                self.samplers.note_change(blit.to.0);
                return Ok(true);
            }
            GlCommand::Submit => return Ok(self.submit(gpu)),
        }
        Ok(false)
    }

    /// Anything else that touches a texture must call this first. Returns whether there was work.
    pub(crate) fn submit(&mut self, gpu: &Gpu) -> bool {
        let Some(pass) = self.pass.take() else { return false };
        self.samplers.note_change(pass.target.color);
        pass.submit(gpu, self.pipelines.uniform_layout(gpu), &mut self.buffers);
        true
    }

    /// Call it when a texture is written or deleted.
    pub(crate) fn note_change(&mut self, texture: TextureId) {
        self.samplers.note_change(texture);
    }

    /// Makes sure that the open pass draws into `target`. Returns whether it submitted another.
    fn open_pass(&mut self, gpu: &Gpu, textures: &Textures, target: Target) -> io::Result<bool> {
        if self.pass.as_ref().is_some_and(|pass| pass.target == target && !pass.is_full()) {
            return Ok(false);
        }
        let has_submitted = self.submit(gpu);
        let attachment = |id: Option<ObjectId>| {
            id.map(|id| self.attachments.get(&id).cloned().ok_or_else(|| missing(id))).transpose()
        };
        let color = textures.get(&target.color).ok_or_else(|| missing(target.color))?;
        let attachments = Attachments {
            size: device::size_of(color),
            color: color.create_view(&Default::default()),
            multisampled: attachment(target.multisampled)?,
            depth_stencil: attachment(target.depth_stencil)?,
        };
        self.pass = Some(PendingPass::new(target, attachments));
        Ok(has_submitted)
    }

    fn clear(&mut self, gpu: &Gpu, textures: &Textures, clear: &Clear) -> io::Result<bool> {
        let has_submitted = self.open_pass(gpu, textures, clear.target)?;
        if let Some(pass) = &mut self.pass {
            pass.clear(clear, || self.pipelines.for_clear(gpu, clear));
        }
        Ok(has_submitted)
    }

    /// Adds one call to the pending pass. The GPU sees nothing of it until that pass is submitted.
    fn draw(&mut self, gpu: &Gpu, textures: &Textures, draw: &Draw) -> io::Result<bool> {
        // 1. Calls share a pass for as long as they draw into the same target.
        let has_submitted = self.open_pass(gpu, textures, draw.target)?;
        let Some(pass) = &mut self.pass else { return Ok(has_submitted) };

        // 2. Get the vertices into buffers that the GPU can read.
        let vertices =
            vertices::prepare(gpu, &draw.geometry, &mut self.buffers, &mut pass.scratch)?;
        let Some(vertices) = vertices else { return Ok(has_submitted) };

        // 3. Find the pipeline for this program and state. If the driver refuses it, nothing is drawn.
        let Some((pipeline, program)) = self.pipelines.for_draw(gpu, draw, &vertices.input)? else {
            return Ok(has_submitted);
        };

        // 4. Bind the textures, and queue the call with its uniforms.
        let bound_textures = self.samplers.bind(gpu, textures, program, draw)?;
        pass.draw(draw, pipeline, bound_textures, vertices);
        Ok(has_submitted)
    }
}

fn create_attachment(gpu: &Gpu, size: PixelSize, kind: Attachment) -> wgpu::TextureView {
    let (format, is_multisampled) = match kind {
        Attachment::MultisampledColor => (device::FORMAT, true),
        Attachment::DepthStencil { is_multisampled } => (DEPTH_FORMAT, is_multisampled),
    };
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: device::extent(size),
        mip_level_count: 1,
        sample_count: if is_multisampled { SAMPLES } else { 1 },
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let view = texture.create_view(&Default::default());
    // WebGL says that depth starts as 1, and wgpu would leave it 0.
    if format == DEPTH_FORMAT {
        let depth_stencil_attachment = Some(pass::depth_attachment(&view, Some(1.0), Some(0)));
        let descriptor =
            wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() };
        gpu.submit(|encoder| drop(encoder.begin_render_pass(&descriptor)));
    }
    view
}

/// Does `work`. If wgpu or the driver refuses it, that is traced, and this process lives on.
fn attempt<T>(gpu: &Gpu, work: impl FnOnce() -> T) -> Option<T> {
    let (result, errors) = gpu.catch(work);
    for error in &errors {
        events::WebGlRefused { reason: error.to_string().as_str() }.mark();
    }
    errors.is_empty().then_some(result)
}
