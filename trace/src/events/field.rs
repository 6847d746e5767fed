//! How each field of a typed event becomes an argument in the trace, and comes back from one.

use std::time::Duration;

use crate::{Arg, Event, Place, Value};

const MAX_ARGS: usize = 8;
/// The argument beside a `file:line`. No event has more than one of those.
const COLUMN: &str = "column";

/// The arguments of one event. They are on the stack, so that recording allocates nothing.
pub(super) struct Args<'a> {
    list: [(&'static str, Arg<'a>); MAX_ARGS],
    length: usize,
}

impl<'a> Args<'a> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { list: [("", Arg::Flag(false)); MAX_ARGS], length: 0 }
    }

    #[inline(always)]
    fn push(&mut self, key: &'static str, arg: impl Into<Arg<'a>>) {
        self.list[self.length] = (key, arg.into());
        self.length += 1;
    }

    #[inline(always)]
    pub(super) fn as_slice(&self) -> &[(&'static str, Arg<'a>)] {
        &self.list[..self.length]
    }
}

/// A type that a field can have. An event that lacks the argument gives the type's default.
pub(super) trait Field<'event>: Default {
    fn write<'a>(&'a self, key: &'static str, args: &mut Args<'a>);
    fn read(event: &'event Event, key: &str) -> Option<Self>;
}

/// A program that has rewritten a trace may spell 1 as `1.0` or as `"1"`.
fn count(value: &Value) -> Option<u64> {
    let inexact =
        || value.as_f64().or_else(|| value.as_str()?.parse().ok()).map(|number| number as u64);
    value.as_u64().or_else(inexact)
}

macro_rules! counts {
    ($($type:ty),*) => {$(
        impl Field<'_> for $type {
            #[inline(always)]
            fn write(&self, key: &'static str, args: &mut Args) {
                args.push(key, *self);
            }

            fn read(event: &Event, key: &str) -> Option<Self> {
                count(event.arg(key)?)?.try_into().ok()
            }
        }
    )*};
}
counts!(u32, u64, usize);

impl Field<'_> for bool {
    fn write(&self, key: &'static str, args: &mut Args) {
        args.push(key, *self);
    }

    fn read(event: &Event, key: &str) -> Option<Self> {
        event.arg(key).and_then(Value::as_bool)
    }
}

impl<'event> Field<'event> for &'event str {
    fn write<'a>(&'a self, key: &'static str, args: &mut Args<'a>) {
        args.push(key, *self);
    }

    fn read(event: &'event Event, key: &str) -> Option<Self> {
        event.text(key)
    }
}

/// In whole microseconds.
impl Field<'_> for Duration {
    fn write(&self, key: &'static str, args: &mut Args) {
        args.push(key, self.as_micros() as u64);
    }

    fn read(event: &Event, key: &str) -> Option<Self> {
        u64::read(event, key).map(Self::from_micros)
    }
}

impl Field<'_> for Place {
    fn write<'a>(&'a self, key: &'static str, args: &mut Args<'a>) {
        args.push(key, self.file_and_line());
        if let Some(column) = self.column() {
            args.push(COLUMN, column);
        }
    }

    fn read(event: &Event, key: &str) -> Option<Self> {
        Some(Self::from_trace(event.text(key)?, u32::read(event, COLUMN).unwrap_or(0)))
    }
}

/// `None` is left out of the trace.
impl<'event, T: Field<'event>> Field<'event> for Option<T> {
    #[inline(always)]
    fn write<'a>(&'a self, key: &'static str, args: &mut Args<'a>) {
        if let Some(value) = self {
            value.write(key, args);
        }
    }

    fn read(event: &'event Event, key: &str) -> Option<Self> {
        Some(T::read(event, key))
    }
}
