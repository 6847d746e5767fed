//! What a context draws into when no framebuffer is bound, and the copy of it that the page shows.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use boa_engine::{Context, JsObject, JsResult};
use browserlab_gc::Handle;
use browserlab_protocol::gpu::webgl::{
    AlphaChange, Attachment, Blit, Clear, Format, GlCommand, Target,
};
use browserlab_raster::PixelSize;

use crate::canvas::{Gpu, Resource, Texture};
use crate::webidl::{Dictionary, Namespace, type_error};
use crate::{heap, memory};

/// Chromium's limit too. A larger canvas gets a smaller drawing buffer.
const MAX_AREA: u64 = 5760 * 5760;
const POWER_PREFERENCES: [&str; 3] = ["default", "low-power", "high-performance"];

#[derive(Clone, Copy)]
pub(super) struct Attributes {
    pub(super) alpha: bool,
    pub(super) antialias: bool,
    pub(super) depth: bool,
    pub(super) fail_if_major_performance_caveat: bool,
    power_preference: &'static str,
    premultiplied_alpha: bool,
    pub(super) preserve_drawing_buffer: bool,
    pub(super) stencil: bool,
}

impl Attributes {
    pub(super) fn read(options: &Dictionary, context: &mut Context) -> JsResult<Self> {
        let power = options.get("powerPreference", context)?.unwrap_or(String::from("default"));
        let power_preference = POWER_PREFERENCES.into_iter().find(|known| *known == power);
        let mut flag = |key, default| JsResult::Ok(options.get(key, context)?.unwrap_or(default));
        Ok(Self {
            alpha: flag("alpha", true)?,
            antialias: flag("antialias", true)?,
            depth: flag("depth", true)?,
            fail_if_major_performance_caveat: flag("failIfMajorPerformanceCaveat", false)?,
            power_preference: power_preference
                .ok_or_else(|| type_error(format!("'{power}' is no powerPreference")))?,
            premultiplied_alpha: flag("premultipliedAlpha", true)?,
            preserve_drawing_buffer: flag("preserveDrawingBuffer", false)?,
            stencil: flag("stencil", false)?,
        })
    }

    pub(super) fn to_object(self, context: &mut Context) -> JsObject {
        Namespace::new(context)
            .replaceable("alpha", self.alpha)
            .replaceable("antialias", self.antialias)
            .replaceable("depth", self.depth)
            .replaceable("desynchronized", false)
            .replaceable("failIfMajorPerformanceCaveat", self.fail_if_major_performance_caveat)
            .replaceable("powerPreference", crate::webidl::string(self.power_preference))
            .replaceable("premultipliedAlpha", self.premultiplied_alpha)
            .replaceable("preserveDrawingBuffer", self.preserve_drawing_buffer)
            .replaceable("stencil", self.stencil)
            .build()
    }
}

/// A framebuffer that can be drawn into and read.
#[derive(Clone)]
pub(super) struct Surface {
    pub(super) target: Target,
    pub(super) color: Rc<Texture>,
    pub(super) format: Format,
    pub(super) has_depth: bool,
    pub(super) has_stencil: bool,
}

pub(crate) struct DrawingBuffer {
    pub(super) gpu: &'static Gpu,
    pub(super) attributes: Attributes,
    parts: RefCell<Parts>,
    /// The canvas's size, which may be beyond the limits.
    wanted: Cell<PixelSize>,
    /// A lost context has no use for the memory.
    is_lost: Cell<bool>,
    /// Its context's cell in the heap, which stands for that memory.
    cell: Handle,
    pub(super) last_flush: Cell<u64>,
    /// Counts what has been drawn, and says how much of that the front has.
    changes: Cell<u64>,
    copied: Cell<u64>,
    is_due_to_be_cleared: Cell<bool>,
    /// The front has a frame that script can no longer see, since it was not to be preserved.
    is_front_past: Cell<bool>,
}

struct Parts {
    back: Rc<Texture>,
    /// The same, but upright and premultiplied.
    front: Rc<Texture>,
    multisampled: Option<Resource>,
    depth_stencil: Option<Resource>,
}

impl Parts {
    fn new(gpu: &'static Gpu, attributes: Attributes, wanted: PixelSize) -> Self {
        let [width, height] =
            [wanted.width, wanted.height].map(|side| side.clamp(1, gpu.max_webgl_side()));
        let shrink =
            (MAX_AREA as f64 / PixelSize::new(width, height).area() as f64).sqrt().min(1.0);
        let [width, height] = [width, height].map(|side| (f64::from(side) * shrink) as u32);
        let (size, is_multisampled) = (PixelSize::new(width, height), attributes.antialias);
        memory::make_room(size.bytes());
        let has_depth_stencil = attributes.depth || attributes.stencil;
        Self {
            back: gpu.create_texture(size),
            front: gpu.create_texture(size),
            multisampled: is_multisampled
                .then(|| gpu.create_attachment(size, Attachment::MultisampledColor)),
            depth_stencil: has_depth_stencil
                .then(|| gpu.create_attachment(size, Attachment::DepthStencil { is_multisampled })),
        }
    }
}

impl DrawingBuffer {
    pub(super) fn new(
        gpu: &'static Gpu,
        attributes: Attributes,
        size: PixelSize,
        cell: Handle,
    ) -> Self {
        let buffer = Self {
            gpu,
            attributes,
            parts: Parts::new(gpu, attributes, size).into(),
            wanted: Cell::new(size),
            is_lost: Cell::new(false),
            cell,
            last_flush: Cell::new(0),
            changes: Cell::new(1),
            copied: Cell::new(0),
            is_due_to_be_cleared: Cell::new(true),
            is_front_past: Cell::new(false),
        };
        heap::set_external_bytes(cell, buffer.bytes());
        buffer
    }

    /// What its textures and attachments take on the GPU.
    pub(super) fn bytes(&self) -> usize {
        let Parts { multisampled, depth_stencil, .. } = &*self.parts.borrow();
        2 * self.size().bytes()
            + multisampled.iter().chain(depth_stencil).map(Resource::bytes).sum::<usize>()
    }

    pub(super) fn size(&self) -> PixelSize {
        self.parts.borrow().back.size()
    }

    /// Unlike a 2D canvas, it keeps its pixels if it is given the size that it has.
    pub(crate) fn resize(&self, size: PixelSize) {
        if self.wanted.replace(size) != size {
            self.remake();
        }
    }

    pub(super) fn set_lost(&self, is_lost: bool) {
        self.is_lost.set(is_lost);
        self.remake();
    }

    fn remake(&self) {
        let size = if self.is_lost.get() { PixelSize::new(1, 1) } else { self.wanted.get() };
        self.parts.replace(Parts::new(self.gpu, self.attributes, size));
        // MODEL: a lost context counts in full until it is collected, which gives the evictions that
        // Chromium 156 has at 256 px.
        if !self.is_lost.get() {
            heap::set_external_bytes(self.cell, self.bytes());
        }
        self.clear();
    }

    /// Even if it was to be preserved.
    pub(crate) fn clear(&self) {
        self.is_due_to_be_cleared.set(true);
        self.note_change();
    }

    pub(super) fn note_change(&self) {
        self.changes.update(|count| count + 1);
        self.is_front_past.set(false);
    }

    pub(crate) fn changes(&self) -> u64 {
        self.changes.get()
    }

    /// Clears it first, if that is due.
    pub(super) fn surface(&self) -> Surface {
        let Parts { back, multisampled, depth_stencil, .. } = &*self.parts.borrow();
        let [multisampled, depth_stencil] =
            [multisampled, depth_stencil].map(|part| part.as_ref().map(Resource::id));
        let (target, attributes) =
            (Target { color: back.id(), multisampled, depth_stencil }, self.attributes);
        if self.is_due_to_be_cleared.take() {
            self.gpu.queue_webgl(GlCommand::Clear(Clear {
                target,
                scissor: back.size().bounds(),
                color: Some(([0.0, 0.0, 0.0, f32::from(!attributes.alpha)], [true; 4])),
                depth: depth_stencil.and(Some(1.0)),
                stencil: depth_stencil.and(Some((0, u8::MAX))),
            }));
        }
        let format = if attributes.alpha { Format::Rgba } else { Format::Rgb };
        Surface {
            target,
            color: back.clone(),
            format,
            has_depth: attributes.depth,
            has_stencil: attributes.stencil,
        }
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
    pub(crate) fn is_straight(&self) -> bool {
        self.attributes.alpha && !self.attributes.premultiplied_alpha
    }

    /// What script gets when it draws, uploads or saves the canvas. Only a buffer that
    /// [is straight](Self::is_straight) heeds `premultiplied`.
    pub(crate) fn snapshot(&self, premultiplied: bool) -> Rc<Texture> {
        if !self.is_front_past.get() && (premultiplied || !self.is_straight()) {
            self.update_front();
            return self.front();
        }
        let copy = self.gpu.create_texture(self.size());
        self.copy_upright(&copy, premultiplied);
        copy
    }

    fn copy_upright(&self, to: &Texture, premultiplied: bool) {
        let (back, whole) = (self.surface(), self.size().bounds());
        let multiplies = premultiplied && self.is_straight();
        self.gpu.queue_unflushed(GlCommand::Blit(Blit {
            from: (back.color.id(), whole),
            to: (to.id(), whole),
            flips: true,
            alpha: if multiplies { AlphaChange::Multiply } else { AlphaChange::Keep },
            format: back.format,
        }));
    }

    /// It is about to be composited.
    pub(crate) fn present(&self) {
        self.update_front();
        self.end_frame();
    }

    /// Unless the page asked to keep it, it now starts afresh.
    pub(super) fn end_frame(&self) {
        if !self.attributes.preserve_drawing_buffer && !self.is_front_past.replace(true) {
            self.is_due_to_be_cleared.set(true);
        }
    }
}
