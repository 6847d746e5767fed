//! Limits that script can run into. Each is a `RangeError` that can be caught, with V8's words.

use std::cell::RefCell;

use boa_parser::lab::{Nested, TOO_DEEP};

use crate::vm::Vm;
use crate::{JsError, JsNativeError, JsObject, JsResult, JsString};

/// V8's limit, in code units.
pub(crate) const MAX_STRING_LENGTH: usize = (1 << 29) - 24;

thread_local! {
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
    JsNativeError::range().with_message(TOO_DEEP).into()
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

/// Hold it for one level of following nested data or a chain of proxies.
pub(crate) fn nested() -> JsResult<Nested> {
    Nested::enter().ok_or_else(stack_overflow)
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
