//! Shows the lab the page's frames, and the stages that they went through.
//!
//! This is work that the page did not ask for, and on the hardware path it is itself a readback.
//! So it runs between tasks, and the trace has it as one span of a category of its own.

use std::cell::{Cell, RefCell};

use boa_engine::Context;
use browserlab_compositor::{Compositor, Scene};
use browserlab_document::{Picture, TreeLine};
use browserlab_protocol::inspect::{Answer, Frame, Line, Pipeline, Region};
use browserlab_protocol::message::Screenshot;
use browserlab_raster::describe_items;
use browserlab_trace::{self as trace, Span, events};
use kurbo::Point;

use super::images::{self, Lender};
use super::{frame, screen};
use crate::page::page;

/// A longer line, such as that of a `data:` URL, is cut.
const MAX_LINE_BYTES: usize = 400;

#[derive(Default)]
pub(super) struct Inspector {
    wants_frame: Cell<bool>,
    pub(super) has_new_frame: Cell<bool>,
    /// The scene of the last pipeline, with the place in it of each line of the display list.
    inspected: RefCell<Option<(Scene, Vec<usize>)>>,
}

fn inspector() -> &'static Inspector {
    &page().rendering.inspector
}

fn answer_apart(_span: Span, answer: impl FnOnce() -> Option<Answer>) {
    if let Some(answer) = trace::muted(answer) {
        page().host.answer(answer);
    }
}

pub(crate) fn want_frame() {
    inspector().wants_frame.set(true);
}

/// Sends the last frame if it is both new and wanted.
pub(crate) fn offer_frame() {
    if inspector().wants_frame.get() && inspector().has_new_frame.take() {
        inspector().wants_frame.set(false);
        answer_apart(events::ShowInLab.begin(), || screen::with(describe_frame).map(Answer::Frame));
    }
}

fn describe_frame(screen: &mut screen::Screen) -> Option<Frame> {
    let view = page().rendering.view.borrow();
    let canvases = images::painted_canvases().into_iter().filter_map(|(node, canvas)| {
        let (backend, reason) = canvas.backend()?;
        Some(Region { name: backend.into(), reason, bounds: view.bounding_rect(node)? })
    });
    Some(Frame {
        picture: Screenshot::of(&screen.read()?),
        is_tiled: screen.is_tiled(),
        layers: screen.compositor.outline().layers,
        tiles: screen.compositor.take_tiles(),
        canvases: canvases.collect(),
    })
}

pub(crate) fn send_pipeline(pick: Option<Point>, context: &mut Context) {
    // What is stale is the page's own work, so it is done first and traced as ever.
    if frame::may_draw() {
        frame::draw(context);
    }
    answer_apart(events::InspectInLab.begin(), || Some(Answer::Pipeline(pipeline(pick, context))));
}

fn pipeline(pick: Option<Point>, context: &mut Context) -> Pipeline {
    if page().rendering.screen.borrow().is_none() {
        return Pipeline::default();
    }
    let (layers, items) = layers_and_items(frame::paint_again(context));
    let (view, document) = (page().rendering.view.borrow(), page().document());
    let line = |TreeLine { depth, text, node, .. }| Line {
        bounds: view.bounding_rect(node),
        node: Some(node.number()),
        ..line_of(depth, text)
    };
    Pipeline {
        dom: document.outline().into_iter().map(line).collect(),
        boxes: view.outline(&document).into_iter().map(line).collect(),
        layers,
        items,
        picked: pick.and_then(|point| view.hit_test(point)).map(|node| node.number()),
    }
}

fn layers_and_items(mut picture: Picture) -> (Vec<Line>, Vec<Line>) {
    let owners = std::mem::take(&mut picture.owners);
    let (scene, mut compositor) = (screen::scene(picture), Compositor::software(page().config()));
    compositor.commit(scene.clone());
    let outline = compositor.outline();
    let mut placed = vec![None; scene.items.len()];
    outline.items.iter().for_each(|item| placed[item.index] = Some(item));

    let item_line = |(index, depth, text): (usize, usize, String)| {
        let line = Line {
            node: owners[index].map(|node| node.number()),
            layer: placed[index].map(|item| item.layer),
            bounds: placed[index].map(|item| item.bounds),
            ..line_of(depth, text)
        };
        (index, line)
    };
    let (places, items) = describe_items(&scene.items).map(item_line).unzip();
    let layer_line = |(index, Region { name, reason, bounds }): (usize, &Region)| Line {
        layer: Some(index),
        bounds: Some(*bounds),
        ..line_of(0, format!("{name}: {reason}"))
    };
    inspector().inspected.replace(Some((scene, places)));
    (outline.layers.iter().enumerate().map(|(at, layer)| layer_line((at, layer))).collect(), items)
}

fn line_of(depth: usize, mut text: String) -> Line {
    text.truncate(text.floor_char_boundary(MAX_LINE_BYTES));
    Line { depth, text, ..Line::default() }
}

/// Draws the first `count` lines of the display list that was sent last, in software.
pub(crate) fn send_partial_picture(count: usize) {
    answer_apart(events::InspectInLab.begin(), || {
        let inspected = inspector().inspected.borrow();
        let (scene, places) = inspected.as_ref()?;
        let end = places.get(count).copied().unwrap_or(scene.items.len());
        let mut compositor = Compositor::software(page().config());
        compositor.commit(Scene { items: scene.items[..end].to_vec(), ..*scene });
        compositor.draw(&mut Lender { reads_back: true }, None).ok()?;
        Some(Answer::PartialPicture(count, Screenshot::of(&compositor.read_frame(None).ok()?)))
    });
}
