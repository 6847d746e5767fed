//! Results for the terminal, and as files.

mod atomic_file;
mod bar_chart;
mod breakdowns;
mod charts;
mod clashes;
mod csv;
mod delivery;
mod folder;
mod line_chart;
mod report;
mod section;
mod svg;
mod tables;
mod terminal;

pub use atomic_file::AtomicFile;
pub use clashes::{is_same_file, refuse_clashes};
pub use folder::ResultsFolder;
pub use terminal::table;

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

/// An id is the user's text, so it must not choose the folder that a file goes in.
fn file_stem(id: &str) -> String {
    id.chars()
        .take(48)
        .map(|c| if c.is_alphanumeric() { c } else { '-' })
        .collect::<String>()
        .trim_matches('-')
        .to_lowercase()
}
