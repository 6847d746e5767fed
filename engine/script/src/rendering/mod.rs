//! Turns the document into frames, and answers script's questions about where things are.
//!
//! Start at `frame.rs`, which takes a page through style, layout, paint and compositing.

mod dom_rect;
mod font_face;
mod fonts;
mod frame;
mod geometry;
mod images;
mod inspector;
mod screen;
mod scrolling;
mod viewport;

use std::cell::{Cell, Ref, RefCell};

use boa_engine::{Context, JsResult};
use browserlab_document::{NodeId, UsedBox, View};
use browserlab_protocol::input::Input;
use browserlab_protocol::message::Dump;
use browserlab_raster::{Bitmap, PixelSize, dump_picture};
use kurbo::{Point, Rect};

pub(crate) use font_face::settle_ready as settle_fonts_ready;
pub(crate) use fonts::{find_system_font, shape_line, update_fonts};
pub(crate) use frame::{after_task, run_frame};
pub(crate) use geometry::metrics;
pub(crate) use images::{image_resized, new_image_id};
pub(crate) use inspector::{offer_frame, send_partial_picture, send_pipeline, want_frame};
pub(crate) use scrolling::{scroll_from, scroll_into_view, viewport_scroll};
pub(crate) use viewport::{resize, viewport};

use crate::cssom;
use crate::errors;
use crate::page::page;

/// What a page keeps from one frame to the next.
pub(crate) struct Rendering {
    viewport: Cell<PixelSize>,
    view: RefCell<View>,
    screen: RefCell<Option<screen::Screen>>,
    images: images::Images,
    fonts: RefCell<fonts::PageFonts>,
    /// What has scrolled since the last frame.
    scrolled: RefCell<Vec<NodeId>>,
    /// The number of the last frame that began.
    frame: Cell<Option<u64>>,
    inspector: inspector::Inspector,
}

impl Rendering {
    pub(crate) fn new(viewport: PixelSize) -> Self {
        Self {
            viewport: Cell::new(viewport),
            view: RefCell::new(View::new(viewport)),
            screen: RefCell::default(),
            images: Default::default(),
            fonts: RefCell::default(),
            scrolled: RefCell::default(),
            frame: Cell::default(),
            inspector: Default::default(),
        }
    }
}

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    dom_rect::install(context)?;
    geometry::install(context);
    scrolling::install(context);
    viewport::install(context);
    font_face::install(context)
}

/// Brings style and layout up to date. That may start loading fonts and backgrounds.
pub(crate) fn update_layout(context: &mut Context) {
    cssom::update_style(context);
    fonts::adopt_css_faces();
    let has_work = page().rendering.view.borrow().needs_update(&cssom::styles(), &cssom::fonts());
    if !has_work {
        return;
    }
    let forced_by = errors::running_line(context);
    let (mut view, store) = (page().rendering.view.borrow_mut(), images::Store::new(context));
    let (mut styles, mut fonts) = (cssom::styles(), cssom::fonts());
    view.update(&page().document(), &mut styles, &mut fonts, &store, forced_by);
    view.warnings().iter().for_each(|warning| page().warn(warning.clone()));
    drop((view, styles, fonts));
    fonts::fetch_wanted(context);
}

/// Has the next frame painted, even if the document is as it was.
pub(crate) fn repaint() {
    page().rendering.view.borrow_mut().image_repainted();
}

/// The view, laid out now.
fn view(context: &mut Context) -> Ref<'static, View> {
    update_layout(context);
    page().rendering.view.borrow()
}

/// The frontmost element at `point` of the viewport.
pub(crate) fn hit_test(point: Point, context: &mut Context) -> Option<NodeId> {
    view(context).hit_test(point)
}

/// Where `element` is in the viewport, if it has a box.
pub(crate) fn client_rect(element: NodeId, context: &mut Context) -> Option<Rect> {
    view(context).bounding_rect(element)
}

pub(crate) fn used_box(element: NodeId, context: &mut Context) -> Option<UsedBox> {
    view(context).used_box(element)
}

/// Draws a fresh frame of the viewport.
pub(crate) fn screenshot(context: &mut Context) -> Option<Bitmap> {
    frame::draw(context);
    screen::with(screen::Screen::read)
}

/// A stage of the pipeline as text.
pub(crate) fn dump(stage: Dump, context: &mut Context) -> String {
    match stage {
        Dump::RenderTree => view(context).dump(&page().document()),
        Dump::DisplayList => {
            frame::draw(context);
            dump_picture(&frame::paint(page().config().tiles_prepaint_px.into(), context).items)
        }
        Dump::Layers => {
            frame::draw(context);
            screen::with(|screen| screen.dump_layers(context))
        }
        Dump::HiddenClasses => crate::heap::hidden_classes().to_string().trim_end().into(),
        Dump::Dom => page().document().dump(),
    }
}

/// Dispatches one action of the user. It runs as a task.
pub(crate) fn handle_input(input: Input, context: &mut Context) {
    crate::uievents::dispatch(input, context);
}
