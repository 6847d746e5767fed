//! What a writer puts in the ring: an event before it has been paired up and given owned strings.

use serde::{Deserialize, Serialize};

use crate::{Category, Phase, Timestamp, Value};

/// An argument on its way into the trace. It borrows, so that recording allocates nothing.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Arg<'a> {
    /// A count or a size.
    Count(u64),
    /// A yes or no.
    Flag(bool),
    /// Any text.
    Text(&'a str),
}

impl From<u64> for Arg<'_> {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<u32> for Arg<'_> {
    fn from(count: u32) -> Self {
        Self::Count(count.into())
    }
}

impl From<usize> for Arg<'_> {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<bool> for Arg<'_> {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<'a> From<&'a str> for Arg<'a> {
    /// Long text (a `data:` URL, say) is cut, so that one event cannot fill the ring.
    fn from(text: &'a str) -> Self {
        Self::Text(clip(text))
    }
}

impl From<Arg<'_>> for Value {
    fn from(arg: Arg) -> Self {
        match arg {
            Arg::Count(count) => count.into(),
            Arg::Flag(flag) => flag.into(),
            Arg::Text(text) => text.into(),
        }
    }
}

pub(crate) fn clip(text: &str) -> &str {
    const MAX_TEXT_BYTES: usize = 1024;
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

/// A span is written as two records, so that a hang or a crash shows what was running.
#[derive(Serialize, Deserialize)]
pub(crate) enum Record<'a, Args> {
    Begin(#[serde(borrow)] Head<'a, Args>),
    End { tid: u32, at: Timestamp },
    Whole(#[serde(borrow)] Head<'a, Args>, Phase),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Head<'a, Args> {
    pub(crate) tid: u32,
    pub(crate) at: Timestamp,
    pub(crate) category: Category,
    pub(crate) name: &'a str,
    pub(crate) args: Args,
}
