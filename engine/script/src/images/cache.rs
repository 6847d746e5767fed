//! Decoded images, within `images.cache_mib`. The one that was used longest ago goes first, and is
//! decoded again if it is needed again.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use browserlab_raster::PixelSize;
use browserlab_trace::{self as trace, Category};

use super::Form;
use crate::canvas::{HeldBitmap, Texture};
use crate::page::page;

/// Whom an image is decoded for. In Chrome, neither gets to use the other's pixels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Consumer {
    /// Whatever paints the page. `img.decode()` works ahead for it alone.
    Compositor,
    /// A canvas of any kind, or `createImageBitmap`.
    Canvas,
}

/// Which of an image's bitmaps is meant.
pub(super) type Version = (Consumer, Form);

/// An image's id, and the version of its bitmap, or `None` for its texture.
type Key = (u64, Option<Version>);

#[derive(Clone)]
enum Pixels {
    Bitmap(Rc<HeldBitmap>),
    Texture(Rc<Texture>),
}

struct Entry {
    pixels: Pixels,
    bytes: usize,
    last_use: u64,
}

#[derive(Default)]
pub(crate) struct Cache(RefCell<Table>);

#[derive(Default)]
struct Table {
    entries: BTreeMap<Key, Entry>,
    by_last_use: BTreeMap<u64, Key>,
    uses: u64,
    bytes: usize,
}

impl Cache {
    pub(super) fn bitmap(&self, image: u64, version: Version) -> Option<Rc<HeldBitmap>> {
        match self.0.borrow_mut().get((image, Some(version)))? {
            Pixels::Bitmap(bitmap) => Some(bitmap),
            Pixels::Texture(_) => None,
        }
    }

    pub(super) fn texture(&self, image: u64) -> Option<Rc<Texture>> {
        match self.0.borrow_mut().get((image, None))? {
            Pixels::Texture(texture) => Some(texture),
            Pixels::Bitmap(_) => None,
        }
    }

    pub(super) fn add_bitmap(&self, image: u64, version: Version, bitmap: Rc<HeldBitmap>) {
        self.add((image, Some(version)), bitmap.size().bytes(), Pixels::Bitmap(bitmap));
    }

    pub(super) fn add_texture(&self, image: u64, size: PixelSize, texture: Rc<Texture>) {
        self.add((image, None), size.bytes(), Pixels::Texture(texture));
    }

    pub(super) fn forget(&self, image: u64) {
        let mut table = self.0.borrow_mut();
        while let Some((&key, _)) = table.entries.range((image, None)..(image + 1, None)).next() {
            table.remove(key);
        }
    }

    /// The newest entry stays whatever its size, or it would be decoded anew for each tile.
    fn add(&self, key: Key, bytes: usize, pixels: Pixels) {
        let (mut table, budget) =
            (self.0.borrow_mut(), (page().config().images_cache_mib as usize) << 20);
        table.remove(key);
        while table.bytes + bytes > budget
            && let Some((_, &oldest)) = table.by_last_use.first_key_value()
        {
            let freed = table.remove(oldest).map_or(0, |entry| entry.bytes);
            trace::instant(Category::Raster, "EvictImage", &[("bytes", freed.into())]);
        }
        table.insert(key, bytes, pixels);
    }
}

impl Table {
    fn get(&mut self, key: Key) -> Option<Pixels> {
        let Entry { pixels, bytes, .. } = self.remove(key)?;
        self.insert(key, bytes, pixels.clone());
        Some(pixels)
    }

    fn insert(&mut self, key: Key, bytes: usize, pixels: Pixels) {
        (self.uses, self.bytes) = (self.uses + 1, self.bytes + bytes);
        self.by_last_use.insert(self.uses, key);
        self.entries.insert(key, Entry { pixels, bytes, last_use: self.uses });
    }

    fn remove(&mut self, key: Key) -> Option<Entry> {
        let entry = self.entries.remove(&key)?;
        self.by_last_use.remove(&entry.last_use);
        self.bytes -= entry.bytes;
        Some(entry)
    }
}
