//! `browserlab run`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use browserlab_protocol::ProfileMode;
use browserlab_protocol::message::{Dump, Output};
use browserlab_scenarios::{AtomicFile, Budget, printable};
use browserlab_session::{End, Failure, Recording, Session, Sights, Update};
use browserlab_trace::Timestamp;

use super::advice::advise;
use super::summary::summarise;
use super::{remark, say};
use crate::cli::RunArguments;
use crate::exit::{Error, Status};

pub(crate) fn run(
    session: &Session,
    arguments: RunArguments,
    launched: Timestamp,
) -> Result<(), Error> {
    let (page, mut options) = arguments.page.open()?;
    let create = |path: &Option<PathBuf>| {
        path.as_deref().map(AtomicFile::create).transpose().map_err(Error::bad_input)
    };
    let (trace_file, screenshot_file) = (create(&arguments.trace)?, create(&arguments.screenshot)?);
    let (profile_file, snapshot_file) =
        (create(&arguments.cpuprofile)?, create(&arguments.heap_snapshot)?);
    let mut budget =
        arguments.budget.as_deref().map(|file| Budget::open(file, &options.config)).transpose()?;
    options.heap_snapshot = snapshot_file.is_some();
    options.config.gc_mirror |= options.heap_snapshot;
    if options.config.profile_mode == ProfileMode::Off {
        options.config.profile_mode = match &profile_file {
            // The model of tiers needs every call.
            _ if arguments.dump.contains(&Dump::HiddenClasses) => ProfileMode::Structural,
            Some(_) => ProfileMode::Sampling,
            None => ProfileMode::Off,
        };
    }
    options.keep_trace = trace_file.is_some();
    options.screenshot = screenshot_file.is_some();
    options.names_lines = true;
    options.launched = Some(launched);
    options.dumps = arguments.dump;

    let (to_terminal, mut printed) = (io::stdout().is_terminal(), Ok(()));
    let recording = session.run(&page, &options, |update| match update {
        Update::Output(Output::Console(text) | Output::Dump(text)) if printed.is_ok() => {
            printed = if to_terminal { say(printable(text)) } else { say(text) };
        }
        Update::Output(Output::Warning(text)) => remark(format_args!("warning: {text}")),
        Update::Output(Output::Uncaught(text)) => remark(text),
        Update::Trace(event) => budget.iter_mut().for_each(|budget| budget.add(event)),
        _ => {}
    })?;

    // The screenshot is what the user is waiting for, so it comes first.
    let screenshot = recording.screenshot.as_ref().map(|_| &recording);
    let saved = save(screenshot_file, "screenshot", &recording, screenshot, |recording, out| {
        recording.write_screenshot(out)
    });
    if !matches!(recording.outcome, Err(Failure::BadInput(_))) {
        summarise(&recording, &options.config);
        advise(&recording.advice, &options.config, &arguments.page.words());
    }
    if recording.outcome == Ok(End::StillBusy) {
        let seconds = options.duration.as_secs_f64();
        remark(format_args!(
            "note: the page was still busy {seconds} s after load; give it longer with --duration or --wait-for"
        ));
    }
    if let Some(file) = trace_file {
        file.write(|out| recording.write_trace(out))?;
    }
    let Sights { profile, snapshot, .. } = &recording.sights;
    let profiled =
        save(profile_file, "profile", &recording, profile.value.as_ref(), |profile, out| {
            profile.write_v8(out)
        });
    let snapshot = save(
        snapshot_file,
        "heap snapshot",
        &recording,
        snapshot.value.as_ref(),
        |snapshot, out| snapshot.write_v8(out),
    );
    let verdict = budget
        .filter(|_| recording.outcome.is_ok())
        .map(|budget| budget.judge(recording.lost_events));
    verdict.iter().for_each(remark);
    saved.and(profiled).and(snapshot).and(printed)?;
    match (recording.outcome, recording.uncaught) {
        (Ok(_) | Err(Failure::NeverLogged(_)), 1) => {
            Err(Error::new(Status::Failed, "the page threw an exception"))
        }
        (Ok(_) | Err(Failure::NeverLogged(_)), count @ 2..) => {
            Err(Error::new(Status::Failed, format!("the page threw {count} exceptions")))
        }
        (Ok(_), _) if verdict.is_some_and(|verdict| verdict.is_broken()) => {
            Err(Error::new(Status::Failed, "the budget was broken"))
        }
        (outcome, _) => Ok(outcome.map(drop)?),
    }
}

/// Writes something that a page gives only if it reaches its end.
fn save<T>(
    file: Option<AtomicFile>,
    what: &str,
    recording: &Recording,
    made: Option<T>,
    write: impl FnOnce(T, &mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    match (file, made) {
        (Some(file), Some(made)) => file.write(|out| write(made, out)),
        (Some(_), None) if recording.outcome.is_ok() => {
            Err(io::Error::other(format!("the page gave no {what}")))
        }
        (Some(_), None) => {
            remark(format_args!("note: the page was cut short, so no {what} was written"));
            Ok(())
        }
        (None, _) => Ok(()),
    }
}
