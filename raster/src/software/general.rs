//! Any paint, in any mode, through tiny-skia.

use kurbo::{Affine, PathEl, Point};
use tiny_skia as skia;

use crate::{
    Bitmap, Color, FillRule, GradientPaint, ImagePaint, Outline, Paint, PixelRect, Spread,
};

/// Fills the part of `outline` that falls in `band`, a run of whole rows whose pixels are `bytes`.
/// A `mask` has the size of the band.
pub(super) fn fill(
    outline: &Outline,
    (paint, mode): (&Paint, skia::BlendMode),
    images: &[&Bitmap],
    mask: Option<&skia::Mask>,
    (band, bytes): (PixelRect, &mut [u8]),
) -> Option<()> {
    let into_band = Affine::translate((0.0, -f64::from(band.y)));
    let (shader, blend_mode) = match paint {
        Paint::Color(color) => (skia::Shader::SolidColor(to_skia_color(*color)), mode),
        Paint::Image(image) => (pattern(image, images.get(image.image)?, into_band)?, mode),
        Paint::Gradient(paint) => (gradient(paint, into_band)?, mode),
        Paint::Clear => {
            (skia::Shader::SolidColor(skia::Color::BLACK), skia::BlendMode::DestinationOut)
        }
    };
    // The faster 16-bit pipeline divides by 256, not 255, which darkens each blend.
    let paint = skia::Paint { shader, blend_mode, force_hq_pipeline: true, ..Default::default() };
    let mut pixmap = skia::PixmapMut::from_bytes(bytes, band.size.width, band.size.height)?;
    let identity = skia::Transform::identity();
    match outline {
        Outline::Rect(rect) => {
            let rect = into_band.transform_rect_bbox(rect.intersect(band.into()));
            let [x0, y0, x1, y1] = [rect.x0, rect.y0, rect.x1, rect.y1].map(|v| v as f32);
            pixmap.fill_rect(skia::Rect::from_ltrb(x0, y0, x1, y1)?, &paint, identity, mask);
        }
        Outline::Path(path, rule) => {
            let path = to_skia(path.iter().map(|element| into_band * element))?;
            pixmap.fill_path(&path, &paint, to_skia_rule(*rule), identity, mask);
        }
    }
    Some(())
}

fn pattern<'a>(image: &ImagePaint, bitmap: &'a Bitmap, then: Affine) -> Option<skia::Shader<'a>> {
    let size = bitmap.size();
    let mut transform = to_skia_transform(then * image.transform);
    // tiny-skia does not filter an image that is only moved, even by half a pixel.
    if transform.is_translate() && (transform.tx.fract(), transform.ty.fract()) != (0.0, 0.0) {
        transform.sx = transform.sx.next_up();
    }
    Some(skia::Pattern::new(
        skia::PixmapRef::from_bytes(bitmap.bytes(), size.width, size.height)?,
        if image.repeats { skia::SpreadMode::Repeat } else { skia::SpreadMode::Pad },
        if image.smooth { skia::FilterQuality::Bilinear } else { skia::FilterQuality::Nearest },
        image.alpha,
        transform,
    ))
}

fn gradient(paint: &GradientPaint, then: Affine) -> Option<skia::Shader<'static>> {
    let stop = |&(offset, color)| skia::GradientStop::new(offset, to_skia_color(color));
    let (stops, pad) = (paint.stops.iter().map(stop).collect(), skia::SpreadMode::Pad);
    let (origin, transform) = (skia::Point::zero(), to_skia_transform(then * paint.transform));
    let point = |point: Point| skia::Point::from_xy(point.x as f32, point.y as f32);
    match paint.spread {
        Spread::Linear => {
            skia::LinearGradient::new(origin, skia::Point::from_xy(1.0, 0.0), stops, pad, transform)
        }
        Spread::Radial(from, to) => {
            let [(start, inner), (end, outer)] =
                [from, to].map(|circle| (point(circle.center), circle.radius as f32));
            skia::RadialGradient::new(start, inner, end, outer, stops, pad, transform)
        }
        Spread::Conic => skia::SweepGradient::new(origin, 0.0, 360.0, stops, pad, transform),
    }
}

fn to_skia_color(Color { rgb: [red, green, blue], alpha }: Color) -> skia::Color {
    let mut color = skia::Color::from_rgba8(red, green, blue, 255);
    color.apply_opacity(alpha);
    color
}

fn to_skia_transform(transform: Affine) -> skia::Transform {
    let [a, b, c, d, e, f] = transform.as_coeffs().map(|value| value as f32);
    skia::Transform::from_row(a, b, c, d, e, f)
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
