//! From style sheets and the tree to a computed style for each element.

pub(crate) mod computed;
pub(crate) mod keywords;
pub(crate) mod values;
