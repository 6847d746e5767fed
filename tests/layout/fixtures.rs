//! The layout fixtures and their recordings, for the tests of our engine and of Chromium alike.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Every `NAME.html` of this folder.
pub(crate) fn all() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/layout");
    let mut files = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "html"));
    files.sort();
    assert!(files.len() >= 40, "only {} fixtures", files.len());
    files
}

pub(crate) fn recording(fixture: &Path) -> PathBuf {
    fixture.with_extension("boxes")
}

/// Compares what each of `fixtures` logged with its recording, and names every element that is
/// more than `tolerance` pixels out.
pub(crate) fn assert_as_recorded(fixtures: &[PathBuf], logs: &[String], tolerance: f64) {
    assert_eq!(fixtures.len(), logs.len());
    let mut report = Vec::new();
    for (fixture, log) in fixtures.iter().zip(logs) {
        let file = recording(fixture);
        let recorded = std::fs::read_to_string(&file).unwrap_or_else(|error| {
            panic!("{}: {error}; see tests/chromium/main.rs", file.display())
        });
        let lines = differences(log, &recorded, tolerance);
        if !lines.is_empty() {
            report.push(format!("{}\n  {}", fixture.display(), lines.join("\n  ")));
        }
    }
    let (differing, total) = (report.len(), fixtures.len());
    assert!(report.is_empty(), "{}\n{differing} of {total} fixtures differ", report.join("\n"));
}

fn differences(log: &str, recorded: &str, tolerance: f64) -> Vec<String> {
    let (mut got, expected) = (BTreeMap::from_iter(boxes(log)), boxes(recorded));
    assert!(!expected.is_empty(), "a recording holds no boxes");
    let is_near = |got: &[f64], want: &[f64]| {
        got.len() == want.len() && got.iter().zip(want).all(|(a, b)| (a - b).abs() <= tolerance)
    };
    let mut lines = Vec::new();
    for (label, want) in expected {
        match got.remove(label) {
            Some(got) if is_near(&got, &want) => {}
            Some(got) => lines.push(format!("{label}: {got:?}, recorded {want:?}")),
            None => lines.push(format!("{label}: not logged")),
        }
    }
    lines.extend(got.keys().map(|label| format!("{label}: not recorded")));
    lines
}

/// The lines of `boxes.js`: a label, a colon, and numbers.
fn boxes(log: &str) -> Vec<(&str, Vec<f64>)> {
    let numbers = |text: &str| text.split(' ').filter_map(|word| word.parse().ok()).collect();
    let lines = log.lines().filter_map(|line| line.split_once(": "));
    lines.map(|(label, rest)| (label, numbers(rest))).collect()
}
