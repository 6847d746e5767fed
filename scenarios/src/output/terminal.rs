//! Results as plain text.

use std::fmt;

use comfy_table::{CellAlignment, presets};

use super::tables::{self, Table};
use crate::results::Outcome;
use crate::{Results, printable};

const TEXT_WIDTH: usize = 100;

/// Lines `rows` up in columns under `header`, with figures on the right.
pub fn table(header: &[&str], rows: Vec<Vec<String>>) -> String {
    render(&Table {
        caption: String::new(),
        header: header.iter().map(|name| name.to_string()).collect(),
        rows,
    })
}

fn render(table: &Table) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_preset(presets::NOTHING).set_style(comfy_table::TableComponent::HeaderLines, '-');
    grid.set_header(table.header.iter().map(|name| printable(name)));
    grid.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    for (index, column) in grid.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        if table.is_numeric(index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    grid.trim_fmt()
}

/// Writes `text` after `lead`, wrapped, with later lines indented as far as `lead` is long.
fn paragraph(f: &mut fmt::Formatter, lead: &str, text: &str) -> fmt::Result {
    let indent = " ".repeat(lead.len());
    let options =
        textwrap::Options::new(TEXT_WIDTH).initial_indent(lead).subsequent_indent(&indent);
    writeln!(
        f,
        "{}",
        textwrap::fill(
            &printable(text),
            options.word_splitter(textwrap::WordSplitter::NoHyphenation)
        )
    )
}

fn figures(f: &mut fmt::Formatter, outcome: &Outcome) -> fmt::Result {
    writeln!(f, "\n== {}: {} ==", printable(&outcome.id), printable(&outcome.title))?;
    paragraph(f, "", format!("{} {}", outcome.description, outcome.method).trim())?;
    for table in tables::of(outcome) {
        writeln!(f, "\n{}\n{}", printable(&table.caption), render(&table))?;
    }
    if !outcome.models.is_empty() {
        writeln!(f, "\nModels")?;
        outcome
            .models
            .iter()
            .try_for_each(|model| paragraph(f, "  - ", &tables::describe_model(model)))?;
    }
    if !outcome.claims.is_empty() {
        writeln!(f, "\nClaims")?;
    }
    outcome.claims.iter().try_for_each(|claim| {
        paragraph(
            f,
            &format!("  {:<14}", claim.verdict.name()),
            &format!("{}\n{}", claim.text, tables::evidence(claim)),
        )
    })
}

/// The tables of every experiment, and then the findings of each.
impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.machine)?;
        let outcomes = self.experiments.iter().filter(|outcome| !outcome.rows.is_empty());
        outcomes.clone().try_for_each(|outcome| figures(f, outcome))?;
        let mut said = Vec::new();
        for outcome in outcomes {
            writeln!(f, "\nFindings: {}", printable(&outcome.id))?;
            let warnings = outcome.warnings.iter().map(|text| ("  ! ", text));
            for (lead, text) in warnings.chain(outcome.findings.iter().map(|text| ("  - ", text))) {
                // What holds for the whole run, such as the kind of adapter, is said once.
                if !said.contains(&text) || text.starts_with("Of the claims") {
                    paragraph(f, lead, text)?;
                }
                said.push(text);
            }
        }
        Ok(())
    }
}
