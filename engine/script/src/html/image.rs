//! `<img>` and `Image`: <https://html.spec.whatwg.org/#the-img-element>
//!
//! `load` fires once the header has been read. The pixels are decoded when they are first drawn.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use boa_engine::{Context, JsResult};
use browserlab_document::{Element, NodeData};
use browserlab_protocol::message::Resource;
use browserlab_raster::{ImageHeader, PixelSize, decode_image};
use browserlab_trace::{self as trace, Category, Stage};

use super::element::{reflect_dimension, reflect_source};
use super::load_image;
use crate::canvas::{HeldBitmap, Texture};
use crate::dom::{self, Event, Node, State, reflect};
use crate::memory::{self, External};
use crate::page::page;
use crate::rendering;
use crate::webidl::{DomError, Interface};

/// What an image element is showing, and whether something newer is on its way.
#[derive(Default)]
pub(crate) struct ImageState {
    current: RefCell<Option<Rc<Image>>>,
    broken: Cell<bool>,
    pending: Cell<bool>,
    /// Counts changes of `src`, so that a response to an earlier one is ignored.
    request: Cell<u64>,
}

/// An image file, and the forms of it that have been needed so far.
pub(crate) struct Image {
    pub(crate) id: u64,
    name: String,
    file: Vec<u8>,
    _counted: External,
    header: ImageHeader,
    decoded: RefCell<Option<Rc<HeldBitmap>>>,
    is_damaged: Cell<bool>,
    texture: OnceCell<Rc<Texture>>,
}

impl Image {
    /// `None`, with a warning, if the response is no image.
    pub(super) fn from_response(
        name: String,
        response: Result<Resource, String>,
    ) -> Option<Rc<Self>> {
        let image = response.and_then(|resource| open(name.clone(), resource.body));
        image
            .map_err(|reason| page().warn(format!("cannot load the image {name}: {reason}")))
            .ok()
            .map(Rc::new)
    }

    pub(crate) fn size(&self) -> PixelSize {
        self.header.size
    }

    /// Its pixels, unless the file turns out to be damaged.
    pub(crate) fn bitmap(&self) -> Option<Rc<HeldBitmap>> {
        if self.decoded.borrow().is_none() {
            self.decoded.replace(self.decode());
        }
        self.decoded.borrow().clone()
    }

    /// Its pixels on the GPU. A second copy is kept only if a software canvas has needed one.
    pub(crate) fn texture(
        &self,
        upload: impl FnOnce(&HeldBitmap) -> Rc<Texture>,
    ) -> Option<Rc<Texture>> {
        if self.texture.get().is_none() {
            let bitmap = self.decoded.borrow().clone().or_else(|| self.decode())?;
            self.texture.get_or_init(|| upload(&bitmap));
        }
        self.texture.get().cloned()
    }

    fn decode(&self) -> Option<Rc<HeldBitmap>> {
        if self.is_damaged.get() {
            return None;
        }
        memory::make_room(self.size().bytes());
        let args = [
            ("imageType", self.header.media_type.into()),
            ("bytes", self.file.len().into()),
            ("pixels", self.size().area().into()),
        ];
        let _span = trace::span(Category::TimelineDetail, Stage::Decode.span_name(), &args);
        let bitmap = decode_image(&self.file)
            .inspect_err(|error| page().warn(format!("cannot decode {}: {error}", self.name)));
        self.is_damaged.set(bitmap.is_err());
        bitmap.ok().map(HeldBitmap::new)
    }
}

impl ImageState {
    pub(crate) fn current(&self) -> Option<Rc<Image>> {
        self.current.borrow().clone()
    }

    /// What `drawImage` should draw: nothing while it loads, and an error if it is broken.
    pub(crate) fn drawable(&self) -> JsResult<Option<Rc<Image>>> {
        if self.broken.get() {
            return Err(DomError::InvalidState.with("the image is broken, so it cannot be drawn"));
        }
        Ok(self.current())
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("HTMLImageElement", context)
        .inherits("HTMLElement")
        .include(reflect_source)
        .include(reflect("alt", "alt"))
        .include(reflect_dimension("width", 0, |node, context| shown_size(node, context).width))
        .include(reflect_dimension("height", 0, |node, context| shown_size(node, context).height))
        .getter("naturalWidth", |_: &mut Context, node: Node| natural_size(&node).width)
        .getter("naturalHeight", |_: &mut Context, node: Node| natural_size(&node).height)
        .getter("complete", |_: &mut Context, node: Node| !state(&node).pending.get())
        .expose()?;
    Interface::new("Image", context).constructor(construct).expose_as_factory_of("HTMLImageElement")
}

fn construct(context: &mut Context, width: Option<u32>, height: Option<u32>) -> Node {
    let node = dom::wrap(dom::create_node(NodeData::Element(Element::html("img"))), context);
    for (name, value) in [("width", width), ("height", height)] {
        dom::set_attribute(&node, name, value.map(|value| value.to_string()).as_deref(), context);
    }
    node
}

fn state(node: &Node) -> Rc<ImageState> {
    match node.state() {
        State::Image(state) => state,
        _ => Rc::default(),
    }
}

fn natural_size(node: &Node) -> PixelSize {
    state(node).current().map_or(PixelSize::new(0, 0), |image| image.size())
}

/// The size of its content box, or if it has none, what its attributes or its image say.
fn shown_size(node: &Node, context: &mut Context) -> PixelSize {
    let is_connected = page().document().is_connected(node.id);
    if let Some(used) = is_connected.then(|| rendering::used_box(node.id, context)).flatten() {
        let size = (used.size - used.border.size() - used.padding.size()).round();
        return PixelSize::new(size.width as u32, size.height as u32);
    }
    let PixelSize { width, height } = natural_size(node);
    PixelSize::new(
        node.dimension("width").unwrap_or(width),
        node.dimension("height").unwrap_or(height),
    )
}

/// Starts loading whatever `src` now says.
pub(super) fn update(node: &Node) {
    let (node, state, src) = (node.clone(), state(node), node.attribute("src"));
    node.set_state(State::Image(state.clone()));
    state.request.update(|request| request + 1);
    state.pending.set(src.is_some());
    state.broken.set(false);
    let Some(src) = src else { return drop(state.current.take()) };

    let request = state.request.get();
    load_image(&src, move |image, context| {
        if state.request.get() != request {
            return;
        }
        state.pending.set(false);
        state.broken.set(image.is_none());
        state.current.replace(image);
        rendering::image_resized(node.id);
        dom::fire(
            &node.object(),
            "Event",
            Event::new(if state.broken.get() { "error" } else { "load" }),
            context,
        );
    });
}

fn open(name: String, file: Vec<u8>) -> Result<Image, String> {
    let header = ImageHeader::read(&file).map_err(|error| error.to_string())?;
    memory::make_room(file.len());
    Ok(Image {
        id: rendering::new_image_id(),
        name,
        _counted: External::new(file.len()),
        file,
        header,
        decoded: RefCell::default(),
        is_damaged: Cell::new(false),
        texture: OnceCell::new(),
    })
}
