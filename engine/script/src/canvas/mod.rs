//! The 2D canvas: <https://html.spec.whatwg.org/multipage/canvas.html>
//!
//! The bindings keep the drawing state, and record operations on the canvas's surface. That, and
//! all that touches pixels, is in `browserlab_frame::canvas`.

mod bitmap_options;
mod bitmap_renderer;
mod context;
mod create_image_bitmap;
mod draw_image;
mod element;
mod export;
mod filter;
mod font;
mod get_image_data;
mod gradient;
mod image_bitmap;
mod image_data;
mod offscreen;
mod path;
mod path2d;
mod pattern;
mod placeholder;
mod shapes;
mod source;
mod state;
mod styles;
mod text;
mod transfer;
mod transform;

use std::cell::RefCell;
use std::rc::Rc;

use boa_engine::{Context, JsResult};
use browserlab_document::NodeId;
use browserlab_frame::canvas::SharedSurface;

pub(crate) use element::{attach_surface, follow_to_frame, size_changed, size_of};
pub(crate) use image_data::{image_data_from_parts, image_data_of, parts_of_image_data};
pub(crate) use offscreen::owner_of;
pub(crate) use placeholder::present_frames;
pub(crate) use source::Source;
pub(crate) use transfer::{can_transfer, is_transferable, serialize_image_bitmap, transfer};

use self::path::Path;
use self::state::StateStack;
use crate::realm::Realm;

/// A canvas that has a context, or is a placeholder. Only a 2D context uses more than its surface.
pub(crate) struct Canvas {
    /// Its element, and the realm whose frame has that.
    place: RefCell<(Rc<Realm>, NodeId)>,
    surface: SharedSurface,
    state: RefCell<StateStack>,
    path: RefCell<Path>,
}

/// What the canvases of a realm share.
#[derive(Default)]
pub(crate) struct Caches {
    fonts: font::KnownFonts,
    recent_reads: get_image_data::RecentReads,
}

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    if !Realm::of(context).is_worker() {
        element::install(context)?;
        placeholder::install(context);
    }
    export::install(context);
    context::install(context)?;
    offscreen::install(context)?;
    bitmap_renderer::INTERFACE.expose(context);
    gradient::install(context)?;
    pattern::install(context)?;
    path2d::install(context)?;
    text::install(context)?;
    image_bitmap::install(context)?;
    image_data::install(context)
}
