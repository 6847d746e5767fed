//! One launch of Chromium with a new profile, boiled down to one measurement.

use std::io;
use std::time::Instant;

use browserlab_protocol::RenderPath;
use browserlab_session::{Options, Page, Session};
use browserlab_trace::events::{ACCELERATED, SOFTWARE};
use browserlab_trace::{Evidence, SavedTrace};
use serde_json::{Value, json};

use super::process::Process;
use super::server::Server;
use super::trace::{self, while_tracing};
use super::{Chromium, cut_short, tab};
use crate::experiment::kind::ExperimentKind;
use crate::experiment::spec::{Measure, Spec};
use crate::measure::{Detail, Logged, Measurement, count_frames, milliseconds, spans_in_chromium};
use crate::{Error, Machine, text};

/// The Chromium that a process ran in.
#[derive(Debug, Clone)]
pub(crate) struct Browser {
    pub(crate) version: String,
    pub(crate) is_headless_shell: bool,
    /// What its accelerated canvas drew with.
    pub(crate) adapter: Option<String>,
}

impl Browser {
    pub(super) fn of(process: &mut Process) -> io::Result<Self> {
        let version = text::plain(&process.call("Browser.getVersion", json!({}))?["product"]);
        Ok(Self { is_headless_shell: version.starts_with("Headless"), version, adapter: None })
    }
}

impl Chromium {
    /// The counterpart of what [`crate::measure`] does in our engine.
    pub(crate) fn measure(
        &self,
        session: &Session,
        page: &Page,
        options: &Options,
        spec: &Spec,
        what: &str,
        machine: &Machine,
    ) -> Result<Measurement, Error> {
        let is_launch = spec.kind.measure() == Measure::Launch;
        let chromium = if is_launch { self.for_launch() } else { self.clone() };
        let explain = |error| chromium.explain(&error, options, what);
        let server = Server::isolated(page)?;
        let started = Instant::now();
        let mut browser =
            chromium.start(session, options, machine.adapter.as_ref()).map_err(explain)?;
        match &spec.kind {
            ExperimentKind::Launch { .. } => {
                launch(&mut browser, &server, options, started).map_err(explain)
            }
            ExperimentKind::Load { .. } => load(&mut browser, &server, options).map_err(explain),
            ExperimentKind::Frames { .. } => {
                let (logged, measurement, trace) =
                    traced(&mut browser, &server, options, &[trace::FRAMES]).map_err(explain)?;
                match logged.skipped() {
                    Some(why) => Ok(Measurement::skipped(why)),
                    None => count_frames(&trace.events, trace.dropped, measurement, what),
                }
            }
            ExperimentKind::Spans { spans, .. } => {
                let (logged, measurement, trace) =
                    traced(&mut browser, &server, options, trace::SPANS).map_err(explain)?;
                match logged.skipped() {
                    Some(why) => Ok(Measurement::skipped(why)),
                    None => spans_in_chromium(&trace, spans, measurement, what),
                }
            }
            ExperimentKind::Samples { .. } | ExperimentKind::Decodes { .. } => {
                let (logged, mut measurement) =
                    samples(&mut browser, &server, options).map_err(explain)?;
                logged.fill(&mut measurement, spec, what)?;
                Ok(measurement)
            }
        }
    }

    fn explain(&self, error: &io::Error, options: &Options, what: &str) -> Error {
        match cut_short(error, options) {
            Some(failure) => Error::Page { what: what.into(), failure },
            None => Error::Measurement(format!("{what}: {}: {error}", self.executable.display())),
        }
    }
}

/// From the start of the browser to a screenshot, with its memory then.
fn launch(
    browser: &mut Process,
    server: &Server,
    options: &Options,
    started: Instant,
) -> io::Result<Measurement> {
    let identity = Browser::of(browser)?;
    tab::open(browser, options)?;
    tab::prepare(browser, options)?;
    screenshot(browser, &server.url)?;
    let value = milliseconds(started.elapsed());
    let details = Vec::from_iter(browser.memory().map(|sum| Detail::total_pss(sum as f64 / 1e6)));
    Ok(Measurement { value, details, browser: Some(identity), ..Measurement::default() })
}

/// From the request for the page to a screenshot.
fn load(browser: &mut Process, server: &Server, options: &Options) -> io::Result<Measurement> {
    let measurement = get_ready(browser, server, options)?;
    let start = Instant::now();
    screenshot(browser, &server.url)?;
    Ok(Measurement { value: milliseconds(start.elapsed()), ..measurement })
}

fn screenshot(browser: &mut Process, url: &str) -> io::Result<()> {
    tab::load(browser, url)?;
    browser.call("Page.captureScreenshot", json!({})).map(drop)
}

/// Opens a tab in a browser that has finished starting. The measurement has no value yet.
fn get_ready(browser: &mut Process, server: &Server, options: &Options) -> io::Result<Measurement> {
    let mut measurement =
        Measurement { browser: Some(Browser::of(browser)?), ..Measurement::default() };
    tab::open(browser, options)?;
    if !tab::settle(browser, server)? {
        let warning = "Chromium was still busy with its own start, so its times may be too long.";
        measurement.warnings.insert(warning.into());
    }
    tab::prepare(browser, options)?;
    Ok(measurement)
}

fn run_page(browser: &mut Process, server: &Server, options: &Options) -> io::Result<Logged> {
    let mut logged = Logged::default();
    tab::run(browser, &server.url, options)?.iter().for_each(|line| logged.add(line));
    Ok(logged)
}

/// What the page logs, and a trace that has its runs and the events of `categories`.
fn traced(
    browser: &mut Process,
    server: &Server,
    options: &Options,
    categories: &[&str],
) -> io::Result<(Logged, Measurement, SavedTrace)> {
    let measurement = get_ready(browser, server, options)?;
    trace::start(browser, &[Evidence::Timeline.categories(), categories].concat())?;
    let logged = run_page(browser, server, options)?;
    let (_, trace) = trace::finish_and_read(browser)?;
    Ok((logged, measurement, trace))
}

/// What the page logs, and where its canvas was.
fn samples(
    browser: &mut Process,
    server: &Server,
    options: &Options,
) -> io::Result<(Logged, Measurement)> {
    let adapter = tab::canvas_adapter(browser)?;
    let mut measurement = get_ready(browser, server, options)?;
    let logged = run_page(browser, server, options)?;

    let backend = match (options.config.render_path, adapter) {
        (RenderPath::Software, _) => Some(SOFTWARE),
        (RenderPath::Hardware, Ok(adapter)) => {
            measurement
                .browser
                .iter_mut()
                .for_each(|identity| identity.adapter = Some(adapter.clone()));
            observed_backend(browser)?
        }
        (RenderPath::Hardware, Err(status)) => {
            measurement.warnings.insert(format!("Chromium would not accelerate its canvas ({status}), so its hardware rows are software too."));
            Some(SOFTWARE)
        }
    };
    measurement.backends.extend(backend.map(String::from));
    Ok((logged, measurement))
}

/// Being allowed to accelerate does not mean that this canvas still is: Chromium moves canvases to
/// software without a word. So, once timing is over, this traces one more call and looks for the
/// readback in the GPU process. `None` if the page has no call to repeat.
fn observed_backend(browser: &mut Process) -> io::Result<Option<&'static str>> {
    let repeat = json!({
        "expression": "Promise.resolve(browserlab.operation()).then(() => true)",
        "awaitPromise": true,
    });
    let (repeated, events) =
        while_tracing(browser, &["gpu"], |browser| browser.call("Runtime.evaluate", repeat))?;
    let is_readback = |event: &Value| {
        let name = event["name"].as_str().unwrap_or_default();
        name.contains("Readback") && name.contains("Pixels")
    };
    let backend = if events.iter().any(is_readback) { ACCELERATED } else { SOFTWARE };
    Ok((repeated["result"]["value"] == true).then_some(backend))
}
