//! The software back end: plays a display list into a bitmap with tiny-skia.

use kurbo::{Affine, PathEl};
use rayon::prelude::*;
use tiny_skia as skia;

use crate::scale::Scaler;
use crate::{Bitmap, DrawOp, FillRule, ImagePaint, Outline, Paint, PixelRect, PixelSize};

/// An image that covers more than this is drawn in bands of this size, on all cores.
const BAND_BYTES: usize = 1 << 20;

/// Plays `ops` into `target`. An [`ImagePaint`] refers to one of `images`.
pub fn play(ops: &[DrawOp], images: &[&Bitmap], target: &mut Bitmap) {
    for op in ops {
        let Some(outline) = op.shape.outline(target.size()) else { continue };
        let mut paint = skia::Paint::default();
        match &op.paint {
            Paint::Image(image) => {
                draw_image(&outline, image, images[image.image], target);
                continue;
            }
            Paint::Clear => paint.blend_mode = skia::BlendMode::Clear,
            Paint::Color(color) => {
                let [red, green, blue] = color.rgb;
                let mut skia_color = skia::Color::from_rgba8(red, green, blue, 255);
                skia_color.apply_opacity(color.alpha);
                paint.set_color(skia_color);
                // The faster 16-bit pipeline divides by 256, not 255, which darkens each blend.
                paint.force_hq_pipeline = color.alpha < 1.0;
            }
        }
        fill(&outline, &paint, target.size().bounds(), target.bytes_mut());
    }
}

fn draw_image(
    outline: &Outline,
    image: &ImagePaint,
    bitmap: &Bitmap,
    target: &mut Bitmap,
) -> Option<()> {
    let size = target.size();
    if let Some(area) = outline.whole_pixels(size)
        && let Some(scaler) = Scaler::new(image, bitmap, area)
    {
        in_bands(area, target, |(band, bytes)| scaler.draw(band, bytes));
        return Some(());
    }
    let PixelSize { width, height } = bitmap.size();
    let pixmap = skia::PixmapRef::from_bytes(bitmap.bytes(), width, height)?;
    let quality =
        if image.smooth { skia::FilterQuality::Bilinear } else { skia::FilterQuality::Nearest };
    in_bands(size.crop_to(outline.bounds())?, target, |(band, bytes)| {
        let [a, b, c, d, e, f] = (into_band(band) * image.transform).as_coeffs().map(|v| v as f32);
        let transform = skia::Transform::from_row(a, b, c, d, e, f);
        let shader =
            skia::Pattern::new(pixmap, skia::SpreadMode::Pad, quality, image.alpha, transform);
        fill(outline, &skia::Paint { shader, ..Default::default() }, band, bytes);
    });
    Some(())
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

fn into_band(band: PixelRect) -> Affine {
    Affine::translate((0.0, -f64::from(band.y)))
}

/// Fills the part of `outline` that falls in `band`, whose pixels are `bytes`.
fn fill(outline: &Outline, paint: &skia::Paint, band: PixelRect, bytes: &mut [u8]) -> Option<()> {
    let mut pixmap = skia::PixmapMut::from_bytes(bytes, band.size.width, band.size.height)?;
    let identity = skia::Transform::identity();
    match outline {
        Outline::Rect(rect) => {
            let rect = into_band(band).transform_rect_bbox(rect.intersect(band.into()));
            let [x0, y0, x1, y1] = [rect.x0, rect.y0, rect.x1, rect.y1].map(|v| v as f32);
            pixmap.fill_rect(skia::Rect::from_ltrb(x0, y0, x1, y1)?, paint, identity, None);
        }
        Outline::Path(path, rule) => {
            let path = to_skia(path.iter().map(|element| into_band(band) * element))?;
            pixmap.fill_path(&path, paint, to_skia_rule(*rule), identity, None);
        }
    }
    Some(())
}

pub(crate) fn to_skia_rule(rule: FillRule) -> skia::FillRule {
    match rule {
        FillRule::NonZero => skia::FillRule::Winding,
        FillRule::EvenOdd => skia::FillRule::EvenOdd,
    }
}

pub(crate) fn to_skia(path: impl Iterator<Item = PathEl>) -> Option<skia::Path> {
    let mut builder = skia::PathBuilder::new();
    for element in path {
        match element {
            PathEl::MoveTo(a) => builder.move_to(a.x as f32, a.y as f32),
            PathEl::LineTo(a) => builder.line_to(a.x as f32, a.y as f32),
            PathEl::QuadTo(a, b) => builder.quad_to(a.x as f32, a.y as f32, b.x as f32, b.y as f32),
            PathEl::CurveTo(a, b, c) => builder
                .cubic_to(a.x as f32, a.y as f32, b.x as f32, b.y as f32, c.x as f32, c.y as f32),
            PathEl::ClosePath => builder.close(),
        }
    }
    builder.finish()
}
