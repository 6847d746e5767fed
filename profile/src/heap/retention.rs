//! For each node: how far it is from the root, by which path, and how much would go with it.

use std::collections::VecDeque;

use super::{Edge, NodeIndex, Snapshot, dominators};

/// What has been worked out about one snapshot.
#[derive(Debug, Clone)]
pub struct Retention {
    /// Each node's distance, and the node before it on that path.
    nearest: Vec<Option<(u32, NodeIndex)>>,
    retained: Vec<u64>,
    pub(super) dominators: Vec<(NodeIndex, NodeIndex)>,
}

impl Retention {
    /// It takes time roughly in proportion to the number of edges.
    pub fn of(snapshot: &Snapshot) -> Self {
        let dominators = dominators::of(snapshot);
        let mut retained = Vec::from_iter(snapshot.nodes.iter().map(|node| node.bytes));
        for &(node, dominator) in dominators.iter().skip(1).rev() {
            retained[dominator as usize] += retained[node as usize];
        }
        Self { nearest: shortest_paths(snapshot), retained, dominators }
    }

    /// The number of edges on its [path](Self::path).
    pub fn distance(&self, node: NodeIndex) -> Option<u32> {
        self.nearest[node as usize].map(|(distance, _)| distance)
    }

    /// The bytes that would be freed if nothing referred to `node`.
    pub fn retained_bytes(&self, node: NodeIndex) -> u64 {
        self.retained[node as usize]
    }

    /// What holds `node`, then what holds that, and so on to the root, each with the edge by which
    /// it does. It is the shortest path from a name of the page, if there is any.
    pub fn path<'a>(
        &'a self,
        snapshot: &'a Snapshot,
        mut node: NodeIndex,
    ) -> impl Iterator<Item = (NodeIndex, &'a Edge)> {
        std::iter::from_fn(move || {
            let (_, holder) = self.nearest[node as usize].filter(|_| node != 0)?;
            let edge = snapshot.edges(holder).iter().find(|edge| edge.to == node)?;
            node = holder;
            Some((holder, edge))
        })
    }
}

impl Snapshot {
    /// Every node that refers to `node`, with the edge by which it does.
    pub fn holders(&self, node: NodeIndex) -> impl Iterator<Item = (NodeIndex, &Edge)> {
        let all = (0..self.nodes.len() as u32)
            .flat_map(|from| self.edges(from).iter().map(move |edge| (from, edge)));
        all.filter(move |(_, edge)| edge.to == node)
    }
}

/// A path through the engine's own roots tells the page's author nothing, so those are tried last.
fn shortest_paths(snapshot: &Snapshot) -> Vec<Option<(u32, NodeIndex)>> {
    let mut nearest = vec![None; snapshot.nodes.len()];
    let Some(root) = nearest.first_mut() else { return nearest };
    *root = Some((0, 0));
    let (page, engine) = snapshot.edges(0).split_at(snapshot.edges(0).len().saturating_sub(1));
    for start in [page, engine] {
        let mut queue = VecDeque::from([(0, 0, start)]);
        while let Some((holder, distance, edges)) = queue.pop_front() {
            for edge in edges {
                if nearest[edge.to as usize].is_none() {
                    nearest[edge.to as usize] = Some((distance + 1, holder));
                    queue.push_back((edge.to, distance + 1, snapshot.edges(edge.to)));
                }
            }
        }
    }
    nearest
}
