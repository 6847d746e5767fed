//! Turns a picture into frames, and redoes only what changed from one to the next.
//!
//! In: a [`Scene`]. Out: a bitmap, or commands that leave the frame in the GPU process.
//! A [`Compositor`] does that on the main thread. A [`CompositorThread`] does it on a thread of its
//! own, where it also scrolls and animates.
//!
//! Start reading at `tree.rs` and `grid.rs`. Then read `software.rs`, or for the hardware path
//! `layers.rs`, `layer_tree.rs`, `hardware/` and `thread/`. For filters, masks and blend modes, read
//! `surface.rs` and `record/group.rs`.

mod clip;
mod digest;
mod draw_properties;
mod dump;
mod frame_clock;
mod grid;
mod hardware;
mod image_cache;
mod images;
mod layer_tree;
mod layers;
mod outline;
mod record;
mod rect;
mod single_thread;
mod software;
mod surface;
mod thread;
mod tiling;
mod tree;
mod windows;

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use browserlab_raster::{Color, Item, PixelSize, PropertyTrees};

pub use crate::frame_clock::{FRAME, FrameClock, tick_at, time_of};
pub use crate::images::Images;
pub use crate::outline::{Outline, PlacedItem};
pub use crate::single_thread::Compositor;
pub use crate::thread::{
    CanvasFrame, Commit, CommitTime, CompositorClient, CompositorHandle, CompositorThread, Scrolled,
};

/// All that a frame shows, in device pixels.
#[derive(Debug, Clone, PartialEq)]
pub struct Scene {
    /// The picture, in the page's coordinates.
    pub items: Vec<Item>,
    /// What its groups refer to, and how far the page is scrolled.
    pub properties: PropertyTrees,
    /// The size of the frame.
    pub viewport: PixelSize,
    /// What lies behind the picture. It is opaque.
    pub background: Color,
    /// What the lab is to say of the canvases in the picture.
    pub canvases: Vec<CanvasLabel>,
}

/// Where a canvas's pixels are, and why.
#[derive(Debug, Clone, PartialEq)]
pub struct CanvasLabel {
    /// The id in its [`ImageKey`](browserlab_raster::ImageKey).
    pub image: u64,
    /// Where.
    pub backend: &'static str,
    /// Why.
    pub reason: String,
}

/// Refuses a frame that cannot be drawn, with an error of the kind `InvalidInput`.
fn check_frame_size(size: PixelSize, max_side: u32) -> io::Result<()> {
    let PixelSize { width, height } = size;
    let problem = if !size.is_drawable() {
        "has no pixels, or too many".to_owned()
    } else if width.max(height) > max_side {
        format!("is beyond the adapter's texture limit of {max_side} px")
    } else {
        return Ok(());
    };
    let message = format!("a viewport of {width}x{height} {problem}");
    Err(io::Error::new(io::ErrorKind::InvalidInput, message))
}

fn no_frame_yet() -> io::Error {
    io::Error::other("no frame has been drawn")
}

/// No lock here is held while its data is half changed, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
