//! `--fail-if-slower`: a comparison that goes on until it is decided.

use std::fmt;
use std::time::{Duration, Instant};

use browserlab_session::Session;

use super::Comparison;
use crate::analysis::verdict;
use crate::next_look::rounds_to_add;
use crate::plan::Cell;
use crate::results::{CONTROL, Outcome, Verdict};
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

/// What a [`Gate`] says of each variant.
#[derive(Debug)]
pub struct Judgement {
    gate: Gate,
    /// Each with its ratio to the first. There is none if a figure was zero.
    variants: Vec<(String, Option<Estimate>)>,
}

impl Gate {
    /// On the claim that `ratio` is within the allowance.
    fn verdict(self, ratio: Option<Estimate>) -> Verdict {
        verdict(ratio, [None, Some(1.0 + self.allowance / 100.0)])
    }

    fn judge(self, outcome: &Outcome) -> Judgement {
        let mut rows = outcome.headlines().filter(|row| row.variant != CONTROL);
        let first = rows.next().map(|row| &*row.variant);
        let variants = rows.map(|row| (row.variant.clone(), outcome.ratio(row, first)));
        Judgement { gate: self, variants: variants.collect() }
    }
}

impl Judgement {
    fn has(&self, verdict: Verdict) -> bool {
        self.variants.iter().any(|(_, ratio)| self.gate.verdict(*ratio) == verdict)
    }

    /// Whether some variant is slower than allowed.
    pub fn has_failed(&self) -> bool {
        self.has(Verdict::Contradicted)
    }

    /// Whether the time ran out before it passed or failed.
    pub fn is_undecided(&self) -> bool {
        !self.has_failed() && (self.variants.is_empty() || self.has(Verdict::Inconclusive))
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Gate: at most {}% slower", self.gate.allowance)?;
        self.variants.iter().try_for_each(|(name, ratio)| {
            let verdict = match self.gate.verdict(*ratio) {
                Verdict::Reproduced => "kept",
                Verdict::Inconclusive => "UNDECIDED",
                Verdict::Contradicted => "BROKEN",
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

    /// A gate has no other question to spend its time on, so it takes even a small last look.
    fn rounds_for_next_look(&self, time_left: Duration) -> u32 {
        let so_far = self.point.cells[0].processes.len() as u32;
        let cells = self.point.cells.iter().filter(|cell| is_judged(cell));
        let round: Duration = cells.map(|cell| cell.time_spent / so_far).sum();
        rounds_to_add(so_far, round, time_left)
    }
}

/// The control decides nothing, so it sits the further rounds out.
fn is_judged(cell: &Cell) -> bool {
    cell.variant.info.name != CONTROL
}
