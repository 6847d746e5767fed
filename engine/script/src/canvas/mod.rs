//! The 2D canvas: <https://html.spec.whatwg.org/multipage/canvas.html>
//!
//! The bindings record operations on a [`Surface`]. Where its pixels live is decided in
//! `policy.rs`, and how they come back to script is in `readback.rs`.

mod bitmap_options;
mod context;
mod create_image_bitmap;
mod display;
mod draw_image;
mod element;
mod export;
mod font;
mod gpu;
mod gradient;
mod image_bitmap;
mod image_data;
mod offscreen;
mod path;
mod path2d;
mod pattern;
mod pixels;
mod policy;
mod readback;
mod recent_reads;
mod scaling;
mod shapes;
mod source;
mod state;
mod styles;
mod surface;
mod text;
mod transform;
mod unsupported;
mod webgl_link;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use boa_engine::{Context, JsResult};
use browserlab_document::NodeId;

pub(crate) use display::show_drawing_buffer;
pub(crate) use element::{size_changed, size_of};
pub(crate) use gpu::{Gpu, Texture};
pub(crate) use image_bitmap::BitmapPixels;
pub(crate) use image_data::image_data_of;
pub(crate) use offscreen::owner_of;
pub(crate) use pixels::HeldBitmap;
pub(crate) use source::Source;
pub(crate) use webgl_link::Resource;

use self::path::Path;
use self::state::StateStack;
use self::surface::Surface;

/// A canvas that has a context. With WebGL only its surface is used, to show the drawing buffer.
pub(crate) struct Canvas {
    element: NodeId,
    /// Whether anything from another origin has been drawn on it.
    is_tainted: Cell<bool>,
    surface: RefCell<Surface>,
    state: RefCell<StateStack>,
    path: RefCell<Path>,
}

/// What the canvases of a page share.
#[derive(Default)]
pub(crate) struct Canvases {
    /// Set by the first canvas that wants the GPU. It holds `None` if there is no adapter.
    gpu: OnceCell<Option<Gpu>>,
    /// Those that have been drawn on in this task.
    unflushed: RefCell<Vec<Weak<Canvas>>>,
    has_used_webgl: Cell<bool>,
    fonts: font::KnownFonts,
    recent_reads: recent_reads::RecentReads,
}

impl Canvases {
    /// Plays all recorded drawing, as showing the page would.
    pub(crate) fn flush_all(&self) {
        self.started_gpu().inspect(|gpu| gpu.end_webgl_task());
        let unflushed = self.unflushed.take();
        if !unflushed.is_empty() {
            // The page may be one task ahead of the GPU. Any further, and a slow GPU would look fast.
            self.wait_for_gpu();
        }
        for canvas in unflushed.iter().filter_map(Weak::upgrade) {
            canvas.surface.borrow_mut().flush();
        }
        self.started_gpu().inspect(|gpu| gpu.delete_dropped_textures());
    }

    pub(crate) fn wait_for_gpu(&self) {
        self.started_gpu().inspect(|gpu| gpu.finish());
    }

    /// The browser process has seen the GPU process die.
    pub(crate) fn lose_gpu(&self) {
        self.started_gpu().inspect(|gpu| gpu.lose());
    }

    pub(crate) fn started_gpu(&self) -> Option<&Gpu> {
        self.gpu.get()?.as_ref()
    }

    fn note_drawing(&self, canvas: &Rc<Canvas>) {
        let mut unflushed = self.unflushed.borrow_mut();
        // Dropping the dead and the flushed now and then keeps a long task from growing this list.
        if unflushed.len() == unflushed.capacity() {
            unflushed.retain(|other| {
                other.upgrade().is_some_and(|other| other.surface.borrow().has_recording())
            });
        }
        unflushed.push(Rc::downgrade(canvas));
    }
}

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    element::install(context)?;
    export::install(context);
    context::install(context)?;
    offscreen::install(context)?;
    gradient::install(context)?;
    pattern::install(context)?;
    path2d::install(context)?;
    text::install(context)?;
    image_bitmap::install(context)?;
    image_data::install(context)
}
