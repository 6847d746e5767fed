//! The document: a tree of nodes in an arena, and what reads and writes it.
//!
//! In: the bytes of a page. Out: a [`Document`]. Nothing here knows about JavaScript.
//! Start reading at `dom/tree.rs`, then `html/parser.rs`.

mod css;
mod dom;
mod html;
mod style;

pub use css::color::{parse_color, serialize_color};
pub use css::selector::Selectors;
pub use dom::node::{Element, NodeData, NodeId};
pub use dom::state::State;
pub use dom::tree::{Document, TreeError};
pub use html::encoding::{Encoding, decode_html, decode_text};
pub use html::parser::{Parser, parse_fragment};
