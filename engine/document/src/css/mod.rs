//! CSS: <https://www.w3.org/Style/CSS/current-work>

pub(crate) mod color;
mod matching;
pub(crate) mod selector;
