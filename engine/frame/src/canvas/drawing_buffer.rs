//! What a context draws into when no framebuffer is bound, and the copy of it that the page shows.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use browserlab_protocol::gpu::Command;
use browserlab_protocol::gpu::webgl::{
    AlphaChange, Attachment, Blit, BlitEnd, Clear, Format, GlCommand, ImageShape, MAX_COLORS,
    PixelLayout, Read, Target,
};
use browserlab_raster::PixelSize;

use crate::gpu::{Gpu, Resource, Strips, Texture};

/// Chromium's limit too. A larger canvas gets a smaller drawing buffer.
const MAX_AREA: u64 = 5760 * 5760;
const DEPTH_FORMAT: Format = Format::Depth24Stencil8;

/// The options of `getContext("webgl")` that decide what a drawing buffer has.
#[derive(Clone, Copy)]
pub struct WebGlAttributes {
    /// Whether its pixels can be transparent.
    pub alpha: bool,
    /// Whether it has several samples for each pixel.
    pub antialias: bool,
    /// Whether it has a depth buffer.
    pub depth: bool,
    /// Whether it has a stencil buffer.
    pub stencil: bool,
    /// Whether the page draws premultiplied colours.
    pub premultiplied_alpha: bool,
    /// Whether it keeps its pixels after they have been shown.
    pub preserve_drawing_buffer: bool,
}

impl WebGlAttributes {
    /// That of its colours.
    pub fn color_format(self) -> Format {
        if self.alpha { Format::Rgba8 } else { Format::Rgb8 }
    }
}

/// A WebGL context's own framebuffer.
pub struct DrawingBuffer {
    /// Where it lives.
    pub gpu: Arc<Gpu>,
    /// What it was made with.
    pub attributes: WebGlAttributes,
    parts: RefCell<Parts>,
    /// The canvas's size, which may be beyond the limits.
    wanted: Cell<PixelSize>,
    /// A lost context has no use for the memory.
    is_lost: Cell<bool>,
    /// When its context last sent commands, in the order of all contexts.
    pub last_flush: Cell<u64>,
    /// Counts what has been drawn, and says how much of that the front has.
    changes: Cell<u64>,
    copied: Cell<u64>,
    is_due_to_be_cleared: Cell<bool>,
    /// The front has a frame that script can no longer see, since it was not to be preserved.
    is_front_past: Cell<bool>,
}

struct Parts {
    back: Resource,
    /// The same, but upright and premultiplied.
    front: Rc<Texture>,
    multisampled: Option<Resource>,
    depth_stencil: Option<Resource>,
}

impl Parts {
    fn new(gpu: &Arc<Gpu>, attributes: WebGlAttributes, wanted: PixelSize) -> Self {
        let [width, height] =
            [wanted.width, wanted.height].map(|side| side.clamp(1, gpu.max_webgl_side()));
        let shrink =
            (MAX_AREA as f64 / PixelSize::new(width, height).area() as f64).sqrt().min(1.0);
        let [width, height] = [width, height].map(|side| (f64::from(side) * shrink) as u32);
        let (size, is_multisampled) = (PixelSize::new(width, height), attributes.antialias);

        // All of them are cleared before their first use.
        let create = |format, is_multisampled| {
            let shape = ImageShape {
                is_multisampled,
                is_overwritten: true,
                ..ImageShape::plane(size, format)
            };
            gpu.create_images(shape).swap_remove(0)
        };
        let has_depth_stencil = attributes.depth || attributes.stencil;
        Self {
            back: create(attributes.color_format(), false),
            front: gpu.create_texture(size),
            multisampled: is_multisampled.then(|| create(attributes.color_format(), true)),
            depth_stencil: has_depth_stencil.then(|| create(DEPTH_FORMAT, is_multisampled)),
        }
    }
}

impl DrawingBuffer {
    /// One for a canvas of `size`.
    pub fn new(gpu: &Arc<Gpu>, attributes: WebGlAttributes, size: PixelSize) -> Self {
        gpu.note_webgl_context();
        Self {
            gpu: gpu.clone(),
            attributes,
            parts: Parts::new(gpu, attributes, size).into(),
            wanted: Cell::new(size),
            is_lost: Cell::new(false),
            last_flush: Cell::new(0),
            changes: Cell::new(1),
            copied: Cell::new(0),
            is_due_to_be_cleared: Cell::new(true),
            is_front_past: Cell::new(false),
        }
    }

    /// What its textures and attachments take on the GPU.
    pub fn bytes(&self) -> usize {
        let Parts { multisampled, depth_stencil, .. } = &*self.parts.borrow();
        2 * self.size().bytes()
            + multisampled.iter().chain(depth_stencil).map(Resource::bytes).sum::<usize>()
    }

    /// The size that it really has.
    pub fn size(&self) -> PixelSize {
        self.parts.borrow().front.size()
    }

    /// Unlike a 2D canvas, it keeps its pixels if it is given the size that it has.
    pub(crate) fn resize(&self, size: PixelSize) {
        if self.wanted.replace(size) != size {
            self.remake();
        }
    }

    /// Shrinks it to one pixel while its context is lost.
    pub fn set_lost(&self, is_lost: bool) {
        self.is_lost.set(is_lost);
        self.remake();
    }

    fn remake(&self) {
        let size = if self.is_lost.get() { PixelSize::new(1, 1) } else { self.wanted.get() };
        self.parts.replace(Parts::new(&self.gpu, self.attributes, size));
        self.clear();
    }

    /// Even if it was to be preserved.
    pub(crate) fn clear(&self) {
        self.is_due_to_be_cleared.set(true);
        self.note_change();
    }

    /// Notes that it has been drawn into.
    pub fn note_change(&self) {
        self.changes.update(|count| count + 1);
        self.is_front_past.set(false);
    }

    pub(crate) fn changes(&self) -> u64 {
        self.changes.get()
    }

    /// What to draw into. It is cleared first, if that is due.
    pub fn target(&self) -> Target {
        let Parts { back, multisampled, depth_stencil, .. } = &*self.parts.borrow();
        let whole = |image: &Resource, format| Attachment { image: image.id(), layer: 0, format };
        let mut colors = [None; MAX_COLORS];
        colors[0] =
            Some(whole(multisampled.as_ref().unwrap_or(back), self.attributes.color_format()));
        let target = Target {
            size: self.size(),
            colors,
            depth_stencil: depth_stencil.as_ref().map(|image| whole(image, DEPTH_FORMAT)),
            is_multisampled: multisampled.is_some(),
            resolve: multisampled.as_ref().map(|_| back.id()),
        };
        if self.is_due_to_be_cleared.take() {
            self.gpu.queue_webgl(GlCommand::Clear(Box::new(Clear {
                target,
                scissor: target.size.bounds(),
                color: Some(([0.0; 4], [true; 4])),
                depth: target.depth_stencil.and(Some(1.0)),
                stencil: target.depth_stencil.and(Some((0, u8::MAX))),
            })));
        }
        target
    }

    /// Its colours, with their samples averaged.
    fn colors(&self) -> Attachment {
        self.target();
        Attachment {
            image: self.parts.borrow().back.id(),
            layer: 0,
            format: self.attributes.color_format(),
        }
    }

    /// Starts reading all of its colours, from the bottom row up.
    pub fn read(&self) -> Strips<'_> {
        let (from, rect) = (self.colors(), self.size().bounds());
        self.gpu.read_image(Read { from, rect, layout: PixelLayout::RGBA8 })
    }

    /// The texture that the page shows. [`update_front`](Self::update_front) gives it its pixels.
    pub(crate) fn front(&self) -> Rc<Texture> {
        self.parts.borrow().front.clone()
    }

    pub(crate) fn update_front(&self) {
        if self.copied.replace(self.changes.get()) != self.changes.get() {
            self.copy_upright(&self.front(), true);
        }
    }

    /// Whether the page said that its colours are not premultiplied.
    pub fn is_straight(&self) -> bool {
        self.attributes.alpha && !self.attributes.premultiplied_alpha
    }

    /// What script gets when it draws, uploads or saves the canvas. Only a buffer that
    /// [is straight](Self::is_straight) heeds `premultiplied`.
    pub fn snapshot(&self, premultiplied: bool) -> Rc<Texture> {
        if !self.is_front_past.get() && (premultiplied || !self.is_straight()) {
            self.update_front();
            return self.front();
        }
        let copy = self.gpu.create_texture(self.size());
        self.copy_upright(&copy, premultiplied);
        copy
    }

    fn copy_upright(&self, to: &Texture, premultiplied: bool) {
        let (from, size) = (BlitEnd::Image(self.colors()), self.size());
        let copy = Blit::copy(from, [0, 0], BlitEnd::Canvas(to.id()), size.bounds());
        let multiplies = premultiplied && self.is_straight();
        let alpha = if multiplies { AlphaChange::Multiply } else { AlphaChange::Keep };
        self.gpu.queue(&Command::WebGl(Blit { alpha, ..copy.flipped(size.height) }.into()));
    }

    /// It is about to be composited.
    pub(crate) fn present(&self) {
        self.update_front();
        self.end_frame();
    }

    /// Unless the page asked to keep it, it now starts afresh.
    pub fn end_frame(&self) {
        if !self.attributes.preserve_drawing_buffer && !self.is_front_past.replace(true) {
            self.is_due_to_be_cleared.set(true);
        }
    }
}
