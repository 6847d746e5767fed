//! One page in a trace of Chromium's, in our own terms.
//!
//! Nothing is added to the page. Chromium's trace says what its main thread did, and V8's samples in
//! that trace say which line of script was running then. Start reading at [`ChromiumPage::find`].

mod evidence;
mod pending;
mod renderer;
mod samples;
mod stages;

use std::collections::BTreeMap;
use std::time::Duration;

pub use self::evidence::Evidence;
use self::renderer::Renderer;
pub(crate) use self::samples::Samples;
use crate::{Category, Event, Phase, SavedTrace, Stage, Value};

/// What one page did.
#[derive(Debug)]
pub struct ChromiumPage<'a> {
    /// Its address, if the trace tells.
    pub url: Option<&'a str>,
    /// Those of its process, since it began to load.
    pub events: Vec<&'a Event>,
    /// From the first of those to the last.
    pub duration: Duration,
    /// Where the time of its main thread went.
    pub stages: BTreeMap<Stage, Duration>,
    /// The events that our engine would have traced for the same habits, each after those inside it.
    pub habits: Vec<Event>,
    /// What the trace was recorded without.
    pub lacks: Vec<Evidence>,
    /// Whether a timer, a frame or a request was still pending at the end.
    pub is_busy: bool,
    samples: Option<&'a Samples>,
}

impl<'a> ChromiumPage<'a> {
    /// Those of our spans and instants that Chromium traces too.
    #[rustfmt::skip]
    pub const SHARED_NAMES: &'static [&'static str] = &[
        "RunTask", "ParseHTML", "ParseAuthorStyleSheet", "EvaluateScript", "FunctionCall", "TimerFire",
        "FireAnimationFrame", "EventDispatch", "UpdateLayoutTree", "Layout", "HitTest", "Paint", "Layerize",
        "Commit", "RasterTask", "Decode Image", "MinorGC", "MajorGC", "DrawFrame", "DroppedFrame",
    ];

    /// The renderer of the last page in the traced tab. `None` if the trace has no renderer.
    pub fn find(trace: &'a SavedTrace) -> Option<Self> {
        // 1. Find its process, and leave out what that did before any page began to load.
        let Renderer { url, thread: (pid, tid), since } = Renderer::find(&trace.events)?;
        let is_its_own = |event: &&Event| {
            event.pid == pid
                && event.phase != Phase::Metadata
                && since.is_none_or(|since| event.end() >= since)
        };
        let events = Vec::from_iter(
            trace.events.iter().filter(is_its_own).filter(|event| !is_browser_mark(event)),
        );
        let on_main_thread =
            Vec::from_iter(events.iter().copied().filter(|event| event.tid == tid));
        let samples = trace
            .profiles
            .iter()
            .filter(|samples| samples.thread == (pid, tid))
            .max_by_key(|samples| samples.len());

        // 2. Give each moment of the main thread a stage, and look through its tasks for habits.
        let slices = stages::slices(&on_main_thread);
        let start = since.or(events.iter().map(|event| event.start).min())?;
        Some(Self {
            url,
            duration: events.iter().map(|event| event.end()).max()? - start,
            stages: stages::totals(&slices),
            habits: evidence::habits(&slices, samples, url),
            lacks: Evidence::lacking_in(&trace.events, samples),
            is_busy: pending::is_busy(&on_main_thread),
            events,
            samples,
        })
    }

    /// The samples of its script as a `.cpuprofile`, if there are any.
    pub fn cpuprofile(&self) -> Option<Value> {
        self.samples.map(Samples::to_cpuprofile)
    }
}

/// Chromium files the steps of a load among the page's own marks, and gives those a frame.
fn is_browser_mark(event: &Event) -> bool {
    event.category == Category::UserTiming && event.arg("frame").is_some()
}

#[cfg(test)]
mod tests;
