//! The first frame of a GIF, with the gif crate.

use super::palette::Palette;
use super::{Alpha, DecodeError, Reader, broken};
use crate::{Bitmap, PixelRect, PixelSize};

/// The first row of each pass of an interlaced frame, and the distance to the next.
const INTERLACED: &[(u32, usize)] = &[(0, 8), (4, 8), (2, 4), (1, 2)];

fn explain(cause: impl ToString) -> DecodeError {
    broken("GIF", cause)
}

/// A decoder that stands before the pixels of the first frame, and that frame's header.
fn first_frame(file: &[u8]) -> Result<(gif::Decoder<&[u8]>, gif::Frame<'static>), DecodeError> {
    let mut options = gif::DecodeOptions::new();
    options.allow_unknown_blocks(true);
    let mut decoder = options.read_info(file).map_err(explain)?;
    let frame = decoder.next_frame_info().map_err(explain)?.cloned();
    Ok((decoder, frame.ok_or_else(|| explain("it has no frame"))?))
}

pub(super) fn open(file: &[u8]) -> Result<Reader<'_>, DecodeError> {
    let (decoder, frame) = first_frame(file)?;
    let passes = if frame.interlaced { INTERLACED } else { &[(0, 1)] };
    let size = PixelSize::new(frame.width.into(), frame.height.into());
    let rect = PixelRect { x: frame.left.into(), y: frame.top.into(), size };
    // As in Chromium, the picture grows to hold its first frame.
    let width = u32::from(decoder.width()).max(rect.x + size.width);
    let height = u32::from(decoder.height()).max(rect.y + size.height);
    let alphas = Vec::from_iter((0..=u8::MAX).map(|index| match frame.transparent {
        Some(transparent) if transparent == index => 0,
        _ => u8::MAX,
    }));
    let palette = Palette::new(decoder.palette().map_err(explain)?, &alphas);

    let read = move |bitmap: &mut Bitmap| {
        let (indices, outcome) = read_indices(file, size.area() as usize);
        let stride = bitmap.size().row_bytes();
        let rows = passes.iter().flat_map(|&(first, step)| (first..size.height).step_by(step));
        for (y, indices) in rows.zip(indices.chunks(size.width.max(1) as usize)) {
            let start = PixelRect { y: rect.y + y, ..rect }.byte_offset(stride);
            palette.look_up(indices, 8, &mut bitmap.bytes_mut()[start..][..size.row_bytes()]);
        }
        outcome
    };
    Ok(Reader::new(("image/gif", "gif"), PixelSize::new(width, height), Alpha::Straight, read))
}

/// As many of the first frame's `count` indices as the file has. Codes after the last are no fault.
fn read_indices(file: &[u8], count: usize) -> (Vec<u8>, Result<(), DecodeError>) {
    let read_over = |background: u8| {
        let mut indices = vec![background; count];
        let outcome = first_frame(file).and_then(|(mut decoder, _)| {
            let is_whole = decoder.fill_buffer(&mut indices).map_err(explain)?;
            is_whole.then_some(()).ok_or_else(|| explain("its first frame is short of rows"))
        });
        (indices, outcome)
    };
    let (mut indices, outcome) = read_over(0);
    if outcome.is_err() {
        // The decoder does not say how far it came. What it wrote is the same over any background.
        let written = indices.iter().zip(read_over(1).0).take_while(|(a, b)| *a == b).count();
        indices.truncate(written);
    }
    let outcome = if indices.len() == count { Ok(()) } else { outcome };
    (indices, outcome)
}
