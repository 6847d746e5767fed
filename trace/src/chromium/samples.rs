//! V8's samples of one thread: which function was running when, and at which line.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde_json::json;

use crate::{Timestamp, Value};

#[derive(Debug, Default)]
pub(crate) struct Samples {
    /// The process and the thread.
    pub(super) thread: (u32, u32),
    /// In microseconds: when sampling began, and the time of the sample that was read last.
    start: f64,
    clock: f64,
    /// The call tree, by id, as the trace has it.
    nodes: FxHashMap<u64, Value>,
    /// In order of time.
    samples: Vec<Sample>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    time: Timestamp,
    node: u64,
    /// From 1, in the innermost function of script. 0 if the trace does not tell.
    line: u32,
    column: u32,
}

/// A place in a script. Its line and its column count from 1, and are 0 if they are not known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place<'a> {
    pub(super) url: &'a str,
    pub(super) line: u32,
    pub(super) column: u32,
}

/// A function of script, and where it begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Function<'a> {
    pub(super) name: &'a str,
    pub(super) place: Place<'a>,
}

impl Samples {
    pub(crate) fn begin(&mut self, thread: (u32, u32), microseconds: f64) {
        (self.thread, self.start, self.clock) = (thread, microseconds, microseconds);
    }

    /// Takes the `data` of a `ProfileChunk`.
    pub(crate) fn add_chunk(&mut self, data: &Value) {
        let profile = &data["cpuProfile"];
        self.nodes.extend(
            list(&profile["nodes"])
                .iter()
                .filter_map(|node| Some((node["id"].as_u64()?, node.clone()))),
        );
        for (index, node) in list(&profile["samples"]).iter().enumerate() {
            self.clock += data["timeDeltas"][index].as_f64().unwrap_or(0.0);
            let [line, column] =
                ["lines", "columns"].map(|key| small(&data[key][index]).unwrap_or(0));
            // Now and then a sample is a little earlier than the one before it.
            let time = Timestamp((self.clock * 1e3) as u64)
                .max(self.samples.last().map_or(Timestamp(0), |last| last.time));
            self.samples.push(Sample { time, node: node.as_u64().unwrap_or(0), line, column });
        }
    }

    pub(super) fn len(&self) -> usize {
        self.samples.len()
    }

    pub(super) fn during(&self, time: Range<Timestamp>) -> &[Sample] {
        let [first, end] = [time.start, time.end]
            .map(|edge| self.samples.partition_point(|sample| sample.time < edge));
        &self.samples[first..end.max(first)]
    }

    /// The innermost function that is script, and not the browser's own.
    pub(super) fn function_of(&self, sample: &Sample) -> Option<Function<'_>> {
        let node = |id: u64| self.nodes.get(&id);
        // Even a damaged tree with a ring ends.
        let stack =
            std::iter::successors(node(sample.node), |callee| node(callee["parent"].as_u64()?))
                .take(self.nodes.len());
        stack.map(|node| &node["callFrame"]).find_map(|frame| {
            let url = frame["url"].as_str().filter(|url| !url.is_empty())?;
            let [line, column] = ["lineNumber", "columnNumber"]
                .map(|key| small(&frame[key]).map_or(0, |index| index.saturating_add(1)));
            Some(Function {
                name: frame["functionName"].as_str().unwrap_or_default(),
                place: Place { url, line, column },
            })
        })
    }

    /// The very line if the trace has it, and else the start of its function.
    pub(super) fn place_of(&self, sample: &Sample) -> Option<Place<'_>> {
        let start = self.function_of(sample)?.place;
        Some(if sample.line == 0 {
            start
        } else {
            Place { line: sample.line, column: sample.column, ..start }
        })
    }

    /// In a file each node names its children, where a trace has it name its parent.
    pub(super) fn to_cpuprofile(&self) -> Value {
        let mut ids = Vec::from_iter(self.nodes.keys().copied());
        ids.sort_unstable();
        let mut children = FxHashMap::<u64, Vec<u64>>::default();
        for &id in &ids {
            self.nodes[&id]["parent"]
                .as_u64()
                .into_iter()
                .for_each(|parent| children.entry(parent).or_default().push(id));
        }
        let node = |id: &u64| {
            let frame = &self.nodes[id]["callFrame"];
            let [line, column] =
                ["lineNumber", "columnNumber"].map(|key| frame[key].as_i64().unwrap_or(-1));
            let call_frame = json!({
                "functionName": frame["functionName"], "scriptId": frame["scriptId"].to_string().trim_matches('"'),
                "url": frame["url"].as_str().unwrap_or_default(), "lineNumber": line, "columnNumber": column,
            });
            json!({ "id": id, "callFrame": call_frame, "children": children.get(id).map_or(&[][..], Vec::as_slice) })
        };
        let times = Vec::from_iter(
            std::iter::once(self.start)
                .chain(self.samples.iter().map(|sample| sample.time.as_micros())),
        );
        json!({
            "nodes": Value::from_iter(ids.iter().map(node)),
            "startTime": self.start,
            "endTime": times.last(),
            "samples": Value::from_iter(self.samples.iter().map(|sample| sample.node)),
            "timeDeltas": Value::from_iter(times.array_windows().map(|[before, now]| (now - before).round() as i64)),
        })
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn small(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}
