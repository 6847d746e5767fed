//! Results for the terminal, and as files.

mod atomic_file;
mod bar_chart;
mod breakdowns;
mod charts;
mod csv;
mod delivery;
mod line_chart;
mod report;
mod section;
mod svg;
mod tables;
mod terminal;

use std::io;
use std::path::{Path, PathBuf};

pub use atomic_file::AtomicFile;
pub use terminal::table;

use crate::Results;

/// [`Results`] as sentences, charts and tables that have not been drawn yet.
pub mod view {
    pub use super::bar_chart::{Bar, BarChart};
    pub use super::charts::{Chart, Plot};
    pub use super::line_chart::{Dot, LineChart, Series};
    pub use super::section::{Change, JudgedClaim, Section};
    pub use super::svg::stage_color;
    pub use super::tables::Table;
    pub use crate::results::{Illustration, Kind, Verdict};
    pub use crate::stats::Estimate;
}

/// A folder for results that no earlier run has used: `results/` and the time in UTC.
pub fn default_folder() -> PathBuf {
    let now = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string();
    let stamp = now.replace(':', "").replace('T', "-").replace('Z', "");
    let names = (1..)
        .map(|attempt| if attempt == 1 { stamp.clone() } else { format!("{stamp}-{attempt}") });
    names
        .map(|name| Path::new("results").join(name))
        .find(|folder| !folder.exists())
        .unwrap_or_default()
}

impl Results {
    /// Writes `results.json`, `results.csv`, `report.html` and an SVG for each chart into `folder`.
    /// Each file is replaced whole or not at all.
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        let write = |name: &str, content: &[u8]| {
            AtomicFile::create(&folder.join(name))?.write(|out| out.write_all(content))
        };
        write("results.json", &serde_json::to_vec_pretty(self)?)?;
        write("results.csv", &csv::render(self)?)?;
        let charts = Vec::from_iter(
            self.experiments.iter().map(|outcome| charts::of(outcome, &self.machine)),
        );
        for (index, outcome) in self.experiments.iter().enumerate() {
            let stem = file_stem(&outcome.id);
            let is_repeat =
                self.experiments[..index].iter().any(|earlier| file_stem(&earlier.id) == stem);
            let stem = if is_repeat { format!("{stem}-{}", index + 1) } else { stem };
            charts[index].iter().try_for_each(|chart| {
                write(&format!("{stem}-{}.svg", chart.name), chart.svg().0.as_bytes())
            })?;
        }
        write("report.html", report::render(self, &charts).0.as_bytes())
    }
}

/// An id is the user's text, so it must not choose the folder that a file goes in.
fn file_stem(id: &str) -> String {
    id.chars()
        .take(48)
        .map(|c| if c.is_alphanumeric() { c } else { '-' })
        .collect::<String>()
        .trim_matches('-')
        .to_lowercase()
}
