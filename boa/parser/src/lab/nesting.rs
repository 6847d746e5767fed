//! A limit on recursion in Rust that is no call in script, so that the call stack does not count it.

use std::cell::Cell;

use crate::Error;

/// V8's words.
pub const TOO_DEEP: &str = "Maximum call stack size exceeded";
const MAX_DEPTH: u32 = 10_000;

thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });

/// One level of such recursion.
#[derive(Debug)]
pub struct Nested(());

impl Nested {
    /// `None` if it would be one too many.
    #[must_use]
    pub fn enter() -> Option<Self> {
        (DEPTH.get() < MAX_DEPTH).then(|| {
            DEPTH.set(DEPTH.get() + 1);
            Self(())
        })
    }

    pub(crate) fn in_source() -> Result<Self, Error> {
        Self::enter().ok_or_else(|| Error::general(TOO_DEEP, boa_ast::Position::new(1, 1)))
    }
}

impl Drop for Nested {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}
