//! `browserlab bench` and `browserlab compare`, which both end in a folder of results.

use std::path::PathBuf;

use browserlab_scenarios::{
    self as scenarios, AtomicFile, Baseline, Bench, Chromium, Comparison, Experiment, Machine,
    Picture, Progress, Results, printable,
};
use browserlab_session::{Failure, Session};
use indicatif::{ProgressBar, ProgressStyle};

use super::{remark, say};
use crate::cli::{BenchArguments, CompareArguments, Peer};
use crate::exit::{Error, Status};

/// What a bare `bench` runs.
const READBACK_EXPERIMENTS: [&str; 2] = ["getimagedata", "canvas-size"];

pub(crate) fn bench(session: &Session, arguments: BenchArguments) -> Result<(), Error> {
    let mut names = arguments.experiments;
    if arguments.all {
        names.extend(Experiment::built_in().iter().map(|experiment| experiment.id().into()));
    } else if names.is_empty() {
        names.extend(READBACK_EXPERIMENTS.map(PathBuf::from));
    }
    let distinct = names.iter().enumerate().filter(|(index, name)| !names[..*index].contains(name));
    let experiments =
        distinct.map(|(_, name)| Experiment::find(name)).collect::<Result<Vec<_>, _>>()?;

    let mut bench = Bench::default();
    bench.full = arguments.full;
    bench.overrides = arguments.settings.overrides()?;
    bench.picture = arguments.image.as_deref().map(Picture::open).transpose()?;
    bench.chromium = arguments.vs.map(|Peer::Chromium| Chromium::find()).transpose()?;
    let baseline =
        arguments.baseline.as_deref().map(|file| Baseline::open(file, &experiments)).transpose()?;
    let results = measure(session, arguments.out, |results, report| {
        bench.run(session, &experiments, results, report)
    })?;
    let Some(baseline) = baseline else { return Ok(()) };
    let verdict = baseline.judge(&results)?;
    say(printable(&format!("\n{verdict}")))?;
    if verdict.has_regressed() {
        Err(Error::new(Status::Failed, "the baseline has regressed"))
    } else {
        Ok(())
    }
}

pub(crate) fn compare(session: &Session, arguments: CompareArguments) -> Result<(), Error> {
    let (page, options) = arguments.page.open()?;
    let name = arguments.page.page.file_name().unwrap_or_default().to_string_lossy();
    let comparison = Comparison::new(&name, page, options, &arguments.vary)?;
    measure(session, arguments.out, |results, report| {
        comparison.run(session, arguments.processes, results, report)
    })
    .map(drop)
}

/// Runs `work` behind a progress bar, then prints and saves whatever it finished.
fn measure(
    session: &Session,
    out: Option<PathBuf>,
    work: impl FnOnce(&mut Results, &mut dyn FnMut(Progress)) -> Result<(), scenarios::Error>,
) -> Result<Results, Error> {
    let folder = out.unwrap_or_else(scenarios::default_folder);
    let is_new = !folder.exists();
    AtomicFile::create(&folder.join("results.json")).map_err(Error::bad_input)?;
    let mut results = Results::new(Machine::detect(session));

    let style = ProgressStyle::with_template("{elapsed:>3} [{bar:30}] {percent:>3}%  {wide_msg}");
    let bar = ProgressBar::no_length()
        .with_style(style.map_err(std::io::Error::other)?.progress_chars("=> "));
    let worked = work(&mut results, &mut |progress| match progress {
        Progress::Planned(processes) => bar.set_length(processes),
        Progress::Starting(what) => {
            bar.set_message(printable(what));
            bar.inc(1);
        }
        Progress::Checkpoint(results) => {
            if bar.is_hidden() {
                remark(format_args!(
                    "{:>3}% done",
                    bar.position() * 100 / bar.length().unwrap_or(1).max(1)
                ));
            }
            // Even a kill then leaves the finished rows. A failure is reported by the last save.
            let _ = results.save(&folder);
        }
        _ => {}
    });
    bar.finish_and_clear();

    if results.is_empty() {
        if is_new {
            let _ = std::fs::remove_dir(&folder);
        }
    } else {
        let saved = results.save(&folder);
        say(results.to_string().trim_end())?;
        saved?;
        let partly = if worked.is_ok() { "" } else { " of the rows that were finished" };
        remark(format_args!("\nReport{partly}: {}", folder.join("report.html").display()));
    }
    Ok(worked.map(|()| results)?)
}

impl From<scenarios::Error> for Error {
    fn from(error: scenarios::Error) -> Self {
        match &error {
            scenarios::Error::BadInput(_) => Self::bad_input(error),
            scenarios::Error::Page { failure: Failure::Interrupted, .. } => {
                Failure::Interrupted.into()
            }
            scenarios::Error::Page { failure, .. } => Self::new(failure.into(), error),
            _ => Self::new(Status::Failed, error),
        }
    }
}
