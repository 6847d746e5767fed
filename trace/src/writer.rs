//! Recording. With tracing off, each call here is one load and a branch.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::record::{Head, Record, clip};
use crate::ring::Ring;
use crate::{Arg, Category, Phase, Timestamp};

type Args<'a> = &'a [(&'a str, Arg<'a>)];

/// Room for a record with several arguments of the longest text.
const SCRATCH_WORDS: usize = 1024;

struct Writer {
    ring: Ring<'static>,
    scratch: Box<[[u8; 8]]>,
}

static WRITER: OnceLock<Mutex<Writer>> = OnceLock::new();

/// Switches tracing on for the rest of this process's life.
///
/// `ring` starts zeroed, and a [`Reader`](crate::Reader) drains it. Later calls change nothing.
pub fn start(ring: &'static [AtomicU64]) {
    WRITER.get_or_init(|| {
        Mutex::new(Writer { ring: Ring::over(ring), scratch: vec![[0; 8]; SCRATCH_WORDS].into() })
    });
}

/// A stretch of work that ends when this is dropped.
#[must_use = "the span ends when this is dropped"]
pub struct Span {
    recorded: bool,
    /// Spans nest by thread, so one must end where it began.
    not_send: PhantomData<*const ()>,
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        if self.recorded {
            write(&Record::End { tid: thread_id(), at: Timestamp::now() });
        }
    }
}

/// Begins a span.
#[inline]
pub fn span(category: Category, name: &str, args: Args) -> Span {
    let recorded = is_on() && write(&Record::Begin(head(category, name, Timestamp::now(), args)));
    Span { recorded, not_send: PhantomData }
}

/// Records a childless span that is already over.
pub fn complete(category: Category, name: &str, start: Timestamp, end: Timestamp, args: Args) {
    let duration = end - start;
    emit(category, name, Phase::Span { duration, self_time: duration }, start, args);
}

/// Records a stretch that is already over and need not nest with the spans around it.
pub fn async_span(category: Category, name: &str, start: Timestamp, end: Timestamp) {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    let id = NEXT_ID.fetch_add(1, Relaxed);
    emit(category, name, Phase::AsyncBegin(id), start, &[]);
    emit(category, name, Phase::AsyncEnd(id), end, &[]);
}

/// Records the present moment.
pub fn instant(category: Category, name: &str, args: Args) {
    emit(category, name, Phase::Instant, Timestamp::now(), args);
}

/// Names the calling thread in the trace.
pub fn name_thread(name: &str) {
    let args = [("name", name.into())];
    emit(Category::Metadata, "thread_name", Phase::Metadata, Timestamp::now(), &args);
}

/// Records an event of any phase at any moment.
#[inline]
pub fn emit(category: Category, name: &str, phase: Phase, at: Timestamp, args: Args) {
    if is_on() {
        write(&Record::Whole(head(category, name, at, args), phase));
    }
}

#[inline]
fn is_on() -> bool {
    WRITER.get().is_some()
}

#[inline]
fn head<'a>(
    category: Category,
    name: &'a str,
    at: Timestamp,
    args: Args<'a>,
) -> Head<'a, Args<'a>> {
    Head { tid: thread_id(), at, category, name: clip(name), args }
}

fn write(record: &Record<Args>) -> bool {
    let Some(writer) = WRITER.get() else { return false };
    let Writer { ring, scratch } = &mut *writer.lock().unwrap_or_else(PoisonError::into_inner);
    let Ok(bytes) = postcard::to_slice(record, scratch.as_flattened_mut()) else { return false };
    let words = bytes.len().div_ceil(8);
    // Only ends may use the last of the ring, so a span that began is never left open by a drop.
    let reserve = if matches!(record, Record::End { .. }) { 0 } else { ring.capacity() / 16 };
    ring.push(&scratch[..words], reserve)
}

#[inline]
fn thread_id() -> u32 {
    static NEXT_ID: AtomicU32 = AtomicU32::new(1);
    thread_local!(static ID: Cell<u32> = const { Cell::new(0) });
    if ID.get() == 0 {
        ID.set(NEXT_ID.fetch_add(1, Relaxed));
    }
    ID.get()
}
