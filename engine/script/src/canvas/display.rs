//! How a canvas gets onto the screen: as a bitmap to raster, or as a texture to composite as it is.

use std::rc::Rc;

use browserlab_document::ImageSource;
use browserlab_protocol::gpu::TextureId;

use super::Canvas;
use super::pixels::{HeldBitmap, Pixels};

impl Canvas {
    /// What it shows, unless it is blank.
    pub(crate) fn shown(&self) -> Option<ImageSource> {
        let surface = self.surface.borrow();
        let pixels = surface.existing_pixels()?;
        let is_on_gpu = matches!(pixels, Pixels::Texture(_));
        Some(ImageSource { key: surface.key(), size: pixels.size(), is_on_gpu })
    }

    /// Where its pixels are and why, unless it is blank.
    pub(crate) fn backend(&self) -> Option<(&'static str, String)> {
        let surface = self.surface.borrow();
        Some((surface.existing_pixels()?.backend(), surface.reason().into()))
    }

    pub(crate) fn bitmap(&self, reads_back: bool) -> Option<Rc<HeldBitmap>> {
        match self.surface.borrow().existing_pixels()? {
            Pixels::Bitmap(bitmap) => Some(bitmap.clone()),
            texture => reads_back.then(|| texture.to_bitmap()),
        }
    }

    pub(crate) fn texture(&self) -> Option<TextureId> {
        match self.surface.borrow().existing_pixels()? {
            Pixels::Texture(texture) => Some(texture.id()),
            Pixels::Bitmap(_) => None,
        }
    }
}
