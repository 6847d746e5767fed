//! Random programs, run on a heap and on a plain graph that never frees anything.

use std::collections::{BTreeMap, BTreeSet};

use browserlab_gc::*;

const KINDS: [Kind; 8] = [
    Kind::Object,
    Kind::Object,
    Kind::Object,
    Kind::Data,
    Kind::Native,
    Kind::Code,
    Kind::Map,
    Kind::Cell,
];

struct Node {
    handle: Handle,
    layout: Layout,
    edges: Vec<Option<u32>>,
    is_root: bool,
}

/// A node's number is its cell's tag.
struct World {
    heap: Heap,
    table: WeakTable,
    nodes: Vec<Node>,
    entries: BTreeMap<u32, u32>,
    finalized: BTreeSet<u32>,
    random: fastrand::Rng,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut heap = Heap::default();
        let (table, random) = (WeakTable::new(&mut heap), fastrand::Rng::with_seed(seed));
        let (nodes, entries, finalized) = Default::default();
        Self { heap, table, nodes, entries, finalized, random }
    }

    fn address(&self, node: u32) -> Option<Address> {
        self.heap.get(self.nodes[node as usize].handle)
    }

    fn reachable(&self) -> BTreeSet<u32> {
        let mut pending = Vec::from_iter(
            (0..).zip(&self.nodes).filter(|(_, node)| node.is_root).map(|(id, _)| id),
        );
        let mut seen = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(
                    self.nodes[id as usize].edges.iter().flatten().chain(self.entries.get(&id)),
                );
            }
        }
        seen
    }

    /// A program may pick up any cell that has not been collected, through its weak handle.
    fn pick(&mut self) -> Option<(u32, Address)> {
        let left = Vec::from_iter(
            (0..self.nodes.len() as u32).filter_map(|id| Some((id, self.address(id)?))),
        );
        self.random.choice(left)
    }

    fn allocate(&mut self) {
        let kind = self.random.choice(KINDS).unwrap();
        let slots = if kind == Kind::Data { 0 } else { self.random.u32(1..5) };
        let bytes = if self.random.u8(..40) == 0 { 200_000 } else { self.random.usize(..200) };
        let cell = self.heap.allocate(Layout { kind, slots, bytes, tag: self.nodes.len() as u32 });
        let (handle, layout) = (self.heap.handle(cell, Strength::Weak), self.heap.layout(cell));
        self.heap.set_finalizer(handle, 10);
        self.nodes.push(Node { handle, layout, edges: vec![None; slots as usize], is_root: false });
    }

    fn mutate(&mut self) -> Option<()> {
        let ((id, cell), (other, other_cell)) = (self.pick()?, self.pick()?);
        let node = &mut self.nodes[id as usize];
        match self.random.u8(..12) {
            0..=2 => {
                node.is_root = self.random.u8(..3) == 0;
                self.heap.set_strength(
                    node.handle,
                    if node.is_root { Strength::Strong } else { Strength::Weak },
                );
            }
            3 => {
                self.entries.insert(id, other);
                self.table.insert(&mut self.heap, cell, Some(other_cell));
            }
            choice => {
                let slot = self.random.choice(0..node.layout.slots)?;
                node.edges[slot as usize] = (choice > 5).then_some(other);
                self.heap.write(cell, slot, (choice > 5).then_some(other_cell));
            }
        }
        Some(())
    }

    fn compaction(&mut self) -> Compaction {
        self.random
            .choice([Compaction::Never, Compaction::IfFragmented, Compaction::Always])
            .unwrap()
    }

    fn act(&mut self) {
        match (self.random.u8(..100), self.heap.phase()) {
            (0..25, _) => return self.allocate(),
            (25..28, _) => return self.heap.allocate_garbage(self.random.usize(..100)),
            (28..31, _) => self.heap.scavenge(),
            (31..35, Phase::Idle) => self.heap.start_marking(),
            (31..33, Phase::Marking) => {
                let compaction = self.compaction();
                self.heap.finish_marking(&[self.random.u64(..), 7], compaction);
                self.heap.end_pause();
            }
            (35..50, _) => self.heap.advance(self.random.usize(..200)),
            (50, _) => self.collect_and_expect_only_the_living(),
            _ => return self.mutate().unwrap_or_default(),
        }
        self.check();
    }

    fn collect_and_expect_only_the_living(&mut self) {
        let compaction = self.compaction();
        let film = self.heap.film(|heap| heap.collect(&[], compaction));
        let cells = Vec::from_iter(self.heap.map().filter(|block| block.kind != Kind::Table));
        assert_eq!(BTreeSet::from_iter(cells.iter().map(|block| block.tag)), self.reachable());
        assert_eq!(cells.len(), self.reachable().len());
        let bytes: usize = self.heap.map().map(|block| block.bytes).sum();
        assert_eq!(bytes, self.heap.young_bytes() + self.heap.old_bytes());

        let mut replay = Replay::new(&film);
        replay.seek(&film, usize::MAX);
        let place = |block: Block| (block.address, block.tag);
        assert!(replay.blocks().copied().map(place).eq(self.heap.map().map(place)));
    }

    fn check(&mut self) {
        self.heap.verify().unwrap();
        for handle in self.heap.take_finalized() {
            let id = self.nodes.iter().position(|node| node.handle == handle).unwrap();
            assert!(self.finalized.insert(id as u32), "{id} was finalized twice");
        }
        let reachable = self.reachable();
        for (id, node) in (0..).zip(&self.nodes) {
            assert_eq!(self.address(id).is_none(), self.finalized.contains(&id));
            let Some(cell) = self.address(id) else {
                assert!(!reachable.contains(&id), "{id} was alive");
                continue;
            };
            assert_eq!(self.heap.layout(cell), node.layout);
            let tag = |cell: Option<Address>| cell.map(|cell| self.heap.layout(cell).tag);
            assert_eq!(
                Vec::from_iter((0..node.layout.slots).map(|slot| tag(self.heap.read(cell, slot)))),
                node.edges
            );
            assert_eq!(tag(self.table.get(&self.heap, cell)), self.entries.get(&id).copied());
        }
        assert_eq!(self.heap.external_bytes(), 10 * (self.nodes.len() - self.finalized.len()));
    }
}

#[test]
fn nothing_live_is_lost_everything_dead_is_freed_and_every_edge_survives() {
    let mut totals = [0; 3];
    for seed in 0..150 {
        let mut world = World::new(seed);
        (0..800).for_each(|_| world.act());
        world.collect_and_expect_only_the_living();
        let Totals { copied, promoted, moved, .. } = world.heap.totals();
        totals = [totals[0] + copied, totals[1] + promoted, totals[2] + moved];
    }
    assert!(
        totals.iter().all(|bytes| *bytes > 100_000),
        "every kind of move was tried: {totals:?}"
    );
}
