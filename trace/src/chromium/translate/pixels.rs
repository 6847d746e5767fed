//! Readbacks and decodes.

use std::collections::HashMap;
use std::time::Duration;

use super::PID;
use crate::chromium::names::{CANVAS_FLUSH, CANVAS_READBACK, WEBGL_READBACK};
use crate::chromium::notes::Note;
use crate::chromium::stages::{self, Slice};
use crate::chromium::thread::Thread;
use crate::events::{
    ACCELERATED, BlockedByDecode, DecodeImage, GetImageData, ReadForDrawing, ReadForExport,
    RunTask, SOFTWARE, WebGlStall,
};
use crate::{Event, Phase, Place, Stage, Timestamp};

/// A canvas is given an image that has not been decoded. It only records that.
const DRAW: &str = "Draw LazyPixelRef";
/// Later, when it is read or shown, it has the image decoded.
const DECODE: &str = "Decode LazyPixelRef";
/// The argument that joins the two.
const IMAGE_ID: &str = "LazyPixelRef";
/// Waiting until the GPU process has done all that it was sent.
const WAIT: &str = "CommandBufferHelper::Finish";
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

    fn caller_of_read(&self, read: &Event) -> Option<Place> {
        let noted = self.note_on_read(read.end()).map(|(_, place)| place);
        noted.or_else(|| self.place_during(read.start..read.end()))
    }

    /// A canvas in software waits for the GPU only because another has been drawn on it.
    fn is_read_of_software(&self, read: &Event) -> bool {
        self.note_on_read(read.end()).is_some_and(|(canvas, _)| self.hinted.contains(&canvas))
    }
}

/// An image's file and the line that gave it to a canvas, as far as those are known.
type Given = (Option<String>, Option<Place>);

/// The lines that gave canvases work which these put off until they are read or shown.
pub(super) struct PutOff {
    /// By image.
    first_draws: HashMap<u64, Given>,
    /// In order of time: the images that patterns were made of, and the lines that drew on a canvas in software.
    patterns: Vec<(Timestamp, Given)>,
    feeds: Vec<(Timestamp, Place)>,
}

impl PutOff {
    pub(super) fn of(thread: &Thread) -> Self {
        let (mut patterns, mut feeds) = (Vec::new(), Vec::new());
        for (time, note) in &thread.notes {
            match note {
                Note::Patterned { url, caller } => patterns
                    .push((*time, (Some(thread.file_name(url)), thread.place_of_caller(caller)))),
                Note::Fed { caller } => {
                    feeds.extend(thread.place_of_caller(caller).map(|place| (*time, place)))
                }
                _ => {}
            }
        }
        Self { first_draws: first_draws(thread), patterns, feeds }
    }
}

fn last_before<T: Clone>(all: &[(Timestamp, T)], moment: Timestamp) -> Option<T> {
    all[..all.partition_point(|(time, _)| *time < moment)].last().map(|(_, last)| last.clone())
}

pub(super) fn readbacks(thread: &Thread, task: &[Slice], put_off: &PutOff) -> Vec<Event> {
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(&Slice { event, is_in_script, .. }) = task.get(next) {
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
        let feeder = || last_before(&put_off.feeds, event.start);
        let caller = || thread.caller_of_read(event).or_else(feeder).unwrap_or_default();
        let has = |name: &str| call.iter().any(|slice| *slice.event.name == *name);
        // Reading into a pixel buffer is the cure, and waits for nothing. And a browser without a GPU
        // reads each WebGL frame of its own accord.
        if &*event.name == WEBGL_READBACK && !(has(WAIT) && is_in_script) {
            continue;
        }
        found.push(match &*event.name {
            CANVAS_READBACK => {
                ReadForExport { called_by: caller(), is_webgl: false }.to_event(PID, phase)
            }
            WEBGL_READBACK => {
                WebGlStall { call: "readPixels", called_by: Some(caller()) }.to_event(PID, phase)
            }
            _ if has(CANVAS_READBACK) && thread.is_read_of_software(event) => {
                ReadForDrawing { called_by: feeder().unwrap_or_else(caller), is_webgl: false }
                    .to_event(PID, phase)
            }
            _ if has(CANVAS_READBACK) => {
                GetImageData { backend: ACCELERATED, bytes: 0, called_by: Some(caller()) }
                    .to_event(PID, phase)
            }
            _ => GetImageData { backend: SOFTWARE, bytes: 0, called_by: None }.to_event(PID, phase),
        });
    }
    found
}

fn first_draws(thread: &Thread) -> HashMap<u64, Given> {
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
    images
}

fn image_id(event: &Event) -> Option<u64> {
    event.arg(IMAGE_ID)?.as_u64()
}

/// Chromium decodes on a main thread only for a canvas.
pub(super) fn decodes(thread: &Thread, task: &[Slice], put_off: &PutOff) -> Vec<Event> {
    let (mut found, mut wanted, mut flush_until) = (Vec::new(), None, Timestamp::default());
    for &Slice { event, .. } in task {
        if matches!(&*event.name, CANVAS_FLUSH | GetImageData::NAME) {
            flush_until = flush_until.max(event.end());
        } else if &*event.name == DECODE {
            wanted = image_id(event).and_then(|id| put_off.first_draws.get(&id));
        } else if *event.name == *DecodeImage::NAME {
            // What a canvas was never given by `drawImage`, it has from a pattern.
            let pattern = || {
                last_before(&put_off.patterns, event.start).filter(|_| event.start < flush_until)
            };
            let drawn = wanted.take().filter(|(_, place)| place.is_some()).cloned();
            let (url, given_at) = drawn.or_else(pattern).unwrap_or_default();
            let called_by = given_at.or_else(|| thread.place_during(event.start..event.end()));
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
