//! The pixels that a picture names but does not hold.

use std::sync::Arc;

use browserlab_protocol::gpu::TextureId;
use browserlab_raster::{Bitmap, Brush, ImageBrush, ImageKey, Item, PixelSize};
use kurbo::{Affine, Rect};
use rustc_hash::FxHashSet;

use crate::grid::Cell;
use crate::rect::overlap;
use crate::tree::{Kind, Node, Tree};

/// Where the compositor gets images. One that cannot be had is not drawn.
pub trait Images {
    /// The pixels of an image. This is asked only when they are about to be drawn.
    fn bitmap(&mut self, key: ImageKey) -> Option<Arc<Bitmap>>;
    /// The texture of an accelerated canvas.
    fn texture(&mut self, key: ImageKey) -> Option<TextureId>;
}

/// An image, and the most pixels of it that are wanted.
pub(crate) type Wanted = (ImageKey, PixelSize);

/// Halves `image` until filtering it reads every pixel, as a mipmap would.
pub(crate) fn wanted_of(image: &ImageBrush, transform: Affine) -> Wanted {
    let [a, b, c, d, ..] = transform.as_coeffs();
    let halve = |mut side: u32, shown: f64| {
        while image.smooth && side > 1 && f64::from(side) > 2.0 * shown.abs() {
            side = side.div_ceil(2);
        }
        side.max(1)
    };
    let width = halve(image.size.width, image.placement.width() * a.hypot(b));
    (
        image.key,
        PixelSize::new(width, halve(image.size.height, image.placement.height() * c.hypot(d))),
    )
}

pub(crate) fn wanted_by(node: &Node) -> Option<Wanted> {
    match &node.kind {
        Kind::Ink { item: Item::Fill(_, Brush::Image(image)), transform, .. } => {
            Some(wanted_of(image, *transform))
        }
        _ => None,
    }
}

/// The images in the pattern that `node` is painted with, if it is.
fn wanted_by_pattern(node: &Node) -> Option<FxHashSet<Wanted>> {
    let Kind::Ink { item: Item::Fill(_, Brush::Pattern(pattern)), .. } = &node.kind else {
        return None;
    };
    Some(Tree::of_tile(pattern).images())
}

impl Tree {
    /// Every image in it.
    pub(crate) fn images(&self) -> FxHashSet<Wanted> {
        let in_patterns = self.nodes.iter().filter_map(wanted_by_pattern).flatten();
        self.nodes.iter().filter_map(wanted_by).chain(in_patterns).collect()
    }

    /// The size at which the image `key` was painted.
    pub(crate) fn size_of_image(&self, key: ImageKey) -> Option<PixelSize> {
        self.nodes.iter().find_map(|node| match &node.kind {
            Kind::Ink { item: Item::Fill(_, Brush::Image(image)), .. } if image.key == key => {
                Some(image.size)
            }
            _ => None,
        })
    }

    /// Whether `cell` shows an image or a canvas.
    pub(crate) fn has_image_in(&self, cell: &Cell) -> bool {
        let mut found = FxHashSet::default();
        cell.nodes().for_each(|node| self.find_images(node, cell.inked, &mut found));
        !found.is_empty()
    }

    /// Adds the images that the node `index` shows inside `seen`.
    pub(crate) fn find_images(&self, index: usize, seen: Rect, found: &mut FxHashSet<Wanted>) {
        let node = &self.nodes[index];
        let Some(seen) = overlap(node.bounds, seen) else { return };
        found.extend(wanted_by(node));
        found.extend(wanted_by_pattern(node).into_iter().flatten());
        if let Some(inside) = self.group(index).and_then(|group| group.painted.needed_for(seen)) {
            self.children(index).for_each(|child| self.find_images(child, inside, found));
        }
    }
}
