//! A generated picture that compresses as a photograph does.
//!
//! Smooth gradients would flatter every codec, and plain noise would defeat them all. A photograph
//! has detail at every scale, stronger at the coarse ones, and more in brightness than in colour.

use browserlab_raster::{BYTES_PER_PIXEL, PixelSize};
use rayon::prelude::*;

/// Each layer's cell in pixels, and how many levels it moves the brightness and the two colour
/// differences. The finest were tuned against a real photograph: see `docs/experiments.md`.
const LAYERS: [(u32, [f32; 3]); 6] = [
    (256, [60.0, 30.0, 30.0]),
    (64, [30.0, 12.0, 12.0]),
    (16, [14.0, 4.0, 4.0]),
    (4, [8.0, 2.0, 2.0]),
    (2, [10.0, 2.0, 2.0]),
    (1, [10.0, 1.0, 1.0]),
];
const MEAN_BRIGHTNESS: f32 = 120.0;

/// Opaque RGBA. A pixel depends only on its place, so every size has the same density of detail.
pub(crate) fn generate(size: PixelSize) -> Vec<u8> {
    let mut pixels = vec![0; size.bytes()];
    pixels.par_chunks_mut(size.row_bytes()).enumerate().for_each(|(y, row)| {
        let mut sums = vec![[MEAN_BRIGHTNESS, 0.0, 0.0]; size.width as usize];
        LAYERS.iter().for_each(|&layer| add_layer(layer, y as u32, &mut sums));
        for (pixel, [luma, red, blue]) in
            row.as_chunks_mut::<BYTES_PER_PIXEL>().0.iter_mut().zip(sums)
        {
            *pixel = [luma + red, luma - (red + blue) / 3.0, luma + blue, 255.0]
                .map(|level| level as u8);
        }
    });
    pixels
}

/// Adds row `y` of noise that runs smoothly between random values at the corners of its cells.
fn add_layer((cell, strength): (u32, [f32; 3]), y: u32, sums: &mut [[f32; 3]]) {
    let mix = |from: [f32; 3], to: [f32; 3], step: u32| {
        let share = step as f32 / cell as f32;
        let eased = share * share * (3.0 - 2.0 * share);
        std::array::from_fn(|channel| from[channel] + (to[channel] - from[channel]) * eased)
    };
    let corner = |column: u32, row: u32| {
        let seed = u64::from(cell) << 40 | u64::from(row) << 20 | u64::from(column);
        let bits = fastrand::Rng::with_seed(seed).u64(..).to_le_bytes();
        std::array::from_fn(|channel| (f32::from(bits[channel]) / 127.5 - 1.0) * strength[channel])
    };
    let edge = |column| mix(corner(column, y / cell), corner(column, y / cell + 1), y % cell);
    let mut left = edge(0);
    for (column, sums) in (1..).zip(sums.chunks_mut(cell as usize)) {
        let right = edge(column);
        for (step, sum) in (0..).zip(sums) {
            sum.iter_mut().zip(mix(left, right, step)).for_each(|(sum, level)| *sum += level);
        }
        left = right;
    }
}

#[cfg(test)]
mod tests {
    use browserlab_raster::Encoding;

    use super::*;

    #[test]
    fn it_compresses_like_the_reference_photograph() {
        let size = PixelSize::new(512, 512);
        let pixels = generate(size);
        for (encoding, reference) in
            [(Encoding::Jpeg(100), 1.18), (Encoding::Png, 1.90), (Encoding::LosslessWebp, 1.56)]
        {
            let per_pixel =
                encoding.encode(&pixels, size).unwrap().len() as f64 / size.area() as f64;
            assert!((per_pixel / reference - 1.0).abs() < 0.2, "{encoding:?}: {per_pixel}");
        }
    }
}
