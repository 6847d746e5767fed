//! The calls into libwebp, which is written in C. Its safe wrappers can neither decode into our
//! bitmap nor keep the rows of a short file.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::ptr::null_mut;

use libwebp_sys::{self as sys, VP8StatusCode, WEBP_CSP_MODE};

use crate::{Bitmap, PixelRect, PixelSize};

/// The size of a file or of one frame's stream, and whether it has alpha.
pub(super) fn describe(stream: &[u8]) -> Option<(PixelSize, bool)> {
    let mut features = sys::WebPBitstreamFeatures {
        width: 0,
        height: 0,
        has_alpha: 0,
        has_animation: 0,
        format: 0,
        pad: [0; 5],
    };
    // SAFETY: it reads `stream` within its length, and writes only `features`.
    let status = unsafe { sys::WebPGetFeatures(stream.as_ptr(), stream.len(), &mut features) };
    let size = PixelSize::new(features.width.try_into().ok()?, features.height.try_into().ok()?);
    (status == VP8StatusCode::VP8_STATUS_OK).then_some((size, features.has_alpha != 0))
}

/// Decodes `stream` into `rect` of `bitmap`, as far as it goes.
pub(super) fn decode(
    stream: &[u8],
    rect: PixelRect,
    premultiplies: bool,
    bitmap: &mut Bitmap,
) -> Result<(), &'static str> {
    let stride = bitmap.size().row_bytes();
    let out = &mut bitmap.bytes_mut()[rect.byte_offset(stride)..];
    let mode = if premultiplies { WEBP_CSP_MODE::MODE_rgbA } else { WEBP_CSP_MODE::MODE_RGBA };
    let mut rows: c_int = 0;
    // SAFETY: libwebp checks the picture against the length and the stride of `out` before it
    // writes. The decoder holds on to `out` and `stream`, and is deleted while both are borrowed.
    let status = unsafe {
        let decoder = sys::WebPINewRGB(mode, out.as_mut_ptr(), out.len(), stride as c_int);
        if decoder.is_null() {
            return Err("there is no memory to decode it");
        }
        let status = sys::WebPIUpdate(decoder, stream.as_ptr(), stream.len());
        sys::WebPIDecGetRGB(decoder, &mut rows, null_mut(), null_mut(), null_mut());
        sys::WebPIDelete(decoder);
        status
    };
    if status == VP8StatusCode::VP8_STATUS_OK {
        return Ok(());
    }
    out.chunks_mut(stride).skip(rows.max(0) as usize).for_each(|row| row.fill(0));
    Err(match status {
        VP8StatusCode::VP8_STATUS_SUSPENDED => "it is short of rows",
        _ => "its pixels cannot be read",
    })
}

/// Encodes straight RGBA, without loss if there is no `quality`. `None` if libwebp refuses, as it
/// does for a side of over 16383 pixels.
pub(super) fn encode(rgba: &[u8], size: PixelSize, quality: Option<u8>) -> Option<Vec<u8>> {
    let pixels = rgba.get(..size.bytes())?.as_ptr();
    let (width, height) = (size.width.try_into().ok()?, size.height.try_into().ok()?);
    let (stride, mut output) = (size.row_bytes().try_into().ok()?, null_mut());
    // SAFETY: `pixels` has all the rows of `size`. On success `output` holds `length` bytes, which
    // are copied before they are freed. Otherwise it is null, which may be freed too.
    unsafe {
        let length = match quality {
            Some(quality) => {
                sys::WebPEncodeRGBA(pixels, width, height, stride, quality.into(), &mut output)
            }
            None => sys::WebPEncodeLosslessRGBA(pixels, width, height, stride, &mut output),
        };
        let file = (length > 0).then(|| std::slice::from_raw_parts(output, length).to_vec());
        sys::WebPFree(output.cast());
        file
    }
}
