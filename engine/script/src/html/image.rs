//! `<img>` and `Image`: <https://html.spec.whatwg.org/#the-img-element>
//!
//! `load` fires once the header has been read. The pixels are decoded when they are first drawn.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use boa_engine::{Context, JsResult};
use browserlab_document::{Element, NodeData};
use browserlab_raster::{ImageHeader, PixelSize, decode_image};
use browserlab_trace::{self as trace, Category, Stage};

use super::element::{reflect_dimension, reflect_source};
use super::loading::{self, LoadDelay};
use crate::canvas::{HeldBitmap, Texture};
use crate::dom::{self, Event, Node, State, reflect};
use crate::memory::{self, External};
use crate::page::page;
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
    name: String,
    file: Vec<u8>,
    _counted: External,
    header: ImageHeader,
    decoded: RefCell<Option<Rc<HeldBitmap>>>,
    is_damaged: Cell<bool>,
    texture: OnceCell<Rc<Texture>>,
}

impl Image {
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
    /// What `drawImage` should draw: nothing while it loads, and an error if it is broken.
    pub(crate) fn drawable(&self) -> JsResult<Option<Rc<Image>>> {
        if self.broken.get() {
            return Err(DomError::InvalidState.with("the image is broken, so it cannot be drawn"));
        }
        Ok(self.current.borrow().clone())
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("HTMLImageElement", context)
        .inherits("HTMLElement")
        .include(reflect_source)
        .include(reflect("alt", "alt"))
        .include(reflect_dimension("width", 0, |node| shown_size(node).width))
        .include(reflect_dimension("height", 0, |node| shown_size(node).height))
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
    state(node).current.borrow().as_ref().map_or(PixelSize::new(0, 0), |image| image.size())
}

/// On the page, a lone `width` or `height` scales the other side with it.
fn shown_size(node: &Node) -> PixelSize {
    let natural = natural_size(node);
    let is_shown = natural.area() > 0 && page().document().is_connected(node.id);
    let side = |name, length: u32, other_name, other_length: u32| {
        let scaled = |other: u32| {
            (f64::from(length) * f64::from(other) / f64::from(other_length)).round() as u32
        };
        node.dimension(name)
            .or(node.dimension(other_name).filter(|_| is_shown).map(scaled))
            .unwrap_or(length)
    };
    let PixelSize { width, height } = natural;
    PixelSize::new(side("width", width, "height", height), side("height", height, "width", width))
}

/// Starts loading whatever `src` now says.
pub(super) fn update(node: &Node) {
    let (node, state, src) = (node.clone(), state(node), node.attribute("src"));
    node.set_state(State::Image(state.clone()));
    state.request.update(|request| request + 1);
    state.pending.set(src.is_some());
    state.broken.set(false);
    let Some(src) = src else { return drop(state.current.take()) };

    let (request, delay) = (state.request.get(), LoadDelay::new());
    loading::fetch(&src).then(move |response, context| {
        if state.request.get() != request {
            return;
        }
        let name = loading::display_name(&src);
        let image = response.and_then(|resource| open(name.clone(), resource.body));
        let image = image
            .map_err(|reason| page().warn(format!("cannot load the image {name}: {reason}")))
            .ok();
        state.pending.set(false);
        state.broken.set(image.is_none());
        state.current.replace(image.map(Rc::new));
        dom::fire(
            &node.object(),
            "Event",
            Event::new(if state.broken.get() { "error" } else { "load" }),
            context,
        );
        drop(delay);
    });
}

fn open(name: String, file: Vec<u8>) -> Result<Image, String> {
    let header = ImageHeader::read(&file).map_err(|error| error.to_string())?;
    memory::make_room(file.len());
    Ok(Image {
        name,
        _counted: External::new(file.len()),
        file,
        header,
        decoded: RefCell::default(),
        is_damaged: Cell::new(false),
        texture: OnceCell::new(),
    })
}
