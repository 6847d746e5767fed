//! Layout, against boxes recorded from Chromium.

#[path = "../layout/fixtures.rs"]
mod fixtures;

use std::path::PathBuf;
use std::process::Command;

use crate::support::{BINARY, Finished};

#[test]
fn every_fixture_is_within_a_pixel_of_chromium() {
    let log = |file: &PathBuf| {
        let output = Command::new(BINARY).arg("run").arg(file).output().unwrap();
        let Finished { status, stdout, stderr } = output.into();
        assert_eq!(status, 0, "{}: {stderr}", file.display());
        stdout
    };
    let files = fixtures::all();
    fixtures::assert_as_recorded(&files, &Vec::from_iter(files.iter().map(log)), 1.0);
}
