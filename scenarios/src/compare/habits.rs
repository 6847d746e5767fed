//! The findings that one version of a page has and another has not.

use std::collections::BTreeSet;

use browserlab_findings::{Finding, Habit};

/// A count that has changed by less than this share is left unsaid. That of frames varies by itself.
const NOTABLE_CHANGE: f64 = 0.2;

/// A sentence for each kind of finding in which a version differs from the first. An edit moves
/// lines, so findings are matched by their kind alone.
pub(super) fn changes(versions: &[(&str, Vec<Finding>)]) -> Vec<String> {
    let Some(((first, before), others)) = versions.split_first() else { return Vec::new() };
    let mut sentences = Vec::new();
    for (name, after) in others {
        for habit in BTreeSet::from_iter(before.iter().chain(after).map(|finding| finding.habit)) {
            sentences.extend(match (dearest(before, habit), dearest(after, habit)) {
                (Some((gone, _)), None) => {
                    Some(format!("`{name}` no longer has this finding of `{first}`: {gone}"))
                }
                (None, Some((new, _))) => Some(format!("`{name}` has a new finding: {new}")),
                (Some((_, was)), Some((still, is)))
                    if is.abs_diff(was) as f64 > was as f64 * NOTABLE_CHANGE =>
                {
                    Some(format!(
                        "`{name}` has a finding {is} times, and `{first}` {was} times: {still}"
                    ))
                }
                _ => None,
            });
        }
    }
    sentences
}

/// The dearest finding of `habit` in words, and the count of all.
fn dearest(findings: &[Finding], habit: Habit) -> Option<(String, u64)> {
    let of_habit = || findings.iter().filter(|finding| finding.habit == habit);
    Some((of_habit().next()?.to_string(), of_habit().map(|finding| finding.count).sum()))
}
