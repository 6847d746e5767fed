//! `run --json`: the summary for scripts. `docs/formats.md` describes it.

use std::collections::BTreeMap;
use std::time::Duration;

use browserlab_protocol::{ClockKind, Config};
use browserlab_session::{End, Finding, Recording};
use serde_json::{Value, json};

use super::summary::file_and_line;

const FORMAT: u32 = 1;

pub(super) fn summary(recording: &Recording, config: &Config) -> Value {
    // Under a virtual clock nothing is timed.
    let is_timed = config.clock == ClockKind::Real;
    let milliseconds = |time: Duration| is_timed.then_some(time.as_nanos() as f64 / 1e6);

    let stages = recording.startup.iter().chain(&recording.stages);
    let stages = stages.filter_map(|(stage, time)| Some((stage.key(), milliseconds(*time)?)));
    let spans = recording.spans.iter().map(|(name, total)| {
        json!({ "name": &**name, "count": total.count, "total_ms": milliseconds(total.time) })
    });
    let finding = |finding: Finding| {
        let (file, line) = finding.line.as_deref().map(file_and_line).unzip();
        json!({
            "kind": finding.habit,
            "file": file,
            "line": line.flatten(),
            "column": null,
            "count": finding.count,
            "ms": milliseconds(finding.time),
            "text": finding.text,
        })
    };
    let mut errors = recording.exceptions.clone();
    errors.extend(recording.outcome.as_ref().err().map(ToString::to_string));
    let has_ended = recording.outcome.as_ref().is_ok_and(|end| *end != End::StillBusy);
    json!({
        "format": FORMAT,
        "engine": "lab",
        "complete": has_ended && recording.lost_events == 0,
        "bottleneck": recording.bottleneck(config).ok().map(|bottleneck| bottleneck.stage.key()),
        "stages": BTreeMap::from_iter(stages),
        "spans": Vec::from_iter(spans),
        "frames": { "drawn": recording.frames_drawn, "dropped": recording.frames_dropped },
        "findings": Vec::from_iter(recording.advice.findings(config).into_iter().map(finding)),
        "missing": Vec::from_iter(recording.advice.missing_apis().map(|(api, _)| api)),
        "errors": errors,
    })
}
