//! Turns a shadow into an image to draw: <https://html.spec.whatwg.org/#shadows>

use super::play;
use super::solid::to_pixel;
use crate::shade::scale;
use crate::{BLUR_REACH, Bitmap, CastShadow, DrawOp, Layer, Mask, PixelRect, PixelSize};

/// The part of the shadow of `op` that falls in `visible`, and the operation that draws it.
pub(super) fn cast(
    op: &DrawOp,
    shadow: CastShadow,
    images: &[&Bitmap],
    visible: PixelRect,
) -> (DrawOp, Bitmap) {
    let (layer, sigma) = Layer::for_shadow(op, shadow, visible);
    let mut bitmap = Bitmap::new(layer.size);
    play(&layer.source.into(), images, &mut bitmap);
    let reach = (sigma * BLUR_REACH).ceil() as u32;
    blur_and_tint(&mut bitmap, sigma, reach, to_pixel(shadow.color));
    (layer.result, bitmap)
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
