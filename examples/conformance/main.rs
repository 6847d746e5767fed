//! Runs a public test suite, prints its pass rates, and names the tests lost since an earlier run.
//!
//! Each suite's module says how its tests are found and judged. `docs/conformance.md` has the
//! commands.

mod browser;
mod chromium;
mod files;
mod outcome;
mod server;
mod test262;
mod webgl;
mod wpt;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use clap::{Parser, ValueEnum};

use crate::outcome::{Outcome, OutcomeFile, Outcomes};

/// Runs a public test suite, and prints the pass rate of each folder.
#[derive(Parser)]
struct Arguments {
    suite: SuiteName,
    /// A checkout of that suite. Its files are left as they are
    checkout: PathBuf,
    /// Folders or files, relative to the checkout, such as dom/nodes
    #[arg(required = true)]
    tests: Vec<PathBuf>,
    /// Leave out the tests whose path contains one of these words
    #[arg(long, value_delimiter = ',', value_name = "WORDS")]
    skip: Vec<String>,
    /// Leave out wpt's reftests, and so run only the tests that script checks
    #[arg(long)]
    no_reftests: bool,
    /// Where to write a line for each test: verdict, path, subtests and first failure
    #[arg(long, default_value = "outcomes.tsv")]
    out: PathBuf,
    /// The --out of an earlier run. Names each test that does worse now, and then exits with 1
    #[arg(long)]
    baseline: Option<PathBuf>,
    /// The --out of another run, such as Chromium's. Leaves out the tests that did not pass there
    #[arg(long, value_name = "OUTCOMES")]
    among: Option<PathBuf>,
    /// What runs the pages
    #[arg(long, default_value = "lab")]
    engine: Engine,
    /// Print each page's console, which for wpt has every subtest that fails
    #[arg(long)]
    verbose: bool,
    /// The browserlab binary. test262 needs none: it runs on the boa that is built into this program
    #[arg(long, default_value = "target/release/browserlab")]
    binary: PathBuf,
    /// A setting for the binary; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// How many tests to run at once
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..))]
    jobs: u8,
    /// Seconds to allow each test
    #[arg(long, default_value_t = 60)]
    timeout: u64,
    /// Run the one test262 file in this process. The runner starts itself with this flag
    #[arg(long, hide = true)]
    shell: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum SuiteName {
    /// web-platform-tests
    Wpt,
    /// Khronos's WebGL tests. The checkout is their sdk/tests folder
    Webgl,
    /// The JavaScript language's tests
    Test262,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Engine {
    /// Our own
    Lab,
    /// The installed Chromium or Chrome
    Chromium,
}

/// Every path here is relative to the checkout.
trait Suite: Sync {
    /// The tests in a folder, or the one in a file.
    fn find(&self, path: &Path) -> Result<Vec<PathBuf>, String>;

    /// An error means that the test could not report a result, which counts as a failure.
    fn judge(&self, test: &Path) -> Result<Outcome, String>;
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if arguments.shell {
        println!("{}", test262::run_in_this_process(&arguments).result_line());
        return ExitCode::SUCCESS;
    }
    run(&arguments).unwrap_or_else(|message| {
        eprintln!("error: {message}");
        ExitCode::from(2)
    })
}

fn run(arguments: &Arguments) -> Result<ExitCode, String> {
    let baseline = read_baseline(arguments)?;
    let among = arguments.among.as_deref().map(outcome::read).transpose()?;
    let suite: Box<dyn Suite> = match arguments.suite {
        SuiteName::Wpt => Box::new(wpt::Wpt::open(arguments)?),
        SuiteName::Webgl => Box::new(webgl::WebGl::open(arguments)?),
        SuiteName::Test262 if arguments.engine == Engine::Chromium => {
            return Err("test262 does not run in Chromium".into());
        }
        SuiteName::Test262 => Box::new(test262::Test262 { arguments }),
    };
    let selections = arguments.tests.iter().map(|path| select(&*suite, path, &arguments.skip));
    let mut selections = selections.collect::<Result<Vec<_>, _>>()?;
    if let Some(among) = &among {
        selections.iter_mut().try_for_each(|tests| keep_those_that_pass(among, tests))?;
    }

    let mut file = OutcomeFile::create(&arguments.out)?;
    let mut everything = Outcomes::new();
    for (path, tests) in arguments.tests.iter().zip(&selections) {
        let outcomes = judge_all(&*suite, tests, arguments.jobs, &mut file)?;
        outcome::print_rates(&path.to_string_lossy(), &outcomes);
        everything.extend(outcomes);
    }
    if selections.len() > 1 {
        outcome::print_rates("in all", &everything);
    }
    let lost = baseline.map_or(0, |before| outcome::print_changes(&before, &everything));
    Ok(if lost == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read_baseline(arguments: &Arguments) -> Result<Option<Outcomes>, String> {
    let Some(path) = &arguments.baseline else { return Ok(None) };
    let outcomes = outcome::read(path)?;
    if path.canonicalize().ok() == arguments.out.canonicalize().ok() {
        return Err(format!("--out would replace the baseline, {}", path.display()));
    }
    Ok(Some(outcomes))
}

fn select(suite: &dyn Suite, path: &Path, skip: &[String]) -> Result<Vec<PathBuf>, String> {
    let mut tests = suite.find(path)?;
    tests.retain(|test| !skip.iter().any(|word| test.to_string_lossy().contains(word)));
    if tests.is_empty() {
        return Err(format!("{} has no tests", path.display()));
    }
    Ok(tests)
}

fn keep_those_that_pass(among: &Outcomes, tests: &mut Vec<PathBuf>) -> Result<(), String> {
    let outcome_of = |test: &Path| among.get(&*test.to_string_lossy());
    if let Some(test) = tests.iter().find(|test| outcome_of(test).is_none()) {
        return Err(format!("--among has no outcome for {}", test.display()));
    }
    tests.retain(|test| outcome_of(test).is_some_and(|outcome| outcome.passed));
    Ok(())
}

/// Each outcome is written as it arrives, so an interrupted run keeps what it has found.
fn judge_all(
    suite: &dyn Suite,
    tests: &[PathBuf],
    jobs: u8,
    file: &mut OutcomeFile,
) -> Result<Outcomes, String> {
    let next = &AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in vec![sender; jobs.into()] {
            scope.spawn(move || {
                while let Some(test) = tests.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let outcome = suite.judge(test).unwrap_or_else(Outcome::failure);
                    if sender.send((test.to_string_lossy().into_owned(), outcome)).is_err() {
                        break;
                    }
                }
            });
        }
        let mut outcomes = Outcomes::new();
        for (test, outcome) in receiver {
            file.add(&test, &outcome)?;
            outcomes.insert(test, outcome);
        }
        Ok(outcomes)
    })
}
