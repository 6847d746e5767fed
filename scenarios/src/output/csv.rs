//! One line for each row, ratio and difference.

use std::io;

use crate::results::Kind;
use crate::{Results, printable, text};

pub(super) const HEADER: [&str; 14] = [
    "experiment",
    "params",
    "variant",
    "backend",
    "metric",
    "unit",
    "kind",
    "median",
    "ci95_low",
    "ci95_high",
    "processes",
    "relative_to",
    "extrapolated",
    "source",
];

pub(super) fn render(results: &Results) -> io::Result<Vec<u8>> {
    let mut out = csv::Writer::from_writer(Vec::new());
    out.write_record(HEADER)?;
    for outcome in &results.experiments {
        for row in &outcome.rows {
            let words = [
                &outcome.id,
                &text::point(&row.params),
                &row.variant,
                row.backend.as_deref().unwrap_or(""),
                &row.metric,
                &row.unit,
                row.kind.name(),
            ];
            let sampled = [row.ci95[0], row.ci95[1], row.samples.len() as f64]
                .map(|value| Some(value).filter(|_| row.kind == Kind::Measured));
            let source = row.source.as_deref().map(as_text);
            out.serialize((words.map(as_text), row.median, sampled, "", row.extrapolated, source))?;
        }
        for (contrasts, prefix) in
            [(&outcome.ratios, "ratio"), (&outcome.differences, "difference")]
        {
            for contrast in contrasts {
                let unit = outcome
                    .row(&contrast.params, &contrast.of, &contrast.metric)
                    .filter(|_| prefix == "difference")
                    .map_or("", |row| &row.unit);
                let metric = format!("{prefix}.{}", contrast.metric);
                let words = [
                    &outcome.id,
                    &text::point(&contrast.params),
                    &contrast.of,
                    "",
                    &metric,
                    unit,
                    contrast.kind.name(),
                ];
                out.serialize((
                    words.map(as_text),
                    contrast.estimate.value,
                    contrast.estimate.ci95,
                    "",
                    as_text(&contrast.to),
                    "",
                    "",
                ))?;
            }
        }
    }
    out.into_inner().map_err(io::Error::other)
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(text: &str) -> String {
    let text = printable(text);
    let looks_like_formula =
        text.starts_with('\t') || text.trim_start().starts_with(['=', '+', '-', '@']);
    if looks_like_formula { format!("'{text}") } else { text }
}
