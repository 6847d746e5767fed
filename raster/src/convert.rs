//! Between the premultiplied pixels that surfaces hold and the straight ones that script sees.
//!
//! Un-premultiplying is `colour * 255 / alpha`, rounded half up. Every kernel gives exactly that.

use rayon::prelude::*;

use crate::{BYTES_PER_PIXEL, PixelSize};

type Pixel = [u8; BYTES_PER_PIXEL];

/// Below this, waking another thread costs more than the thread saves.
const PARALLEL_FROM_BYTES: usize = 2 << 20;
/// The unit of work that one thread takes at a time.
const TASK_BYTES: usize = 256 << 10;
/// Pixels that are tested for opacity together: four cache lines.
const BLOCK: usize = 64;

/// A routine that un-premultiplies.
#[derive(Debug, Clone, Copy)]
pub struct Kernel {
    name: &'static str,
    run: fn(&[Pixel], &mut [Pixel]),
}

impl Kernel {
    /// One channel at a time through a table of reciprocals, as browsers did in 2014.
    pub const SCALAR: Self = Self { name: "scalar", run: scalar };

    /// Every kernel that this processor can run, slowest first.
    pub fn available() -> Vec<Self> {
        let portable = Self { name: "portable", run: vectorised };
        [Self::SCALAR, portable].into_iter().chain(x86::detect()).collect()
    }

    /// The kernel with the widest vectors that this processor has.
    pub fn fastest() -> Self {
        Self::available().pop().unwrap_or(Self::SCALAR)
    }

    /// Its name, such as `avx2`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Converts a run of pixels on this thread.
    pub fn unpremultiply(self, from: &[u8], to: &mut [u8]) {
        (self.run)(from.as_chunks().0, to.as_chunks_mut().0);
    }

    /// Converts a rectangle between two buffers, each given with the distance between its rows.
    /// A large one is shared among all cores if `parallel` allows.
    pub fn unpremultiply_rect(
        self,
        size: PixelSize,
        (from, from_stride): (&[u8], usize),
        (to, to_stride): (&mut [u8], usize),
        parallel: bool,
    ) {
        let row_bytes = size.row_bytes();
        let Some(last_row) = (size.height as usize).checked_sub(1) else { return };
        let from = &from[..last_row * from_stride + row_bytes];
        let to = &mut to[..last_row * to_stride + row_bytes];
        let convert_rows = |(from, to): (&[u8], &mut [u8])| {
            if from_stride == row_bytes && to_stride == row_bytes {
                return self.unpremultiply(from, to);
            }
            for (from, to) in from.chunks(from_stride).zip(to.chunks_mut(to_stride)) {
                self.unpremultiply(&from[..row_bytes], &mut to[..row_bytes]);
            }
        };
        if parallel && size.bytes() >= PARALLEL_FROM_BYTES {
            let rows = TASK_BYTES.div_ceil(row_bytes);
            let tasks =
                from.par_chunks(rows * from_stride).zip(to.par_chunks_mut(rows * to_stride));
            tasks.for_each(convert_rows);
        } else {
            convert_rows((from, to));
        }
    }
}

/// Multiplies each colour by its alpha, in place, rounding to nearest.
pub fn premultiply(pixels: &mut [u8]) {
    for pixel in pixels.as_chunks_mut::<BYTES_PER_PIXEL>().0 {
        let packed = u32::from_le_bytes(*pixel);
        let alpha = packed >> 24;
        // Two channels at a time, 16 bits each: (x + 128 + (x + 128) / 256) / 256 rounds x / 255.
        let scale = |pair: u32| {
            let product = (pair & 0x00ff_00ff) * alpha + 0x0080_0080;
            ((product + ((product >> 8) & 0x00ff_00ff)) >> 8) & 0x00ff_00ff
        };
        *pixel = (scale(packed) | scale((packed >> 8) & 0xff) << 8 | alpha << 24).to_le_bytes();
    }
}

fn scalar(from: &[Pixel], to: &mut [Pixel]) {
    /// `255 / alpha` with 24 fractional bits, rounded up so that halves round up too.
    static RECIPROCALS: [u32; 256] = {
        let mut table = [0; 256];
        let mut alpha = 1;
        while alpha < 256 {
            table[alpha] = (255u32 << 24).div_ceil(alpha as u32);
            alpha += 1;
        }
        table
    };
    for (&[red, green, blue, alpha], to) in from.iter().zip(to) {
        let reciprocal = RECIPROCALS[usize::from(alpha)];
        let divide = |c: u8| ((u32::from(c.min(alpha)) * reciprocal + (1 << 23)) >> 24) as u8;
        *to = [divide(red), divide(green), divide(blue), alpha];
    }
}

/// Written so that the compiler vectorises it for whichever instruction set it is inlined into.
#[inline(always)]
fn vectorised(from: &[Pixel], to: &mut [Pixel]) {
    // A wide store that straddles two lines of the cache costs a fifth more.
    const CACHE_LINE_BYTES: usize = 64;
    let head = to.as_ptr().addr().wrapping_neg() % CACHE_LINE_BYTES / BYTES_PER_PIXEL;
    let (from_head, from) = from.split_at(head.min(from.len()));
    let (to_head, to) = to.split_at_mut(from_head.len());
    divide_by_alpha(from_head, to_head);
    let (from_blocks, from_rest) = from.as_chunks::<BLOCK>();
    let (to_blocks, to_rest) = to[..from.len()].as_chunks_mut::<BLOCK>();
    for (from, to) in from_blocks.iter().zip(to_blocks) {
        let all = from.iter().fold(u32::MAX, |all, pixel| all & u32::from_le_bytes(*pixel));
        if all >> 24 == 0xff {
            *to = *from;
        } else {
            divide_by_alpha(from, to);
        }
    }
    divide_by_alpha(from_rest, to_rest);
}

#[inline(always)]
fn divide_by_alpha(from: &[Pixel], to: &mut [Pixel]) {
    // Adding this leaves the nearest whole number in the low bits of a float.
    const ROUND: f32 = (1 << 23) as f32;
    // A true quotient is either a half or at least 1/510 away from one. This much more than 255
    // tips the halves upwards and moves nothing else across.
    const NUMERATOR: f32 = 255.0005;
    for (from, to) in from.iter().zip(to) {
        let packed = i32::from_le_bytes(*from);
        let alpha = (packed >> 24) & 0xff;
        let scale = NUMERATOR / alpha.max(1) as f32;
        let divide = |shift: u32| {
            let colour = ((packed >> shift) & 0xff).min(alpha);
            (colour as f32 * scale + ROUND).to_bits() << shift
        };
        // The exponent of `ROUND` is shifted out of green and blue, and cancelled in red.
        let red_and_alpha = divide(0) ^ ROUND.to_bits() ^ (packed as u32 & 0xff00_0000);
        *to = (red_and_alpha | divide(8) | divide(16)).to_le_bytes();
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86 {
    use super::{Kernel, Pixel, vectorised};

    #[target_feature(enable = "avx2")]
    fn avx2(from: &[Pixel], to: &mut [Pixel]) {
        vectorised(from, to);
    }

    #[target_feature(enable = "avx512bw")]
    fn avx512(from: &[Pixel], to: &mut [Pixel]) {
        vectorised(from, to);
    }

    pub(super) fn detect() -> impl Iterator<Item = Kernel> {
        // SAFETY: this kernel is handed out below only if the processor has AVX2.
        let avx2 = Kernel { name: "avx2", run: |from, to| unsafe { avx2(from, to) } };
        // SAFETY: likewise for AVX-512.
        let avx512 = Kernel { name: "avx512", run: |from, to| unsafe { avx512(from, to) } };
        let avx2 = is_x86_feature_detected!("avx2").then_some(avx2);
        avx2.into_iter().chain(is_x86_feature_detected!("avx512bw").then_some(avx512))
    }
}

/// Elsewhere the portable kernel already uses the processor's vectors, such as NEON.
#[cfg(not(target_arch = "x86_64"))]
mod x86 {
    pub(super) fn detect() -> Option<super::Kernel> {
        None
    }
}
