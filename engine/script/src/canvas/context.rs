//! `CanvasRenderingContext2D`: its table of members, and the ones that draw shapes.

use std::rc::Rc;

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};
use browserlab_raster::{Color, DrawOp, FillRule, Paint, Shape};
use kurbo::{Affine, BezPath, Rect};

use super::path::Path;
use super::state::State;
use super::{Canvas, draw_image, image_data, path, state};
use crate::page::page;
use crate::webidl::{FromJs, Interface, Namespace, Native, type_error};

#[derive(Trace, Finalize, JsData)]
pub(super) struct CanvasRenderingContext2D {
    pub(super) element: JsObject,
    #[unsafe_ignore_trace]
    pub(super) canvas: Rc<Canvas>,
}

/// The `this` of a context's members.
pub(super) type This = Rc<Canvas>;

impl FromJs for This {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        Ok(Native::<CanvasRenderingContext2D>::from_js(value, context)?.get().canvas.clone())
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("CanvasRenderingContext2D", context)
        .field("canvas", |this: &CanvasRenderingContext2D| this.element.clone())
        .method("getContextAttributes", get_context_attributes)
        .method("reset", reset)
        .include(state::members)
        .include(path::members)
        .method("fillRect", fill_rect)
        .method("strokeRect", stroke_rect)
        .method("clearRect", clear_rect)
        .method("fill", fill)
        .method("stroke", stroke)
        .method("drawImage", draw_image::draw_image)
        .method("getImageData", image_data::get_image_data)
        .method("putImageData", image_data::put_image_data)
        .method("createImageData", image_data::create_image_data)
        .expose()
}

/// The standard has most methods do nothing when given an infinity or NaN.
pub(super) fn all_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

impl Canvas {
    /// Call before recording. Returns false if the transform flattens everything to nothing.
    pub(super) fn begin_drawing(self: &Rc<Self>) -> bool {
        if !self.surface.borrow().has_recording() {
            page().canvases.note_drawing(self);
        }
        self.state.borrow().inverse().is_some()
    }

    pub(super) fn draw(self: &Rc<Self>, describe: impl FnOnce(&State) -> DrawOp) {
        if self.begin_drawing() {
            self.surface.borrow_mut().record(describe(&self.state.borrow()));
        }
    }
}

pub(super) fn with_global_alpha(color: Color, state: &State) -> Paint {
    Paint::Color(Color { alpha: color.alpha * state.global_alpha as f32, ..color })
}

fn rect_of(values @ [x, y, width, height]: [f64; 4]) -> Option<Rect> {
    all_finite(&values).then(|| Rect::new(x, y, x + width, y + height).abs())
}

fn fill_rect(_: &mut Context, this: This, values: [f64; 4]) {
    let Some(rect) = rect_of(values) else { return };
    this.draw(|state| DrawOp {
        shape: Shape::Rect(rect, state.transform),
        paint: with_global_alpha(state.fill, state),
    });
}

fn clear_rect(_: &mut Context, this: This, values: [f64; 4]) {
    let Some(rect) = rect_of(values) else { return };
    let paint = if this.surface.borrow().attributes().alpha {
        Paint::Clear
    } else {
        Paint::Color(Color::BLACK)
    };
    this.draw(|state| DrawOp { shape: Shape::Rect(rect, state.transform), paint });
}

fn stroke_rect(_: &mut Context, this: This, values: [f64; 4]) {
    let mut outline = Path::default();
    outline.rect(Affine::IDENTITY, values);
    this.draw(|state| stroke_of(outline.segments().clone(), state));
}

/// As in Skia, a line thinner than a pixel is drawn one pixel wide and that much fainter. It could
/// otherwise fall between a rasteriser's samples and vanish.
pub(super) fn stroke_of(path: BezPath, state: &State) -> DrawOp {
    let (mut pen, mut color) = (Box::new(state.pen.clone()), state.stroke);
    let coverage = (pen.width * state.transform.spectral_norm()).min(1.0);
    pen.width /= coverage;
    color.alpha *= coverage as f32;
    DrawOp {
        shape: Shape::Stroke(path, pen, state.transform),
        paint: with_global_alpha(color, state),
    }
}

fn fill(_: &mut Context, this: This, rule: Option<String>) -> JsResult<()> {
    let rule = match rule.as_deref() {
        None | Some("nonzero") => FillRule::NonZero,
        Some("evenodd") => FillRule::EvenOdd,
        Some(other) => {
            return Err(type_error(format!("'{other}' is neither 'nonzero' nor 'evenodd'")));
        }
    };
    let shape = Shape::Fill(this.path.borrow().segments().clone(), rule);
    this.draw(|state| DrawOp { shape, paint: with_global_alpha(state.fill, state) });
    Ok(())
}

/// The path is in device pixels, but the pen is shaped by the transform as it is now.
fn stroke(_: &mut Context, this: This) {
    this.draw(|state| stroke_of(state.transform.inverse() * this.path.borrow().segments(), state));
}

fn reset(_: &mut Context, this: This) {
    let size = this.surface.borrow().size();
    this.reset(size);
}

fn get_context_attributes(context: &mut Context, this: This) -> JsObject {
    let attributes = this.surface.borrow().attributes();
    Namespace::new(context)
        .replaceable("alpha", attributes.alpha)
        .replaceable("willReadFrequently", attributes.will_read_frequently == Some(true))
        .build()
}
