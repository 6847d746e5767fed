//! `browserlab run`

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use browserlab_protocol::ClockKind;
use browserlab_protocol::message::Output;
use browserlab_scenarios::{AtomicFile, number, printable};
use browserlab_session::{End, Failure, Recording, Session, Update};

use super::{remark, say};
use crate::cli::RunArguments;
use crate::exit::{Error, Status};

pub(crate) fn run(session: &Session, arguments: RunArguments) -> Result<(), Error> {
    let (page, mut options) = arguments.page.open()?;
    let create = |path: &Option<PathBuf>| {
        path.as_deref().map(AtomicFile::create).transpose().map_err(Error::bad_input)
    };
    let (trace_file, screenshot_file) = (create(&arguments.trace)?, create(&arguments.screenshot)?);
    options.keep_trace = trace_file.is_some();
    options.screenshot = screenshot_file.is_some();
    options.dumps = arguments.dump;

    let (to_terminal, mut printed) = (io::stdout().is_terminal(), Ok(()));
    let recording = session.run(&page, &options, |update| match update {
        Update::Output(Output::Console(text) | Output::Dump(text)) if printed.is_ok() => {
            printed = if to_terminal { say(printable(text)) } else { say(text) };
        }
        Update::Output(Output::Warning(text)) => remark(format_args!("warning: {text}")),
        Update::Output(Output::Uncaught(text)) => remark(text),
        _ => {}
    })?;

    if options.config.clock == ClockKind::Virtual {
        remark("\nThe clock was virtual, so nothing was timed.");
    } else if !matches!(recording.outcome, Err(Failure::BadInput(_))) {
        summarise(&recording);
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
    if let Some(file) = screenshot_file {
        if recording.screenshot.is_some() || recording.outcome.is_ok() {
            file.write(|out| recording.write_screenshot(out))?;
        } else {
            remark("note: the page was cut short, so no screenshot was written");
        }
    }
    printed?;
    match (recording.outcome, recording.uncaught) {
        (Ok(_) | Err(Failure::NeverLogged(_)), 1) => {
            Err(Error::new(Status::Failed, "the page threw an exception"))
        }
        (Ok(_) | Err(Failure::NeverLogged(_)), count @ 2..) => {
            Err(Error::new(Status::Failed, format!("the page threw {count} exceptions")))
        }
        (outcome, _) => Ok(outcome.map(drop)?),
    }
}

fn milliseconds(duration: Duration) -> String {
    number(duration.as_secs_f64() * 1e3)
}

/// Says where the time went.
fn summarise(recording: &Recording) {
    let busy: Duration = recording.stages.values().sum();
    let memory =
        recording.peak_memory.map_or("not known on this system, so not capped".into(), |bytes| {
            format!("{} MB", bytes / 1_000_000)
        });
    remark(format_args!(
        "\nMeasured: {} ms in all, {} ms of it in tasks; peak memory {memory}",
        milliseconds(recording.wall_time),
        milliseconds(busy)
    ));

    let mut stages = Vec::from_iter(&recording.stages);
    stages.sort_by_key(|(_, time)| std::cmp::Reverse(**time));
    for (stage, time) in stages {
        remark(format_args!(
            "  {:<16}{:>9} ms {:>4.0}%",
            stage.label(),
            milliseconds(*time),
            time.div_duration_f64(busy) * 100.0
        ));
    }
    for (backend, reads) in &recording.reads {
        let (each, megabytes) = (
            milliseconds(reads.time.div_f64(reads.calls as f64)),
            number(reads.bytes as f64 / 1e6),
        );
        remark(format_args!(
            "getImageData, {backend}: {} x {each} ms, {megabytes} MB in all",
            reads.calls
        ));
    }
    for (reason, count) in &recording.fallbacks {
        remark(format_args!("Moved to software: {count} x because {reason}"));
    }
    if let Some(adapter) = &recording.adapter {
        remark(format_args!("Adapter: {adapter}"));
    }
    if recording.dropped_events() > 0 {
        remark(format_args!(
            "warning: {} trace events did not fit in their buffer and were dropped",
            recording.dropped_events()
        ));
    }
}
