//! Runs the passes of filters on the CPU. `gpu/src/filters.wgsl` does the same on the GPU.

use browserlab_trace::events;

use super::matrix::LUMINANCE;
use super::{FilterEdge, FilterPass, PassKind};
use crate::shade::{mix, over, scale};
use crate::{BYTES_PER_PIXEL, Bitmap, Pixel};

/// The sums of a convolution have this many bits after the point. With them, two bytes that are
/// added still fit in 16 bits, which the compiler works on eight or more at a time.
const FRACTION_BITS: u32 = 7;

/// Runs the passes of one plan, in order.
#[derive(Default)]
pub(crate) struct FilterRunner {
    /// See [`FilterPass::keeps_input`].
    kept: Option<Bitmap>,
}

impl FilterRunner {
    pub(crate) fn run(&mut self, pass: &FilterPass, image: Bitmap) -> Bitmap {
        let _span = events::FilterPass { kind: pass.kind.name(), pixels: pass.size.area() }.begin();
        let mut made = Bitmap::new(pass.size);
        let input = Input::new(&image, pass);
        match &pass.kind {
            PassKind::Copy => map_pixels(input, &mut made, |pixel| pixel),
            PassKind::Shrink(factor) => shrink(input, *factor, &mut made),
            PassKind::Convolve { is_vertical: false, weights } => {
                convolve_rows(input, weights, &mut made);
            }
            PassKind::Convolve { is_vertical: true, weights } => {
                convolve_columns(input, weights, &mut made);
            }
            PassKind::Enlarge(factor) => enlarge(input, *factor, &mut made),
            PassKind::Matrix(matrix) => map_pixels(input, &mut made, |pixel| matrix.apply(pixel)),
            PassKind::Luminance => map_pixels(input, &mut made, luminance),
            PassKind::Shadow(color) => {
                if let Some(caster) = self.kept.take() {
                    lay_over_shadow(Input::new(&caster, pass), &image, *color, &mut made);
                }
            }
        }
        if pass.keeps_input {
            self.kept = Some(image);
        }
        made
    }
}

/// An image that goes on without end, with its origin at a pass's offset.
#[derive(Clone, Copy)]
struct Input<'a> {
    pixels: &'a [Pixel],
    size: [i64; 2],
    offset: [i64; 2],
    edge: FilterEdge,
}

impl<'a> Input<'a> {
    fn new(image: &'a Bitmap, pass: &FilterPass) -> Self {
        let size = [image.size().width, image.size().height].map(i64::from);
        let offset = pass.offset.map(i64::from);
        Self { pixels: image.bytes().as_chunks().0, size, offset, edge: pass.edge }
    }

    /// The column (axis 0) or row (axis 1) of the image that shows at `at`, if any does.
    fn locate(&self, axis: usize, at: i64) -> Option<usize> {
        let (at, side) = (at + self.offset[axis], self.size[axis]);
        match self.edge {
            _ if (0..side).contains(&at) => Some(at as usize),
            FilterEdge::Transparent => None,
            FilterEdge::Mirror => {
                let in_pair = at.rem_euclid(2 * side);
                Some(in_pair.min(2 * side - 1 - in_pair) as usize)
            }
        }
    }

    /// One of the image's own rows.
    fn whole_row(&self, row: usize) -> &'a [Pixel] {
        let width = self.size[0] as usize;
        &self.pixels[row * width..][..width]
    }

    /// Fills `out` with the pixels from `x`, `y` to the right.
    fn read(&self, x: i64, y: i64, out: &mut [Pixel]) {
        let Some(row) = self.locate(1, y) else { return out.fill([0; 4]) };
        let (row, start, count) = (self.whole_row(row), x + self.offset[0], out.len() as i64);
        let inside = (-start).clamp(0, count)..(self.size[0] - start).clamp(0, count);
        for at in (0..inside.start).chain(inside.end..count) {
            out[at as usize] = self.locate(0, x + at).map_or([0; 4], |column| row[column]);
        }
        if !inside.is_empty() {
            let part = &mut out[inside.start as usize..inside.end as usize];
            part.copy_from_slice(&row[(start + inside.start) as usize..][..part.len()]);
        }
    }
}

/// Each row of `image` with its number.
fn rows_of(image: &mut Bitmap) -> impl Iterator<Item = (i64, &mut [Pixel])> {
    let width = image.size().width as usize;
    (0..).zip(image.bytes_mut().as_chunks_mut().0.chunks_mut(width))
}

fn map_pixels(input: Input, made: &mut Bitmap, change: impl Fn(Pixel) -> Pixel) {
    // Most pixels of a page are the same as the one before.
    let mut last = ([0; 4], change([0; 4]));
    for (y, row) in rows_of(made) {
        input.read(0, y, row);
        for pixel in row {
            if *pixel != last.0 {
                last = (*pixel, change(*pixel));
            }
            *pixel = last.1;
        }
    }
}

fn luminance(pixel: Pixel) -> Pixel {
    let shares = LUMINANCE.iter().zip(pixel).map(|(weight, channel)| weight * f32::from(channel));
    [0, 0, 0, (shares.sum::<f32>() + 0.5) as u8]
}

fn shrink(input: Input, [across, down]: [u32; 2], made: &mut Bitmap) {
    let (across, down) = (across as usize, i64::from(down));
    let mut upper = vec![[0; 4]; made.size().width as usize * across];
    let mut lower = upper.clone();
    for (y, row) in rows_of(made) {
        // Along an axis that is not halved, each pixel counts twice.
        input.read(0, y * down, &mut upper);
        input.read(0, (y + 1) * down - 1, &mut lower);
        let squares = upper.chunks_exact(across).zip(lower.chunks_exact(across));
        for (pixel, (upper, lower)) in row.iter_mut().zip(squares) {
            *pixel = mean([upper[0], upper[across - 1], lower[0], lower[across - 1]]);
        }
    }
}

#[inline(always)]
fn mean([a, b, c, d]: [Pixel; 4]) -> Pixel {
    let sum = |at: usize| u16::from(a[at]) + u16::from(b[at]) + u16::from(c[at]) + u16::from(d[at]);
    [sum(0), sum(1), sum(2), sum(3)].map(|sum| ((sum + 2) / 4) as u8)
}

fn convolve_rows(input: Input, weights: &[f32], made: &mut Bitmap) {
    let radius = weights.len() as i64 - 1;
    let mut padded = vec![[0; 4]; made.size().width as usize + 2 * radius as usize];
    let mut sums = vec![0; made.size().row_bytes()];
    for (y, row) in rows_of(made) {
        input.read(-radius, y, &mut padded);
        let shifted = |by: i64| &padded[(radius + by) as usize..];
        convolve(weights, shifted, &mut sums, row);
    }
}

/// The pass before has made just the columns that are wanted.
fn convolve_columns(input: Input, weights: &[f32], made: &mut Bitmap) {
    let blank = vec![[0; 4]; made.size().width as usize];
    let mut sums = vec![0; blank.len() * BYTES_PER_PIXEL];
    for (y, row) in rows_of(made) {
        let shifted = |by: i64| input.locate(1, y + by).map_or(&blank[..], |y| input.whole_row(y));
        convolve(weights, shifted, &mut sums, row);
    }
}

/// Adds up the rows that `shifted` gives for each distance.
fn convolve<'a>(
    weights: &[f32],
    shifted: impl Fn(i64) -> &'a [Pixel],
    sums: &mut [u16],
    row: &mut [Pixel],
) {
    sums.fill(1 << (FRACTION_BITS - 1));
    for (distance, &weight) in (0..).zip(weights) {
        // The middle row is both of its pair.
        let share = if distance == 0 { weight / 2.0 } else { weight };
        let share = u32::from((share * 65536.0).round() as u16);
        let pairs = shifted(-distance).as_flattened().iter().zip(shifted(distance).as_flattened());
        for (sum, (&before, &after)) in sums.iter_mut().zip(pairs) {
            let pair = (u16::from(before) + u16::from(after)) << FRACTION_BITS;
            *sum = sum.wrapping_add(((u32::from(pair) * share) >> 16) as u16);
        }
    }
    for (byte, sum) in row.as_flattened_mut().iter_mut().zip(sums) {
        *byte = (*sum >> FRACTION_BITS) as u8;
    }
}

fn enlarge(input: Input, factor: [u32; 2], made: &mut Bitmap) {
    // The two small pixels around a large one, and the second one's weight out of 256.
    let between = |axis: usize, at: i64| {
        let place = (2 * (at + input.offset[axis]) + 1) * 128 / i64::from(factor[axis]) - 128;
        let inside = |at: i64| at.clamp(0, input.size[axis] - 1) as usize;
        (inside(place >> 8), inside((place >> 8) + 1), (place & 255) as u32)
    };
    let columns = Vec::from_iter((0..made.size().width).map(|x| between(0, x.into())));
    let widen = |row: usize| {
        let at = |column: usize| u32::from_le_bytes(input.whole_row(row)[column]);
        Vec::from_iter(
            columns.iter().map(|&(left, right, weight)| mix(at(left), at(right), weight)),
        )
    };
    let (mut widened, mut upper, mut lower) = (None, Vec::new(), Vec::new());
    for (y, row) in rows_of(made) {
        let (above, below, weight) = between(1, y);
        if widened.replace((above, below)) != Some((above, below)) {
            (upper, lower) = (widen(above), widen(below));
        }
        for (pixel, (&upper, &lower)) in row.iter_mut().zip(upper.iter().zip(&lower)) {
            *pixel = mix(upper, lower, weight).to_le_bytes();
        }
    }
}

fn lay_over_shadow(caster: Input, silhouette: &Bitmap, color: Pixel, made: &mut Bitmap) {
    let silhouette = silhouette.bytes().chunks(silhouette.size().row_bytes());
    for ((y, row), silhouette) in rows_of(made).zip(silhouette) {
        caster.read(0, y, row);
        for (pixel, [.., alpha]) in row.iter_mut().zip(silhouette.as_chunks::<4>().0) {
            let shadow = scale(u32::from_le_bytes(color), *alpha);
            *pixel = over(u32::from_le_bytes(*pixel), shadow.to_le_bytes());
        }
    }
}
