//! Checks what every collection must leave true. It shares no code with the collector.

use std::collections::HashSet;

use crate::{Address, Heap, Kind};

impl Heap {
    /// Says what is wrong with the cells that handles lead to, if anything is. Not for use in a pause.
    pub fn verify(&self) -> Result<(), String> {
        let is_cell = |at: &Address| self.memory.cell(*at).kind() != Kind::Filler;
        let cells: HashSet<Address> = self.memory.walk_all().filter(is_cell).collect();
        let remembered: HashSet<_> = self.remembered.iter().collect();
        let mut pending =
            Vec::from_iter(self.handles.entries.iter().filter_map(|entry| entry.target));
        let mut seen = HashSet::new();
        while let Some(at) = pending.pop() {
            if !cells.contains(&at) {
                return Err(format!("something points to {at:?}, where no cell begins"));
            }
            if !seen.insert(at) {
                continue;
            }
            let cell = self.memory.cell(at);
            if cell.forwarding().is_some() || (at.is_young() && cell.is_marked()) {
                return Err(format!("{at:?} has traces of a collection that is over"));
            }
            for (slot, target) in
                (0..cell.slots()).filter_map(|slot| Some((slot, cell.slot(slot)?)))
            {
                if target.is_young() && !at.is_young() && !remembered.contains(&(at, slot)) {
                    return Err(format!(
                        "slot {slot} of {at:?} points into new space, and is not remembered"
                    ));
                }
                pending.push(target);
            }
        }
        Ok(())
    }
}
