//! One side's turn at reading its canvas, as its recording tells it.

use std::collections::BTreeMap;

use browserlab_trace::events::{ACCELERATED, GetImageData, TimeStamp, Typed};
use browserlab_trace::{Event, Stage};

/// What the calls of one turn took on average.
#[derive(Debug, Clone, Default)]
pub(super) struct Turn {
    /// Both sides count the same rounds.
    pub(super) round: u64,
    pub(super) is_accelerated: bool,
    /// Why the canvas is where it is.
    pub(super) reason: String,
    pub(super) calls: u32,
    pub(super) bytes: f64,
    /// Milliseconds. They add up to the whole call.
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
        let timed = events.iter().skip_while(|event| !is_stamp(event, "turn-start"));
        for event in timed.take_while(|event| !is_stamp(event, "turn-end")) {
            if let Some((stage, time)) = Stage::of(event) {
                *turn.stages.entry(stage).or_default() += time.as_secs_f64() * 1e3;
            }
            if let Some(read) = GetImageData::read(event) {
                turn.calls += 1;
                turn.is_accelerated = read.backend == ACCELERATED;
                turn.bytes = read.bytes as f64;
            }
        }
        turn.stages.values_mut().for_each(|time| *time /= f64::from(turn.calls.max(1)));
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
