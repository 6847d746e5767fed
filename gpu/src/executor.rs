//! Carries out one renderer's commands, in order.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::time::Duration;

use browserlab_protocol::gpu::webgl::{ObjectId, Read};
use browserlab_protocol::gpu::{Batch, Command, Purpose, Service, TextureId};
use browserlab_raster::{DisplayList, PixelRect};
use browserlab_trace::{Category, Phase, Span, Timestamp, events};

use crate::compute::Compute;
use crate::device::{self, Gpu};
use crate::fences::Fences;
use crate::painter::Painter;
use crate::quads::QuadShader;
use crate::readback::Readback;
use crate::webgl::WebGl;

/// Work that is queued on the GPU holds staging memory, so only this much may pile up.
const MAX_UNFINISHED_SUBMISSIONS: u32 = 4;
/// No one call waits for both a command and a fence, so while a fence is pending this process looks
/// for commands this often.
const POLL_INTERVAL: Duration = Duration::from_micros(500);

pub(crate) struct Executor {
    gpu: Gpu,
    service: Service,
    textures: HashMap<TextureId, wgpu::Texture>,
    /// These two are made on first use, because compiling their shaders is slow.
    painter: Option<Painter>,
    shader: Option<QuadShader>,
    readback: Readback,
    webgl: WebGl,
    compute: Compute,
    fences: Fences,
    unfinished_submissions: u32,
}

impl Executor {
    pub(crate) fn new(gpu: Gpu, service: Service) -> Self {
        let (textures, readback, webgl, compute) = Default::default();
        Self {
            gpu,
            service,
            textures,
            painter: None,
            shader: None,
            readback,
            webgl,
            compute,
            fences: Fences::default(),
            unfinished_submissions: 0,
        }
    }

    pub(crate) fn run(mut self) -> io::Result<()> {
        loop {
            let command = self.next_command()?;
            if !matches!(command, Command::WebGl(_) | Command::CreateTexture(..)) {
                self.webgl.submit(&self.gpu);
            }
            match command {
                Command::CreateTexture(id, size) => {
                    self.textures.insert(id, self.gpu.create_texture(size));
                }
                Command::Snapshot { source, id, is_copy } => {
                    let mut texture = self.texture(source)?;
                    if is_copy {
                        texture = self.gpu.snapshot(&texture, device::size_of(&texture).bounds());
                    }
                    self.textures.insert(id, texture);
                }
                Command::DeleteTexture(id) => drop(self.textures.remove(&id)),
                Command::WritePixels(id, rect, range) => self.write_pixels(id, rect, range)?,
                Command::Draw { target, ops, images } => self.draw(target, &ops, &images)?,
                Command::ReadPixels { texture, rect, slot, flow } => {
                    self.read_pixels(texture, rect, slot, flow)?;
                }
                Command::ReadImage { read, slot, flow } => self.read_image(read, slot, flow)?,
                Command::Shade(batch) => self.shade(batch)?,
                Command::ReadFrame(texture, rect) => {
                    let span = events::ReadFrame.begin_under(Category::Gpu);
                    self.read(texture, rect, 0, span)?;
                }
                Command::WebGl(command) => {
                    if self.webgl.run(&self.gpu, &self.textures, &self.service, command)? {
                        self.throttle()?;
                    }
                }
                Command::Compute(command) => {
                    if self.compute.run(&self.gpu, &self.textures, &mut self.service, command)? {
                        self.throttle()?;
                    }
                }
                Command::Fence(fence, shadows) => {
                    self.fences.add(&self.gpu, self.service.link_id(), fence, shadows);
                    self.pass_fences(Duration::ZERO)?;
                }
                Command::ReadBuffer(id, range) => self.read_buffer(id, range)?,
                Command::Finish => {
                    self.wait()?;
                    self.service.send_finished()?;
                }
            }
        }
    }

    fn next_command(&mut self) -> io::Result<Command> {
        while !self.fences.is_empty() {
            if let Some(command) = self.service.ready_command()? {
                return Ok(command);
            }
            self.pass_fences(POLL_INTERVAL)?;
        }
        self.service.next_command()
    }

    fn pass_fences(&mut self, patience: Duration) -> io::Result<()> {
        self.fences.pass(&self.gpu, &mut self.webgl, &mut self.service, patience)
    }

    /// Call it before waiting for the GPU, so that no fence waits for work that came after it.
    fn wait_for_fences(&mut self) -> io::Result<()> {
        while !self.fences.is_empty() {
            self.pass_fences(device::LONGEST_WAIT)?;
        }
        Ok(())
    }

    fn texture(&self, id: TextureId) -> io::Result<wgpu::Texture> {
        self.textures.get(&id).cloned().ok_or_else(|| crate::missing(id))
    }

    fn write_pixels(
        &mut self,
        id: TextureId,
        rect: PixelRect,
        range: Range<usize>,
    ) -> io::Result<()> {
        let _span = events::WritePixels { bytes: range.len() }.begin();
        self.gpu.queue.write_texture(
            device::at(&self.texture(id)?, rect),
            self.service.upload(range)?,
            device::rows_of(rect.size.row_bytes()),
            device::extent(rect.size),
        );
        self.gpu.queue.submit([]);
        self.throttle()
    }

    fn draw(
        &mut self,
        target: TextureId,
        list: &DisplayList,
        images: &[TextureId],
    ) -> io::Result<()> {
        let _span = events::Draw { operations: list.ops.len() }.begin();
        let mut sources = Vec::new();
        for &id in images {
            let texture = self.texture(id)?;
            // A texture cannot be sampled while it is drawn into.
            let whole = device::size_of(&texture).bounds();
            sources.push(if id == target { self.gpu.snapshot(&texture, whole) } else { texture });
        }
        let (gpu, target) = (&self.gpu, self.texture(target)?);
        self.painter.get_or_insert_with(|| Painter::new(gpu)).play(gpu, list, &sources, &target)?;
        self.throttle()
    }

    fn shade(&mut self, batch: Batch) -> io::Result<()> {
        let quads = batch.steps.len();
        let _span = match batch.purpose {
            Purpose::Tile => events::DrawTile { quads }.begin(),
            Purpose::Frame => events::DrawLayers { quads }.begin(),
        };
        let gpu = &self.gpu;
        self.shader.get_or_insert_with(|| QuadShader::new(gpu)).draw(
            gpu,
            &batch,
            &self.textures,
        )?;
        self.throttle()
    }

    fn read_pixels(
        &mut self,
        id: TextureId,
        rect: PixelRect,
        slot: usize,
        flow: u64,
    ) -> io::Result<()> {
        let bytes = rect.size.bytes();
        let span = events::ReadPixels { bytes }.begin();
        events::Readback.emit(Category::Gpu, Phase::FlowEnd(flow), Timestamp::now());
        self.read(id, rect, slot, span)
    }

    fn read_image(&mut self, read: Read, slot: usize, flow: u64) -> io::Result<()> {
        let span = events::ReadPixels { bytes: read.bytes() }.begin();
        events::Readback.emit(Category::Gpu, Phase::FlowEnd(flow), Timestamp::now());
        self.wait_for_fences()?;
        let out = self.service.slot_mut(slot, read.bytes())?;
        let mapped = self.webgl.images.read(&self.gpu, &mut self.readback, read, out)?;
        self.unfinished_submissions = 0;
        drop(span);
        self.service.send_pixels(mapped, Timestamp::now())
    }

    /// `span` ends before the reply, so that it is in the trace by then.
    fn read(&mut self, id: TextureId, rect: PixelRect, slot: usize, span: Span) -> io::Result<()> {
        let (texture, bytes) = (self.texture(id)?, rect.size.bytes());
        self.wait_for_fences()?;
        let mapped =
            self.readback.read(&self.gpu, &texture, rect, self.service.slot_mut(slot, bytes)?)?;
        self.unfinished_submissions = 0;
        drop(span);
        self.service.send_pixels(mapped, Timestamp::now())
    }

    fn read_buffer(&mut self, id: ObjectId, range: Range<usize>) -> io::Result<()> {
        let bytes = self.webgl.buffers.bytes(&self.gpu, id)?;
        let part = bytes.get(range).ok_or_else(|| crate::missing(id))?;
        let mapped = Timestamp::now();
        let span = events::CopyToSharedMemory { bytes: part.len() }.begin();
        let slot = self.service.slot_mut(0, part.len())?;
        slot.copy_from_slice(&part[..slot.len()]);
        drop(span);
        self.service.send_pixels(mapped, Timestamp::now())
    }

    fn throttle(&mut self) -> io::Result<()> {
        self.pass_fences(Duration::ZERO)?;
        self.unfinished_submissions += 1;
        if self.unfinished_submissions < MAX_UNFINISHED_SUBMISSIONS { Ok(()) } else { self.wait() }
    }

    fn wait(&mut self) -> io::Result<()> {
        let _span = events::WaitForGpu { bytes: None }.begin();
        self.unfinished_submissions = 0;
        self.wait_for_fences()?;
        self.gpu.wait()
    }
}
