//! `<canvas>`: <https://html.spec.whatwg.org/#the-canvas-element>

use std::cell::RefCell;
use std::rc::Rc;

use boa_engine::{Context, JsObject, JsResult, JsValue};
use browserlab_frame::canvas::{self, Attributes, DEFAULT_SIZE, Surface};
use browserlab_raster::PixelSize;

use super::context::CanvasRenderingContext2D;
use super::image_data::check_pixel_format;
use super::{Canvas, bitmap_renderer, offscreen, placeholder};
use crate::dom::{self, Node, State};
use crate::realm::Realm;
use crate::webidl::{self, Dictionary, Interface, type_error};
use crate::{memory, missing, webgl};

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("HTMLCanvasElement", context)
        .html_constructor()
        .inherits("HTMLElement")
        .include(dimension("width", |size| size.width))
        .include(dimension("height", |size| size.height))
        .method("getContext", get_context)
        .expose()
}

/// `width` or `height`. A value out of range is stored as the default.
fn dimension(
    name: &'static str,
    side: fn(PixelSize) -> u32,
) -> impl FnOnce(Interface) -> Interface {
    let get = move |_: &mut Context, node: Node| side(size_of(&node));
    let set = move |context: &mut Context, node: Node, value: u32| {
        placeholder::refuse(&node)?;
        let value = if i32::try_from(value).is_ok() { value } else { side(DEFAULT_SIZE) };
        dom::set_attribute(&node, name, Some(&value.to_string()), context);
        JsResult::Ok(())
    };
    move |interface| interface.attribute(name, get, set)
}

pub(crate) fn size_of(node: &Node) -> PixelSize {
    canvas::size_of(&node.document(), node.id)
}

/// Setting either dimension, even to what it was, clears the canvas and resets its context.
pub(crate) fn size_changed(node: &Node) {
    if let State::Canvas(canvas) = node.state()
        && !canvas.surface.borrow().has_own_size()
    {
        // A drawing buffer is made anew at once.
        if canvas.surface.borrow().drawing_buffer().is_some() {
            node.realm.agent.make_room(size_of(node).bytes());
        }
        canvas.reset(size_of(node));
        webgl::count_drawing_buffer(node);
    }
}

/// Gives `node` its context's `surface`, for its frame to show.
pub(crate) fn attach_surface(node: &Node, surface: Surface) -> Rc<Canvas> {
    let canvas = Rc::new(Canvas {
        place: RefCell::new((node.realm.clone(), node.id)),
        surface: node.realm.frame.canvases.add(node.id, surface),
        state: RefCell::default(),
        path: RefCell::default(),
    });
    node.set_state(State::Canvas(canvas.clone()));
    canvas
}

/// `node` has come from another frame. If it is a canvas, it takes its pixels along.
pub(crate) fn follow_to_frame(node: &Node) {
    if let State::Canvas(canvas) = node.state() {
        canvas.place.replace((node.realm.clone(), node.id)).0.frame.flush_canvases();
        node.realm.frame.canvases.insert(node.id, canvas.surface.clone());
    }
}

impl Canvas {
    pub(super) fn realm(&self) -> Rc<Realm> {
        self.place.borrow().0.clone()
    }

    pub(super) fn reset(&self, size: PixelSize) {
        self.surface.borrow_mut().reset(size);
        self.realm().frame.canvases.note_reset(&self.surface);
        self.state.take();
        self.path.take();
    }
}

fn get_context(
    context: &mut Context,
    node: Node,
    kind: String,
    options: Option<JsValue>,
) -> JsResult<Option<JsObject>> {
    if node.document().html_tag(node.id) != Some("canvas") {
        return Err(type_error("expected an object of type HTMLCanvasElement"));
    }
    placeholder::refuse(&node)?;
    context_of(&node, &kind, options, context)
}

/// Only the first call's options count. A canvas that has one kind of context gives null for another.
pub(super) fn context_of(
    node: &Node,
    kind: &str,
    options: Option<JsValue>,
    context: &mut Context,
) -> JsResult<Option<JsObject>> {
    let kind = match kind {
        "2d" => "2d",
        "webgl" | "experimental-webgl" => "webgl",
        bitmap_renderer::KIND => bitmap_renderer::KIND,
        "webgl2" => "webgl2",
        "webgpu" => {
            missing::note(format!("getContext(\"{kind}\")"), context);
            return Ok(None);
        }
        _ => return Ok(None),
    };
    if let State::Canvas(_) = node.state() {
        return Ok(node.known_object(kind));
    }
    memory::report_churn(memory::Garbage::Objects, context);
    let options = Dictionary::of(&options.filter(JsValue::is_object).unwrap_or_default())?;
    if let Some(version) = webgl::Version::ALL.into_iter().find(|version| version.kind() == kind) {
        let gl = webgl::create(node, version, &options, context)?;
        return gl.map(|gl| node.same_object(kind, || Ok(gl))).transpose();
    }
    if kind == bitmap_renderer::KIND {
        return node.same_object(kind, || Ok(bitmap_renderer::create(node, context))).map(Some);
    }
    check_pixel_format(&options, context)?;
    let attributes = Attributes {
        alpha: options.get("alpha", context)?.unwrap_or(true),
        will_read_frequently: options.get("willReadFrequently", context)?,
        desynchronized: options.get("desynchronized", context)?.unwrap_or(false),
    };
    let make = || {
        let surface = Surface::new(&node.realm.agent.process, size_of(node), attributes);
        let canvas = attach_surface(node, surface);
        let is_offscreen = node.known_object(offscreen::KEY).is_some();
        let interface = if is_offscreen {
            "OffscreenCanvasRenderingContext2D"
        } else {
            "CanvasRenderingContext2D"
        };
        let data = CanvasRenderingContext2D {
            owner: offscreen::owner_of(node),
            canvas,
            styles: Vec::new(),
        };
        Ok(webidl::create(interface, data, context).upcast())
    };
    node.same_object("2d", make).map(Some)
}
