use std::time::Duration;

use browserlab_protocol::child::Role;

/// How a page came to its end, when nothing went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// It had nothing left to do.
    Idle,
    /// It logged the awaited line.
    SawLine,
    /// It still had timers or frames pending when its duration was over.
    StillBusy,
    /// It was [closed](crate::Session::close).
    Closed,
}

/// Why a page was cut short.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The page or the click's selector is unusable.
    #[error("{0}")]
    BadInput(String),
    /// A step of its flow cannot be done.
    #[error("{0}")]
    Step(String),
    /// It ran past its timeout.
    #[error("timed out after {} s, {doing}", .after.as_secs_f64())]
    Timeout {
        /// The timeout.
        after: Duration,
        /// What it was doing then.
        doing: String,
    },
    /// It can never log the awaited line, so waiting out the timeout would be pointless.
    #[error("the page went idle without logging a line that starts with `{0}`")]
    NeverLogged(String),
    /// Its processes passed the memory cap.
    #[error("the page passed its memory cap of {cap_mib} MiB (limits.memory_mib) and was stopped")]
    MemoryCap {
        /// The cap.
        cap_mib: u32,
    },
    /// One of its processes died.
    #[error("the {role} {how}")]
    Crashed {
        /// Which one.
        role: Role,
        /// Its exit status, and its last words if it had any.
        how: String,
    },
    /// Chromium did not start, died, or refused a command.
    #[error("{0}")]
    Chromium(String),
    /// Its saved trace stops in the middle of a task.
    #[error("its trace ends in the middle of a task")]
    TraceCutOff,
    /// The user stopped it.
    #[error("interrupted")]
    Interrupted,
}
