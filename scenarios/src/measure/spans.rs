//! `measure = "spans"`: the time in chosen spans of the trace, on any thread of any process.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use browserlab_session::{Options, Page, Session};
use browserlab_trace::{Event, SavedTrace, chromium_counterparts};

use super::marked_runs::{MarkedRun, marked_runs};
use super::{Detail, Measurement, milliseconds, record_logging_page};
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
    let options = Options { keep_trace: true, ..options.clone() };
    let (recording, logged, mut measurement) =
        record_logging_page(session, page, &options, what, |_| {})?;
    if let Some(why) = logged.skipped() {
        return Ok(Measurement::skipped(why));
    }
    let trace =
        MarkedTrace { events: recording.events(), runs: marked_runs(recording.events(), what)? };

    trace.add_times(spans, &mut measurement);
    let details = &mut measurement.details;
    for name in &spans.details {
        details.push(Detail::new("bytes", name, "kB", trace.per_call(name, kilobytes_of)));
    }
    details.extend(spans.peaks.iter().map(|peak| trace.peak(peak)));
    Ok(measurement)
}

/// Gives `measurement` the same figures from a trace of Chromium's, as far as that has them.
pub(crate) fn spans_in_chromium(
    trace: &SavedTrace,
    spans: &Spans,
    mut measurement: Measurement,
    what: &str,
) -> Result<Measurement, Error> {
    if trace.dropped > 0 {
        let cause = "its trace is incomplete, so its spans cannot be added up";
        return Err(Error::Measurement(format!("{what}: {cause}")));
    }
    let runs = marked_runs(&trace.events, what)?;
    let events = as_our_spans(&trace.events, spans, runs[0].pid);
    let trace = MarkedTrace { events: &events, runs };
    trace.add_times(spans, &mut measurement);
    Ok(measurement)
}

/// The counterparts of `spans` in the process `pid`, under our names. One inside another is left out.
fn as_our_spans(events: &[Event], spans: &Spans, pid: u32) -> Vec<Event> {
    let mut renamed = Vec::new();
    for name in BTreeSet::from_iter(spans.timed.iter().chain(&spans.details)) {
        let names = chromium_counterparts(name).unwrap_or_default();
        let is_wanted = |event: &&Event| event.pid == pid && names.contains(&&*event.name);
        let mut found = Vec::from_iter(events.iter().filter(is_wanted));
        found.sort_by_key(|event| (event.tid, event.start, Reverse(event.end())));
        found.dedup_by(|inner, outer| inner.tid == outer.tid && inner.start < outer.end());
        let rename = |event: &Event| Event { name: name.as_str().into(), ..event.clone() };
        renamed.extend(found.into_iter().map(rename));
    }
    renamed
}

/// A trace, of which only the marked runs count.
struct MarkedTrace<'a> {
    events: &'a [Event],
    runs: Vec<MarkedRun>,
}

impl MarkedTrace<'_> {
    /// Gives `measurement` its value, the time in each span, and the count of those in `details`.
    fn add_times(&self, spans: &Spans, measurement: &mut Measurement) {
        let details = &mut measurement.details;
        for name in &spans.timed {
            let time = self.per_call(name, time_of);
            measurement.value += time;
            details.push(Detail::new("span", name, "ms", time));
        }
        for name in &spans.details {
            if !spans.timed.contains(name) {
                details.push(Detail::new("span", name, "ms", self.per_call(name, time_of)));
            }
            details.push(Detail::new("count", name, "", self.per_call(name, |_| 1.0)));
        }
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Event> {
        let is_in_a_run =
            |event: &Event| self.runs.iter().any(|run| run.time.contains(&event.start));
        self.events.iter().filter(move |event| *event.name == *name && is_in_a_run(event))
    }

    /// The sum of `amount` over the events called `name`, for one call.
    fn per_call(&self, name: &str, amount: fn(&Event) -> f64) -> f64 {
        let calls: f64 = self.runs.iter().map(|run| f64::from(run.calls)).sum();
        // `sum` of nothing is -0, which would be printed with its sign.
        self.named(name).map(amount).fold(0.0, |sum, one| sum + one) / calls
    }

    /// For `SPAN` the longest of those spans, and for `SPAN.ARGUMENT` the greatest such argument.
    fn peak(&self, peak: &str) -> Detail {
        match peak.split_once('.') {
            Some((name, key)) => {
                let arguments = self.named(name).filter_map(|event| event.arg(key)?.as_f64());
                Detail::new("peak", peak, "", arguments.fold(0.0, f64::max))
            }
            None => {
                Detail::new("peak", peak, "ms", self.named(peak).map(time_of).fold(0.0, f64::max))
            }
        }
    }
}

fn time_of(event: &Event) -> f64 {
    milliseconds(event.duration())
}

fn kilobytes_of(event: &Event) -> f64 {
    event.arg("bytes").and_then(|bytes| bytes.as_f64()).unwrap_or(0.0) / 1e3
}

#[cfg(test)]
mod tests {
    use browserlab_trace::read_chrome_json;
    use serde_json::json;

    use super::*;

    #[test]
    fn chromium_s_counterparts_count_once_and_only_in_the_page_s_process() {
        let stamp = |ms: u32, message| json!({ "ph": "I", "name": "TimeStamp", "pid": 1, "ts": ms * 1000, "args": { "data": { "message": message } } });
        let span = |name, pid, ms: u32, length: u32| json!({ "ph": "X", "name": name, "pid": pid, "tid": 7, "ts": ms * 1000, "dur": length * 1000 });
        let trace = json!([
            stamp(100, "run-start"),
            span("PrePaint", 1, 110, 4),
            span("Paint", 1, 120, 10),
            span("Paint", 1, 122, 5),
            span("Paint", 2, 140, 50),
            stamp(200, "run-end 2"),
            span("Paint", 1, 210, 50),
        ]);
        let trace = read_chrome_json(trace.to_string().as_bytes()).unwrap();
        let spans = Spans { timed: vec!["Paint".into()], details: Vec::new(), peaks: Vec::new() };
        let measured = spans_in_chromium(&trace, &spans, Measurement::default(), "").unwrap();
        assert_eq!(measured.value, 7.0);
    }
}
