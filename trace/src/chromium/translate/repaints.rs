//! Which frames rastered tiles again because of a change of style or layout.

use std::collections::HashMap;
use std::mem::take;
use std::time::Duration;

use super::PID;
use crate::chromium::names::{CANVAS_FLUSH, FRAME_REQUEST, TIMER_INSTALL};
use crate::chromium::thread::Thread;
use crate::events::{
    Commit, DrawFrame, FireAnimationFrame, FunctionCall, Layout, Paint, RasterTask, TimerFire,
    UpdateLayoutTree,
};
use crate::{Event, Phase, Place, Timestamp};

/// The trace does not give a tile's size. This is the usual one in software, and on the GPU they are wider.
const TILE_PIXELS: u64 = 256 * 256;

/// What the main thread did up to one commit.
#[derive(Default)]
struct Frame {
    committed: Timestamp,
    /// The line that registered its last callback.
    callback: Option<Place>,
    /// Whether the style of an element has changed, and whether anything was laid out.
    has_restyled: bool,
    has_laid_out: bool,
    /// Whether a canvas was drawn on, and whether one in software was painted into the tiles.
    has_drawn: bool,
    has_painted_canvas: bool,
    paint_time: Duration,
}

/// `events` have the raster tasks, which run on other threads.
pub(super) fn frames(thread: &Thread, events: &[&Event]) -> Vec<Event> {
    let is_wanted = |event: &&Event| event.pid == thread.id.0 && *event.name == *RasterTask::NAME;
    let mut tasks = Vec::from_iter(events.iter().copied().filter(is_wanted));
    tasks.sort_by_key(|task| task.start);

    let (frames, mut found) = (commits(thread), Vec::new());
    for (index, frame) in frames.iter().enumerate() {
        // Tiles are also rastered for scrolling, and for a canvas that has changed. Those are needed.
        if (frame.has_restyled || frame.has_laid_out)
            && !(frame.has_drawn && frame.has_painted_canvas)
        {
            let next = frames.get(index + 1).map(|next| next.committed);
            let later = &tasks[tasks.partition_point(|task| task.start < frame.committed)..];
            // The trace does not say how much of a tile has changed. A counter's text may lie across two.
            let pixels = if frame.has_restyled { TILE_PIXELS } else { TILE_PIXELS / 2 };
            let mut paint_time = frame.paint_time;
            for task in later.iter().take_while(|task| next.is_none_or(|next| task.start < next)) {
                let layer =
                    task.arg("tileData.layerId").and_then(|id| id.as_u64()?.try_into().ok());
                let time = task.duration().saturating_add(take(&mut paint_time));
                let tile = RasterTask { layer, pixels: Some(pixels), ..Default::default() };
                found.push(tile.to_event(PID, Phase::lasting(time)));
            }
        }
        found.push(
            FunctionCall { name: None, registered_by: frame.callback.clone() }
                .to_event(PID, Phase::Instant),
        );
        found.push(DrawFrame::default().to_event(PID, Phase::Instant));
    }
    found
}

fn commits(thread: &Thread) -> Vec<Frame> {
    let (mut frames, mut frame) = (Vec::new(), Frame::default());
    let (mut registered, mut callback_until, mut paint_until) =
        (HashMap::new(), Timestamp::default(), Timestamp::default());
    for &event in &thread.events {
        match &*event.name {
            TIMER_INSTALL | FRAME_REQUEST => {
                registered.insert(callback_id(event), thread.place_on_stack(event));
            }
            TimerFire::NAME | FireAnimationFrame::NAME => {
                frame.callback = registered.get(&callback_id(event)).cloned().flatten();
                callback_until = event.end();
            }
            // The trace does not say where a listener was added, so the listener itself stands in.
            FunctionCall::NAME if event.start >= callback_until || frame.callback.is_none() => {
                frame.callback = thread.place_of_script(event);
            }
            UpdateLayoutTree::NAME => {
                frame.has_restyled |=
                    UpdateLayoutTree::read(event).is_some_and(|style| style.elements > 0)
            }
            Layout::NAME => frame.has_laid_out = true,
            CANVAS_FLUSH => frame.has_drawn = true,
            Paint::NAME if event.start >= paint_until => {
                frame.paint_time = frame.paint_time.saturating_add(event.duration());
                paint_until = event.end();
            }
            name if event.start < paint_until && name.ends_with("::Snapshot") => {
                frame.has_painted_canvas = true
            }
            Commit::NAME => frames.push(Frame { committed: event.start, ..take(&mut frame) }),
            _ => {}
        }
    }
    frames
}

/// Each document counts its own timers, and its own requests for a frame.
fn callback_id(event: &Event) -> (Option<&str>, [Option<u64>; 2]) {
    (event.text("data.frame"), ["data.timerId", "data.id"].map(|key| event.arg(key)?.as_u64()))
}
