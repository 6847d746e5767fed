//! What one span with one argument costs the thread that records it.

use std::hint::black_box;
use std::time::{Duration, Instant};

use browserlab_protocol::SharedMemory;
use browserlab_trace::{self as trace, Reader, events};
use criterion::Criterion;

/// Few enough that the ring never fills, since a dropped span is a cheaper one.
const SPANS_BETWEEN_DRAINS: u64 = 10_000;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    criterion.bench_function("span, tracing off", |b| {
        b.iter(|| drop(events::Convert { bytes: black_box(4096) }.begin()))
    });

    let ring = Box::leak(Box::new(SharedMemory::new((8 << 20) + 4096).unwrap())).words();
    trace::start(ring);
    let mut reader = Reader::new(0);
    let mut time_batch = |spans: u64| {
        let start = Instant::now();
        (0..spans).for_each(|_| drop(events::Convert { bytes: black_box(4096) }.begin()));
        let elapsed = start.elapsed();
        // Draining is the browser process's work.
        reader.drain(ring, drop);
        elapsed
    };
    criterion.bench_function("span, tracing on", |b| {
        b.iter_custom(|spans| {
            let batches = (0..spans).step_by(SPANS_BETWEEN_DRAINS as usize);
            batches.map(|done| time_batch(SPANS_BETWEEN_DRAINS.min(spans - done))).sum::<Duration>()
        });
    });
    assert_eq!(Reader::dropped(ring), 0);
    criterion.final_summary();
}
