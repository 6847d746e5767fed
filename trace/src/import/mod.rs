//! Reads Chrome's Trace Event Format, whichever program wrote it.

mod entry;
mod mend;
mod pairs;
mod self_time;

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io::{BufReader, Read};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, mem};

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use self::entry::{Entry, microseconds, number, text};
use self::mend::Mended;
use self::pairs::{Edge, Track};
use crate::chrome_json::FORMAT;
use crate::chromium::Samples;
use crate::event::UNFINISHED;
use crate::events::Definition;
use crate::{Category, Event, Phase, Timestamp, Value};

/// What a file holds.
#[derive(Debug)]
pub struct SavedTrace {
    /// Object snapshots and memory dumps have no place on a timeline, and are left out.
    pub events: Vec<Event>,
    /// How many more are missing: the writer dropped them, or they have no time that can be read.
    pub dropped: u64,
    /// Whether our own engine wrote it.
    pub is_ours: bool,
    /// DevTools can save these along: the URL of a script, and the text of its map.
    pub source_maps: Vec<(String, String)>,
    /// One for each thread whose script was sampled.
    pub(crate) profiles: Vec<Samples>,
}

/// Times in a file may be before zero, and our clock has none such. So they are first counted from
/// here, which leaves room for any sum of a start and a duration.
const ZERO: Duration = Duration::from_nanos(1 << 61);

/// Reads a trace in UTF-8 as it comes, and never holds its whole text.
pub fn read_chrome_json(json: impl Read) -> Result<SavedTrace, serde_json::Error> {
    let mut import = Import::default();
    let mut parser = serde_json::Deserializer::from_reader(BufReader::new(Mended::new(json)));
    match (&mut import).deserialize(&mut parser).and_then(|()| parser.end()) {
        // The format lets a writer that was cut short leave a bare array open.
        Err(error) if error.is_eof() && import.is_bare_array => {}
        result => result?,
    }
    import.pair_spans();
    import.pair_async_spans();

    let Import { mut events, dropped, is_ours, profiles, source_maps, .. } = import;
    let earliest = events.iter().map(|event| event.start - Timestamp(0)).fold(ZERO, Duration::min);
    events.iter_mut().for_each(|event| event.start = event.start.earlier_by(earliest));
    let mut profiles = Vec::from_iter(profiles.into_values());
    profiles.iter_mut().for_each(|samples| samples.finish(ZERO - earliest));
    self_time::set_self_times(&mut events);
    Ok(SavedTrace { events, dropped, is_ours, source_maps, profiles })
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
    source_maps: Vec<(String, String)>,
    /// Whether the events are all of the file, with no object around them.
    is_bare_array: bool,
    is_in_object: bool,
}

impl Import {
    fn add(&mut self, entry: Entry) {
        let (kind, categories) = (text(&entry.ph), text(&entry.cat));
        // An id is unique only within its category.
        let id = || FxBuildHasher.hash_one((&categories, number(&entry.id), number(&entry.id2)));
        let duration = if kind == "X" { microseconds(&entry.dur) } else { Some(0.0) };
        let phase = match &*kind {
            "X" | "B" | "E" => {
                Phase::lasting(Duration::from_nanos(duration.map_or(0, nanoseconds).max(0) as u64))
            }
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
        let start = Timestamp((ZERO.as_nanos() as u64).saturating_add_signed(nanoseconds(time)));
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
            Some(start) => samples.begin((pid, number(&entry.tid) as u32), start),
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
            begin.phase = Phase::lasting(end.start - begin.start);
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
            (self.last.unwrap_or(begin.start), vec![(UNFINISHED.into(), true.into())]);
        Event { start, args, ..begin.clone() }
    }

    fn read_metadata<E: Error>(&mut self, metadata: &Value) -> Result<(), E> {
        self.dropped += metadata["droppedEvents"].as_u64().unwrap_or(0);
        let maps = metadata["sourceMaps"].as_array().into_iter().flatten();
        self.source_maps
            .extend(maps.map(|map| (text(&map["url"]).into(), map["sourceMap"].to_string())));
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
        self.is_bare_array = !self.is_in_object;
        while let Some(entry) = entries.next_element::<Option<Entry>>()? {
            self.add(entry.unwrap_or_default());
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        self.is_in_object = true;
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

fn nanoseconds(microseconds: f64) -> i64 {
    let limit = ZERO.as_nanos() as i64;
    ((microseconds * 1e3).round() as i64).clamp(-limit, limit)
}

/// Several of our categories share one of Chrome's, so the event's name has a say.
fn category(names: &str, event: &str) -> Category {
    let is_listed =
        |category: &Category| names.split(',').any(|name| name == category.chrome_name());
    let usual = Definition::named(event).map(|definition| definition.category);
    usual.into_iter().chain(Category::ALL).find(is_listed).unwrap_or(Category::Other)
}

#[cfg(test)]
mod tests;
