//! `--json`: the summary for scripts. `docs/formats.md` describes it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use browserlab_protocol::{ClockKind, Config};
use browserlab_session::{End, Engine, Finding, Recording};
use serde_json::{Value, json};

use super::summary::parts_of;

const FORMAT: u32 = 1;

pub(crate) fn write_json(
    out: &mut dyn Write,
    recording: &Recording,
    config: &Config,
) -> io::Result<()> {
    writeln!(out, "{:#}", summary(recording, config))
}

fn summary(recording: &Recording, config: &Config) -> Value {
    // Under a virtual clock nothing is timed.
    let is_timed = config.clock == ClockKind::Real;
    let milliseconds = |time: Duration| is_timed.then_some(time.as_nanos() as f64 / 1e6);

    let stages = recording.startup.iter().chain(&recording.stages);
    let stages = stages.filter_map(|(stage, time)| Some((stage.key(), milliseconds(*time)?)));
    let spans = recording.spans.iter().map(|(name, total)| {
        json!({ "name": &**name, "count": total.count, "total_ms": milliseconds(total.time) })
    });
    let finding = |finding: Finding| {
        let (file, line, column) = finding.line.as_deref().map(parts_of).unwrap_or_default();
        json!({
            "kind": finding.habit,
            "file": Some(file).filter(|file| !file.is_empty()),
            "line": line,
            "column": column,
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
        "engine": if recording.engine == Engine::Lab { "lab" } else { "chromium" },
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
