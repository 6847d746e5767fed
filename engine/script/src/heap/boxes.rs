//! A look inside boa's heap, which has no interface for that. Everything that depends on how
//! boa is built is in this file. Its version is pinned, and [`watch_boa`] checks the layouts.
//!
//! boa keeps each object, scope, shape and code block in a box, and all boxes in one list, oldest
//! first. Each box can name those that it points to, since its own collector needs that. The last
//! thing that a collection does is to shrink the list, which shows it to our allocator.

#![allow(unsafe_code)]

use std::any::TypeId;
use std::cell::Cell;
use std::collections::VecDeque;
use std::mem::{ManuallyDrop, transmute_copy};
use std::ptr::NonNull;

use boa_engine::object::NativeObject;
use boa_engine::object::shape::SharedShape;
use boa_engine::vm::CodeBlock;
use boa_engine::{JsObject, JsString};
use boa_gc::{Finalize, Gc, Trace, Tracer};
use browserlab_trace::{self as trace, Category, Span};

use crate::memory::meter::Account;
use crate::profiler::{self, Aside};

/// The start of a `boa_gc::GcBox`.
#[repr(C)]
struct Header {
    references: Cell<u32>,
    _marks: Cell<u32>,
    class: &'static Class,
}

/// boa_gc's `VTable`, field for field, so that the compiler lays both out alike.
struct Class {
    trace: unsafe fn(BoaBox, &mut Tracer),
    _trace_non_roots: unsafe fn(BoaBox),
    _finalize: unsafe fn(BoaBox),
    _drop: unsafe fn(BoaBox),
    type_id: TypeId,
    size: usize,
}

/// A box, which this does not keep alive. It must not be read after boa has collected again, and
/// boa may collect whenever it makes a box. Only its address may be kept longer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(super) struct BoaBox(NonNull<Header>);

impl BoaBox {
    pub(super) fn of<T: NativeObject>(object: &JsObject<T>) -> Self {
        const { assert!(size_of::<JsObject<T>>() == size_of::<Self>()) };
        // SAFETY: a `JsObject` is nothing but a pointer to its box.
        unsafe { transmute_copy(object) }
    }

    pub(super) fn address(self) -> usize {
        self.0.addr().get()
    }

    fn header(&self) -> &Header {
        // SAFETY: the box is alive, by this type's rule, and begins with these fields.
        unsafe { self.0.as_ref() }
    }

    /// The type of what is in it.
    pub(super) fn type_id(self) -> TypeId {
        self.header().class.type_id
    }

    pub(super) fn bytes(self) -> usize {
        self.header().class.size
    }

    /// How many pointers to it there are, in other boxes or anywhere else.
    pub(super) fn references(self) -> u32 {
        self.header().references.get()
    }

    /// Adds the boxes that it points to. What a `WeakMap` holds is not among them.
    pub(super) fn trace(self, found: &mut VecDeque<Self>) {
        const { assert!(size_of::<Tracer>() == size_of::<VecDeque<Self>>()) };
        // SAFETY: a `Tracer` is nothing but such a queue. Tracing only adds to it, and marks the weak
        // references that it meets, which at worst keeps one of those for one more collection.
        unsafe { (self.header().class.trace)(self, &mut *std::ptr::from_mut(found).cast()) }
    }

    /// # Safety
    ///
    /// `T` must be a pointer to a box of this one's type, and nothing more.
    unsafe fn cloned_as<T: Clone>(self) -> T {
        const { assert!(size_of::<T>() == size_of::<Self>()) };
        // SAFETY: as the caller has promised. The borrowed pointer is not dropped.
        let borrowed = unsafe { transmute_copy::<Self, ManuallyDrop<T>>(&self) };
        T::clone(&borrowed)
    }

    pub(super) fn as_object(self, object_type: ObjectType) -> Option<JsObject> {
        // SAFETY: an `ObjectType` is only ever made from an object's box.
        (self.type_id() == object_type.0).then(|| unsafe { self.cloned_as() })
    }

    pub(super) fn as_shape(self, shape_type: ShapeType) -> Option<SharedShape> {
        // SAFETY: a `ShapeType` is only ever made from a shared shape's box.
        (self.type_id() == shape_type.0).then(|| unsafe { self.cloned_as() })
    }

    pub(super) fn as_code(self) -> Option<Gc<CodeBlock>> {
        // SAFETY: the type has just been checked.
        (self.type_id() == TypeId::of::<CodeBlock>()).then(|| unsafe { self.cloned_as() })
    }
}

/// The type of a box that is known to hold an object. boa has one for each kind of data inside.
#[derive(Clone, Copy)]
pub(super) struct ObjectType(TypeId);

impl ObjectType {
    pub(super) fn of(object: &JsObject) -> Self {
        Self(BoaBox::of(object).type_id())
    }
}

/// The type of the boxes that hold shared shapes.
#[derive(Clone, Copy)]
pub(super) struct ShapeType(TypeId);

impl ShapeType {
    pub(super) fn of(shape: &SharedShape) -> Self {
        // SAFETY: a `SharedShape` is nothing but a pointer to its box.
        Self(unsafe { transmute_copy::<SharedShape, BoaBox>(shape) }.type_id())
    }
}

/// An empty box that stays in the list, and so divides the boxes before it from those after it.
pub(super) struct Bookmark(Gc<()>);

impl Bookmark {
    pub(super) fn new() -> Self {
        Self(Gc::new(()))
    }

    pub(super) fn get(&self) -> BoaBox {
        // SAFETY: a `Gc` is nothing but a pointer to its box.
        unsafe { transmute_copy(&self.0) }
    }
}

thread_local! {
    static IS_COLLECTING: Cell<bool> = const { Cell::new(false) };
    static COLLECTION: Cell<Option<(Span, Aside, Account)>> = const { Cell::new(None) };
    static LIST: Cell<(*const BoaBox, usize)> = const { Cell::new((std::ptr::null(), 0)) };
}

/// The first box of all, and so the first that a collection looks at.
struct Sentinel;

impl Finalize for Sentinel {}

// SAFETY: it points to no box.
unsafe impl Trace for Sentinel {
    unsafe fn trace(&self, _: &mut Tracer) {}

    unsafe fn trace_non_roots(&self) {
        drop(COLLECTION.take());
        COLLECTION.set(Some((
            trace::span(Category::Canvas, "CollectInBoa", &[]),
            profiler::aside("(boa's collector)"),
            Account::engine(),
        )));
        IS_COLLECTING.set(true);
    }

    fn run_finalizer(&self) {}
}

/// Has each of boa's collections traced. Call it before boa has made anything.
pub(crate) fn watch_boa() {
    std::mem::forget(Gc::new(Sentinel));
    let bookmark = Bookmark::new();
    let sample = bookmark.get();
    let is_as_assumed = (sample.type_id(), sample.bytes(), sample.references())
        == (TypeId::of::<()>(), size_of::<Header>(), 1);
    assert!(is_as_assumed, "boa's boxes are not laid out as this file assumes");
}

/// The allocator has just resized `block`, which is now at `moved`. Returns whether it is the list.
#[inline]
pub(crate) fn note_resizing(block: *mut u8, moved: *mut u8, [before, after]: [usize; 2]) -> bool {
    if after < before && IS_COLLECTING.replace(false) {
        LIST.set((moved.cast(), after / size_of::<BoaBox>()));
        drop(COLLECTION.take());
        return true;
    }
    let is_list = LIST.get().0 == block.cast();
    if is_list {
        LIST.set((moved.cast(), 0));
    }
    is_list
}

/// Runs boa's collector, and returns every box that is left, oldest first. The last is the bookmark.
pub(super) fn collect_and_list() -> (Vec<BoaBox>, Bookmark) {
    // With something to free, the list is sure to shrink.
    let [doomed, last] = [Bookmark::new(), Bookmark::new()];
    drop(doomed);
    LIST.take();
    boa_gc::force_collect();
    let (start, length) = LIST.get();
    assert!(length > 0, "boa's collector has not shrunk its list");
    // SAFETY: the list has been shrunk to its length, and boa has made no box since.
    let boxes = unsafe { std::slice::from_raw_parts(start, length) }.to_vec();
    assert!(boxes.last() == Some(&last.get()), "what boa's collector shrank was not its list");
    (boxes, last)
}

/// What tells a string in memory from any other, as long as it is held. Strings are not in boxes.
/// One that is part of boa's own code has nothing.
pub(super) fn string_address(text: &JsString) -> Option<usize> {
    // SAFETY: a `JsString` is nothing but a pointer.
    text.refcount().map(|_| unsafe { transmute_copy::<JsString, usize>(text) })
}
