//! `--engine chromium`: one page from its start to its end, with a trace of all that it did.

use std::io;
use std::time::{Duration, Instant};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use browserlab_protocol::message::{Adapter, Output};
use browserlab_protocol::{Config, RenderPath, Setting};
use browserlab_session::{End, Engine, Failure, Options, Page, Recording, Session, Update};
use browserlab_trace::{ChromiumPage, Evidence, read_chrome_json};
use serde_json::json;

use super::life::Life;
use super::process::{NO_NAMES, Process};
use super::server::Server;
use super::{Browser, Chromium, cut_short, tab, trace};
use crate::{Error, text};

const FOLLOWED_SETTINGS: [&str; 3] = ["render.path", "network.profile", "gc.expose"];
const FURTHER_CATEGORIES: [&str; 5] = [
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-devtools.timeline.stack",
    "v8.execute",
    "blink.console",
    "blink.user_timing",
];
/// For the trace, the screenshot and the snapshot, once the page is over.
const PATIENCE_AT_END: Duration = Duration::from_secs(60);
const PATIENCE_AFTER_FAILURE: Duration = Duration::from_secs(10);

/// Runs pages in Chromium, each in a new profile.
pub struct Visitor {
    chromium: Chromium,
    /// What our own engine would draw with.
    adapter: Option<Adapter>,
}

/// What a page has left behind. A file is there if it was asked for, and the page got that far.
pub struct Visit {
    /// Its summary and its findings.
    pub recording: Recording,
    /// `None` if it never started.
    pub(crate) browser: Option<Browser>,
    /// Chromium's own trace.
    pub trace: Option<Vec<u8>>,
    /// A PNG.
    pub screenshot: Option<Vec<u8>>,
    /// The samples of the main thread.
    pub cpuprofile: Option<Vec<u8>>,
    /// V8's heap at the end.
    pub heap_snapshot: Option<Vec<u8>>,
}

impl Visitor {
    /// Finds the installed browser.
    pub fn new(session: &Session) -> Result<Self, Error> {
        Ok(Self { chromium: Chromium::find()?, adapter: session.adapter().ok() })
    }

    /// Refuses a setting that Chromium cannot follow.
    pub fn check(config: &Config) -> Result<(), Error> {
        let is_changed =
            |setting: &&Setting| setting.value_in(config) != setting.value_in(&Config::default());
        let mut changed = Config::SETTINGS.iter().filter(is_changed).map(|setting| setting.key);
        match changed.find(|key| !FOLLOWED_SETTINGS.contains(key)) {
            Some(key) => Err(Error::bad_input(format!(
                "Chromium cannot follow `{key}`, which is a policy of our engine. It follows {}",
                FOLLOWED_SETTINGS.join(", ")
            ))),
            None => Ok(()),
        }
    }

    /// As [`Session::run`]. Script is sampled only with `names_lines`, and `observe` hears of the
    /// trace only at the end.
    pub fn visit(
        &self,
        session: &Session,
        page: &Page,
        options: &Options,
        mut observe: impl FnMut(&Update),
    ) -> io::Result<Visit> {
        let server = (!page.is_remote()).then(|| Server::start(page)).transpose()?;
        let mut visit = Visit {
            recording: Recording::new(false),
            browser: None,
            trace: None,
            screenshot: None,
            cpuprofile: None,
            heap_snapshot: None,
        };
        let mut exceptions = Vec::new();
        let mut hear = |update: &Update| {
            exceptions.extend(
                matches!(update, Update::Output(Output::Uncaught(_))).then(|| update.clone()),
            );
            observe(update);
        };
        let outcome = self.get_ready(session, options, server.as_ref(), &mut visit).and_then(
            |mut browser| {
                let url = server.as_ref().map_or(page.url().as_str(), |server| &server.url);
                let ended = Life::run(&mut browser, url, options, &mut hear);
                // Even a page that was cut short leaves its trace so far, if the browser still answers.
                browser.restart_deadline(if ended.is_ok() {
                    PATIENCE_AT_END
                } else {
                    PATIENCE_AFTER_FAILURE
                });
                let traced = visit.take_trace(&mut browser, options, &mut hear);
                let saw_line = ended.and_then(|saw_line| traced.map(|()| saw_line))?;
                visit.take_files(&mut browser, options).map(|()| saw_line)
            },
        );

        let recording = &mut visit.recording;
        match outcome {
            Ok(true) => recording.outcome = Ok(End::SawLine),
            Ok(false) => {}
            Err(error) => recording.outcome = Err(self.explain(&error, options)),
        }
        if !matches!(recording.engine, Engine::Chromium { .. }) {
            recording.engine = Engine::Chromium { url: None, lacks: Vec::new() };
        }
        exceptions.into_iter().for_each(|update| recording.apply(update));
        recording.loaded_files = server.as_ref().map(Server::served_files).unwrap_or_default();
        Ok(visit)
    }

    /// Gives a browser that has finished starting, with an empty tab that is being traced.
    fn get_ready<'a>(
        &self,
        session: &'a Session,
        options: &Options,
        server: Option<&Server>,
        visit: &mut Visit,
    ) -> io::Result<Process<'a>> {
        // All that a local page asks of any other host or port goes to its own server, which refuses it.
        let flags = server.map(|Server { host, .. }| {
            [
                NO_NAMES.into(),
                format!("--proxy-server={host}"),
                format!("--proxy-bypass-list=<-loopback>;{host}"),
            ]
        });
        let flags = Vec::from_iter(flags.iter().flatten().map(String::as_str));
        let mut browser =
            self.chromium.start_with(&flags, session, options, self.adapter.as_ref())?;
        browser.restart_deadline(options.timeout.max(PATIENCE_AT_END));
        visit.browser = Some(identify(&mut browser, options)?);
        tab::open(&mut browser, options)?;
        server.into_iter().try_for_each(|server| tab::load(&mut browser, &server.blank_url))?;
        for domain in ["Runtime", "Page", "Inspector", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}))?;
        }
        tab::throttle(&mut browser, options.config.network_profile)?;
        let samples = options.names_lines.then_some(Evidence::Samples);
        let evidence =
            [Evidence::Timeline, Evidence::Tasks, Evidence::Gpu].into_iter().chain(samples);
        trace::start(
            &mut browser,
            &Vec::from_iter(evidence.map(Evidence::category).chain(FURTHER_CATEGORIES)),
        )?;
        browser.wait_until_quiet(tab::START_PATIENCE)?;
        browser.restart_deadline(options.timeout);
        Ok(browser)
    }

    fn explain(&self, error: &io::Error, options: &Options) -> Failure {
        cut_short(error, options).unwrap_or_else(|| match error.kind() {
            io::ErrorKind::InvalidInput => Failure::BadInput(error.to_string()),
            _ => Failure::Chromium(format!("{}: {error}", self.chromium.executable.display())),
        })
    }
}

fn identify(browser: &mut Process, options: &Options) -> io::Result<Browser> {
    let gpu = browser.call("SystemInfo.getInfo", json!({}))?["gpu"].take();
    let is_accelerated = options.config.render_path == RenderPath::Hardware
        && text::plain(&gpu["featureStatus"]["2d_canvas"]).starts_with("enabled");
    let adapter = is_accelerated.then(|| text::plain(&gpu["auxAttributes"]["glRenderer"]));
    Ok(Browser { adapter, ..Browser::of(browser)? })
}

impl Visit {
    /// The browser's version and what it drew with, unless it never started.
    pub fn browser_in_words(&self) -> Option<String> {
        let Browser { version, adapter, .. } = self.browser.as_ref()?;
        Some(format!("{version}, drawing with {}", adapter.as_deref().unwrap_or("software")))
    }

    fn take_trace(
        &mut self,
        browser: &mut Process,
        options: &Options,
        hear: &mut impl FnMut(&Update),
    ) -> io::Result<()> {
        let (json, is_whole) = trace::finish(browser)?;
        let mut trace = read_chrome_json(&json)?;
        trace.dropped += u64::from(!is_whole);
        let profile = ChromiumPage::find(&trace).and_then(|page| page.cpuprofile());
        self.cpuprofile = profile.map(|profile| profile.to_string().into_bytes());
        self.recording = Recording::from_saved(trace, |event| hear(&Update::Trace(event.clone())));
        // We have asked for all that we need. Without a GPU, that category is simply empty.
        if let Engine::Chromium { lacks, .. } = &mut self.recording.engine {
            lacks.clear();
        }
        self.trace = options.keep_trace.then(|| json.into_bytes());
        Ok(())
    }

    fn take_files(&mut self, browser: &mut Process, options: &Options) -> io::Result<()> {
        if options.screenshot {
            let encoded = text::plain(&browser.call("Page.captureScreenshot", json!({}))?["data"]);
            self.screenshot = Some(STANDARD.decode(encoded).map_err(io::Error::other)?);
        }
        if options.heap_snapshot {
            // Its chunks come before the answer.
            browser.call("HeapProfiler.takeHeapSnapshot", json!({}))?;
            let mut snapshot = Vec::new();
            while let Some((_, params)) = browser.event_before(Instant::now())? {
                snapshot.extend(params["chunk"].as_str().unwrap_or_default().as_bytes());
            }
            self.heap_snapshot = Some(snapshot);
        }
        Ok(())
    }
}
