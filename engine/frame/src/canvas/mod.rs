//! The pixels of canvases: <https://html.spec.whatwg.org/multipage/canvas.html>
//!
//! The bindings record drawing on a [`Surface`], which plays it when someone needs the pixels.
//! Where those live is decided in `policy.rs`, and how they come back to script in `readback.rs`.
//! `placeholder.rs` takes them from an `OffscreenCanvas` to the screen.

mod bitmap_pixels;
mod drawing_buffer;
mod glyphs;
mod loan;
mod pixels;
mod placeholder;
mod policy;
mod readback;
mod recording;
pub mod scaling;
mod surface;

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use browserlab_document::{Document, NodeId, parse_integer};
use browserlab_raster::PixelSize;
use rustc_hash::FxHashMap;

pub use self::bitmap_pixels::BitmapPixels;
pub use self::drawing_buffer::{DrawingBuffer, WebGlAttributes};
pub use self::loan::Loan;
pub use self::pixels::{HeldBitmap, Pixels};
pub use self::placeholder::PlaceholderLink;
use self::placeholder::Presenter;
pub use self::readback::SourceRect;
pub use self::recording::ClipPath;
pub use self::surface::{Attributes, Surface};
use crate::Process;

/// The size of a `<canvas>` without attributes.
pub const DEFAULT_SIZE: PixelSize = PixelSize { width: 300, height: 150 };

/// A surface, as its frame and its context both hold it.
pub type SharedSurface = Rc<RefCell<Surface>>;

/// The size that the attributes of a `<canvas>` give its pixels.
pub fn size_of(document: &Document, canvas: NodeId) -> PixelSize {
    let side = |name| parse_integer(document.attribute(canvas, name)?)?.try_into().ok();
    PixelSize::new(
        side("width").unwrap_or(DEFAULT_SIZE.width),
        side("height").unwrap_or(DEFAULT_SIZE.height),
    )
}

/// The surfaces of a frame's canvases. A canvas gets one with its context.
#[derive(Default)]
pub struct Canvases {
    by_element: RefCell<FxHashMap<NodeId, SharedSurface>>,
    /// Those that have been drawn on in this task.
    unflushed: RefCell<Vec<Weak<RefCell<Surface>>>>,
    /// Those that draw for a placeholder.
    presenters: RefCell<Vec<Presenter>>,
}

impl Canvases {
    /// Makes `surface` what `element` shows.
    pub fn add(&self, element: NodeId, surface: Surface) -> SharedSurface {
        let surface = Rc::new(RefCell::new(surface));
        self.by_element.borrow_mut().insert(element, surface.clone());
        self.note_reset(&surface);
        surface
    }

    /// The same for a surface that another frame has shown so far.
    pub fn insert(&self, element: NodeId, surface: SharedSurface) {
        self.by_element.borrow_mut().insert(element, surface);
    }

    pub(crate) fn get(&self, element: NodeId) -> Option<SharedSurface> {
        self.by_element.borrow().get(&element).cloned()
    }

    pub(crate) fn retain(&self, is_alive: impl Fn(NodeId) -> bool) {
        self.by_element.borrow_mut().retain(|&element, _| is_alive(element));
        self.presenters.borrow_mut().retain(|one| is_alive(one.element) || one.has_new_frame());
    }

    pub(crate) fn is_any_borrowed(&self) -> bool {
        self.presenters.try_borrow_mut().is_err()
            || self.by_element.borrow().values().any(|surface| surface.try_borrow_mut().is_err())
    }

    /// Call it before recording on `surface`, so that the end of the task flushes that.
    #[inline]
    pub fn note_drawing(&self, surface: &SharedSurface) {
        if surface.borrow().has_recording() {
            return;
        }
        let mut unflushed = self.unflushed.borrow_mut();
        // Dropping the dead and the flushed now and then keeps a long task from growing this list.
        if unflushed.len() == unflushed.capacity() {
            let is_waiting = |other: SharedSurface| other.borrow().needs_flush();
            unflushed.retain(|other| other.upgrade().is_some_and(is_waiting));
        }
        unflushed.push(Rc::downgrade(surface));
    }

    /// Call it when `surface` starts afresh. One without alpha is then black, even if nothing is drawn on it.
    pub fn note_reset(&self, surface: &SharedSurface) {
        if !surface.borrow().attributes().alpha {
            self.note_drawing(surface);
        }
    }

    /// Plays all recorded drawing, and sends the GPU process what is queued for it.
    pub(crate) fn flush(&self, process: &Process) {
        let unflushed = self.unflushed.take();
        if let Some(gpu) = process.started_gpu() {
            gpu.end_webgl_task();
            if !unflushed.is_empty() {
                // The page may be one task ahead of the GPU. Any further, and a slow GPU would look fast.
                gpu.finish();
            }
        }
        for surface in unflushed.iter().filter_map(Weak::upgrade) {
            surface.borrow_mut().flush();
        }
        if let Some(gpu) = process.started_gpu() {
            gpu.flush();
        }
    }
}
