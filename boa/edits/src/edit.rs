//! The format of an edit: its reason in plain text, and then its changes.
//!
//! ```text
//! What is wrong, and what this does about it.
//!
//! @ engine/value/operations.rs replace 757 (rem_fast)
//! The lines that take the place of that one.
//! ```
//!
//! Lines are numbered as in boa's release, whatever other edits do to the file.

use std::ops::RangeInclusive;

use crate::Error;

const HEADING: &str = "@ ";

/// What a change does to its lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// Puts its text in their place. With no text, that deletes them.
    Replace,
    /// Puts its text below them.
    After,
    /// Makes the private item or field on each of them visible to our modules.
    Expose,
}

/// One place that an edit changes.
#[derive(Clone, Debug)]
pub struct Change {
    pub(crate) edit: String,
    pub(crate) file: String,
    pub(crate) action: Action,
    /// Counted from 1.
    pub(crate) lines: RangeInclusive<usize>,
    pub(crate) text: String,
}

/// Reads the edit called `name`.
pub fn parse(name: &str, text: &str) -> Result<Vec<Change>, Error> {
    let mut changes = Vec::<Change>::new();
    for (number, line) in (1..).zip(text.lines()) {
        if let Some(heading) = line.strip_prefix(HEADING) {
            let malformed = || Error::Malformed { edit: name.into(), line: number };
            changes.push(parse_heading(name, heading).ok_or_else(malformed)?);
        } else if let Some(change) = changes.last_mut() {
            change.text.push_str(line);
            change.text.push('\n');
        }
    }
    Ok(changes)
}

/// The item in brackets is only for the reader.
fn parse_heading(edit: &str, heading: &str) -> Option<Change> {
    let mut words = heading.split_whitespace();
    let file = words.next()?.into();
    let action = match words.next()? {
        "replace" => Action::Replace,
        "after" => Action::After,
        "expose" => Action::Expose,
        _ => return None,
    };
    let range = words.next()?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let lines = first.parse().ok()?..=last.parse().ok()?;
    let is_valid = *lines.start() > 0 && !lines.is_empty();
    is_valid.then(|| Change { edit: edit.into(), file, action, lines, text: String::new() })
}
