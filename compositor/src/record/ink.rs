//! The paint and the mask of each kind of item.

use std::sync::Arc;

use browserlab_raster::{
    Area, Brush, Edge, FillRule, Item, Mask, Ramp, RoundedBox, Source, Texels,
};
use kurbo::{Affine, Rect};

use super::Recorder;
use crate::clip::{ClipShape, SoftClip};
use crate::images::wanted_of;
use crate::rect::{is_aligned, overlap, size_of};

impl Recorder<'_> {
    /// Draws the part of `item` that is in `area`.
    pub(super) fn ink(
        &mut self,
        item: &Item,
        transform: Affine,
        alpha: u8,
        area: Rect,
        clip: Option<&SoftClip>,
    ) {
        let (to_mask, size) = (into(area, transform), size_of(area));
        let (source, mask) = match item {
            Item::Fill(Area::Box(shape), brush) => {
                (self.brush(brush, transform, area), box_mask(shape, transform, area))
            }
            Item::Fill(Area::Path(path), brush) => (
                self.brush(brush, transform, area),
                Some(Mask::of_path(path, FillRule::EvenOdd, to_mask, size)),
            ),
            Item::Fill(Area::Figure(figure), brush) => {
                let Some(mask) = figure.mask(to_mask, size) else { return };
                (self.brush(brush, transform, area), Some(mask))
            }
            Item::Shadow(shadow) => {
                let Some(mask) = shadow.mask(to_mask, size) else { return };
                (Some(Source::Color(shadow.color.to_pixel())), Some(mask))
            }
            Item::Text(run, at, paint) => {
                let (transform, color) =
                    (transform.pre_translate(at.to_vec2()), paint.color.to_pixel());
                return run.for_each_mask(transform, paint.sigma, area, |mask, at| {
                    if let Some(area) = overlap(at, area) {
                        self.quad(
                            area,
                            Source::Color(color),
                            alpha,
                            Some((Arc::clone(mask), at)),
                            clip,
                        );
                    }
                });
            }
            _ => return,
        };
        if let Some(source) = source {
            self.quad(area, source, alpha, mask.map(|mask| (Arc::new(mask), area)), clip);
        }
    }

    fn brush(&mut self, brush: &Brush, transform: Affine, area: Rect) -> Option<Source> {
        match brush {
            Brush::Color(color) => Some(Source::Color(color.to_pixel())),
            Brush::Gradient(gradient) => {
                Ramp::new(gradient, transform.then_translate(-self.corner))
                    .map(Arc::new)
                    .map(Source::Ramp)
            }
            Brush::Pattern(pattern) => self.pattern(pattern, transform, area),
            Brush::Image(image) => {
                let (key, size) = wanted_of(image, transform);
                let edge = if image.repeats { Edge::Repeat } else { Edge::Extend };
                let (texels, to_image) = (Texels::Image(key, size), transform.inverse());
                (image.placement.area().is_normal() && to_image.is_finite()).then(|| {
                    self.image(texels, image.placement, to_image.into(), edge, image.smooth)
                })
            }
        }
    }
}

/// What `shape` covers of `area`, which is within its bounds. `None` is all of it.
pub(super) fn box_mask(shape: &RoundedBox, transform: Affine, area: Rect) -> Option<Mask> {
    let is_covered =
        is_aligned(shape, transform) || shape.covers(transform.inverse().transform_rect_bbox(area));
    (!is_covered).then(|| {
        Mask::of_path(&shape.to_path(), FillRule::NonZero, into(area, transform), size_of(area))
    })
}

/// The same for a clip, without those around it.
pub(super) fn clip_mask(clip: &SoftClip, area: Rect) -> Option<Mask> {
    match &clip.shape {
        ClipShape::Box(shape) => box_mask(shape, clip.transform, area),
        ClipShape::Path(path) => {
            Some(Mask::of_clip(path, into(area, clip.transform), size_of(area)))
        }
    }
}

/// `transform`, and then on to a mask that lies on `area`.
fn into(area: Rect, transform: Affine) -> Affine {
    transform.then_translate(-area.origin().to_vec2())
}
