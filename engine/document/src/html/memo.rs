//! Answers that take a search of the tree, kept until it changes, so that many controls cost one.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Document, NodeId};

#[derive(Debug, Default)]
pub(crate) struct FormMemos {
    /// For a select, the option that it shows.
    pub(super) selected: Memo<NodeId, Option<NodeId>>,
    /// For a fieldset, its first legend.
    pub(super) legends: Memo<NodeId, Option<NodeId>>,
    /// For the root of a tree, the radio buttons whose group is required and has none ticked.
    pub(super) unanswered: Memo<NodeId, Rc<FxHashSet<NodeId>>>,
    /// For the root of a tree, the forms and fieldsets that have an invalid control.
    pub(super) at_fault: Memo<NodeId, Rc<FxHashSet<NodeId>>>,
}

#[derive(Debug)]
pub(super) struct Memo<K, V> {
    version: Cell<u64>,
    answers: RefCell<FxHashMap<K, V>>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { version: Cell::default(), answers: RefCell::default() }
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub(super) fn get(&self, document: &Document, key: K, search: impl FnOnce() -> V) -> V {
        if self.version.replace(document.version()) != document.version() {
            self.answers.take();
        }
        if let Some(answer) = self.answers.borrow().get(&key) {
            return answer.clone();
        }
        let answer = search();
        self.answers.borrow_mut().insert(key, answer.clone());
        answer
    }
}
