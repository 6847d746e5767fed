//! What Chromium calls the events that more than one step of the translation looks for.

use crate::Event;
use crate::events::{
    Commit, DecodeImage, DrawFrame, DroppedFrame, EvaluateScript, EventDispatch,
    FireAnimationFrame, FunctionCall, HitTest, Layerize, Layout, MajorGc, MinorGc, Paint,
    ParseAuthorStyleSheet, ParseHtml, RasterTask, RunTask, TimerFire, UpdateLayoutTree,
    UpdateRenderTree, UpdateStyle,
};

/// Those of ours that it has in every recording of DevTools' timeline.
#[rustfmt::skip]
pub(super) const SHARED: &[&str] = &[
    RunTask::NAME, ParseHtml::NAME, ParseAuthorStyleSheet::NAME, EvaluateScript::NAME,
    FunctionCall::NAME, TimerFire::NAME, FireAnimationFrame::NAME, EventDispatch::NAME,
    UpdateLayoutTree::NAME, Layout::NAME, HitTest::NAME, Paint::NAME, Layerize::NAME, Commit::NAME,
    RasterTask::NAME, DecodeImage::NAME, MinorGc::NAME, MajorGc::NAME, DrawFrame::NAME,
    DroppedFrame::NAME,
];

/// The spans in which Chromium does the work of our span `name`, if it has any.
pub fn counterparts(name: &str) -> Option<&'static [&'static str]> {
    Some(match name {
        UpdateStyle::NAME => &[UpdateLayoutTree::NAME],
        UpdateRenderTree::NAME => &[Layout::NAME],
        Paint::NAME => &["PrePaint", Paint::NAME],
        _ => std::slice::from_ref(SHARED.iter().find(|shared| **shared == name)?),
    })
}

/// Waiting for the pixels of a canvas from the GPU process.
pub(super) const CANVAS_READBACK: &str = "RasterImplementation::ReadbackImagePixels";
/// The same through WebGL.
pub(super) const WEBGL_READBACK: &str = "GLES2::ReadPixels";
/// Playing what has been drawn on a 2D canvas.
pub(super) const CANVAS_FLUSH: &str = "CanvasRenderingContext2D::FinalizeFrame";
/// The span that turns a value into a message.
pub const SERIALIZE: &str = "SerializedScriptValueFactory::create";
/// The one that turns that into a value again.
pub const DESERIALIZE: &str = "SerializedScriptValueFactory::deserialize";
/// The instant after serialising that has the stack of `postMessage`, and the arrow from there.
pub const POST: &str = "SchedulePostMessage";
pub(super) const TIMER_INSTALL: &str = "TimerInstall";
pub(super) const FRAME_REQUEST: &str = "RequestAnimationFrame";

/// The value that `event` adds to the histogram called `name`, if it does that.
pub(super) fn histogram_sample(event: &Event, name: &str) -> Option<u64> {
    let is_wanted = event.text("chrome_histogram_sample.name") == Some(name);
    event.arg("chrome_histogram_sample.sample").filter(|_| is_wanted)?.as_u64()
}
