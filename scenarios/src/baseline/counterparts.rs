//! Which earlier outcome belongs to which experiment. Two files may give their experiments one id.

use std::path::Path;

use crate::Experiment;
use crate::results::Outcome;

/// For each experiment, the index of its outcome among the `earlier` ones.
///
/// Of those with one id, the two belong together whose paths end most alike, so that a file may move.
pub(super) fn counterparts(
    experiments: &[Experiment],
    earlier: &[Outcome],
) -> Result<Vec<Option<usize>>, String> {
    // The experiments as outcomes, to compare like with like.
    let current = Vec::from_iter(experiments.iter().map(|experiment| Outcome {
        id: experiment.id().into(),
        file: experiment.file_label(),
        ..Outcome::default()
    }));
    let counterpart = |(index, outcome): (usize, &Outcome)| match closest(outcome, earlier)[..] {
        [] => Ok(None),
        [found] => match &closest(&earlier[found], &current)[..] {
            _ if experiments[index].is_namesake_of(earlier[found].file.as_deref()) => Ok(None),
            rivals if !rivals.contains(&index) => Ok(None),
            [_] => Ok(Some(found)),
            _ => Err(ambiguous(outcome)),
        },
        _ => Err(ambiguous(outcome)),
    };
    current.iter().enumerate().map(counterpart).collect()
}

fn ambiguous(outcome: &Outcome) -> String {
    format!(
        "several experiments are called `{}`, and their files do not tell which is which; record it again, or give each an `id`",
        outcome.name()
    )
}

/// The indices of those `candidates` that have the name of `outcome` and the path most like its own.
fn closest(outcome: &Outcome, candidates: &[Outcome]) -> Vec<usize> {
    let namesakes = (0..candidates.len()).filter(|&at| candidates[at].name() == outcome.name());
    let likeness = |&at: &usize| likeness(outcome.file.as_deref(), candidates[at].file.as_deref());
    let best = namesakes.clone().map(|at| likeness(&at)).max();
    namesakes.filter(|at| Some(likeness(at)) == best).collect()
}

/// Whether two paths are the same, and in how many parts their ends are.
fn likeness(one: Option<&str>, other: Option<&str>) -> (bool, usize) {
    let [parts, other_parts] = [one, other].map(|path| Path::new(path.unwrap_or("")).iter().rev());
    (one == other, parts.zip(other_parts).take_while(|(a, b)| a == b).count())
}
