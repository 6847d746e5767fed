//! `ImageBitmap`: pixels that are ready to draw. <https://html.spec.whatwg.org/#imagebitmap>

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, Trace};
use browserlab_raster::{Bitmap, PixelSize, premultiply};
use browserlab_trace::events;

use super::create_image_bitmap::create_image_bitmap;
use super::pixels::Pixels;
use super::surface::Surface;
use super::{HeldBitmap, Texture};
use crate::images;
use crate::webidl::{self, Interface, Namespace, Native};

#[derive(Trace, Finalize, JsData)]
pub(super) struct ImageBitmap {
    /// `None` once it is closed.
    #[unsafe_ignore_trace]
    pub(super) pixels: Option<Rc<BitmapPixels>>,
}

pub(crate) struct BitmapPixels {
    /// As the options asked for them.
    pub(super) bitmap: Rc<HeldBitmap>,
    pub(super) is_premultiplied: bool,
    pub(super) is_tainted: bool,
    /// If those are straight, what a 2D canvas has drawn in their place.
    converted: OnceCell<Rc<HeldBitmap>>,
    texture: OnceCell<Rc<Texture>>,
    mipmaps: RefCell<Vec<Rc<Self>>>,
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Namespace::global(context).function("createImageBitmap", create_image_bitmap);
    Interface::new("ImageBitmap", context)
        .field("width", |this: &ImageBitmap| this.size().width)
        .field("height", |this: &ImageBitmap| this.size().height)
        .method("close", |_: &mut Context, this: Native<ImageBitmap>| this.get_mut().pixels = None)
        .expose()
}

impl ImageBitmap {
    pub(super) fn create(pixels: BitmapPixels, context: &Context) -> JsObject {
        webidl::create("ImageBitmap", Self { pixels: Some(Rc::new(pixels)) }, context).upcast()
    }

    fn size(&self) -> PixelSize {
        self.pixels.as_ref().map_or(PixelSize::new(0, 0), |pixels| pixels.bitmap.size())
    }
}

impl Drop for BitmapPixels {
    fn drop(&mut self) {
        images::recycle(&mut self.bitmap);
    }
}

impl BitmapPixels {
    pub(crate) fn new(bitmap: Rc<HeldBitmap>, is_premultiplied: bool, is_tainted: bool) -> Self {
        let (converted, texture, mipmaps) = Default::default();
        Self { bitmap, is_premultiplied, is_tainted, converted, texture, mipmaps }
    }

    pub(crate) fn premultiplied(&self) -> Rc<HeldBitmap> {
        let convert = || {
            let _span = events::Convert { bytes: self.bitmap.size().bytes() }.begin();
            let mut copy = Bitmap::clone(&self.bitmap);
            premultiply(copy.bytes_mut());
            HeldBitmap::new(copy)
        };
        if self.is_premultiplied { &self.bitmap } else { self.converted.get_or_init(convert) }
            .clone()
    }

    pub(crate) fn size(&self) -> PixelSize {
        self.bitmap.size()
    }

    /// Makes them available, at `size`, to the next operation on `surface`, and returns their index.
    pub(super) fn lend_to(&self, surface: &mut Surface, size: PixelSize) -> Option<usize> {
        if size != self.size() {
            return self.mipmap(size).lend_to(surface, size);
        }
        let pixels = match surface.gpu_for_source(size) {
            Some(gpu) => Pixels::Texture(
                self.texture.get_or_init(|| self.premultiplied().upload(gpu)).clone(),
            ),
            None => Pixels::Bitmap(self.premultiplied()),
        };
        surface.adopt(pixels)
    }

    fn mipmap(&self, size: PixelSize) -> Rc<Self> {
        let mut known = self.mipmaps.borrow_mut();
        known.iter().find(|mipmap| mipmap.size() == size).cloned().unwrap_or_else(|| {
            let new = Rc::new(Self::new(self.premultiplied().reduced(size), true, self.is_tainted));
            known.push(new.clone());
            new
        })
    }
}
