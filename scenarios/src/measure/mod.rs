//! One fresh process of our own engine, boiled down to one measurement.
//!
//! Each value of an experiment's `measure` has a file here. `record.rs` runs the page for them.

mod decodes;
mod frames;
mod illustration;
mod launch;
mod load;
mod logged;
mod marked_runs;
mod record;
mod samples;
mod shares;
mod spans;
mod timed_runs;
mod wheel;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use browserlab_trace::Stage;

pub(crate) use self::decodes::decodes;
pub(crate) use self::frames::{LONGEST_GAP, count_frames, frames};
pub(crate) use self::illustration::illustrate;
pub(crate) use self::launch::Launcher;
pub(crate) use self::load::load;
pub(crate) use self::logged::Logged;
use self::record::record_logging_page;
pub(crate) use self::record::{record, record_in};
pub(crate) use self::samples::samples;
pub(crate) use self::spans::{spans, spans_in_chromium};
pub(crate) use self::wheel::WheelGesture;
use crate::chromium::Browser;
use crate::encoded::FILE_SIZE;
use crate::results::TOTAL_PSS;
use crate::stats::paired::RoundInfo;

/// The console line that ends an experiment's page.
pub(crate) const DONE: &str = "DONE";
/// The line that ends it without a figure. A reason follows.
pub(crate) const SKIP: &str = "SKIP ";

/// What one process contributes.
#[derive(Debug, Clone, Default)]
pub(crate) struct Measurement {
    pub(crate) value: f64,
    /// In milliseconds.
    pub(crate) stages: BTreeMap<Stage, f64>,
    /// The back ends that answered its reads.
    pub(crate) backends: BTreeSet<String>,
    /// Why its last canvas was in software, if it was.
    pub(crate) reason: Option<String>,
    pub(crate) peak_memory: Option<u64>,
    /// From start to end, idle time included. Only `compare` reports it.
    pub(crate) wall_ms: Option<f64>,
    pub(crate) details: Vec<Detail>,
    /// Why the page gave up. It then has no value.
    pub(crate) skipped: Option<String>,
    pub(crate) warnings: BTreeSet<String>,
    /// Why its value may not cover all of the page's work. Only `compare` looks for that.
    pub(crate) gap: Option<&'static str>,
    /// The paths of the requests that failed. The same goes for these.
    pub(crate) failed_loads: BTreeSet<String>,
    pub(crate) round_info: RoundInfo,
    /// The bytes that it held while it waited, if it took turns.
    pub(crate) memory_in_turns: Option<u64>,
    /// The Chromium that it ran in, if it did.
    pub(crate) browser: Option<Browser>,
}

impl Measurement {
    pub(crate) fn skipped(why: String) -> Self {
        Self { skipped: Some(why), ..Self::default() }
    }
}

/// A further figure of a process, which gets a row of its own.
#[derive(Debug, Clone)]
pub(crate) struct Detail {
    pub(crate) metric: String,
    pub(crate) unit: String,
    pub(crate) value: f64,
}

impl Detail {
    fn new(quantity: &str, of: &str, unit: &str, value: f64) -> Self {
        Self { metric: format!("{quantity}.{of}"), unit: unit.into(), value }
    }

    pub(crate) fn file_size(bytes: usize) -> Self {
        Self { metric: FILE_SIZE.into(), unit: "kB".into(), value: bytes as f64 / 1e3 }
    }

    pub(crate) fn evictions(count: u64) -> Self {
        Self::new("count", "WebGLContextEvicted", "", count as f64)
    }

    pub(crate) fn total_pss(megabytes: f64) -> Self {
        Self { metric: TOTAL_PSS.into(), unit: "MB".into(), value: megabytes }
    }
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}
