//! What our edits add to boa's parser.

mod nesting;
mod pattern;

pub use self::nesting::{Nested, TOO_DEEP};
pub use self::pattern::for_regress;
