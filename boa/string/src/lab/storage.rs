//! Where a string's code units are: in the program, in the string itself, or in another's memory.

use std::rc::Rc;

use super::joined::Joined;
use crate::vtable::{JsStringVTable, SliceString};
use crate::{JsStr, JsString, JsStringKind, StaticString};

/// A shorter part of a string is a copy, so that it does not keep the whole alive. V8 does the same.
const MIN_SLICE_UNITS: usize = 13;

static LATIN1: [u8; 256] = {
    let mut units = [0; 256];
    let mut unit = 0;
    while unit < units.len() {
        units[unit] = unit as u8;
        unit += 1;
    }
    units
};

/// The strings of one character, which a loop over a text needs by the million.
static CHARACTERS: [StaticString; 256] = {
    let mut strings = [StaticString::new(JsStr::EMPTY); 256];
    let mut unit = 0;
    while unit < strings.len() {
        strings[unit] = StaticString::new(JsStr::latin1(std::slice::from_ref(&LATIN1[unit])));
        unit += 1;
    }
    strings
};

/// A block of memory that one or more strings keep alive.
#[derive(Clone, Copy, Debug)]
pub struct Storage {
    /// Tells it from every other block, for as long as one of its strings is held.
    pub address: usize,
    /// With its header, and any room to spare.
    pub bytes: usize,
}

impl JsString {
    /// The string that this is a slice of, or else this string.
    #[must_use]
    pub fn whole(&self) -> &Self {
        if self.kind() != JsStringKind::Slice {
            return self;
        }
        // SAFETY: the kind has just been checked.
        unsafe { self.as_inner::<SliceString>() }.owned()
    }

    /// The memory that this string keeps alive. A string that is part of the program has none.
    #[must_use]
    pub fn storage(&self) -> Option<Storage> {
        let whole = self.whole();
        if let Some(Joined { buffer, .. }) = Joined::of(whole) {
            let bytes = size_of::<Joined>() + buffer.bytes();
            return Some(Storage { address: Rc::as_ptr(buffer).addr(), bytes });
        }
        let unit_bytes = if whole.as_str().is_latin1() { 1 } else { 2 };
        let bytes = size_of::<JsStringVTable>() + whole.len() * unit_bytes;
        (!whole.is_static()).then(|| Storage { address: whole.ptr.addr().get(), bytes })
    }

    /// The ready-made string for `text`, if that is one Latin-1 character.
    pub(crate) fn character(text: JsStr<'_>) -> Option<Self> {
        let unit = if text.len() == 1 { text.get(0)? } else { return None };
        CHARACTERS.get(usize::from(unit)).map(Self::from_static)
    }

    /// A copy of `part`, if it is too short to be worth a slice.
    pub(crate) fn short_copy(part: JsStr<'_>) -> Option<Self> {
        let copy =
            || Self::character(part).unwrap_or_else(|| Self::from_slice_skip_interning(part));
        (part.len() < MIN_SLICE_UNITS).then(copy)
    }
}
