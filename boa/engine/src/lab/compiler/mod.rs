//! What our edits add to boa's compiler.

mod names;
mod operands;
mod unwinding;

pub(crate) use self::names::{CalleeNames, not_callable};
