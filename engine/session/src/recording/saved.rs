//! A recording from a trace, whichever engine wrote that.

use std::io;

use browserlab_trace::{ChromiumPage, Event, Phase, SavedTrace, Stage, read_chrome_json};

use super::{Engine, Recording};
use crate::{Advice, End, Failure};

impl Recording {
    /// The trace in `json`.
    pub fn from_trace(json: &str) -> io::Result<Self> {
        Ok(Self::from_saved(read_chrome_json(json)?, |_| {}))
    }

    /// `observe` hears of each event that is the page's.
    pub fn from_saved(trace: SavedTrace, mut observe: impl FnMut(&Event)) -> Self {
        let mut recording = Self::new(false);
        match (!trace.is_ours).then(|| ChromiumPage::find(&trace)).flatten() {
            Some(page) => {
                page.events.iter().copied().for_each(observe);
                recording.add_chromium_page(page);
            }
            None => {
                // A file has each span before those inside it, and a running page gives it after them.
                let mut as_they_ended = Vec::from_iter(trace.events.iter().rev());
                as_they_ended
                    .sort_by_key(|event| (event.end(), matches!(event.phase, Phase::AsyncEnd(_))));
                for event in as_they_ended {
                    observe(event);
                    recording.add_to_totals(event);
                }
                let timed = || trace.events.iter().filter(|event| event.phase != Phase::Metadata);
                let ends =
                    timed().map(Event::end).max().zip(timed().map(|event| event.start).min());
                let before_renderer =
                    recording.startup.get(&Stage::BrowserStart).copied().unwrap_or_default();
                recording.wall_time = ends
                    .map(|(last, first)| last - first)
                    .unwrap_or_default()
                    .saturating_sub(before_renderer);
                let is_open_task =
                    |event: &Event| &*event.name == "RunTask" && event.arg("unfinished").is_some();
                if trace.events.iter().any(is_open_task) {
                    recording.outcome = Err(Failure::TraceCutOff);
                }
                recording.engine = if trace.is_ours { Engine::Lab } else { Engine::Unknown };
            }
        }
        Self { events: Some(trace.events), lost_events: trace.dropped, ..recording }
    }

    fn add_chromium_page(&mut self, page: ChromiumPage) {
        self.advice = Advice::for_chromium();
        page.events.iter().for_each(|event| self.count(event));
        page.habits.iter().for_each(|event| self.add_to_habits(event));
        self.outcome = Ok(if page.is_busy { End::StillBusy } else { End::Idle });
        (self.wall_time, self.stages) = (page.duration, page.stages);
        self.engine = Engine::Chromium { url: page.url.map(String::from), lacks: page.lacks };
    }
}
