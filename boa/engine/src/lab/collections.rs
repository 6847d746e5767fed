//! What a `Map` or a `Set` holds: a hash table that keeps the order of insertion.
//!
//! A deleted entry leaves a gap in the list, and the gaps are closed once they are half of it.
//! Entries are numbered as they arrive, so an iterator finds its place again after any change.

use std::hash::BuildHasher;

use boa_gc::{Finalize, Trace, custom_trace};
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::{JsData, JsObject, JsValue};

/// The entries of a `Map`.
#[derive(Clone, Debug, Finalize, JsData)]
pub struct OrderedMap<V> {
    entries: Vec<Entry<V>>,
    /// The places in `entries` that are no gaps.
    places: HashTable<usize>,
    hasher: DefaultHashBuilder,
    /// All before this place are gaps, as they are when a map serves as a queue.
    first_place: usize,
    next_number: u64,
}

#[derive(Clone, Debug)]
struct Entry<V> {
    number: u64,
    hash: u64,
    pair: Option<(JsValue, V)>,
}

/// How far an iteration has come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    next_number: u64,
    /// Where that entry is, unless gaps have been closed since.
    likely_place: usize,
}

// SAFETY: it names every key and value, and nothing else in it points to a box.
unsafe impl<V: Trace> Trace for OrderedMap<V> {
    custom_trace!(this, mark, {
        for (key, value) in this.iter() {
            mark(key);
            mark(value);
        }
    });
}

impl<V> Default for OrderedMap<V> {
    fn default() -> Self {
        let (entries, places, hasher) = Default::default();
        Self { entries, places, hasher, first_place: 0, next_number: 0 }
    }
}

#[allow(missing_docs, reason = "these are the methods of any map")]
impl<V> OrderedMap<V> {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&JsValue, &V)> {
        self.entries.iter().flat_map(|entry| &entry.pair).map(|(key, value)| (key, value))
    }

    pub fn contains_key(&self, key: &JsValue) -> bool {
        self.get(key).is_some()
    }

    pub fn get(&self, key: &JsValue) -> Option<&V> {
        let place = self.place_of(key, self.hasher.hash_one(key))?;
        self.entries[place].pair.as_ref().map(|(_, value)| value)
    }

    pub fn insert(&mut self, key: JsValue, value: V) -> Option<V> {
        let hash = self.hasher.hash_one(&key);
        if let Some(place) = self.place_of(&key, hash) {
            return self.entries[place].pair.replace((key, value)).map(|(_, old)| old);
        }
        self.places.insert_unique(hash, self.entries.len(), |&place| self.entries[place].hash);
        self.entries.push(Entry { number: self.next_number, hash, pair: Some((key, value)) });
        self.next_number += 1;
        None
    }

    pub fn remove(&mut self, key: &JsValue) -> Option<V> {
        let hash = self.hasher.hash_one(key);
        let found = self.places.find_entry(hash, |&place| self.entries[place].has(key));
        let (place, _) = found.ok()?.remove();
        let (_, value) = self.entries[place].pair.take()?;
        while self.entries.get(self.first_place).is_some_and(|entry| entry.pair.is_none()) {
            self.first_place += 1;
        }
        if self.entries.len() > 2 * self.len() {
            self.close_gaps();
        }
        Some(value)
    }

    pub fn clear(&mut self) {
        *self = Self { next_number: self.next_number, ..Self::default() };
    }

    /// The first entry that `progress` has not passed.
    pub(crate) fn next(&self, progress: &mut Progress) -> Option<(&JsValue, &V)> {
        let is_passed = |entry: &Entry<V>| entry.number < progress.next_number;
        let start = match self.entries.get(progress.likely_place) {
            Some(entry) if entry.number == progress.next_number => progress.likely_place,
            _ => self.entries.partition_point(is_passed),
        };
        (start.max(self.first_place)..self.entries.len()).find_map(|place| {
            let Entry { number, pair, .. } = &self.entries[place];
            let (key, value) = pair.as_ref()?;
            *progress = Progress { next_number: number + 1, likely_place: place + 1 };
            Some((key, value))
        })
    }

    fn place_of(&self, key: &JsValue, hash: u64) -> Option<usize> {
        self.places.find(hash, |&place| self.entries[place].has(key)).copied()
    }

    fn close_gaps(&mut self) {
        self.entries.retain(|entry| entry.pair.is_some());
        self.entries.shrink_to(2 * self.entries.len());
        self.first_place = 0;
        self.places = HashTable::with_capacity(self.entries.len());
        for (place, entry) in self.entries.iter().enumerate() {
            self.places.insert_unique(entry.hash, place, |&place| self.entries[place].hash);
        }
    }
}

impl<V> Entry<V> {
    fn has(&self, key: &JsValue) -> bool {
        self.pair.as_ref().is_some_and(|(own, _)| own == key)
    }
}

/// The values of a `Set`.
#[derive(Clone, Debug, Default, Trace, Finalize, JsData)]
pub struct OrderedSet(OrderedMap<()>);

#[allow(missing_docs, reason = "these are the methods of any set")]
impl OrderedSet {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &JsValue> {
        self.0.iter().map(|(value, ())| value)
    }

    pub fn contains(&self, value: &JsValue) -> bool {
        self.0.contains_key(value)
    }

    pub fn add(&mut self, value: JsValue) -> bool {
        self.0.insert(value, ()).is_none()
    }

    pub fn delete(&mut self, value: &JsValue) -> bool {
        self.0.remove(value).is_some()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The first value that `progress` has not passed.
    pub(crate) fn next(&self, progress: &mut Progress) -> Option<JsValue> {
        self.0.next(progress).map(|(value, ())| value.clone())
    }
}

/// The values of `set`, which may change between one and the next.
pub(crate) fn live_values(set: &JsObject<OrderedSet>) -> impl Iterator<Item = JsValue> {
    let mut progress = Progress::default();
    std::iter::from_fn(move || set.borrow().data().next(&mut progress))
}

/// The keys and values of `map`, which may change between one and the next.
pub(crate) fn live_entries(
    map: &JsObject<OrderedMap<JsValue>>,
) -> impl Iterator<Item = (JsValue, JsValue)> {
    let mut progress = Progress::default();
    std::iter::from_fn(move || {
        map.borrow().data().next(&mut progress).map(|(key, value)| (key.clone(), value.clone()))
    })
}
