//! A box's `mask`: <https://drafts.fxtf.org/css-masking/#positioned-masks>
//!
//! Its layers are painted like those of a background, into a group that keeps what is under it.

use browserlab_raster::{Composite, Compositing, MaskMode};
use kurbo::Rect;

use super::background::{ImageLayer, nth};
use super::border::Shape;
use super::order::Placed;
use super::painter::Painter;
use crate::css::computed::compositing::{MaskImage, MaskSource};
use crate::layout::tree::BoxId;

impl Painter<'_> {
    pub(super) fn paint_mask(&mut self, placed: Placed) {
        let (id, style) = (placed.id, &self.tree[placed.id].style.compositing);
        let (shapes, count) = (self.shapes(placed), style.mask_image.len());
        self.in_group(id, Compositing::mask(MaskMode::Alpha), |painter| {
            for layer in (0..count).rev() {
                let is_element = matches!(style.mask_image[layer], Some(MaskImage::Element(_)));
                let mode = match nth(&style.mask_mode, layer) {
                    // A `<mask>` comes out as alpha, whatever it counts by.
                    _ if is_element => MaskMode::Alpha,
                    MaskSource::Luminance => MaskMode::Luminance,
                    MaskSource::Alpha | MaskSource::MatchSource => MaskMode::Alpha,
                };
                // Under the bottom layer there is nothing to combine it with.
                let operator = match nth(&style.mask_composite, layer) {
                    _ if layer == count - 1 => Composite::SourceOver,
                    composite => composite.operator(),
                };
                let compositing =
                    Compositing { backdrop: None, filters: mode.to_alpha(), operator };
                painter.in_group_if_needed(id, compositing, |painter| {
                    if is_element {
                        painter.paint_mask_element(placed);
                    }
                    for shape in &shapes {
                        painter.paint_mask_layer(id, layer, shape, placed.in_sight);
                    }
                });
            }
        });
    }

    /// An image that is not there is transparent.
    fn paint_mask_layer(&mut self, id: BoxId, layer: usize, shape: &Shape, in_sight: Rect) {
        let (this, style) = (&self.tree[id], &self.tree[id].style.compositing);
        let Some(MaskImage::Image(image)) = &style.mask_image[layer] else { return };
        let position = nth(&style.mask_position, layer);
        let layer = ImageLayer {
            image,
            position: [&position.x, &position.y],
            size: nth(&style.mask_size, layer),
            repeat: *nth(&style.mask_repeat, layer),
            room: shape.reference_box(*nth(&style.mask_origin, layer), this).rect,
            clip: shape.reference_box(*nth(&style.mask_clip, layer), this),
        };
        self.paint_image_layer(this, layer, in_sight);
    }
}
