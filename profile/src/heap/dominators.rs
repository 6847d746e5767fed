//! Who keeps whom alive. A node's dominator is the nearest one that every path to it goes through.
//!
//! This is the algorithm of Lengauer and Tarjan (1979), in its simple form. All of it works on the
//! numbers that a depth-first search gives the nodes, and none of it recurses.

use super::{NodeIndex, Snapshot};

const NONE: u32 = u32::MAX;

/// The nodes that the root leads to, each with its dominator, which comes earlier in the list.
pub(super) fn of(snapshot: &Snapshot) -> Vec<(NodeIndex, NodeIndex)> {
    let search = Search::run(snapshot);
    let count = search.nodes.len();
    let sources = Lists::new(
        count,
        (0..count as u32).flat_map(|from| {
            let edges = snapshot.edges(search.nodes[from as usize]).iter();
            edges.map(|edge| search.numbers[edge.to as usize]).zip(std::iter::repeat(from))
        }),
    );
    let mut forest = Forest::new(count);
    // A node waits with its semidominator until all the nodes between the two have theirs.
    let (mut first_waiting, mut next_waiting) = (vec![NONE; count], vec![NONE; count]);
    let mut dominators = vec![0; count];
    for node in (1..count).rev() {
        for &source in sources.of(node) {
            let best = forest.best_above(source);
            forest.semi[node] = forest.semi[node].min(forest.semi[best as usize]);
        }
        next_waiting[node] =
            std::mem::replace(&mut first_waiting[forest.semi[node] as usize], node as u32);
        let parent = search.parents[node];
        forest.ancestors[node] = parent;
        let mut waiting = std::mem::replace(&mut first_waiting[parent as usize], NONE);
        while waiting != NONE {
            let best = forest.best_above(waiting);
            let is_bypassed = forest.semi[best as usize] < forest.semi[waiting as usize];
            dominators[waiting as usize] = if is_bypassed { best } else { parent };
            waiting = next_waiting[waiting as usize];
        }
    }
    for node in 1..count {
        if dominators[node] != forest.semi[node] {
            dominators[node] = dominators[dominators[node] as usize];
        }
    }
    search
        .nodes
        .iter()
        .zip(dominators)
        .map(|(&node, number)| (node, search.nodes[number as usize]))
        .collect()
}

struct Search {
    /// By number.
    nodes: Vec<NodeIndex>,
    parents: Vec<u32>,
    /// By node.
    numbers: Vec<u32>,
}

impl Search {
    fn run(snapshot: &Snapshot) -> Self {
        let mut search = Self {
            nodes: Vec::new(),
            parents: Vec::new(),
            numbers: vec![NONE; snapshot.nodes.len()],
        };
        let mut pending = Vec::from_iter(snapshot.nodes.first().map(|_| (0, 0)));
        while let Some((node, parent)) = pending.pop() {
            if search.numbers[node as usize] == NONE {
                let number = search.nodes.len() as u32;
                search.numbers[node as usize] = number;
                search.nodes.push(node);
                search.parents.push(parent);
                let unseen = snapshot
                    .edges(node)
                    .iter()
                    .filter(|edge| search.numbers[edge.to as usize] == NONE);
                pending.extend(unseen.map(|edge| (edge.to, number)));
            }
        }
        search
    }
}

/// The part of the search's tree that has been dealt with.
struct Forest {
    /// The earliest node with a path to this one that passes only later ones.
    semi: Vec<u32>,
    ancestors: Vec<u32>,
    best: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    fn new(count: usize) -> Self {
        let own = Vec::from_iter(0..count as u32);
        Self { semi: own.clone(), ancestors: vec![NONE; count], best: own, path: Vec::new() }
    }

    /// Of `node` and its ancestors below their root, the one with the earliest semidominator. It
    /// shortens the path that it has climbed.
    fn best_above(&mut self, node: u32) -> u32 {
        let mut top = node as usize;
        while self.ancestors[top] != NONE && self.ancestors[self.ancestors[top] as usize] != NONE {
            self.path.push(top);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.best[top] as usize] < self.semi[self.best[below] as usize] {
                self.best[below] = self.best[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.best[node as usize]
    }
}

/// A list of numbers for each of so many keys, all in one vector.
pub(super) struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    pub(super) fn new(keys: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; keys + 1];
        pairs.clone().for_each(|(key, _)| starts[key as usize] += 1);
        (1..=keys).for_each(|key| starts[key] += starts[key - 1]);
        let mut items = vec![0; starts[keys] as usize];
        // Each list is filled from its end, which leaves its start behind.
        pairs.for_each(|(key, item)| {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        });
        Self { starts, items }
    }

    pub(super) fn of(&self, key: usize) -> &[u32] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
