//! Inline caches: what each `a.b` in the code remembers of the objects that it has met.
//!
//! An entry says where the property was found. It holds for as long as each object on the way
//! there has the shape that it had then. A shape fixes an object's prototype, its properties and
//! their attributes, so no deletion, redefinition or shadowing can go unnoticed.
//!
//! This file has the hits. `miss.rs` has the rest, and `lookup.rs` what may be remembered.

mod lookup;
mod miss;

use std::cell::Cell;
use std::fmt;

use boa_gc::{Finalize, GcRefCell, Trace};
use thin_vec::ThinVec;

pub(crate) use self::miss::{define_field, get_by_name, get_global, set_by_name, set_global};
use super::typed_elements;
use crate::builtins::typed_array::TypedArray;
use crate::object::shape::{Shape, WeakShape};
use crate::{JsObject, JsString, JsValue};

/// A site that meets more shapes than this is megamorphic, and stops caching. V8 has the same limit.
const MAX_ENTRIES: usize = 4;

#[derive(Clone, Debug, Trace, Finalize)]
pub(crate) struct InlineCache {
    pub(crate) name: JsString,
    entries: GcRefCell<ThinVec<Entry>>,
    #[unsafe_ignore_trace]
    is_megamorphic: Cell<bool>,
}

#[derive(Clone, Debug, Trace, Finalize)]
struct Entry {
    shape_id: u64,
    /// Tells an array or a proxy from a plain object that happens to have the same shape.
    methods: usize,
    /// The ids of the shapes of the prototypes, up to the one that has the property.
    prototypes: Box<[u64]>,
    /// Where that object stores the value, the getter or the setter.
    slot: usize,
    action: Action,
    /// An entry whose shape has died makes room for another.
    shape: WeakShape,
}

#[derive(Clone, Debug, Trace, Finalize)]
enum Action {
    Read,
    /// No object on the whole chain has the property.
    ReadUndefined,
    /// The slot held this getter, the built-in one for a typed array's length.
    ReadTypedLength(JsObject),
    Write,
    /// The object gets the property, and so this shape.
    Add(WeakShape),
    CallAccessor,
}

impl InlineCache {
    pub(crate) fn new(name: JsString) -> Self {
        Self { name, entries: GcRefCell::default(), is_megamorphic: Cell::new(false) }
    }

    /// The property's value, if that can be had without running script.
    #[inline(always)]
    pub(crate) fn read(&self, object: &JsObject) -> Option<JsValue> {
        let (entries, inner) = (self.entries.try_borrow().ok()?, object.try_borrow().ok()?);
        let entry = find(&entries, object, inner.shape())?;
        if matches!(entry.action, Action::Read) && entry.prototypes.is_empty() {
            return inner.properties().storage.get(entry.slot).cloned();
        }
        entry.read_inherited(object)
    }

    /// Assigns to the property, if that can be done without running script.
    #[inline(always)]
    pub(crate) fn write(&self, object: &JsObject, value: &JsValue) -> Option<()> {
        let (entries, mut inner) = (self.entries.try_borrow().ok()?, object.try_borrow_mut().ok()?);
        let entry = find(&entries, object, inner.shape())?;
        if matches!(entry.action, Action::Write) {
            *inner.properties_mut().storage.get_mut(entry.slot)? = value.clone();
            return Some(());
        }
        drop(inner);
        entry.add(object, value)
    }

    /// The getter or setter that this site has to call for `object`.
    fn accessor(&self, object: &JsObject) -> Option<JsObject> {
        let entries = self.entries.borrow();
        let entry = find(&entries, object, object.borrow().shape())?;
        let is_accessor = matches!(entry.action, Action::CallAccessor);
        if is_accessor { entry.stored(object)?.as_object() } else { None }
    }

    fn remember(&self, entry: Entry) {
        let mut entries = self.entries.borrow_mut();
        // An older entry for this shape is out of date, or there would have been no miss.
        entries.retain(|old| {
            let is_same = old.shape.to_addr_usize() == entry.shape.to_addr_usize();
            old.shape.upgrade().is_some() && !(is_same && old.methods == entry.methods)
        });
        if entries.len() < MAX_ENTRIES {
            entries.reserve_exact(1);
            entries.push(entry);
        } else {
            *entries = ThinVec::new();
            self.is_megamorphic.set(true);
        }
    }

    /// The living shapes that it knows, or `None` if it is megamorphic.
    pub(crate) fn shapes(&self) -> Option<Vec<Shape>> {
        let entries = self.entries.borrow();
        let shapes = entries.iter().filter_map(|entry| entry.shape.upgrade());
        (!self.is_megamorphic.get()).then(|| shapes.collect())
    }
}

impl fmt::Display for InlineCache {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.name.display_escaped())
    }
}

#[inline(always)]
fn methods_of(object: &JsObject) -> usize {
    std::ptr::from_ref(object.vtable()).addr()
}

#[inline(always)]
fn find<'a>(entries: &'a [Entry], object: &JsObject, shape: &Shape) -> Option<&'a Entry> {
    let (shape_id, methods) = (shape.id(), methods_of(object));
    entries.iter().find(|entry| entry.shape_id == shape_id && entry.methods == methods)
}

impl Entry {
    /// The last object on the way, unless one of the prototypes has changed.
    #[inline(always)]
    fn holder(&self, object: &JsObject) -> Option<JsObject> {
        let mut holder = object.clone();
        for &shape_id in &self.prototypes {
            holder = holder.prototype()?;
            if holder.try_borrow().ok()?.shape().id() != shape_id {
                return None;
            }
        }
        Some(holder)
    }

    #[inline(always)]
    fn stored(&self, object: &JsObject) -> Option<JsValue> {
        self.holder(object)?.borrow().properties().storage.get(self.slot).cloned()
    }

    #[inline(never)]
    fn read_inherited(&self, object: &JsObject) -> Option<JsValue> {
        match &self.action {
            Action::Read => self.stored(object),
            Action::ReadUndefined => self.holder(object).map(|_| JsValue::undefined()),
            Action::ReadTypedLength(getter) if self.stored(object)?.as_object()? == *getter => {
                typed_elements::length(&*object.downcast_ref::<TypedArray>()?)
            }
            _ => None,
        }
    }

    #[inline(never)]
    fn add(&self, object: &JsObject, value: &JsValue) -> Option<()> {
        let Action::Add(next_shape) = &self.action else { return None };
        self.holder(object)?;
        let mut inner = object.borrow_mut();
        // This is the one thing about an object that its shape does not say.
        if !inner.extensible {
            return None;
        }
        inner.properties_mut().shape = next_shape.upgrade()?;
        inner.properties_mut().storage.push(value.clone());
        Some(())
    }
}
