//! `measure = "spans"`: the time in chosen spans of the trace, on any thread of any process.

use browserlab_session::{Options, Page, Session};
use browserlab_trace::{Event, Phase};

use super::{Detail, Measurement, Stamp, milliseconds, record};
use crate::Error;
use crate::experiment::spec::Spec;

/// Runs `page`, and gives its figures per call over all the runs that it marks.
pub(crate) fn spans(
    session: &Session,
    page: &Page,
    options: &Options,
    spec: &Spec,
    what: &str,
) -> Result<Measurement, Error> {
    let mut options = options.clone();
    options.keep_trace = true;
    let (recording, mut measurement) = record(session, page, &options, what, |_| {})?;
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

    let sum = |name: &str, amount: fn(&Event) -> f64| {
        let is_wanted = |event: &&Event| {
            &*event.name == name && runs.iter().any(|run| run.contains(&event.start))
        };
        recording.events().iter().filter(is_wanted).map(amount).fold(0.0, |sum, one| sum + one)
            / calls
    };
    let time = |event: &Event| match event.phase {
        Phase::Span { duration, .. } => milliseconds(duration),
        _ => 0.0,
    };
    let kilobytes =
        |event: &Event| event.arg("bytes").and_then(|bytes| bytes.as_f64()).unwrap_or(0.0) / 1e3;
    for name in &spec.spans {
        measurement.value += sum(name, time);
        measurement.details.push(Detail::new("span", name, "ms", sum(name, time)));
    }
    for name in &spec.details {
        measurement.details.extend([
            Detail::new("span", name, "ms", sum(name, time)),
            Detail::new("count", name, "", sum(name, |_| 1.0)),
            Detail::new("bytes", name, "kB", sum(name, kilobytes)),
        ]);
    }
    Ok(measurement)
}
