//! The second half of a major collection: each run of white cells becomes a gap to allocate in.
//!
//! Nothing moves, so the program may run between steps. What it allocates meanwhile goes into gaps
//! behind the sweep, or above where the sweep will end.

use crate::cell::first_word;
use crate::heap::Major;
use crate::memory::PAGED;
use crate::{Address, Event, Heap, Kind, Space};

#[derive(Clone)]
pub(crate) struct Sweeper {
    next: Address,
    /// Where the run of dead cells before `next` begins.
    gap_start: u32,
    /// Each arena's top when the marking ended.
    ends: [u32; Space::Large as usize],
}

impl Heap {
    pub(crate) fn start_sweep(&mut self) {
        // The sweep finds the old gaps again, joined with their new neighbours.
        PAGED.for_each(|arena| self.memory.arena(arena).gaps.clear());
        let ends = std::array::from_fn(|arena| self.memory.top(arena as u32));
        let next = Address { arena: PAGED.start, word: 0 };
        self.major = Major::Sweeping(Sweeper { next, gap_start: 0, ends });
    }

    pub(crate) fn step_sweep(&mut self) -> usize {
        let Major::Sweeping(sweeper) = &mut self.major else { return 0 };
        let at = sweeper.next;
        if at.word == sweeper.ends[at.arena as usize] {
            self.memory.arena(at.arena).add_gap(sweeper.gap_start..at.word);
            (sweeper.next, sweeper.gap_start) = (Address { arena: at.arena + 1, word: 0 }, 0);
            if at.arena + 1 == PAGED.end {
                self.major = Major::Idle;
            }
            return 0;
        }
        sweeper.next = self.memory.after(at);
        if self.memory.cell(at).is_marked() {
            let gap_start = std::mem::replace(&mut sweeper.gap_start, sweeper.next.word);
            self.memory.arena(at.arena).add_gap(gap_start..at.word);
        }
        self.sweep_cell(at);
        // Only the header is read, however long the cell is.
        size_of::<[u64; 4]>()
    }

    /// Returns whether it lives on.
    fn sweep_cell(&mut self, at: Address) -> bool {
        let mut cell = self.memory.cell_mut(at);
        let (is_live, kind) = (cell.is_marked(), cell.kind());
        cell.set_marked(false);
        if !is_live {
            cell.0[0] = first_word(Kind::Filler, cell.words() as usize);
        }
        if kind != Kind::Filler {
            self.note(if is_live { Event::Kept(at) } else { Event::Freed(at) });
        }
        is_live
    }

    pub(crate) fn sweep_large_cells(&mut self) {
        for arena in PAGED.end..self.memory.arenas.len() as u32 {
            if self.memory.top(arena) > 0 && !self.sweep_cell(Address { arena, word: 0 }) {
                self.memory.close_arena(arena);
            }
        }
    }
}
