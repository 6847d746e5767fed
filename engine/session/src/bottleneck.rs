//! The stage that holds a page back most, where one can honestly be named.

use std::time::Duration;

use browserlab_protocol::{ClockKind, Config};
use browserlab_trace::{Evidence, Stage};

use crate::{Engine, Recording};

const FRAME: Duration = Duration::from_micros(16_667);
/// A stage that takes under a frame, and under this share of boa's time, is no cost to speak of.
const NEGLIGIBLE_SHARE: f64 = 0.02;

/// The largest stage that is neither boa's nor the lab's own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bottleneck {
    /// Which.
    pub stage: Stage,
    /// What it took.
    pub time: Duration,
    /// Its share of all such stages.
    pub share: f64,
}

impl Recording {
    /// Whether `stage` was the work of boa.
    pub fn is_boa(&self, stage: Stage) -> bool {
        stage.is_boa() && self.engine == Engine::Lab
    }

    /// The time of boa and its collector. V8's would be different, so it is no bottleneck.
    pub fn time_in_boa(&self) -> Duration {
        self.page_stages()
            .iter()
            .filter(|(stage, _)| self.is_boa(**stage))
            .map(|(_, time)| time)
            .sum()
    }

    /// The bottleneck of a page that ran under `config`, or why none is named.
    pub fn bottleneck(&self, config: &Config) -> Result<Bottleneck, String> {
        if let Some(doubt) = self.doubt(config) {
            return Err(doubt);
        }
        let stages = self.page_stages().iter();
        let candidates = stages.filter(|(stage, _)| !self.is_boa(**stage) && !stage.is_overhead());
        let whole: Duration = candidates.clone().map(|(_, time)| time).sum();
        let floor = self.time_in_boa().mul_f64(NEGLIGIBLE_SHARE).min(FRAME);
        match candidates.max_by_key(|(_, time)| **time) {
            Some((&stage, &time)) if time > floor => {
                Ok(Bottleneck { stage, time, share: time.div_duration_f64(whole) })
            }
            _ => Err("apart from script, the page did next to nothing".into()),
        }
    }

    /// Why the times may not be those of the work that the page was meant to do.
    fn doubt(&self, config: &Config) -> Option<String> {
        let untraced = config.untraced_layers().join(" and ");
        Some(if self.uncaught > 0 {
            "the page threw, so it may have left its work undone".into()
        } else if self.advice.missing_apis().next().is_some() {
            "the page missed an API, so it may have done other work than in Chrome".into()
        } else if self.outcome.is_err() {
            "the page was cut short".into()
        } else if config.clock == ClockKind::Virtual {
            "nothing was timed".into()
        } else if !untraced.is_empty() {
            format!("with {untraced} off, that work counts as whatever surrounds it, or as idle")
        } else if matches!(&self.engine, Engine::Chromium { lacks, .. } if lacks.contains(&Evidence::Timeline))
        {
            "the trace lacks the events that tell the stages apart".into()
        } else if self.lost_events > 0 {
            "the times lack the events that were dropped".into()
        } else {
            return None;
        })
    }
}
