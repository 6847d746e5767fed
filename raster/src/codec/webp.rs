//! WebP's container: <https://developers.google.com/speed/webp/docs/riff_container>
//!
//! This finds the size, the profile and the first frame. libwebp decodes that frame.

use super::{Alpha, DecodeError, DecodeOptions, Profile, Reader, broken, libwebp, little_endian};
use crate::{Bitmap, PixelRect, PixelSize};

const FILE_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
const FRAME_HEADER_BYTES: usize = 16;

pub(super) fn open(file: &[u8], options: DecodeOptions) -> Result<Reader<'_>, DecodeError> {
    let unreadable = || broken("WebP", "its header cannot be read");
    let (size, has_alpha) = libwebp::describe(file).ok_or_else(unreadable)?;
    let (stream, frame) = match chunk(file, b"ANMF") {
        Some(frame) => first_frame(frame, size).ok_or_else(unreadable)?,
        None => (file, size.bounds()),
    };
    let profile = chunk(file, b"ICCP").map(|icc| Profile::Icc(icc.to_vec()));
    // libwebp rounds down when it premultiplies, and faint pixels show that in Chromium too. A
    // profile has to be applied to straight colours, though.
    let premultiplies = options.premultiplied && !(options.applies_profile && profile.is_some());
    let is_animated = stream.len() < file.len();
    let alpha = match (has_alpha || is_animated, premultiplies) {
        (false, _) => Alpha::Opaque,
        (true, false) => Alpha::Straight,
        (true, true) => Alpha::Premultiplied,
    };
    let read = move |bitmap: &mut Bitmap| {
        libwebp::decode(stream, frame, alpha == Alpha::Premultiplied, bitmap)
            .map_err(|cause| broken("WebP", cause))
    };
    Ok(Reader {
        profile,
        writes_all: !is_animated,
        ..Reader::new(("image/webp", "libwebp"), size, alpha, read)
    })
}

/// As much as there is of the first chunk called `name`.
fn chunk<'a>(file: &'a [u8], name: &[u8; 4]) -> Option<&'a [u8]> {
    let mut rest = file.get(FILE_HEADER_BYTES..)?;
    loop {
        let length = little_endian(rest, 4, 4)? as usize;
        let (header, body) = rest.split_at(CHUNK_HEADER_BYTES);
        if header.starts_with(name) {
            return Some(body.get(..length).unwrap_or(body));
        }
        rest = body.get(length.next_multiple_of(2)..)?;
    }
}

/// The stream in an animation's frame, and its place, which lies within `canvas`.
fn first_frame(frame: &[u8], canvas: PixelSize) -> Option<(&[u8], PixelRect)> {
    let stream = frame.get(FRAME_HEADER_BYTES..)?;
    let (x, y) = (2 * little_endian(frame, 0, 3)?, 2 * little_endian(frame, 3, 3)?);
    let (size, _) = libwebp::describe(stream)?;
    (x + size.width <= canvas.width && y + size.height <= canvas.height)
        .then_some((stream, PixelRect { x, y, size }))
}
