//! What the probe, `scenarios/src/chromium/probe.js`, writes into the trace with `console.timeStamp`.

use serde::Deserialize;

use crate::Event;
use crate::events::TimeStamp;

/// JSON follows.
const PREFIX: &str = "browserlab ";

/// `None` if no file of the page's was on the stack.
pub(super) type Caller = Option<CallSite>;

#[derive(Debug, Deserialize)]
pub(super) struct CallSite {
    pub(super) url: String,
    pub(super) line: u32,
    pub(super) column: u32,
}

/// `canvas` is a number that no other canvas of the thread has.
#[derive(Debug, Deserialize)]
#[serde(tag = "note", rename_all = "kebab-case")]
pub(super) enum Note {
    /// `getContext` has made a context.
    Made {
        canvas: u64,
        context: String,
        /// Whether it has `willReadFrequently: true`.
        #[serde(default)]
        hinted: bool,
        label: Label,
        ms: f64,
        caller: Caller,
    },
    /// `loseContext` has given one up.
    Released { canvas: u64 },
    /// The collector has freed one.
    Collected { canvas: u64 },
    /// A call has just returned that was slow enough to have read from the GPU.
    Read { canvas: u64, caller: Caller },
    /// `drawImage` has just been given this image for the first time.
    Drew { url: String, caller: Caller },
    /// `createPattern` has.
    Patterned { url: String, caller: Caller },
    /// A canvas that may be on the GPU has been drawn on one in software, which reads it when it next flushes.
    Fed { caller: Caller },
    /// A large `ImageData` has been made.
    Allocated { bytes: usize, caller: Caller },
    /// The page is over. What follows is the probe's own work.
    Ended,
    /// The probe is about to draw this canvas on one in software, to see if that reads from the GPU.
    Checking { canvas: u64, label: Label },
    /// It has done so.
    Checked,
    /// After a full collection, the thread's buffers hold this much.
    Kept { bytes: usize },
}

/// How a user would know a canvas.
#[derive(Debug, Clone, Deserialize)]
pub(super) struct Label {
    pub(super) name: String,
    pub(super) width: u32,
    pub(super) height: u32,
}

impl Note {
    pub(super) fn of(event: &Event) -> Option<Self> {
        serde_json::from_str(TimeStamp::read(event)?.message.strip_prefix(PREFIX)?).ok()
    }
}
