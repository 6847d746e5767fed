//! A typeface at a size.

use std::sync::Arc;

/// Everything that decides the shape of a glyph.
#[derive(Clone)]
pub struct Font {
    /// The same for the same file, and different for any other.
    pub file_id: u64,
    /// An OpenType font or collection.
    pub file: Arc<dyn AsRef<[u8]> + Send + Sync>,
    /// Which font of a collection.
    pub index: u32,
    /// The size of its em, in pixels.
    pub size: f32,
    /// A variable font's position on each axis, as 2.14 fixed point.
    pub coordinates: Vec<i16>,
    /// Whether to thicken it, because its family has no bold face.
    pub embolden: bool,
    /// How many degrees to slant it, because its family has no italic face.
    pub skew: f32,
}

impl PartialEq for Font {
    fn eq(&self, other: &Self) -> bool {
        let key = |font: &Self| (font.file_id, font.index, font.size, font.embolden, font.skew);
        key(self) == key(other) && self.coordinates == other.coordinates
    }
}

impl std::fmt::Debug for Font {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Font({}.{} at {} px)", self.file_id, self.index, self.size)
    }
}
