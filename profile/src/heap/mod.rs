//! Heap snapshots: every live object, what keeps it alive, and what it keeps alive.

mod dominators;
mod retention;
mod snapshot;
mod summary;
mod v8;

pub use retention::Retention;
pub use snapshot::{Builder, Edge, EdgeKind, Label, Moment, Node, NodeIndex, NodeKind, Snapshot};
pub use summary::{Change, Group, Period};
