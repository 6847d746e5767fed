//! The folder that results are saved in. It may hold earlier results, and files of the user's.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::charts::{self, Chart};
use super::{AtomicFile, csv, file_stem, refuse_clashes, report, svg};
use crate::{Error, Results, read_text};

const JSON: &str = "results.json";
const CSV: &str = "results.csv";
const REPORT: &str = "report.html";

/// Where `results.json`, `results.csv`, `report.html` and an SVG for each chart go.
#[derive(Debug)]
pub struct ResultsFolder(PathBuf);

impl ResultsFolder {
    /// A folder that no earlier run has used: `results/` and the time in UTC.
    pub fn default_path() -> PathBuf {
        let now = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string();
        let stamp = now.replace(':', "").replace('T', "-").replace('Z', "");
        let names = (1..)
            .map(|attempt| if attempt == 1 { stamp.clone() } else { format!("{stamp}-{attempt}") });
        names
            .map(|name| Path::new("results").join(name))
            .find(|folder| !folder.exists())
            .unwrap_or_default()
    }

    /// Makes the folder, unless saving there would destroy one of `inputs` or a file that is not ours.
    pub fn create(path: &Path, inputs: &[(&str, &Path)]) -> Result<Self, Error> {
        let folder = Self(path.into());
        for name in [JSON, CSV, REPORT] {
            refuse_clashes(inputs, &[("--out", &path.join(name))])?;
            folder.require_ours(name).map_err(Error::bad_input)?;
        }
        AtomicFile::create(&path.join(JSON)).map_err(Error::bad_input)?;
        Ok(folder)
    }

    /// The file to open first.
    pub fn report(&self) -> PathBuf {
        self.0.join(REPORT)
    }

    /// Replaces any earlier results. A file that cannot be written does not stop the others.
    pub fn save(&self, results: &Results) -> io::Result<()> {
        let charts = charts_of(results);
        let chart_names = chart_names(results, &charts);
        let removed = self.remove_stale_charts(&chart_names);
        let mut outcomes = vec![
            self.write(JSON, &serde_json::to_vec_pretty(results)?),
            self.write(CSV, &csv::render(results)?),
            self.write(REPORT, report::render(results, &charts).0.as_bytes()),
            removed,
        ];
        for (name, chart) in chart_names.iter().zip(charts.iter().flatten()) {
            outcomes.push(self.write(name, chart.svg().0.as_bytes()));
        }
        outcomes.into_iter().collect()
    }

    fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        self.require_ours(name)?;
        AtomicFile::create(&self.0.join(name))?.write(|out| out.write_all(content))
    }

    /// Only the earlier results' own charts go. A copy that the user has made stays.
    fn remove_stale_charts(&self, current: &[String]) -> io::Result<()> {
        let Some(earlier) = self.earlier_results() else { return Ok(()) };
        let mut stale = chart_names(&earlier, &charts_of(&earlier));
        stale.retain(|name| {
            !current.contains(name) && self.0.join(name).is_file() && self.is_ours(name)
        });
        stale.iter().try_for_each(|name| fs::remove_file(self.0.join(name)))
    }

    /// The results that it holds.
    pub fn earlier_results(&self) -> Option<Results> {
        let file = Some(self.0.join(JSON)).filter(|file| file.is_file())?;
        Results::from_json(&read_text(&file).ok()?).ok()
    }

    fn require_ours(&self, name: &str) -> io::Result<()> {
        let file = self.0.join(name);
        let has_content = file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        if has_content && !self.is_ours(name) {
            return Err(io::Error::other(format!(
                "{} is not a file that browserlab wrote, so it is not replaced; move it, or choose another folder",
                file.display()
            )));
        }
        Ok(())
    }

    fn is_ours(&self, name: &str) -> bool {
        /// The report's title comes within this many bytes.
        const START_BYTES: u64 = 256;
        let mut start = Vec::new();
        let _ = File::open(self.0.join(name))
            .and_then(|it| it.take(START_BYTES).read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start);
        match name {
            JSON => self.earlier_results().is_some(),
            CSV => start.starts_with(&csv::HEADER.join(",")),
            REPORT => start.contains(&format!("<title>{}", report::TITLE)),
            _ => svg::is_chart(&start),
        }
    }
}

fn charts_of(results: &Results) -> Vec<Vec<Chart>> {
    results.experiments.iter().map(|outcome| charts::of(outcome, &results.machine)).collect()
}

/// The name of each chart's file, in order.
fn chart_names(results: &Results, charts: &[Vec<Chart>]) -> Vec<String> {
    let stems = Vec::from_iter(results.experiments.iter().map(|outcome| file_stem(outcome.name())));
    let mut names = Vec::new();
    for (index, (stem, charts)) in stems.iter().zip(charts).enumerate() {
        let is_repeat = stems[..index].contains(stem);
        let stem = if is_repeat { format!("{stem}-{}", index + 1) } else { stem.clone() };
        names.extend(charts.iter().map(|chart| format!("{stem}-{}.svg", chart.name)));
    }
    names
}
