//! The last step of painting: from the CSS pixels of layout to the device pixels of the compositor.
//!
//! Edges and baselines have been snapped by now, so they come out on whole pixels.

use std::sync::Arc;

use browserlab_raster::{
    Area, Brush, ClipPath, Compositing, Filter, GlyphRun, Item, Lengths, PixelRatio, RoundedBox,
};
use kurbo::Affine;

/// Converts every length in `items`.
pub(super) fn convert_items(items: &mut [Item], ratio: PixelRatio) {
    if ratio == PixelRatio::ONE {
        return;
    }
    for item in items {
        match item {
            Item::Fill(area, brush) => {
                convert_area(area, ratio);
                convert_brush(brush, ratio);
            }
            Item::Shadow(shadow) => {
                convert_box(&mut shadow.caster, ratio);
                convert_box(&mut shadow.shape, ratio);
                convert(&mut shadow.sigma, ratio);
            }
            Item::Text(run, origin, paint) => {
                convert_run(Arc::make_mut(run), ratio);
                convert(origin, ratio);
                paint.sigma *= ratio.get() as f32;
            }
            Item::Clip(shape) => convert_box(shape, ratio),
            Item::ClipPath(clip) => convert_clip_path(clip, ratio),
            Item::Effect(effect) => {
                effect.transform = effect.transform.between_device_pixels(ratio);
                if let Some(compositing) = &mut effect.compositing {
                    convert_compositing(compositing, ratio);
                }
            }
            Item::End => {}
        }
    }
}

fn convert<T: Lengths + Copy>(lengths: &mut T, ratio: PixelRatio) {
    *lengths = ratio.to_device(*lengths).0;
}

pub(super) fn convert_box(shape: &mut RoundedBox, ratio: PixelRatio) {
    convert(&mut shape.rect, ratio);
    shape.radii.iter_mut().for_each(|radius| convert(radius, ratio));
}

fn convert_clip_path(clip: &mut Arc<ClipPath>, ratio: PixelRatio) {
    for (path, _) in &mut Arc::make_mut(clip).paths {
        path.apply_affine(Affine::scale(ratio.get()));
    }
}

fn convert_compositing(compositing: &mut Compositing, ratio: PixelRatio) {
    let scale = |filter: &mut Filter| *filter = filter.transformed(Affine::scale(ratio.get()));
    compositing.filters.iter_mut().for_each(scale);
    if let Some(backdrop) = &mut compositing.backdrop {
        backdrop.filters.iter_mut().for_each(scale);
        convert_box(&mut backdrop.shape, ratio);
        backdrop.clip.iter_mut().for_each(|clip| convert_clip_path(clip, ratio));
    }
}

fn convert_area(area: &mut Area, ratio: PixelRatio) {
    match area {
        Area::Box(shape) => convert_box(shape, ratio),
        Area::Path(path) => path.apply_affine(Affine::scale(ratio.get())),
        Area::Figure(figure) => figure.scale(ratio.get()),
    }
}

fn convert_brush(brush: &mut Brush, ratio: PixelRatio) {
    match brush {
        Brush::Color(_) => {}
        Brush::Gradient(gradient) => {
            gradient.transform = gradient.transform.then_scale(ratio.get())
        }
        Brush::Pattern(pattern) => pattern.transform = pattern.transform.then_scale(ratio.get()),
        Brush::Image(image) => convert(&mut image.placement, ratio),
    }
}

/// Outlines are not hinted, so a larger font has the same shapes.
fn convert_run(run: &mut GlyphRun, ratio: PixelRatio) {
    let scale = ratio.get() as f32;
    run.font.size *= scale;
    run.advance *= scale;
    for (_, offset) in &mut run.glyphs {
        *offset = offset.map(|length| length * scale);
    }
}
