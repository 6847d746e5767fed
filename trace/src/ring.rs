//! A bounded queue of byte strings for one writer and one reader, which may be in two processes.
//!
//! It is made of atomic words, so it needs no `unsafe`, and a writer that dies halfway through a
//! record has simply not published it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

// The two cursors count words since the start, and sit on cache lines of their own.
const WRITTEN: usize = 0;
const DROPPED: usize = 1;
const READ: usize = 8;
const HEADER_WORDS: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Ring<'a> {
    header: &'a [AtomicU64],
    data: &'a [AtomicU64],
}

impl<'a> Ring<'a> {
    /// Lays a ring over `words`, which start zeroed. Its capacity is a power of two.
    pub(crate) fn over(words: &'a [AtomicU64]) -> Self {
        let (header, data) = words.split_at(HEADER_WORDS);
        Self { header, data: &data[..1 << data.len().ilog2()] }
    }

    pub(crate) fn capacity(self) -> u64 {
        self.data.len() as u64
    }

    pub(crate) fn dropped(self) -> u64 {
        self.header[DROPPED].load(Relaxed)
    }

    fn word(self, position: u64) -> &'a AtomicU64 {
        &self.data[position as usize & (self.data.len() - 1)]
    }

    /// Appends `record` if `reserve` words stay free after it, and counts a drop otherwise.
    #[inline]
    pub(crate) fn push(self, record: &[[u8; 8]], reserve: u64) -> bool {
        let start = self.header[WRITTEN].load(Relaxed);
        let end = start + 1 + record.len() as u64;
        if end + reserve > self.header[READ].load(Acquire) + self.capacity() {
            self.header[DROPPED].fetch_add(1, Relaxed);
            return false;
        }
        self.word(start).store(record.len() as u64, Relaxed);
        for (position, bytes) in (start + 1..).zip(record) {
            self.word(position).store(u64::from_le_bytes(*bytes), Relaxed);
        }
        self.header[WRITTEN].store(end, Release);
        true
    }

    /// Hands over every record that was published before this call, oldest first.
    pub(crate) fn drain(self, mut visit: impl FnMut(&[u8])) {
        let mut position = self.header[READ].load(Relaxed);
        // The writer is another process and may be broken, so its numbers are bounded here.
        let end = self.header[WRITTEN].load(Acquire).min(position + self.capacity());
        let mut record = Vec::new();
        while position < end {
            let length = self.word(position).load(Relaxed).min(end - position - 1);
            record.clear();
            for offset in 1..=length {
                record.extend(self.word(position + offset).load(Relaxed).to_le_bytes());
            }
            position += 1 + length;
            visit(&record);
        }
        self.header[READ].store(position, Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(capacity: usize) -> Vec<AtomicU64> {
        (0..HEADER_WORDS + capacity).map(|_| AtomicU64::new(0)).collect()
    }

    #[test]
    fn records_survive_wrapping_around() {
        let words = words(8);
        let ring = Ring::over(&words);
        for round in 0..20 {
            assert!(ring.push(&[[round; 8], [round + 1; 8]], 0));
            let mut seen = Vec::new();
            ring.drain(|record| seen.push(record.to_vec()));
            assert_eq!(seen, [[[round; 8], [round + 1; 8]].concat()]);
        }
    }

    #[test]
    fn a_full_ring_counts_drops_and_keeps_its_reserve() {
        let words = words(8);
        let ring = Ring::over(&words);
        let accepted = (0..5).filter(|_| ring.push(&[[1; 8]], 2)).count();
        assert_eq!((accepted, ring.dropped()), (3, 2));
        assert!(ring.push(&[[2; 8]], 0));
    }
}
