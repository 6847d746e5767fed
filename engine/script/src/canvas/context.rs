//! `CanvasRenderingContext2D` and its twin for an `OffscreenCanvas`: their table of members, and
//! the way of every operation to the surface.

use std::rc::Rc;

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};
use browserlab_raster::{CastShadow, Color, Composite, DrawOp, Paint, Shape};
use kurbo::Affine;

use super::get_image_data::get_image_data;
use super::{Canvas, draw_image, filter, image_data, path, shapes, state, styles, text, transform};
use crate::realm::Realm;
use crate::webidl::{FromJs, Interface, Namespace, Native};

#[derive(Trace, Finalize, JsData)]
pub(super) struct CanvasRenderingContext2D {
    /// Its element, or its `OffscreenCanvas`.
    pub(super) owner: JsObject,
    #[unsafe_ignore_trace]
    pub(super) canvas: Rc<Canvas>,
    /// The gradients and patterns that its states use. boa cannot see into those.
    pub(super) styles: Vec<JsObject<styles::CanvasStyle>>,
}

/// The `this` of a context's members.
pub(super) type This = Rc<Canvas>;

impl FromJs for This {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        Ok(Native::<CanvasRenderingContext2D>::from_js(value, context)?.get().canvas.clone())
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    if !Realm::of(context).is_worker() {
        Interface::new("CanvasRenderingContext2D", context)
            .include(members)
            .method("drawFocusIfNeeded", shapes::draw_focus_if_needed)
            .expose()?;
    }
    Interface::new("OffscreenCanvasRenderingContext2D", context).include(members).expose()
}

fn members(interface: Interface) -> Interface {
    interface
        .field("canvas", |this: &CanvasRenderingContext2D| this.owner.clone())
        .method("getContextAttributes", get_context_attributes)
        .method("isContextLost", |_: &mut Context, _: This| false)
        .method("reset", reset)
        .include(state::members)
        .include(transform::members)
        .include(styles::members)
        .include(filter::members)
        .method("beginPath", |_: &mut Context, this: This| drop(this.path.take()))
        .include(path::members::<This>)
        .include(shapes::members)
        .include(text::members)
        .method("drawImage", draw_image::draw_image)
        .method("getImageData", get_image_data)
        .method("putImageData", image_data::put_image_data)
        .method("createImageData", image_data::create_image_data)
}

/// The standard has most methods do nothing when given an infinity or NaN.
pub(super) fn all_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

impl Canvas {
    /// Call before recording. Returns false if the transform flattens everything to nothing.
    pub(super) fn begin_drawing(&self) -> bool {
        self.place.borrow().0.frame.canvases.note_drawing(&self.surface);
        self.state.borrow().inverse().is_some()
    }

    /// Records a shape, filtered, and its shadow: <https://html.spec.whatwg.org/#drawing-model>
    pub(super) fn draw(&self, shape: Shape, paint: Paint) {
        let (state, mut surface) = (self.state.borrow(), self.surface.borrow_mut());
        let (composite, filters) = (state.composite, state.filter.filters.clone());
        let op = DrawOp { composite, filters, ..DrawOp::new(shape, paint) };
        let shadow = CastShadow {
            offset: state.shadow_offset,
            sigma: (state.shadow_blur / 2.0).min(CastShadow::MAX_SIGMA),
            color: state.shadow_color,
        };
        if shadow.color.alpha > 0.0 && (shadow.sigma, shadow.offset) != Default::default() {
            surface.record(DrawOp { shadow: Some(shadow), ..op.clone() }, state.clip.as_ref());
        }
        surface.record(op, state.clip.as_ref());
        // A canvas without alpha stays opaque, whatever a mode has taken away.
        if state.composite != Composite::SourceOver && !surface.attributes().alpha {
            let all = Shape::Rect(surface.size().bounds().into(), Affine::IDENTITY);
            let black = DrawOp::new(all, Paint::Color(Color::BLACK));
            surface.record(DrawOp { composite: Composite::DestinationOver, ..black }, None);
        }
        surface.flush_if_full();
    }
}

fn reset(_: &mut Context, this: This) {
    let size = this.surface.borrow().size();
    this.reset(size);
}

fn get_context_attributes(context: &mut Context, this: This) -> JsObject {
    let attributes = this.surface.borrow().attributes();
    Namespace::new(context)
        .replaceable("alpha", attributes.alpha)
        .replaceable("colorSpace", crate::webidl::string("srgb"))
        .replaceable("desynchronized", attributes.desynchronized)
        .replaceable("willReadFrequently", attributes.will_read_frequently == Some(true))
        .build()
}
