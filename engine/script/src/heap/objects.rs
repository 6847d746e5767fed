//! What an object holds, read without running any script and without making any box.

use std::rc::Rc;

use boa_engine::builtins::map::ordered_map::OrderedMap;
use boa_engine::builtins::set::ordered_set::OrderedSet;
use boa_engine::property::{PropertyDescriptor, PropertyKey};
use boa_engine::{JsObject, JsString, JsValue, js_string};
use rustc_hash::FxHashMap;

/// How an object holds a value.
#[derive(Clone, Copy)]
pub(super) enum Key<'a> {
    Name(&'a PropertyKey),
    Index(u32),
    /// A key or a value of a `Map` or a `Set`.
    Entry,
}

/// Reads the objects of one graph. Shapes must not change meanwhile.
#[derive(Default)]
pub(super) struct Reader {
    keys: FxHashMap<usize, Rc<[PropertyKey]>>,
}

impl Reader {
    /// Shows `visit` each value of `object`, and returns the bytes that those take outside its box.
    pub(super) fn values(
        &mut self,
        object: &JsObject,
        mut visit: impl FnMut(Key, &JsValue),
    ) -> usize {
        // A binding that is in the middle of a call may have its `this` borrowed.
        let Ok(inner) = object.try_borrow() else { return 0 };
        let mut count = 0;
        let mut visit = |key: Key, value: &JsValue| {
            count += 1;
            visit(key, value);
        };
        let shape = inner.shape();
        for key in
            self.keys.entry(shape.to_addr_usize()).or_insert_with(|| shape.keys().into()).iter()
        {
            inner
                .properties()
                .get(key)
                .iter()
                .flat_map(parts)
                .for_each(|value| visit(Key::Name(key), value));
        }
        for (index, property) in inner.properties().index_properties() {
            parts(&property).for_each(|value| visit(Key::Index(index), value));
        }
        if let Some(map) = object.downcast_ref::<OrderedMap<JsValue>>() {
            map.iter()
                .flat_map(|(key, value)| [key, value])
                .for_each(|value| visit(Key::Entry, value));
        } else if let Some(set) = object.downcast_ref::<OrderedSet>() {
            set.iter().for_each(|value| visit(Key::Entry, value));
        }
        count * size_of::<JsValue>()
    }
}

fn parts(property: &PropertyDescriptor) -> impl Iterator<Item = &JsValue> {
    [property.value(), property.get(), property.set()].into_iter().flatten()
}

fn own(object: &JsObject, name: JsString) -> Option<JsValue> {
    object.try_borrow().ok()?.properties().get(&name.into())?.value().cloned()
}

/// A function's name, if it has one.
pub(super) fn name_of(function: &JsObject) -> Option<String> {
    Some(own(function, js_string!("name"))?.as_string()?.to_std_string_lossy())
        .filter(|name| !name.is_empty())
}

/// The name of the constructor whose instances have `prototype`.
pub(super) fn constructor_name(prototype: Option<JsObject>) -> String {
    /// A proxy can make the chain of prototypes a ring.
    const MAX_PROTOTYPES: usize = 32;
    let chain = std::iter::successors(prototype, |object| object.try_borrow().ok()?.prototype());
    let named = chain
        .take(MAX_PROTOTYPES)
        .find_map(|object| name_of(&own(&object, js_string!("constructor"))?.as_object()?));
    named.unwrap_or_else(|| "Object".into())
}
