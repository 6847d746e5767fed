//! A bounded queue of records for one writer and one reader, which may be in two processes.
//!
//! It is made of atomic words, so it needs no `unsafe`, and a writer that dies halfway through a
//! record has simply not published it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

// The two cursors count words since the start, and sit on cache lines of their own.
const WRITTEN: usize = 0;
const DROPPED: usize = 1;
/// A bit for each category that the reader does not want.
const MUTED: usize = 2;
const READ: usize = 8;
pub(crate) const HEADER_WORDS: usize = 16;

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

    pub(crate) fn muted(self) -> &'a AtomicU64 {
        &self.header[MUTED]
    }

    fn word(self, position: u64) -> &'a AtomicU64 {
        &self.data[position as usize & (self.data.len() - 1)]
    }

    /// Appends the words that `encode` gives if `reserve` words stay free after them, and counts a
    /// drop otherwise.
    #[inline]
    pub(crate) fn push(self, reserve: u64, encode: impl FnOnce(&mut Cursor)) -> bool {
        let start = self.header[WRITTEN].load(Relaxed);
        let limit = self.header[READ].load(Acquire) + self.capacity() - reserve;
        let mut cursor = Cursor { ring: self, position: start + 1, limit };
        encode(&mut cursor);
        if cursor.position > limit {
            self.header[DROPPED].fetch_add(1, Relaxed);
            return false;
        }
        self.word(start).store(cursor.position - start - 1, Relaxed);
        self.header[WRITTEN].store(cursor.position, Release);
        true
    }

    /// Hands over every record that was published before this call, oldest first.
    pub(crate) fn drain(self, mut visit: impl FnMut(&[[u8; 8]])) {
        let mut position = self.header[READ].load(Relaxed);
        // The writer is another process and may be broken, so its numbers are bounded here.
        let end = self.header[WRITTEN].load(Acquire).min(position + self.capacity());
        let mut record = Vec::new();
        while position < end {
            let length = self.word(position).load(Relaxed).min(end - position - 1);
            record.clear();
            for offset in 1..=length {
                record.push(self.word(position + offset).load(Relaxed).to_le_bytes());
            }
            position += 1 + length;
            visit(&record);
        }
        self.header[READ].store(position, Release);
    }
}

/// The end of a record that is being written.
pub(crate) struct Cursor<'a> {
    ring: Ring<'a>,
    position: u64,
    limit: u64,
}

impl Cursor<'_> {
    #[inline]
    pub(crate) fn put(&mut self, word: u64) {
        if self.position < self.limit {
            self.ring.word(self.position).store(word, Relaxed);
        }
        self.position += 1;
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
            assert!(ring.push(0, |cursor| (round..round + 2).for_each(|word| cursor.put(word))));
            let mut seen = Vec::new();
            ring.drain(|record| seen.push(record.to_vec()));
            assert_eq!(seen, [[round, round + 1].map(u64::to_le_bytes)]);
        }
    }

    #[test]
    fn a_full_ring_counts_drops_and_keeps_its_reserve() {
        let words = words(8);
        let ring = Ring::over(&words);
        let accepted = (0..5).filter(|_| ring.push(2, |cursor| cursor.put(1))).count();
        assert_eq!((accepted, ring.dropped()), (3, 2));
        assert!(ring.push(0, |cursor| cursor.put(2)));
    }
}
