//! Images: how they are made, filled, drawn into, sampled, copied and read.
//!
//! An *image* is a renderbuffer, or one level of one face of a texture. GL lets each be replaced by
//! itself, so each has its own id. Those of 3D and array textures have several layers.

use std::ops::Range;

use browserlab_raster::{PixelRect, PixelSize};
use serde::{Deserialize, Serialize};

use super::{
    Encoding, Format, GlCommand, ObjectId, PixelLayout, SAMPLES, SampleType, Sampling, TextureKind,
};
use crate::gpu::TextureId;

/// The most colour attachments that a framebuffer has.
pub const MAX_COLORS: usize = 8;

/// What not every adapter can do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capabilities {
    /// Draw into colours that are 16-bit floats.
    pub renders_float16: bool,
    /// Draw into those that are 32-bit floats.
    pub renders_float32: bool,
    /// Mix such texels.
    pub filters_float32: bool,
    /// Blend into them.
    pub blends_float32: bool,
    /// Filter anisotropically.
    pub has_anisotropy: bool,
    /// The most texels along any side of a 3D texture.
    pub max_volume_side: u32,
    /// The most layers of an array texture.
    pub max_layers: u32,
}

impl Capabilities {
    /// Whether the GPU can draw into an image of this `format`. WebGL may still forbid it.
    pub fn can_draw_into(self, format: Format) -> bool {
        match format.encoding() {
            Encoding::Snorm => false,
            Encoding::Float if format.is_float32() => self.renders_float32,
            Encoding::Float if format.is_color() => self.renders_float16,
            _ => true,
        }
    }
}

/// Work on images, other than drawing.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum ImageCommand {
    /// Make images that are black, with depths of 1. The ids are for all the levels of the first
    /// face, then for those of the next.
    Create(ImageShape, Vec<ObjectId>),
    /// Replace a box of an image.
    Write(Write, PixelSource),
    /// Copy pixels from one image to another.
    Blit(Blit),
    /// Begin to copy pixels into a buffer. Nothing waits for that until the buffer is used.
    ReadToBuffer(Read, ObjectId, Rows),
}

/// The width, the height and the layers of an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    /// Of each layer.
    pub size: PixelSize,
    /// One, unless it belongs to a 3D or an array texture.
    pub layers: u32,
}

impl Extent {
    /// With one layer.
    pub fn flat(size: PixelSize) -> Self {
        Self { size, layers: 1 }
    }

    /// How many texels it has.
    pub fn texels(self) -> u64 {
        self.size.area().saturating_mul(self.layers.into())
    }

    /// That of the mipmap so many `levels` further down. An array keeps all its layers.
    pub fn shrunk(self, levels: u32, kind: TextureKind) -> Self {
        let shrink = |side: u32| side.checked_shr(levels).unwrap_or(0).max(1);
        Self {
            size: PixelSize::new(shrink(self.size.width), shrink(self.size.height)),
            layers: if kind == TextureKind::Volume { shrink(self.layers) } else { self.layers },
        }
    }

    /// How many levels there are from this one to that of one texel.
    pub fn levels(self, kind: TextureKind) -> u32 {
        let depth = if kind == TextureKind::Volume { self.layers } else { 1 };
        self.size.width.max(self.size.height).max(depth).max(1).ilog2() + 1
    }
}

/// Images that share one allocation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ImageShape {
    /// One face of a cube by itself is a plane.
    pub kind: TextureKind,
    /// Of the first level.
    pub extent: Extent,
    /// How many each face has.
    pub levels: u32,
    /// Of all of them.
    pub format: Format,
    /// Whether a pixel has [`SAMPLES`].
    pub is_multisampled: bool,
    /// Whether all of it is about to be written, so that it need not be made black.
    pub is_overwritten: bool,
}

impl ImageShape {
    /// One flat image.
    pub fn plane(size: PixelSize, format: Format) -> Self {
        let (kind, extent) = (TextureKind::Plane, Extent::flat(size));
        Self { kind, extent, levels: 1, format, is_multisampled: false, is_overwritten: false }
    }

    /// About what all of them take.
    pub fn bytes(&self) -> u64 {
        self.image_bytes().sum()
    }

    /// About what each takes, in the order of their ids.
    pub fn image_bytes(&self) -> impl Iterator<Item = u64> {
        let samples = if self.is_multisampled { SAMPLES } else { 1 };
        let texel = self.format.stored().bytes() as u64 * u64::from(samples);
        let levels = (0..self.kind.faces()).flat_map(|_| 0..self.levels);
        levels.map(move |level| self.extent.shrunk(level, self.kind).texels() * texel)
    }
}

/// One layer of an image, as a framebuffer has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// Of which.
    pub image: ObjectId,
    /// Counted from 0.
    pub layer: u32,
    /// The image's.
    pub format: Format,
}

/// What is drawn into. It has at least one attachment.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Of every attachment.
    pub size: PixelSize,
    /// For each output of the fragment shader.
    pub colors: [Option<Attachment>; MAX_COLORS],
    /// Depths, a stencil, or both.
    pub depth_stencil: Option<Attachment>,
    /// Whether all of those have [`SAMPLES`] for each pixel.
    pub is_multisampled: bool,
    /// The image into which the first colours' samples are averaged after every pass.
    pub resolve: Option<ObjectId>,
}

impl Target {
    /// Whether it has no attachment, and so cannot be drawn into.
    pub fn is_empty(&self) -> bool {
        self.depth_stencil.is_none() && self.colors.iter().all(Option::is_none)
    }

    /// With only the colours whose index `is_kept`.
    pub fn with_colors(self, is_kept: impl Fn(usize) -> bool) -> Self {
        let colors = std::array::from_fn(|index| self.colors[index].filter(|_| is_kept(index)));
        Self { colors, resolve: self.resolve.filter(|_| is_kept(0)), ..self }
    }
}

/// Sets pixels to constants.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Clear {
    /// Of what.
    pub target: Target,
    /// Which pixels.
    pub scissor: PixelRect,
    /// For all the target's colours, with the channels to set. An `f64` holds any 32-bit integer.
    pub color: Option<([f64; 4], [bool; 4])>,
    /// From 0 to 1.
    pub depth: Option<f32>,
    /// With the bits to set.
    pub stencil: Option<(u8, u8)>,
}

/// What one sampler of a program reads.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BoundTexture {
    /// The shape that the shader expects.
    pub kind: TextureKind,
    /// The numbers that it expects.
    pub sample_type: SampleType,
    /// All the levels of the first face, then of the next. With none, it reads as black.
    pub images: Vec<ObjectId>,
    /// How it is read.
    pub sampling: Sampling,
}

/// Where rows of pixels lie among bytes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    /// The bytes before the first pixel.
    pub offset: usize,
    /// The bytes from one row to the next.
    pub stride: usize,
    /// The bytes from one layer to the next.
    pub layer_stride: usize,
}

impl Rows {
    /// Those of `size` pixels in this `layout`, with no padding.
    pub fn packed(size: PixelSize, layout: PixelLayout) -> Self {
        let stride = size.width as usize * layout.bytes();
        Self { offset: 0, stride, layer_stride: stride * size.height as usize }
    }

    /// Where one of them starts.
    pub fn start(self, layer: u32, row: u32) -> usize {
        let before = self.layer_stride.saturating_mul(layer as usize);
        self.offset.saturating_add(before).saturating_add(self.stride.saturating_mul(row as usize))
    }
}

/// Pixels on their way into an image. The GPU process converts them, so that script need not wait.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Write {
    /// Into which.
    pub image: ObjectId,
    /// The part of each layer.
    pub rect: PixelRect,
    /// Which layers.
    pub layers: Range<u32>,
    /// The form that the pixels have.
    pub layout: PixelLayout,
    /// The form that the page named. An image element's RGBA loses what that cannot hold.
    pub named: PixelLayout,
    /// Whether the colours are first multiplied by alpha.
    pub premultiplies: bool,
}

/// Where the pixels of a [`Write`] are.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PixelSource {
    /// In the command, in rows without padding.
    Inline(#[serde(with = "serde_bytes")] Vec<u8>),
    /// In shared memory, likewise.
    Shared(Range<usize>),
    /// In a pixel unpack buffer.
    Buffer(ObjectId, Rows),
}

/// Pixels on their way out of an image.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Read {
    /// Out of which.
    pub from: Attachment,
    /// Which of them.
    pub rect: PixelRect,
    /// The form that the page wants.
    pub layout: PixelLayout,
}

impl Read {
    /// What the pixels take, in rows without padding.
    pub fn bytes(&self) -> usize {
        self.rect.size.area() as usize * self.layout.bytes()
    }
}

/// One end of a [`Blit`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum BlitEnd {
    /// The pixels of a canvas.
    Canvas(TextureId),
    /// Those of a texture, a renderbuffer or a drawing buffer.
    Image(Attachment),
}

/// For `blitFramebuffer`, `copyTexImage2D`, mipmaps, uploads from a canvas, and showing a drawing buffer.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Blit {
    /// What to read. Its samples are averaged, if it has several.
    pub from: BlitEnd,
    /// What to write.
    pub to: BlitEnd,
    /// The pixels of that to replace.
    pub area: PixelRect,
    /// For x and for y, the scale and then the offset that turn a place in `to` into one in `from`.
    pub mapping: [[f32; 2]; 2],
    /// What is copied.
    pub aspect: Aspect,
    /// Whether texels are mixed. So are the layers of a 3D texture, for its mipmaps.
    pub is_linear: bool,
    /// What happens to the colours first.
    pub alpha: AlphaChange,
}

impl Blit {
    /// Copies colours as they are. The first pixel of `area` gets that at `origin`.
    pub fn copy(from: BlitEnd, origin: [u32; 2], to: BlitEnd, area: PixelRect) -> Self {
        let axis = |from: u32, to: u32| [1.0, from as f32 - to as f32];
        let mapping = [axis(origin[0], area.x), axis(origin[1], area.y)];
        let (aspect, alpha) = (Aspect::Color, AlphaChange::Keep);
        Self { from, to, area, mapping, aspect, is_linear: false, alpha }
    }

    /// As if its source, which has this `height`, were upside down.
    pub fn flipped(self, height: u32) -> Self {
        let [x, [scale, offset]] = self.mapping;
        Self { mapping: [x, [-scale, height as f32 - offset]], ..self }
    }
}

impl From<Blit> for GlCommand {
    fn from(blit: Blit) -> Self {
        Self::Image(ImageCommand::Blit(blit))
    }
}

/// One part of an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Aspect {
    /// Its colours.
    Color,
    /// Its depths.
    Depth,
    /// Its stencil.
    Stencil,
}

/// A change between straight and premultiplied alpha.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum AlphaChange {
    /// None.
    Keep,
    /// To premultiplied.
    Multiply,
    /// To straight.
    Divide,
}
