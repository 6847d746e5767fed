//! A canvas's pixels, with the drawing that has been recorded but not played.

use std::rc::Rc;

use browserlab_raster::{
    BYTES_PER_PIXEL, Bitmap, Clip, Color, DisplayList, DrawOp, ImageKey, Paint, PixelRect,
    PixelSize, Shape, play, premultiply,
};
use browserlab_trace::events;
use kurbo::Affine;
use rustc_hash::FxHashMap;

use super::gpu::Gpu;
use super::pixels::{HeldBitmap, Pixels};
use super::policy;
use super::readback::Request;
use super::scaling::Mipmaps;
use super::state::ClipPath;
use crate::images::{Form, Image};
use crate::memory;
use crate::page::page;
use crate::rendering;
use crate::webgl::DrawingBuffer;

/// A recording is played when it grows past either of these, even if nothing needs its pixels.
const MAX_RECORDED_BYTES: usize = 1 << 20;
const MAX_RECORDED_IMAGES: usize = 64;
/// Its images stay in memory until then, even if their cache has let them go.
const MAX_RECORDED_IMAGE_BYTES: usize = 128 << 20;

/// The options of `getContext`.
#[derive(Clone, Copy)]
pub(super) struct Attributes {
    pub(super) alpha: bool,
    pub(super) will_read_frequently: Option<bool>,
    pub(super) desynchronized: bool,
}

#[derive(Default)]
struct Recording {
    list: DisplayList,
    /// The index of each clip in the list. Holding it keeps another from taking its address.
    clips: FxHashMap<*const ClipPath, (usize, Rc<ClipPath>)>,
    /// What the list draws. They are in the same place as the surface's own pixels.
    images: Vec<Pixels>,
    image_bytes: usize,
    bytes: usize,
}

impl Recording {
    /// Adds what the list does not have yet of `clip` and those before it.
    fn index_of(&mut self, clip: &Rc<ClipPath>) -> Option<usize> {
        let known =
            |clip: &Rc<ClipPath>| self.clips.get(&Rc::as_ptr(clip)).map(|(index, _)| *index);
        let chain = std::iter::successors(Some(clip), |clip| clip.parent.as_ref());
        let new = Vec::from_iter(chain.clone().take_while(|clip| known(clip).is_none()));
        let mut parent = chain.skip(new.len()).find_map(known);
        for clip in new.into_iter().rev() {
            let index = self.list.clips.len();
            self.bytes += size_of::<Clip>() + clip.shape.bytes();
            self.list.clips.push(Clip { shape: clip.shape.clone(), parent: parent.replace(index) });
            self.clips.insert(Rc::as_ptr(clip), (index, clip.clone()));
        }
        parent
    }
}

pub(super) struct Surface {
    size: PixelSize,
    attributes: Attributes,
    /// Made on first use, when the size has settled.
    pixels: Option<Pixels>,
    recording: Recording,
    /// Its version counts up with every change, which is how frames learn of them.
    key: ImageKey,
    pub(super) mipmaps: Mipmaps,
    gpu_reads: u32,
    /// Once a canvas has been moved to software it stays there, even through a resize.
    moved_because: Option<String>,
    /// Why its pixels were made where they were.
    placed_because: String,
    /// What a WebGL canvas has in place of a recording.
    pub(super) drawing_buffer: Option<Rc<DrawingBuffer>>,
}

impl Surface {
    pub(super) fn new(size: PixelSize, attributes: Attributes) -> Self {
        Self {
            size,
            attributes,
            pixels: None,
            recording: Recording::default(),
            key: ImageKey { id: rendering::new_image_id(), version: 0 },
            mipmaps: Mipmaps::default(),
            gpu_reads: 0,
            moved_because: None,
            placed_because: String::new(),
            drawing_buffer: None,
        }
    }

    pub(super) fn of_webgl(size: PixelSize, buffer: Rc<DrawingBuffer>) -> Self {
        Self {
            placed_because: "WebGL always draws on the GPU".into(),
            drawing_buffer: Some(buffer),
            ..Self::new(
                size,
                Attributes { alpha: true, will_read_frequently: None, desynchronized: false },
            )
        }
    }

    pub(super) fn size(&self) -> PixelSize {
        self.size
    }

    pub(super) fn attributes(&self) -> Attributes {
        self.attributes
    }

    pub(super) fn key(&self) -> ImageKey {
        let drawn = self.drawing_buffer.as_ref().map_or(0, |buffer| buffer.changes());
        ImageKey { version: self.key.version + drawn, ..self.key }
    }

    /// Its pixels as of the last flush, if anything has made it need them.
    pub(super) fn existing_pixels(&self) -> Option<Pixels> {
        let front = self.drawing_buffer.as_ref().map(|buffer| Pixels::Texture(buffer.front()));
        front.or_else(|| self.pixels.clone())
    }

    /// Why its pixels are where they are.
    pub(super) fn reason(&self) -> &str {
        self.moved_because.as_ref().unwrap_or(&self.placed_because)
    }

    pub(super) fn has_recording(&self) -> bool {
        !self.recording.list.ops.is_empty()
    }

    pub(super) fn reset(&mut self, size: PixelSize) {
        (self.size, self.pixels, self.recording) = (size, None, Recording::default());
        if let Some(buffer) = &self.drawing_buffer {
            buffer.resize(size);
        }
    }

    /// Starts afresh at the size that it has.
    pub(super) fn clear(&mut self) {
        self.reset(self.size);
        self.drawing_buffer.iter().for_each(|buffer| buffer.clear());
    }

    /// Its pixels as of the last flush, or `None` if it is empty or beyond the size limits.
    pub(super) fn pixels(&mut self) -> Option<&Pixels> {
        let is_lost = matches!(&self.pixels, Some(Pixels::Texture(texture)) if texture.is_lost());
        if is_lost {
            self.reset(self.size);
        }
        if self.pixels.is_none() && self.size.is_drawable() {
            self.pixels = Some(self.place());
            self.key.version += 1;
            if !self.attributes.alpha {
                let shape = Shape::Rect(self.size.bounds().into(), Affine::IDENTITY);
                self.record(DrawOp::new(shape, Paint::Color(Color::BLACK)), None);
            }
        }
        self.pixels.as_ref()
    }

    /// Makes the pixels where the policy wants them, if the GPU can have them there.
    fn place(&mut self) -> Pixels {
        memory::make_room(self.size.bytes());
        let hint = self.attributes.will_read_frequently;
        let gpu = match policy::reason_for_software(page().config(), self.size, hint)
            .or(self.moved_because.clone())
        {
            Some(reason) => Err(reason),
            None => Gpu::for_texture("the canvas", self.size)
                .inspect_err(|reason| self.trace_fallback(reason)),
        };
        let (pixels, reason) = match gpu {
            Ok(gpu) => (
                Pixels::Texture(gpu.create_texture(self.size)),
                "no policy keeps it in software".into(),
            ),
            Err(reason) => (Pixels::Bitmap(HeldBitmap::new(Bitmap::new(self.size))), reason),
        };
        let PixelSize { width, height } = self.size;
        events::CanvasCreated { backend: pixels.backend(), reason: &reason, width, height }.mark();
        self.placed_because = reason;
        pixels
    }

    fn trace_fallback(&self, reason: &str) {
        let PixelSize { width, height } = self.size;
        events::CanvasFallback { backend: events::SOFTWARE, reason, width, height }.mark();
    }

    /// Counts a `getImageData` that is beginning. If that sends a GPU canvas to software, the move
    /// is the call's readback, and it then finds the pixels in this process.
    pub(super) fn count_read(&mut self) {
        if let Some(Pixels::Texture(_)) = self.pixels {
            self.gpu_reads = self.gpu_reads.saturating_add(1);
            let config = page().config();
            if let Some(reason) =
                policy::reason_for_fallback(config, self.gpu_reads, self.attributes)
            {
                self.move_to_software(reason);
            }
        }
    }

    fn move_to_software(&mut self, reason: String) {
        let _span = events::MoveToSoftware { bytes: self.size.bytes() }.begin();
        self.trace_fallback(&reason);
        self.pixels = self.snapshot().map(|pixels| Pixels::Bitmap(pixels.to_bitmap()));
        self.moved_because = Some(reason);
        self.key.version += 1;
    }

    pub(super) fn record(&mut self, mut op: DrawOp, clip: Option<&Rc<ClipPath>>) {
        let Some(pixels) = self.pixels() else { return };
        if let (Pixels::Texture(_), Shape::Text(..)) = (pixels, &op.shape) {
            let (path, rule) = op.shape.to_path();
            op.shape = Shape::Fill(path, rule);
        }
        op.clip = clip.and_then(|clip| self.recording.index_of(clip));
        self.recording.bytes += op.bytes();
        self.recording.list.ops.push(op);
        self.key.version += 1;
    }

    /// This makes the indices of adopted images useless.
    pub(super) fn flush_if_full(&mut self) {
        if self.recording.bytes > MAX_RECORDED_BYTES
            || self.recording.images.len() >= MAX_RECORDED_IMAGES
            || self.recording.image_bytes > MAX_RECORDED_IMAGE_BYTES
        {
            self.flush();
        }
    }

    /// Makes `image` available to the next operation, and returns its index.
    pub(super) fn adopt_image(&mut self, image: &Image) -> Option<usize> {
        let pixels = match self.gpu_for_source(image.size()) {
            Some(gpu) => Pixels::Texture(image.texture(|bitmap| bitmap.upload(gpu))?),
            None => Pixels::Bitmap(image.for_canvas(Form::DRAWN, "draw")?),
        };
        self.adopt(pixels)
    }

    /// Brings `source` to where this surface is, and returns its index for the next operation.
    pub(super) fn adopt(&mut self, source: Pixels) -> Option<usize> {
        self.pixels()?;
        let source = match (self.gpu_for_source(source.size()), source) {
            (Some(gpu), Pixels::Bitmap(bitmap)) => Pixels::Texture(bitmap.upload(gpu)),
            (Some(_), texture) => texture,
            (None, source) => Pixels::Bitmap(source.to_bitmap()),
        };
        let Recording { images, image_bytes, .. } = &mut self.recording;
        images.iter().position(|image| image.is_same(&source)).or_else(|| {
            *image_bytes += source.size().bytes();
            images.push(source);
            Some(images.len() - 1)
        })
    }

    /// The GPU, if this surface is on it and can stay there while drawing an image of `size`.
    pub(super) fn gpu_for_source(&mut self, size: PixelSize) -> Option<&'static Gpu> {
        let Pixels::Texture(_) = self.pixels()? else { return None };
        Gpu::for_texture("an image drawn on it", size)
            .map_err(|reason| self.move_to_software(reason))
            .ok()
    }

    /// Its pixels with all drawing so far.
    pub(super) fn snapshot(&mut self) -> Option<Pixels> {
        if let Some(buffer) = &self.drawing_buffer {
            return Some(Pixels::Texture(buffer.snapshot(true)));
        }
        self.pixels()?;
        self.flush();
        self.pixels.clone()
    }

    pub(super) fn flush(&mut self) {
        self.drawing_buffer.iter().for_each(|buffer| buffer.update_front());
        if self.has_recording() {
            self.flush_for_read();
        }
    }

    /// Plays the recording. Unlike `flush`, this shows in the trace even with nothing to play.
    pub(super) fn flush_for_read(&mut self) {
        let _span = events::Flush { bytes: self.recording.bytes }.begin();
        if !self.has_recording() {
            return;
        }
        let Recording { list, images, .. } = std::mem::take(&mut self.recording);
        match &mut self.pixels {
            Some(Pixels::Bitmap(target)) => {
                let held: Vec<_> = images.iter().map(Pixels::to_bitmap).collect();
                let images: Vec<&Bitmap> = held.iter().map(|held| &***held).collect();
                // A canvas that is drawn on itself is shared with `held`, and is copied here.
                let target: &mut HeldBitmap = Rc::make_mut(target);
                play(&list, &images, target);
            }
            Some(Pixels::Texture(target)) => {
                let textures = images.iter().filter_map(|image| match image {
                    Pixels::Texture(texture) => Some(&**texture),
                    Pixels::Bitmap(_) => None,
                });
                target.draw(list, textures);
            }
            None => {}
        }
    }

    /// `putImageData`: replaces `request` with straight-alpha `pixels`, whose rows are `stride` apart.
    pub(super) fn write(&mut self, request: Request, pixels: &[u8], stride: usize) {
        let Some((rect, backend)) =
            request.within(self.size).zip(self.pixels().map(Pixels::backend))
        else {
            return;
        };
        let _span = events::PutImageData { backend, bytes: rect.size.bytes() }.begin();
        self.flush();
        self.key.version += 1;
        let opaque = !self.attributes.alpha;
        let fill = |part: PixelRect, rows: &mut dyn Iterator<Item = &mut [u8]>| {
            let _span = events::Convert { bytes: part.size.bytes() }.begin();
            for (row, from) in rows.zip(pixels[request.offset_of(part, stride)..].chunks(stride)) {
                row.copy_from_slice(&from[..row.len()]);
                if opaque {
                    row.chunks_mut(BYTES_PER_PIXEL).for_each(|pixel| pixel[3] = 255);
                } else {
                    premultiply(row);
                }
            }
        };
        match &mut self.pixels {
            Some(Pixels::Bitmap(target)) => fill(rect, &mut Rc::make_mut(target).rows_mut(rect)),
            Some(Pixels::Texture(target)) => target
                .write(rect, |strip, to| fill(strip, &mut to.chunks_mut(strip.size.row_bytes()))),
            None => {}
        }
    }
}
