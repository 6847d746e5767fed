//! What the lab sees of a page's heap and of its WebGL contexts.

use std::sync::Arc;

use browserlab_gc::{Block, Film};
use serde::{Deserialize, Serialize};

/// What a cell stands for. The lowest bits of its tag say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sort {
    /// Something of the engine's own.
    System,
    /// An object, an array or a function of script.
    Object,
    /// A string.
    String,
    /// The variables that closures have captured.
    Scope,
    /// A hidden class.
    Shape,
    /// Bytecode.
    Code,
    /// A DOM node, or its wrapper.
    Node,
    /// An `ArrayBuffer`, or an object of WebGL.
    Buffer,
    /// A WebGL context.
    Context,
}

impl Sort {
    /// Every sort.
    pub const ALL: [Self; 9] = [
        Self::System,
        Self::Object,
        Self::String,
        Self::Scope,
        Self::Shape,
        Self::Code,
        Self::Node,
        Self::Buffer,
        Self::Context,
    ];
    const BITS: u32 = 4;

    /// A tag of this sort. `serial` tells it from others.
    pub fn tag(self, serial: u32) -> u32 {
        serial << Self::BITS | self as u32
    }

    /// The sort that `tag` has.
    pub fn of(tag: u32) -> Self {
        Self::ALL.get(tag as usize % (1 << Self::BITS)).copied().unwrap_or(Self::System)
    }

    /// Its name for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Object => "object",
            Self::String => "string",
            Self::Scope => "scope",
            Self::Shape => "hidden class",
            Self::Code => "code",
            Self::Node => "DOM node",
            Self::Buffer => "buffer",
            Self::Context => "WebGL context",
        }
    }
}

/// A collection that someone wants now.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Collection {
    /// A scavenge.
    Minor,
    /// A major collection, as `gc()` runs it.
    Major,
    /// What a low-memory notification brings: a major collection that always compacts.
    LowMemory,
}

/// The heap at one moment.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct HeapView {
    /// Every cell, unless there are too many to show.
    pub blocks: Option<Vec<Block>>,
    /// What is in use in new space, with what script has allocated since the last collection.
    pub young_bytes: usize,
    /// What is in use in the old spaces.
    pub old_bytes: usize,
    /// What cells stand for outside the heap.
    pub external_bytes: usize,
    /// Whether a marking or a sweep is going on in steps, and which.
    pub under_way: Option<String>,
}

/// One pause of the collector, recorded.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pause {
    /// What kind of collection it was, and why.
    pub title: String,
    /// What it did.
    pub film: Arc<Film>,
}

/// What has become of a WebGL context.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    /// It has a slot, and script can reach it.
    InUse,
    /// Script cannot reach it, but it has its slot until a major collection finds that out.
    Uncollected,
    /// It was evicted or given up, and has no slot.
    Lost,
}

/// A WebGL context that has not been collected.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContextView {
    /// Counted from 1, in order of creation.
    pub number: u32,
    /// The line that made it.
    pub created_at: String,
    /// What has become of it.
    pub fate: Fate,
    /// Whether one more context would evict it, if all slots were taken.
    pub is_next_victim: bool,
    /// What holds its memory, from what script sees down to the GPU.
    pub chain: Vec<String>,
}
