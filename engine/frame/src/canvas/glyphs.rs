//! Text for the GPU process, which has no fonts.
//!
//! It mostly goes there as glyph masks, from the cache that software drawing uses. A display list
//! carries each mask once, so the GPU process needs to remember none.

use std::sync::Arc;

use browserlab_raster::{DrawOp, GlyphRun, Mask, Paint, PixelSize, PlacedMask, Shape};
use kurbo::Affine;
use rustc_hash::FxHashMap;

/// Larger text goes as outlines, which then take less time than its masks.
const MAX_EM: f64 = 128.0;
/// So does text that would add more than this to a display list.
const MAX_NEW_BYTES: usize = 4 << 20;

/// The masks of one display list.
#[derive(Default)]
pub(super) struct GlyphMasks {
    pub(super) masks: Vec<Arc<Mask>>,
    pub(super) bytes: usize,
    /// The index of each, by its address, which is its own while it is held here.
    indices: FxHashMap<*const Mask, u32>,
}

impl GlyphMasks {
    /// Gives `op`, which is for a surface of `size`, a shape that needs no font.
    pub(super) fn replace_text(&mut self, op: &mut DrawOp, size: PixelSize) {
        let Shape::Text(runs, transform) = &op.shape else { return };
        let glyphs = suits_masks(op, runs, *transform).then(|| self.place(runs, *transform, size));
        op.shape = glyphs.flatten().map(Shape::Glyphs).unwrap_or_else(|| {
            let (path, rule) = op.shape.to_path();
            Shape::Fill(path, rule)
        });
    }

    /// `None` if the masks are too large.
    fn place(
        &mut self,
        runs: &[GlyphRun],
        transform: Affine,
        size: PixelSize,
    ) -> Option<Vec<PlacedMask>> {
        let mut glyphs = Vec::with_capacity(runs.iter().map(|run| run.glyphs.len()).sum());
        let (most_bytes, mut is_complete) = (self.bytes + MAX_NEW_BYTES, true);
        for run in runs {
            run.for_each_mask(transform, 0.0, size.bounds().into(), |mask, place| {
                is_complete &= self.bytes < most_bytes && PlacedMask::can_have(mask);
                if is_complete {
                    let corner = [place.x0 as i32, place.y0 as i32];
                    glyphs.push(PlacedMask { mask: self.index_of(mask), corner });
                }
            });
        }
        is_complete.then_some(glyphs)
    }

    fn index_of(&mut self, mask: &Arc<Mask>) -> u32 {
        *self.indices.entry(Arc::as_ptr(mask)).or_insert_with(|| {
            self.bytes += size_of::<Mask>() + mask.bytes().len();
            self.masks.push(mask.clone());
            self.masks.len() as u32 - 1
        })
    }
}

/// Masks are made for the canvas's own pixels, so they cannot go on a layer. Text at a slant is
/// often turning, and would need new ones in each frame.
fn suits_masks(op: &DrawOp, runs: &[GlyphRun], transform: Affine) -> bool {
    let needs_layer = op.shadow.is_some() || op.filters.is_some() || op.composite.is_unbounded();
    let [a, b, c, d, ..] = transform.as_coeffs().map(f64::abs);
    let scale = a.max(b).max(c).max(d);
    // A quarter turn leaves a rounding error where there should be 0.
    let is_slanted = a.min(b).max(c.min(d)) > 1e-9;
    let is_small = runs.iter().all(|run| f64::from(run.font.size) * scale <= MAX_EM);
    matches!(op.paint, Paint::Color(_)) && !needs_layer && !is_slanted && is_small
}
