//! The findings that one version of a page has and another has not.

use std::collections::BTreeSet;
use std::time::Duration;

use browserlab_findings::{Finding, Habit, Total};

use crate::measure::milliseconds;
use crate::text;

/// A count that has changed by less than this share is left unsaid. That of frames varies by itself.
const NOTABLE_CHANGE: f64 = 0.2;
/// A cost is from one load, so it has to double, and to change by this much.
const NOTABLE_TIME: Duration = Duration::from_millis(50);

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
                (Some((_, was)), Some((still, is))) if is.count.abs_diff(was.count) as f64 > was.count as f64 * NOTABLE_CHANGE => {
                    Some(format!("`{name}` has a finding {} times, and `{first}` {} times: {still}", is.count, was.count))
                }
                (Some((_, was)), Some((still, is))) if is.time.abs_diff(was.time) > is.time.min(was.time).max(NOTABLE_TIME) => {
                    let [is, was] = [is, was].map(|total| text::number(milliseconds(total.time)));
                    Some(format!("In one load each, a finding cost `{name}` {is} ms and `{first}` {was} ms: {still}"))
                }
                _ => None,
            });
        }
    }
    sentences
}

/// The dearest finding of `habit` in words, and the total of all.
fn dearest(findings: &[Finding], habit: Habit) -> Option<(String, Total)> {
    let of_habit = || findings.iter().filter(|finding| finding.habit == habit);
    let (count, time) = (
        of_habit().map(|finding| finding.count).sum(),
        of_habit().map(|finding| finding.time).sum(),
    );
    Some((of_habit().next()?.to_string(), Total { count, time }))
}
