//! The whole heap: every box, what it points to, and the strings that it holds.
//!
//! boa keeps each object, scope, shape and code block in a box. Each can name those that it points
//! to, since the collector needs that. A census asks them all, with a tracer that only listens.

use std::any::TypeId;
use std::marker::PhantomData;

use boa_string::JsString;
use hashbrown::HashMap;

use crate::{BOA_GC, Gc, GcErased, GcErasedPointer, Tracer};

/// A box's place in a census. Older boxes come first.
pub type Place = u32;

/// It keeps all its boxes alive, so drop it before the next collection.
pub struct Census {
    boxes: Vec<GcErased>,
    places: HashMap<usize, Place>,
    edges: Lists<Place>,
    strings: Lists<JsString>,
    outside_references: Vec<u32>,
}

/// One list for each box, stored end to end.
struct Lists<T> {
    items: Vec<T>,
    ends: Vec<usize>,
}

impl<T> Lists<T> {
    fn new() -> Self {
        Self { items: Vec::new(), ends: Vec::new() }
    }

    fn push(&mut self, list: impl Iterator<Item = T>) {
        self.items.extend(list);
        self.ends.push(self.items.len());
    }

    fn get(&self, place: Place) -> &[T] {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.items[start..self.ends[place as usize]]
    }
}

impl Census {
    /// Reads every box. Unless a collection has just run, some of them are garbage.
    ///
    /// A `WeakMap`'s value lives as long as its key, so the key counts as pointing to it.
    #[must_use]
    pub fn take() -> Self {
        BOA_GC.with_borrow(|heap| {
            let address = |pointer: &GcErasedPointer| pointer.addr().get();
            let places = HashMap::from_iter(heap.strongs.iter().map(address).zip(0..));
            let mut entries_by_key = HashMap::<usize, Vec<_>>::new();
            for entry in &heap.weaks {
                // SAFETY: the collector's lists hold only what is alive.
                let entry = unsafe { entry.as_ref() };
                if let Some(key) = entry.key_address() {
                    entries_by_key.entry(key).or_default().push(entry);
                }
            }

            let (mut edges, mut strings) = (Lists::new(), Lists::new());
            let mut tracer = Tracer::new();
            tracer.strings = Some(Vec::new());
            for pointer in &heap.strongs {
                // SAFETY: the box is alive, and a tracer with a list of strings marks nothing.
                unsafe {
                    pointer.as_ref().trace_fn()(*pointer, &mut tracer);
                    for entry in entries_by_key.get(&address(pointer)).into_iter().flatten() {
                        entry.trace_value(&mut tracer);
                    }
                }
                edges.push(tracer.queue.drain(..).map(|target| places[&address(&target)]));
                strings.push(tracer.strings.iter_mut().flat_map(|found| found.drain(..)));
            }

            // SAFETY: the collector's lists hold only what is alive.
            let boxes = Vec::from_iter(heap.strongs.iter().map(|&one| unsafe { hold(one) }));
            // The census's own reference does not count, and nor do those from other boxes.
            let mut outside_references =
                Vec::from_iter(boxes.iter().map(|one| one.references() - 1));
            for &target in &edges.items {
                outside_references[target as usize] -= 1;
            }
            Self { boxes, places, edges, strings, outside_references }
        })
    }

    /// Oldest first.
    #[must_use]
    pub fn boxes(&self) -> &[GcErased] {
        &self.boxes
    }

    /// Finds a box by its [address](GcErased::address).
    #[must_use]
    pub fn place_of(&self, address: usize) -> Option<Place> {
        self.places.get(&address).copied()
    }

    /// The boxes that the one at `place` keeps alive.
    #[must_use]
    pub fn edges(&self, place: Place) -> &[Place] {
        self.edges.get(place)
    }

    /// The strings that it keeps alive.
    #[must_use]
    pub fn strings(&self, place: Place) -> &[JsString] {
        self.strings.get(place)
    }

    /// How many references to it are not in any box. One that has any is a root.
    #[must_use]
    pub fn outside_references(&self, place: Place) -> u32 {
        self.outside_references[place as usize]
    }
}

/// A new reference to a box.
///
/// # Safety
///
/// The box must be alive.
unsafe fn hold(pointer: GcErasedPointer) -> GcErased {
    // SAFETY: as the caller has promised.
    unsafe { pointer.as_ref() }.inc_ref_count();
    GcErased { inner: Gc { inner_ptr: pointer, marker: PhantomData } }
}

impl GcErased {
    /// Tells the box from every other that is alive with it.
    #[must_use]
    pub fn address(&self) -> usize {
        self.inner.inner_ptr.addr().get()
    }

    /// The size of the box, without what it owns elsewhere.
    #[must_use]
    pub fn bytes(&self) -> usize {
        self.inner.vtable().size()
    }

    /// What its content says it [may be used as](crate::Finalize::erased_type).
    #[must_use]
    pub fn erased_type(&self) -> Option<TypeId> {
        (self.inner.vtable().erased_type)()
    }

    /// How many handles lead to the box, inside the heap or outside it.
    #[must_use]
    pub fn references(&self) -> u32 {
        // SAFETY: `self` keeps the box alive.
        unsafe { self.inner.inner_ptr.as_ref() }.header.ref_count()
    }
}

impl Tracer {
    /// Whether it takes a census, and so must not mark anything.
    #[inline]
    #[must_use]
    pub fn is_census(&self) -> bool {
        self.strings.is_some()
    }

    #[inline]
    pub(crate) fn note_string(&mut self, string: &JsString) {
        if let Some(strings) = &mut self.strings
            && !string.whole().is_static()
        {
            strings.push(string.clone());
        }
    }
}
