//! Chromium's trace of a page, for counting in.

use browserlab_scenarios::Chromium;
use browserlab_session::{Options, Page, Session};
use serde_json::Value;

const CATEGORIES: &[&str] = &["devtools.timeline", "disabled-by-default-devtools.timeline", "gpu"];

pub(crate) fn session() -> Session {
    Session::new(env!("CARGO_BIN_EXE_browserlab"))
}

pub(crate) struct Traced {
    pub(crate) console: Vec<String>,
    events: Vec<Value>,
    /// The events that began within the runs that the page marked.
    in_runs: Vec<Value>,
    calls: usize,
}

impl Traced {
    pub(crate) fn of(page: &Page, path: &str) -> Self {
        let mut options = Options::default();
        options.config.set("render.path", path).unwrap();
        options.config.gc_expose = true;
        let chromium = Chromium::find().unwrap();
        let (console, mut events) =
            chromium.trace(&session(), page, &options, None, CATEGORIES).unwrap();
        events.sort_by_key(|event| event["ts"].as_u64());
        let (mut in_runs, mut is_in_run, mut calls) = (Vec::new(), false, 0);
        for event in &events {
            match event["args"]["data"]["message"].as_str().filter(|_| event["name"] == "TimeStamp")
            {
                Some("run-start") => is_in_run = true,
                Some(end) => {
                    is_in_run = false;
                    calls += end.trim_start_matches("run-end ").parse::<usize>().unwrap();
                }
                None if is_in_run => in_runs.push(event.clone()),
                None => {}
            }
        }
        assert!(calls > 0, "the page marked no run");
        Self { console, events, in_runs, calls }
    }

    pub(crate) fn named(&self, name: &str) -> Vec<&Value> {
        self.in_runs.iter().filter(|event| event["name"] == name).collect()
    }

    pub(crate) fn per_call(&self, name: &str) -> f64 {
        self.named(name).len() as f64 / self.calls as f64
    }

    pub(crate) fn decodes_on_main_thread(&self) -> usize {
        let stamp = self.events.iter().find(|event| event["name"] == "TimeStamp").unwrap();
        let is_on_main =
            |event: &&&Value| ["pid", "tid"].iter().all(|key| event[key] == stamp[key]);
        self.named("Decode Image").iter().filter(is_on_main).count()
    }

    /// Those of a 2D canvas, as the GPU process sees them.
    pub(crate) fn readbacks(&self) -> usize {
        let names = self.in_runs.iter().filter_map(|event| event["name"].as_str());
        names.filter(|name| name.contains("Decoder") && name.contains("Readback")).count()
    }
}
