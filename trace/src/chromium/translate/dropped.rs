//! What a page made and then left to the collector: contexts, canvases and large buffers.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::PID;
use crate::chromium::names::histogram_sample;
use crate::chromium::notes::Note;
use crate::chromium::thread::Thread;
use crate::events::{BuffersReclaimed, MajorGc, MinorGc, ObjectsReclaimed, WebGlContextCollected};
use crate::{Event, Phase, Place, Timestamp};

/// V8 adds the size of each new buffer to this, in whole MiB, if it has at least one.
const LARGE_ALLOCATIONS: &str = "V8.ArrayBufferLargeAllocations";
/// Getting the memory takes at least this long, so a sample this soon is still on the allocating line.
const STILL_ALLOCATING: Duration = Duration::from_micros(50);
/// No sample later than this is looked at.
const HORIZON: Duration = Duration::from_millis(100);
const BYTES_PER_PIXEL: usize = 4;

struct Allocation {
    at: Timestamp,
    bytes: usize,
    place: Place,
    /// That of its line, and of the collections that it has set off.
    time: Duration,
}

pub(super) fn contexts_and_buffers(threads: &[Thread]) -> Vec<Event> {
    let mut found = Vec::from_iter(threads.iter().flat_map(contexts));

    // The trace does not say which buffers were freed. But a buffer that was not is among those kept
    // at the end, on whichever thread. So a line has dropped at least what it made beyond those.
    let notes = threads.iter().flat_map(|thread| &thread.notes);
    let kept = notes
        .filter_map(|(_, note)| if let Note::Kept { bytes } = note { Some(*bytes) } else { None });
    let Some(kept) = kept.reduce(usize::saturating_add) else { return found };
    let mut by_line = BTreeMap::<_, Vec<_>>::new();
    for allocation in threads.iter().flat_map(allocations) {
        by_line.entry(allocation.place.whole_line()).or_default().push(allocation);
    }
    for allocations in by_line.into_values() {
        let mut excused = kept;
        for Allocation { bytes: made, place, time, .. } in allocations {
            let bytes = made.saturating_sub(excused);
            excused = excused.saturating_sub(made);
            found.push(
                BuffersReclaimed { bytes, time, called_by: place }.to_event(PID, Phase::Instant),
            );
        }
    }
    found
}

/// Those that were collected without having been released.
fn contexts(thread: &Thread) -> Vec<Event> {
    let (mut found, mut held) = (Vec::new(), HashMap::new());
    for (_, note) in &thread.notes {
        match note {
            Note::Made { canvas, context, label, ms, caller } => {
                _ = held.insert(canvas, (context, label, ms, caller))
            }
            Note::Released { canvas } => _ = held.remove(canvas),
            Note::Collected { canvas }
                if let Some((context, label, ms, caller)) = held.remove(canvas) =>
            {
                let place = thread.place_of_caller(caller).unwrap_or_default();
                let time = Duration::try_from_secs_f64(ms / 1e3).unwrap_or_default();
                found.push(if context.contains("webgl") {
                    WebGlContextCollected { created_at: place, time: Some(time) }
                        .to_event(PID, Phase::Instant)
                } else {
                    let bytes = (label.width as usize * label.height as usize)
                        .saturating_mul(BYTES_PER_PIXEL);
                    ObjectsReclaimed { bytes, time, called_by: place }.to_event(PID, Phase::Instant)
                });
            }
            _ => {}
        }
    }
    found
}

fn allocations(thread: &Thread) -> Vec<Allocation> {
    let mut all = array_buffers(thread);
    for (at, note) in &thread.notes {
        if let Note::Allocated { bytes, caller } = note {
            let place = thread.place_of_caller(caller).unwrap_or_default();
            all.push(Allocation { at: *at, bytes: *bytes, place, time: Duration::ZERO });
        }
    }
    all.sort_by_key(|allocation| allocation.at);

    let is_for_buffers = |event: &&&Event| {
        matches!(&*event.name, MinorGc::NAME | MajorGc::NAME)
            && event.text("type") == Some("external memory pressure")
    };
    for collection in thread.events.iter().filter(is_for_buffers) {
        let earlier = all.partition_point(|allocation| allocation.at <= collection.start);
        if let Some(last) = all[..earlier].last_mut() {
            last.time = last.time.saturating_add(collection.duration());
        }
    }
    all
}

/// An allocation may be over between two samples. It then gets the line of the nearest one of its
/// size that was caught in the act.
fn array_buffers(thread: &Thread) -> Vec<Allocation> {
    let sized = thread
        .events
        .iter()
        .filter_map(|event| Some((event.start, histogram_sample(event, LARGE_ALLOCATIONS)?)));
    let made = Vec::from_iter(sized);
    let mut caught = HashMap::<u64, Vec<(Timestamp, Place)>>::new();
    for &(at, size) in &made {
        caught
            .entry(size)
            .or_default()
            .extend(thread.place_during(at..at + STILL_ALLOCATING).map(|place| (at, place)));
    }
    let describe = |(index, &(at, size)): (usize, &(Timestamp, u64))| {
        let until = made.get(index + 1).map_or(at + HORIZON, |&(next, _)| next.min(at + HORIZON));
        let later = places_between(thread, at, until);
        let same_size = &caught[&size];
        let after = same_size.partition_point(|(time, _)| *time < at);
        let neighbours = same_size[after.saturating_sub(1)..].iter().take(2);
        let nearest = neighbours.min_by_key(|(time, _)| at.max(*time) - at.min(*time));
        let place = nearest.or(later.first()).map(|(_, place)| place.clone()).unwrap_or_default();
        let on_its_line =
            later.iter().take_while(|(_, other)| other.whole_line() == place.whole_line());
        let time = on_its_line.last().map_or(Duration::ZERO, |(last, _)| *last - at);
        Allocation {
            at,
            bytes: usize::try_from(size).unwrap_or(0).saturating_mul(1 << 20),
            place,
            time,
        }
    };
    made.iter().enumerate().map(describe).collect()
}

/// Where script was at each sample, until it stopped running.
fn places_between(thread: &Thread, from: Timestamp, to: Timestamp) -> Vec<(Timestamp, Place)> {
    let Some(samples) = thread.samples else { return Vec::new() };
    let taken = samples.during(from..to).iter();
    taken
        .map_while(|sample| Some((sample.time, thread.place(samples.position_of(sample)?))))
        .collect()
}
