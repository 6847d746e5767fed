//! A crate, and a stage of the document, imports only from the rows above its own in `docs/architecture.md`.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::repository;

/// Libraries that only the crates in one folder may see.
const CONFINED: [(&str, &[&str]); 3] =
    [("eframe", &["lab-ui/"]), ("wgpu", &["gpu/"]), ("boa", &["boa/", "engine/script/"])];

/// The first name in each row of the table that has `heading` over its first column.
fn rows_under(heading: &str) -> Vec<String> {
    let page = std::fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with(&format!("| {heading} |")));
    let rows = table.skip(2).take_while(|line| line.starts_with('|'));
    rows.map(|row| row.split('`').nth(1).unwrap().into()).collect()
}

#[test]
fn crates_import_only_from_rows_above() {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let (rows, root) =
        (rows_under("Folder"), Path::new(metadata["workspace_root"].as_str().unwrap()));
    let row_of = |folder: &Path| {
        let folder =
            if folder == root { "src".as_ref() } else { folder.strip_prefix(root).unwrap() };
        rows.iter()
            .position(|row| folder.starts_with(row))
            .unwrap_or_else(|| panic!("{folder:?} has no row"))
    };
    for package in metadata["packages"].as_array().unwrap() {
        let own = row_of(Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap());
        for dependency in
            package["dependencies"].as_array().unwrap().iter().filter(|it| it["kind"] != "dev")
        {
            let name = dependency["name"].as_str().unwrap().trim_start_matches("browserlab-");
            let theirs = dependency["path"].as_str().map(|folder| row_of(folder.as_ref()));
            assert!(theirs <= Some(own), "{} imports {name}", rows[own]);
            let owners = CONFINED.iter().find(|(library, _)| name.starts_with(library));
            assert!(
                owners.is_none_or(|(_, owners)| owners.contains(&&*rows[own])),
                "{} sees {name}",
                rows[own]
            );
        }
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// The names that follow each `start` in `source`: one, or all of a list in braces.
fn names_after<'a>(start: &'a str, source: &'a str) -> impl Iterator<Item = &'a str> {
    let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
    source.split(start).skip(1).flat_map(move |rest| match rest.strip_prefix('{') {
        Some(list) => Vec::from_iter(
            list.split('}').next().unwrap().split(is_gap).filter(|name| !name.is_empty()),
        ),
        None => Vec::from_iter(rest.split(is_gap).next()),
    })
}

#[test]
fn the_stages_of_the_document_import_only_from_rows_above() {
    let (stages, folder) = (rows_under("Module"), repository("engine/document/src"));
    let exports = std::fs::read_to_string(folder.join("lib.rs")).unwrap();
    assert_eq!(stages.len(), 6);
    for (row, stage) in stages.iter().enumerate() {
        for file in files_in(&folder.join(stage))
            .into_iter()
            .filter(|file| file.extension().is_some_and(|it| it == "rs"))
        {
            let source = std::fs::read_to_string(&file).unwrap();
            for later in &stages[row + 1..] {
                let export = format!("pub use {later}::");
                let forbidden = Vec::from_iter(names_after(&export, &exports).chain([&**later]));
                let found = names_after("crate::", &source).find(|name| forbidden.contains(name));
                assert_eq!(found, None, "{file:?} imports from {later}");
            }
        }
    }
}
