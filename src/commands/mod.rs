//! One file for each command, and the `report` that two of them share.

mod analyze;
mod completions;
mod doctor;
mod lab;
mod list;
mod measure;
mod report;
mod run;
mod serve;

use std::fmt::Display;
use std::io::{self, Write};

pub(crate) use analyze::analyze;
pub(crate) use completions::completions;
pub(crate) use doctor::doctor;
pub(crate) use lab::lab;
pub(crate) use list::list;
pub(crate) use measure::{bench, compare};
pub(crate) use run::run;
pub(crate) use serve::serve;

/// Writes a line to standard output. A reader that has left, such as `head`, is no error.
fn say(line: impl Display) -> io::Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(io::Error::other(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, if that is possible.
fn remark(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", browserlab_scenarios::printable(&line.to_string()));
}
