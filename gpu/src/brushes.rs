//! Our paints and modes in vello's terms.

use std::f32::consts::TAU;

use browserlab_raster::{
    self as raster, Composite, GradientPaint, ImagePaint, Paint, PixelRect, Spread,
};
use vello_common::kurbo::{Affine, Point};
use vello_common::paint::{Image, ImageSource, PaintType};
use vello_common::peniko::{
    BlendMode, Color, ColorStop, Compose, Extend, Gradient, ImageQuality, ImageSampler,
    InterpolationAlphaSpace, Mix,
};
use vello_gpu::{RectU16, TextureId};

use crate::device;

/// With the transform from the paint's coordinates. What clears is opaque, for a mode that takes away.
pub(crate) fn brush(paint: &Paint, images: &[wgpu::Texture]) -> Option<(PaintType, Affine)> {
    Some(match paint {
        Paint::Clear => (Color::BLACK.into(), Affine::IDENTITY),
        Paint::Color(plain) => (color(*plain).into(), Affine::IDENTITY),
        Paint::Image(paint) => (image(paint, images.get(paint.image)?).into(), paint.transform),
        Paint::Gradient(paint) => (gradient(paint).into(), paint.transform),
    })
}

pub(crate) fn color(raster::Color { rgb: [red, green, blue], alpha }: raster::Color) -> Color {
    Color::from_rgb8(red, green, blue).with_alpha(alpha)
}

fn image(paint: &ImagePaint, texture: &wgpu::Texture) -> Image {
    let bounds = to_u16(device::size_of(texture).bounds());
    let image = ImageSource::external_texture(TextureId(paint.image as u64), bounds, true);
    let quality = if paint.smooth { ImageQuality::Medium } else { ImageQuality::Low };
    let extend = match (paint.repeats, paint.smooth) {
        (true, _) => Extend::Repeat,
        // vello's padding stops half a pixel short, which smears the last row and column. Within
        // the half pixel that filtering reaches, reflecting is the same as padding.
        (false, true) => Extend::Reflect,
        (false, false) => Extend::Pad,
    };
    Image {
        image,
        sampler: ImageSampler { quality, alpha: paint.alpha, x_extend: extend, y_extend: extend },
    }
}

fn gradient(paint: &GradientPaint) -> Gradient {
    let gradient = match paint.spread {
        Spread::Linear => Gradient::new_linear(Point::ZERO, (1.0, 0.0)),
        Spread::Radial(from, to) => Gradient::new_two_point_radial(
            from.center,
            from.radius as f32,
            to.center,
            to.radius as f32,
        ),
        Spread::Conic => Gradient::new_sweep(Point::ZERO, 0.0, TAU),
    };
    let stops =
        Vec::from_iter(paint.stops.iter().map(|&(at, own)| ColorStop::from((at, color(own)))));
    gradient
        .with_stops(&stops[..])
        .with_interpolation_alpha_space(InterpolationAlphaSpace::Unpremultiplied)
}

pub(crate) fn blend_mode(composite: Composite) -> BlendMode {
    match composite {
        Composite::SourceOver => Compose::SrcOver.into(),
        Composite::SourceIn => Compose::SrcIn.into(),
        Composite::SourceOut => Compose::SrcOut.into(),
        Composite::SourceAtop => Compose::SrcAtop.into(),
        Composite::DestinationOver => Compose::DestOver.into(),
        Composite::DestinationIn => Compose::DestIn.into(),
        Composite::DestinationOut => Compose::DestOut.into(),
        Composite::DestinationAtop => Compose::DestAtop.into(),
        Composite::Clear => Compose::Clear.into(),
        Composite::Copy => Compose::Copy.into(),
        Composite::Xor => Compose::Xor.into(),
        Composite::Lighter => Compose::Plus.into(),
        Composite::Multiply => Mix::Multiply.into(),
        Composite::Screen => Mix::Screen.into(),
        Composite::Overlay => Mix::Overlay.into(),
        Composite::Darken => Mix::Darken.into(),
        Composite::Lighten => Mix::Lighten.into(),
        Composite::ColorDodge => Mix::ColorDodge.into(),
        Composite::ColorBurn => Mix::ColorBurn.into(),
        Composite::HardLight => Mix::HardLight.into(),
        Composite::SoftLight => Mix::SoftLight.into(),
        Composite::Difference => Mix::Difference.into(),
        Composite::Exclusion => Mix::Exclusion.into(),
        Composite::Hue => Mix::Hue.into(),
        Composite::Saturation => Mix::Saturation.into(),
        Composite::Color => Mix::Color.into(),
        Composite::Luminosity => Mix::Luminosity.into(),
    }
}

pub(crate) fn to_u16(rect: PixelRect) -> RectU16 {
    let (right, bottom) = (rect.x + rect.size.width, rect.y + rect.size.height);
    RectU16::new(rect.x as u16, rect.y as u16, right as u16, bottom as u16)
}
