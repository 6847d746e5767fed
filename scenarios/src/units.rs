//! What a unit says about the figures that have it.

const TIMES: [&str; 6] = ["ns", "µs", "μs", "us", "ms", "s"];
const SIZES: [&str; 9] = ["B", "bytes", "kB", "KB", "MB", "GB", "KiB", "MiB", "GiB"];

pub(crate) fn is_time(unit: &str) -> bool {
    TIMES.contains(&unit)
}

/// Whether a busy machine changes such a figure. It does a time or a rate, but not a count.
pub(crate) fn is_timed(unit: &str) -> bool {
    is_time(unit) || ["fps", "Hz"].contains(&unit) || unit.split('/').any(is_time)
}

/// Whether less of it is plainly better. That goes for `ms/frame` too, but not for `MB/s`.
pub(crate) fn is_cost(unit: &str) -> bool {
    let (amount, per) = unit.split_once('/').unwrap_or((unit, ""));
    is_time(amount) || (SIZES.contains(&amount) && !is_time(per))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_is_timed_but_is_no_cost() {
        let units = ["ms", "ms/frame", "MB", "MB/s", "fps", "evictions"];
        assert_eq!(units.map(is_cost), [true, true, true, false, false, false]);
        assert_eq!(units.map(is_timed), [true, true, false, true, true, false]);
    }
}
