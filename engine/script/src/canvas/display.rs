//! How a canvas gets onto the screen: as a bitmap to raster, or as a texture to composite as it is.

use std::rc::Rc;

use browserlab_document::ImageSource;
use browserlab_protocol::gpu::TextureId;

use super::Canvas;
use super::pixels::{HeldBitmap, Pixels};
use super::surface::Surface;
use crate::dom::{Node, State};
use crate::page::page;
use crate::webgl::DrawingBuffer;

pub(crate) fn show_drawing_buffer(node: &Node, buffer: Rc<DrawingBuffer>) {
    page().canvases.has_used_webgl.set(true);
    let surface = Surface::of_webgl(super::size_of(node), buffer);
    node.set_state(State::Canvas(Canvas::new(node, surface)));
}

impl Canvas {
    /// Call it for each canvas in a picture, before that is composited.
    pub(crate) fn present(&self) {
        self.surface.borrow().drawing_buffer.iter().for_each(|buffer| buffer.present());
    }

    /// What it shows, unless it is blank.
    pub(crate) fn shown(&self) -> Option<ImageSource> {
        let surface = self.surface.borrow();
        let pixels = surface.existing_pixels()?;
        let is_on_gpu = matches!(pixels, Pixels::Texture(_));
        Some(ImageSource {
            key: surface.key(),
            size: pixels.size(),
            is_on_gpu,
            keeps_ratio: false,
            is_vector: false,
        })
    }

    /// Where its pixels are and why, unless it is blank.
    pub(crate) fn backend(&self) -> Option<(&'static str, String)> {
        let surface = self.surface.borrow();
        Some((surface.existing_pixels()?.backend(), surface.reason().into()))
    }

    pub(crate) fn bitmap(&self, reads_back: bool) -> Option<Rc<HeldBitmap>> {
        match self.surface.borrow().existing_pixels()? {
            Pixels::Bitmap(bitmap) => Some(bitmap),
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
