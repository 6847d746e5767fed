//! What a run leaves behind.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use browserlab_protocol::message::{Adapter, Output};
use browserlab_raster::{Bitmap, Kernel, encode_png};
use browserlab_trace::{Category, Event, Phase, Stage, write_chrome_json};

use crate::{End, Failure};

/// About 300 MB of events. Later ones still count in the totals.
const MAX_KEPT_EVENTS: usize = 2_000_000;
const MAX_DISTINCT_REASONS: usize = 16;
const MAX_DISTINCT_PLACES: usize = 1000;

/// Something that just happened.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Update {
    /// Text for the user.
    Output(Output),
    /// A trace event of any process.
    Trace(Event),
    /// The GPU process has started on this adapter.
    Adapter(Adapter),
}

/// The `getImageData` calls that one back end answered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reads {
    /// How many.
    pub calls: u64,
    /// The bytes that they returned.
    pub bytes: u64,
    /// The time that they took.
    pub time: Duration,
}

/// The layouts that one line of script forced.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForcedLayouts {
    /// How many.
    pub count: u64,
    /// The time that they took.
    pub time: Duration,
}

/// The updates of one run, folded together.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Recording {
    /// How it ended.
    pub outcome: Result<End, Failure>,
    /// From starting the renderer to the end.
    pub wall_time: Duration,
    /// Where the time of the renderer's main thread went.
    pub stages: BTreeMap<Stage, Duration>,
    /// Where the time went before its first task.
    pub startup: BTreeMap<Stage, Duration>,
    /// How many frames were drawn.
    pub frames_drawn: u64,
    /// How many were due, and missed.
    pub frames_dropped: u64,
    /// The layouts that script forced, by `file:line`.
    pub forced_layouts: BTreeMap<String, ForcedLayouts>,
    /// Its readbacks, by the name of their back end.
    pub reads: BTreeMap<String, Reads>,
    /// How many canvases moved to software, by reason.
    pub fallbacks: BTreeMap<String, u64>,
    /// How many exceptions nothing caught.
    pub uncaught: u64,
    /// The first of them.
    pub first_uncaught: Option<String>,
    /// The adapter, if the page needed one.
    pub adapter: Option<Adapter>,
    /// The sum of the peak resident bytes of the page's processes, where the system tells.
    pub peak_memory: Option<u64>,
    /// Events that a child could not record because its buffer was full. The totals lack them.
    pub lost_events: u64,
    /// The last frame, if the options asked for it and the page got that far.
    pub screenshot: Option<Bitmap>,
    events: Option<Vec<Event>>,
    unkept_events: u64,
}

impl Recording {
    pub(crate) fn new(keep_trace: bool) -> Self {
        Self {
            outcome: Ok(End::Idle),
            wall_time: Duration::ZERO,
            stages: BTreeMap::new(),
            startup: BTreeMap::new(),
            frames_drawn: 0,
            frames_dropped: 0,
            forced_layouts: BTreeMap::new(),
            reads: BTreeMap::new(),
            fallbacks: BTreeMap::new(),
            uncaught: 0,
            first_uncaught: None,
            adapter: None,
            peak_memory: None,
            lost_events: 0,
            screenshot: None,
            events: keep_trace.then(Vec::new),
            unkept_events: 0,
        }
    }

    /// The trace, if it was kept. A span comes after its children.
    pub fn events(&self) -> &[Event] {
        self.events.as_deref().unwrap_or_default()
    }

    /// How many events are missing from the trace.
    pub fn dropped_events(&self) -> u64 {
        self.lost_events + self.unkept_events
    }

    /// Writes the trace as Chrome's JSON.
    pub fn write_trace(&self, out: impl Write) -> io::Result<()> {
        write_chrome_json(out, self.events(), self.dropped_events())
    }

    /// Writes the screenshot as a PNG. It is an error if there is none.
    pub fn write_screenshot(&self, mut out: impl Write) -> io::Result<()> {
        let bitmap = self.screenshot.as_ref().ok_or(io::Error::other("no frame was drawn"))?;
        let mut straight = vec![0; bitmap.bytes().len()];
        Kernel::fastest().unpremultiply(bitmap.bytes(), &mut straight);
        out.write_all(&encode_png(&straight, bitmap.size())?)
    }

    pub(crate) fn apply(&mut self, update: Update) {
        match update {
            Update::Output(Output::Uncaught(text)) => {
                self.uncaught += 1;
                self.first_uncaught.get_or_insert(text);
            }
            Update::Output(_) => {}
            Update::Adapter(adapter) => self.adapter = Some(adapter),
            Update::Trace(event) => {
                self.add_to_totals(&event);
                match &mut self.events {
                    // An unfinished span says where a page hung, so it is kept in any case.
                    Some(events)
                        if events.len() < MAX_KEPT_EVENTS || event.arg("unfinished").is_some() =>
                    {
                        events.push(event)
                    }
                    Some(_) => self.unkept_events += 1,
                    None => {}
                }
            }
        }
    }

    fn add_to_totals(&mut self, event: &Event) {
        if let Some((stage, time)) = Stage::of(event) {
            let is_startup = event.category == Category::Startup;
            let stages = if is_startup { &mut self.startup } else { &mut self.stages };
            *stages.entry(stage).or_default() += time;
        }
        match (&*event.name, event.phase) {
            ("GetImageData", Phase::Span { duration, .. })
                if let Some(backend) = event.text("backend") =>
            {
                let reads = self.reads.entry(backend.into()).or_default();
                reads.calls += 1;
                reads.bytes += event.arg("bytes").and_then(|bytes| bytes.as_u64()).unwrap_or(0);
                reads.time += duration;
            }
            ("CanvasFallback", _) if let Some(reason) = event.text("reason") => {
                *tally(&mut self.fallbacks, reason, MAX_DISTINCT_REASONS, "other reasons") += 1;
            }
            ("Layout", Phase::Span { duration, .. })
                if let Some(place) = event.text("forcedBy") =>
            {
                let forced =
                    tally(&mut self.forced_layouts, place, MAX_DISTINCT_PLACES, "other lines");
                forced.count += 1;
                forced.time += duration;
            }
            // A page's own marks may have any name.
            ("DrawFrame", _) if event.category == Category::Frames => self.frames_drawn += 1,
            ("DroppedFrame", _) if event.category == Category::Frames => self.frames_dropped += 1,
            _ => {}
        }
    }
}

/// The entry for `key`, or the one for `others` once there are `limit` of them.
fn tally<'a, T: Default>(
    all: &'a mut BTreeMap<String, T>,
    key: &str,
    limit: usize,
    others: &str,
) -> &'a mut T {
    let is_listed = all.len() < limit || all.contains_key(key);
    all.entry(if is_listed { key } else { others }.into()).or_default()
}
