//! The images and canvases that a picture refers to.
//!
//! Paint puts only a key in the picture. The compositor asks for the pixels when it rasters, so an
//! image that is never in sight is never decoded.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use browserlab_compositor::CanvasLabel;
use browserlab_document::{EmbeddedPicture, ImageSource, ImageStore, NodeId, Picture};
use browserlab_protocol::gpu::TextureId;
use browserlab_raster::{Bitmap, Brush, ImageKey, Item, PixelSize};
use kurbo::Rect;
use rustc_hash::FxHashMap;
use url::Url;

use super::Frame;
use crate::canvas::{self, Canvases, Pixels, SharedSurface, Surface};
use crate::images::Image;

/// What the last picture refers to.
#[derive(Default)]
pub(super) struct PaintedImages {
    by_id: RefCell<FxHashMap<u64, Owner>>,
    /// Its `<canvas>` elements, with what each showed.
    canvases: RefCell<FxHashMap<NodeId, Option<ImageKey>>>,
    so_far: Cell<PaintedSoFar>,
}

/// The most that any picture of a frame has shown: <https://w3c.github.io/paint-timing/>
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum PaintedSoFar {
    /// The white of an empty page.
    #[default]
    Nothing,
    /// Another colour, a border or the like.
    Background,
    /// Text, an image or a canvas.
    Content,
}

impl Frame {
    /// The most that it has shown.
    pub fn painted_so_far(&self) -> PaintedSoFar {
        self.painted.so_far.get()
    }
}

/// What has the pixels for a key.
#[derive(Clone)]
enum Owner {
    Image(Weak<Image>),
    Canvas(Weak<RefCell<Surface>>),
}

impl PaintedImages {
    pub(super) fn clear(&self) {
        self.by_id.borrow_mut().clear();
        self.canvases.borrow_mut().clear();
    }

    pub(super) fn note_picture(&self, picture: &Picture) {
        let shown_by = |item: &Item| match item {
            Item::Text(..) | Item::Fill(_, Brush::Image(_)) => PaintedSoFar::Content,
            Item::Fill(browserlab_raster::Area::Figure(_), _) => PaintedSoFar::Content,
            Item::Fill(..) | Item::Shadow(_) => PaintedSoFar::Background,
            Item::Clip(_) | Item::ClipPath(_) | Item::Effect(_) | Item::End => {
                PaintedSoFar::Nothing
            }
        };
        if self.so_far.get() < PaintedSoFar::Content {
            let background =
                (picture.background.rgb != [u8::MAX; 3]).then_some(PaintedSoFar::Background);
            let shown = picture.items.iter().map(shown_by).chain(background);
            self.so_far.set(shown.fold(self.so_far.get(), Ord::max));
        }
    }

    /// Adds the pixels that an iframe's part of the picture refers to.
    pub(super) fn include(&self, inner: &Self) {
        self.by_id.borrow_mut().extend(inner.by_id.take());
    }

    /// Whether a canvas in the picture has been drawn on since.
    pub(super) fn has_changed_canvas(&self, all: &Canvases) -> bool {
        let key_now = |element| Some(all.get(element)?.borrow().image_source()?.key);
        self.canvases.borrow().iter().any(|(&element, &painted)| key_now(element) != painted)
    }

    /// The canvases in the picture that have a context.
    pub(super) fn surfaces(&self, all: &Canvases) -> Vec<SharedSurface> {
        self.canvases.borrow().keys().filter_map(|&element| all.get(element)).collect()
    }

    /// What the lab says of those that have pixels.
    pub(super) fn labels(&self, all: &Canvases) -> Vec<CanvasLabel> {
        let label = |surface: SharedSurface| {
            let surface = surface.borrow();
            let (image, pixels) = (surface.image_source()?.key.id, surface.existing_pixels()?);
            Some(CanvasLabel { image, backend: pixels.backend(), reason: surface.reason().into() })
        };
        self.surfaces(all).into_iter().filter_map(label).collect()
    }

    /// `None` for an SVG with a side of 0.
    fn add_image(&self, image: &Rc<Image>) -> Option<ImageSource> {
        self.by_id.borrow_mut().insert(image.id(), Owner::Image(Rc::downgrade(image)));
        Some(image.source()).filter(|source| source.size.area() > 0)
    }

    fn add_canvas(&self, element: NodeId, surface: Option<SharedSurface>) -> Option<ImageSource> {
        let source = surface.as_ref().and_then(|surface| surface.borrow().image_source());
        self.canvases.borrow_mut().insert(element, source.map(|source| source.key));
        if let Some((source, surface)) = source.zip(surface) {
            self.by_id.borrow_mut().insert(source.key.id, Owner::Canvas(Rc::downgrade(&surface)));
        }
        source
    }

    fn owner_of(&self, key: ImageKey) -> Option<Owner> {
        self.by_id.borrow().get(&key.id).cloned()
    }
}

/// Answers the questions that layout and paint have about a frame's images.
pub(super) struct Sources<'a>(pub(super) &'a Frame);

impl Sources<'_> {
    fn is_canvas(&self, element: NodeId) -> bool {
        self.0.document().html_tag(element) == Some("canvas")
    }
}

impl ImageStore for Sources<'_> {
    fn size_of(&self, element: NodeId) -> Option<PixelSize> {
        if self.is_canvas(element) {
            return Some(canvas::size_of(&self.0.document(), element));
        }
        Some(self.0.image_of(element)?.size())
    }

    fn density_of(&self, element: NodeId) -> f64 {
        self.0.image_density(element)
    }

    fn image_of(&self, element: NodeId) -> Option<ImageSource> {
        if self.is_canvas(element) {
            return self.0.painted.add_canvas(element, self.0.canvases.get(element));
        }
        self.0.painted.add_image(&self.0.image_of(element)?)
    }

    fn content_of(&self, iframe: NodeId, in_sight: Rect) -> Option<EmbeddedPicture> {
        self.0.paint_iframe(iframe, in_sight)
    }

    fn image_at(&self, url: &Url) -> Option<ImageSource> {
        self.0.painted.add_image(&self.0.images.at(url)?)
    }
}

/// Gives the compositor the pixels of the last picture. An image is decoded only now.
pub(super) struct PixelProvider<'a> {
    pub(super) painted: &'a PaintedImages,
    /// Whether a canvas on the GPU is read back for whoever wants a bitmap of it.
    pub(super) reads_back: bool,
}

impl browserlab_compositor::Images for PixelProvider<'_> {
    fn bitmap(&mut self, key: ImageKey) -> Option<Arc<Bitmap>> {
        let held = match self.painted.owner_of(key)? {
            Owner::Image(image) => image.upgrade()?.for_paint(key)?,
            Owner::Canvas(surface) => match surface.upgrade()?.borrow().existing_pixels()? {
                Pixels::Texture(_) if !self.reads_back => return None,
                pixels => pixels.to_bitmap(),
            },
        };
        Some(held.share())
    }

    fn texture(&mut self, key: ImageKey) -> Option<TextureId> {
        let Owner::Canvas(surface) = self.painted.owner_of(key)? else { return None };
        Some(surface.upgrade()?.borrow().existing_pixels()?.as_texture()?.id())
    }
}
