//! Un-premultiplying beside `memcpy`: the same bytes between the same buffers, on one thread.
//!
//! The ratio is what matters, so the two take turns and each pair gives one sample. Timed one
//! after the other, as criterion would, they would meet a shared machine in different moods.

use std::hint::black_box;
use std::time::Instant;

use browserlab_raster::{Kernel, PixelSize, premultiply};

const PAIRS: usize = 201;

/// Milliseconds for a second call, so that the first has set the caches up.
fn time(mut work: impl FnMut()) -> f64 {
    work();
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn quartiles(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[values.len() * quarter / 4])
}

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    println!("Measured medians of {PAIRS} pairs, with the ratio's quartiles");
    for size in [PixelSize::new(1000, 800), PixelSize::new(2093, 2093)] {
        for (pixels, alphas) in [("opaque", 255..=255), ("translucent", 1..=254)] {
            let mut from = vec![0; size.bytes()];
            random.fill(&mut from);
            from.chunks_mut(4).for_each(|pixel| pixel[3] = random.u8(alphas.clone()));
            premultiply(&mut from);
            let mut to = from.clone();

            println!("{}x{}, {pixels}", size.width, size.height);
            for kernel in Kernel::available() {
                let pairs = Vec::from_iter((0..PAIRS).map(|_| {
                    let copy = time(|| black_box(&mut to).copy_from_slice(black_box(&from)));
                    [time(|| kernel.unpremultiply(black_box(&from), black_box(&mut to))), copy]
                }));
                let [own, copy] =
                    [0, 1].map(|side| quartiles(pairs.iter().map(|pair| pair[side]))[1]);
                let [low, ratio, high] = quartiles(pairs.iter().map(|[own, copy]| own / copy));
                println!(
                    "  {:<9}{own:>7.3} ms, memcpy {copy:.3} ms, ratio {ratio:.2} ({low:.2} to {high:.2})",
                    kernel.name()
                );
            }
        }
    }
}
