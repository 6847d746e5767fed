//! The first frame of a GIF, with the gif crate.

use super::{Alpha, DecodeError, Reader, broken};
use crate::{Bitmap, PixelRect, PixelSize};

/// The first row of each pass of an interlaced frame, and the distance to the next.
const INTERLACED: &[(u32, usize)] = &[(0, 8), (4, 8), (2, 4), (1, 2)];

fn explain(cause: impl ToString) -> DecodeError {
    broken("GIF", cause)
}

pub(super) fn open(file: &[u8]) -> Result<Reader<'_>, DecodeError> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(file).map_err(explain)?;
    let frame = decoder.next_frame_info().map_err(explain)?;
    let frame = frame.ok_or_else(|| explain("it has no frame"))?;
    let passes = if frame.interlaced { INTERLACED } else { &[(0, 1)] };
    let size = PixelSize::new(frame.width.into(), frame.height.into());
    let rect = PixelRect { x: frame.left.into(), y: frame.top.into(), size };
    // As in Chromium, the picture grows to hold its first frame.
    let width = u32::from(decoder.width()).max(rect.x + size.width);
    let height = u32::from(decoder.height()).max(rect.y + size.height);

    let read = move |bitmap: &mut Bitmap| {
        let stride = bitmap.size().row_bytes();
        let rows = passes.iter().flat_map(|&(first, step)| (first..size.height).step_by(step));
        for y in rows.filter(|_| size.width > 0) {
            let start = PixelRect { y: rect.y + y, ..rect }.byte_offset(stride);
            let row = &mut bitmap.bytes_mut()[start..][..size.row_bytes()];
            if !decoder.fill_buffer(row).map_err(explain)? {
                return Err(explain("its first frame is short of rows"));
            }
        }
        Ok(())
    };
    Ok(Reader::new(("image/gif", "gif"), PixelSize::new(width, height), Alpha::Straight, read))
}
