//! Which stages differ between a variant and its baseline.

use browserlab_trace::Stage;

use crate::results::{CONTROL, Outcome, Row, stage_metric};
use crate::stats::{Estimate, paired};

/// `of` minus `to`, for two rows of one metric at one point.
///
/// Among twenty stages, one would seem to differ by chance. So their intervals are widened until
/// they hold all together, for every variant.
pub(super) fn difference(outcome: &Outcome, of: &Row, to: &Row) -> Option<Estimate> {
    let is_stage = |row: &Row| row.metric.starts_with("stage.");
    let is_compared = |row: &&Row| {
        let has_baseline = outcome.variant(&row.variant).is_some_and(|one| one.baseline.is_some());
        is_stage(row) && row.params == of.params && has_baseline && row.variant != CONTROL
    };
    let comparisons =
        if is_stage(of) { outcome.rows.iter().filter(is_compared).count() } else { 1 };
    paired::sum(&[of.term(1.0), to.term(-1.0)], comparisons)
}

/// The stages in which `row` clearly differs from `baseline`, with the milliseconds that it takes more.
pub(super) fn clear_changes(outcome: &Outcome, row: &Row, baseline: &Row) -> Vec<(Stage, f64)> {
    let change = |(stage, own): (Stage, &Row)| {
        let other = outcome.row(&baseline.params, &baseline.variant, &stage_metric(stage))?;
        let difference = difference(outcome, own, other)?;
        // A stage that one side always has and the other never is a difference, however it varies.
        let is_only_in = |a: &Row, b: &Row| {
            a.samples.iter().all(|time| *time > 0.0) && b.samples.iter().all(|time| *time == 0.0)
        };
        let is_clear =
            !difference.contains(0.0) || is_only_in(own, other) || is_only_in(other, own);
        is_clear.then_some((stage, difference.value))
    };
    outcome.stages(row).into_iter().filter_map(change).collect()
}
