//! The column at which an inline script begins. The parser tells only its line.

use std::collections::HashMap;

/// A script is put behind as many spaces, which a page of one long line must not pay for again and again.
/// One that begins further to the right counts its columns from its own start.
const MAX_COLUMN: usize = 2000;
/// So much of a script's first line tells it from the others on that line.
const TELLING_BYTES: usize = 40;

/// The start of each line of the document that has a script's tag, by its number.
#[derive(Default)]
pub(super) struct ScriptColumns(HashMap<u32, String>);

impl ScriptColumns {
    pub(super) fn of(html: &str) -> Self {
        let starts = html.lines().map(|line| &line[..line.floor_char_boundary(MAX_COLUMN)]);
        let tagged = (1..)
            .zip(starts)
            .filter(|(_, line)| line.contains("<script") || line.contains("<SCRIPT"));
        Self(tagged.map(|(number, line)| (number, line.into())).collect())
    }

    /// `source` behind as many spaces as it has characters before it on `line`.
    pub(super) fn indent(&self, source: &str, line: u32) -> String {
        let first = source.lines().next().unwrap_or_default();
        let after_tag = format!(">{}", &first[..first.floor_char_boundary(TELLING_BYTES)]);
        let before = self
            .0
            .get(&line)
            .and_then(|text| Some(text[..=text.find(&after_tag)?].chars().count()));
        " ".repeat(before.unwrap_or(0)) + source
    }
}
