//! Fonts, and turning characters into glyphs. Start at `fonts.rs`, then `shape.rs`.

mod bundled;
mod capitals;
mod face;
mod fonts;
mod line;
mod shape;
mod system;
mod web;

pub use bundled::bundled_font;
pub(crate) use face::Metrics;
pub use fonts::Fonts;
pub use line::{CanvasFont, TextLine};
pub(crate) use shape::{
    Cluster, NO_BREAK_SPACE, OBJECT, Shaped, Span, ZERO_WIDTH_SPACE, reorder_visually,
};
pub use system::{SystemFont, SystemFontFinder};
pub use web::{FontError, FontStatus, WebFontId};
