//! From the text of CSS to rules and values: <https://www.w3.org/Style/CSS/current-work>
//!
//! Start reading at `longhands.rs`, then `sheet.rs`.

pub(crate) mod color;
pub(crate) mod computed;
pub(crate) mod conditions;
pub(crate) mod declarations;
mod editing;
mod expand;
pub(crate) mod font;
pub(crate) mod font_face;
mod host_context;
pub(crate) mod input;
pub(crate) mod keyframes;
pub(crate) mod longhands;
pub(crate) mod matching;
pub(crate) mod numeric;
pub(crate) mod property;
pub(crate) mod pseudo;
mod query;
pub(crate) mod rule_list;
pub(crate) mod selector;
pub(crate) mod sheet;
pub(crate) mod shorthands;
pub(crate) mod siblings;
pub(crate) mod source_set;
pub(crate) mod syntax;
pub(crate) mod token;
pub(crate) mod unsupported;
pub(crate) mod variables;
