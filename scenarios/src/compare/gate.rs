//! `--fail-if-slower`: a comparison that goes on until it is decided.

use std::fmt;
use std::time::{Duration, Instant};

use browserlab_session::Session;

use super::Comparison;
use crate::experiment::spec::MAX_PROCESSES;
use crate::plan::Cell;
use crate::results::{CONTROL, Outcome};
use crate::stats::Estimate;
use crate::{Error, Progress, Results, text};

/// How much slower than the first variant any other may be.
#[derive(Debug, Clone, Copy)]
pub struct Gate {
    /// In per cent.
    pub allowance: f64,
    /// When this much time has passed since the comparison began, no further round does.
    pub time_limit: Duration,
}

/// Where the interval of a ratio lies. The later ones outweigh the earlier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Within,
    Across,
    Beyond,
}

/// What a [`Gate`] says of each variant.
#[derive(Debug)]
pub struct Judgement {
    gate: Gate,
    /// Each with its ratio to the first. There is none if a figure was zero.
    variants: Vec<(String, Option<Estimate>)>,
}

impl Gate {
    fn side_of(self, ratio: Option<Estimate>) -> Side {
        let most = 1.0 + self.allowance / 100.0;
        match ratio.map(|ratio| ratio.ci95) {
            Some([_, high]) if high <= most => Side::Within,
            Some([low, _]) if low > most => Side::Beyond,
            _ => Side::Across,
        }
    }

    fn judge(self, outcome: &Outcome) -> Judgement {
        let mut rows = outcome.headlines().filter(|row| row.variant != CONTROL);
        let first = rows.next().map(|row| &*row.variant);
        let variants = rows.map(|row| (row.variant.clone(), outcome.ratio(row, first)));
        Judgement { gate: self, variants: variants.collect() }
    }
}

impl Judgement {
    fn side(&self) -> Side {
        let sides = self.variants.iter().map(|(_, ratio)| self.gate.side_of(*ratio));
        sides.max().unwrap_or(Side::Across)
    }

    /// Whether some variant is slower than allowed.
    pub fn has_failed(&self) -> bool {
        self.side() == Side::Beyond
    }

    /// Whether the time ran out before it passed or failed.
    pub fn is_undecided(&self) -> bool {
        self.side() == Side::Across
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Gate: at most {}% slower", self.gate.allowance)?;
        self.variants.iter().try_for_each(|(name, ratio)| {
            let verdict = match self.gate.side_of(*ratio) {
                Side::Within => "kept",
                Side::Across => "UNDECIDED",
                Side::Beyond => "BROKEN",
            };
            write!(f, "\n  {verdict:<11}`{name}` ")?;
            match ratio {
                Some(Estimate { value, ci95 }) => {
                    let (ratio, interval) = (text::number(*value), text::interval(*ci95));
                    write!(f, "takes {ratio} times as long (95% interval {interval})")
                }
                None => write!(f, "has no ratio, because a figure was zero"),
            }
        })
    }
}

impl Comparison {
    /// As [`run`](Self::run), and then in further batches of rounds while `gate` is undecided.
    pub fn run_until_decided(
        &mut self,
        session: &Session,
        processes: u32,
        gate: Gate,
        results: &mut Results,
        mut report: impl FnMut(Progress),
    ) -> Result<Judgement, Error> {
        let (started, slot) = (Instant::now(), results.experiments.len());
        let time_left = || gate.time_limit.saturating_sub(started.elapsed());
        self.run(session, processes, results, &mut report)?;
        loop {
            self.require_equal_work()?;
            let judgement = gate.judge(&results.experiments[slot]);
            let rounds = self.rounds_for_next_look(time_left());
            if !judgement.is_undecided() || rounds == 0 {
                return Ok(judgement);
            }
            report(Progress::Deciding(&self.title));
            self.looks += 1;
            let mut rounds = (0..rounds).take_while(|_| !time_left().is_zero());
            let ran = rounds.try_for_each(|_| self.run_round(session, is_judged, &mut |_| {}));
            results.experiments[slot] = self.outcome(&results.machine);
            results.complete = ran.is_ok();
            ran?;
            report(Progress::Checkpoint(results));
        }
    }

    /// A gate must not pass because some of the work was never counted.
    fn require_equal_work(&self) -> Result<(), Error> {
        let first = &self.point.cells[0].processes;
        for Cell { variant, processes, .. } in &self.point.cells {
            // What fails in the first page too is the same on both sides. What fails at times is chance.
            let is_its_fault = |path: &&String| {
                processes.iter().all(|own| own.failed_loads.contains(*path))
                    && first.iter().all(|other| !other.failed_loads.contains(*path))
            };
            let missing =
                processes.iter().flat_map(|process| &process.failed_loads).find(is_its_fault);
            let gap = processes.iter().find_map(|process| process.gap).map(String::from);
            if let Some(gap) = gap.or(missing.map(|path| format!("{path} fails to load"))) {
                let name = &variant.info.name;
                return Err(Error::Measurement(format!("{name} cannot be judged: {gap}")));
            }
        }
        Ok(())
    }

    /// Each look widens the intervals a little. So it doubles the evidence if there is time, and
    /// is not taken for less than half as much again.
    fn rounds_for_next_look(&self, time_left: Duration) -> u32 {
        let so_far = self.point.cells[0].processes.len() as u32;
        let cells = self.point.cells.iter().filter(|cell| is_judged(cell));
        let round: Duration = cells.map(|cell| cell.time_spent / so_far).sum();
        let affordable = time_left.div_duration_f64(round) as u32;
        let rounds = so_far.min(affordable).min(MAX_PROCESSES.saturating_sub(so_far));
        if rounds * 2 >= so_far { rounds } else { 0 }
    }
}

/// The control decides nothing, so it sits the further rounds out.
fn is_judged(cell: &Cell) -> bool {
    cell.variant.info.name != CONTROL
}
