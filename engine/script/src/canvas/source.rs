//! What can be drawn or uploaded: <https://html.spec.whatwg.org/#canvasimagesource>

use std::rc::Rc;

use boa_engine::{Context, JsError, JsResult, JsValue};
use browserlab_frame::canvas::{BitmapPixels, HeldBitmap, Pixels};
use browserlab_frame::gpu::Texture;
use browserlab_frame::images::{Form, Image};
use browserlab_protocol::gpu::webgl::AlphaChange;
use browserlab_raster::{Bitmap, PixelSize};
use browserlab_trace::events;

use super::get_image_data::TAINTED;
use super::image_bitmap::ImageBitmap;
use super::offscreen::OffscreenCanvas;
use super::{Canvas, element};
use crate::dom::{Node, State, TargetWith};
use crate::webidl::{DomError, FromJs, Native, type_error};
use crate::{svg, watcher};

pub(crate) enum Source {
    Image(Rc<Image>),
    Canvas(Rc<Canvas>),
    /// A canvas that has no context, and so is transparent.
    Blank(PixelSize),
    Bitmap(Rc<BitmapPixels>),
}

/// Why a value cannot be used as an image.
pub(super) enum Unusable {
    WrongType,
    InvalidState(&'static str),
}

impl From<Unusable> for JsError {
    fn from(unusable: Unusable) -> Self {
        match unusable {
            Unusable::WrongType => type_error("expected an image, a canvas or an ImageBitmap"),
            Unusable::InvalidState(reason) => DomError::InvalidState.with(reason),
        }
    }
}

impl Source {
    /// `None` if it has nothing to draw yet.
    pub(crate) fn of(value: &JsValue, context: &mut Context) -> JsResult<Option<Self>> {
        Ok(Self::check(value, context)?)
    }

    /// <https://html.spec.whatwg.org/#check-the-usability-of-the-image-argument>
    pub(super) fn check(value: &JsValue, context: &mut Context) -> Result<Option<Self>, Unusable> {
        let refuse = |reason| Err(Unusable::InvalidState(reason));
        if let Ok(bitmap) = Native::<ImageBitmap>::from_js(value, context) {
            let source = bitmap.get().pixels.clone().map(Self::Bitmap);
            return if source.is_some() { Ok(source) } else { refuse("the ImageBitmap is closed") };
        }
        let offscreen = TargetWith::<OffscreenCanvas>::from_js(value, context)
            .map(|canvas| canvas.data.get().node.clone());
        let node =
            offscreen.or_else(|_| Node::of_any_frame(value)).map_err(|_| Unusable::WrongType)?;
        match (node.document().html_tag(node.id), node.state()) {
            (Some("canvas"), _) if element::size_of(&node).area() == 0 => {
                refuse("the canvas to draw has a width or height of 0")
            }
            (_, State::Canvas(canvas)) => Ok(Some(Self::Canvas(canvas))),
            (_, State::Image(image)) if image.is_broken() => {
                refuse("the image is broken, so it cannot be drawn")
            }
            (_, State::Image(state)) => {
                let image = node.realm.frame.image_of(node.id).filter(|_| !state.is_pending());
                // An SVG may have a side of 0.
                Ok(image
                    .filter(|image| image.size().area() > 0)
                    .inspect(|image| image.note_use(|| watcher::running_line(context)))
                    .map(Self::Image))
            }
            (Some("canvas"), State::None) => Ok(Some(Self::Blank(element::size_of(&node)))),
            (Some("img"), State::None) => Ok(None),
            (None, State::None) if svg::is(&node.document(), node.id, "image") => Ok(None),
            _ => Err(Unusable::WrongType),
        }
    }

    pub(crate) fn size(&self) -> PixelSize {
        match self {
            Self::Image(image) => image.size(),
            Self::Canvas(canvas) => canvas.surface.borrow().size(),
            Self::Blank(size) => *size,
            Self::Bitmap(pixels) => pixels.bitmap.size(),
        }
    }

    /// Its size when it is drawn on `canvas`, which gives an SVG what that does not say itself.
    pub(super) fn size_on(&self, canvas: &Canvas) -> PixelSize {
        match self {
            Self::Image(image) if let Some(natural) = image.vector() => {
                natural.concrete(canvas.surface.borrow().size())
            }
            _ => self.size(),
        }
    }

    /// Whether it has pixels from another origin, which script must not get to see.
    pub(super) fn is_tainted(&self) -> bool {
        match self {
            Self::Image(image) => image.is_foreign,
            Self::Canvas(canvas) => canvas.surface.borrow().is_tainted,
            Self::Blank(_) => false,
            Self::Bitmap(pixels) => pixels.is_tainted,
        }
    }

    /// Itself, if script may read it: <https://html.spec.whatwg.org/#security-with-canvas-elements>
    pub(crate) fn readable(self) -> JsResult<Self> {
        if self.is_tainted() { Err(DomError::Security.with(TAINTED)) } else { Ok(self) }
    }

    /// What it is, for a trace.
    pub(crate) fn route(&self) -> &'static str {
        match self {
            Self::Image(_) => "image",
            Self::Canvas(_) | Self::Blank(_) => "canvas",
            Self::Bitmap(_) => "ImageBitmap",
        }
    }

    pub(super) fn is_on_gpu(&self) -> bool {
        let Self::Canvas(canvas) = self else { return false };
        let mut surface = canvas.surface.borrow_mut();
        surface.drawing_buffer().is_some() || matches!(surface.pixels(), Some(Pixels::Texture(_)))
    }

    pub(super) fn is_webgl(&self) -> bool {
        matches!(self, Self::Canvas(canvas) if canvas.surface.borrow().drawing_buffer().is_some())
    }

    /// Its premultiplied pixels, if they are on the GPU.
    fn texture(&self) -> Option<Rc<Texture>> {
        let Self::Canvas(canvas) = self else { return None };
        canvas.surface.borrow_mut().snapshot()?.as_texture().cloned()
    }

    /// The texture of a canvas that has one, and what gives its colours the form that is wanted.
    pub(crate) fn texture_as(&self, premultiplied: bool) -> Option<(Rc<Texture>, AlphaChange)> {
        if premultiplied {
            return Some((self.texture()?, AlphaChange::Keep));
        }
        let straight = self.straight_texture().map(|texture| (texture, AlphaChange::Keep));
        straight.or_else(|| Some((self.texture()?, AlphaChange::Divide)))
    }

    /// The pixels of a WebGL canvas that is not premultiplied. They would not survive being so.
    fn straight_texture(&self) -> Option<Rc<Texture>> {
        let Self::Canvas(canvas) = self else { return None };
        let buffer = canvas.surface.borrow().drawing_buffer()?.clone();
        buffer.is_straight().then(|| buffer.snapshot(false))
    }

    /// Its rows from the top down, as RGBA in the form that is asked for. An `ImageBitmap` has the
    /// form that it was made with. `None` for a canvas beyond the size limits.
    pub(crate) fn for_upload(
        &self,
        premultiplied: bool,
        applies_profile: bool,
    ) -> Option<Rc<HeldBitmap>> {
        match self {
            Self::Image(image) => {
                image.for_canvas(Form { premultiplied, applies_profile }, "upload")
            }
            Self::Canvas(_) if !premultiplied => match self.straight_texture() {
                Some(texture) => Some(Pixels::Texture(texture).to_bitmap()),
                None => self.drawn().map(|drawn| straighten(&drawn)),
            },
            Self::Canvas(_) | Self::Blank(_) => self.drawn(),
            Self::Bitmap(pixels) => Some(pixels.bitmap.clone()),
        }
    }

    /// The same, but an `ImageBitmap` too is brought into the form that is asked for.
    pub(crate) fn converted(&self, premultiplied: bool) -> Option<Rc<HeldBitmap>> {
        match self {
            Self::Bitmap(pixels) if premultiplied => Some(pixels.premultiplied()),
            Self::Bitmap(pixels) if pixels.is_premultiplied => Some(straighten(&pixels.bitmap)),
            _ => self.for_upload(premultiplied, true),
        }
    }

    /// Its premultiplied pixels in this process. `None` for a canvas beyond the size limits.
    pub(super) fn drawn(&self) -> Option<Rc<HeldBitmap>> {
        match self {
            Self::Image(image) => image.for_canvas(Form::DRAWN, "draw"),
            Self::Canvas(canvas) => Some(canvas.surface.borrow_mut().snapshot()?.to_bitmap()),
            Self::Blank(size) => size.is_drawable().then(|| HeldBitmap::new(Bitmap::new(*size))),
            Self::Bitmap(pixels) => Some(pixels.premultiplied()),
        }
    }
}

fn straighten(bitmap: &Bitmap) -> Rc<HeldBitmap> {
    let _span = events::Convert { bytes: bitmap.size().bytes() }.begin();
    HeldBitmap::new(bitmap.unpremultiplied())
}
