//! `bench --baseline`: today's figures against earlier ones.

use std::fmt;
use std::path::Path;

use crate::results::{CONTROL, Kind, Outcome, Row};
use crate::text::{self, interval, number};
use crate::{Error, Experiment, Results, read_text};

/// Earlier results, which later ones must not be worse than.
#[derive(Debug, Clone)]
pub struct Baseline(Results);

/// How some results stand against a [`Baseline`].
#[derive(Debug, Clone, Default)]
pub struct Standing {
    compared: usize,
    regressions: Vec<String>,
    improvements: usize,
    notes: Vec<String>,
}

impl Baseline {
    /// The results in `file`, which must have at least one of `experiments`.
    pub fn open(file: &Path, experiments: &[Experiment]) -> Result<Self, Error> {
        let complain =
            |cause: String| Error::bad_input(format!("{} is no baseline: {cause}", file.display()));
        let results =
            Results::from_json(&read_text(file)?).map_err(|error| complain(error.to_string()))?;
        if !experiments
            .iter()
            .any(|one| results.experiments.iter().any(|outcome| outcome.id == one.id()))
        {
            let names = text::list(experiments.iter().map(|one| format!("`{}`", one.id())));
            return Err(complain(format!("it has no results of {names}")));
        }
        Ok(Self(results))
    }

    /// A figure has regressed if all of its interval lies above all of the earlier one.
    pub fn judge(&self, results: &Results) -> Result<Standing, Error> {
        let (mut standing, mut unmatched) = (Standing::default(), 0);
        for outcome in &results.experiments {
            let earlier = self.0.experiments.iter().find(|earlier| earlier.id == outcome.id);
            for row in outcome.headlines().filter(|row| is_ours(outcome, row)) {
                let before =
                    earlier.and_then(|earlier| earlier.row(&row.params, &row.variant, &row.metric));
                match before.filter(|before| before.unit == row.unit) {
                    Some(before) => standing.add(outcome, row, before),
                    None => unmatched += 1,
                }
            }
        }
        if standing.compared == 0 {
            return Err(Error::bad_input(
                "the baseline has none of the points and variants that were measured",
            ));
        }
        if unmatched > 0 {
            standing.notes.push(format!("{unmatched} figures have no counterpart in it."));
        }
        if self.0.machine.cpu != results.machine.cpu {
            standing
                .notes
                .push(format!("It was measured on another processor, {}.", self.0.machine.cpu));
        }
        Ok(standing)
    }
}

/// Chromium and the control are not what is being watched.
fn is_ours(outcome: &Outcome, row: &Row) -> bool {
    let variant = outcome.variant(&row.variant).filter(|variant| variant.name != CONTROL);
    row.kind == Kind::Measured && variant.is_some_and(|variant| variant.settings.is_some())
}

impl Standing {
    fn add(&mut self, outcome: &Outcome, now: &Row, before: &Row) {
        self.compared += 1;
        self.improvements += usize::from(now.ci95[1] < before.ci95[0]);
        if now.ci95[0] > before.ci95[1] {
            let figure =
                |row: &Row| format!("{} {} ({})", number(row.median), row.unit, interval(row.ci95));
            let name = format!("{} {} {}", outcome.id, now.variant, text::point(&now.params));
            self.regressions.push(format!(
                "{}: {}, and was {}",
                name.trim_end(),
                figure(now),
                figure(before)
            ));
        }
    }

    /// Whether any figure is worse.
    pub fn has_regressed(&self) -> bool {
        !self.regressions.is_empty()
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { compared, regressions, improvements, notes } = self;
        write!(
            f,
            "Against the baseline, of {compared} measured figures: {} worse and {improvements} better, beyond the 95% intervals.",
            regressions.len()
        )?;
        regressions.iter().try_for_each(|regression| write!(f, "\n  regressed: {regression}"))?;
        notes.iter().try_for_each(|note| write!(f, "\n  ! {note}"))
    }
}
