//! Reads Chrome's Trace Event Format, whichever program wrote it.

mod entry;
mod mend;
mod pairs;
mod self_time;

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, mem};

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use self::entry::{Entry, microseconds, number, text};
use self::pairs::{Edge, Track};
use crate::chrome_json::FORMAT;
use crate::chromium::Samples;
use crate::{Category, Event, Phase, Stage, Timestamp, Value};

/// What a file holds.
#[derive(Debug)]
pub struct SavedTrace {
    /// Object snapshots and memory dumps have no place on a timeline, and are left out.
    pub events: Vec<Event>,
    /// How many more are missing: the writer dropped them, or they have no time that can be read.
    pub dropped: u64,
    /// Whether our own engine wrote it.
    pub is_ours: bool,
    /// One for each thread whose script was sampled.
    pub(crate) profiles: Vec<Samples>,
}

/// Reads the text of a trace.
pub fn read_chrome_json(json: &str) -> Result<SavedTrace, serde_json::Error> {
    let json = mend::mend(json);
    let mut import = Import::read(&json, 0.0)?;
    // Our clock has no time before zero.
    if import.earliest < 0.0 {
        import = Import::read(&json, -import.earliest)?;
    }
    import.pair_spans();
    import.pair_async_spans();
    self_time::set_self_times(&mut import.events);
    let Import { events, dropped, is_ours, profiles, .. } = import;
    Ok(SavedTrace { events, dropped, is_ours, profiles: profiles.into_values().collect() })
}

#[derive(Default)]
struct Import {
    events: Vec<Event>,
    dropped: u64,
    is_ours: bool,
    /// By process and id.
    profiles: BTreeMap<(u32, u64), Samples>,
    names: FxHashSet<Arc<str>>,
    /// By process and thread.
    threads: BTreeMap<(u32, u32), Track>,
    /// By process, unless the id is global, and id.
    async_tracks: BTreeMap<(Option<u32>, u64), Track>,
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
        let (kind, categories) = (text(&entry.ph), text(&entry.cat));
        // An id is unique only within its category.
        let id = || FxBuildHasher.hash_one((&categories, number(&entry.id), number(&entry.id2)));
        let duration = if kind == "X" { microseconds(&entry.dur) } else { Some(0.0) };
        let phase = match &*kind {
            "X" | "B" | "E" => span(Duration::from_nanos(duration.map_or(0, nanoseconds))),
            "I" | "i" | "R" | "n" => Phase::Instant,
            "s" => Phase::FlowStart(id()),
            "f" => Phase::FlowEnd(id()),
            "b" | "S" => Phase::AsyncBegin(id()),
            "e" | "F" => Phase::AsyncEnd(id()),
            "C" => Phase::Counter,
            "M" => Phase::Metadata,
            "P" => return self.add_samples(&entry),
            _ => return,
        };
        let time = microseconds(&entry.ts).or((kind == "M").then_some(0.0));
        let Some(time) = time.filter(|_| duration.is_some()) else {
            self.dropped += 1;
            return;
        };
        self.earliest = self.earliest.min(time);
        let start = Timestamp(nanoseconds(time + self.shift));
        let (pid, tid) = (number(&entry.pid) as u32, number(&entry.tid) as u32);
        let (name, mut args) = (self.share(&text(&entry.name)), Vec::new());
        self.flatten("", entry.args, &mut args);
        args.shrink_to_fit();
        let category = category(&categories, &name);
        let event = Event { name, category, phase, start, pid, tid, args };
        self.last = self.last.max(Some(event.end()));

        let track = match phase {
            Phase::Span { .. } if kind != "X" => self.threads.entry((pid, tid)).or_default(),
            Phase::AsyncBegin(id) | Phase::AsyncEnd(id) => {
                let process = entry.id2.get("global").is_none().then_some(pid);
                self.async_tracks.entry((process, id)).or_default()
            }
            _ => return self.events.push(event),
        };
        track.push(Edge { is_begin: matches!(&*kind, "B" | "b" | "S"), event });
    }

    /// A `Profile` is on the thread that is sampled. Its chunks come from another.
    fn add_samples(&mut self, entry: &Entry) {
        let (pid, data) = (number(&entry.pid) as u32, &entry.args["data"]);
        let samples = self.profiles.entry((pid, number(&entry.id))).or_default();
        match microseconds(&data["startTime"]) {
            Some(start) => samples.begin((pid, number(&entry.tid) as u32), start + self.shift),
            None => samples.add_chunk(data),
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

    fn pair_spans(&mut self) {
        for (mut begin, end) in
            mem::take(&mut self.threads).into_values().flat_map(Track::into_pairs)
        {
            let end = end.unwrap_or_else(|| self.unfinished_end(&begin));
            begin.phase = span(end.start - begin.start);
            begin.args.extend(end.args);
            self.events.push(begin);
        }
    }

    /// In a file, spans that are nested share an id. Here each gets its own.
    fn pair_async_spans(&mut self) {
        let pairs = mem::take(&mut self.async_tracks).into_values().flat_map(Track::into_pairs);
        for ((begin, end), id) in pairs.zip(1..) {
            let end = end.unwrap_or_else(|| self.unfinished_end(&begin));
            let end = Event {
                phase: Phase::AsyncEnd(id),
                pid: begin.pid,
                name: begin.name.clone(),
                ..end
            };
            self.events.extend([Event { phase: Phase::AsyncBegin(id), ..begin }, end]);
        }
    }

    /// A span that is still open lasts until the trace ends.
    fn unfinished_end(&self, begin: &Event) -> Event {
        let (start, args) =
            (self.last.unwrap_or(begin.start), vec![("unfinished".into(), true.into())]);
        Event { start, args, ..begin.clone() }
    }

    fn read_metadata<E: Error>(&mut self, metadata: &Value) -> Result<(), E> {
        self.dropped += metadata["droppedEvents"].as_u64().unwrap_or(0);
        self.is_ours = metadata["source"] == "browserlab";
        match metadata["format"].as_u64().filter(|_| self.is_ours) {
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
        while let Some(entry) = entries.next_element::<Option<Entry>>()? {
            self.add(entry.unwrap_or_default());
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

/// Several of our categories share one of Chrome's, so the event's name has a say.
fn category(names: &str, event: &str) -> Category {
    let is_listed =
        |category: &Category| names.split(',').any(|name| name == category.chrome_name());
    let usual = match event {
        "DecodeDocument" | "DecodeFont" => Some(Category::Loading),
        "ReshapeImage" => Some(Category::Raster),
        "StartGpuProcess" => Some(Category::Startup),
        _ => Stage::named(event).map(Stage::category),
    };
    usual.into_iter().chain(Category::ALL).find(is_listed).unwrap_or(Category::Other)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn spans(json: &str) -> Vec<(String, u128, u128)> {
        let micros = |event: Event| match event.phase {
            Phase::Span { duration, self_time } => {
                Some((event.name.to_string(), duration.as_micros(), self_time.as_micros()))
            }
            _ => None,
        };
        read_chrome_json(json).unwrap().events.into_iter().filter_map(micros).collect()
    }

    #[test]
    fn pairs_become_spans_and_children_are_charged_to_their_parent() {
        let json = r#"[{"ph":"B","name":"a","ts":0,"pid":"p"}, {"ph":"X","name":"b","ts":2,"dur":3,"pid":"p"},
            {"ph":"X","name":"elsewhere","ts":2,"dur":3,"pid":7}, {"ph":"E","ts":10,"pid":"p"},
            {"ph":"P","name":"sample"}, {"ph":"B","name":"cut","ts":8},"#;
        let expected = [("b", 3, 3), ("elsewhere", 3, 3), ("cut", 2, 2), ("a", 10, 7)];
        assert_eq!(spans(json), expected.map(|(name, all, own)| (name.into(), all, own)));
    }

    #[test]
    fn pairs_in_any_order_give_the_same_spans() {
        let mut edges = [("a", 0, 10), ("b", 0, 4), ("c", 4, 10), ("a", 5, 7), ("d", 10, 12)]
            .map(|(name, begin, end)| [("B", name, begin), ("E", name, end)])
            .concat();
        let expected = [("a", 2, 2), ("a", 10, 0), ("b", 4, 4), ("c", 6, 4), ("d", 2, 2)];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            random.shuffle(&mut edges);
            let entries =
                edges.iter().map(|(ph, name, ts)| json!({ "ph": ph, "name": name, "ts": ts }));
            let mut found = spans(&Value::from_iter(entries).to_string());
            found.sort();
            assert_eq!(
                found,
                expected.map(|(name, all, own)| (name.into(), all, own)),
                "{edges:?}"
            );
        }
    }

    #[test]
    fn ends_with_no_name_are_sorted_too() {
        let json = r#"[{"ph":"B","name":"second","ts":4}, {"ph":"B","name":"brief","ts":6}, {"ph":"E","ts":6},
            {"ph":"E","ts":10}, {"ph":"B","name":"first","ts":0}, {"ph":"E","ts":4}]"#;
        let expected = [("first", 4, 4), ("second", 6, 6), ("brief", 0, 0)];
        assert_eq!(spans(json), expected.map(|(name, all, own)| (name.into(), all, own)));
    }

    #[test]
    fn async_spans_that_share_an_id_are_all_kept() {
        let edges = [
            ("b", "outer", 0),
            ("b", "inner", 1),
            ("b", "inner", 2),
            ("e", "inner", 3),
            ("b", "late", 4),
            ("e", "inner", 5),
            ("e", "outer", 6),
            ("e", "late", 7),
            ("b", "cut", 7),
            ("n", "", 9),
        ];
        let entries =
            edges.map(|(ph, name, ts)| json!({ "ph": ph, "name": name, "ts": ts, "id": "0x1" }));
        let events = read_chrome_json(&json!(entries).to_string()).unwrap().events;
        let find = |phase| events.iter().find(|event| event.phase == phase).unwrap();
        let found = [1, 2, 3, 4, 5].map(|id| {
            let (begin, end) = (find(Phase::AsyncBegin(id)), find(Phase::AsyncEnd(id)));
            (&*begin.name, (end.start - begin.start).as_micros())
        });
        assert_eq!(found, [("outer", 6), ("inner", 4), ("inner", 1), ("late", 3), ("cut", 2)]);
    }

    #[test]
    fn an_odd_field_costs_one_event_at_most() {
        let json = r#"{"traceEvents": [null, {"ph":"X","name":7,"cat":["a"],"ts":" 1.5","dur":"2","pid":"1"},
            {"ph":"X","name":"\ud83d \ude00 \ud83d\ude00 \\ud83d NaN,]","ts":2,"dur":1,"pid":1,"args":{"a":NaN,"b":-Infinity,}},
            {"ph":"X","name":"twice","name":"a	tab","ts":10,"dur":0,"tid":1.0,"args":"none"}, {"ph":"X","name":"no length","ts":1,"dur":NaN},
            {"ph":"X","name":"no time","ts":"soon"}, ]}"#;
        let expected =
            [("7", 2, 1), ("\u{fffd} \u{fffd} 😀 \\ud83d NaN,]", 1, 1), ("a\ttab", 0, 0)];
        assert_eq!(spans(json), expected.map(|(name, all, own)| (name.into(), all, own)));
        assert_eq!(read_chrome_json(json).unwrap().dropped, 2);
        assert_eq!(read_chrome_json(json).unwrap().events[2].tid, 1);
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
