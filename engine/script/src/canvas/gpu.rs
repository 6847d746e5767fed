//! The renderer's view of the GPU process: textures, and reading them back in strips.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::VecDeque;
use std::io;
use std::rc::Rc;

use browserlab_protocol::channel::expect_descriptors;
use browserlab_protocol::gpu::{Client, Command, READBACK_SLOTS, ReadTimes, SLOT_BYTES, TextureId};
use browserlab_protocol::message::{Adapter, Finish};
use browserlab_raster::{DisplayList, PixelRect, PixelSize};
use browserlab_trace::{Category, Phase, Span, Timestamp, events};

use crate::memory::External;
use crate::page::page;

pub(crate) struct Gpu {
    client: RefCell<Client>,
    adapter: Adapter,
    last_id: Cell<u64>,
    /// Whether drawing has been sent that is not known to be done.
    pub(crate) is_busy: Cell<bool>,
    /// A collection may drop something in the middle of a read, so the command that deletes it waits.
    pub(crate) dropped: RefCell<Vec<Command>>,
    /// How many of WebGL's commands have been queued since they were last flushed.
    pub(super) webgl_commands: Cell<usize>,
    /// Once the GPU process is gone, commands do nothing and reads give zeros.
    is_lost: Cell<bool>,
}

impl Gpu {
    /// The GPU, started if need be, or why there is none.
    pub(crate) fn get() -> Result<&'static Self, String> {
        let gpu = page()
            .canvases
            .gpu
            .get_or_init(Self::start)
            .as_ref()
            .ok_or("there is no graphics adapter")?;
        if gpu.is_lost() {
            return Err("the GPU process was lost".into());
        }
        Ok(gpu)
    }

    /// The same, or why it cannot hold `what`, which has `size`.
    pub(crate) fn for_texture(what: &str, size: PixelSize) -> Result<&'static Self, String> {
        let gpu = Self::get()?;
        let (PixelSize { width, height }, limit) = (size, gpu.adapter.max_texture_side);
        if width.max(height) > limit {
            return Err(format!(
                "{what} is {width}x{height}, beyond the adapter's texture limit of {limit} px"
            ));
        }
        Ok(gpu)
    }

    fn start() -> Option<Self> {
        let _span = events::StartGpu.begin();
        let (adapter, descriptors) = page().host.start_gpu()?;
        let adapter = adapter
            .map_err(|advice| page().warn(format!("drawing stays in software: {advice}")))
            .ok()?;
        let client = expect_descriptors(descriptors)
            .and_then(Client::open)
            .map_err(|error| page().warn(format!("drawing stays in software: {error}")))
            .ok()?;
        Some(Self {
            client: client.into(),
            adapter,
            last_id: Cell::new(0),
            is_busy: Cell::new(false),
            dropped: RefCell::default(),
            webgl_commands: Cell::new(0),
            is_lost: Cell::new(false),
        })
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.is_lost.get()
    }

    /// Takes a failure of the link for the loss of the GPU process.
    pub(crate) fn or_lose<T>(&self, result: io::Result<T>) -> Option<T> {
        result.inspect_err(|_| self.lose()).ok()
    }

    /// WebGL has a way to tell the page, which then goes on in software. Any other page would
    /// only go on with wrong pixels, so it ends. Either way the browser process says why.
    pub(super) fn lose(&self) {
        if self.is_lost.replace(true) {
            return;
        }
        page().host.report_gpu_lost();
        if !page().canvases.has_used_webgl.get() {
            page().host.finish(Finish::GpuLost);
        }
        page().warn("the GPU process is gone, so every WebGL context is lost".into());
        page().scheduler.borrow_mut().queue(crate::webgl::lose_all);
    }

    pub(crate) fn client(&self) -> RefMut<'_, Client> {
        self.client.borrow_mut()
    }

    pub(crate) fn max_texture_side(&self) -> u32 {
        self.adapter.max_texture_side
    }

    pub(crate) fn name(&self) -> &str {
        &self.adapter.name
    }

    pub(crate) fn is_software(&self) -> bool {
        self.adapter.software
    }

    pub(crate) fn new_id(&self) -> u64 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    pub(crate) fn create_texture(&'static self, size: PixelSize) -> Rc<Texture> {
        self.queue_deletions();
        let id = self.or_lose(self.client().create_texture(size)).unwrap_or(TextureId(0));
        Rc::new(Texture { gpu: self, id, size, _counted: External::new(size.bytes()) })
    }

    /// Waits until the drawing that was sent is done.
    pub(crate) fn finish(&self) {
        if self.is_busy.take() {
            self.or_lose(self.client.borrow_mut().finish());
        }
    }

    pub(crate) fn queue_deletions(&self) {
        self.or_lose(
            self.dropped.take().iter().try_for_each(|command| self.client().queue(command)),
        );
    }

    pub(super) fn delete_dropped_textures(&self) {
        self.queue_deletions();
        self.or_lose(self.client().flush());
    }
}

/// Pixels in the GPU process.
pub(crate) struct Texture {
    gpu: &'static Gpu,
    id: TextureId,
    size: PixelSize,
    _counted: External,
}

impl Drop for Texture {
    fn drop(&mut self) {
        self.gpu.dropped.borrow_mut().push(Command::DeleteTexture(self.id));
    }
}

impl Texture {
    pub(crate) fn id(&self) -> TextureId {
        self.id
    }

    pub(crate) fn size(&self) -> PixelSize {
        self.size
    }

    pub(super) fn is_lost(&self) -> bool {
        self.gpu.is_lost()
    }

    /// Has the GPU process play `ops`, and does not wait for it.
    pub(super) fn draw<'a>(&self, ops: DisplayList, images: impl Iterator<Item = &'a Self>) {
        self.gpu.is_busy.set(true);
        let images = images.map(|image| image.id).collect();
        let mut client = self.gpu.client.borrow_mut();
        self.gpu.or_lose(
            client
                .queue(&Command::Draw { target: self.id, ops, images })
                .and_then(|()| client.flush()),
        );
    }

    /// Replaces `rect`. `fill` writes the pixels of each strip straight into shared memory.
    pub(super) fn write(&self, rect: PixelRect, fill: impl FnMut(PixelRect, &mut [u8])) {
        self.write_as(events::Flush { bytes: rect.size.bytes() }.begin(), rect, fill);
    }

    /// [`write`](Self::write), with its time in `span`.
    pub(crate) fn write_as(
        &self,
        _span: Span,
        rect: PixelRect,
        fill: impl FnMut(PixelRect, &mut [u8]),
    ) {
        self.gpu.is_busy.set(true);
        self.gpu.or_lose(self.gpu.client().write_pixels(self.id, rect, fill));
    }

    /// Starts reading `rect`.
    pub(crate) fn read(&self, rect: PixelRect) -> Strips {
        let config = page().config();
        let strip_bytes = (config.readback_strip_kib as usize * 1024).min(SLOT_BYTES);
        let mut strips = Strips {
            gpu: self.gpu,
            client: self.gpu.client.borrow_mut(),
            texture: self.id,
            unasked: rect.strips(strip_bytes).enumerate().collect(),
            asked: VecDeque::new(),
            depth: if config.readback_overlap { READBACK_SLOTS } else { 1 },
            unexplained: Vec::new(),
            zeros: Vec::new(),
        };
        // A read waits for everything before it.
        self.gpu.is_busy.set(false);
        self.gpu.or_lose(strips.client.prepare_for_reads());
        if config.readback_overlap {
            strips.ask();
        }
        strips
    }
}

/// A read in progress. Each strip is numbered, and its number picks its slot of shared memory.
pub(crate) struct Strips {
    gpu: &'static Gpu,
    client: RefMut<'static, Client>,
    texture: TextureId,
    unasked: VecDeque<(usize, PixelRect)>,
    asked: VecDeque<(usize, PixelRect)>,
    /// How many strips may be on their way at once.
    depth: usize,
    /// Stretches of this thread's time that went to the GPU process, for a reason not yet known.
    unexplained: Vec<(Timestamp, Timestamp)>,
    /// What a GPU process that is gone gives for a strip.
    zeros: Vec<u8>,
}

impl Strips {
    /// Waits for the next strip. Its premultiplied pixels stay in shared memory until the next call.
    pub(crate) fn next(&mut self) -> Option<(PixelRect, &[u8])> {
        self.ask();
        let (slot, strip) = self.asked.pop_front()?;
        let blocked_from = Timestamp::now();
        let Some(times) = self.gpu.or_lose(self.client.wait_for_pixels()) else {
            self.zeros.resize(strip.size.bytes(), 0);
            return Some((strip, &self.zeros));
        };
        self.note_blocked(blocked_from);
        for (from, to) in self.unexplained.drain(..) {
            explain(from, to, times, strip.size.bytes());
        }
        Some((strip, self.gpu.or_lose(self.client.slot(slot, strip.size.bytes()))?))
    }

    /// Asks for as many strips as there are free slots.
    fn ask(&mut self) {
        let (started, count) =
            (Timestamp::now(), (self.depth - self.asked.len()).min(self.unasked.len()));
        for (slot, rect) in self.unasked.drain(..count) {
            let flow = self.gpu.new_id();
            events::Readback.emit(Category::Gpu, Phase::FlowStart(flow), started);
            self.gpu.or_lose(self.client.queue(&Command::ReadPixels {
                texture: self.texture,
                rect,
                slot,
                flow,
            }));
            self.asked.push_back((slot, rect));
        }
        if count > 0 {
            // Waking the GPU process may hand it this core, so even sending can be a wait.
            self.gpu.or_lose(self.client.flush());
            self.note_blocked(started);
        }
    }

    fn note_blocked(&mut self, since: Timestamp) {
        const NO_GAP: std::time::Duration = std::time::Duration::from_micros(1);
        match self.unexplained.last_mut() {
            Some((_, end)) if since - *end < NO_GAP => *end = Timestamp::now(),
            _ => self.unexplained.push((since, Timestamp::now())),
        }
    }
}

/// Splits a stretch in which the renderer was blocked by what the GPU process was doing meanwhile.
/// Before that woke up and after it had finished, the time went to the messages between the two.
fn explain(from: Timestamp, to: Timestamp, times: ReadTimes, bytes: usize) {
    let [awake, mapped, copied] =
        [times.awake, times.mapped, times.copied].map(|moment| moment.clamp(from, to));
    if from < awake {
        events::Ipc { bytes }.record(from, awake);
    }
    if awake < mapped {
        events::GpuWait { bytes }.record(awake, mapped);
    }
    if mapped < copied {
        events::GpuCopy { bytes }.record(mapped, copied);
    }
    if copied < to {
        events::Ipc { bytes }.record(copied, to);
    }
}
