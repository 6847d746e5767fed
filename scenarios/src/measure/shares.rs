//! `functions`: how a profile divides the time among some functions.

use std::time::Duration;

use browserlab_profile::cpu::{Branch, Profile};

use super::Detail;

/// Each share is of the exclusive time of all `names` together. The last is the profiler's own cost.
pub(super) fn of(profile: &Profile, names: &[String]) -> Vec<Detail> {
    let branches = profile.bottom_up(None);
    let time = |name: &str, part: fn(&Branch) -> Duration| -> Duration {
        branches
            .iter()
            .filter(|branch| profile.functions[branch.function as usize].name == name)
            .map(part)
            .sum()
    };
    let whole: Duration = names.iter().map(|name| time(name, |branch| branch.exclusive)).sum();
    let share = |kind, name: &str, part: Duration, whole| {
        Detail::new(kind, name, "%", part.div_duration_f64(whole) * 100.0)
    };
    let shares = names.iter().filter(|_| !whole.is_zero()).flat_map(|name| {
        [
            share("exclusive", name, time(name, |branch| branch.exclusive), whole),
            share("inclusive", name, time(name, |branch| branch.inclusive), whole),
        ]
    });
    shares
        .chain(
            names
                .first()
                .map(|_| share("share", "probes", profile.overhead.running, profile.busy())),
        )
        .collect()
}
