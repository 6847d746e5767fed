//! Has the realm's frame drawn, and answers script's questions about where things are.
//!
//! The frame cannot load anything or fire an event. So before each of its steps we hand it the
//! style sheets, and after each we request the fonts and images that it has found it needs.
//!
//! Start reading at `update.rs`.

mod dom_rect;
mod font_face;
mod fonts;
mod geometry;
mod iframes;
mod scrolling;
mod svg_files;
mod update;
mod viewport;
mod visibility;

use std::cell::{Cell, RefCell};

use boa_engine::{Context, JsResult};
use browserlab_document::{NodeId, UsedBox, View};
use browserlab_protocol::message::Dump;
use browserlab_raster::Bitmap;
use kurbo::{Point, Rect};

pub(crate) use dom_rect::serialize_dom_rect;
pub(crate) use font_face::settle_ready as settle_fonts_ready;
pub(crate) use fonts::{shape_line, update_fonts};
pub(crate) use geometry::{offset_in, range_bounds, range_rects};
pub(crate) use iframes::fit_to_container;
pub(crate) use scrolling::{scroll_from, scroll_into_view, scroll_viewport_to};
pub(crate) use update::{
    compositor_deadline, request_frame_if_changed, sync_with_compositor, update_the_rendering,
    update_worker_rendering,
};
pub(crate) use viewport::resize;

use crate::realm::Realm;
use crate::{cssom, errors, heap, html, performance};

/// A realm's share of this module.
#[derive(Default)]
pub(crate) struct State {
    fonts: font_face::FontSet,
    /// The tick of the last frame that has begun.
    last_tick: Cell<Option<u64>>,
    /// If its iframe has changed size since the last frame, what its media queries said before.
    unreported_resize: RefCell<Option<Vec<bool>>>,
}

impl State {
    pub(crate) fn clear(&self) {
        self.fonts.clear();
    }
}

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    geometry::install(context);
    scrolling::install(context);
    viewport::install(context);
    visibility::install(context);
    install_for_workers(context)
}

/// The part that a worker has too.
pub(crate) fn install_for_workers(context: &mut Context) -> JsResult<()> {
    dom_rect::install(context)?;
    font_face::install(context)
}

/// Brings style and layout up to date. If script is running, that is a *forced* layout.
pub(crate) fn update_layout(context: &mut Context) {
    let realm = Realm::of(context);
    if realm.is_embedded() {
        fit_to_container(context);
    }
    cssom::update_style(&realm);
    realm.frame.update_fonts();
    if realm.frame.needs_layout() {
        realm.frame.update_layout(errors::running_line(context));
        request_wanted_resources(context);
    }
}

/// Brings the screen up to date, and returns whether there was anything new to show. Without a
/// `tick` that is no frame of the page's, and is done only to look at it.
fn draw(tick: Option<u64>, context: &mut Context) -> bool {
    let realm = Realm::of(context);
    iframes::lay_out_all(context);
    cssom::publish_sheets(&realm);
    let has_drawn = realm.frame.draw(realm.last_tick_ms(), tick);
    if has_drawn {
        performance::note_paint(&realm);
    }
    request_wanted_resources(context);
    iframes::request_their_resources(context);
    has_drawn
}

fn request_wanted_resources(context: &mut Context) {
    let realm = Realm::of(context);
    for url in realm.frame.take_wanted_images() {
        realm.timeline.borrow_mut().sheet_requests.announce(&url);
        html::load_image(&realm, url.clone().as_str(), None, |image, context| {
            Realm::of(context).frame.set_image_at(url, image);
        });
    }
    svg_files::fetch_wanted(&realm);
    fonts::fetch_wanted(context);
}

/// Lays the page out, and asks its view.
fn measure<T>(context: &mut Context, ask: impl FnOnce(&View) -> T) -> T {
    update_layout(context);
    ask(&Realm::of(context).frame.view())
}

/// The frontmost element at `point` of the viewport.
pub(crate) fn hit_test(point: Point, context: &mut Context) -> Option<NodeId> {
    measure(context, |view| view.hit_test(point))
}

/// Where `element` is in the viewport, if it has a box.
pub(crate) fn client_rect(element: NodeId, context: &mut Context) -> Option<Rect> {
    measure(context, |view| view.bounding_rect(element))
}

pub(crate) fn used_box(element: NodeId, context: &mut Context) -> Option<UsedBox> {
    measure(context, |view| view.used_box(element))
}

/// Draws a fresh frame of the viewport.
pub(crate) fn screenshot(context: &mut Context) -> Option<Bitmap> {
    draw(None, context);
    Realm::of(context).frame.read_screen()
}

/// Sends the lab the stages of the pipeline. What is stale is the page's own work, so it is done
/// first and traced as ever.
pub(crate) fn send_pipeline(pick: Option<Point>, context: &mut Context) {
    let realm = Realm::of(context);
    if !update::is_render_blocked(&realm) {
        draw(None, context);
    }
    realm.frame.send_pipeline(pick);
}

/// A stage of the pipeline as text.
pub(crate) fn dump(stage: Dump, context: &mut Context) -> String {
    let realm = Realm::of(context);
    match stage {
        Dump::Dom => realm.document().dump(),
        Dump::RenderTree => measure(context, |view| view.dump(&realm.document())),
        Dump::DisplayList => {
            draw(None, context);
            realm.frame.dump_display_list()
        }
        Dump::Layers => {
            draw(None, context);
            realm.frame.dump_layers()
        }
        Dump::HiddenClasses => heap::hidden_classes(&realm.agent).to_string().trim_end().into(),
    }
}
