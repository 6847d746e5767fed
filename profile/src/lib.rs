//! What the profilers find, and what can be worked out from it. It knows nothing of boa.
//!
//! In: a graph of objects, a tree of calls, or hidden classes, from the renderer. Out: retained
//! sizes and paths, inclusive and exclusive times, and the files that V8's tools open.
//!
//! Start reading at `heap/snapshot.rs` or `cpu/mod.rs`.

pub mod classes;
pub mod cpu;
pub mod heap;
pub mod tiers;
