//! An image file, and the pixels that have been decoded from it.
//!
//! Loading reads only the header. The pixels are decoded by whoever first needs them, which stalls
//! the main thread, or ahead of time on a worker. `cache.rs` keeps them within a budget.

mod cache;
mod decoding;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Instant;

use boa_engine::Context;
use browserlab_raster::{DecodeError, Decoded, ImageHeader, ImageKey, NaturalSize, PixelSize};
use browserlab_trace::{Place, events};

pub(crate) use self::cache::Cache;
use self::cache::{Consumer, Version};
use self::decoding::draw_vector;
pub(crate) use self::decoding::{Form, decode, recycle};
use crate::canvas::{BitmapPixels, HeldBitmap, Texture};
use crate::file::Bytes;
use crate::page::page;
use crate::{memory, rendering, watcher};

type Waiter = Box<dyn FnOnce(bool, &mut Context)>;

pub(crate) struct Image {
    pub(crate) id: u64,
    name: String,
    pub(crate) file: Bytes,
    header: ImageHeader,
    /// Whether it is from another origin, which has not allowed script to read it.
    pub(crate) is_foreign: bool,
    /// Known once it has been decoded.
    is_opaque: Cell<bool>,
    /// The line of script that is about to have it decoded.
    wanted_by: Cell<Option<Place>>,
    /// Who is waiting for a worker that is decoding it.
    waiters: RefCell<Vec<Waiter>>,
}

impl Drop for Image {
    fn drop(&mut self) {
        page().decoded_images.forget(self.id);
    }
}

impl Image {
    /// `None`, with a warning, if `file` is missing or is no image.
    pub(crate) fn open(
        name: String,
        file: Result<Vec<u8>, String>,
        is_foreign: bool,
    ) -> Option<Rc<Self>> {
        let with_header = |file: Vec<u8>| {
            Ok((ImageHeader::read(&file).map_err(|error| error.to_string())?, file))
        };
        let (header, file) = file
            .and_then(with_header)
            .map_err(|reason| page().warn(format!("cannot load the image {name}: {reason}")))
            .ok()?;
        let (id, (is_opaque, wanted_by, waiters)) = (rendering::new_image_id(), Default::default());
        Some(Rc::new(Self {
            id,
            name,
            file: file.into(),
            header,
            is_foreign,
            is_opaque,
            wanted_by,
            waiters,
        }))
    }

    pub(crate) fn size(&self) -> PixelSize {
        self.header.size
    }

    pub(crate) fn keeps_ratio(&self) -> bool {
        self.header.keeps_ratio
    }

    /// What it says of its size, if it is a vector image.
    pub(crate) fn vector(&self) -> Option<NaturalSize> {
        self.header.vector
    }

    /// It in so many `pixels`. A vector image is laid out at `size` and drawn anew. Any
    /// other can only be reduced.
    pub(crate) fn scaled(
        &self,
        size: PixelSize,
        pixels: PixelSize,
        cause: &str,
    ) -> Option<Rc<BitmapPixels>> {
        page().decoded_images.scaled(self.id, (size, pixels), || {
            memory::make_room(pixels.bytes());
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
    pub(crate) fn for_canvas(&self, form: Form, cause: &str) -> Option<Rc<HeldBitmap>> {
        self.bitmap(Consumer::Canvas, form, cause)
    }

    fn bitmap(&self, consumer: Consumer, form: Form, cause: &str) -> Option<Rc<HeldBitmap>> {
        let decode = || Some(self.keep(consumer, form, self.decode_now(form, cause)?));
        self.cached(consumer, form).or_else(decode)
    }

    fn cached(&self, consumer: Consumer, form: Form) -> Option<Rc<HeldBitmap>> {
        page().decoded_images.bitmap(self.id, self.version(consumer, form))
    }

    /// Its pixels on the GPU. A copy is kept in this process only if something else has needed one.
    pub(crate) fn texture(
        &self,
        upload: impl FnOnce(&HeldBitmap) -> Rc<Texture>,
    ) -> Option<Rc<Texture>> {
        let cache = &page().decoded_images;
        cache.texture(self.id).or_else(|| {
            let decoded = || Some(HeldBitmap::new(self.decode_now(Form::DRAWN, "draw")?.bitmap));
            let texture = upload(&*self.cached(Consumer::Canvas, Form::DRAWN).or_else(decoded)?);
            cache.add_texture(self.id, self.size(), texture.clone());
            Some(texture)
        })
    }

    /// Notes the line of script that hands it to a canvas, in case that leads to a decode.
    pub(crate) fn note_use(&self, context: &mut Context) {
        let is_decoded = self.cached(Consumer::Canvas, Form::DRAWN).is_some()
            || page().decoded_images.texture(self.id).is_some();
        if !is_decoded {
            self.wanted_by.set(watcher::running_line(context));
        }
    }

    /// Has a worker decode it for painting, and then tells a task whether that gave any pixels.
    pub(crate) fn decode_ahead(self: Rc<Self>, then: impl FnOnce(bool, &mut Context) + 'static) {
        if self.cached(Consumer::Compositor, Form::DRAWN).is_some() {
            return page().scheduler.borrow_mut().queue(move |context| then(true, context));
        }
        self.waiters.borrow_mut().push(Box::new(then));
        if self.waiters.borrow().len() > 1 {
            return;
        }
        let file = self.file.shared();
        let finish = move |decoded, context: &mut Context| {
            memory::make_room(0);
            let keep = |decoded| self.keep(Consumer::Compositor, Form::DRAWN, decoded);
            let kept = self.review(decoded).map(keep);
            self.waiters.take().into_iter().for_each(|then| then(kept.is_some(), context));
        };
        page().workers.run(move || decode(&file, Form::DRAWN, "decode()"), finish);
    }

    /// The entry of the cache that `consumer` uses. Forms that give the same pixels for this file share one.
    fn version(&self, consumer: Consumer, form: Form) -> Version {
        let form = Form {
            premultiplied: form.premultiplied || self.is_opaque.get(),
            applies_profile: form.applies_profile || !self.header.has_profile,
        };
        let is_shared = page().config().images_canvas_shares_decodes;
        (if is_shared { Consumer::Compositor } else { consumer }, form)
    }

    fn decode_now(&self, form: Form, cause: &str) -> Option<Decoded> {
        memory::make_room(self.size().bytes());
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
        page().warn(format!("cannot decode all of {}: {damage}", self.name));
    }

    fn keep(&self, consumer: Consumer, form: Form, decoded: Decoded) -> Rc<HeldBitmap> {
        let bitmap = HeldBitmap::new(decoded.bitmap);
        page().decoded_images.add_bitmap(self.id, self.version(consumer, form), bitmap.clone());
        bitmap
    }
}
