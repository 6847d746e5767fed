//! `browserlab analyze`

use browserlab_protocol::Config;
use browserlab_scenarios::{AtomicFile, Budget, read_trace_text, refuse_clashes};
use browserlab_session::{End, Engine, Recording};
use browserlab_trace::read_chrome_json;

use super::remark;
use super::report::{advise, summarise, write_json};
use crate::cli::AnalyzeArguments;
use crate::exit::{Error, Status};

pub(crate) fn analyze(
    AnalyzeArguments { trace, json, budget }: &AnalyzeArguments,
) -> Result<(), Error> {
    // A trace does not keep the settings that it was made under.
    let config = Config::default();
    let mut inputs = vec![("the trace", &**trace)];
    inputs.extend(budget.as_deref().map(|file| ("the budget", file)));
    refuse_clashes(&inputs, &Vec::from_iter(json.as_deref().map(|file| ("--json", file))))?;
    let mut budget = budget.as_deref().map(|file| Budget::open(file, &config)).transpose()?;
    let json = json.as_deref().map(AtomicFile::create).transpose().map_err(Error::bad_input)?;

    let refuse =
        |cause: String| Error::bad_input(format!("cannot analyze {}: {cause}", trace.display()));
    let saved = read_chrome_json(&read_trace_text(trace)?)
        .map_err(|error| refuse(format!("it is no trace in Chrome's JSON format: {error}")))?;
    let mut recording = Recording::from_saved(saved, |event| {
        budget.iter_mut().for_each(|budget| budget.add(event))
    });
    // Whoever saved it chose where it ends, so timers that are still pending leave nothing out.
    recording.outcome = recording.outcome.map(|_| End::Closed);
    match &recording.engine {
        Engine::Unknown => {
            return Err(refuse("it has no page: no thread in it is a renderer's".into()));
        }
        Engine::Chromium { url: Some(url), .. } => {
            remark(format_args!("The page, in Chromium: {url}"))
        }
        Engine::Chromium { url: None, .. } => {
            remark("The trace names no page, so this is its busiest renderer.")
        }
        Engine::Lab => {}
    }

    summarise(&recording, &config);
    advise(&recording, &config, None);
    let spending = budget.map(|budget| budget.judge(&recording));
    spending.iter().for_each(remark);
    json.map_or(Ok(()), |file| file.write(|out| write_json(out, &recording, &config)))?;
    match spending {
        Some(spending) if spending.is_broken() => {
            Err(Error::new(Status::Failed, "the budget was broken"))
        }
        _ => Ok(()),
    }
}
