//! What a WebGL context asks of the GPU process.
//!
//! The context keeps all of GL's state and checks every call, so these commands are valid, and
//! each says all that it needs. Row 0 of every texture is GL's row 0, at the bottom.

mod format;
mod geometry;
mod image;
mod names;
mod state;

use std::ops::Range;

use browserlab_raster::PixelRect;
use serde::{Deserialize, Serialize};

pub use self::format::{Encoding, Format, FormatInfo, PixelLayout, SampleType};
pub use self::geometry::{ArrayLayout, Conversion, Geometry, Input, NumberKind};
pub use self::image::{
    AlphaChange, Aspect, Attachment, Blit, BlitEnd, BoundTexture, Capabilities, Clear, Extent,
    ImageCommand, ImageShape, MAX_COLORS, PixelSource, Read, Rows, Target, Write,
};
pub use self::names::{
    BlendFactor, BlendOperation, Channels, Compare, Component, DataType, Face, Filter, IndexType,
    Mode, StencilOperation, TextureKind, Winding, Wrap,
};
pub use self::state::{Blend, Depth, RenderState, Sampling, Stencil, StencilFace};

/// The samples for each pixel of a drawing buffer that is anti-aliased.
pub const SAMPLES: u32 = 4;

/// Names a buffer, a program or an image. The client picks it.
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
    /// Free a buffer, a program or an image.
    Delete(ObjectId),
    /// `clear`.
    Clear(Box<Clear>),
    /// `drawArrays`, `drawElements`, or their instanced forms.
    Draw(Box<Draw>),
    /// What such a call does for transform feedback.
    Capture(Box<Capture>),
    /// Make, fill, copy or read an image.
    Image(ImageCommand),
    /// Hand the drawing so far to the GPU.
    Submit,
}

/// A linked program, translated.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramCode {
    /// WGSL, with the entry points that `glsl/src/program.rs` describes.
    pub vertex: String,
    /// Likewise.
    pub fragment: String,
    /// For each uniform block, whether the vertex shader and the fragment shader read it.
    pub blocks: Vec<[bool; 2]>,
    /// Whether the fragment shader sets its own depth.
    pub writes_depth: bool,
}

/// One draw call.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Draw {
    /// Into what.
    pub target: Target,
    /// What is drawn.
    pub shading: Shading,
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
    /// The buffer of an occlusion query. Its one byte is set if any sample passes.
    pub query: Option<ObjectId>,
}

/// A program, and all that it reads.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shading {
    /// With which shaders.
    pub program: ObjectId,
    /// All the uniforms that are in no block.
    #[serde(with = "serde_bytes")]
    pub uniforms: Vec<u8>,
    /// A part of a buffer for each block.
    pub blocks: Vec<(ObjectId, Range<usize>)>,
    /// One for each sampler.
    pub textures: Vec<BoundTexture>,
    /// The vertices.
    pub geometry: Geometry,
}

/// Has the varyings of each vertex recorded.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Capture {
    /// What gives them.
    pub shading: Shading,
    /// Each takes the next bytes of a vertex's varyings.
    pub outputs: Vec<CaptureOutput>,
}

/// A buffer that transform feedback writes to.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct CaptureOutput {
    /// Which.
    pub buffer: ObjectId,
    /// Where the first vertex goes.
    pub offset: usize,
    /// The bytes of each.
    pub stride: usize,
}
