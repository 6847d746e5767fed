//! What is said of a page only in Chromium.

use std::time::Duration;

use browserlab_findings::Summary;
use browserlab_trace::{ChromiumFacts, Home, OtherThread, ThreadRole};
use serde_json::{Value, json};

use super::summary::milliseconds;
use crate::commands::remark;

const MAX_LISTED: usize = 12;

pub(super) fn threads_and_canvases(facts: &ChromiumFacts, summary: &Summary) {
    for OtherThread { role, file, busy } in facts.other_threads.iter().take(MAX_LISTED) {
        let role = if *role == ThreadRole::Worker { "Worker" } else { "Frame in another process" };
        remark(format_args!("{role}: {file}, busy for {} ms", milliseconds(*busy)));
    }
    if let others @ 1.. = facts.other_threads.len().saturating_sub(MAX_LISTED) {
        remark(format_args!("And {others} more workers and frames; --json has them all"));
    }
    let canvases = summary.describe_canvases(&facts.canvases);
    canvases.iter().take(MAX_LISTED).for_each(|canvas| remark(format_args!("Canvas: {canvas}")));
    if canvases.len() > MAX_LISTED {
        remark("And more canvases; --json has them all");
    }
}

/// The fields that the summary's file has for them.
pub(super) fn to_json(facts: &ChromiumFacts, summary: &Summary) -> [(&'static str, Value); 3] {
    let in_ms = |time: Duration| time.as_secs_f64() * 1e3;
    let threads = facts.other_threads.iter().map(|OtherThread { role, file, busy }| {
        json!({ "kind": if *role == ThreadRole::Worker { "worker" } else { "frame" }, "file": file, "busy_ms": in_ms(*busy) })
    });
    let place = |place| {
        let place = summary.origins.of(place);
        json!({ "file": place.file(), "line": place.line(), "column": place.column() })
    };
    let canvases = facts.canvases.iter().map(|canvas| {
        let (was_on_gpu, fallback) = match &canvas.home {
            Home::Gpu => (Some(true), None),
            Home::Software => (Some(false), None),
            Home::FellBack { after, by } => (Some(true), Some(json!({ "after_ms": in_ms(*after), "by": place(by) }))),
            Home::Unknown => (None, None),
        };
        json!({
            "name": canvas.name, "width": canvas.size[0], "height": canvas.size[1], "context": canvas.context,
            "made_at": place(&canvas.made_at), "gpu": was_on_gpu, "fallback": fallback,
        })
    });
    let lacks = facts.lacks.iter().map(|lack| lack.lack_in_words());
    [("threads", threads.collect()), ("canvases", canvases.collect()), ("lacks", lacks.collect())]
}
