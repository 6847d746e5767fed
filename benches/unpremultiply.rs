//! Un-premultiplying beside `memcpy`: the same bytes between the same buffers, on one thread.

use std::hint::black_box;

use browserlab_raster::{Kernel, PixelSize, premultiply};
use criterion::{Criterion, Throughput};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut random = fastrand::Rng::with_seed(1);
    for size in [PixelSize::new(1000, 800), PixelSize::new(2093, 2093)] {
        for (pixels, alphas) in [("opaque", 255..=255), ("translucent", 1..=254)] {
            let mut from = vec![0; size.bytes()];
            random.fill(&mut from);
            from.chunks_mut(4).for_each(|pixel| pixel[3] = random.u8(alphas.clone()));
            premultiply(&mut from);
            let mut to = from.clone();

            let mut group =
                criterion.benchmark_group(format!("{}x{} {pixels}", size.width, size.height));
            group.throughput(Throughput::Bytes(size.bytes() as u64));
            group.bench_function("memcpy", |b| {
                b.iter(|| black_box(&mut to).copy_from_slice(black_box(&from)))
            });
            for kernel in Kernel::available() {
                group.bench_function(kernel.name(), |b| {
                    b.iter(|| kernel.unpremultiply(black_box(&from), black_box(&mut to)))
                });
            }
        }
    }
    criterion.final_summary();
}
