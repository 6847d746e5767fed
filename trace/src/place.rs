//! Where in a script something happened.

use std::cmp::Ordering;
use std::fmt;

/// No line that a person wrote is longer. Beyond it, only the column tells one statement from the next.
const LONGEST_WRITTEN_LINE: u32 = 300;

/// A file, a line and a column, as far as those are known. The default is nowhere.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// `file:line`, or only the file, as a trace has it.
    file_and_line: String,
    file_length: usize,
    line: u32,
    column: u32,
}

impl Place {
    /// `line` and `column` count from 1, and are 0 if they are not known.
    pub fn new(file: &str, line: u32, column: u32) -> Self {
        let file_length = file.len();
        match line {
            _ if file.is_empty() => Self::default(),
            0 => Self { file_and_line: file.into(), file_length, line: 0, column: 0 },
            _ => Self { file_and_line: format!("{file}:{line}"), file_length, line, column },
        }
    }

    /// The place that `text` spells, with or without a line and a column.
    pub fn parse(text: &str) -> Self {
        let with_column = text
            .rsplit_once(':')
            .and_then(|(start, column)| Some(Self::from_trace(start, column.parse().ok()?)));
        with_column.filter(|place| place.line > 0).unwrap_or_else(|| Self::from_trace(text, 0))
    }

    pub(crate) fn from_trace(file_and_line: &str, column: u32) -> Self {
        match file_and_line.rsplit_once(':') {
            Some((file, line)) if let Ok(line) = line.parse() => Self::new(file, line, column),
            _ => Self::new(file_and_line, 0, 0),
        }
    }

    /// Its path from the root of the page's origin, or else its URL.
    pub fn file(&self) -> Option<&str> {
        Some(&self.file_and_line[..self.file_length]).filter(|file| !file.is_empty())
    }

    /// From 1.
    pub fn line(&self) -> Option<u32> {
        (self.line > 0).then_some(self.line)
    }

    /// From 1.
    pub fn column(&self) -> Option<u32> {
        (self.column > 0).then_some(self.column)
    }

    /// Whether at least the file is known.
    pub fn is_known(&self) -> bool {
        self.file().is_some()
    }

    /// Such as `app.js:12`.
    pub fn file_and_line(&self) -> &str {
        &self.file_and_line
    }

    /// What all places on one line have in common. On a minified line each stays apart.
    pub fn whole_line(&self) -> Self {
        let column = if self.column > LONGEST_WRITTEN_LINE { self.column } else { 0 };
        Self { column, ..self.clone() }
    }
}

/// Such as `app.js:12:7`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.file_and_line)?;
        self.column().map_or(Ok(()), |column| write!(f, ":{column}"))
    }
}

impl Ord for Place {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.file(), self.line, self.column).cmp(&(other.file(), other.line, other.column))
    }
}

impl PartialOrd for Place {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
