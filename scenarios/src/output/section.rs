//! One experiment's results as a reader sees them, for those who draw them some other way.

use browserlab_trace::Stage;

use super::charts::{self, Chart};
use super::tables::{self, Table};
use crate::results::{CONTROL, Illustration, Outcome, Results, VariantInfo, Verdict, stage_metric};
use crate::stats::Estimate;

/// What the report says about one experiment.
#[derive(Debug, Clone)]
pub struct Section {
    /// The experiment's name in commands.
    pub id: String,
    /// One line on what it measures.
    pub title: String,
    /// What it does. Here and below, code stands between backticks.
    pub description: String,
    /// How it was measured.
    pub method: String,
    /// What limits its figures.
    pub warnings: Vec<String>,
    /// What they show.
    pub findings: Vec<String>,
    /// Its claims, in the order of its file.
    pub claims: Vec<JudgedClaim>,
    /// For a comparison of a variant with its baseline, what that variant does to each stage.
    pub changes: Vec<Change>,
    /// Its charts.
    pub charts: Vec<Chart>,
    /// A picture of its page.
    pub illustration: Option<Illustration>,
    /// Its figures.
    pub tables: Vec<Table>,
}

/// A claim that a run has checked.
#[derive(Debug, Clone)]
pub struct JudgedClaim {
    /// What it says.
    pub text: String,
    /// Whether it held.
    pub verdict: Verdict,
    /// What that rests on.
    pub evidence: String,
}

/// The measured difference in one stage.
#[derive(Debug, Clone, Copy)]
pub struct Change {
    /// The stage.
    pub stage: Stage,
    /// How many more milliseconds it takes.
    pub milliseconds: Estimate,
}

impl Results {
    /// A section for each experiment that has a row.
    pub fn sections(&self) -> Vec<Section> {
        let section = |outcome: &Outcome| Section {
            id: outcome.id.clone(),
            title: outcome.title.clone(),
            description: outcome.description.clone(),
            method: outcome.method.clone(),
            warnings: outcome.warnings.clone(),
            findings: outcome.findings.clone(),
            claims: Vec::from_iter(outcome.claims.iter().map(|claim| JudgedClaim {
                text: claim.text.clone(),
                verdict: claim.verdict,
                evidence: tables::evidence(claim),
            })),
            changes: changes(outcome),
            charts: charts::of(outcome, &self.machine),
            illustration: outcome.illustration.clone(),
            tables: tables::of(outcome),
        };
        self.experiments.iter().filter(|outcome| !outcome.rows.is_empty()).map(section).collect()
    }

    /// Whether the run reached its end.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// What it was measured on.
    pub fn machine(&self) -> &crate::Machine {
        &self.machine
    }
}

fn changes(outcome: &Outcome) -> Vec<Change> {
    let is_compared =
        |variant: &&VariantInfo| variant.baseline.is_some() && variant.name != CONTROL;
    let compared = outcome.variants.iter().find(is_compared);
    let change = |&stage: &Stage| {
        let mut differences = outcome.differences.iter();
        let (of, metric) = (&compared?.name, stage_metric(stage));
        let difference = differences.find(|one| one.of == *of && one.metric == metric)?;
        Some(Change { stage, milliseconds: difference.estimate })
    };
    Stage::ALL.iter().filter_map(change).collect()
}
