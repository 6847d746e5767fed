//! Fonts, and the text that is shaped with them.

use crate::style::computed::TextStyle;

/// The fonts that a page can use.
#[derive(Default)]
pub struct Fonts {}

/// The lengths of the units that depend on a font's own shapes, in pixels.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FontUnits {
    pub(crate) ex: f32,
    pub(crate) ch: f32,
}

impl Fonts {
    pub(crate) fn units(&mut self, style: &TextStyle) -> FontUnits {
        FontUnits { ex: style.font_size / 2.0, ch: style.font_size / 2.0 }
    }
}
