//! The transfer buffer: shared memory for pixels that are too many to go between the commands.
//!
//! A whole texture fits, so an upload is one copy and no wait. Chromium's is called the same.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use super::{SHADOW_BYTES, SHADOW_OFFSET};

/// The most that one transfer takes: a texture of 4,096 px square.
pub const MAX_TRANSFER_BYTES: usize = 64 << 20;
/// It starts on a page, whatever their size.
const START: usize = (SHADOW_OFFSET + SHADOW_BYTES).next_multiple_of(1 << 20);
/// Its place in a link's shared memory. A page of it costs nothing until it is touched.
pub(super) const SPACE: Range<usize> = START..START + 2 * MAX_TRANSFER_BYTES;
/// Touching a page for the first time takes longer than filling it. So pages are kept for this long.
const KEPT_FOR: Duration = Duration::from_secs(10);

/// The client's account of which bytes the GPU process may still read.
#[derive(Default)]
pub(super) struct TransferBuffer {
    /// By their starts.
    blocks: BTreeMap<usize, Block>,
    /// How far it has been written, and when it last was.
    touched: Option<(usize, Instant)>,
}

struct Block {
    end: usize,
    /// Whether its command has been sent.
    is_flushed: bool,
}

impl TransferBuffer {
    /// The lowest free range, so that the fewest pages are touched.
    pub(super) fn allocate(&mut self, bytes: usize) -> Option<Range<usize>> {
        let mut start = SPACE.start;
        for (&taken, block) in &self.blocks {
            if taken - start >= bytes {
                break;
            }
            start = block.end;
        }
        let end = Some(start + bytes).filter(|end| *end <= SPACE.end)?;
        self.blocks.insert(start, Block { end, is_flushed: false });
        let furthest = self.touched.map_or(end, |(furthest, _)| furthest.max(end));
        self.touched = Some((furthest, Instant::now()));
        Some(start..end)
    }

    pub(super) fn has_unflushed(&self) -> bool {
        self.blocks.values().any(|block| !block.is_flushed)
    }

    pub(super) fn note_flush(&mut self) {
        self.blocks.values_mut().for_each(|block| block.is_flushed = true);
    }

    /// Call it when a reply shows that the GPU process has got past all that was flushed.
    pub(super) fn free_flushed(&mut self) {
        self.blocks.retain(|_, block| !block.is_flushed);
    }

    pub(super) fn is_idle(&self) -> bool {
        self.touched.is_some_and(|(_, when)| when.elapsed() > KEPT_FOR)
    }

    /// What has been written since the last call.
    pub(super) fn take_touched(&mut self) -> Range<usize> {
        SPACE.start..self.touched.take().map_or(SPACE.start, |(end, _)| end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_used_again_only_after_its_command_was_sent_and_answered() {
        let mut buffer = TransferBuffer::default();
        let start = |range: Option<Range<usize>>| range.map(|range| range.start - SPACE.start);
        assert_eq!(start(buffer.allocate(100)), Some(0));
        buffer.note_flush();
        assert_eq!(start(buffer.allocate(100)), Some(100));
        buffer.free_flushed();
        assert_eq!(start(buffer.allocate(101)), Some(200));
        assert_eq!(start(buffer.allocate(100)), Some(0));
        assert_eq!(start(buffer.allocate(SPACE.len())), None);
        assert_eq!(buffer.take_touched().len(), 301);
    }
}
