//! Reads Chrome's Trace Event Format: our own traces, and those that Chromium saves.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, mem};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::chrome_json::FORMAT;
use crate::{Category, Event, Phase, Stage, Timestamp, Value};

/// The events of a file, and how many more its writer had to drop.
///
/// Samples, object snapshots and memory dumps have no place on a timeline, and are left out.
pub fn read_chrome_json(json: &str) -> Result<(Vec<Event>, u64), serde_json::Error> {
    let mut import = Import::read(json, 0.0)?;
    // Our clock has no time before zero.
    if import.earliest < 0.0 {
        import = Import::read(json, -import.earliest)?;
    }
    import.end_open_spans();
    set_self_times(&mut import.events);
    Ok((import.events, import.dropped))
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "a trace event")]
struct Entry {
    name: String,
    cat: String,
    ph: String,
    ts: f64,
    dur: f64,
    pid: Value,
    tid: Value,
    id: Value,
    id2: Value,
    args: Value,
}

#[derive(Default)]
struct Import {
    events: Vec<Event>,
    dropped: u64,
    names: FxHashSet<Arc<str>>,
    /// The spans that have begun and not ended, by process and thread.
    open: FxHashMap<(u32, u32), Vec<Event>>,
    last: Option<Timestamp>,
    /// In the file's microseconds: what is added to each time, and the least that it gives, up to 0.
    shift: f64,
    earliest: f64,
}

impl Import {
    fn read(json: &str, shift: f64) -> Result<Self, serde_json::Error> {
        let mut import = Self { shift, ..Self::default() };
        let mut parser = serde_json::Deserializer::from_str(json);
        match (&mut import).deserialize(&mut parser).and_then(|()| parser.end()) {
            // The format lets a writer that was cut short leave a bare array open.
            Err(error) if error.is_eof() && json.trim_start().starts_with('[') => Ok(import),
            result => result.map(|()| import),
        }
    }

    fn add(&mut self, entry: Entry) {
        self.earliest = self.earliest.min(entry.ts);
        let start = Timestamp(nanoseconds(entry.ts + self.shift));
        let duration = nanoseconds(entry.dur);
        let (pid, tid) = (number(&entry.pid) as u32, number(&entry.tid) as u32);
        // An id is unique only within its category.
        let id = || FxBuildHasher.hash_one((&entry.cat, number(&entry.id), number(&entry.id2)));
        let phase = match &*entry.ph {
            "X" | "B" | "E" => span(Duration::from_nanos(duration)),
            "I" | "i" | "R" | "n" => Phase::Instant,
            "s" => Phase::FlowStart(id()),
            "f" => Phase::FlowEnd(id()),
            "b" | "S" => Phase::AsyncBegin(id()),
            "e" | "F" => Phase::AsyncEnd(id()),
            "C" => Phase::Counter,
            "M" => Phase::Metadata,
            _ => return,
        };
        let (name, mut args) = (self.share(&entry.name), Vec::new());
        self.flatten("", entry.args, &mut args);
        args.shrink_to_fit();
        let category = category(&entry.cat, &name);
        let event = Event { name, category, phase, start, pid, tid, args };
        self.last = self.last.max(Some(event.end()));
        match &*entry.ph {
            "B" => self.open.entry((pid, tid)).or_default().push(event),
            "E" => {
                if let Some(mut begun) = self.open.entry((pid, tid)).or_default().pop() {
                    begun.phase = span(start - begun.start);
                    begun.args.extend(event.args);
                    self.events.push(begun);
                }
            }
            _ => self.events.push(event),
        }
    }

    fn flatten(&mut self, key: &str, value: Value, args: &mut Vec<(Arc<str>, Value)>) {
        match value {
            Value::Object(fields) if key.is_empty() => {
                fields.into_iter().for_each(|(inner, value)| self.flatten(&inner, value, args));
            }
            Value::Object(fields) => {
                for (inner, value) in fields {
                    self.flatten(&format!("{key}.{inner}"), value, args);
                }
            }
            _ if key.is_empty() => {}
            value => args.push((self.share(key), value)),
        }
    }

    fn share(&mut self, name: &str) -> Arc<str> {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let shared: Arc<str> = name.into();
            self.names.insert(shared.clone());
            shared
        })
    }

    fn end_open_spans(&mut self) {
        for mut event in mem::take(&mut self.open).into_values().flatten() {
            event.phase = span(self.last.unwrap_or(event.start) - event.start);
            event.args.push(("unfinished".into(), true.into()));
            self.events.push(event);
        }
    }

    fn read_metadata<E: Error>(&mut self, metadata: &Value) -> Result<(), E> {
        self.dropped = metadata["droppedEvents"].as_u64().unwrap_or(0);
        match metadata["format"].as_u64().filter(|_| metadata["source"] == "browserlab") {
            Some(format) if format > FORMAT.into() => Err(E::custom(format_args!(
                "its format is {format}, and this browserlab reads format {FORMAT}"
            ))),
            _ => Ok(()),
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Import {
    type Value = ();

    fn deserialize<D: serde::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

/// Takes events one at a time, so that a large file is never held as a tree.
impl<'de> Visitor<'de> for &mut Import {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of trace events, or an object with `traceEvents`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(entry) = entries.next_element()? {
            self.add(entry);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut events = Err(A::Error::missing_field("traceEvents"));
        while let Some(key) = fields.next_key::<String>()? {
            match &*key {
                "traceEvents" => events = Ok(fields.next_value_seed(&mut *self)?),
                "metadata" => self.read_metadata(&fields.next_value()?)?,
                _ => drop(fields.next_value::<IgnoredAny>()?),
            }
        }
        events
    }
}

fn span(duration: Duration) -> Phase {
    Phase::Span { duration, self_time: duration }
}

/// Half of the range is left over, so that no sum of a start and a duration overflows.
fn nanoseconds(microseconds: f64) -> u64 {
    ((microseconds * 1e3).round() as u64).min(u64::MAX / 4)
}

/// Processes, threads and ids may be given by name.
fn number(value: &Value) -> u64 {
    match value {
        Value::Null => 0,
        _ => value.as_u64().unwrap_or_else(|| FxBuildHasher.hash_one(value.to_string())),
    }
}

/// Several of our categories share one of Chrome's, so the event's name has a say.
fn category(names: &str, event: &str) -> Category {
    let is_listed =
        |category: &Category| names.split(',').any(|name| name == category.chrome_name());
    let of_stage = Stage::named(event).map(Stage::category);
    of_stage.into_iter().chain(Category::ALL).find(is_listed).unwrap_or(Category::Other)
}

fn set_self_times(events: &mut [Event]) {
    let is_span = |&index: &usize| matches!(events[index].phase, Phase::Span { .. });
    let mut order = Vec::from_iter((0..events.len()).filter(is_span));
    let thread = |event: &Event| (event.pid, event.tid);
    order.sort_by_key(|&index| {
        let event = &events[index];
        (thread(event), event.start, std::cmp::Reverse(event.end()))
    });
    let mut around: Vec<usize> = Vec::new();
    for index in order {
        let (own, start, end) = (thread(&events[index]), events[index].start, events[index].end());
        while around
            .pop_if(|at| thread(&events[*at]) != own || events[*at].end() <= start)
            .is_some()
        {}
        if let Some(&parent) = around.last() {
            let covered = end.min(events[parent].end()) - start;
            if let Phase::Span { self_time, .. } = &mut events[parent].phase {
                *self_time = self_time.saturating_sub(covered);
            }
        }
        around.push(index);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(json: &str) -> Vec<(String, u128, u128)> {
        let micros = |event: Event| match event.phase {
            Phase::Span { duration, self_time } => {
                Some((event.name.to_string(), duration.as_micros(), self_time.as_micros()))
            }
            _ => None,
        };
        read_chrome_json(json).unwrap().0.into_iter().filter_map(micros).collect()
    }

    #[test]
    fn pairs_become_spans_and_children_are_charged_to_their_parent() {
        let json = r#"[{"ph":"B","name":"a","ts":0,"pid":"p"}, {"ph":"X","name":"b","ts":2,"dur":3,"pid":"p"},
            {"ph":"X","name":"elsewhere","ts":2,"dur":3,"pid":7}, {"ph":"E","ts":10,"pid":"p"},
            {"ph":"P","name":"sample"}, {"ph":"B","name":"cut","ts":8},"#;
        let expected = [("b", 3, 3), ("elsewhere", 3, 3), ("a", 10, 7), ("cut", 2, 2)];
        assert_eq!(spans(json), expected.map(|(name, all, own)| (name.into(), all, own)));
    }

    #[test]
    fn spans_before_zero_stay_apart() {
        let json = r#"[{"ph":"X","name":"a","ts":-100,"dur":50}, {"ph":"X","name":"b","ts":-40,"dur":30}]"#;
        assert_eq!(spans(json), [("a".into(), 50, 50), ("b".into(), 30, 30)]);
    }

    #[test]
    fn what_is_no_trace_is_refused_with_its_cause() {
        for (json, cause) in [
            (r#"{"name": "x"}"#, "traceEvents"),
            (r#"{"traceEvents": [{"ph":"X""#, "EOF"),
            ("[1]", "a trace event"),
            (r#"{"traceEvents":[],"metadata":{"source":"browserlab","format":2}}"#, "format is 2"),
        ] {
            let error = read_chrome_json(json).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
