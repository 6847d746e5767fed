//! The stage that holds a page back most.

use std::time::Duration;

use browserlab_trace::Stage;

use crate::{FRAME, Summary};

/// A stage that takes under a frame, and under this share of what is set aside, is no cost to speak of.
const NEGLIGIBLE_SHARE: f64 = 0.02;

/// The largest stage of a page's own work.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bottleneck {
    /// Which.
    pub stage: Stage,
    /// What it took.
    pub time: Duration,
    /// Its share of all such stages.
    pub share: f64,
}

impl Summary {
    /// The time of those of the page's stages that `counts`.
    pub fn time_in(&self, counts: impl Fn(Stage) -> bool) -> Duration {
        self.page_stages().iter().filter(|(stage, _)| counts(**stage)).map(|(_, time)| time).sum()
    }

    /// `None` if all stages are negligible, but for those that the caller `sets_aside`.
    pub fn bottleneck(&self, sets_aside: impl Fn(Stage) -> bool) -> Option<Bottleneck> {
        let is_candidate = |stage: Stage| !sets_aside(stage) && !stage.is_overhead();
        let candidates = self.page_stages().iter().filter(|(stage, _)| is_candidate(**stage));
        let (&stage, &time) = candidates.max_by_key(|(_, time)| **time)?;
        let floor = self.time_in(&sets_aside).mul_f64(NEGLIGIBLE_SHARE).min(FRAME);
        let share = time.div_duration_f64(self.time_in(is_candidate));
        (time > floor).then_some(Bottleneck { stage, time, share })
    }
}
