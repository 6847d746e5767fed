//! The figures that a page reports in its console, in any browser.

use super::{DONE, Detail, Measurement};
use crate::experiment::spec::Spec;
use crate::{Error, stats, text};

const SAMPLE: &str = "SAMPLE ";
const FIGURE: &str = "FIGURE ";
const SKIP: &str = "SKIP ";

/// The lines `SAMPLE <number>`, `FIGURE <name> <number>` and `SKIP <why>`.
#[derive(Default)]
pub(crate) struct Logged(Vec<String>);

impl Logged {
    pub(crate) fn add(&mut self, line: &str) {
        if [SAMPLE, FIGURE, SKIP].iter().any(|word| line.starts_with(word)) {
            self.0.push(line.into());
        }
    }

    pub(super) fn sample_count(&self) -> usize {
        self.0.iter().filter(|line| line.starts_with(SAMPLE)).count()
    }

    /// Gives `measurement` the median of the samples, and that of each figure that was logged.
    pub(crate) fn fill(
        &self,
        measurement: &mut Measurement,
        spec: &Spec,
        what: &str,
    ) -> Result<(), Error> {
        measurement.skipped =
            self.0.iter().find_map(|line| line.strip_prefix(SKIP)).map(String::from);
        if measurement.skipped.is_some() {
            return Ok(());
        }
        let complain = |cause: String| Error::Measurement(format!("{what}: {cause}"));
        let missing = format!("the page logged no `{SAMPLE}<number>` line before `{DONE}`");
        measurement.value =
            self.median(SAMPLE).and_then(|median| median.ok_or(missing)).map_err(complain)?;
        for (name, unit) in &spec.figures {
            let median = self.median(&format!("{FIGURE}{name} ")).map_err(complain)?;
            measurement
                .details
                .extend(median.map(|value| Detail::new("figure", name, &text::plain(unit), value)));
        }
        Ok(())
    }

    fn median(&self, prefix: &str) -> Result<Option<f64>, String> {
        let parse = |text: &str| {
            let value =
                text.trim().parse::<f64>().ok().filter(|value| value.is_finite() && *value >= 0.0);
            value.ok_or_else(|| format!("`{prefix}{text}` does not hold a number of 0 or more"))
        };
        let values = self.0.iter().filter_map(|line| line.strip_prefix(prefix)).map(parse);
        let values: Vec<f64> = values.collect::<Result<_, _>>()?;
        Ok((!values.is_empty()).then(|| stats::median(&values)))
    }
}
