//! The fonts inside the executable, which make a page look the same on every machine.
//!
//! They are Liberation Sans, Serif and Mono, whose metrics are those of Arial, Times New Roman and
//! Courier New. Their licence is in `fonts/LICENSE`.

use std::sync::{Arc, OnceLock};

use fontique::Blob;

use crate::css::computed::values::FontFamily;

/// Regular, bold, italic and bold italic.
macro_rules! family {
    ($name:literal) => {
        family!($name: "Regular", "Bold", "Italic", "BoldItalic")
    };
    ($name:literal: $($face:literal),+) => {
        [$(include_bytes!(concat!("../../fonts/Liberation", $name, "-", $face, ".ttf"))),+]
    };
}

static FILES: [[&[u8]; 4]; 3] = [family!("Sans"), family!("Serif"), family!("Mono")];

/// The bundled font for a family's name or generic keyword, if one stands in for it.
pub fn bundled_font(family: &str, bold: bool, italic: bool) -> Option<&'static [u8]> {
    let bundled = match family {
        "sans-serif" | "system-ui" => Bundled::Sans,
        "serif" | "cursive" | "fantasy" => Bundled::Serif,
        "monospace" => Bundled::Mono,
        name => Bundled::named(&FontFamily::Named(name.into()))?,
    };
    Some(FILES[bundled as usize][face_index(bold, italic)])
}

fn face_index(bold: bool, italic: bool) -> usize {
    usize::from(bold) + 2 * usize::from(italic)
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Bundled {
    Sans,
    Serif,
    Mono,
}

impl Bundled {
    /// The one that stands in for `family`, if any does.
    pub(super) fn named(family: &FontFamily) -> Option<Self> {
        Some(match family {
            FontFamily::SansSerif | FontFamily::SystemUi => Self::Sans,
            FontFamily::Serif | FontFamily::Cursive | FontFamily::Fantasy => Self::Serif,
            FontFamily::Monospace => Self::Mono,
            FontFamily::Named(name) => match name.to_ascii_lowercase().as_str() {
                "arial" | "helvetica" | "arimo" | "liberation sans" => Self::Sans,
                "times" | "times new roman" | "tinos" | "liberation serif" => Self::Serif,
                "courier" | "courier new" | "cousine" | "liberation mono" => Self::Mono,
                _ => return None,
            },
        })
    }

    /// The same blob each time, because glyph caches go by its id.
    pub(super) fn file(self, bold: bool, italic: bool) -> Blob<u8> {
        static BLOBS: OnceLock<[[Blob<u8>; 4]; 3]> = OnceLock::new();
        let blobs = || FILES.map(|family| family.map(|file| Blob::new(Arc::new(file))));
        BLOBS.get_or_init(blobs)[self as usize][face_index(bold, italic)].clone()
    }
}
