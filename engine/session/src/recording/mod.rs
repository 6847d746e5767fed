//! What a run leaves behind.

mod saved;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use browserlab_protocol::inspect::Answer;
use browserlab_protocol::message::{Adapter, Output};
use browserlab_raster::{Bitmap, Kernel, encode_png};
use browserlab_trace::{Category, Event, Evidence, PAGE_ENDED, Phase, Stage, write_profiled_json};

use crate::{Advice, Collections, End, Failure, Sights};

/// About 300 MB of events. Later ones still count in the totals.
const MAX_KEPT_EVENTS: usize = 2_000_000;
const MAX_KEPT_EXCEPTIONS: usize = 100;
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
    /// This many events in all have not fitted in the children's buffers.
    Lost(u64),
    /// What a [`LivePage`](crate::LivePage) was asked for.
    Answer(Answer),
    /// An interactive page has been in one task for seconds, or has come out of it.
    Hung(bool),
    /// A [`LivePage`](crate::LivePage) is over.
    Ended(Result<End, Failure>),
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

/// Some spans, added up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Total {
    /// How many.
    pub count: u64,
    /// The time that they took.
    pub time: Duration,
}

impl Total {
    fn add(&mut self, time: Duration) {
        self.count += 1;
        self.time = self.time.saturating_add(time);
    }
}

/// What a page ran in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Engine {
    /// Our own.
    Lab,
    /// Chromium or Chrome.
    Chromium {
        /// The page that was picked from the trace, if that tells.
        url: Option<String>,
        /// What the trace was recorded without.
        lacks: Vec<Evidence>,
    },
    /// The trace is of some other program, and has no page.
    Unknown,
}

/// The updates of one run, folded together.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Recording {
    /// What the page ran in.
    pub engine: Engine,
    /// How it ended.
    pub outcome: Result<End, Failure>,
    /// From starting the renderer to the end.
    pub wall_time: Duration,
    /// Where the time of the renderer's main thread went.
    pub stages: BTreeMap<Stage, Duration>,
    /// Where the time went before its first task.
    pub startup: BTreeMap<Stage, Duration>,
    /// The spans of all threads, by name.
    pub spans: BTreeMap<Arc<str>, Total>,
    /// How many frames were drawn.
    pub frames_drawn: u64,
    /// How many were due, and missed.
    pub frames_dropped: u64,
    /// The layouts that script forced, by `file:line`.
    pub forced_layouts: BTreeMap<String, Total>,
    /// Its readbacks, by the name of their back end.
    pub reads: BTreeMap<String, Reads>,
    /// How many canvases moved to software, by reason.
    pub fallbacks: BTreeMap<String, u64>,
    /// What its generational collector did.
    pub collections: Collections,
    /// What it could do better.
    pub advice: Advice,
    /// How many exceptions nothing caught.
    pub uncaught: u64,
    /// The first hundred of them.
    pub exceptions: Vec<String>,
    /// The files on disk that it asked for.
    pub loaded_files: BTreeSet<PathBuf>,
    /// The adapter, if the page needed one.
    pub adapter: Option<Adapter>,
    /// The sum of the peak resident bytes of the page's processes, where the system tells.
    pub peak_memory: Option<u64>,
    /// Events that a child could not record because its buffer was full. The totals lack them.
    pub lost_events: u64,
    /// The last frame, if the options asked for it and the page got that far.
    pub screenshot: Option<Bitmap>,
    /// Whether the page is still running. Only that of a [`LivePage`](crate::LivePage) can be.
    pub is_open: bool,
    /// Whether it has been in one task for seconds.
    pub is_hung: bool,
    /// What has been seen of it. Of a page that was not live, that is its profile and its snapshot.
    pub sights: Sights,
    /// The stages as they were when the page ended, if it has.
    stages_at_end: Option<BTreeMap<Stage, Duration>>,
    events: Option<Vec<Event>>,
    unkept_events: u64,
    /// If there is one, the oldest events go when there are this many.
    rolling_limit: Option<usize>,
}

impl Recording {
    /// One in which nothing has happened yet.
    pub fn new(keep_trace: bool) -> Self {
        Self {
            engine: Engine::Lab,
            outcome: Ok(End::Idle),
            wall_time: Duration::ZERO,
            stages: BTreeMap::new(),
            startup: BTreeMap::new(),
            frames_drawn: 0,
            frames_dropped: 0,
            forced_layouts: BTreeMap::new(),
            reads: BTreeMap::new(),
            fallbacks: BTreeMap::new(),
            collections: Collections::default(),
            advice: Advice::default(),
            uncaught: 0,
            exceptions: Vec::new(),
            loaded_files: BTreeSet::new(),
            spans: BTreeMap::new(),
            stages_at_end: None,
            adapter: None,
            peak_memory: None,
            lost_events: 0,
            screenshot: None,
            events: keep_trace.then(Vec::new),
            unkept_events: 0,
            is_open: false,
            is_hung: false,
            sights: Sights::default(),
            rolling_limit: None,
        }
    }

    pub(crate) fn rolling(limit: usize) -> Self {
        Self { is_open: true, rolling_limit: Some(limit), ..Self::new(true) }
    }

    /// Its [stages](Self::stages), without what a screenshot, a dump or a snapshot took at the end.
    pub fn page_stages(&self) -> &BTreeMap<Stage, Duration> {
        self.stages_at_end.as_ref().unwrap_or(&self.stages)
    }

    /// How many events did not fit in it. A live recording forgets its oldest, so when this
    /// changes, [`events`](Self::events) have moved.
    pub fn unkept_events(&self) -> u64 {
        self.unkept_events
    }

    /// The trace, if it was kept. A span comes after its children.
    pub fn events(&self) -> &[Event] {
        self.events.as_deref().unwrap_or_default()
    }

    /// How many events are missing from the trace.
    pub fn dropped_events(&self) -> u64 {
        self.lost_events + self.unkept_events
    }

    /// Writes the trace as Chrome's JSON, with the samples of its profile if it has one.
    pub fn write_trace(&self, out: impl Write) -> io::Result<()> {
        let mut profile = Vec::new();
        self.sights.profile.value.iter().try_for_each(|own| own.write_v8(&mut profile))?;
        write_profiled_json(out, self.events(), self.dropped_events(), &profile)
    }

    /// Writes the screenshot as a PNG. It is an error if there is none.
    pub fn write_screenshot(&self, mut out: impl Write) -> io::Result<()> {
        let bitmap = self.screenshot.as_ref().ok_or(io::Error::other("no frame was drawn"))?;
        let mut straight = vec![0; bitmap.bytes().len()];
        Kernel::fastest().unpremultiply(bitmap.bytes(), &mut straight);
        out.write_all(&encode_png(&straight, bitmap.size())?)
    }

    /// Takes in something that has happened.
    pub fn apply(&mut self, update: Update) {
        match update {
            Update::Output(output) => {
                if let Output::Uncaught(text) = &output {
                    self.uncaught += 1;
                    if self.exceptions.len() < MAX_KEPT_EXCEPTIONS {
                        self.exceptions.push(text.clone());
                    }
                }
                if self.is_open {
                    self.sights.add_output(output);
                }
            }
            Update::Adapter(adapter) => self.adapter = Some(adapter),
            Update::Lost(count) => self.lost_events = count,
            Update::Answer(answer) => self.sights.add_answer(answer),
            Update::Hung(is_hung) => self.is_hung = is_hung,
            Update::Ended(outcome) => {
                (self.outcome, self.is_open, self.is_hung) = (outcome, false, false);
            }
            Update::Trace(event) => {
                self.add_to_totals(&event);
                self.make_room();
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

    /// Forgets the oldest quarter of a full trace, but for the names of processes and threads.
    fn make_room(&mut self) {
        let Some((events, limit)) = self.events.as_mut().zip(self.rolling_limit) else { return };
        if events.len() >= limit {
            let is_forgettable = |event: &mut Event| event.phase != Phase::Metadata;
            self.unkept_events += events.extract_if(..limit / 4, is_forgettable).count() as u64;
        }
    }

    fn add_to_totals(&mut self, event: &Event) {
        if let Some((stage, time)) = Stage::of(event) {
            let is_startup = event.category == Category::Startup;
            let stages = if is_startup { &mut self.startup } else { &mut self.stages };
            *stages.entry(stage).or_default() += time;
        }
        self.collections.add(event);
        self.count(event);
        self.add_to_habits(event);
    }

    /// This much is alike in both engines.
    fn count(&mut self, event: &Event) {
        match (&*event.name, event.phase) {
            (_, Phase::Span { duration, .. }) => {
                self.spans.entry(event.name.clone()).or_default().add(duration)
            }
            // A page's own marks may have any name.
            ("DrawFrame", _) if event.category == Category::Frames => self.frames_drawn += 1,
            ("DroppedFrame", _) if event.category == Category::Frames => self.frames_dropped += 1,
            (PAGE_ENDED, _) if event.category == Category::Startup => {
                self.stages_at_end = Some(self.stages.clone());
            }
            _ => {}
        }
    }

    fn add_to_habits(&mut self, event: &Event) {
        self.advice.add(event);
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
                tally(&mut self.forced_layouts, place, MAX_DISTINCT_PLACES, "other lines")
                    .add(duration);
            }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rolling_recording_keeps_the_newest_events_and_the_names() {
        let mut recording = Recording::rolling(100);
        let event = |name: &str, phase| Event::now(1, Category::Timeline, name, phase, &[]);
        recording.apply(Update::Trace(event("process_name", Phase::Metadata)));
        for number in 0..1000 {
            recording.apply(Update::Trace(event(&number.to_string(), Phase::Instant)));
            assert!(recording.events().len() <= 100);
        }
        let events = recording.events();
        assert_eq!([&*events[0].name, &*events[events.len() - 1].name], ["process_name", "999"]);
        assert_eq!(recording.dropped_events() + events.len() as u64, 1001);
    }
}
