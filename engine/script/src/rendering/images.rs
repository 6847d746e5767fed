//! The pixels that a picture refers to: `<img>` elements, canvases and CSS backgrounds.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use boa_engine::Context;
use browserlab_document::{ImageSource, ImageStore, NodeId};
use browserlab_protocol::gpu::TextureId;
use browserlab_raster::{Bitmap, ImageKey, PixelSize};
use url::Url;

use crate::canvas::{self, Canvas};
use crate::dom::{self, State};
use crate::html::load_image;
use crate::images::Image;
use crate::page::page;

#[derive(Default)]
pub(super) struct Images {
    last_id: Cell<u64>,
    /// `None` while one loads, or if it could not.
    backgrounds: RefCell<HashMap<Url, Option<Rc<Image>>>>,
    /// What the last picture refers to, by id.
    painted: RefCell<HashMap<u64, Holder>>,
    /// The canvases in the last picture, with what each showed.
    canvases: RefCell<HashMap<NodeId, (dom::Node, Option<ImageKey>)>>,
}

enum Holder {
    Image(Weak<Image>),
    Canvas(Weak<Canvas>),
}

fn images() -> &'static Images {
    &page().rendering.images
}

/// A number that no other image or canvas of the page has.
pub(crate) fn new_image_id() -> u64 {
    images().last_id.update(|id| id + 1);
    images().last_id.get()
}

/// Call this when an `<img>` has got, lost or changed its image.
pub(crate) fn image_resized(element: NodeId) {
    page().rendering.view.borrow_mut().image_resized(element);
}

/// Asks for a new picture if a canvas that is in sight has been drawn on.
pub(super) fn note_canvas_changes() {
    let key = |node: &dom::Node| match node.state() {
        State::Canvas(canvas) => canvas.shown().map(|source| source.key),
        _ => None,
    };
    if images().canvases.borrow().values().any(|(node, shown)| key(node) != *shown) {
        super::repaint();
    }
}

/// The canvases in the last picture that have a context.
pub(super) fn painted_canvases() -> Vec<(NodeId, Rc<Canvas>)> {
    let with_context = |(id, (node, _)): (&NodeId, &(dom::Node, _))| match node.state() {
        State::Canvas(canvas) => Some((*id, canvas)),
        _ => None,
    };
    images().canvases.borrow().iter().filter_map(with_context).collect()
}

/// Answers the questions of layout and paint.
pub(super) struct Store<'a> {
    context: &'a Context,
}

impl<'a> Store<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        Self { context }
    }

    /// Forgets what the picture before this one referred to.
    pub(super) fn for_paint(context: &'a Context) -> Self {
        images().painted.borrow_mut().clear();
        images().canvases.borrow_mut().clear();
        Self { context }
    }
}

fn source_of(image: &Rc<Image>) -> ImageSource {
    images().painted.borrow_mut().insert(image.id, Holder::Image(Rc::downgrade(image)));
    ImageSource {
        key: ImageKey { id: image.id, version: 0 },
        size: image.size(),
        is_on_gpu: false,
        keeps_ratio: image.keeps_ratio(),
        is_vector: image.vector().is_some(),
    }
}

fn is_canvas(element: NodeId) -> bool {
    page().document().html_tag(element) == Some("canvas")
}

impl ImageStore for Store<'_> {
    fn size_of(&self, element: NodeId) -> Option<PixelSize> {
        let node = dom::wrap(element, self.context);
        match node.state() {
            State::Image(state) => Some(state.current()?.size()),
            _ => is_canvas(element).then(|| canvas::size_of(&node)),
        }
    }

    fn image_of(&self, element: NodeId) -> Option<ImageSource> {
        let node = dom::wrap(element, self.context);
        let source = match node.state() {
            State::Image(state) => return state.current().as_ref().map(source_of),
            State::Canvas(canvas) => canvas.shown().inspect(|source| {
                let holder = Holder::Canvas(Rc::downgrade(&canvas));
                images().painted.borrow_mut().insert(source.key.id, holder);
            }),
            _ => None,
        };
        if is_canvas(element) {
            images().canvases.borrow_mut().insert(element, (node, source.map(|source| source.key)));
        }
        source
    }

    fn image_at(&self, url: &Url) -> Option<ImageSource> {
        if let Some(known) = images().backgrounds.borrow().get(url) {
            return known.as_ref().map(source_of);
        }
        images().backgrounds.borrow_mut().insert(url.clone(), None);
        let url = url.clone();
        load_image(url.clone().as_str(), None, move |image, _| {
            images().backgrounds.borrow_mut().insert(url, image);
            super::repaint();
        });
        None
    }
}

/// Hands the compositor the pixels of the last picture. An image is decoded only now.
#[derive(Default)]
pub(super) struct Lender {
    /// Whether a canvas on the GPU is read back for whoever wants a bitmap of it.
    pub(super) reads_back: bool,
}

impl browserlab_compositor::Images for Lender {
    fn bitmap(&mut self, key: ImageKey) -> Option<Rc<dyn AsRef<Bitmap>>> {
        let (image, canvas) = match images().painted.borrow().get(&key.id)? {
            Holder::Image(image) => (image.upgrade(), None),
            Holder::Canvas(canvas) => (None, canvas.upgrade()),
        };
        Some(
            image
                .and_then(|image| image.for_paint(key))
                .or_else(|| canvas?.bitmap(self.reads_back))?,
        )
    }

    fn texture(&mut self, key: ImageKey) -> Option<TextureId> {
        match images().painted.borrow().get(&key.id)? {
            Holder::Canvas(canvas) => canvas.upgrade()?.texture(),
            Holder::Image(_) => None,
        }
    }
}
