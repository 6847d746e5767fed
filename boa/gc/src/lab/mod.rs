//! What our edits add to boa's collector: a view of its heap, and word of each collection.

mod census;

use std::cell::Cell;

pub use self::census::{Census, Place};

/// A collection, which the embedder is told of. It must not touch boa's heap meanwhile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// It is about to begin.
    Begins,
    /// All that it found dead has been freed.
    Ends,
}

thread_local!(static LISTENER: Cell<fn(Collection)> = const { Cell::new(|_| {}) });

/// Has `listener` called around each collection on this thread.
pub fn set_collection_listener(listener: fn(Collection)) {
    LISTENER.set(listener);
}

pub(crate) fn announce(collection: Collection) {
    LISTENER.get()(collection);
}
