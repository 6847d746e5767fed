//! One frame: <https://html.spec.whatwg.org/#update-the-rendering>
//!
//! A frame is only asked for when something has changed, so a still page costs nothing.

use std::ops::Range;

use boa_engine::Context;
use browserlab_document::Picture;
use browserlab_trace::events;

use super::{images, screen, scrolling, update_layout};
use crate::clock::milliseconds;
use crate::page::page;
use crate::scheduler::{FRAME, frame_number};
use crate::{cssom, html, library};

/// DevTools groups frames by the tree of layers that they show. A page has one.
const LAYER_TREE: u32 = 1;

/// Asks for a frame if the task that has just ended changed what the page looks like.
pub(crate) fn after_task() {
    let rendering = &page().rendering;
    let has_work =
        is_stale() || cssom::styles().is_animating() || !rendering.scrolled.borrow().is_empty();
    if has_work && may_draw() {
        let (mut scheduler, now) = (page().scheduler.borrow_mut(), page().clock.now());
        // The first picture does not wait for the next tick, as the current one is unused.
        if rendering.frame.get().is_none() {
            scheduler.request_late_frame(now)
        } else {
            scheduler.request_frame(now)
        }
    }
}

fn is_stale() -> bool {
    images::note_canvas_changes();
    let view = page().rendering.view.borrow();
    view.needs_paint() || cssom::is_dirty() || view.needs_update(&cssom::styles(), &cssom::fonts())
}

/// A page is not shown unstyled, or before it has a body.
pub(super) fn may_draw() -> bool {
    let has_content = || {
        page().loading.ready_state() != "loading" || page().document().find_tag("body").is_some()
    };
    page().rendering.screen.borrow().is_some() || (!cssom::blocks_rendering() && has_content())
}

/// Runs the frame that is due. Each tick that has passed since then is a dropped frame.
pub(crate) fn run_frame(context: &mut Context) {
    let due = page().scheduler.borrow_mut().begin_frame();
    let (wanted, number) = (frame_number(due), frame_number(page().clock.now()));
    if page().rendering.frame.replace(Some(number)).is_none() {
        events::SetLayerTreeId { layer_tree: LAYER_TREE }.mark();
    }
    mark_dropped(wanted..number);
    let is_animation = !page().scheduler.borrow().frame_callbacks.is_empty();
    let time = FRAME * number as u32;
    events::BeginFrame { layer_tree: LAYER_TREE, frame: number }
        .mark_at(page().clock.in_trace(time));

    scrolling::fire_events(context);
    cssom::advance_animations(milliseconds(time), context);
    // An animation wants every tick, also those that pass while this frame is being drawn.
    if cssom::styles().is_animating() {
        page().scheduler.borrow_mut().request_frame(time);
    }
    html::run_frame_callbacks(time, context);
    library::run_observers(context);
    if may_draw() && draw(context) {
        events::DrawFrame { layer_tree: LAYER_TREE, frame: number }
            .mark_at(page().clock.in_trace(page().clock.now()));
        page().scheduler.borrow_mut().queue_idle(prepaint);
    }

    // Whenever in this frame the next was asked for, it was wanted at the very next tick, and
    // counts those that it missed. The last frame of an animation has to count its own.
    let has_successor = page().scheduler.borrow_mut().hasten_frame(time + FRAME);
    if is_animation && !has_successor {
        mark_dropped(number + 1..frame_number(page().clock.now()));
    }
}

fn mark_dropped(ticks: Range<u64>) {
    for tick in ticks {
        events::BeginFrame { layer_tree: LAYER_TREE, frame: tick }
            .mark_at(page().clock.in_trace(FRAME * tick as u32));
        events::DroppedFrame { layer_tree: LAYER_TREE, frame: tick }
            .mark_at(page().clock.in_trace(FRAME * tick as u32));
    }
}

/// Takes the page through every stage that it needs. Returns whether there was anything to draw.
pub(super) fn draw(context: &mut Context) -> bool {
    if !is_stale() {
        return false;
    }
    page().canvases.flush_all();
    let _span = events::UpdateRendering.begin();
    update_layout(context);
    if !page().rendering.view.borrow().needs_paint() {
        return false;
    }
    screen::with(|screen| screen.show(paint(screen.margin(), context)));
    page().rendering.inspector.has_new_frame.set(true);
    true
}

pub(super) fn paint(margin: f64, context: &Context) -> Picture {
    let store = images::Store::for_paint(context);
    page().rendering.view.borrow_mut().paint(&page().document(), &store, margin)
}

/// The viewport's part of the last picture. The images of the whole of that stay on loan.
pub(super) fn paint_again(context: &Context) -> Picture {
    page().rendering.view.borrow_mut().paint(&page().document(), &images::Store::new(context), 0.0)
}

/// Rasters tiles ahead of the viewport, a few at a time, while the page has nothing else to do.
fn prepaint(_: &mut Context) {
    if !is_stale() && screen::with(screen::Screen::prepaint) {
        page().scheduler.borrow_mut().queue_idle(prepaint);
    }
}
