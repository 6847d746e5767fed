//! The minor collection: Cheney's algorithm.
//!
//! Whatever can be reached is copied to the other semi-space, and the old one is then empty. Dead
//! cells are never looked at, so the cost depends on the survivors alone. The copies are their own
//! queue: a finger follows behind the top, and copies what they point to.

use crate::handles::Handle;
use crate::heap::Major;
use crate::{Address, Event, Heap, Space};

#[derive(Clone)]
pub(crate) struct Scavenger {
    roots: Vec<Handle>,
    remembered: Vec<(Address, u32)>,
    /// The first copy that has not been scanned.
    finger: Address,
    /// Promoted cells land anywhere in old space, so they need a queue of their own.
    promoted: Vec<Address>,
}

impl Heap {
    /// Begins a minor collection. It may interrupt a marking or a sweep.
    pub fn start_scavenge(&mut self) {
        assert!(
            self.scavenger.is_none()
                && !matches!(self.major, Major::Finishing | Major::Compacting(_))
        );
        let mut roots = self.handles.young.clone();
        roots.retain(|&handle| self.handles.entry(handle).is_strong);
        self.nursery ^= 1;
        self.scavenger = Some(Scavenger {
            roots,
            remembered: std::mem::take(&mut self.remembered),
            finger: Address { arena: self.nursery, word: 0 },
            promoted: Vec::new(),
        });
    }

    pub(crate) fn step_scavenge(&mut self) -> usize {
        let Some(work) = &mut self.scavenger else { return 0 };
        if let Some(root) = work.roots.pop() {
            let target = self.handles.entry(root).target;
            self.handles.entry(root).target = target.map(|cell| self.evacuate(cell));
        } else if let Some((holder, slot)) = work.remembered.pop() {
            self.scavenge_slot(holder, slot);
        } else if work.finger.word < self.memory.top(self.nursery) {
            let cell = work.finger;
            work.finger = self.memory.after(cell);
            return self.scan_copy(cell);
        } else if let Some(cell) = work.promoted.pop() {
            return self.scan_copy(cell);
        } else {
            self.finish_scavenge();
        }
        0
    }

    fn scan_copy(&mut self, cell: Address) -> usize {
        (0..self.memory.cell(cell).slots()).for_each(|slot| self.scavenge_slot(cell, slot));
        self.note(Event::Scanned(cell));
        self.memory.cell(cell).bytes()
    }

    fn is_being_emptied(&self, cell: Address) -> bool {
        cell.arena == self.nursery ^ 1
    }

    fn scavenge_slot(&mut self, holder: Address, slot: u32) {
        if let Some(target) = self.read(holder, slot).filter(|&cell| self.is_being_emptied(cell)) {
            let copy = self.evacuate(target);
            self.memory.cell_mut(holder).set_slot(slot, Some(copy));
            if copy.is_young() && !holder.is_young() {
                self.remembered.push((holder, slot));
            }
        }
    }

    /// Where `from` is after this scavenge. The first visit moves it, and leaves its new address behind.
    fn evacuate(&mut self, from: Address) -> Address {
        let cell = self.memory.cell(from);
        if !self.is_being_emptied(from) || cell.forwarding().is_some() {
            return cell.forwarding().unwrap_or(from);
        }
        let (words, bytes, is_promoted) = (cell.words() as usize, cell.bytes(), cell.is_survivor());
        let space =
            if is_promoted { cell.kind().old_space() } else { Space::ALL[self.nursery as usize] };
        let to = self.memory.reserve(space, words);
        self.memory.copy(from, to);
        self.memory.cell_mut(from).set_forwarding(Some(to));
        let mut copy = self.memory.cell_mut(to);
        copy.set_survivor();
        copy.set_marked(false);
        self.note(Event::Copied { from, to });
        if is_promoted {
            self.totals.promoted += bytes;
            self.scavenger.iter_mut().for_each(|work| work.promoted.push(to));
            self.welcome_old(to);
        } else {
            self.totals.copied += bytes;
        }
        to
    }

    fn finish_scavenge(&mut self) {
        let (emptied, memory) = (self.nursery ^ 1, &self.memory);
        let fate = |cell: Address| {
            if cell.arena == emptied { memory.cell(cell).forwarding() } else { Some(cell) }
        };
        self.handles.update_weak(true, fate);
        self.handles.forget_promoted();
        self.memory.arena(emptied).top = 0;
        self.scavenger = None;
        self.note(Event::Emptied(Space::ALL[emptied as usize]));
    }
}
