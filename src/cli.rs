//! The command line.

mod serve;

use std::path::{Path, PathBuf};
use std::time::Duration;

use browserlab_protocol::message::Dump;
use browserlab_protocol::{Preset, RenderPath};
use browserlab_raster::PixelSize;
use browserlab_scenarios::Overrides;
use browserlab_session::{Options, Page};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

pub(crate) use self::serve::ServeArguments;
use crate::exit::Error;

/// A small, real browser engine built to be measured.
#[derive(Parser)]
#[command(
    version,
    after_help = "With no command it opens the lab. Without a display, start with `browserlab bench`: it tells you what canvas readback costs on this machine, and why."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Open the desktop lab
    Lab(LabArguments),
    /// Run experiments; with none named, the two readback ones
    Bench(BenchArguments),
    /// Load one page, headless, and print its console
    Run(RunArguments),
    /// Measure versions of a page against each other, or what one setting costs on a page
    Compare(CompareArguments),
    /// Give the summary and the findings of a saved trace, ours or Chromium's
    Analyze(AnalyzeArguments),
    /// Render other browsers' WebGL, and send them the pictures
    Serve(ServeArguments),
    /// List the experiments, lessons, settings and presets
    List,
    /// Check the adapter, codecs, timer resolution and machine noise
    Doctor,
    /// Print the script that completes these commands in a shell
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args, Default)]
#[cfg_attr(not(feature = "gui"), allow(dead_code))]
pub(crate) struct LabArguments {
    /// A page or its URL, a lesson (see `list`) or a folder of them, an experiment, a trace or results
    #[arg(value_name = "PAGE|LESSON|TRACE.json|results.json")]
    pub(crate) target: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) settings: SettingArguments,
}

#[derive(Args)]
pub(crate) struct BenchArguments {
    /// Built-in experiments by name (see `list`), or your own files
    #[arg(value_name = "EXPERIMENT|FILE.toml")]
    pub(crate) experiments: Vec<PathBuf>,
    /// Where to write the results [default: results/DATE-TIME]
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    /// Follow each experiment's full protocol, which can take hours
    #[arg(long)]
    pub(crate) full: bool,
    /// Run every built-in experiment
    #[arg(long)]
    pub(crate) all: bool,
    /// Run the same pages in an installed browser too
    #[arg(long, value_name = "BROWSER")]
    pub(crate) vs: Option<Peer>,
    /// Fail if a figure is clearly worse than in these earlier results, or has gone
    #[arg(long, value_name = "results.json")]
    pub(crate) baseline: Option<PathBuf>,
    /// Use this picture instead of the generated one
    #[arg(long, value_name = "FILE")]
    pub(crate) image: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) settings: SettingArguments,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Peer {
    /// Chromium or Chrome, from BROWSERLAB_CHROMIUM or the PATH
    #[value(alias = "chrome")]
    Chromium,
}

#[derive(Args)]
pub(crate) struct RunArguments {
    #[command(flatten)]
    pub(crate) page: PageArguments,
    /// Write a trace in Chrome's format, even if the page fails
    #[arg(long, value_name = "F.json")]
    pub(crate) trace: Option<PathBuf>,
    /// Draw a fresh frame at the end, and write it as a PNG
    #[arg(long, value_name = "F.png")]
    pub(crate) screenshot: Option<PathBuf>,
    /// Sample script's stack every millisecond, and write a profile for DevTools
    #[arg(long, value_name = "F.cpuprofile")]
    pub(crate) cpuprofile: Option<PathBuf>,
    /// Write what is alive at the end, for DevTools; it switches gc.mirror on
    #[arg(long, value_name = "F.heapsnapshot")]
    pub(crate) heap_snapshot: Option<PathBuf>,
    /// Write the summary and the findings as JSON
    #[arg(long, value_name = "F.json")]
    pub(crate) json: Option<PathBuf>,
    /// Fail if a span or a measure takes longer than this file allows
    #[arg(long, value_name = "FILE.toml")]
    pub(crate) budget: Option<PathBuf>,
    /// Print a stage of the pipeline, or script's hidden classes, at the end; may be repeated
    #[arg(long, value_name = "STAGE", value_parser = dump())]
    pub(crate) dump: Vec<Dump>,
}

#[derive(Args)]
pub(crate) struct AnalyzeArguments {
    /// As `run --trace`, DevTools, Puppeteer or Lighthouse saved it
    #[arg(value_name = "TRACE.json[.gz]")]
    pub(crate) trace: PathBuf,
    /// Write the summary and the findings as JSON
    #[arg(long, value_name = "F.json")]
    pub(crate) json: Option<PathBuf>,
    /// Fail if a span or a measure takes longer than this file allows
    #[arg(long, value_name = "FILE.toml")]
    pub(crate) budget: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum EngineName {
    /// Our own, whose every policy is a setting
    Lab,
    /// The installed Chromium or Chrome, with V8's real times and every API
    #[value(alias = "chrome")]
    Chromium,
}

#[derive(Args)]
pub(crate) struct CompareArguments {
    #[command(flatten)]
    pub(crate) page: PageArguments,
    /// Other versions of the page; each is compared with the first
    #[arg(value_name = "OTHER_PAGE")]
    pub(crate) others: Vec<PathBuf>,
    /// For one page: a setting and its values; each is compared with the first
    #[arg(long, value_name = "KEY=A,B[,...]", conflicts_with = "others")]
    pub(crate) vary: Option<String>,
    /// Compare the total of this performance.measure or console.time, and not the main thread's time
    #[arg(long, value_name = "NAME")]
    pub(crate) measure: Option<String>,
    /// Sample until it is decided: exit 0 within this allowance, 1 beyond it, 3 if the time runs out
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub(crate) fail_if_slower: Option<f64>,
    /// How long --fail-if-slower may go on
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds, requires = "fail_if_slower")]
    pub(crate) time_limit: Duration,
    /// Fresh processes for each page or value
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = clap::value_parser!(u32).range(3..=1000))]
    pub(crate) processes: u32,
    /// Where to write the results [default: results/DATE-TIME]
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct PageArguments {
    /// An HTML file, or an http or https URL; either may have a query and a fragment
    pub(crate) page: PathBuf,
    /// What runs the page
    #[arg(long, value_name = "ENGINE", default_value = "lab")]
    pub(crate) engine: EngineName,
    /// The folder that the page is served from, and cannot leave [default: its own]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The size of the window, in pixels [default: 800x600]
    #[arg(long, value_name = "WxH", value_parser = viewport)]
    viewport: Option<PixelSize>,
    /// Click this element after `load`
    #[arg(long, value_name = "SELECTOR")]
    click: Option<String>,
    /// End at the first console line that starts with this
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    wait_for: Option<String>,
    /// End this many seconds after `load` if the page is still busy [default: 5]
    #[arg(long, value_name = "S", value_parser = seconds)]
    duration: Option<Duration>,
    /// Kill the page after this many seconds [default: 60, or 10 more than --duration]
    #[arg(long, value_name = "S", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    settings: SettingArguments,
}

impl PageArguments {
    /// These again as arguments, for our own engine.
    pub(crate) fn words(&self) -> Vec<String> {
        let seconds = |time: Option<Duration>| time.map(|time| time.as_secs_f64().to_string());
        let SettingArguments { preset, path, set } = &self.settings;
        let path = path.clone().or(self.implies_hardware().then(|| "hardware".into()));
        let flags = [
            ("--root", self.root.as_ref().map(|root| root.display().to_string())),
            ("--viewport", self.viewport.map(|size| format!("{}x{}", size.width, size.height))),
            ("--click", self.click.clone()),
            ("--wait-for", self.wait_for.clone()),
            ("--duration", seconds(self.duration)),
            ("--timeout", seconds(self.timeout)),
            ("--preset", preset.map(|preset| preset.to_string())),
            ("--path", path),
        ];
        // `compare` measures, which takes a real clock.
        let settings = set
            .iter()
            .filter(|one| !one.starts_with("clock="))
            .map(|one| ("--set", Some(one.clone())));
        let given = flags
            .into_iter()
            .chain(settings)
            .filter_map(|(flag, value)| Some([flag.into(), value?]));
        std::iter::once(self.page.display().to_string()).chain(given.flatten()).collect()
    }

    /// Left to itself, Chromium uses the GPU.
    fn implies_hardware(&self) -> bool {
        self.engine == EngineName::Chromium
            && self.settings.overrides().is_ok_and(|given| given.path().is_none())
    }

    pub(crate) fn open(&self) -> Result<(Page, Options), Error> {
        let mut options = Options::default();
        options.config = self.settings.overrides()?.config();
        if self.implies_hardware() {
            options.config.render_path = RenderPath::Hardware;
        }
        options.viewport = self.viewport.unwrap_or(options.viewport);
        options.click.clone_from(&self.click);
        options.wait_for = Vec::from_iter(self.wait_for.clone());
        options.duration = self.duration.unwrap_or(options.duration);
        options.timeout =
            self.timeout.unwrap_or(options.timeout.max(options.duration + Duration::from_secs(10)));
        Ok((self.open_page(&self.page)?, options))
    }

    pub(crate) fn open_page(&self, page: &Path) -> Result<Page, Error> {
        let (file, suffix) = file_and_suffix(page);
        Ok(Page::open(file, self.root.as_deref()).map_err(Error::bad_input)?.with_suffix(suffix))
    }
}

/// Cuts the query and the fragment off a file's path. A file's own name may have `?` or `#` in it.
pub(crate) fn file_and_suffix(page: &Path) -> (&Path, &str) {
    let text = page.to_str().filter(|_| !page.exists()).unwrap_or_default();
    let mut cuts =
        text.match_indices(['?', '#']).map(|(at, _)| (Path::new(&text[..at]), &text[at..]));
    cuts.find(|(file, _)| file.is_file()).unwrap_or((page, ""))
}

#[derive(Args, Default)]
#[command(next_help_heading = "Engine settings")]
pub(crate) struct SettingArguments {
    /// Start from a preset: default, chrome-current or chrome-2014
    #[arg(long, value_name = "NAME")]
    preset: Option<Preset>,
    /// Short for --set render.path=...
    #[arg(long, value_name = "software|hardware")]
    path: Option<String>,
    /// Change one setting (see `list`); may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl SettingArguments {
    pub(crate) fn overrides(&self) -> Result<Overrides, Error> {
        let mut settings = Vec::from_iter(self.path.as_deref().map(|path| ("render.path", path)));
        for assignment in &self.set {
            let pair = assignment.split_once('=');
            settings.push(pair.ok_or_else(|| {
                Error::bad_input(format!("--set takes KEY=VALUE, not `{assignment}`"))
            })?);
        }
        Overrides::new(self.preset, settings).map_err(Error::bad_input)
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    const MAX_SECONDS: f64 = 1e7;
    match text.trim().parse() {
        Ok(seconds @ 0.0..=MAX_SECONDS) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(format!("expected a number of seconds from 0 to {MAX_SECONDS}, such as 2.5")),
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    match text.trim().trim_end_matches('%').parse() {
        Ok(percent @ 0.0..=10_000.0) => Ok(percent),
        _ => Err("expected a percentage from 0 to 10000, such as 10"),
    }
}

fn viewport(text: &str) -> Result<PixelSize, String> {
    /// Every graphics adapter can make a texture this large.
    const MAX_SIDE: u32 = 8192;
    let sides = text.split_once(['x', 'X']).map(|(w, h)| (w.trim().parse(), h.trim().parse()));
    match sides {
        Some((Ok(width @ 1..=MAX_SIDE), Ok(height @ 1..=MAX_SIDE))) => {
            Ok(PixelSize::new(width, height))
        }
        _ => Err(format!("expected a width and a height from 1 to {MAX_SIDE}, such as 1280x720")),
    }
}

fn dump() -> impl TypedValueParser<Value = Dump> {
    let all = || Dump::ALL.into_iter().chain([Dump::HiddenClasses]);
    PossibleValuesParser::new(all().map(Dump::name))
        .try_map(move |name| all().find(|dump| dump.name() == name).ok_or("no such stage"))
}
