//! Estimates and their intervals.
//!
//! The unit of evidence is a process. Calls within one process share its memory layout, its
//! threads' placement and its moment, so a thousand of them say little about the next launch.
//!
//! `paired.rs` compares processes that ran in the same round. `interval.rs` has the arithmetic.

mod interval;
pub(crate) mod paired;

use serde::{Deserialize, Serialize};

use self::interval::Centre;
pub(crate) use self::interval::ErrorRate;

/// Fewer processes than this give no interval, and so no row.
pub(crate) const MIN_PROCESSES: usize = 3;

/// A figure with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// The ends of its interval.
    pub ci95: [f64; 2],
}

impl Estimate {
    /// Whether `value` is in the interval.
    pub fn contains(self, value: f64) -> bool {
        (self.ci95[0]..=self.ci95[1]).contains(&value)
    }

    /// How far the interval reaches above the figure, as a share of it.
    pub(crate) fn reach(self) -> f64 {
        self.ci95[1] / self.value - 1.0
    }

    /// From logarithms back to figures. The rounding keeps a ratio of exactly 3 from becoming
    /// 3.0000000000000004, which would contradict a claim of at most 3.
    fn exp(self) -> Self {
        let exp = |logarithm: f64| format!("{:.11e}", logarithm.exp()).parse().unwrap_or(f64::NAN);
        Self { value: exp(self.value), ci95: self.ci95.map(exp) }
    }
}

/// The median of at least one value.
pub(crate) fn median(values: &[f64]) -> f64 {
    median_in_place(&mut values.to_vec())
}

fn median_in_place(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// `None` unless every sample is positive.
fn logarithms(samples: &[f64]) -> Option<Vec<f64>> {
    samples.iter().map(|sample| Some(sample.ln()).filter(|log| log.is_finite())).collect()
}

/// The median of a time or a size. Those vary by a factor more than by an amount, so the interval
/// is found among their logarithms where it can be. It never goes below zero.
pub(crate) fn of_median(samples: &[f64], rate: ErrorRate) -> Estimate {
    let value = median(samples);
    let ci95 = match logarithms(samples) {
        Some(logarithms) => {
            let factor = interval::margin(&[Centre::median(&logarithms)], rate).exp();
            [value / factor, value * factor]
        }
        None => {
            let margin = interval::margin(&[Centre::median(samples)], rate);
            [(value - margin).max(0.0), value + margin]
        }
    };
    Estimate { value, ci95 }
}

/// `of` minus `to`, for processes that did not run together. `None` if there are too few.
pub(crate) fn difference(of: &[f64], to: &[f64], rate: ErrorRate) -> Option<Estimate> {
    let negated = Vec::from_iter(to.iter().map(|sample| -sample));
    interval::of_sum(&[of.to_vec(), negated], rate)
}

/// `of` over `to` in the same way. Every sample must be positive.
pub(crate) fn ratio(of: &[f64], to: &[f64], rate: ErrorRate) -> Option<Estimate> {
    Some(difference(&logarithms(of)?, &logarithms(to)?, rate)?.exp())
}

/// Roughly a standard normal number.
#[cfg(test)]
pub(crate) fn normal(random: &mut fastrand::Rng) -> f64 {
    (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: ErrorRate = ErrorRate::USUAL;

    #[test]
    fn intervals_cover_the_truth_about_nineteen_times_in_twenty() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut around = |centre: f64, count| -> Vec<f64> {
            (0..count).map(|_| centre * (0.05 * normal(&mut random)).exp()).collect()
        };
        for processes in [3, 7] {
            let medians =
                (0..400).filter(|_| of_median(&around(2.0, processes), RATE).contains(2.0)).count();
            let mut ratio = || ratio(&around(3.0, processes), &around(2.0, processes), RATE);
            let ratios = (0..400).filter(|_| ratio().unwrap().contains(1.5)).count();
            assert!(
                (368..=398).contains(&medians) && (368..=398).contains(&ratios),
                "{processes}: {medians} {ratios}"
            );
        }
    }

    #[test]
    fn a_clear_difference_is_found_and_zeros_give_no_ratio() {
        assert!(difference(&[5.0, 5.1, 4.9], &[3.0, 3.1, 2.9], RATE).unwrap().ci95[0] > 1.5);
        assert_eq!(ratio(&[1.0; 3], &[0.0, 1.0, 1.0], RATE), None);
        assert_eq!(of_median(&[4.0; 3], RATE), Estimate { value: 4.0, ci95: [4.0; 2] });
        assert_eq!(ratio(&[30.0; 3], &[10.0; 3], RATE).unwrap().ci95, [3.0; 2]);
    }
}
