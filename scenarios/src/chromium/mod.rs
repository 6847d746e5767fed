//! Runs an experiment's page in an installed Chromium or Chrome.

mod layout;
mod process;
mod screenshot;
mod server;

use std::io;
use std::path::PathBuf;
use std::process::Command;

use browserlab_protocol::{NetworkProfile, RenderPath};
use browserlab_session::{Failure, Options, Page, Session};
use serde_json::{Value, json};

use self::process::Process;
use self::server::Server;
use crate::experiment::spec::Spec;
use crate::measure::{DONE, Logged, Measurement, milliseconds};
use crate::{Error, Machine, text};

const SETTING: &str = "BROWSERLAB_CHROMIUM";
const NAMES: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_APPLICATION: &str = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

const SOFTWARE: &[&str] = &["--disable-gpu", "--disable-accelerated-2d-canvas"];
const ON_SWIFTSHADER: &[&str] = &[
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--ignore-gpu-blocklist",
    "--enable-unsafe-webgpu",
];
const ON_GPU: &[&str] = &["--enable-gpu", "--ignore-gpu-blocklist", "--enable-unsafe-webgpu"];

/// An installed browser.
#[derive(Debug, Clone)]
pub struct Chromium {
    executable: PathBuf,
}

impl Chromium {
    /// The one that `BROWSERLAB_CHROMIUM` names, or else the first on the `PATH`.
    pub fn find() -> Result<Self, Error> {
        let folders =
            Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
        let usual =
            NAMES.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
        match std::env::var_os(SETTING).map(PathBuf::from) {
            Some(executable) if executable.is_file() => Ok(Self { executable }),
            Some(missing) => Err(Error::bad_input(format!("{SETTING} names {}, which is not a file", missing.display()))),
            None => usual.chain([MAC_APPLICATION.into()]).find(|path| path.is_file()).map(|executable| Self { executable }).ok_or_else(|| {
                Error::bad_input(format!("no Chromium or Chrome on the PATH; install one (`apt install chromium`), or set {SETTING} to its executable"))
            }),
        }
    }

    /// Where it is.
    pub fn executable(&self) -> &std::path::Path {
        &self.executable
    }

    /// Runs `page` in a new browser with a new profile, and notes that browser in `machine`.
    pub(crate) fn measure(
        &self,
        session: &Session,
        page: &Page,
        options: &Options,
        spec: &Spec,
        what: &str,
        machine: &mut Machine,
    ) -> Result<Measurement, Error> {
        let ran = self.run(session, page, options, machine);
        let (console, mut measurement) =
            ran.map_err(|error| self.explain(&error, options, what))?;
        let mut logged = Logged::default();
        console.iter().for_each(|line| logged.add(line));
        logged.fill(&mut measurement, spec, what)?;
        Ok(measurement)
    }

    pub(crate) fn explain(&self, error: &io::Error, options: &Options, what: &str) -> Error {
        let cut_short = |failure| Error::Page { what: what.into(), failure };
        match error.kind() {
            io::ErrorKind::Interrupted => cut_short(Failure::Interrupted),
            io::ErrorKind::TimedOut => {
                cut_short(Failure::Timeout { after: options.timeout, doing: "in Chromium".into() })
            }
            _ => Error::Measurement(format!("{what}: {}: {error}", self.executable.display())),
        }
    }

    fn run(
        &self,
        session: &Session,
        page: &Page,
        options: &Options,
        machine: &mut Machine,
    ) -> io::Result<(Vec<String>, Measurement)> {
        let wants_gpu = options.config.render_path == RenderPath::Hardware;
        let (server, mut flags) = (Server::start(page)?, flags(options, machine).to_vec());
        flags.extend(options.config.gc_expose.then_some("--js-flags=--expose-gc"));
        let mut browser =
            Process::launch(Command::new(&self.executable), &flags, session, options.timeout)?;
        machine.chromium = browser.version()?;
        // This also waits for its GPU process, whose start-up should not overlap the timed runs.
        let gpu = browser.call("SystemInfo.getInfo", json!({}))?["gpu"].take();
        let status = text::plain(&gpu["featureStatus"]["2d_canvas"]);
        open_tab(&mut browser, options)?;
        let console = run_page(&mut browser, &server.url)?;

        let mut measurement = Measurement::default();
        let backend = if wants_gpu && status.starts_with("enabled") {
            machine.chromium_adapter =
                gpu["auxAttributes"]["glRenderer"].as_str().map(String::from);
            observed_backend(&mut browser)?
        } else {
            let warning = wants_gpu.then(|| format!("Chromium would not accelerate its canvas ({status}), so its hardware rows are software too."));
            measurement.warnings.extend(warning);
            Some("software")
        };
        measurement.backends.extend(backend.map(String::from));
        Ok((console, measurement))
    }
}

fn flags(options: &Options, machine: &Machine) -> &'static [&'static str] {
    let has_gpu = machine.adapter.as_ref().is_some_and(|adapter| !adapter.software);
    match options.config.render_path {
        RenderPath::Software => SOFTWARE,
        RenderPath::Hardware if has_gpu => ON_GPU,
        RenderPath::Hardware => ON_SWIFTSHADER,
    }
}

/// Opens an empty tab, which further commands go to, with the viewport, click and link of `options`.
fn open_tab(browser: &mut Process, options: &Options) -> io::Result<()> {
    let target =
        browser.call("Target.createTarget", json!({ "url": "about:blank" }))?["targetId"].take();
    let attached =
        browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))?;
    browser.tab = attached["sessionId"].as_str().map(String::from);
    let (width, height) = (options.viewport.width, options.viewport.height);
    let metrics =
        json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
    browser.call("Emulation.setDeviceMetricsOverride", metrics)?;
    // Our page has the focus from its start. A new tab gets it when it happens to.
    browser.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }))?;
    if let Some(selector) = &options.click {
        browser.call("Page.enable", json!({}))?;
        let source = format!(
            "addEventListener('load', () => setTimeout(() => document.querySelector({}).click()))",
            json!(selector)
        );
        browser.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }))?;
    }
    let profile = options.config.network_profile;
    if profile != NetworkProfile::None {
        let conditions = json!({
            "offline": false,
            "latency": milliseconds(profile.round_trip()),
            "downloadThroughput": profile.bytes_per_second(),
            "uploadThroughput": profile.bytes_per_second(),
        });
        browser.call("Network.enable", json!({}))?;
        browser.call("Network.emulateNetworkConditions", conditions)?;
    }
    Ok(())
}

/// Loads `url` in the open tab and returns its console lines.
fn run_page(browser: &mut Process, url: &str) -> io::Result<Vec<String>> {
    for domain in ["Runtime", "Page", "Inspector"] {
        browser.call(&format!("{domain}.enable"), json!({}))?;
    }
    browser.call("Page.navigate", json!({ "url": url }))?;

    let mut console = Vec::new();
    while console.last().is_none_or(|line: &String| !line.starts_with(DONE)) {
        match browser.next_event()? {
            (name, params) if name == "Runtime.consoleAPICalled" => {
                let values = params["args"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|argument| text::plain(&argument["value"]));
                console.push(Vec::from_iter(values).join(" "));
            }
            (name, params) if name == "Runtime.exceptionThrown" => {
                let thrown = &params["exceptionDetails"]["exception"];
                return Err(io::Error::other(format!(
                    "the page threw {}",
                    text::plain(thrown.get("description").unwrap_or(&thrown["value"]))
                )));
            }
            (name, _) if name == "Inspector.targetCrashed" => {
                return Err(io::Error::other("the page crashed"));
            }
            _ => {}
        }
    }
    Ok(console)
}

/// Being allowed to accelerate does not mean that this canvas still is: Chromium moves canvases to
/// software without a word. So, once timing is over, this traces one more call and looks for the
/// readback in the GPU process. `None` if the page has no call to repeat.
fn observed_backend(browser: &mut Process) -> io::Result<Option<&'static str>> {
    browser.call("Tracing.start", json!({ "traceConfig": { "includedCategories": ["gpu"] } }))?;
    let repeated = browser
        .call("Runtime.evaluate", json!({ "expression": "browserlab.operation(), true" }))?;
    browser.call("Tracing.end", json!({}))?;
    let is_readback = |event: &Value| {
        event["name"]
            .as_str()
            .is_some_and(|name| name.contains("Readback") && name.contains("Pixels"))
    };
    let mut saw_readback = false;
    loop {
        let (name, params) = browser.next_event()?;
        saw_readback |= name == "Tracing.dataCollected"
            && params["value"].as_array().is_some_and(|events| events.iter().any(is_readback));
        if name == "Tracing.tracingComplete" {
            return Ok((repeated["result"]["value"] == true).then_some(if saw_readback {
                "accelerated"
            } else {
                "software"
            }));
        }
    }
}
