//! What a WebGL context asks of the GPU process.
//!
//! The context keeps all of GL's state and checks every call, so these commands are valid, and
//! each says all that it needs. Row 0 of every texture is GL's row 0, at the bottom.

mod geometry;
mod names;
mod state;

use std::ops::Range;

use browserlab_raster::{PixelRect, PixelSize};
use serde::{Deserialize, Serialize};

pub use self::geometry::{ArrayLayout, Conversion, Geometry, Input, NumberKind};
pub use self::names::{
    BlendFactor, BlendOperation, Compare, Component, Face, Filter, Format, IndexType, Mode,
    StencilOperation, TextureKind, Winding, Wrap,
};
pub use self::state::{Blend, Depth, RenderState, Sampling, Stencil, StencilFace};
use super::TextureId;

/// The samples for each pixel of a drawing buffer that is anti-aliased.
pub const SAMPLES: u32 = 4;

/// Names a buffer, a program or an attachment. The client picks it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ObjectId(pub u64);

/// One step of a context's work.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum GlCommand {
    /// Make a buffer of this many zero bytes.
    CreateBuffer(ObjectId, usize),
    /// Replace a buffer's bytes from an offset on.
    WriteBuffer(ObjectId, usize, #[serde(with = "serde_bytes")] Vec<u8>),
    /// Copy a part of one buffer to an offset in another, or in the same.
    CopyBuffer((ObjectId, Range<usize>), (ObjectId, usize)),
    /// Make a program.
    CreateProgram(ObjectId, ProgramCode),
    /// Make something that can be drawn into and not sampled.
    CreateAttachment(ObjectId, PixelSize, Attachment),
    /// Free any of those.
    Delete(ObjectId),
    /// `clear`.
    Clear(Clear),
    /// `drawArrays`, `drawElements`, or their instanced forms.
    Draw(Box<Draw>),
    /// Copy pixels from one texture to another.
    Blit(Blit),
    /// Hand the drawing so far to the GPU.
    Submit,
}

/// A linked program, translated.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramCode {
    /// WGSL, with the entry points `main` and `points`.
    pub vertex: String,
    /// WGSL, with the entry point `main`.
    pub fragment: String,
    /// What it samples, in the order of its bindings.
    pub samplers: Vec<TextureKind>,
}

/// The kinds of attachment.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Attachment {
    /// Colours, with [`SAMPLES`] for each pixel.
    MultisampledColor,
    /// Depths, which begin as 1, and a stencil.
    DepthStencil {
        /// Whether it goes with multisampled colours.
        is_multisampled: bool,
    },
}

/// What is drawn into.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Where the colours end up.
    pub color: TextureId,
    /// Where they are drawn first, if they are anti-aliased.
    pub multisampled: Option<ObjectId>,
    /// Of the same size.
    pub depth_stencil: Option<ObjectId>,
}

/// Sets pixels to constants.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Clear {
    /// Of what.
    pub target: Target,
    /// Which pixels.
    pub scissor: PixelRect,
    /// With the channels to set.
    pub color: Option<([f32; 4], [bool; 4])>,
    /// From 0 to 1.
    pub depth: Option<f32>,
    /// With the bits to set.
    pub stencil: Option<(u8, u8)>,
}

/// One draw call.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Draw {
    /// Into what.
    pub target: Target,
    /// With which shaders.
    pub program: ObjectId,
    /// What is baked into a pipeline.
    pub state: RenderState,
    /// Left, bottom, width and height.
    pub viewport: [f32; 4],
    /// Near and far.
    pub depth_range: [f32; 2],
    /// The pixels that may change.
    pub scissor: PixelRect,
    /// For the constant blend factors.
    pub blend_color: [f32; 4],
    /// What the stencil is compared with.
    pub stencil_reference: u8,
    /// The program's whole block.
    #[serde(with = "serde_bytes")]
    pub uniforms: Vec<u8>,
    /// One for each of its samplers. An incomplete texture is `None`, and reads as black.
    pub textures: Vec<Option<BoundTexture>>,
    /// The vertices.
    pub geometry: Geometry,
    /// The buffer of an occlusion query. Its one byte is set if any sample passes.
    pub query: Option<ObjectId>,
}

/// A complete texture. GL lets each face and level be replaced by itself, so each is a texture.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BoundTexture {
    /// All the levels of the first face, then of the next.
    pub images: Vec<TextureId>,
    /// How it is read.
    pub sampling: Sampling,
}

/// For `copyTexImage2D`, mipmaps, uploads from a canvas, and showing a drawing buffer.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Blit {
    /// What to read.
    pub from: (TextureId, PixelRect),
    /// What to replace. If it is smaller, pixels are averaged.
    pub to: (TextureId, PixelRect),
    /// Whether to turn it upside down.
    pub flips: bool,
    /// What happens to the colours first.
    pub alpha: AlphaChange,
    /// Which channels are kept.
    pub format: Format,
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
