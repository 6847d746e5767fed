//! From samples to an interval: a centre, its standard error, and Student's t.

use distrs::StudentsT;

use super::{Estimate, MIN_PROCESSES, median, median_in_place};

const RESAMPLES: usize = 1000;
/// Of every so many samples, the highest and the lowest are left out of a mean.
const SAMPLES_PER_TRIM: usize = 7;

/// How often an interval may miss the truth.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ErrorRate(f64);

impl ErrorRate {
    pub(crate) const USUAL: Self = Self(0.05);

    /// Whoever samples until a verdict comes gives chance one try at each look. So the first look
    /// gets 1/2 of the usual rate, the second 1/6, the third 1/12, and all that could follow add up to it.
    pub(crate) fn of_look(look: usize) -> Self {
        Self::USUAL.shared_by(look * (look + 1))
    }

    /// For each of `count` intervals that must all hold. This is Bonferroni's correction.
    pub(crate) fn shared_by(self, count: usize) -> Self {
        Self(self.0 / count.max(1) as f64)
    }
}

/// The middle of some samples, and how far to trust it.
pub(super) struct Centre {
    value: f64,
    /// The square of its standard error.
    variance: f64,
    degrees_of_freedom: f64,
}

impl Centre {
    /// The plain percentile bootstrap cannot reach beyond the smallest and largest sample, and with
    /// three processes that range misses the true median one time in four. So the bootstrap gives
    /// only the standard error.
    pub(super) fn median(samples: &[f64]) -> Self {
        // Seeded, so that the same samples always give the same report.
        let mut random = fastrand::Rng::with_seed(0);
        let (value, mut resample) = (median(samples), samples.to_vec());
        let squared_errors = (0..RESAMPLES).map(|_| {
            resample.fill_with(|| samples[random.usize(..samples.len())]);
            (median_in_place(&mut resample) - value).powi(2)
        });
        let variance = squared_errors.sum::<f64>() / RESAMPLES as f64;
        Self { value, variance, degrees_of_freedom: (samples.len() - 1) as f64 }
    }

    /// Nearly as precise as the mean, and one disturbed process does not spoil it. The standard
    /// error is Yuen's, in which a sample that was left out counts as the nearest that was kept.
    fn trimmed_mean(samples: &[f64]) -> Self {
        let mut sorted = samples.to_vec();
        sorted.sort_by(f64::total_cmp);
        let trim = sorted.len() / SAMPLES_PER_TRIM;
        let kept = &sorted[trim..sorted.len() - trim];
        let (lowest, highest, count) = (kept[0], kept[kept.len() - 1], kept.len() as f64);

        let clamped = Vec::from_iter(sorted.iter().map(|sample| sample.clamp(lowest, highest)));
        let middle = mean(&clamped);
        let squares: f64 = clamped.iter().map(|sample| (sample - middle).powi(2)).sum();
        let variance = squares / (count * (count - 1.0));
        Self { value: mean(kept), variance, degrees_of_freedom: count - 1.0 }
    }
}

/// Counted from the first value, so that equal values have exactly that mean.
fn mean(values: &[f64]) -> f64 {
    values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64
}

/// The sum of the centres of independent lists of samples. `None` if any is too short.
pub(super) fn of_sum(lists: &[Vec<f64>], rate: ErrorRate) -> Option<Estimate> {
    if lists.is_empty() || lists.iter().any(|samples| samples.len() < MIN_PROCESSES) {
        return None;
    }
    let centres = Vec::from_iter(lists.iter().map(|samples| Centre::trimmed_mean(samples)));
    let value: f64 = centres.iter().map(|centre| centre.value).sum();
    let margin = margin(&centres, rate);
    Some(Estimate { value, ci95: [value - margin, value + margin] })
}

/// How far the truth may lie from the sum of independent `centres`.
pub(super) fn margin(centres: &[Centre], ErrorRate(rate): ErrorRate) -> f64 {
    let variance: f64 = centres.iter().map(|centre| centre.variance).sum();
    if variance <= 0.0 {
        return 0.0;
    }
    // Welch and Satterthwaite: a term that dominates the error brings only its own few processes.
    let dominance = |centre: &Centre| (centre.variance / variance).powi(2);
    let spread: f64 = centres.iter().map(|one| dominance(one) / one.degrees_of_freedom).sum();
    StudentsT::ppf(1.0 - rate / 2.0, 1.0 / spread) * variance.sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_samples_get_the_textbook_interval() {
        // The mean is 3, its standard error 0.7071, and t with four degrees of freedom 2.776.
        let estimate = of_sum(&[vec![1.0, 2.0, 3.0, 4.0, 5.0]], ErrorRate::USUAL).unwrap();
        assert!(estimate.value == 3.0 && (estimate.ci95[1] - 4.963).abs() < 1e-3, "{estimate:?}");
    }

    #[test]
    fn one_wild_sample_in_seven_is_ignored() {
        let estimate = of_sum(&[vec![1.0, 1.1, 0.9, 1.0, 1.1, 0.9, 50.0]], ErrorRate::USUAL);
        assert!(estimate.unwrap().ci95[1] < 1.2, "{estimate:?}");
    }

    #[test]
    fn all_looks_together_stay_within_the_usual_rate() {
        let spent: f64 = (1..10_000).map(|look| ErrorRate::of_look(look).0).sum();
        assert!((0.0499..=0.05).contains(&spent), "{spent}");
    }
}
