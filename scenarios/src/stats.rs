//! Medians, and 95% intervals by the bootstrap.
//!
//! The unit of evidence is a process. Calls within one process share its memory layout, its
//! threads' placement and its moment, so a thousand of them say little about the next launch.
//!
//! The plain percentile bootstrap cannot reach beyond the smallest and largest sample, and with
//! three processes that range misses the true median one time in four. So the bootstrap gives only
//! the standard error here, and Student's t turns that into an interval.

use serde::{Deserialize, Serialize};

/// Fewer processes than this give no interval, and so no row.
pub(crate) const MIN_PROCESSES: usize = 3;
const RESAMPLES: usize = 1000;

/// A figure with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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

    /// The middle of an even number of logarithms is not quite the logarithm of the middle.
    fn centred_on(self, value: f64) -> Self {
        Self { value, ci95: self.ci95.map(|bound| bound / self.value * value) }
    }

    /// For a ratio: how far the interval reaches above it, as a share of it.
    pub(crate) fn reach(self) -> f64 {
        self.ci95[1] / self.value - 1.0
    }
}

/// One sample from each of some processes, and the weight that their median has in a sum.
pub(crate) type Term = (f64, Vec<f64>);

/// The median of at least one value.
pub(crate) fn median(values: &[f64]) -> f64 {
    median_in_place(&mut values.to_vec())
}

fn median_in_place(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// The median of a time or a size. Those vary by a factor more than by an amount, so the interval
/// is found among their logarithms where it can be. It never goes below zero.
pub(crate) fn of_median(samples: &[f64]) -> Estimate {
    let term = (1.0, samples.to_vec());
    if let Some(estimate) = product(vec![term.clone()]) {
        return estimate.centred_on(median(samples));
    }
    let Estimate { value, ci95: [low, high] } = weighted_sum(&[term]);
    Estimate { value, ci95: [low.max(0.0), high] }
}

/// The median of `of` minus that of `to`.
pub(crate) fn difference(of: &[f64], to: &[f64]) -> Estimate {
    weighted_sum(&[(1.0, of.to_vec()), (-1.0, to.to_vec())])
}

/// The median of `of` over that of `to`, unless a sample is not positive or there are too few.
pub(crate) fn ratio(of: &[f64], to: &[f64]) -> Option<Estimate> {
    if of.len().min(to.len()) < MIN_PROCESSES {
        return None;
    }
    let estimate = product(vec![(1.0, of.to_vec()), (-1.0, to.to_vec())])?;
    Some(estimate.centred_on(median(of) / median(to)))
}

/// The product of the terms' medians, each to the power of its weight.
pub(crate) fn product(mut terms: Vec<Term>) -> Option<Estimate> {
    for sample in terms.iter_mut().flat_map(|(_, samples)| samples) {
        *sample = Some(sample.ln()).filter(|logarithm| logarithm.is_finite())?;
    }
    let Estimate { value, ci95 } = weighted_sum(&terms);
    (!terms.is_empty()).then(|| Estimate { value: value.exp(), ci95: ci95.map(f64::exp) })
}

/// Resamples the processes of each term on its own, so the terms must not share processes.
fn weighted_sum(terms: &[Term]) -> Estimate {
    let value: f64 = terms.iter().map(|(weight, samples)| weight * median(samples)).sum();
    let variances: Vec<f64> = terms
        .iter()
        .map(|(weight, samples)| weight * weight * variance_of_median(samples))
        .collect();
    let variance: f64 = variances.iter().sum();
    // Welch and Satterthwaite: a term that dominates the error brings only its own few processes.
    let spread: f64 = terms
        .iter()
        .zip(&variances)
        .map(|((_, samples), v)| v * v / (samples.len() - 1) as f64)
        .sum();
    let reach = if variance > 0.0 {
        student_t(variance * variance / spread) * variance.sqrt()
    } else {
        0.0
    };
    Estimate { value, ci95: [value - reach, value + reach] }
}

fn variance_of_median(samples: &[f64]) -> f64 {
    // Seeded, so that the same samples always give the same report.
    let mut random = fastrand::Rng::with_seed(0);
    let mut resample = samples.to_vec();
    let centre = median(samples);
    let squared_errors = (0..RESAMPLES).map(|_| {
        resample.fill_with(|| samples[random.usize(..samples.len())]);
        (median_in_place(&mut resample) - centre).powi(2)
    });
    squared_errors.sum::<f64>() / RESAMPLES as f64
}

/// The 97.5th percentile of Student's t, within 1% from two degrees of freedom up.
fn student_t(degrees: f64) -> f64 {
    // The Cornish-Fisher series around the normal distribution's 1.96.
    [1.96, 2.3723, 2.8225, 2.5558, 1.5895].iter().rev().fold(0.0, |sum, term| sum / degrees + term)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn student_t_matches_the_tables() {
        for (degrees, expected) in [(2.0, 4.303), (4.0, 2.776), (12.0, 2.179), (100.0, 1.984)] {
            assert!((student_t(degrees) / expected - 1.0).abs() < 0.01, "{degrees}");
        }
    }

    #[test]
    fn intervals_cover_the_truth_about_nineteen_times_in_twenty() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut around = |centre: f64, count| -> Vec<f64> {
            let mut normal = || (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
            (0..count).map(|_| centre * (0.05 * normal()).exp()).collect()
        };
        for processes in [3, 7] {
            let medians =
                (0..400).filter(|_| of_median(&around(2.0, processes)).contains(2.0)).count();
            let ratios = (0..400)
                .filter(|_| {
                    ratio(&around(3.0, processes), &around(2.0, processes)).unwrap().contains(1.5)
                })
                .count();
            assert!(
                (368..=398).contains(&medians) && (368..=398).contains(&ratios),
                "{processes}: {medians} {ratios}"
            );
        }
    }

    #[test]
    fn a_clear_difference_is_found_and_zeros_give_no_ratio() {
        assert!(difference(&[5.0, 5.1, 4.9], &[3.0, 3.1, 2.9]).ci95[0] > 1.5);
        assert_eq!(ratio(&[1.0; 3], &[0.0, 1.0, 1.0]), None);
        assert_eq!(of_median(&[4.0; 3]), Estimate { value: 4.0, ci95: [4.0; 2] });
    }
}
