//! Finds costly habits in Chromium's tasks, and states each as the event that our engine traces for it.

use std::collections::BTreeMap;
use std::time::Duration;

use percent_encoding::percent_decode_str;

use super::samples::{Function, Place, Sample, Samples, small};
use super::stages::Slice;
use crate::{Category, Event, Stage, Value};

/// A task is long from here on: <https://w3c.github.io/longtasks/>
const LONG_TASK: Duration = Duration::from_millis(50);
/// A function is named if it has this share of a long task's script.
const HOT_SHARE: f64 = 0.1;
const MAX_HOT_FUNCTIONS: usize = 3;

/// What a trace needs for some of the findings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// Script, layout and paint.
    Timeline,
    /// Tasks and decodes.
    Tasks,
    /// Readbacks.
    Gpu,
    /// Lines and functions.
    Samples,
}

impl Evidence {
    /// The category that Chromium has to record for it.
    pub fn category(self) -> &'static str {
        match self {
            Self::Timeline => "devtools.timeline",
            Self::Tasks => "disabled-by-default-devtools.timeline",
            Self::Gpu => "gpu",
            Self::Samples => "disabled-by-default-v8.cpu_profiler",
        }
    }

    /// What cannot be found without it.
    pub fn needed_for(self) -> &'static str {
        match self {
            Self::Timeline => "forced layout or long script",
            Self::Tasks => "decodes",
            Self::Gpu => "readbacks",
            Self::Samples => "the lines of readbacks, decodes and long script",
        }
    }

    /// Some process of a browser has events of each category that is on.
    pub(super) fn lacking_in(events: &[Event], samples: Option<&Samples>) -> Vec<Self> {
        let has = |evidence: &Self| match evidence {
            Self::Samples => samples.is_some(),
            _ => events.iter().any(|event| event.category.chrome_name() == evidence.category()),
        };
        [Self::Timeline, Self::Tasks, Self::Gpu, Self::Samples]
            .into_iter()
            .filter(|evidence| !has(evidence))
            .collect()
    }
}

/// `url` is the page's.
pub(super) fn habits(slices: &[Slice], samples: Option<&Samples>, url: Option<&str>) -> Vec<Event> {
    let mut finder = Finder { samples, url: url.unwrap_or_default(), found: Vec::new() };
    for task in slices.chunk_by(|_, next| next.depth > 0) {
        task.iter().for_each(|slice| finder.look_at(slice));
        finder.look_for_long_script(task);
        finder.add(task[0].event, "RunTask", Vec::new());
    }
    finder.found
}

struct Finder<'a> {
    samples: Option<&'a Samples>,
    url: &'a str,
    found: Vec<Event>,
}

impl<'a> Finder<'a> {
    fn look_at(&mut self, &Slice { event, is_in_script, .. }: &Slice<'a>) {
        let caller = |key| (key, self.caller_of(event).into());
        let (name, args) = match &*event.name {
            "RasterImplementation::ReadbackImagePixels" => {
                ("ReadForExport", vec![caller("calledBy")])
            }
            "GLES2::ReadPixels" => {
                ("WebGLStall", vec![caller("calledBy"), ("call", "readPixels".into())])
            }
            "Layout" if is_in_script => ("Layout", vec![caller("forcedBy")]),
            // The trace does not say which image it is.
            "Decode Image" => ("BlockedByDecode", vec![caller("calledBy")]),
            _ => return,
        };
        self.add(event, name, args);
    }

    fn look_for_long_script(&mut self, task: &[Slice<'a>]) {
        let in_script =
            task.iter().filter(|slice| slice.stage == Stage::Script).map(Slice::self_time);
        let time = in_script.fold(Duration::ZERO, Duration::saturating_add);
        if time < LONG_TASK {
            return;
        }
        let functions =
            self.samples.map(|samples| hottest_functions(task, samples)).unwrap_or_default();
        let name = |function: &Function| {
            if function.name.is_empty() { "(anonymous)" } else { function.name }.to_owned()
        };
        let args = vec![
            ("calledBy", self.spell(functions.first().map(|function| function.place)).into()),
            ("functions", Vec::from_iter(functions.iter().map(name)).join(", ").into()),
            ("microseconds", (time.as_micros() as u64).into()),
        ];
        self.add(task[0].event, "LongScript", args);
    }

    fn add(&mut self, during: &Event, name: &str, args: Vec<(&str, Value)>) {
        let Event { phase, start, pid, tid, .. } = *during;
        let args = args.into_iter().map(|(key, value)| (key.into(), value)).collect();
        self.found.push(Event {
            name: name.into(),
            category: Category::Other,
            phase,
            start,
            pid,
            tid,
            args,
        });
    }

    /// The top of its stack if it has one, or else where most of the samples during it were.
    fn caller_of(&self, event: &'a Event) -> String {
        let on_stack = event.arg("beginData.stackTrace").and_then(|stack| {
            let [line, column] =
                ["lineNumber", "columnNumber"].map(|key| small(&stack[0][key]).unwrap_or(0));
            Some(Place { url: stack[0]["url"].as_str()?, line, column })
        });
        self.spell(on_stack.or_else(|| {
            let samples = self.samples?;
            let places = samples
                .during(event.start..event.end())
                .iter()
                .filter_map(|sample| samples.place_of(sample));
            by_frequency(places).first().map(|&(place, _)| place)
        }))
    }

    /// As `file:line:column`. A file of the page's own origin is named by its path.
    fn spell(&self, place: Option<Place>) -> String {
        let Some(Place { url, line, column }) = place.filter(|place| !place.url.is_empty()) else {
            return String::new();
        };
        let origin = self.url.match_indices('/').nth(2).map(|(slash, _)| &self.url[..=slash]);
        let path = origin
            .and_then(|origin| url.strip_prefix(origin))
            .and_then(|rest| rest.split(['?', '#']).next());
        let file = percent_decode_str(path.filter(|path| !path.is_empty()).unwrap_or(url))
            .decode_utf8_lossy();
        let numbers = [line, column].into_iter().take_while(|&number| number > 0);
        numbers.fold(file.into(), |text, number| format!("{text}:{number}"))
    }
}

/// The functions that ran most in `task`, apart from the layouts, waits and the like that they caused.
fn hottest_functions<'a>(task: &[Slice], samples: &'a Samples) -> Vec<Function<'a>> {
    let (mut in_script, mut from) = (Vec::<&Sample>::new(), task[0].event.start);
    for Slice { event, .. } in
        task.iter().filter(|slice| slice.is_in_script && slice.stage != Stage::Script)
    {
        in_script.extend(samples.during(from..event.start));
        from = from.max(event.end());
    }
    in_script.extend(samples.during(from..task[0].event.end()));

    let counts = by_frequency(in_script.iter().filter_map(|sample| samples.function_of(sample)));
    let is_hot =
        |&(_, count): &(Function, usize)| count as f64 >= HOT_SHARE * in_script.len() as f64;
    let hot = counts.iter().copied().take_while(is_hot).count().clamp(1, MAX_HOT_FUNCTIONS);
    counts.into_iter().take(hot).map(|(function, _)| function).collect()
}

/// Each of `items` once, with how often it came. The commonest is first.
fn by_frequency<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}
