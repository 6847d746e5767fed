//! What our edits add to boa's strings.

mod joined;
mod storage;

pub use self::storage::Storage;
