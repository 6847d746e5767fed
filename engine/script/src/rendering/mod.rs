//! Turns the document into frames, and the user's input into events.

use boa_engine::Context;
use browserlab_document::{NodeId, UsedBox};
use browserlab_protocol::input::Input;
use browserlab_protocol::message::Dump;
use browserlab_raster::Bitmap;

use crate::page::page;

/// Draws a fresh frame of the viewport.
pub(crate) fn screenshot(_: &mut Context) -> Option<Bitmap> {
    page().warn("pages are not drawn, so there is no screenshot".into());
    None
}

/// A stage of the pipeline as text.
pub(crate) fn dump(stage: Dump, _: &mut Context) -> String {
    match stage {
        Dump::Dom => page().document().dump(),
        _ => format!("pages are not laid out, so there is no {stage}"),
    }
}

/// The lengths that layout gave the box of `element`.
pub(crate) fn used_box(_: NodeId, _: &mut Context) -> Option<UsedBox> {
    None
}

/// Dispatches one action of the user. It runs as a task.
pub(crate) fn handle_input(_: Input, _: &mut Context) {
    page().warn("pages are not laid out, so input hits nothing".into());
}
