//! From the narrower pixels that some codecs give to RGBA.

const OPAQUE: u32 = 0xff00_0000;

/// Widens pixels of `channels` bytes: grey, grey and alpha, RGB, or RGBA as it is.
pub(super) fn widen(channels: usize, from: &[u8], to: &mut [u8]) {
    let pixels = to.as_chunks_mut::<4>().0.iter_mut();
    match channels {
        1 => pixels.zip(from).for_each(|(to, &gray)| *to = [gray, gray, gray, 255]),
        2 => pixels
            .zip(from.as_chunks().0)
            .for_each(|(to, &[gray, alpha])| *to = [gray, gray, gray, alpha]),
        3 => widen_triples(from, to, |rgb| rgb),
        _ => pixels.zip(from.as_chunks().0).for_each(|(to, from)| *to = *from),
    }
}

/// Widens blue, green and red.
pub(super) fn widen_bgr(from: &[u8], to: &mut [u8]) {
    widen_triples(from, to, |bgr| bgr.swap_bytes() >> 8);
}

/// Many programs write a BMP with zeros for an alpha that they do not use. Makes such pixels opaque,
/// and returns whether it did.
pub(super) fn fill_unused_alpha(pixels: &mut [u8]) -> bool {
    let pixels = pixels.as_chunks_mut::<4>().0;
    let is_unused = pixels.iter().all(|pixel| pixel[3] == 0);
    if is_unused {
        pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
    }
    is_unused
}

/// Four pixels are three whole words, which is several times faster than going byte by byte.
/// `reorder` gets a pixel in its low three bytes, and anything in the fourth.
#[inline]
fn widen_triples(from: &[u8], to: &mut [u8], reorder: impl Fn(u32) -> u32) {
    let count = (from.len() / 3).min(to.len() / 4);
    let (from_fours, from_rest) = from[..count * 3].as_chunks::<12>();
    let (to_fours, to_rest) = to.as_chunks_mut::<4>().0[..count].as_chunks_mut::<4>();
    let finish = |pixel: u32| (reorder(pixel) | OPAQUE).to_le_bytes();
    for (from, to) in from_fours.iter().zip(to_fours) {
        let word =
            |at: usize| u32::from_le_bytes([from[at], from[at + 1], from[at + 2], from[at + 3]]);
        *to = [finish(word(0)), finish(word(3)), finish(word(6)), finish(word(8) >> 8)];
    }
    for (&[first, second, third], to) in from_rest.as_chunks().0.iter().zip(to_rest) {
        *to = finish(u32::from_le_bytes([first, second, third, 0]));
    }
}
