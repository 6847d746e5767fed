//! The command line.

mod page;
mod serve;

use std::path::PathBuf;
use std::time::Duration;

use browserlab_protocol::Preset;
use browserlab_protocol::message::Dump;
use browserlab_scenarios::Overrides;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

pub(crate) use self::page::{PageArguments, file_and_suffix};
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
    /// What runs a page that is opened; Chromium runs it unseen, and the timeline shows what it did
    #[arg(long, value_name = "ENGINE", default_value = "lab")]
    pub(crate) engine: EngineName,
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
    /// The folder that the page was served from, where its scripts and their source maps are
    #[arg(long, value_name = "DIR")]
    pub(crate) root: Option<PathBuf>,
    /// Write the summary and the findings as JSON
    #[arg(long, value_name = "F.json")]
    pub(crate) json: Option<PathBuf>,
    /// Fail if a span or a measure takes longer than this file allows
    #[arg(long, value_name = "FILE.toml")]
    pub(crate) budget: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum EngineName {
    /// Our own, whose every policy is a setting
    #[default]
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

fn dump() -> impl TypedValueParser<Value = Dump> {
    let all = || Dump::ALL.into_iter().chain([Dump::HiddenClasses]);
    PossibleValuesParser::new(all().map(Dump::name))
        .try_map(move |name| all().find(|dump| dump.name() == name).ok_or("no such stage"))
}
