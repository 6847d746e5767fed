//! Tasks that run script for long, and the functions that are to blame.

use std::time::Duration;

use super::PID;
use crate::chromium::samples::{Sample, Samples};
use crate::chromium::stages::Slice;
use crate::chromium::thread::{Thread, by_frequency};
use crate::events::{EvaluateScript, FunctionCall, HotFunction, LongScript};
use crate::{Event, Phase, Place, Stage};

/// A task is long from here on: <https://w3c.github.io/longtasks/>
const LONG_TASK: Duration = Duration::from_millis(50);
/// A function is named if it has this share of a long task's script. The hottest always is.
const HOT_SHARE: f64 = 0.1;

pub(super) fn look_for(thread: &Thread, task: &[Slice]) -> Vec<Event> {
    let in_script = task.iter().filter(|slice| slice.stage == Stage::Script).map(Slice::self_time);
    let time = in_script.fold(Duration::ZERO, Duration::saturating_add);
    if time < LONG_TASK {
        return Vec::new();
    }
    let (mut found, mut place) = (Vec::new(), entry_point(thread, task).unwrap_or_default());
    if let Some(samples) = thread.samples {
        let taken = samples_of_script(task, samples);
        let functions = by_frequency(taken.iter().filter_map(|sample| samples.function_of(sample)));
        for (rank, &(function, count)) in functions.iter().enumerate() {
            let share = count as f64 / taken.len() as f64;
            if rank == 0 || share >= HOT_SHARE {
                let name = if function.name.is_empty() { "(anonymous)" } else { function.name };
                let hot = HotFunction {
                    name,
                    start: thread.place(function.start),
                    time: time.mul_f64(share),
                };
                found.push(hot.to_event(PID, Phase::Instant));
            }
        }
        if let Some(&(hottest, _)) = functions.first() {
            // A function with no name may be a whole script, whose start would say nothing.
            let own = taken.iter().filter(|sample| {
                hottest.name.is_empty() && samples.function_of(sample) == Some(hottest)
            });
            let lines = by_frequency(own.filter_map(|sample| samples.position_of(sample)));
            place = thread.place(lines.first().map_or(hottest.start, |&(position, _)| position));
        }
    }
    found.push(LongScript { place, time }.to_event(PID, Phase::Instant));
    found
}

/// The callback or the script that took longest. Without samples, no more is known.
fn entry_point(thread: &Thread, task: &[Slice]) -> Option<Place> {
    let entries = task
        .iter()
        .map(|slice| slice.event)
        .filter(|event| matches!(&*event.name, FunctionCall::NAME | EvaluateScript::NAME));
    thread.place_of_script(entries.max_by_key(|event| event.duration())?)
}

/// Those of `task`, apart from the layouts, waits and the like that its script has caused.
fn samples_of_script<'a>(task: &[Slice], samples: &'a Samples) -> Vec<&'a Sample> {
    let (mut taken, mut from) = (Vec::new(), task[0].event.start);
    for Slice { event, .. } in
        task.iter().filter(|slice| slice.is_in_script && slice.stage != Stage::Script)
    {
        taken.extend(samples.during(from..event.start));
        from = from.max(event.end());
    }
    taken.extend(samples.during(from..task[0].event.end()));
    taken
}
