//! Applying the changes to one file.

use std::collections::BTreeSet;

use crate::Error;
use crate::edit::{Action, Change};

/// Line numbers mean nothing in another file, so `original` must be the one that `checksums` lists.
/// Each line there is a CRC-32 and a file.
pub fn check_original(original: &str, changes: &[Change], checksums: &str) -> Result<(), Error> {
    let Some(Change { file, .. }) = changes.first() else { return Ok(()) };
    let checksum = crc32fast::hash(original.as_bytes());
    if checksums.lines().any(|line| line == format!("{checksum:08x} {file}")) {
        return Ok(());
    }
    let edits = BTreeSet::from_iter(changes.iter().map(|change| change.edit.as_str()));
    let edits = Vec::from_iter(edits).join(", ");
    Err(Error::OtherOriginal { file: file.clone(), edits, checksum })
}

/// `original` with all `changes` made. No two may change the same line.
pub fn apply(original: &str, mut changes: Vec<Change>) -> Result<String, Error> {
    let lines = Vec::from_iter(original.split_inclusive('\n'));
    changes.sort_by_key(|change| (lines_before(change), *change.lines.end()));
    let mut edited = String::new();
    let mut done = 0;
    let mut previous_edit = String::new();
    for change in changes {
        let (start, end) = (lines_before(&change), *change.lines.end());
        let Change { edit, file, action, text, .. } = change;
        if end > lines.len() {
            return Err(Error::NoSuchLine { edit, file, line: end });
        }
        if start < done {
            let line = start + 1;
            return Err(Error::Overlap { first: previous_edit, second: edit, file, line });
        }
        edited.extend(lines[done..start].iter().copied());
        match action {
            Action::Replace | Action::After => edited.push_str(&text),
            Action::Expose => edited.extend(lines[start..end].iter().map(|line| exposed(line))),
        }
        (done, previous_edit) = (end, edit);
    }
    edited.extend(lines[done..].iter().copied());
    Ok(edited)
}

/// How many lines of the original come before what `change` writes.
fn lines_before(change: &Change) -> usize {
    match change.action {
        Action::Replace | Action::Expose => change.lines.start() - 1,
        Action::After => *change.lines.end(),
    }
}

fn exposed(line: &str) -> String {
    format!("pub(crate) {}", line.trim_start().trim_start_matches("pub(super) "))
}
