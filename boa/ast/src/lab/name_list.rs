//! The standard's "list of names", which it asks again and again whether it contains one.

use std::ops::Deref;

use boa_interner::Sym;
use rustc_hash::FxHashSet;

/// A list with the methods of a `Vec`, whose `contains` takes constant time.
#[derive(Clone, Debug, Default)]
pub struct NameList {
    list: Vec<Sym>,
    set: FxHashSet<Sym>,
}

impl NameList {
    /// Adds `name` at the end.
    pub fn push(&mut self, name: Sym) {
        self.list.push(name);
        self.set.insert(name);
    }

    /// Whether `name` is in the list.
    #[must_use]
    pub fn contains(&self, name: &Sym) -> bool {
        self.set.contains(name)
    }

    /// Turns the order round.
    pub fn reverse(&mut self) {
        self.list.reverse();
    }
}

impl From<Vec<Sym>> for NameList {
    fn from(list: Vec<Sym>) -> Self {
        Self { set: list.iter().copied().collect(), list }
    }
}

impl Deref for NameList {
    type Target = [Sym];

    fn deref(&self) -> &[Sym] {
        &self.list
    }
}

impl IntoIterator for NameList {
    type Item = Sym;
    type IntoIter = std::vec::IntoIter<Sym>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}
