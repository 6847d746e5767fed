//! The first half of a major collection: finding what is alive.
//!
//! A cell is white until it is found, grey while it waits to be scanned, and then black. The list
//! of grey cells takes the place of recursion. While the program runs between steps, only old cells
//! are marked, and the write barrier keeps white cells from hiding behind black ones. One last
//! pause then goes over the roots again, and through new space.

use crate::address::WORD_BYTES;
use crate::heap::Major;
use crate::memory::PAGED;
use crate::{Address, Compaction, Event, Heap, Kind};

/// A long array is scanned in parts, so that no step is long.
const MAX_SLOTS_PER_STEP: u32 = 4096;

#[derive(Clone, Default)]
pub(crate) struct Marker {
    /// Each with the first of its slots that is still to be scanned.
    grey: Vec<(Address, u32)>,
    /// The weak tables that have been found. Their entries wait for the end.
    tables: Vec<Address>,
    old_bytes: usize,
    /// Those of them that compaction could move.
    paged_bytes: usize,
    compaction: Compaction,
}

impl Heap {
    /// Begins a major collection. One that is under way is given up, or its sweep is finished.
    pub fn start_marking(&mut self) {
        self.expect_program_may_run();
        if matches!(self.major, Major::Marking) {
            for cell in Vec::from_iter(self.memory.walk_all()) {
                self.memory.cell_mut(cell).set_marked(false);
            }
            self.note(Event::Unmarked);
        } else {
            self.advance(usize::MAX);
        }
        (self.major, self.marker) = (Major::Marking, Marker::default());
        self.shade_roots();
    }

    /// Whether a marking has no grey cells left, so that its last pause would be short.
    pub fn is_marking_done(&self) -> bool {
        matches!(self.major, Major::Marking) && self.marker.grey.is_empty()
    }

    /// Begins the last pause of a marking.
    ///
    /// `stack` is scanned conservatively: any word that points into an old cell keeps it alive and
    /// in its place, whether or not it is a pointer. Young cells move, so only handles can hold them.
    pub fn finish_marking(&mut self, stack: &[u64], compaction: Compaction) {
        assert!(matches!(self.major, Major::Marking) && self.scavenger.is_none());
        (self.major, self.marker.compaction) = (Major::Finishing, compaction);
        self.shade_roots();
        for (holder, slot) in self.remembered.clone() {
            let cell = self.memory.cell(holder);
            if cell.is_marked() && cell.kind() != Kind::Table {
                self.shade_slot(holder, slot);
            }
        }
        stack.iter().for_each(|&word| self.shade_ambiguous(word));
    }

    fn shade_roots(&mut self) {
        Vec::from_iter(self.handles.roots()).into_iter().for_each(|root| self.shade(root));
    }

    fn shade_ambiguous(&mut self, word: u64) {
        let Some(cell) = self.memory.old_cell_around(word) else { return };
        self.marker.compaction = Compaction::Never;
        self.shade(cell);
        // A pointer into a weak table may be an iterator's, whose entries must not vanish under it.
        if self.memory.cell(cell).kind() == Kind::Table {
            (0..self.memory.cell(cell).slots()).for_each(|slot| self.shade_slot(cell, slot));
        }
    }

    fn shade_slot(&mut self, holder: Address, slot: u32) {
        if let Some(target) = self.read(holder, slot) {
            self.shade(target);
        }
    }

    /// Turns a white cell grey.
    pub(crate) fn shade(&mut self, at: Address) {
        let is_left_for_the_end = at.is_young() && matches!(self.major, Major::Marking);
        let mut cell = self.memory.cell_mut(at);
        if is_left_for_the_end || cell.is_marked() {
            return;
        }
        cell.set_marked(true);
        self.marker.old_bytes += if at.is_young() { 0 } else { cell.bytes() };
        self.marker.paged_bytes += if PAGED.contains(&at.arena) { cell.bytes() } else { 0 };
        self.marker.grey.push((at, 0));
        self.note(Event::Marked(at));
    }

    /// Turns a grey cell black, if there is one.
    pub(crate) fn scan_grey(&mut self) -> Option<usize> {
        let (at, first) = self.marker.grey.pop()?;
        let cell = self.memory.cell(at);
        let is_weak = cell.kind() == Kind::Table;
        let slots = if is_weak { 0 } else { cell.slots() };
        let end = slots.min(first.saturating_add(MAX_SLOTS_PER_STEP));
        self.marker.tables.extend(is_weak.then_some(at));
        self.marker.grey.extend((end < slots).then_some((at, end)));
        (first..end).for_each(|slot| self.shade_slot(at, slot));
        if end == slots {
            self.note(Event::Scanned(at));
        }
        Some(((end - first) as usize + 4) * WORD_BYTES)
    }

    pub(crate) fn step_finish(&mut self) -> usize {
        self.scan_grey().unwrap_or_else(|| {
            self.shade_values_of_live_keys();
            if self.marker.grey.is_empty() {
                self.clear_the_dead();
                self.major = Major::Evacuating;
                self.start_scavenge();
            }
            0
        })
    }

    /// A value may be another entry's key, so this is repeated until it finds nothing.
    fn shade_values_of_live_keys(&mut self) {
        for table in self.marker.tables.clone() {
            for entry in self.entries(table) {
                if self.read(table, entry).is_some_and(|key| self.memory.cell(key).is_marked()) {
                    self.shade_slot(table, entry + 1);
                }
            }
        }
    }

    /// After this, nothing that lives on points to a white cell.
    fn clear_the_dead(&mut self) {
        for table in std::mem::take(&mut self.marker.tables) {
            for entry in self.entries(table) {
                if self.read(table, entry).is_some_and(|key| !self.memory.cell(key).is_marked()) {
                    self.erase_entry(table, entry);
                }
            }
        }
        let memory = &self.memory;
        self.handles.update_weak(false, |cell| memory.cell(cell).is_marked().then_some(cell));
        self.remembered.retain(|&(holder, _)| memory.cell(holder).is_marked());
    }

    /// Goes on to the second half: a sweep, or a compaction.
    pub(crate) fn start_reclaiming(&mut self) -> usize {
        let Marker { old_bytes, paged_bytes, compaction, .. } = std::mem::take(&mut self.marker);
        let is_fragmented =
            paged_bytes * 2 < PAGED.map(|arena| self.memory.used_bytes(arena)).sum();
        self.old_bytes = old_bytes;
        self.sweep_large_cells();
        match compaction {
            Compaction::Always => self.start_compaction(true),
            Compaction::IfFragmented if is_fragmented => self.start_compaction(false),
            _ => self.start_sweep(),
        }
        0
    }
}
