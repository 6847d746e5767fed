//! Limits that script can run into. Each is a `RangeError` that can be caught, with V8's words.

use std::cell::{Cell, RefCell};

use crate::vm::Vm;
use crate::{JsError, JsNativeError, JsObject, JsResult, JsString};

/// V8's limit, in code units.
pub(crate) const MAX_STRING_LENGTH: usize = (1 << 29) - 24;
/// How deep built-in functions follow nested data or a chain of proxies.
const MAX_NESTING: u32 = 10_000;

thread_local! {
    static NESTING: Cell<u32> = const { Cell::new(0) };
    static JOINING: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

impl Vm {
    /// Whether another call would be one too many. Those of built-in functions count too.
    #[inline]
    pub(crate) fn is_stack_full(&self) -> bool {
        self.shadow_stack.stack.len() >= self.runtime_limits.recursion_limit()
            || self.stack.stack.len() >= self.runtime_limits.stack_size_limit()
    }
}

#[cold]
pub(crate) fn stack_overflow() -> JsError {
    JsNativeError::range().with_message("Maximum call stack size exceeded").into()
}

#[cold]
pub(crate) fn string_too_long() -> JsError {
    JsNativeError::range().with_message("Invalid string length").into()
}

pub(crate) fn check_string_length(length: usize) -> JsResult<()> {
    if length > MAX_STRING_LENGTH {
        return Err(string_too_long());
    }
    Ok(())
}

/// `left + right`.
pub(crate) fn join_strings(left: &JsString, right: &JsString) -> JsResult<JsString> {
    check_string_length(left.len() + right.len())?;
    Ok(left.join(right))
}

/// One level of recursion in Rust that is no call in script, so that the call stack does not count it.
pub(crate) struct Nested(());

impl Nested {
    pub(crate) fn enter() -> JsResult<Self> {
        if NESTING.get() >= MAX_NESTING {
            return Err(stack_overflow());
        }
        NESTING.set(NESTING.get() + 1);
        Ok(Self(()))
    }
}

impl Drop for Nested {
    fn drop(&mut self) {
        NESTING.set(NESTING.get() - 1);
    }
}

/// An array that is being turned into text. In browsers, one that contains itself is empty there.
pub(crate) struct Joining(());

impl Joining {
    /// `None` if `array` is being joined already.
    pub(crate) fn enter(array: &JsObject) -> Option<Self> {
        JOINING.with_borrow_mut(|arrays| {
            if arrays.contains(&array.address()) {
                return None;
            }
            arrays.push(array.address());
            Some(Self(()))
        })
    }
}

impl Drop for Joining {
    fn drop(&mut self) {
        JOINING.with_borrow_mut(Vec::pop);
    }
}
