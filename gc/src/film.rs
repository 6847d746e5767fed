//! A map of the heap, and a record of a collection that can be played over it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Address, Heap, Kind, Space};

/// What a collection has done to a cell so far.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Look {
    /// Nothing.
    Plain,
    /// It has been found, and what it points to has not been looked at.
    Grey,
    /// It has been found and scanned.
    Black,
    /// It has been copied, and only its new address is left here.
    Forwarded,
}

/// A cell or a filler on the map.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// Where it is.
    pub address: Address,
    /// Its size.
    pub bytes: usize,
    /// What it holds.
    pub kind: Kind,
    /// Its tag. A filler's is 0.
    pub tag: u32,
    /// Whether it has lived through a scavenge.
    pub is_survivor: bool,
    /// What a collection has done to it.
    pub look: Look,
}

/// One thing that a collection did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// A scavenge copied a cell. If `to` is old, that was its promotion.
    Copied {
        /// Where it was.
        from: Address,
        /// Where it is.
        to: Address,
    },
    /// A marking found a cell.
    Marked(Address),
    /// All that a cell points to has been found.
    Scanned(Address),
    /// A marking was given up.
    Unmarked,
    /// A scavenge is over, and whatever it left in this semi-space is gone.
    Emptied(Space),
    /// A marked cell stays where it is.
    Kept(Address),
    /// An unmarked cell is gone.
    Freed(Address),
    /// Compaction slid a cell down.
    Moved {
        /// Where it was.
        from: Address,
        /// Where it is.
        to: Address,
    },
}

/// The heap at one moment, and what the collector did from then on.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Film {
    /// The map at the start.
    pub before: Vec<Block>,
    /// In order.
    pub events: Vec<Event>,
}

impl Heap {
    /// Every cell, and the garbage in new space, in order of address.
    pub fn map(&self) -> impl Iterator<Item = Block> {
        let is_gap = |at: &Address| !at.is_young() && self.memory.cell(*at).kind() == Kind::Filler;
        self.memory.walk_all().filter(move |at| !is_gap(at)).map(|address| {
            let cell = self.memory.cell(address);
            Block {
                address,
                bytes: cell.bytes(),
                kind: cell.kind(),
                tag: if cell.kind() == Kind::Filler { 0 } else { cell.tag() },
                is_survivor: cell.is_survivor(),
                look: if cell.is_marked() { Look::Black } else { Look::Plain },
            }
        })
    }

    /// Records what `collect` has the collector do. It must not allocate.
    pub fn film(&mut self, collect: impl FnOnce(&mut Self)) -> Film {
        let before = self.map().collect();
        self.log = Some(Vec::new());
        collect(self);
        Film { before, events: self.log.take().unwrap_or_default() }
    }
}

/// The map at some point of a [`Film`].
#[derive(Debug, Clone, Default)]
pub struct Replay {
    blocks: BTreeMap<Address, Block>,
    played: usize,
}

impl Replay {
    /// The start of `film`.
    pub fn new(film: &Film) -> Self {
        Self {
            blocks: film.before.iter().map(|block| (block.address, *block)).collect(),
            played: 0,
        }
    }

    /// Goes to just after the first `events` of `film`, forwards or back.
    pub fn seek(&mut self, film: &Film, events: usize) {
        if events < self.played {
            *self = Self::new(film);
        }
        film.events.iter().take(events).skip(self.played).for_each(|event| self.play(*event));
    }

    /// How many events have been played.
    pub fn played(&self) -> usize {
        self.played
    }

    /// The map, in order of address.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> + Clone {
        self.blocks.values()
    }

    /// What is at `address`.
    pub fn block(&self, address: Address) -> Option<&Block> {
        self.blocks.get(&address)
    }

    fn play(&mut self, event: Event) {
        self.played += 1;
        match event {
            Event::Copied { from, to } => {
                let copy = self.block(from).map(|block| Block {
                    is_survivor: true,
                    look: Look::Grey,
                    ..*block
                });
                self.put(to, copy);
                self.paint(from, Look::Forwarded);
            }
            Event::Moved { from, to } => {
                let block = self.blocks.remove(&from);
                self.put(to, block.map(|block| Block { look: Look::Plain, ..block }));
            }
            Event::Marked(at) => self.paint(at, Look::Grey),
            Event::Scanned(at) => self.paint(at, Look::Black),
            Event::Kept(at) => self.paint(at, Look::Plain),
            Event::Freed(at) => drop(self.blocks.remove(&at)),
            Event::Unmarked => self.blocks.values_mut().for_each(|block| block.look = Look::Plain),
            Event::Emptied(space) => self.blocks.retain(|at, _| at.space() != space),
        }
    }

    fn put(&mut self, address: Address, block: Option<Block>) {
        self.blocks.extend(block.map(|block| (address, Block { address, ..block })));
    }

    fn paint(&mut self, at: Address, look: Look) {
        self.blocks.entry(at).and_modify(|block| block.look = look);
    }
}
