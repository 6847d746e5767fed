//! Frees the pixels of a dropped `ImageData` at the next read, without a collection.
//!
//! A page that reads in a loop drops each result before the next. A collection would walk all of
//! boa's heap to find that out, which takes longer than several reads. The counts of handles tell at once.

use std::cell::RefCell;
use std::collections::VecDeque;

use boa_engine::JsObject;
use boa_engine::lab::inspect::WeakObject;

use super::image_data::ImageData;
use crate::memory;

/// A loop often still holds its last result or two. Any older one is left to the collector.
const MAX_WATCHED: usize = 4;
/// Below this, buffers pile up so slowly that collections cost less than watching them.
const MIN_WATCHED_BYTES: usize = 32 << 10;

/// The last few results of `getImageData`, oldest first.
#[derive(Default)]
pub(super) struct RecentReads(RefCell<VecDeque<WeakObject<ImageData>>>);

impl RecentReads {
    pub(super) fn watch(&self, image: &JsObject<ImageData>, bytes: usize) {
        let mut watched = self.0.borrow_mut();
        if bytes >= MIN_WATCHED_BYTES {
            watched.push_back(image.downgrade());
        }
        if watched.len() > MAX_WATCHED {
            watched.pop_front();
        }
    }

    pub(super) fn free_dropped(&self) {
        self.0.borrow_mut().retain(|weak| {
            let Some(image) = weak.upgrade() else { return false };
            let pixels = image.has_only_handles(1).then(|| image.borrow().data().take_unshared());
            pixels.flatten().map(memory::free_buffer).is_none()
        });
    }
}
