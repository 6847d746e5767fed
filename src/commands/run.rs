//! `browserlab run`

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use browserlab_protocol::message::Output;
use browserlab_scenarios::{AtomicFile, printable};
use browserlab_session::{End, Failure, Recording, Session, Update};
use browserlab_trace::Timestamp;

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
    options.keep_trace = trace_file.is_some();
    options.screenshot = screenshot_file.is_some();
    options.launched = Some(launched);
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

    // The screenshot is what the user is waiting for, so it comes first.
    let saved = screenshot_file.map_or(Ok(()), |file| save_screenshot(&recording, &file));
    if !matches!(recording.outcome, Err(Failure::BadInput(_))) {
        summarise(&recording, &options.config);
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
    saved?;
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

fn save_screenshot(recording: &Recording, file: &AtomicFile) -> io::Result<()> {
    if recording.screenshot.is_none() && recording.outcome.is_err() {
        remark("note: the page was cut short, so no screenshot was written");
        return Ok(());
    }
    file.write(|out| recording.write_screenshot(out))
}
