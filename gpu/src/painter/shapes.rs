//! Cuts shapes into quads. A rectangle is one, and so is a glyph or a small path, with a mask in the
//! atlas. A large path has a quad for each of its strips, and for each gap inside it.

use browserlab_raster::{
    Color, DrawOp, Mask, Outline, Paint, PixelRect, PixelSize, PlacedMask, Shape,
};
use vello_common::kurbo::Rect;

use super::Playback;
use super::brush::Brush;
use super::pipelines::CoverageKind;
use super::quad::Coverage;
use super::region::Region;
use super::resources::MAX_MASK_SIDE;
use super::strips::{self, Strips};

/// A strip's quads cost about as much as shading this many pixels of a mask.
const PIXELS_PER_STRIP: u64 = 256;
/// A turned rectangle is one quad unless that would have this many times its area.
const MAX_OVERDRAW: f64 = 3.0;

impl Playback<'_> {
    /// Draws the shape of `op` with its paint, in a mode that leaves other pixels alone.
    pub(super) fn draw(
        &mut self,
        op: &DrawOp,
        image: Option<&wgpu::Texture>,
        region: &Region,
    ) -> Option<()> {
        self.draw_tinted(op, image, None, region)
    }

    /// The same, but with a `tint` only the image's alpha counts.
    pub(super) fn draw_tinted(
        &mut self,
        op: &DrawOp,
        image: Option<&wgpu::Texture>,
        tint: Option<Color>,
        region: &Region,
    ) -> Option<()> {
        if let Shape::Glyphs(glyphs) = &op.shape {
            return self.draw_glyphs(op, glyphs, region);
        }
        let surface = self.batch.size();
        let outline = op.shape.outline(surface)?;
        let sharp = outline.whole_pixels(surface);
        let area = sharp.or_else(|| surface.crop_to(outline.bounds()))?.intersect(region.bounds)?;
        let mut brush = Brush::new(op, image, area, &mut self.batch)?;
        if let Some(color) = tint {
            brush = brush.for_shadow(color);
        }

        let is_among_masks = self.batch.call_to_join(area, &brush) == Some(CoverageKind::Mask);
        match (region.strips_that_cut(area), &outline) {
            (None, _) if sharp.is_some() => self.batch.add_whole(area, &brush),
            (None, Outline::Rect(rect)) if !is_among_masks => {
                self.batch.add(area, Coverage::of_rect(*rect), &brush)
            }
            (None, _) if let Some(edges) = edges_of(op, area) => {
                self.batch.add(area, edges, &brush)
            }
            (clip, _) => {
                self.rasterizer.fill(&outline, clip, surface, &mut self.strips);
                self.add_path(area, &brush);
            }
        }
        Some(())
    }

    /// Adds the part of `self.strips` that lies in `area`.
    fn add_path(&mut self, area: PixelRect, brush: &Brush) {
        let Some(area) = self.strips.bounds_in(area) else { return };
        let strips = std::mem::take(&mut self.strips);
        if fits_in_atlas(area.size) && area.size.area() <= PIXELS_PER_STRIP * strips.count() as u64
        {
            strips::to_mask(strips.near(area), area, &mut self.mask);
            self.add_masked(area, brush);
        } else {
            self.add_strips(&strips, area, brush);
            self.add_gaps(&strips, area, brush);
        }
        self.strips = strips;
    }

    fn add_strips(&mut self, strips: &Strips, area: PixelRect, brush: &Brush) {
        for strip in strips.near(area) {
            let Some(seen) = strip.rect.intersect(area) else { continue };
            for left in (0..seen.size.width).step_by(MAX_MASK_SIDE as usize) {
                let width = (seen.size.width - left).min(MAX_MASK_SIDE);
                let size = PixelSize { width, ..seen.size };
                let piece = PixelRect { x: seen.x + left, y: seen.y, size };
                strips::to_mask([strip], piece, &mut self.mask);
                self.add_masked(piece, brush);
            }
        }
    }

    /// Gaps that lie exactly under each other become one quad.
    fn add_gaps(&mut self, strips: &Strips, area: PixelRect, brush: &Brush) {
        let mut gaps = strips.near(area).filter_map(|strip| strip.gap.intersect(area)).peekable();
        while let Some(mut gap) = gaps.next() {
            while let Some(next) = gaps.next_if(|next| {
                (next.x, next.size.width, next.y)
                    == (gap.x, gap.size.width, gap.y + gap.size.height)
            }) {
                gap.size.height += next.size.height;
            }
            self.batch.add_whole(gap, brush);
        }
    }

    /// Adds a quad whose coverage is `self.mask`.
    fn add_masked(&mut self, area: PixelRect, brush: &Brush) {
        if let Some(place) = self.batch.store_mask(area.size, &self.mask) {
            self.batch.add(area, Coverage::of_mask(place, [area.x as i32, area.y as i32]), brush);
        }
    }

    fn draw_glyphs(&mut self, op: &DrawOp, glyphs: &[PlacedMask], region: &Region) -> Option<()> {
        let (masks, surface) = (self.glyph_masks, self.batch.size());
        let visible = glyphs.iter().filter_map(|glyph| {
            let mask: &Mask = masks.get(glyph.mask as usize)?;
            let ([x, y], size) = (glyph.corner.map(i64::from), mask.size());
            let area = surface.crop(x..x + i64::from(size.width), y..y + i64::from(size.height))?;
            Some((glyph, mask, area.intersect(region.bounds)?))
        });
        let whole = visible.clone().map(|(.., area)| area).reduce(PixelRect::union)?;
        let brush = Brush::new(op, None, whole, &mut self.batch)?;
        let is_cut = region.strips_that_cut(whole).is_some();

        for (glyph, mask, area) in visible {
            if is_cut && let Some(clip) = region.strips_that_cut(area) {
                self.add_cut_glyph(mask, glyph.corner, clip, area, &brush);
            } else {
                let place = self.batch.store_glyph(glyph.mask as usize, mask)?;
                self.batch.add(area, Coverage::of_mask(place, glyph.corner), &brush);
            }
        }
        Some(())
    }

    /// A glyph on the edge of a clip gets a mask of its own.
    fn add_cut_glyph(
        &mut self,
        glyph: &Mask,
        [x, y]: [i32; 2],
        clip: &Strips,
        area: PixelRect,
        brush: &Brush,
    ) {
        strips::to_mask(clip.near(area), area, &mut self.mask);
        let first = (area.y as i32 - y) * glyph.size().width as i32 + (area.x as i32 - x);
        for (byte, &ink) in
            self.mask.iter_mut().zip(glyph.window(first as usize, area.size).flatten())
        {
            *byte = ((u32::from(*byte) * u32::from(ink) + 127) / 255) as u8;
        }
        self.add_masked(area, brush);
    }
}

fn fits_in_atlas(size: PixelSize) -> bool {
    size.width.max(size.height) <= MAX_MASK_SIDE
}

/// The edges of a turned image or gradient, which the shader estimates the coverage from. A plain
/// colour takes the exact way, as it does in software.
fn edges_of(op: &DrawOp, area: PixelRect) -> Option<Coverage> {
    let (&Shape::Rect(rect, transform), Paint::Image(_) | Paint::Gradient(_)) =
        (&op.shape, &op.paint)
    else {
        return None;
    };
    let is_compact =
        Rect::from(area).area() <= MAX_OVERDRAW * (rect.area() * transform.determinant()).abs();
    // The distance to a far edge must fit in the GPU's floats.
    let is_near = transform.transform_rect_bbox(rect).size().max_side() < 1e6;
    (is_compact && is_near).then(|| Coverage::of_turned_rect(rect.abs(), transform))
}
