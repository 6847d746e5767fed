//! A document with all that it takes to show it. Chromium calls this a *frame* too: the page itself
//! has one, and so has each `<iframe>`. The pictures of an animation go by the same word.

mod iframes;
mod inspector;
mod lifecycle;
mod painted;
mod screen;
mod threaded;

use std::cell::{Cell, OnceCell, Ref, RefCell, RefMut};
use std::rc::Rc;
use std::sync::{Arc, mpsc};

use browserlab_compositor::FrameClock;
use browserlab_document::{Document, Fonts, NodeId, Styles, View, WebFontId};
use browserlab_protocol::message::FontQuery;
use browserlab_raster::Viewport;
use url::Url;

use self::iframes::Iframes;
use self::inspector::Inspector;
use self::painted::PaintedImages;
pub use self::painted::PaintedSoFar;
use self::screen::Screen;
use crate::canvas::Canvases;
use crate::images::{Image, Images};
use crate::{Inbox, Mail, Process};

/// A document, its styles, fonts, images and canvases, and its view.
///
/// Its parts are borrowed one by one. Nobody may run script or collect garbage while holding one.
pub struct Frame {
    /// The renderer that it lives in.
    pub process: Arc<Process>,
    /// The surfaces of its `<canvas>` elements.
    pub canvases: Canvases,
    pub(crate) images: Images,
    requested_url: Url,
    /// Where the document was found, after any redirects.
    response_url: OnceCell<Url>,
    document: Rc<RefCell<Document>>,
    /// These two are made on first use, which a page that only draws on canvases may never make.
    styles: OnceCell<RefCell<Styles>>,
    fonts: OnceCell<RefCell<Fonts>>,
    /// The fonts of the `@font-face` rules that apply now.
    css_fonts: RefCell<Vec<WebFontId>>,
    viewport: Cell<Viewport>,
    view: RefCell<View>,
    /// What has scrolled since the last `scroll` events.
    scrolled: RefCell<Vec<NodeId>>,
    painted: PaintedImages,
    iframes: Iframes,
    /// The ticks of the event loop that draws it, and the way to wake that.
    event_loop: OnceCell<(Arc<FrameClock>, mpsc::Sender<Mail>)>,
    /// Whether the styles' time may be behind that of the compositor thread.
    is_animation_time_stale: Cell<bool>,
    is_frozen: Cell<bool>,
    /// Opened by the first picture.
    screen: RefCell<Option<Screen>>,
    inspector: Inspector,
}

impl Frame {
    /// One with an empty document, which is to come from `url`.
    pub fn new(process: &Arc<Process>, url: Url, viewport: Viewport) -> Self {
        Self {
            process: process.clone(),
            canvases: Canvases::default(),
            images: Images::new(process.config()),
            requested_url: url,
            response_url: OnceCell::new(),
            document: Rc::default(),
            styles: OnceCell::new(),
            fonts: OnceCell::new(),
            css_fonts: RefCell::default(),
            viewport: Cell::new(viewport),
            view: RefCell::new(View::new(viewport)),
            scrolled: RefCell::default(),
            painted: PaintedImages::default(),
            iframes: Iframes::default(),
            event_loop: OnceCell::new(),
            is_animation_time_stale: Cell::new(false),
            is_frozen: Cell::new(false),
            screen: RefCell::default(),
            inspector: Inspector::default(),
        }
    }

    /// Says which event loop draws it. Without one it has no compositor thread, and traces no frames.
    pub fn join_event_loop(&self, clock: &Arc<FrameClock>, inbox: &Inbox) {
        self.event_loop.get_or_init(|| (clock.clone(), inbox.sender()));
    }

    /// The document's address, after any redirects.
    pub fn url(&self) -> &Url {
        self.response_url.get().unwrap_or(&self.requested_url)
    }

    /// Notes where the document was found.
    pub fn set_response_url(&self, url: Url) {
        self.response_url.get_or_init(|| url);
    }

    /// Its tree of nodes.
    #[inline]
    pub fn document(&self) -> Ref<'_, Document> {
        self.document.borrow()
    }

    /// The same, to change it.
    #[inline]
    pub fn document_mut(&self) -> RefMut<'_, Document> {
        self.document.borrow_mut()
    }

    /// The same, for a parser to build on.
    pub fn shared_document(&self) -> &Rc<RefCell<Document>> {
        &self.document
    }

    /// Its style sheets, and the styles as of the last [`update_style`](Self::update_style).
    pub fn styles(&self) -> RefMut<'_, Styles> {
        let create = || {
            let mut styles = Styles::new(self.viewport());
            styles.set_base(self.fallback_base_url().clone());
            RefCell::new(styles)
        };
        self.styles.get_or_init(create).borrow_mut()
    }

    /// The fonts that its text can have.
    pub fn fonts(&self) -> RefMut<'_, Fonts> {
        let create = || {
            let browser = self.process.browser.clone();
            RefCell::new(Fonts::new(Box::new(move |character, script, weight, italic| {
                browser.find_system_font(FontQuery { character, script, weight, italic })
            })))
        };
        self.fonts.get_or_init(create).borrow_mut()
    }

    /// The fonts of its `@font-face` rules, as of the last [`update_fonts`](Self::update_fonts).
    pub fn css_fonts(&self) -> Ref<'_, Vec<WebFontId>> {
        self.css_fonts.borrow()
    }

    /// Its boxes, as of the last [`update_layout`](Self::update_layout).
    pub fn view(&self) -> Ref<'_, View> {
        self.view.borrow()
    }

    /// The part of it that is in sight.
    pub fn viewport(&self) -> Viewport {
        self.viewport.get()
    }

    /// Changes the size of that, or its pixel ratio.
    pub fn resize(&self, viewport: Viewport) {
        self.viewport.set(viewport);
        self.styles().set_viewport(viewport);
        self.view.borrow_mut().resize(viewport);
    }

    /// Lets `scroll` move the view's boxes. It returns those that it has moved.
    pub fn scroll<Moved: IntoIterator<Item = NodeId>>(
        &self,
        scroll: impl FnOnce(&mut View, &Document) -> Moved,
    ) {
        let mut scrolled = self.scrolled.borrow_mut();
        for node in scroll(&mut self.view.borrow_mut(), &self.document()) {
            if !scrolled.contains(&node) {
                scrolled.push(node);
            }
        }
    }

    /// What has scrolled since the last call, each once.
    pub fn take_scrolled(&self) -> Vec<NodeId> {
        self.scrolled.take()
    }

    /// What the `<img>` `element` shows.
    pub fn image_of(&self, element: NodeId) -> Option<Rc<Image>> {
        self.images.of_elements.borrow().get(&element).map(|(image, _)| image.clone())
    }

    /// How many of that image's pixels make a CSS pixel.
    pub fn image_density(&self, element: NodeId) -> f64 {
        self.images.of_elements.borrow().get(&element).map_or(1.0, |&(_, density)| density)
    }

    /// Has the `<img>` `element` show `image` at `density`, or nothing.
    pub fn set_image_of(&self, element: NodeId, image: Option<Rc<Image>>, density: f64) {
        let mut images = self.images.of_elements.borrow_mut();
        match image {
            Some(image) => images.insert(element, (image, density)),
            None => images.remove(&element),
        };
        self.view.borrow_mut().image_resized(element);
    }

    /// The images that layout and paint have found in styles since the last call. Each is to be
    /// loaded, and given to [`set_image_at`](Self::set_image_at).
    pub fn take_wanted_images(&self) -> Vec<Url> {
        self.images.wanted.take()
    }

    /// The files that layout has found `<use>` elements to name since the last call. Each is to be
    /// loaded, and added to the document.
    pub fn take_wanted_svg_files(&self) -> Vec<Url> {
        self.view.borrow_mut().take_wanted_svg_files()
    }

    /// Gives styles that refer to `url` their `image`.
    pub fn set_image_at(&self, url: Url, image: Option<Rc<Image>>) {
        self.images.of_styles.borrow_mut().insert(url, image);
        self.invalidate_paint();
    }

    /// Frees the images and surfaces of the elements that a garbage collection has found dead.
    pub fn retain_elements(&self, is_alive: impl Fn(NodeId) -> bool) {
        self.images.of_elements.borrow_mut().retain(|&element, _| is_alive(element));
        self.view
            .borrow_mut()
            .retain_wheel_listeners(|node| node == NodeId::DOCUMENT || is_alive(node));
        self.styles().retain_animations(&is_alive);
        self.canvases.retain(is_alive);
    }

    /// Whether anyone holds a part of it. A garbage collection may start only if nobody does.
    pub fn is_borrowed(&self) -> bool {
        fn is_held<T>(part: &RefCell<T>) -> bool {
            part.try_borrow_mut().is_err()
        }
        is_held(&self.document)
            || is_held(&self.view)
            || is_held(&self.screen)
            || self.styles.get().is_some_and(is_held)
            || self.fonts.get().is_some_and(is_held)
            || self.canvases.is_any_borrowed()
    }
}
