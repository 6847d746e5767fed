//! Where each canvas had its pixels. Chromium does not say, but one on the GPU cannot be read without
//! a readback.

use std::collections::HashMap;
use std::time::Duration;

use super::names::{CANVAS_READBACK, histogram_sample};
use super::notes::{Label, Note};
use super::thread::Thread;
use crate::events::GetImageData;
use crate::{Event, Place, Timestamp};

/// A canvas that has a context.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Canvas {
    /// Such as `canvas#photo` or `OffscreenCanvas`.
    pub name: String,
    /// Its width and its height, as last seen.
    pub size: [u32; 2],
    /// What `getContext` was asked for.
    pub context: String,
    /// Where that was.
    pub made_at: Place,
    /// Where its pixels were.
    pub home: Home,
}

/// Where a canvas had its pixels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Home {
    /// In the GPU process.
    Gpu,
    /// In the renderer.
    Software,
    /// In the one and then the other.
    FellBack {
        /// How long after the page began to load.
        after: Duration,
        /// The read that moved it.
        by: Place,
    },
    /// It was never read, and was gone before it could be checked.
    Unknown,
}

impl Canvas {
    /// The places that are said of it.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        let moved_by = if let Home::FellBack { by, .. } = &self.home { Some(by) } else { None };
        std::iter::once(&self.made_at).chain(moved_by)
    }
}

/// `start` is when the page began to load.
pub(super) fn survey(threads: &[Thread], start: Timestamp) -> Vec<Canvas> {
    let mut all = Vec::from_iter(threads.iter().flat_map(|thread| of_thread(thread, start)));
    all.sort_by_key(|(made, _)| *made);
    all.into_iter().map(|(_, canvas)| canvas).collect()
}

fn of_thread(thread: &Thread, start: Timestamp) -> Vec<(Timestamp, Canvas)> {
    let mut canvases = HashMap::new();
    for (time, note) in &thread.notes {
        if let Note::Made {
            canvas, context, label: Label { name, width, height }, caller, ..
        } = note
        {
            let home = match context {
                // WebGL and WebGPU have no other.
                kind if kind.contains("web") => Home::Gpu,
                _ if thread.hinted.contains(canvas) => Home::Software,
                _ => Home::Unknown,
            };
            let made_at = thread.place_of_caller(caller).unwrap_or_default();
            let (name, size, context) = (name.clone(), [*width, *height], context.clone());
            canvases.insert(*canvas, (*time, Canvas { name, size, context, made_at, home }));
        }
    }

    // 1. The page's own reads show where a canvas was then, and which of them moved it.
    for read in thread.events.iter().filter(|event| GetImageData::read(event).is_some()) {
        let Some((id, by)) =
            thread.note_on_read(read.end()).filter(|(id, _)| !thread.hinted.contains(id))
        else {
            continue;
        };
        let Some((_, canvas)) = canvases.get_mut(&id) else { continue };
        let inside = thread.events_during(read.start..read.end());
        let gave_up =
            |event: &&Event| histogram_sample(event, "Blink.Canvas.GPUFallbackToCPU").is_some();
        match (has_readback(inside), inside.iter().any(gave_up)) {
            (true, true) => canvas.home = Home::FellBack { after: read.start - start, by },
            (was_on_gpu, _) => canvas.observe(was_on_gpu),
        }
    }

    // 2. At the end, the probe reads each canvas that is left.
    for [(from, note), (to, next)] in thread.notes.array_windows() {
        if let (Note::Checking { canvas, label }, Note::Checked) = (note, next)
            && let Some((_, canvas)) = canvases.get_mut(canvas)
        {
            (canvas.name, canvas.size) = (label.name.clone(), [label.width, label.height]);
            let [first, end] =
                [from, to].map(|edge| thread.epilogue.partition_point(|event| event.start < *edge));
            canvas.observe(has_readback(&thread.epilogue[first..end]));
        }
    }
    canvases.into_values().collect()
}

fn has_readback(events: &[&Event]) -> bool {
    events.iter().any(|event| &*event.name == CANVAS_READBACK)
}

impl Canvas {
    /// A read may do without a readback, if Chromium still has the pixels of an earlier one. So only
    /// Chromium's own word takes a canvas off the GPU. That may come in vain, though.
    fn observe(&mut self, had_readback: bool) {
        if had_readback {
            self.home = Home::Gpu;
        } else if self.home == Home::Unknown {
            self.home = Home::Software;
        }
    }
}
