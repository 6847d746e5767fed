//! The headers of a JPEG. Each is `0xff`, a marker, and a length that counts its own two bytes.

use std::ops::Range;

/// Whether `marker` begins the header of a baseline, an extended or a progressive frame.
pub(super) fn is_frame_header(marker: u8) -> bool {
    (0xc0..=0xc2).contains(&marker)
}

/// Where the first segment lies whose marker is wanted.
pub(super) fn find(file: &[u8], is_wanted: impl Fn(u8) -> bool) -> Option<Range<usize>> {
    // The marker that begins the file has no length.
    let mut start = 2;
    loop {
        let &[0xff, marker, high, low] = file.get(start..)?.first_chunk()? else { return None };
        let end = start + 2 + usize::from(u16::from_be_bytes([high, low]));
        if is_wanted(marker) {
            return Some(start..end);
        }
        start = end;
    }
}
