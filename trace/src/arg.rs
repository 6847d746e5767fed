use crate::Value;

/// An argument on its way into the trace. It borrows, so that recording allocates nothing.
#[derive(Debug, Clone, Copy)]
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
    fn from(text: &'a str) -> Self {
        Self::Text(text)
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
