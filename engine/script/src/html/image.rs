//! `<img>` and `Image`, and the loading of SVG's `<image>`: <https://html.spec.whatwg.org/#the-img-element>
//!
//! `load` fires once the header has been read. The pixels are decoded when they are first drawn.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use boa_engine::{Context, JsResult};
use browserlab_document::{Element, ImageCandidate, NodeData, NodeId, select_image_source};
use browserlab_raster::CssSize;

use super::element::{has_tag, reflect_cross_origin, reflect_dimension, reflect_source};
use super::{image_decode, load_image};
use crate::dom::{self, Event, Node, State, reflect};
use crate::realm::Realm;
use crate::webidl::Interface;
use crate::{rendering, svg};

type Waiter = Box<dyn FnOnce(&Rc<ImageState>, &mut Context)>;

/// How far an image element's loading has got. Its frame has the image that it shows.
#[derive(Default)]
pub(crate) struct ImageState {
    broken: Cell<bool>,
    pending: Cell<bool>,
    /// The file that it has asked for last.
    selected: RefCell<Option<ImageCandidate>>,
    /// Counts changes of that, so that a response to an earlier one is ignored.
    request: Cell<u64>,
    waiters: RefCell<Vec<Waiter>>,
}

impl ImageState {
    /// A canvas cannot use its image while another is on its way, although the page still shows that.
    pub(crate) fn is_pending(&self) -> bool {
        self.pending.get()
    }

    pub(crate) fn is_broken(&self) -> bool {
        self.broken.get()
    }

    fn density(&self) -> f64 {
        self.selected.borrow().as_ref().map_or(1.0, |file| file.density)
    }

    pub(super) fn request(&self) -> u64 {
        self.request.get()
    }

    /// Calls `then` once the load that is under way has ended or has been given up.
    pub(super) fn when_loaded(self: &Rc<Self>, then: Waiter, context: &mut Context) {
        if self.pending.get() { self.waiters.borrow_mut().push(then) } else { then(self, context) }
    }

    fn wake_waiters(self: &Rc<Self>, realm: &Realm) {
        for waiter in self.waiters.take() {
            let state = self.clone();
            realm.queue_task(move |context| waiter(&state, context));
        }
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("HTMLImageElement", context)
        .html_constructor()
        .inherits("HTMLElement")
        .include(reflect_source)
        .include(super::element_table::plain_image_attributes)
        .include(reflect("srcset", "srcset"))
        .include(reflect("sizes", "sizes"))
        .getter("currentSrc", |_: &mut Context, node: Node| current_source(&node))
        .include(reflect("alt", "alt"))
        .include(reflect_cross_origin)
        .include(reflect_dimension("width", |node, context| shown_size(node, context).width))
        .include(reflect_dimension("height", |node, context| shown_size(node, context).height))
        .getter("naturalWidth", |_: &mut Context, node: Node| natural_size(&node).width)
        .getter("naturalHeight", |_: &mut Context, node: Node| natural_size(&node).height)
        .getter("complete", |_: &mut Context, node: Node| !state(&node).pending.get())
        .method("decode", image_decode::decode)
        .expose()?;
    Interface::new("Image", context).constructor(construct).expose_as_factory_of("HTMLImageElement")
}

/// What SVG's `<image>` shares with `<img>`.
pub(crate) fn svg_image_members(interface: Interface) -> Interface {
    interface.include(reflect_cross_origin).method("decode", image_decode::decode)
}

fn construct(context: &mut Context, width: Option<u32>, height: Option<u32>) -> Node {
    let node =
        dom::wrap(dom::create_node(NodeData::Element(Element::html("img")), context), context);
    for (name, value) in [("width", width), ("height", height)] {
        dom::set_attribute(&node, name, value.map(|value| value.to_string()).as_deref(), context);
    }
    node
}

pub(super) fn state(node: &Node) -> Rc<ImageState> {
    match node.state() {
        State::Image(state) => state,
        _ => Rc::default(),
    }
}

fn current_source(node: &Node) -> String {
    let selected = state(node).selected.borrow().clone().filter(|file| !file.url.is_empty());
    let url = selected.and_then(|file| node.realm.resolve(&file.url).ok());
    url.map(String::from).unwrap_or_default()
}

fn natural_size(node: &Node) -> CssSize {
    let frame = &node.realm.frame;
    let Some(image) = frame.image_of(node.id) else { return CssSize::default() };
    let size = browserlab_document::natural_size(image.size(), frame.image_density(node.id));
    // As in Chromium, a fraction is cut off, though not one that is only an error of rounding.
    CssSize::new(size.width as f32 as u32, size.height as f32 as u32)
}

/// The size of its content box, or if it has none, what its attributes or its image say.
fn shown_size(node: &Node, context: &mut Context) -> CssSize {
    let is_connected = node.document().is_connected(node.id);
    if let Some(used) = is_connected.then(|| rendering::used_box(node.id, context)).flatten() {
        let size = (used.size - used.border.size() - used.padding.size()).round();
        return CssSize::new(size.width as u32, size.height as u32);
    }
    let CssSize { width, height } = natural_size(node);
    CssSize::new(
        node.dimension("width").unwrap_or(width),
        node.dimension("height").unwrap_or(height),
    )
}

fn select_source(node: &Node) -> Option<ImageCandidate> {
    let document = node.document();
    if svg::is(&document, node.id, "image") {
        return svg::href_of(&document, node.id).map(|url| ImageCandidate { url, density: 1.0 });
    }
    select_image_source(&document, node.id, node.realm.frame.viewport())
}

/// Chooses among its files again, and loads one only if the choice has changed.
pub(super) fn reselect(node: &Node) {
    let (frame, state, wanted) = (&node.realm.frame, state(node), select_source(node));
    let url = |file: &Option<ImageCandidate>| file.as_ref().map(|file| file.url.clone());
    let before = state.selected.replace(wanted.clone());
    if url(&wanted) != url(&before) {
        update(node);
    } else if wanted != before && !state.is_pending() {
        frame.set_image_of(node.id, frame.image_of(node.id), state.density());
    }
}

/// The viewport has changed: <https://html.spec.whatwg.org/#reacting-to-environment-changes>
pub(crate) fn reselect_all_images(context: &mut Context) {
    let realm = Realm::of(context);
    let nodes = Vec::from_iter(realm.document().shadow_including_subtree(NodeId::DOCUMENT));
    reselect_images_among(&realm, &nodes, context);
}

/// An image may have entered or left a `<picture>`, or the `<source>`s of one may have changed.
pub(super) fn children_changed(
    realm: &Realm,
    parent: NodeId,
    inserted: &[NodeId],
    context: &mut Context,
) {
    if has_tag(realm, parent, "picture") {
        let children = Vec::from_iter(realm.document().children(parent));
        reselect_images_among(realm, &children, context);
    } else {
        reselect_images_among(realm, inserted, context);
    }
}

fn reselect_images_among(realm: &Realm, nodes: &[NodeId], context: &mut Context) {
    for &id in nodes.iter().filter(|&&id| has_tag(realm, id, "img")) {
        reselect(&dom::wrap(id, context));
    }
}

/// Starts loading the file that suits it now: <https://html.spec.whatwg.org/#update-the-image-data>
pub(super) fn update(node: &Node) {
    let (node, state, selected) = (node.clone(), state(node), select_source(node));
    let src = selected.as_ref().map(|file| file.url.clone());
    state.selected.replace(selected);
    node.set_state(State::Image(state.clone()));
    state.request.update(|request| request + 1);
    state.pending.set(src.is_some());
    state.broken.set(false);
    state.wake_waiters(&node.realm);
    let Some(src) = src else { return node.realm.frame.set_image_of(node.id, None, 1.0) };

    let request = state.request.get();
    load_image(&node.realm.clone(), &src, node.cross_origin(), move |image, context| {
        if state.request.get() != request {
            return;
        }
        state.pending.set(false);
        state.broken.set(image.is_none());
        node.realm.frame.set_image_of(node.id, image, state.density());
        state.wake_waiters(&node.realm);

        dom::fire(
            &node.object(),
            "Event",
            Event::new(if state.broken.get() { "error" } else { "load" }),
            context,
        );
    });
}
