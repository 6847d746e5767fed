//! The software back end: plays a display list into a bitmap.
//!
//! tiny-skia can draw everything (`general.rs`). What pages draw by the thousand has a shorter way:
//! plain colours in `solid.rs`, and upright images in `scale.rs`.

mod general;
mod region;
mod scale;
mod shadow;
mod solid;

use kurbo::{Affine, Rect};
use rayon::prelude::*;
use tiny_skia::BlendMode;

pub(crate) use self::general::{to_skia, to_skia_rule};
use self::region::{Region, Regions};
use self::scale::Scaler;
pub(crate) use self::solid::coverage;
use crate::filter::FilterRunner;
use crate::shade::scale;
use crate::{
    Bitmap, Composite, DisplayList, DrawOp, ImagePaint, Layer, Outline, Paint, PixelRect,
    PixelSize, Shape,
};

/// Paint that covers more than this is drawn in bands of this size, on all cores.
const BAND_BYTES: usize = 1 << 20;

/// Plays `list` into `target`. An [`ImagePaint`] refers to one of `images`.
pub fn play(list: &DisplayList, images: &[&Bitmap], target: &mut Bitmap) {
    let mut regions = Regions::new(target.size());
    for run in list.ops.chunk_by(|a, b| a.clip == b.clip) {
        let Some(region) = regions.of(list, run[0].clip) else { continue };
        run.iter().for_each(|op| play_op(op, images, region, target));
    }
}

/// <https://html.spec.whatwg.org/#drawing-model>
fn play_op(op: &DrawOp, images: &[&Bitmap], region: &Region, target: &mut Bitmap) {
    if let Some(filters) = &op.filters {
        let (layer, passes) = Layer::for_filters(op, filters, region.bounds);
        let (mut bitmap, mut runner) = (Bitmap::new(layer.size), FilterRunner::default());
        play(&layer.source.into(), images, &mut bitmap);
        let filtered = passes.iter().fold(bitmap, |bitmap, pass| runner.run(pass, bitmap));
        play_op(&layer.result, &[&filtered], region, target);
    } else if let Some(shadow) = op.shadow {
        let (op, blurred) = shadow::cast(op, shadow, images, region.bounds);
        compose(&op, &[&blurred], region, target);
    } else {
        compose(op, images, region, target);
    }
}

fn compose(op: &DrawOp, images: &[&Bitmap], region: &Region, target: &mut Bitmap) {
    if op.composite.is_unbounded() {
        compose_everywhere(op, images, region, target);
    } else {
        draw(op, images, region, target);
    }
}

/// Draws `op` on a layer, composes all of that with the target, and keeps what is in `region`.
fn compose_everywhere(op: &DrawOp, images: &[&Bitmap], region: &Region, target: &mut Bitmap) {
    let (area, whole) = (region.bounds, region.bounds.size.bounds());
    let (mut layer, mut result) = (Bitmap::new(area.size), Bitmap::new(area.size));
    let into_layer = Affine::translate(-Rect::from(area).origin().to_vec2());
    play(&op.caster(into_layer).into(), images, &mut layer);
    result
        .rows_mut(whole)
        .zip(target.rows_mut(area))
        .for_each(|(to, from)| to.copy_from_slice(from));
    let transform = Affine::IDENTITY;
    let image = ImagePaint { image: 0, transform, alpha: 1.0, smooth: false, repeats: false };
    let paint = (&Paint::Image(image), op.composite.to_skia());
    general::fill(
        &Outline::Rect(whole.into()),
        paint,
        &[&layer],
        None,
        (whole, result.bytes_mut()),
    );

    for (y, (new, old)) in (area.y..).zip(result.rows_mut(whole).zip(target.rows_mut(area))) {
        let Some(shares) = region.shares(area.x, y) else {
            old.copy_from_slice(new);
            continue;
        };
        for ((new, old), &share) in new.as_chunks().0.iter().zip(old.as_chunks_mut().0).zip(shares)
        {
            let [taken, kept] = [(*new, share), (*old, !share)]
                .map(|(pixel, share)| scale(u32::from_le_bytes(pixel), share));
            *old = taken.wrapping_add(kept).to_le_bytes();
        }
    }
}

fn draw(op: &DrawOp, images: &[&Bitmap], region: &Region, target: &mut Bitmap) -> Option<()> {
    let (size, is_over) = (target.size(), op.composite == Composite::SourceOver);
    if let (Shape::Text(runs, transform), Paint::Color(color), true) =
        (&op.shape, &op.paint, is_over)
    {
        solid::Brush::new(*color, region, target).text(runs, *transform);
        return Some(());
    }
    let outline = region.cut(op.shape.outline(size)?)?;
    let sharp_area = outline.whole_pixels(size).filter(|_| region.is_rectangle());
    match (&op.paint, sharp_area) {
        (Paint::Clear, Some(area)) => target.rows_mut(area).for_each(|row| row.fill(0)),
        (Paint::Color(color), _) if is_over => {
            solid::Brush::new(*color, region, target).fill(&outline)
        }
        (Paint::Image(image), _)
            if let (Outline::Rect(rect), true) = (&outline, is_over && region.is_rectangle())
                && let Some(area) = sharp_area.or(size.crop_to(*rect))
                && let Some(scaler) = Scaler::new(image, images.get(image.image)?, *rect, area) =>
        {
            in_bands(area, target, |(band, bytes)| scaler.draw(band, bytes));
        }
        _ => fill(&outline, (&op.paint, op.composite.to_skia()), images, region, target)?,
    }
    Some(())
}

fn fill(
    outline: &Outline,
    paint: (&Paint, BlendMode),
    images: &[&Bitmap],
    region: &Region,
    target: &mut Bitmap,
) -> Option<()> {
    let (whole, touched) = (target.size().bounds(), target.size().crop_to(outline.bounds())?);
    if region.is_rectangle() && region.bounds.intersect(touched)? == touched {
        in_bands(touched, target, |band| _ = general::fill(outline, paint, images, None, band));
        return Some(());
    }
    general::fill(outline, paint, images, Some(region.mask()?), (whole, target.bytes_mut()))
}

/// Calls `draw_band` for runs of whole rows of `target` that together hold `touched`.
fn in_bands(
    touched: PixelRect,
    target: &mut Bitmap,
    draw_band: impl Fn((PixelRect, &mut [u8])) + Send + Sync,
) {
    let size = target.size();
    let rows =
        PixelRect { x: 0, y: touched.y, size: PixelSize::new(size.width, touched.size.height) };
    let bytes = &mut target.bytes_mut()[rows.byte_offset(size.row_bytes())..][..rows.size.bytes()];
    if touched.size.bytes() <= BAND_BYTES {
        draw_band((rows, bytes));
    } else {
        let bands: Vec<_> = rows.strips(BAND_BYTES).collect();
        let chunks = bytes.par_chunks_mut(bands[0].size.bytes());
        bands.into_par_iter().zip(chunks).for_each(draw_band);
    }
}
