//! Where more rounds would do most good: at the undecided claim that is cheapest to sample again.

use std::time::Duration;

use crate::experiment::spec::{Claim, MAX_PROCESSES, Spec};
use crate::plan::{CellPlace, Plan};
use crate::results::{self, Outcome, Verdict};

/// A batch of rounds, after which a claim is judged again.
pub(crate) struct NextLook {
    /// The claim's text.
    pub(crate) claim: String,
    /// The cells that it rests on, in the lists that share their rounds.
    pub(crate) blocks: Vec<Vec<CellPlace>>,
    pub(crate) rounds: u32,
    time: Duration,
}

impl NextLook {
    /// `None` if every claim is decided, or if none would gain from `time_left`.
    pub(crate) fn choose(
        plan: &Plan,
        spec: &Spec,
        outcome: &Outcome,
        time_left: Duration,
    ) -> Option<Self> {
        let claims = spec.claims.iter().zip(&outcome.claims);
        let open = claims.filter(|(claim, judged)| is_open(claim, judged));
        let looks = open.filter_map(|(claim, _)| Self::at(claim, plan, spec, time_left));
        looks.min_by_key(|look| look.time)
    }

    fn at(claim: &Claim, plan: &Plan, spec: &Spec, time_left: Duration) -> Option<Self> {
        let is_needed = |&place: &CellPlace| {
            let cell = plan.cell(place);
            claim.ratios().any(|ratio| ratio.uses(&cell.variant.info.name, &cell.params, spec))
        };
        let needed_in = |block| Vec::from_iter(plan.cells_in(block).into_iter().filter(is_needed));
        let mut blocks = Vec::from_iter(plan.blocks.iter().map(needed_in));
        blocks.retain(|places| !places.is_empty());

        let cells = blocks.iter().flatten().map(|&place| plan.cell(place));
        let so_far = cells.clone().map(|cell| cell.processes.len() as u32).min()?;
        let round: Duration = cells.map(|cell| cell.time_spent / cell.processes.len() as u32).sum();
        // Each look widens the intervals a little, so none is taken for less than half as much again.
        let rounds =
            Some(rounds_to_add(so_far, round, time_left)).filter(|rounds| rounds * 2 >= so_far)?;
        Some(Self { claim: claim.text.clone(), blocks, rounds, time: round * so_far })
    }
}

/// As many as there have been `so_far`, or as fit in `time_left`.
pub(crate) fn rounds_to_add(so_far: u32, round: Duration, time_left: Duration) -> u32 {
    let affordable = time_left.div_duration_f64(round) as u32;
    so_far.min(affordable).min(MAX_PROCESSES.saturating_sub(so_far))
}

/// Whether more rounds could decide it, or bring it the precision that it asks for.
fn is_open(claim: &Claim, judged: &results::Claim) -> bool {
    let Some(measured) = judged.measured.filter(|_| judged.varies) else { return false };
    judged.verdict == Verdict::Inconclusive
        || claim.precision.is_some_and(|precision| measured.reach() > precision)
}
