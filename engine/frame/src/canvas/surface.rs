//! A canvas's pixels, with the drawing that has been recorded but not played. The standard calls
//! them its *output bitmap*: <https://html.spec.whatwg.org/#output-bitmap>

use std::rc::Rc;
use std::sync::Arc;

use browserlab_document::ImageSource;
use browserlab_raster::{Bitmap, Color, DrawOp, ImageKey, Paint, PixelSize, Shape, play};
use browserlab_trace::events;
use kurbo::Affine;

use super::loan::Lending;
use super::placeholder::Placeholder;
use super::recording::Recording;
use super::scaling::Mipmaps;
use super::{ClipPath, DrawingBuffer, HeldBitmap, Pixels, policy};
use crate::Process;
use crate::gpu::Gpu;
use crate::images::{Form, Image};

/// The options of `getContext("2d")`.
#[derive(Clone, Copy)]
pub struct Attributes {
    /// Whether its pixels can be transparent.
    pub alpha: bool,
    /// The page's hint, if it gave one.
    pub will_read_frequently: Option<bool>,
    /// Whether the page asked for low latency.
    pub desynchronized: bool,
}

impl Default for Attributes {
    fn default() -> Self {
        Self { alpha: true, will_read_frequently: None, desynchronized: false }
    }
}

/// What a canvas has in place of a picture.
pub struct Surface {
    pub(super) process: Arc<Process>,
    /// Whether anything from another origin has been drawn on it, so that script may not read it.
    pub is_tainted: bool,
    size: PixelSize,
    attributes: Attributes,
    /// Made on first use, when the size has settled.
    pub(super) pixels: Option<Pixels>,
    pub(super) recording: Recording,
    /// Its version counts up with every change, which is how frames learn of them.
    pub(super) key: ImageKey,
    pub(super) mipmaps: Mipmaps,
    pub(super) lending: Lending,
    /// How often `getImageData` has found it on the GPU.
    pub(super) gpu_reads: u32,
    /// Once a canvas has been moved to software it stays there, even through a resize.
    moved_because: Option<String>,
    /// Why its pixels were made where they were.
    placed_because: String,
    /// What a WebGL canvas has in place of a recording.
    drawing_buffer: Option<Rc<DrawingBuffer>>,
    /// Whether its pixels are a picture that it was handed, at that picture's size.
    is_given: bool,
    /// Where its pictures come from, if its canvas has handed over its control.
    pub(super) placeholder: Option<Placeholder>,
}

impl Surface {
    /// One for a 2D context.
    pub fn new(process: &Arc<Process>, size: PixelSize, attributes: Attributes) -> Self {
        Self {
            process: process.clone(),
            is_tainted: false,
            size,
            attributes,
            pixels: None,
            recording: Recording::default(),
            key: ImageKey { id: process.new_image_id(), version: 0 },
            mipmaps: Mipmaps::default(),
            lending: Lending::default(),
            gpu_reads: 0,
            moved_because: None,
            placed_because: String::new(),
            drawing_buffer: None,
            is_given: false,
            placeholder: None,
        }
    }

    /// One that shows what a WebGL context draws into `buffer`.
    pub fn of_webgl(process: &Arc<Process>, size: PixelSize, buffer: Rc<DrawingBuffer>) -> Self {
        Self {
            placed_because: "WebGL always draws on the GPU".into(),
            drawing_buffer: Some(buffer),
            ..Self::new(process, size, Attributes::default())
        }
    }

    /// Its width and height.
    pub fn size(&self) -> PixelSize {
        self.size
    }

    /// What it was made with.
    pub fn attributes(&self) -> Attributes {
        self.attributes
    }

    /// What it shows, if it is a WebGL canvas.
    pub fn drawing_buffer(&self) -> Option<&Rc<DrawingBuffer>> {
        self.drawing_buffer.as_ref()
    }

    pub(super) fn key(&self) -> ImageKey {
        let drawn = self.drawing_buffer.as_ref().map_or(0, |buffer| buffer.changes());
        ImageKey { version: self.key.version + drawn, ..self.key }
    }

    /// Its pixels as of the last flush, if anything has made it need them.
    pub(crate) fn existing_pixels(&self) -> Option<Pixels> {
        let front = self.drawing_buffer.as_ref().map(|buffer| Pixels::Texture(buffer.front()));
        front.or_else(|| self.pixels.clone())
    }

    /// What paint draws for it, unless it is blank.
    pub(crate) fn image_source(&self) -> Option<ImageSource> {
        let pixels = self.existing_pixels()?;
        Some(ImageSource {
            key: self.key(),
            size: pixels.size(),
            is_on_gpu: matches!(pixels, Pixels::Texture(_)),
            keeps_ratio: false,
            vector: None,
        })
    }

    /// Why its pixels are where they are.
    pub(crate) fn reason(&self) -> &str {
        self.moved_because.as_ref().unwrap_or(&self.placed_because)
    }

    pub(super) fn has_recording(&self) -> bool {
        !self.recording.list.ops.is_empty()
    }

    /// Whether it shows something other than its pixels do.
    pub(super) fn needs_flush(&self) -> bool {
        self.has_recording() || (self.pixels.is_none() && !self.attributes.alpha)
    }

    /// Drops its pixels and its recording, and takes a new size.
    pub fn reset(&mut self, size: PixelSize) {
        self.key.version += u64::from(self.pixels.is_some());
        (self.size, self.pixels, self.recording) = (size, None, Recording::default());
        (self.is_given, self.lending) = (false, Lending::default());
        if let Some(buffer) = &self.drawing_buffer {
            buffer.resize(size);
        }
    }

    /// Shows `pixels` in place of what it had. `reason` says why they are where they are.
    pub fn replace(&mut self, pixels: Pixels, is_tainted: bool, reason: &str) {
        self.reset(pixels.size());
        (self.pixels, self.is_tainted, self.is_given) = (Some(pixels), is_tainted, true);
        self.key.version += 1;
        // A placeholder may go back to its old key.
        self.mipmaps = Mipmaps::default();
        reason.clone_into(&mut self.placed_because);
    }

    /// Whether a change of its canvas's `width` or `height` leaves it alone.
    pub fn has_own_size(&self) -> bool {
        self.is_given || self.is_placeholder()
    }

    /// The same as [`reset`](Self::reset), but it also clears a drawing buffer that keeps its size.
    pub fn clear(&mut self, size: PixelSize) {
        self.reset(size);
        if let Some(buffer) = &self.drawing_buffer {
            buffer.clear();
        }
    }

    /// Its pixels as of the last flush, or `None` if it is empty or beyond the size limits.
    pub fn pixels(&mut self) -> Option<&Pixels> {
        if matches!(&self.pixels, Some(Pixels::Texture(texture)) if texture.gpu.is_lost()) {
            self.reset(self.size);
        }
        if self.pixels.is_none() && self.size.is_drawable() {
            self.create_pixels();
        }
        self.pixels.as_ref()
    }

    /// Makes the pixels where the policy wants them, if the GPU can have them there.
    fn create_pixels(&mut self) {
        let (pixels, reason) = match self.choose_gpu() {
            Ok(gpu) => {
                let texture = gpu.create_texture(self.size);
                (Pixels::Texture(texture), "no policy keeps it in software".into())
            }
            Err(reason) => (Pixels::Bitmap(HeldBitmap::new(Bitmap::new(self.size))), reason),
        };
        let PixelSize { width, height } = self.size;
        events::CanvasCreated { backend: pixels.backend(), reason: &reason, width, height }.mark();
        (self.pixels, self.placed_because) = (Some(pixels), reason);
        self.key.version += 1;

        if !self.attributes.alpha {
            let all = Shape::Rect(self.size.bounds().into(), Affine::IDENTITY);
            self.record(DrawOp::new(all, Paint::Color(Color::BLACK)), None);
        }
    }

    /// The GPU that its pixels are to be on, or why they stay in software.
    fn choose_gpu(&self) -> Result<Arc<Gpu>, String> {
        let by_policy =
            policy::reason_for_software(self.process.config(), self.size, self.attributes);
        if let Some(reason) = by_policy.or(self.moved_because.clone()) {
            return Err(reason);
        }
        let gpu = self.process.gpu_for_texture("the canvas", self.size);
        gpu.inspect_err(|reason| self.trace_fallback(reason))
    }

    fn trace_fallback(&self, reason: &str) {
        let PixelSize { width, height } = self.size;
        events::CanvasFallback { backend: events::SOFTWARE, reason, width, height }.mark();
    }

    /// Reads its texture back, and draws in software from now on.
    pub(super) fn move_to_software(&mut self, reason: String) {
        let _span = events::MoveToSoftware { bytes: self.size.bytes() }.begin();
        self.trace_fallback(&reason);
        self.pixels = self.snapshot().map(|pixels| Pixels::Bitmap(pixels.to_bitmap()));
        self.moved_because = Some(reason);
        self.key.version += 1;
    }

    /// Adds `op` to the recording.
    pub fn record(&mut self, mut op: DrawOp, clip: Option<&Rc<ClipPath>>) {
        let Some(pixels) = self.pixels() else { return };
        if let Pixels::Texture(_) = pixels {
            self.recording.glyphs.replace_text(&mut op, self.size);
        }
        self.recording.push(op, clip);
        self.key.version += 1;
    }

    /// Makes `image` available to the next operation, and returns its index.
    pub fn add_image(&mut self, image: &Image) -> Option<usize> {
        let pixels = match self.gpu_for_source(image.size()) {
            Some(gpu) => Pixels::Texture(image.texture(&gpu)?),
            None => Pixels::Bitmap(image.for_canvas(Form::DRAWN, "draw")?),
        };
        self.add_pixels(pixels)
    }

    /// Brings `source` to where this surface is, and returns its index for the next operation.
    pub fn add_pixels(&mut self, source: Pixels) -> Option<usize> {
        self.pixels()?;
        let source = match (self.gpu_for_source(source.size()), source) {
            (Some(gpu), Pixels::Bitmap(bitmap)) => Pixels::Texture(bitmap.upload(&gpu)),
            (Some(_), texture) => texture,
            (None, source) => Pixels::Bitmap(source.to_bitmap()),
        };
        Some(self.recording.add_image(source))
    }

    /// The GPU, if this surface is on it and can stay there while drawing an image of `size`.
    pub fn gpu_for_source(&mut self, size: PixelSize) -> Option<Arc<Gpu>> {
        let Pixels::Texture(_) = self.pixels()? else { return None };
        let gpu = self.process.gpu_for_texture("an image drawn on it", size);
        gpu.map_err(|reason| self.move_to_software(reason)).ok()
    }

    /// Its pixels with all drawing so far.
    pub fn snapshot(&mut self) -> Option<Pixels> {
        if let Some(buffer) = &self.drawing_buffer {
            return Some(Pixels::Texture(buffer.snapshot(true)));
        }
        self.pixels()?;
        self.flush();
        self.pixels.clone()
    }

    /// Flushes a recording that has grown large. That makes the indices of its images useless.
    pub fn flush_if_full(&mut self) {
        if self.recording.is_full() {
            self.flush();
        }
    }

    /// Brings its pixels up to date.
    pub fn flush(&mut self) {
        if let Some(buffer) = &self.drawing_buffer {
            buffer.update_front();
        }
        if self.needs_flush() && self.pixels().is_some() {
            self.play_recording();
        }
    }

    /// Plays it here, or has the GPU process do so. It shows in the trace even if it is empty.
    pub(super) fn play_recording(&mut self) {
        let _span = events::Flush { bytes: self.recording.bytes() }.begin();
        if !self.has_recording() {
            return;
        }
        let Recording { mut list, images, glyphs, .. } = std::mem::take(&mut self.recording);
        list.masks = glyphs.masks;
        self.leave_lent_texture();
        match &mut self.pixels {
            Some(Pixels::Bitmap(target)) => {
                let held: Vec<_> = images.iter().map(Pixels::to_bitmap).collect();
                let images: Vec<&Bitmap> = held.iter().map(|held| held.as_ref().as_ref()).collect();
                // A canvas that is drawn on itself is shared with `held`, and is copied here.
                let target: &mut HeldBitmap = Rc::make_mut(target);
                play(&list, &images, target);
            }
            Some(Pixels::Texture(target)) => {
                let textures = images.iter().filter_map(Pixels::as_texture);
                target.draw(list, textures.map(Rc::as_ref));
            }
            None => {}
        }
    }
}
