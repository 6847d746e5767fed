//! Reading a texture back, in strips of whole rows, or a buffer.
//!
//! The GPU process copies each strip into one of a few slots of shared memory. With more than one
//! on its way, it fetches the next while the renderer converts this one.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::MutexGuard;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use browserlab_protocol::Config;
use browserlab_protocol::gpu::webgl::Read;
use browserlab_protocol::gpu::{Client, Command, READBACK_SLOTS, ReadTimes, SLOT_BYTES, TextureId};
use browserlab_raster::{BYTES_PER_PIXEL, PixelRect};
use browserlab_trace::{Category, Phase, Timestamp, events};

use super::{Gpu, Resource, Texture};

/// Two waits that are closer than this are traced as one.
const MIN_GAP: Duration = Duration::from_micros(1);

/// `readback.strip_kib` and `readback.overlap`.
#[derive(Clone, Copy)]
pub(super) struct StripPolicy {
    bytes: usize,
    /// How many strips may be on their way at once.
    in_flight: usize,
}

impl StripPolicy {
    pub(super) fn of(config: &Config) -> Self {
        Self {
            bytes: (config.readback_strip_kib as usize * 1024).min(SLOT_BYTES),
            in_flight: if config.readback_overlap { READBACK_SLOTS } else { 1 },
        }
    }
}

#[derive(Clone, Copy)]
enum Source {
    Canvas(TextureId),
    Image(Read),
}

impl Source {
    fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Canvas(_) => BYTES_PER_PIXEL,
            Self::Image(read) => read.layout.bytes(),
        }
    }

    fn request(self, rect: PixelRect, slot: usize, flow: u64) -> Command {
        match self {
            Self::Canvas(texture) => Command::ReadPixels { texture, rect, slot, flow },
            Self::Image(read) => Command::ReadImage { read: Read { rect, ..read }, slot, flow },
        }
    }
}

/// A read in progress. It has the link to itself, since the replies come in the order of asking.
pub struct Strips<'a> {
    gpu: &'a Gpu,
    source: Source,
    client: MutexGuard<'a, Client>,
    /// Each strip has a number, which picks its slot.
    unrequested: VecDeque<(usize, PixelRect)>,
    requested: VecDeque<(usize, PixelRect)>,
    /// When this thread was blocked. Only the next reply can say on what.
    waits: Vec<(Timestamp, Timestamp)>,
    /// What a GPU process that is gone gives for a strip.
    zeros: Vec<u8>,
}

impl Texture {
    /// Starts reading `rect`. The caller must take every strip.
    pub fn read(&self, rect: PixelRect) -> Strips<'_> {
        self.gpu.read(Source::Canvas(self.id()), rect)
    }
}

impl Gpu {
    /// Starts reading an image of WebGL. The caller must take every strip.
    pub fn read_image(&self, read: Read) -> Strips<'_> {
        self.read(Source::Image(read), read.rect)
    }

    fn read(&self, source: Source, rect: PixelRect) -> Strips<'_> {
        let policy = self.strip_policy;
        let as_rgba_bytes = policy.bytes / source.bytes_per_pixel() * BYTES_PER_PIXEL;
        let mut strips = Strips {
            gpu: self,
            source,
            client: self.client(),
            unrequested: rect.strips(as_rgba_bytes).enumerate().collect(),
            requested: VecDeque::new(),
            waits: Vec::new(),
            zeros: Vec::new(),
        };
        // A read waits for everything before it.
        self.is_busy.store(false, Relaxed);
        self.or_lose(strips.client.prepare_for_reads());
        if policy.in_flight > 1 {
            strips.request_more();
        }
        strips
    }
}

impl Strips<'_> {
    /// Waits for the next strip. Its pixels stay in shared memory until the next call.
    pub fn receive(&mut self) -> Option<(PixelRect, &[u8])> {
        self.request_more();
        let (slot, strip) = self.requested.pop_front()?;
        let (gpu, bytes) = (self.gpu, strip.size.area() as usize * self.source.bytes_per_pixel());

        let blocked_from = Timestamp::now();
        let Some(times) = gpu.or_lose(self.client.wait_for_pixels()) else {
            self.zeros.resize(bytes, 0);
            return Some((strip, &self.zeros));
        };
        self.note_wait(blocked_from);
        for (from, to) in self.waits.drain(..) {
            trace_wait(from, to, times, bytes);
        }
        Some((strip, gpu.or_lose(self.client.slot(slot, bytes))?))
    }

    /// Asks for as many strips as there are free slots.
    fn request_more(&mut self) {
        let gpu = self.gpu;
        let free_slots = gpu.strip_policy.in_flight - self.requested.len();
        let count = free_slots.min(self.unrequested.len());
        if count == 0 {
            return;
        }
        let started = Timestamp::now();
        for (slot, rect) in self.unrequested.drain(..count) {
            let flow = gpu.new_id();
            events::Readback.emit(Category::Gpu, Phase::FlowStart(flow), started);
            gpu.or_lose(self.client.queue(&self.source.request(rect, slot, flow)));
            self.requested.push_back((slot, rect));
        }
        // Waking the GPU process may hand it this core, so even sending can be a wait.
        gpu.or_lose(self.client.flush());
        self.note_wait(started);
    }

    fn note_wait(&mut self, since: Timestamp) {
        match self.waits.last_mut() {
            Some((_, end)) if since - *end < MIN_GAP => *end = Timestamp::now(),
            _ => self.waits.push((since, Timestamp::now())),
        }
    }
}

impl Resource {
    /// Waits for `range` of a buffer. `take` gets each piece, with its offset in that range.
    pub fn read(&self, range: Range<usize>, mut take: impl FnMut(usize, &[u8])) {
        let mut client = self.gpu.client();
        self.gpu.or_lose(client.prepare_for_reads());
        let read = range.clone().step_by(SLOT_BYTES).try_for_each(|start| {
            let piece = start..range.end.min(start + SLOT_BYTES);
            let (bytes, blocked_from) = (piece.len(), Timestamp::now());
            client.queue(&Command::ReadBuffer(self.id(), piece))?;
            client.flush()?;
            let times = client.wait_for_pixels()?;
            trace_wait(blocked_from, Timestamp::now(), times, bytes);
            client.slot(0, bytes).map(|piece| take(start - range.start, piece))
        });
        self.gpu.or_lose(read);
    }
}

/// Splits a wait by what the GPU process was doing meanwhile. Before that woke up and after it had
/// finished, the time went to the messages between the two.
fn trace_wait(from: Timestamp, to: Timestamp, times: ReadTimes, bytes: usize) {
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
