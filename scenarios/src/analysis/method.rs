//! How an experiment was measured, in words.

use crate::chromium::Browser;
use crate::experiment::spec::{Measure, Protocol, Spec};
use crate::plan::{Plan, Point};
use crate::{Picture, text};

pub(super) fn describe(plan: &Plan, spec: &Spec, picture: Option<&Picture>) -> String {
    let Protocol { processes, runs, calls, run_ms, stagger_ms, .. } = plan.protocol;
    // A page that does not mark its runs may not be following the protocol at all.
    let mut measurements = plan.points.iter().flat_map(Point::measurements);
    let contribution = match (
        measurements.any(|measurement| !measurement.stages.is_empty()),
        run_ms,
    ) {
        _ if spec.measure == Measure::Spans => format!(
            "reports the time in {} per call, over {} calls",
            text::list(spec.spans.clone()),
            u64::from(runs) * u64::from(calls)
        ),
        _ if spec.measure == Measure::Load => {
            "reports the time from the request for the page to a PNG of it after `load`".into()
        }
        _ if spec.measure == Measure::Launch => {
            "reports the time from its start to a PNG of the page after `load`, and its memory then"
                .into()
        }
        (false, _) => "reports the median of the samples that its page logged".into(),
        (true, _) if calls == 1 => format!("warms up, then reports the median of {runs} calls"),
        (true, 0) => format!("warms up, then reports the median of {runs} runs of {calls} calls"),
        (true, _) => format!(
            "warms up, then reports the median of {runs} runs of up to {calls} calls or about {run_ms} ms"
        ),
    };
    let picture = picture
        .map(|picture| format!(" The picture was {}.", picture.description))
        .unwrap_or_default();
    let overlap = match stagger_ms {
        0 => String::new(),
        _ => format!(" Any that took over {stagger_ms} ms overlapped with the next."),
    };
    let mut processes_run = plan.points.iter().flat_map(Point::measurements);
    let pairing = if processes_run.any(|process| process.memory_in_turns.is_some()) {
        "The processes of a round took turns in random order, and ratios are paired."
    } else {
        "The processes of a round ran in random order, and ratios are paired by round."
    };
    let looks = match plan.looks {
        0 | 1 => String::new(),
        looks => format!(" Rounds were added in {looks} batches, which the intervals allow for."),
    };
    let browser = match plan.browsers().next() {
        Some(Browser { version, is_headless_shell: true, .. }) => {
            format!(" Chromium was its headless shell, {version}.")
        }
        Some(Browser { version, .. }) => {
            format!(" Chromium was the full browser in headless mode, {version}.")
        }
        None => String::new(),
    };
    format!(
        "Each variant ran in at least {processes} fresh processes at each point, one in each round. {pairing}{overlap}{looks} A process {contribution}.{picture}{browser}"
    )
}
