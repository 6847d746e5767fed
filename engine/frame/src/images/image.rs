//! One image file, whose pixels are decoded when they are needed.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use browserlab_document::ImageSource;
use browserlab_raster::{DecodeError, Decoded, ImageHeader, ImageKey, NaturalSize, PixelSize};
use browserlab_trace::{Place, events};

use super::cache::{Cache, Consumer, Version};
use super::decoding::{Form, decode, draw_vector};
use crate::canvas::{BitmapPixels, HeldBitmap};
use crate::gpu::{Gpu, Texture};
use crate::memory::Bytes;
use crate::{Frame, Process};

/// An image that has loaded.
pub struct Image {
    process: Arc<Process>,
    cache: Rc<Cache>,
    id: u64,
    name: String,
    file: Bytes,
    header: ImageHeader,
    /// Whether it is from another origin, which has not allowed script to read it.
    pub is_foreign: bool,
    /// Known once it has been decoded.
    is_opaque: Cell<bool>,
    /// The line of script that is about to have it decoded.
    wanted_by: Cell<Option<Place>>,
}

impl Drop for Image {
    fn drop(&mut self) {
        self.cache.forget(self.id);
    }
}

impl Image {
    /// One for `frame`. `None`, with a warning, if `file` is missing or is no image.
    pub fn open(
        frame: &Frame,
        name: String,
        file: Result<Vec<u8>, String>,
        is_foreign: bool,
    ) -> Option<Rc<Self>> {
        let process = &frame.process;
        let with_header = |file: Vec<u8>| {
            Ok((ImageHeader::read(&file).map_err(|error| error.to_string())?, file))
        };
        let warn = |reason| process.browser.warn(format!("cannot load the image {name}: {reason}"));
        let (header, file) = file.and_then(with_header).map_err(warn).ok()?;
        Some(Rc::new(Self {
            process: process.clone(),
            cache: frame.images.cache.clone(),
            id: process.new_image_id(),
            name,
            file: file.into(),
            header,
            is_foreign,
            is_opaque: Cell::new(false),
            wanted_by: Cell::new(None),
        }))
    }

    /// A number that no other image or canvas has.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Its natural size.
    pub fn size(&self) -> PixelSize {
        self.header.size
    }

    /// What paint draws for it.
    pub(crate) fn source(&self) -> ImageSource {
        ImageSource {
            key: ImageKey { id: self.id, version: 0 },
            size: self.size(),
            is_on_gpu: false,
            keeps_ratio: self.header.keeps_ratio,
            vector: self.vector(),
        }
    }

    /// What it says of its size, if it is a vector image.
    pub fn vector(&self) -> Option<NaturalSize> {
        self.header.vector
    }

    /// It in so many `pixels`. A vector image is laid out at `size` and drawn anew. Any
    /// other can only be reduced.
    pub fn scaled(
        &self,
        size: PixelSize,
        pixels: PixelSize,
        cause: &str,
    ) -> Option<Rc<BitmapPixels>> {
        self.cache.scaled(self.id, (size, pixels), || {
            let bitmap = match self.vector() {
                Some(_) => draw_vector(&self.file, &self.header, size, pixels, cause)
                    .inspect_err(|damage| self.warn_of(damage))
                    .map(HeldBitmap::new)
                    .ok()?,
                None => self.for_canvas(Form::DRAWN, cause)?.reduced(pixels),
            };
            Some(BitmapPixels::new(bitmap, true, self.is_foreign))
        })
    }

    /// Its pixels for painting the page.
    pub(crate) fn for_paint(&self, key: ImageKey) -> Option<Rc<HeldBitmap>> {
        if self.vector().is_some() && key.drawn_size() != self.size() {
            return Some(self.scaled(self.size(), key.drawn_size(), "paint")?.premultiplied());
        }
        self.bitmap(Consumer::Compositor, Form::DRAWN, "paint")
    }

    /// Its pixels for a canvas. If they must be decoded first, the trace gives `cause` as the reason.
    pub fn for_canvas(&self, form: Form, cause: &str) -> Option<Rc<HeldBitmap>> {
        self.bitmap(Consumer::Canvas, form, cause)
    }

    fn bitmap(&self, consumer: Consumer, form: Form, cause: &str) -> Option<Rc<HeldBitmap>> {
        let decode = || Some(self.keep(consumer, form, self.decode_now(form, cause)?));
        self.cached(consumer, form).or_else(decode)
    }

    fn cached(&self, consumer: Consumer, form: Form) -> Option<Rc<HeldBitmap>> {
        self.cache.bitmap(self.id, self.version(consumer, form))
    }

    /// Its pixels on the GPU. A copy is kept in this process only if something else has needed one.
    pub(crate) fn texture(&self, gpu: &Arc<Gpu>) -> Option<Rc<Texture>> {
        self.cache.texture(self.id).or_else(|| {
            let decoded = || Some(HeldBitmap::new(self.decode_now(Form::DRAWN, "draw")?.bitmap));
            let texture = self.cached(Consumer::Canvas, Form::DRAWN).or_else(decoded)?.upload(gpu);
            self.cache.add_texture(self.id, self.size(), texture.clone());
            Some(texture)
        })
    }

    /// Notes the `line` of script that hands it to a canvas, if that may lead to a decode.
    pub fn note_use(&self, line: impl FnOnce() -> Option<Place>) {
        let is_decoded = self.cached(Consumer::Canvas, Form::DRAWN).is_some()
            || self.cache.texture(self.id).is_some();
        if !is_decoded {
            self.wanted_by.set(line());
        }
    }

    /// Whether painting it would need no decode.
    pub fn is_ready_to_paint(&self) -> bool {
        self.cached(Consumer::Compositor, Form::DRAWN).is_some()
    }

    /// The work of decoding it for painting, for another thread to do.
    pub fn decode_job(&self) -> impl FnOnce() -> Result<Decoded, DecodeError> + Send + use<> {
        let file = self.file.shared();
        move || decode(&file, Form::DRAWN, "decode()")
    }

    /// Keeps what a [`decode_job`](Self::decode_job) gave, and returns whether that has any pixels.
    pub fn keep_for_paint(&self, decoded: Result<Decoded, DecodeError>) -> bool {
        let keep = |decoded| self.keep(Consumer::Compositor, Form::DRAWN, decoded);
        self.review(decoded).map(keep).is_some()
    }

    /// The entry of the cache that `consumer` uses. Forms that give the same pixels for this file share one.
    fn version(&self, consumer: Consumer, form: Form) -> Version {
        let form = Form {
            premultiplied: form.premultiplied || self.is_opaque.get(),
            applies_profile: form.applies_profile || !self.header.has_profile,
        };
        let is_shared = self.process.config().images_canvas_shares_decodes;
        (if is_shared { Consumer::Compositor } else { consumer }, form)
    }

    fn decode_now(&self, form: Form, cause: &str) -> Option<Decoded> {
        let start = Instant::now();
        let decoded = decode(&self.file, form, cause);
        events::BlockedByDecode {
            url: Some(&self.name),
            time: start.elapsed(),
            called_by: self.wanted_by.take().unwrap_or_default(),
            is_for_canvas: None,
        }
        .mark();
        self.review(decoded)
    }

    /// Warns of what is wrong with the file.
    fn review(&self, decoded: Result<Decoded, DecodeError>) -> Option<Decoded> {
        let damage = decoded.as_ref().map_or_else(Some, |decoded| decoded.damage.as_ref());
        damage.inspect(|damage| self.warn_of(damage));
        decoded.ok().inspect(|decoded| self.is_opaque.set(decoded.is_opaque))
    }

    fn warn_of(&self, damage: &DecodeError) {
        self.process.browser.warn(format!("cannot decode all of {}: {damage}", self.name));
    }

    fn keep(&self, consumer: Consumer, form: Form, decoded: Decoded) -> Rc<HeldBitmap> {
        let bitmap = HeldBitmap::new(decoded.bitmap);
        self.cache.add_bitmap(self.id, self.version(consumer, form), bitmap.clone());
        bitmap
    }
}
