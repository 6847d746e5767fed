//! In place of a sweep: the black cells slide to the start of their arenas, in the order that they have.
//!
//! It takes three passes. The first decides where each cell will go, the second rewrites every
//! pointer, and only the third moves anything.

use crate::heap::Major;
use crate::memory::PAGED;
use crate::{Address, Event, Heap, Kind};

#[derive(Clone, Copy)]
enum Pass {
    Plan,
    Rewrite,
    Slide,
}

#[derive(Clone, Copy)]
pub(crate) struct Compactor {
    pass: Pass,
    next: Address,
    /// The words of the live cells before `next` in its arena.
    packed: u32,
    shrinks: bool,
}

impl Heap {
    pub(crate) fn start_compaction(&mut self, shrinks: bool) {
        let next = Address { arena: PAGED.start, word: 0 };
        self.major = Major::Compacting(Compactor { pass: Pass::Plan, next, packed: 0, shrinks });
    }

    pub(crate) fn step_compaction(&mut self) -> usize {
        let Major::Compacting(mut work) = self.major else { return 0 };
        let at = work.next;
        if at.word == self.memory.top(at.arena) {
            self.major = self.leave_arena(work).map_or(Major::Idle, Major::Compacting);
            return 0;
        }
        let cell = self.memory.cell(at);
        let (words, bytes, is_live) = (cell.words(), cell.bytes(), cell.is_marked());
        let to = Address { word: work.packed, ..at };
        match work.pass {
            Pass::Plan if is_live => self.memory.cell_mut(at).set_forwarding(Some(to)),
            Pass::Plan if cell.kind() != Kind::Filler => self.note(Event::Freed(at)),
            Pass::Rewrite if is_live || !PAGED.contains(&at.arena) => self.rewrite_slots(at),
            Pass::Slide if is_live => self.slide(at, to),
            _ => {}
        }
        work.next.word += words;
        work.packed += if is_live { words } else { 0 };
        self.major = Major::Compacting(work);
        bytes
    }

    /// Goes on to the next arena or the next pass, if there is one.
    fn leave_arena(&mut self, work: Compactor) -> Option<Compactor> {
        let (done, next) = (work.next.arena, work.next.arena + 1);
        if let Pass::Slide = work.pass {
            let arena = self.memory.arena(done);
            (arena.top, arena.gaps) = (work.packed, Vec::new());
        }
        // New space and the large cells stay where they are, but they too point into old space.
        let (pass, arena) = match work.pass {
            Pass::Plan if next == PAGED.end => (Pass::Rewrite, 0),
            Pass::Rewrite if next as usize == self.memory.arenas.len() => {
                self.rewrite_roots();
                (Pass::Slide, PAGED.start)
            }
            Pass::Slide if next == PAGED.end => {
                self.memory
                    .arenas
                    .iter_mut()
                    .filter(|_| work.shrinks)
                    .for_each(|arena| arena.shrink());
                return None;
            }
            pass => (pass, next),
        };
        Some(Compactor { pass, next: Address { arena, word: 0 }, packed: 0, ..work })
    }

    fn rewrite_slots(&mut self, holder: Address) {
        for slot in 0..self.memory.cell(holder).slots() {
            if let Some(to) =
                self.read(holder, slot).and_then(|at| self.memory.cell(at).forwarding())
            {
                self.memory.cell_mut(holder).set_slot(slot, Some(to));
            }
        }
    }

    fn rewrite_roots(&mut self) {
        let targets = self.handles.entries.iter_mut().filter_map(|entry| entry.target.as_mut());
        for at in targets.chain(self.remembered.iter_mut().map(|(holder, _)| holder)) {
            *at = self.memory.cell(*at).forwarding().unwrap_or(*at);
        }
    }

    fn slide(&mut self, from: Address, to: Address) {
        let mut cell = self.memory.cell_mut(from);
        cell.set_marked(false);
        cell.set_forwarding(None);
        if from == to {
            return self.note(Event::Kept(from));
        }
        self.totals.moved += cell.bytes();
        self.memory.copy(from, to);
        self.note(Event::Moved { from, to });
    }
}
