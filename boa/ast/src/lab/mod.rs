//! What our edits add to boa's scope analysis: finding a name without searching for it.

mod bindings;
mod name_list;

pub(crate) use self::bindings::Bindings;
pub use self::name_list::NameList;
