//! Readbacks and decodes.

use std::collections::HashMap;
use std::time::Duration;

use super::PID;
use crate::chromium::names::{CANVAS_READBACK, WEBGL_READBACK};
use crate::chromium::notes::Note;
use crate::chromium::stages::{self, Slice};
use crate::chromium::thread::Thread;
use crate::events::{
    ACCELERATED, BlockedByDecode, DecodeImage, GetImageData, ReadForExport, RunTask, SOFTWARE,
    WebGlStall,
};
use crate::{Event, Phase, Place, Stage, Timestamp};

/// A canvas is given an image that has not been decoded. It only records that.
const DRAW: &str = "Draw LazyPixelRef";
/// Later, when it is read or shown, it has the image decoded.
const DECODE: &str = "Decode LazyPixelRef";
/// The argument that joins the two.
const IMAGE_ID: &str = "LazyPixelRef";
/// Without the probe, a sample this near to a draw is taken to be of its line.
const NEAR: Duration = Duration::from_micros(100);

impl Thread<'_> {
    /// The note that the probe wrote on returning from a call, whose work Chromium traced until `moment`.
    fn note_on_return(&self, moment: Timestamp) -> Option<&Note> {
        let (time, note) = self.notes_from(moment).first()?;
        // If another call, or the end of a task, lies between, the note is not about this one.
        let is_a_break = |event: &&Event| {
            matches!(
                &*event.name,
                GetImageData::NAME | CANVAS_READBACK | WEBGL_READBACK | DRAW | RunTask::NAME
            )
        };
        (!self.events_during(moment..*time).iter().any(is_a_break)).then_some(note)
    }

    /// The canvas and the caller of the read that ended at `moment`, if the probe saw it.
    pub(in crate::chromium) fn note_on_read(&self, moment: Timestamp) -> Option<(u64, Place)> {
        match self.note_on_return(moment)? {
            Note::Read { canvas, caller } => Some((*canvas, self.place_of_caller(caller)?)),
            _ => None,
        }
    }

    fn caller_of_read(&self, read: &Event) -> Place {
        let noted = self.note_on_read(read.end()).map(|(_, place)| place);
        noted.or_else(|| self.place_during(read.start..read.end())).unwrap_or_default()
    }
}

pub(super) fn readbacks(thread: &Thread, task: &[Slice]) -> Vec<Event> {
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(&Slice { event, .. }) = task.get(next) {
        if !matches!(&*event.name, GetImageData::NAME | CANVAS_READBACK | WEBGL_READBACK) {
            next += 1;
            continue;
        }
        let call = stages::with_children(task, next);
        next += call.len();
        // A decode that the read has set off is a finding of its own.
        let decoding =
            call.iter().filter(|slice| slice.stage == Stage::Decode).map(Slice::self_time);
        let phase = Phase::lasting(decoding.fold(event.duration(), Duration::saturating_sub));
        let caller = || thread.caller_of_read(event);
        found.push(match &*event.name {
            CANVAS_READBACK => {
                ReadForExport { called_by: caller(), is_webgl: false }.to_event(PID, phase)
            }
            WEBGL_READBACK => {
                WebGlStall { call: "readPixels", called_by: Some(caller()) }.to_event(PID, phase)
            }
            _ if call.iter().any(|slice| &*slice.event.name == CANVAS_READBACK) => {
                GetImageData { backend: ACCELERATED, bytes: 0, called_by: Some(caller()) }
                    .to_event(PID, phase)
            }
            _ => GetImageData { backend: SOFTWARE, bytes: 0, called_by: None }.to_event(PID, phase),
        });
    }
    found
}

/// For each image, its file and the line that first handed it to a canvas, as far as those are known.
pub(super) struct FirstDraws(HashMap<u64, (Option<String>, Option<Place>)>);

impl FirstDraws {
    pub(super) fn of(thread: &Thread) -> Self {
        let mut images = HashMap::new();
        for draw in thread.events.iter().filter(|event| &*event.name == DRAW) {
            let Some(id) = image_id(draw) else { continue };
            // The first may be the page's own painting, which has no line.
            let known: &mut (_, Option<Place>) = images.entry(id).or_default();
            if known.1.is_some() {
                continue;
            }
            let just_after = draw.start + Duration::from_nanos(1);
            *known = match thread.note_on_return(just_after) {
                Some(Note::Drew { url, caller }) => {
                    (Some(thread.file_name(url)), thread.place_of_caller(caller))
                }
                _ => (None, thread.place_during(draw.start.earlier_by(NEAR)..draw.start + NEAR)),
            };
        }
        Self(images)
    }
}

fn image_id(event: &Event) -> Option<u64> {
    event.arg(IMAGE_ID)?.as_u64()
}

/// Chromium decodes on a main thread only for a canvas.
pub(super) fn decodes(thread: &Thread, task: &[Slice], first_draws: &FirstDraws) -> Vec<Event> {
    let (mut found, mut wanted) = (Vec::new(), None);
    for &Slice { event, .. } in task {
        if &*event.name == DECODE {
            wanted = image_id(event).and_then(|id| first_draws.0.get(&id));
        } else if *event.name == *DecodeImage::NAME {
            let (url, drawn_at) = wanted.take().cloned().unwrap_or_default();
            let called_by = drawn_at.or_else(|| thread.place_during(event.start..event.end()));
            let decode = BlockedByDecode {
                url: url.as_deref(),
                time: event.duration(),
                called_by: called_by.unwrap_or_default(),
                is_for_canvas: Some(true),
            };
            found.push(decode.to_event(PID, Phase::Instant));
        }
    }
    found
}
