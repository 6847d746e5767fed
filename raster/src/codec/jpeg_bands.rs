//! Encodes one JPEG on all cores.
//!
//! At a restart marker a decoder forgets all that came before. So bands of rows can be encoded as
//! files of their own, and their scans joined by such markers under the first one's headers.

use std::io;
use std::ops::Range;

use rayon::prelude::*;

use super::encode_jpeg;
use super::jpeg_segments::{find, is_frame_header};
use crate::PixelSize;

/// The side of the squares that are encoded together, with one colour for four pixels.
const UNIT: usize = 16;
/// A smaller band would save less than waking a thread costs. No band has 65,535 units.
const BAND_PIXELS: usize = 1 << 17;

const FIRST_RESTART: u8 = 0xd0;
const END: [u8; 2] = [0xff, 0xd9];
const SCAN_HEADER: u8 = 0xda;
const RESTART_INTERVAL: u8 = 0xdd;

/// Encodes straight RGBA at a `quality` from 1 to 99. Alpha is ignored.
pub fn encode_jpeg_in_bands(rgba: &[u8], size: PixelSize, quality: u8) -> io::Result<Vec<u8>> {
    let side = |length: usize| u16::try_from(length).map_err(io::Error::other);
    let (width, height) = (size.width as usize, size.height as usize);
    if rgba.is_empty() || rgba.len() != size.bytes() {
        return Err(io::Error::other("the pixels do not match the size"));
    }
    let rows = BAND_PIXELS.div_ceil(width).next_multiple_of(UNIT);
    let rows = if 2 * rows > height { height } else { rows };
    let encode = |band: &[u8]| {
        let rows = (band.len() / size.row_bytes()) as u32;
        // The highest quality would have other units.
        encode_jpeg(band, PixelSize::new(size.width, rows), quality.min(99))
    };
    let bands: Vec<_> =
        rgba.par_chunks(rows * size.row_bytes()).map(encode).collect::<io::Result<_>>()?;
    let units = width.div_ceil(UNIT) * rows.div_ceil(UNIT);
    join(&bands, side(height)?, side(units)?).ok_or_else(|| io::Error::other("a band is no JPEG"))
}

fn join(bands: &[Vec<u8>], height: u16, units_per_band: u16) -> Option<Vec<u8>> {
    let first = bands.first()?;
    let frame = find(first, is_frame_header)?.start;
    let Range { start: scan, end: data } = find(first, |marker| marker == SCAN_HEADER)?;
    let interval = [&[0xff, RESTART_INTERVAL, 0, 4][..], &units_per_band.to_be_bytes()].concat();
    let mut file = [&first[..scan], &interval, &first[scan..data]].concat();
    // After the marker, the length and the precision.
    file[frame + 5..][..2].copy_from_slice(&height.to_be_bytes());
    for (index, band) in bands.iter().enumerate() {
        if index > 0 {
            file.extend([0xff, FIRST_RESTART + (index - 1) as u8 % 8]);
        }
        file.extend(band.get(data..)?.strip_suffix(&END)?);
    }
    file.extend(END);
    Some(file)
}
