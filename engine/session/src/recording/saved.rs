//! A recording from a trace, whichever engine wrote that.

use std::io;

use browserlab_protocol::{Config, RenderPath};
use browserlab_trace::events::{Composite, RunTask, SourceMapped};
use browserlab_trace::{ChromiumPage, Event, Phase, SavedTrace, Stage, read_chrome_json};

use super::{Engine, Recording};
use crate::{End, Failure, Page, SourceMaps};

impl Recording {
    /// The trace in `json`.
    pub fn from_trace(json: &str) -> io::Result<Self> {
        Ok(Self::from_saved(read_chrome_json(json.as_bytes())?, |_| {}))
    }

    /// `observe` hears of each event that is the page's.
    pub fn from_saved(trace: SavedTrace, mut observe: impl FnMut(&Event)) -> Self {
        let mut recording = Self::new(false);
        match (!trace.is_ours).then(|| ChromiumPage::find(&trace)).flatten() {
            Some(page) => {
                page.events.iter().copied().for_each(observe);
                recording.add_chromium_page(page);
                let mapped =
                    trace.events.iter().filter(|event| SourceMapped::read(event).is_some());
                mapped.for_each(|event| recording.summary.add_evidence(event));
            }
            None => {
                // A file has each span before those inside it, and a running page gives it after them.
                let mut as_they_ended = Vec::from_iter(trace.events.iter().rev());
                as_they_ended
                    .sort_by_key(|event| (event.end(), matches!(event.phase, Phase::AsyncEnd(_))));
                for event in as_they_ended {
                    observe(event);
                    recording.summary.add(event);
                }
                let timed = || trace.events.iter().filter(|event| event.phase != Phase::Metadata);
                let ends =
                    timed().map(Event::end).max().zip(timed().map(|event| event.start).min());
                let before_renderer = recording
                    .summary
                    .startup
                    .get(&Stage::BrowserStart)
                    .copied()
                    .unwrap_or_default();
                recording.wall_time = ends
                    .map(|(last, first)| last - first)
                    .unwrap_or_default()
                    .saturating_sub(before_renderer);
                let is_open_task =
                    |event: &Event| RunTask::read(event).is_some() && event.is_unfinished();
                if trace.events.iter().any(is_open_task) {
                    recording.outcome = Err(Failure::TraceCutOff);
                }
                recording.engine = if trace.is_ours { Engine::Lab } else { Engine::Unknown };
            }
        }
        Self { events: Some(trace.events), lost_events: trace.dropped, ..recording }
    }

    /// A trace does not keep the settings that it was made under. These are the defaults, on the path that it shows.
    pub fn likely_config(&self) -> Config {
        let has_layers =
            self.engine != Engine::Lab || self.summary.spans.contains_key(Composite::NAME);
        let render_path = if has_layers { RenderPath::Hardware } else { RenderPath::Software };
        Config { render_path, ..Config::default() }
    }

    /// Follows the `maps` that came with its trace, and those among the files of `root`. Gives why any could not be followed.
    pub fn follow_maps(&mut self, maps: &[(String, String)], mut root: &Page) -> Vec<String> {
        let url =
            if let Engine::Chromium(facts) = &self.engine { facts.url.as_deref() } else { None };
        let mut all = SourceMaps::new(url.unwrap_or_default());
        maps.iter().for_each(|(script, json)| all.add(script, json));
        all.follow(self.places(), &mut root)
            .iter()
            .for_each(|event| self.summary.add_evidence(event));
        all.take_faults()
    }

    fn add_chromium_page(&mut self, page: ChromiumPage) {
        page.events.iter().for_each(|event| self.summary.add_span(event));
        page.translated.iter().for_each(|event| self.summary.add_evidence(event));
        // Its compositor draws frames of its own, which no habit is to be counted against.
        (self.summary.frames_drawn, self.summary.frames_dropped) =
            (page.frames_drawn, page.frames_dropped);
        self.outcome = Ok(if page.is_busy { End::StillBusy } else { End::Idle });
        (self.wall_time, self.summary.stages) = (page.duration, page.stages);
        self.engine = Engine::Chromium(page.facts);
    }
}
