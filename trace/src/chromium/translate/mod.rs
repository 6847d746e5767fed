//! Finds costly habits in Chromium's trace, and states each as the events that our engine traces for it.

mod dropped;
mod long_script;
mod pixels;
mod repaints;

use super::renderer::ThreadRole;
use super::stages::Slice;
use super::thread::Thread;
use crate::events::{Layout, MajorGc, MinorGc, RunTask};
use crate::{Event, Phase};

/// The process that a translated event is said to be of. Nothing that reads one asks.
const PID: u32 = 0;

/// `events` are all of the page's, on whichever thread.
pub(super) fn habits(threads: &[Thread], events: &[&Event]) -> Vec<Event> {
    let mut found = Vec::new();
    for thread in threads {
        // A worker is where long work belongs, and it has no frame to hold up.
        let shows_frames = thread.role != ThreadRole::Worker;
        let first_draws = pixels::FirstDraws::of(thread);
        for task in thread.tasks() {
            found.extend(pixels::readbacks(thread, task));
            if shows_frames {
                found.extend(pixels::decodes(thread, task, &first_draws));
                found.extend(task.iter().filter_map(|slice| forced_layout(thread, slice)));
                found.extend(long_script::look_for(thread, task));
            }
            if thread.role == ThreadRole::Main {
                found.extend(task.iter().filter_map(|slice| collection(slice.event)));
            }
            found.push(RunTask.to_event(PID, task[0].event.phase));
        }
        if shows_frames {
            found.extend(repaints::frames(thread, events));
        }
    }
    found.extend(dropped::contexts_and_buffers(threads));
    found
}

fn forced_layout(thread: &Thread, &Slice { event, is_in_script, .. }: &Slice) -> Option<Event> {
    (is_in_script && *event.name == *Layout::NAME).then(|| {
        let place =
            thread.place_on_stack(event).or_else(|| thread.place_during(event.start..event.end()));
        Layout { forced_by: Some(place.unwrap_or_default()), ..Default::default() }
            .to_event(PID, event.phase)
    })
}

fn collection(event: &Event) -> Option<Event> {
    let phase = Phase::lasting(event.duration());
    match &*event.name {
        MinorGc::NAME => Some(MinorGc::default().to_event(PID, phase)),
        MajorGc::NAME => Some(
            MajorGc { cause: event.text("type").unwrap_or("unknown"), ..Default::default() }
                .to_event(PID, phase),
        ),
        _ => None,
    }
}
