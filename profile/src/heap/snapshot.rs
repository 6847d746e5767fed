//! The graph itself.

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A node's place in its snapshot.
pub type NodeIndex = u32;

/// The broad sort of a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum NodeKind {
    /// An object of the page, named after its constructor.
    Object,
    /// A function, with the variables that it has captured behind it.
    Closure,
    /// A string, named after its text.
    String,
    /// Compiled code.
    Code,
    /// A hidden class.
    Shape,
    /// Memory outside the heap, such as a buffer's bytes.
    Native,
    /// Something of the engine's own.
    Hidden,
    /// A group of roots, which is not in memory.
    Synthetic,
}

/// One thing in the heap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// Its sort.
    pub kind: NodeKind,
    pub(super) name: u32,
    /// The same in every snapshot of one page. Younger objects have higher ones.
    pub id: u32,
    /// Its shallow size.
    pub bytes: u64,
    /// Its edges end here, and begin where those of the node before it end.
    pub(super) edges_end: u32,
}

/// How one node refers to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum EdgeKind {
    /// By a named property.
    Property,
    /// By an index.
    Element,
    /// By a variable.
    Variable,
    /// In a way that script cannot see.
    Internal,
}

/// A reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    /// How it refers.
    pub kind: EdgeKind,
    /// An element's index, or else a string's number.
    pub(super) name: u32,
    /// What it refers to.
    pub to: NodeIndex,
}

/// What an edge is called.
#[derive(Debug, Clone, Copy)]
pub enum Label<'a> {
    /// See [`EdgeKind::Property`].
    Property(&'a str),
    /// See [`EdgeKind::Element`].
    Element(u32),
    /// See [`EdgeKind::Variable`].
    Variable(&'a str),
    /// See [`EdgeKind::Internal`].
    Internal(&'a str),
}

/// How far allocation had come at some time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// Since the page started.
    pub time: Duration,
    /// No object made before then has a higher id.
    pub last_id: u32,
    /// The bytes allocated until then, garbage included.
    pub allocated: u64,
}

/// Everything that was alive at one time.
///
/// The first node is the root. Its last edge leads to what only the engine holds, and the others to
/// what the page can name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    pub(super) strings: Vec<String>,
    pub(super) moments: Vec<Moment>,
}

impl Snapshot {
    /// Every node.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The references that `node` has.
    pub fn edges(&self, node: NodeIndex) -> &[Edge] {
        let start = node.checked_sub(1).map_or(0, |before| self.nodes[before as usize].edges_end);
        &self.edges[start as usize..self.nodes[node as usize].edges_end as usize]
    }

    /// Its constructor's or its function's name, or a string's text.
    pub fn name(&self, node: NodeIndex) -> &str {
        &self.strings[self.nodes[node as usize].name as usize]
    }

    /// `edge` as script would write it, such as `.next` or `[3]`.
    pub fn describe(&self, edge: &Edge) -> String {
        let name = || &self.strings[edge.name as usize];
        match edge.kind {
            EdgeKind::Property => format!(".{}", name()),
            EdgeKind::Element => format!("[{}]", edge.name),
            EdgeKind::Variable => name().clone(),
            EdgeKind::Internal => format!("({})", name()),
        }
    }

    /// The sum of all shallow sizes.
    pub fn bytes(&self) -> u64 {
        self.nodes.iter().map(|node| node.bytes).sum()
    }
}

/// Makes a [`Snapshot`], a node and then its edges at a time.
#[derive(Debug, Default)]
pub struct Builder {
    snapshot: Snapshot,
    numbers: HashMap<String, u32>,
}

impl Builder {
    /// Adds the next node.
    pub fn node(&mut self, kind: NodeKind, name: &str, id: u32, bytes: u64) {
        let (name, edges_end) = (self.intern(name), self.snapshot.edges.len() as u32);
        self.snapshot.nodes.push(Node { kind, name, id, bytes, edges_end });
    }

    /// Adds an edge from the last node. `to` may be added later.
    pub fn edge(&mut self, label: Label, to: NodeIndex) {
        let (kind, name) = match label {
            Label::Property(name) => (EdgeKind::Property, self.intern(name)),
            Label::Element(index) => (EdgeKind::Element, index),
            Label::Variable(name) => (EdgeKind::Variable, self.intern(name)),
            Label::Internal(name) => (EdgeKind::Internal, self.intern(name)),
        };
        self.snapshot.edges.push(Edge { kind, name, to });
        self.snapshot.nodes.last_mut().expect("an edge follows its node").edges_end += 1;
    }

    /// `moments` are in order of time.
    pub fn finish(self, moments: Vec<Moment>) -> Snapshot {
        Snapshot { moments, ..self.snapshot }
    }

    fn intern(&mut self, text: &str) -> u32 {
        self.numbers.get(text).copied().unwrap_or_else(|| {
            let number = self.snapshot.strings.len() as u32;
            self.snapshot.strings.push(text.into());
            self.numbers.insert(text.into(), number);
            number
        })
    }
}
