//! `measure = "spans"`: the time in chosen spans of the trace, on any thread of any process.

use browserlab_protocol::message::Output;
use browserlab_session::{Options, Page, Session, Update};
use browserlab_trace::{Event, Phase};

use super::{Detail, Logged, Measurement, Stamp, milliseconds, record};
use crate::Error;
use crate::experiment::kind::Spans;

/// Runs `page`, and gives its figures per call over all the runs that it marks.
pub(crate) fn spans(
    session: &Session,
    page: &Page,
    options: &Options,
    spans: &Spans,
    what: &str,
) -> Result<Measurement, Error> {
    let mut options = options.clone();
    options.keep_trace = true;
    let mut logged = Logged::default();
    let (recording, mut measurement) = record(session, page, &options, what, |update| {
        if let Update::Output(Output::Console(line)) = update {
            logged.add(line);
        }
    })?;
    if let Some(why) = logged.skipped() {
        return Ok(Measurement::skipped(why));
    }
    let (mut runs, mut start, mut calls) = (Vec::new(), None, 0.0);
    for event in recording.events() {
        match Stamp::of(event) {
            Some(Stamp::Start) => start = Some(event.start),
            Some(Stamp::End(count)) if let Some(start) = start.take() => {
                runs.push(start..event.start);
                calls += f64::from(count);
            }
            _ => {}
        }
    }
    if runs.is_empty() {
        return Err(Error::Measurement(format!(
            "{what}: the page marked no run with console.timeStamp"
        )));
    }

    let in_runs = |name: &str| {
        let is_wanted = |event: &&Event| {
            &*event.name == name && runs.iter().any(|run| run.contains(&event.start))
        };
        Vec::from_iter(recording.events().iter().filter(is_wanted))
    };
    let sum = |name: &str, amount: fn(&Event) -> f64| {
        in_runs(name).into_iter().map(amount).fold(0.0, |sum, one| sum + one) / calls
    };
    let time = |event: &Event| match event.phase {
        Phase::Span { duration, .. } => milliseconds(duration),
        _ => 0.0,
    };
    let kilobytes =
        |event: &Event| event.arg("bytes").and_then(|bytes| bytes.as_f64()).unwrap_or(0.0) / 1e3;
    for name in &spans.timed {
        measurement.value += sum(name, time);
        measurement.details.push(Detail::new("span", name, "ms", sum(name, time)));
    }
    for name in &spans.details {
        let is_listed = spans.timed.contains(name);
        measurement
            .details
            .extend((!is_listed).then(|| Detail::new("span", name, "ms", sum(name, time))));
        measurement.details.extend([
            Detail::new("count", name, "", sum(name, |_| 1.0)),
            Detail::new("bytes", name, "kB", sum(name, kilobytes)),
        ]);
    }
    for peak in &spans.peaks {
        let (name, argument) =
            peak.split_once('.').map_or((&**peak, None), |(name, argument)| (name, Some(argument)));
        let amount =
            |event: &Event| argument.map_or(Some(time(event)), |key| event.arg(key)?.as_f64());
        let most = in_runs(name).into_iter().filter_map(amount).fold(0.0, f64::max);
        measurement.details.push(Detail::new(
            "peak",
            peak,
            if argument.is_some() { "" } else { "ms" },
            most,
        ));
    }
    Ok(measurement)
}
