//! One side's turn at reading its canvas, as its recording tells it.

use std::collections::BTreeMap;

use browserlab_trace::events::{ACCELERATED, TimeStamp, Typed};
use browserlab_trace::{Event, Stage};

/// The way that the pixels took.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Route {
    /// `getImageData` of a canvas in the renderer.
    #[default]
    Software,
    /// `getImageData` of a canvas on the GPU.
    Accelerated,
    /// `readPixels` into a pixel buffer, which is fetched after a fence.
    Fenced,
}

/// What the calls of one turn took on average.
#[derive(Debug, Clone, Default)]
pub(super) struct Turn {
    /// All sides count the same rounds.
    pub(super) round: u64,
    pub(super) route: Route,
    /// Why the canvas is where it is.
    pub(super) reason: String,
    pub(super) calls: u32,
    /// Milliseconds from a fence until script saw it signalled, in which script was free.
    pub(super) free: f64,
    /// Milliseconds. They add up to the time for which script was blocked.
    pub(super) stages: BTreeMap<Stage, f64>,
}

impl Turn {
    /// `events` are those since `last` ended. A canvas that has not moved keeps its reason.
    pub(super) fn read(round: u64, events: &[Event], last: Option<&Self>) -> Self {
        let reason = events.iter().rev().find_map(|event| match Typed::of(event)? {
            Typed::CanvasCreated(canvas) => Some(canvas.reason),
            Typed::CanvasFallback(canvas) => Some(canvas.reason),
            _ => None,
        });
        let reason = reason.or(last.map(|last| &*last.reason)).unwrap_or_default().into();
        let mut turn = Self { round, reason, ..Self::default() };
        let mut fenced_at = None;
        let timed = events.iter().skip_while(|event| !is_stamp(event, "turn-start"));
        for event in timed.take_while(|event| !is_stamp(event, "turn-end")) {
            if let Some((stage, time)) = Stage::of(event) {
                *turn.stages.entry(stage).or_default() += time.as_secs_f64() * 1e3;
            }
            match Typed::of(event) {
                Some(Typed::GetImageData(read)) => {
                    let is_accelerated = read.backend == ACCELERATED;
                    turn.route = if is_accelerated { Route::Accelerated } else { Route::Software };
                    turn.calls += 1;
                }
                Some(Typed::InsertFence(_)) => fenced_at = Some(event.start),
                Some(Typed::SyncSignaled(_)) => {
                    let wait = fenced_at.map(|start| event.start - start).unwrap_or_default();
                    turn.free += wait.as_secs_f64() * 1e3;
                    turn.route = Route::Fenced;
                    turn.calls += 1;
                }
                _ => {}
            }
        }
        let calls = f64::from(turn.calls.max(1));
        turn.stages.values_mut().chain([&mut turn.free]).for_each(|time| *time /= calls);
        turn
    }

    pub(super) fn total(&self) -> f64 {
        self.stages.values().sum()
    }

    pub(super) fn time_in(&self, stages: &[Stage]) -> f64 {
        stages.iter().filter_map(|stage| self.stages.get(stage)).fold(0.0, |sum, time| sum + time)
    }
}

pub(super) fn is_stamp(event: &Event, message: &str) -> bool {
    TimeStamp::read(event).is_some_and(|stamp| stamp.message == message)
}
