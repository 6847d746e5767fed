//! Errors as the user sees them: a message and an exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use browserlab_session::Failure;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    /// The page threw, crashed or passed a limit.
    Failed = 1,
    /// Bad arguments or an unreadable input.
    BadInput = 2,
    /// A gate ran out of time.
    Undecided = 3,
    Timeout = 124,
    Interrupted = 130,
}

impl From<&Failure> for Status {
    fn from(failure: &Failure) -> Self {
        match failure {
            Failure::BadInput(_) => Self::BadInput,
            Failure::Timeout { .. } | Failure::NeverLogged(_) => Self::Timeout,
            Failure::Interrupted => Self::Interrupted,
            _ => Self::Failed,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Error {
    status: Status,
    message: String,
}

impl Error {
    pub(crate) fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn bad_input(message: impl Display) -> Self {
        Self::new(Status::BadInput, message)
    }

    pub(crate) fn report(self) -> ExitCode {
        let _ = writeln!(io::stderr(), "error: {}", browserlab_scenarios::printable(&self.message));
        ExitCode::from(self.status as u8)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(Status::Failed, error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::new((&failure).into(), failure)
    }
}
