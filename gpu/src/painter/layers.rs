//! What is first drawn on a texture of its own, no larger than it needs: a shape with a filter, a
//! shadow, and a shape in a mode that changes pixels outside it too.

use browserlab_raster::{
    CastShadow, Color, Composite, DrawOp, Filter, FilterEdge, FilterPass, Layer, Paint, PixelSize,
    Shape,
};
use vello_common::kurbo::{Affine, Rect, Vec2};

use super::Playback;
use super::region::Region;

impl Playback<'_> {
    pub(super) fn draw_filtered(
        &mut self,
        op: &DrawOp,
        filters: &[Filter],
        image: Option<&wgpu::Texture>,
        region: &Region,
    ) -> Option<()> {
        let (layer, passes) = Layer::for_filters(op, filters, region.bounds);
        let texture = self.draw_layer(&layer, image, passes)?;
        self.play(&layer.result, Some(&texture), region);
        self.batch.retire_layer(texture);
        Some(())
    }

    pub(super) fn draw_shadow(
        &mut self,
        op: &DrawOp,
        shadow: CastShadow,
        image: Option<&wgpu::Texture>,
        region: &Region,
    ) -> Option<()> {
        let (layer, sigma) = Layer::for_shadow(op, shadow, region.bounds);
        let blur = (sigma > 0.0).then_some(Filter::Blur(Vec2::splat(sigma)));
        let all = layer.size.bounds().into();
        let passes = FilterPass::plan(blur.as_slice(), all, all, FilterEdge::Transparent);
        let texture = self.draw_layer(&layer, image, passes)?;
        self.compose_layer(&layer, &texture, Some(shadow.color), region);
        self.batch.retire_layer(texture);
        Some(())
    }

    /// For the modes in which transparent paint clears a pixel.
    pub(super) fn compose_everywhere(
        &mut self,
        op: &DrawOp,
        image: Option<&wgpu::Texture>,
        region: &Region,
    ) -> Option<()> {
        if matches!(op.composite, Composite::Clear | Composite::Copy) {
            return self.replace(op, image, None, region);
        }
        let layer = Layer::for_mode(op, region.bounds);
        let texture = self.draw_layer(&layer, image, Vec::new())?;
        self.compose_layer(&layer, &texture, None, region);
        self.batch.retire_layer(texture);
        Some(())
    }

    /// Draws a finished layer in any mode, in the colour `tint` if it is a shadow.
    fn compose_layer(
        &mut self,
        layer: &Layer,
        texture: &wgpu::Texture,
        tint: Option<Color>,
        region: &Region,
    ) -> Option<()> {
        let op = &layer.result;
        if matches!(op.composite, Composite::Clear | Composite::Copy) {
            return self.replace(op, Some(texture), tint, region);
        }
        if op.composite.is_unbounded() {
            let surface = self.batch.size();
            let covered = op.shape.outline(surface).map_or(Rect::ZERO, |outline| outline.bounds());
            for rect in around(covered, surface) {
                self.clear(rect, region);
            }
        }
        self.draw_tinted(op, Some(texture), tint, region)
    }

    /// `clear` and `copy` keep nothing of the old pixels, so they need no layer.
    fn replace(
        &mut self,
        op: &DrawOp,
        image: Option<&wgpu::Texture>,
        tint: Option<Color>,
        region: &Region,
    ) -> Option<()> {
        self.clear(region.bounds.into(), region);
        if op.composite == Composite::Clear {
            return Some(());
        }
        // On the edge of a clip, each pixel has kept just the share that the new paint leaves it.
        let added = DrawOp { composite: Composite::Lighter, ..op.clone() };
        self.draw_tinted(&added, image, tint, region)
    }

    fn clear(&mut self, rect: Rect, region: &Region) {
        self.draw(&DrawOp::new(Shape::Rect(rect, Affine::IDENTITY), Paint::Clear), None, region);
    }

    fn draw_layer(
        &mut self,
        layer: &Layer,
        image: Option<&wgpu::Texture>,
        mut passes: Vec<FilterPass>,
    ) -> Option<wgpu::Texture> {
        // With its margins, the layer of a canvas at the adapter's limit would be beyond that.
        let most = self.batch.gpu.max_texture_side();
        let limit = |size: PixelSize| PixelSize::new(size.width.min(most), size.height.min(most));
        passes.iter_mut().for_each(|pass| pass.size = limit(pass.size));

        self.batch.open_layer(limit(layer.size));
        self.draw(&layer.source, image, &Region::whole(limit(layer.size)));
        self.batch.close_layer(&passes)
    }
}

/// The parts of a surface above, below, left and right of `hole`, which lies on it.
fn around(hole: Rect, surface: PixelSize) -> [Rect; 4] {
    let all = Rect::from(surface.bounds());
    [
        Rect { y1: hole.y0, ..all },
        Rect { y0: hole.y1, ..all },
        Rect { x0: all.x0, x1: hole.x0, ..hole },
        Rect { x0: hole.x1, x1: all.x1, ..hole },
    ]
}
