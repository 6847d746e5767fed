//! The warning that the machine was too noisy, which is given only if that left a question open.

use crate::experiment::spec::Spec;
use crate::results::{CONTROL, Outcome, Verdict};
use crate::stats::{self, Estimate};
use crate::{text, units};

/// An interval that reaches less far is undecided because the truth is close to the line.
const NOISY_REACH: f64 = 0.1;

/// An experiment's questions are its claims. Without any, they are whether its variants differ.
pub(super) fn warning(outcome: &Outcome, spec: Option<&Spec>) -> Option<String> {
    let (open, what) = match spec.filter(|spec| !spec.claims.is_empty()) {
        Some(spec) => (undecided_claims(outcome, spec), "claim"),
        None => (undecided_ratios(outcome), "ratio"),
    };
    let mut reaches = Vec::from_iter(open.into_iter().map(Estimate::reach));
    reaches.retain(|reach| *reach > NOISY_REACH && reach.is_finite());
    let subject = match reaches.len() {
        0 => return None,
        1 => format!("one {what}"),
        count => format!("{count} {what}s"),
    };
    Some(format!(
        "This machine is too noisy to decide {subject}: a difference under {} cannot be seen there. Close other programs and run again.",
        text::percent(stats::median(&reaches))
    ))
}

fn undecided_claims(outcome: &Outcome, spec: &Spec) -> Vec<Estimate> {
    let is_timed = |metric: &String| {
        outcome.rows.iter().any(|row| row.metric == *metric && units::is_timed(&row.unit))
    };
    let claims = spec.claims.iter().zip(&outcome.claims).filter(|(claim, judged)| {
        let metric = claim.ratio.metric.as_ref().unwrap_or(&outcome.metric);
        judged.verdict == Verdict::Inconclusive && judged.varies && is_timed(metric)
    });
    claims.filter_map(|(_, judged)| judged.measured).collect()
}

fn undecided_ratios(outcome: &Outcome) -> Vec<Estimate> {
    let ratios = outcome.ratios.iter().filter(|ratio| ratio.of != CONTROL);
    let estimates = ratios.map(|ratio| ratio.estimate);
    estimates.filter(|ratio| ratio.contains(1.0) && units::is_timed(&outcome.unit)).collect()
}
