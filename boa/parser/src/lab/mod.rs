//! What our edits add to boa's parser.

mod pattern;

pub use self::pattern::for_regress;
