//! V8's `.cpuprofile`: <https://chromedevtools.github.io/devtools-protocol/tot/Profiler/#type-Profile>

use std::collections::HashMap;
use std::io::{self, Write};
use std::time::Duration;

use serde_json::json;

use super::{Method, Profile};

fn microseconds(time: Duration) -> u64 {
    time.as_micros() as u64
}

impl Profile {
    /// Writes it for DevTools. What V8 has no field for is under `browserlab`.
    pub fn write_v8(&self, out: impl Write) -> io::Result<()> {
        let (mut children, mut hits) =
            (vec![Vec::new(); self.calls.len()], vec![0; self.calls.len()]);
        (1..self.calls.len())
            .for_each(|call| children[self.calls[call].parent as usize].push(call + 1));
        self.samples.iter().for_each(|sample| hits[sample.call as usize] += 1);
        let mut scripts = HashMap::from([("", 0)]);
        let nodes = Vec::from_iter(self.calls.iter().enumerate().map(|(index, call)| {
            let (function, next) = (self.function_of(index as u32), scripts.len());
            let mut node = json!({
                "id": index + 1,
                "callFrame": {
                    "functionName": function.name,
                    "scriptId": scripts.entry(&function.file).or_insert(next).to_string(),
                    "url": function.file,
                    "lineNumber": i64::from(function.line) - 1,
                    "columnNumber": i64::from(function.column) - 1,
                },
                "hitCount": hits[index],
                "children": children[index],
            });
            if self.method == Method::Structural {
                node["browserlab"] =
                    json!({ "calls": call.count, "exclusiveUs": microseconds(call.exclusive) });
            }
            node
        }));
        let times = self.samples.iter().map(|sample| microseconds(sample.time));
        let deltas = times.scan(0, |last, time| Some(time - std::mem::replace(last, time)));
        let profile = json!({
            "nodes": nodes,
            "startTime": microseconds(self.start),
            "endTime": microseconds(self.start) + microseconds(self.sampled_until),
            "samples": Vec::from_iter(self.samples.iter().map(|sample| sample.call + 1)),
            "timeDeltas": Vec::from_iter(deltas),
            "browserlab": {
                "format": 1,
                "method": self.method,
                "probes": self.overhead.probes,
                "overheadUs": microseconds(self.overhead.running),
            },
        });
        Ok(serde_json::to_writer(out, &profile)?)
    }
}
