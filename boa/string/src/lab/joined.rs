//! Joining strings in time that depends on the shorter one.
//!
//! A long result of `a + b` is a view of a buffer. If `a` ends where the used part of its buffer
//! ends, and there is room, `b` is written behind it and the result is a longer view. `a` itself
//! stays as it was, since no unit is ever written twice. Prepending works the same way.

use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;
use std::rc::Rc;

use crate::iter::CodePointsIter;
use crate::vtable::JsStringVTable;
use crate::{JsStr, JsStrVariant, JsString, JsStringKind};

/// Below this length, copying both strings is cheaper than having a buffer.
const MIN_JOINED_UNITS: usize = 256;

/// Code units, with room before and behind them.
pub(super) struct Buffer {
    /// With Latin-1 text, each of these holds two units.
    memory: Box<[MaybeUninit<UnsafeCell<u16>>]>,
    is_latin1: bool,
    capacity: usize,
    /// All units from `start` to `end` have been written.
    start: Cell<usize>,
    end: Cell<usize>,
}

impl Buffer {
    /// An empty buffer, whose text will begin at `start`.
    fn new(capacity: usize, start: usize, is_latin1: bool) -> Self {
        let memory = Box::new_uninit_slice(if is_latin1 { capacity.div_ceil(2) } else { capacity });
        Self { memory, is_latin1, capacity, start: Cell::new(start), end: Cell::new(start) }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.memory)
    }

    fn room_before(&self) -> usize {
        self.start.get()
    }

    fn room_behind(&self) -> usize {
        self.capacity - self.end.get()
    }

    fn can_hold(&self, text: JsStr<'_>, room: usize) -> bool {
        text.len() <= room && (text.is_latin1() || !self.is_latin1)
    }

    fn append(&self, text: JsStr<'_>) {
        assert!(self.can_hold(text, self.room_behind()));
        // SAFETY: the place is inside the buffer, and behind all that is in use.
        unsafe { self.write(self.end.get(), text) };
        self.end.set(self.end.get() + text.len());
    }

    fn prepend(&self, text: JsStr<'_>) {
        assert!(self.can_hold(text, self.room_before()));
        self.start.set(self.start.get() - text.len());
        // SAFETY: the place is inside the buffer, and before all that was in use.
        unsafe { self.write(self.start.get(), text) };
    }

    fn first_unit(&self) -> *mut u16 {
        UnsafeCell::raw_get(self.memory.as_ptr().cast())
    }

    /// # Safety
    ///
    /// `text` must fit at `place`, in the buffer's encoding, and no string may view that place.
    unsafe fn write(&self, place: usize, text: JsStr<'_>) {
        let units = self.first_unit();
        // SAFETY: as the caller has promised. `text` is a string, so it does not overlap the place.
        unsafe {
            match text.variant() {
                JsStrVariant::Latin1(text) if self.is_latin1 => {
                    let target = units.cast::<u8>().add(place);
                    target.copy_from_nonoverlapping(text.as_ptr(), text.len());
                }
                JsStrVariant::Latin1(text) => {
                    for (offset, &byte) in text.iter().enumerate() {
                        units.add(place + offset).write(byte.into());
                    }
                }
                JsStrVariant::Utf16(text) => {
                    units.add(place).copy_from_nonoverlapping(text.as_ptr(), text.len());
                }
            }
        }
    }
}

/// A string that views part of a buffer. boa finds its methods in the first field.
#[repr(C)]
pub(super) struct Joined {
    vtable: JsStringVTable,
    references: Cell<usize>,
    pub(super) buffer: Rc<Buffer>,
    /// Always within the buffer's used part.
    range: Range<usize>,
}

impl Joined {
    fn string(buffer: Rc<Buffer>, range: Range<usize>) -> JsString {
        let vtable = JsStringVTable {
            clone: Self::clone_string,
            drop: Self::drop_string,
            as_str: Self::text,
            code_points: |this| CodePointsIter::new(Self::text(this)),
            refcount: |this| Some(Self::at(this).references.get()),
            len: range.len(),
            kind: JsStringKind::Joined,
        };
        let joined = Box::new(Self { vtable, references: Cell::new(1), buffer, range });
        // SAFETY: it begins with its vtable, and the new string is the one reference that it counts.
        unsafe { JsString::from_ptr(NonNull::from(Box::leak(joined)).cast()) }
    }

    pub(super) fn of(string: &JsString) -> Option<&Self> {
        // SAFETY: only `Joined::string` makes strings of this kind.
        (string.kind() == JsStringKind::Joined).then(|| unsafe { string.as_inner() })
    }

    fn at<'a>(this: NonNull<JsStringVTable>) -> &'a Self {
        // SAFETY: boa passes a method the address of the living string that it was found in.
        unsafe { this.cast().as_ref() }
    }

    fn clone_string(this: NonNull<JsStringVTable>) -> JsString {
        Self::at(this).references.update(|count| count + 1);
        // SAFETY: the new reference has just been counted.
        unsafe { JsString::from_ptr(this) }
    }

    fn drop_string(this: NonNull<JsStringVTable>) {
        let references = &Self::at(this).references;
        references.update(|count| count - 1);
        if references.get() == 0 {
            // SAFETY: it came from a box, and this was the last reference.
            drop(unsafe { Box::from_raw(this.cast::<Self>().as_ptr()) });
        }
    }

    fn text(this: NonNull<JsStringVTable>) -> JsStr<'static> {
        let Self { buffer, range, .. } = Self::at(this);
        let units = buffer.first_unit();
        // SAFETY: the range has been written and never is again. boa shortens the lifetime to the
        // string's, which keeps the buffer alive.
        unsafe {
            if buffer.is_latin1 {
                let first = units.cast::<u8>().add(range.start);
                JsStr::latin1(std::slice::from_raw_parts(first, range.len()))
            } else {
                JsStr::utf16(std::slice::from_raw_parts(units.add(range.start), range.len()))
            }
        }
    }
}

impl JsString {
    /// This string and then `other`.
    #[must_use]
    pub fn join(&self, other: &Self) -> Self {
        let (left, right) = (self.as_str(), other.as_str());
        let length = left.len() + right.len();
        if left.is_empty() {
            return other.clone();
        } else if right.is_empty() {
            return self.clone();
        } else if length < MIN_JOINED_UNITS {
            return Self::concat(left, right);
        }

        // A new buffer gets room only where its string has been seen to grow.
        let (mut before, mut behind) = (0, 0);
        if left.len() >= right.len() {
            if let Some(Joined { buffer, range, .. }) = Joined::of(self)
                && range.end == buffer.end.get()
            {
                if buffer.can_hold(right, buffer.room_behind()) {
                    buffer.append(right);
                    return Joined::string(buffer.clone(), range.start..buffer.end.get());
                }
                (before, behind) = (buffer.room_before(), length / 2);
            }
        } else if let Some(Joined { buffer, range, .. }) = Joined::of(other)
            && range.start == buffer.start.get()
        {
            if buffer.can_hold(left, buffer.room_before()) {
                buffer.prepend(left);
                return Joined::string(buffer.clone(), buffer.start.get()..range.end);
            }
            (before, behind) = (length / 2, buffer.room_behind());
        }

        let is_latin1 = left.is_latin1() && right.is_latin1();
        let buffer = Buffer::new(before + length + behind, before, is_latin1);
        buffer.append(left);
        buffer.append(right);
        Joined::string(Rc::new(buffer), before..before + length)
    }
}
