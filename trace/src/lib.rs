//! Spans, instants and flows on one clock that every process shares.
//!
//! Each of the [`events`] is a type, whose methods write small records into a ring of shared memory.
//! The browser process turns them into [`Event`]s with a [`Reader`], so what a child recorded
//! survives the child, and [`write_chrome_json`] saves them for DevTools or Perfetto.
//!
//! Start reading at `events/mod.rs`.

mod arg;
mod chrome_json;
mod chromium;
mod clock;
mod event;
pub mod events;
mod import;
mod place;
mod reader;
mod record;
mod ring;
mod stage;
mod wasm_time;
mod writer;

pub use arg::Arg;
pub use chrome_json::{MAIN_FRAME, insert_events, write_chrome_json, write_profiled_json};
pub use chromium::names::{
    DESERIALIZE as CHROMIUM_DESERIALIZE, POST as CHROMIUM_POST, SERIALIZE as CHROMIUM_SERIALIZE,
    counterparts as chromium_counterparts,
};
pub use chromium::{
    Canvas, ChromiumFacts, ChromiumPage, ChromiumWorker, Evidence, Home, OtherThread, ThreadRole,
    file_name,
};
pub use clock::Timestamp;
pub use event::{Category, Event, Phase, Value};
pub use import::{SavedTrace, read_chrome_json};
pub use place::Place;
pub use reader::Reader;
pub use stage::{Activity, Stage};
pub use wasm_time::time_wasm;
pub use writer::{Span, async_span, muted, name_thread, start, unfinished_async_span, user_mark};
