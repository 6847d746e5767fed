//! One fresh process of our own engine, boiled down to one measurement.

mod decodes;
mod illustration;
mod launch;
mod load;
mod logged;
mod shares;
mod spans;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use browserlab_protocol::message::Output;
use browserlab_session::{Failure, Options, Page, Recording, Session, Update};
use browserlab_trace::{Event, Stage, Timestamp};

pub(crate) use self::decodes::decodes;
pub(crate) use self::illustration::illustrate;
pub(crate) use self::launch::Launcher;
pub(crate) use self::load::load;
pub(crate) use self::logged::Logged;
pub(crate) use self::spans::spans;
use crate::Error;
use crate::encoded::FILE_SIZE;
use crate::experiment::spec::Spec;
use crate::results::TOTAL_PSS;

/// The console line that ends an experiment's page.
pub(crate) const DONE: &str = "DONE";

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

/// One of the time stamps that a page puts around each timed run.
enum Stamp {
    Start,
    /// After this many calls.
    End(u32),
}

impl Stamp {
    fn of(event: &Event) -> Option<Self> {
        match event.text("data.message").filter(|_| &*event.name == "TimeStamp")? {
            "run-start" => Some(Self::Start),
            text => text
                .strip_prefix("run-end ")?
                .parse()
                .ok()
                .filter(|calls| *calls > 0)
                .map(Self::End),
        }
    }
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

/// Runs `page`, which must neither throw nor be cut short. The measurement has no value yet.
pub(crate) fn record(
    session: &Session,
    page: &Page,
    options: &Options,
    what: &str,
    mut observe: impl FnMut(&Update),
) -> Result<(Recording, Measurement), Error> {
    const MAX_WARNINGS: usize = 5;
    let mut measurement = Measurement::default();
    let recording = session.run(page, options, |update| {
        match update {
            Update::Output(Output::Warning(text)) if measurement.warnings.len() < MAX_WARNINGS => {
                measurement
                    .warnings
                    .insert(format!("The engine warned: {}.", text.trim_end_matches('.')));
            }
            Update::Trace(event) if matches!(&*event.name, "CanvasCreated" | "CanvasFallback") => {
                let is_in_software = event.text("backend") == Some("software");
                measurement.reason =
                    event.text("reason").filter(|_| is_in_software).map(String::from);
            }
            _ => {}
        }
        observe(update);
    })?;
    match (&recording.outcome, &recording.first_uncaught) {
        (Err(failure @ Failure::Interrupted), _) | (Err(failure), None) => {
            return Err(Error::Page { what: what.into(), failure: failure.clone() });
        }
        (_, Some(exception)) => return Err(Error::Measurement(format!("{what}: {exception}"))),
        (Ok(_), None) => {}
    }
    if recording.lost_events > 0 {
        measurement.warnings.insert("A trace buffer overflowed, so some time is counted under script and not under its own stage.".into());
    }
    measurement.warnings.extend(options.config.untraced_layers().iter().map(|key| {
        format!("With `{key}` off, that work is missing from the stages or counts towards others.")
    }));
    measurement.backends = recording.reads.keys().cloned().collect();
    measurement.peak_memory = recording.peak_memory;
    Ok((recording, measurement))
}

/// Runs an experiment's page. Its value is the median of its timed runs, and its stages are those
/// of the run in the middle, so they add up.
pub(crate) fn experiment(
    session: &Session,
    page: &Page,
    options: &Options,
    spec: &Spec,
    what: &str,
) -> Result<Measurement, Error> {
    let (mut logged, mut runs) = (Logged::default(), TimedRuns::default());
    let (recording, mut measurement) =
        record(session, page, options, what, |update| match update {
            Update::Output(Output::Console(line)) => logged.add(line),
            Update::Trace(event) => runs.add(event),
            _ => {}
        })?;
    logged.fill(&mut measurement, spec, what)?;
    if let Some(profile) = &recording.sights.profile.value {
        measurement.details.extend(shares::of(profile, &spec.functions));
    }
    runs.finished.sort_by(|a, b| a.values().sum::<f64>().total_cmp(&b.values().sum()));
    if !runs.finished.is_empty() {
        measurement.stages = runs.finished.swap_remove(runs.finished.len() / 2);
        measurement.backends = runs.backends;
    }
    Ok(measurement)
}

/// Adds up the spans of each timed run.
#[derive(Default)]
struct TimedRuns {
    open: Option<(Timestamp, BTreeMap<Stage, Duration>)>,
    /// Milliseconds per call.
    finished: Vec<BTreeMap<Stage, f64>>,
    backends: BTreeSet<String>,
}

impl TimedRuns {
    fn add(&mut self, event: &Event) {
        let stamp = Stamp::of(event);
        if let Some(Stamp::Start) = stamp {
            self.open = Some((event.start, BTreeMap::new()));
        } else if let Some(Stamp::End(calls)) = stamp
            && let Some((start, mut stages)) = self.open.take()
        {
            // The spans of script are still open, so its share is what the others leave.
            stages.remove(&Stage::Script);
            stages
                .insert(Stage::Script, (event.start - start).saturating_sub(stages.values().sum()));
            self.finished.push(
                stages
                    .into_iter()
                    .map(|(stage, time)| (stage, milliseconds(time) / f64::from(calls)))
                    .collect(),
            );
        } else if let Some((_, stages)) = &mut self.open
            && let Some((stage, time)) = Stage::of(event)
        {
            *stages.entry(stage).or_default() += time;
            if let Some(backend) = event.text("backend").filter(|backend| {
                &*event.name == "GetImageData" && !self.backends.contains(*backend)
            }) {
                self.backends.insert(backend.into());
            }
        }
    }
}
