//! Spans, instants and flows on one clock that every process shares.
//!
//! Code calls [`span`] and its siblings, which write small records into a ring of shared memory.
//! The browser process turns them into [`Event`]s with a [`Reader`], so what a child recorded
//! survives the child, and [`write_chrome_json`] saves them for DevTools or Perfetto.
//!
//! Start reading at `writer.rs`.

mod arg;
mod chrome_json;
mod chromium;
mod clock;
mod event;
mod import;
mod names;
mod reader;
mod record;
mod ring;
mod stage;
mod writer;

pub use arg::Arg;
pub use chrome_json::{MAIN_FRAME, write_chrome_json, write_profiled_json};
pub use chromium::{ChromiumPage, Evidence};
pub use clock::Timestamp;
pub use event::{Category, Event, Phase, Value};
pub use import::{SavedTrace, read_chrome_json};
pub use names::{INSTANT_NAMES, PAGE_ENDED, SPAN_NAMES};
pub use reader::Reader;
pub use stage::{Activity, Stage};
pub use writer::{
    Span, async_span, complete, emit, instant, muted, name_thread, span, start,
    unfinished_async_span,
};
