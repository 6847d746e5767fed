//! Counts of handles, which can show that an object is dead without a collection.

use std::cell::Cell;

use boa_gc::{GcErased, WeakGc};

use crate::JsObject;
use crate::object::{NativeObject, VTableObject};

thread_local!(static HAS_WEAK_REF: Cell<bool> = const { Cell::new(false) });

pub(crate) fn note_weak_ref() {
    HAS_WEAK_REF.set(true);
}

/// A handle that neither keeps its object alive nor is counted.
pub struct WeakObject<T: NativeObject>(WeakGc<VTableObject<T>>);

impl<T: NativeObject> WeakObject<T> {
    /// Its object, unless that has been collected.
    #[must_use]
    pub fn upgrade(&self) -> Option<JsObject<T>> {
        self.0.upgrade().map(JsObject::from_inner)
    }
}

impl<T: NativeObject> JsObject<T> {
    /// A weak handle to it.
    #[must_use]
    pub fn downgrade(&self) -> WeakObject<T> {
        WeakObject(WeakGc::new(self.inner()))
    }

    /// Whether nothing leads to it but the `known` handles, of which this is one.
    ///
    /// A `WeakRef` is not counted, and can still give it to script. So once script has made any, this is false.
    #[must_use]
    pub fn has_only_handles(&self, known: u32) -> bool {
        // The erased handle is one more.
        !HAS_WEAK_REF.get() && GcErased::new(self.inner().clone()).references() == known + 1
    }
}
