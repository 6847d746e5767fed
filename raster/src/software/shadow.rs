//! Turns a shadow into an image to draw: <https://html.spec.whatwg.org/#shadows>

use kurbo::{Affine, Rect};

use super::play;
use super::solid::to_pixel;
use crate::shade::scale;
use crate::{
    BLUR_REACH, Bitmap, CastShadow, DrawOp, ImagePaint, Mask, Paint, PixelRect, PixelSize, Shape,
};

/// A wider blur is made at a smaller scale and enlarged, which bounds its cost.
const MAX_SIGMA: f64 = 4.0;

/// The part of the shadow of `op` that falls in `visible`, and the operation that draws it.
pub(super) fn cast(
    op: &DrawOp,
    shadow: CastShadow,
    images: &[&Bitmap],
    visible: PixelRect,
) -> (DrawOp, Bitmap) {
    let shrink = (shadow.sigma / MAX_SIGMA).max(1.0);
    let (sigma, visible) = (shadow.sigma / shrink, Rect::from(visible));
    let reach = (sigma * BLUR_REACH).ceil();
    // The plane holds all that can be blurred into what is visible.
    let from_plane = Affine::translate((-reach, -reach))
        .then_scale(shrink)
        .then_translate(visible.origin().to_vec2());
    let into_plane = from_plane.inverse() * Affine::translate(shadow.offset);
    let [width, height] =
        [visible.width(), visible.height()].map(|side| (side / shrink + 2.0 * reach).ceil() as u32);
    let plane = PixelSize::new(width, height);
    let inked = op.caster(into_plane).shape.outline(plane);
    let area =
        inked.and_then(|outline| plane.crop_to(outline.bounds().inflate(reach + 1.0, reach + 1.0)));
    let area = area.unwrap_or(PixelSize::new(1, 1).bounds());

    let corner = Rect::from(area).origin().to_vec2();
    let mut bitmap = Bitmap::new(area.size);
    play(&op.caster(into_plane.then_translate(-corner)).into(), images, &mut bitmap);
    blur_and_tint(&mut bitmap, sigma, reach as u32, to_pixel(shadow.color));

    let transform = from_plane.pre_translate(corner);
    let shape = Shape::Rect(
        transform.transform_rect_bbox(area.size.bounds().into()).expand(),
        Affine::IDENTITY,
    );
    let paint =
        ImagePaint { image: 0, transform, alpha: 1.0, smooth: shrink > 1.0, repeats: false };
    (DrawOp { composite: op.composite, ..DrawOp::new(shape, Paint::Image(paint)) }, bitmap)
}

fn blur_and_tint(bitmap: &mut Bitmap, sigma: f64, reach: u32, color: u32) {
    let size = bitmap.size();
    let mut mask = Mask::new(PixelSize::new(size.width + 2 * reach, size.height + 2 * reach));
    for (row, pixels) in mask.rows_mut().skip(reach as usize).zip(bitmap.rows_mut(size.bounds())) {
        row[reach as usize..]
            .iter_mut()
            .zip(pixels.chunks(4))
            .for_each(|(byte, pixel)| *byte = pixel[3]);
    }
    if reach > 0 {
        mask = mask.blur(sigma, PixelRect { x: reach, y: reach, size });
    }
    for (pixel, &alpha) in bitmap.bytes_mut().as_chunks_mut().0.iter_mut().zip(mask.bytes()) {
        *pixel = scale(color, alpha).to_le_bytes();
    }
}
