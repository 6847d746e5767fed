//! The variables of one scope.

use std::ops::{Deref, DerefMut};

use boa_string::JsString;
use rustc_hash::FxHashMap;

use crate::scope::Binding;

/// Most scopes are smaller than this. Searching them is quicker than hashing a name.
const MAX_SEARCHED: usize = 8;

/// In the order of their declarations.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Bindings {
    list: Vec<Binding>,
    /// The places of those after the first [`MAX_SEARCHED`].
    places: FxHashMap<JsString, usize>,
}

impl Bindings {
    pub(crate) fn push(&mut self, binding: Binding) {
        if self.list.len() >= MAX_SEARCHED {
            self.places.insert(binding.name.clone(), self.list.len());
        }
        self.list.push(binding);
    }

    pub(crate) fn named(&self, name: &JsString) -> Option<&Binding> {
        self.place_of(name).map(|place| &self.list[place])
    }

    pub(crate) fn named_mut(&mut self, name: &JsString) -> Option<&mut Binding> {
        self.place_of(name).map(|place| &mut self.list[place])
    }

    fn place_of(&self, name: &JsString) -> Option<usize> {
        let early = self.list.iter().take(MAX_SEARCHED).position(|binding| binding.name == *name);
        early.or_else(|| self.places.get(name).copied())
    }
}

impl Deref for Bindings {
    type Target = [Binding];

    fn deref(&self) -> &[Binding] {
        &self.list
    }
}

impl DerefMut for Bindings {
    fn deref_mut(&mut self) -> &mut [Binding] {
        &mut self.list
    }
}
