//! Runs folders of web-platform-tests in the `browserlab` binary. See `docs/conformance.md`.

mod case;
mod judge;

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use clap::Parser;

use crate::case::Case;
use crate::judge::{Outcome, judge};

/// Runs web-platform-tests, and prints the pass rate of each folder.
#[derive(Parser)]
struct Arguments {
    /// A checkout of web-platform-tests
    wpt: PathBuf,
    /// The browserlab binary
    binary: PathBuf,
    /// Folders or files under the checkout, such as dom/nodes, or a .txt file that lists such files
    #[arg(required = true)]
    tests: Vec<PathBuf>,
    /// Where to write a line for each test: outcome, file, subtests and first failure
    #[arg(long, default_value = "wpt-outcomes.tsv")]
    out: PathBuf,
    /// The kinds of file to run. Every one is parsed as HTML
    #[arg(long, value_delimiter = ',', default_value = "html,htm")]
    extensions: Vec<String>,
    /// How many tests to run at once
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..))]
    jobs: u8,
    /// A setting for the binary; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Seconds to allow each page
    #[arg(long, default_value_t = 60)]
    timeout: u32,
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: &Arguments) -> Result<(), String> {
    let about = |path: &PathBuf, error: io::Error| format!("{}: {error}", path.display());
    arguments.binary.metadata().map_err(|error| about(&arguments.binary, error))?;
    let mut out = File::create(&arguments.out).map_err(|error| about(&arguments.out, error))?;
    for tests in &arguments.tests {
        let mut paths = vec![tests.clone()];
        if tests.extension().is_some_and(|extension| extension == "txt") {
            let list = std::fs::read_to_string(tests).map_err(|error| about(tests, error))?;
            paths = list.lines().filter(|line| !line.is_empty()).map(PathBuf::from).collect();
        }
        let mut cases = Vec::new();
        for path in paths.iter().map(|path| arguments.wpt.join(path)) {
            let found = case::find(&arguments.wpt, &path, &arguments.extensions);
            cases.extend(found.map_err(|error| about(&path, error))?);
        }
        let outcomes = judge_all(&cases, arguments);
        for (case, Outcome { passed, subtests: [good, all], note }) in &outcomes {
            let file = case.file.strip_prefix(&arguments.wpt).unwrap_or(&case.file).display();
            let (word, note) =
                (if *passed { "PASS" } else { "FAIL" }, note.replace(char::is_control, " "));
            writeln!(out, "{word}\t{file}\t{good}/{all}\t{note}")
                .map_err(|error| about(&arguments.out, error))?;
        }
        println!("{}", tests.display());
        print_rates(&outcomes);
    }
    Ok(())
}

fn judge_all<'a>(cases: &'a [Case], arguments: &Arguments) -> Vec<(&'a Case, Outcome)> {
    let (next, outcomes) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        for _ in 0..arguments.jobs {
            scope.spawn(|| {
                while let Some(case) = cases.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let outcome = judge(case, arguments);
                    outcomes.lock().unwrap_or_else(PoisonError::into_inner).push((case, outcome));
                }
            });
        }
    });
    let mut outcomes = outcomes.into_inner().unwrap_or_else(PoisonError::into_inner);
    outcomes.sort_by_key(|(case, _)| &case.file);
    outcomes
}

fn print_rates(outcomes: &[(&Case, Outcome)]) {
    let files = |wanted: fn(&Case) -> bool| {
        let chosen = || outcomes.iter().filter(|(case, _)| wanted(case));
        [chosen().filter(|(_, outcome)| outcome.passed).count() as u64, chosen().count() as u64]
    };
    let subtests = [0, 1].map(|i| outcomes.iter().map(|(_, outcome)| outcome.subtests[i]).sum());
    for (name, [passed, all]) in [
        ("all files", files(|_| true)),
        ("reftests", files(|case| !case.references.is_empty())),
        ("testharness files", files(|case| case.references.is_empty())),
        ("reported subtests", subtests),
    ] {
        if all > 0 {
            println!("  {name:<18} {passed} of {all} ({:.1}%)", 100.0 * passed as f64 / all as f64);
        }
    }
}
