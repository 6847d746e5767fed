use std::io;

use browserlab_session::Failure;

/// Why an experiment could not be loaded or finished.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or an argument is unusable.
    #[error("{0}")]
    BadInput(String),
    /// A page was cut short.
    #[error("{what}: {failure}")]
    Page {
        /// The experiment, variant and point.
        what: String,
        /// What happened.
        failure: Failure,
    },
    /// A page threw or reported nothing, or a browser could not be driven.
    #[error("{0}")]
    Measurement(String),
    /// The system refused something.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    pub(crate) fn bad_input(cause: impl ToString) -> Self {
        Self::BadInput(cause.to_string())
    }
}
