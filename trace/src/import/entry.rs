//! One event as a file has it. Writers disagree on the types of its fields, so each takes any.

use std::borrow::Cow;
use std::fmt;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::Value;

#[derive(Default)]
pub(super) struct Entry {
    pub(super) name: Value,
    pub(super) cat: Value,
    pub(super) ph: Value,
    pub(super) ts: Value,
    pub(super) dur: Value,
    pub(super) pid: Value,
    pub(super) tid: Value,
    pub(super) id: Value,
    pub(super) id2: Value,
    pub(super) args: Value,
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Field {
    Name,
    Cat,
    Ph,
    Ts,
    Dur,
    Pid,
    Tid,
    Id,
    Id2,
    Args,
    #[serde(other)]
    Unused,
}

/// A derived one would refuse a field that comes twice. Here the last counts, as in `JSON.parse`.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Entry {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a trace event")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(field) = fields.next_key()? {
            let slot = match field {
                Field::Name => &mut self.name,
                Field::Cat => &mut self.cat,
                Field::Ph => &mut self.ph,
                Field::Ts => &mut self.ts,
                Field::Dur => &mut self.dur,
                Field::Pid => &mut self.pid,
                Field::Tid => &mut self.tid,
                Field::Id => &mut self.id,
                Field::Id2 => &mut self.id2,
                Field::Args => &mut self.args,
                Field::Unused => {
                    fields.next_value::<IgnoredAny>()?;
                    continue;
                }
            };
            *slot = fields.next_value()?;
        }
        Ok(self)
    }
}

pub(super) fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        _ => value.to_string().into(),
    }
}

/// A time, which may be in quotes.
pub(super) fn microseconds(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|time| time.is_finite())
}

/// A process, a thread or an id, which may be given by name.
pub(super) fn number(value: &Value) -> u64 {
    match value {
        Value::Null => 0,
        Value::String(name) => name.parse().unwrap_or_else(|_| FxBuildHasher.hash_one(name)),
        // A program that has only floats writes 1 as 1.0.
        Value::Number(float) if float.is_f64() => float.as_f64().unwrap_or_default() as u64,
        _ => value.as_u64().unwrap_or_else(|| FxBuildHasher.hash_one(value.to_string())),
    }
}
