//! Deleting properties, and the ids by which inline caches know a shape.
//!
//! Objects that got the same properties in the same order share a shape. One that loses a property
//! from the middle becomes a dictionary, as in V8: it has a shape of its own, which changes with it.

use std::cell::Cell;

use crate::JsValue;
use crate::object::PropertyMap;
use crate::object::shape::property_table::PropertyTableInner;
use crate::object::shape::slot::Slot;
use crate::property::PropertyKey;

/// Stands in a dictionary's list for a deleted property. No shape holds indices, and boa skips them.
fn gap() -> PropertyKey {
    PropertyKey::from(0_u32)
}

/// A number that no other shape has had, and that a dictionary renews whenever it changes.
#[derive(Debug)]
pub(crate) struct ShapeId(Cell<u64>);

impl ShapeId {
    #[inline(always)]
    pub(crate) fn get(&self) -> u64 {
        self.0.get()
    }

    pub(crate) fn renew(&self) {
        thread_local!(static LAST: Cell<u64> = const { Cell::new(0) });
        LAST.set(LAST.get() + 1);
        self.0.set(LAST.get());
    }
}

impl Default for ShapeId {
    fn default() -> Self {
        let id = Self(Cell::new(0));
        id.renew();
        id
    }
}

impl PropertyMap {
    /// Deletes the property `key`, which is stored at `slot`, in constant time on average.
    pub(crate) fn delete(&mut self, key: &PropertyKey, slot: Slot) {
        let start = slot.index as usize;
        if let Some(earlier) = self.shape.before_adding(key) {
            self.shape = earlier;
            self.storage.truncate(start);
            return;
        }
        let dictionary = self.shape.to_dictionary();
        let mut table = dictionary.table_mut();
        if let Some((place, _)) = table.map.remove(key) {
            table.keys[place as usize].0 = gap();
        }
        self.storage[start..start + slot.width() as usize].fill(JsValue::undefined());
        if table.keys.len() > 2 * table.map.len() {
            close_gaps(&mut table, &mut self.storage);
        }
        drop(table);
        self.shape = dictionary.into();
    }

    /// Makes every inline cache miss this object once.
    pub(crate) fn invalidate_caches(&mut self) {
        let dictionary = self.shape.to_dictionary();
        drop(dictionary.table_mut());
        self.shape = dictionary.into();
    }
}

fn close_gaps(table: &mut PropertyTableInner, storage: &mut Vec<JsValue>) {
    let (old_table, mut old_storage) = (std::mem::take(table), std::mem::take(storage));
    for (key, slot) in old_table.keys {
        if key != gap() {
            table.insert(key, slot.attributes);
            let values = &mut old_storage[slot.index as usize..][..slot.width() as usize];
            storage.extend(values.iter_mut().map(std::mem::take));
        }
    }
}
