use std::ops::Range;

use browserlab_raster::{DisplayList, PixelRect, PixelSize};
use browserlab_trace::Timestamp;
use serde::{Deserialize, Serialize};

use super::compute::{Answer, ComputeCommand};
use super::webgl::{GlCommand, ObjectId, Read};
use super::{Batch, Fence, ShadowCopy};

/// Names a texture. The client picks it, so making a texture needs no round trip.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextureId(pub u64);

/// Something for the GPU process to do. All pixels are premultiplied, in rows without padding.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Make a transparent texture.
    CreateTexture(TextureId, PixelSize),
    /// Make a texture with the pixels of another, which outlives that one.
    Snapshot {
        /// The other.
        source: TextureId,
        /// The new one.
        id: TextureId,
        /// Otherwise it is only a second name, and shows whatever is drawn on `source` later.
        is_copy: bool,
    },
    /// Free a texture.
    DeleteTexture(TextureId),
    /// Replace a rectangle of a texture with these bytes of shared memory.
    WritePixels(TextureId, PixelRect, Range<usize>),
    /// Play a display list.
    Draw {
        /// What to draw into.
        target: TextureId,
        /// What to draw.
        ops: DisplayList,
        /// The images that `ops` refers to by index.
        images: Vec<TextureId>,
    },
    /// Copy a rectangle to a readback slot, and reply with its [`ReadTimes`].
    ReadPixels {
        /// What to read.
        texture: TextureId,
        /// Which part of it.
        rect: PixelRect,
        /// Where to put it.
        slot: usize,
        /// The id of the arrow in the trace from the caller to this read.
        flow: u64,
    },
    /// The same for an image of WebGL.
    ReadImage {
        /// What to read, and in which form.
        read: Read,
        /// Where to put it.
        slot: usize,
        /// The id of the arrow in the trace.
        flow: u64,
    },
    /// Wait until the GPU has done all earlier commands, and then reply.
    Finish,
    /// Draw quads: the contents of a tile, or the tiles of a frame.
    Shade(Batch),
    /// As [`ReadPixels`](Self::ReadPixels) into slot 0, but for a screenshot, and traced as that.
    ReadFrame(TextureId, PixelRect),
    /// A step of a WebGL context's work. Its textures hold whatever alpha the page put there.
    WebGl(GlCommand),
    /// A step of a WebGPU device's work.
    Compute(ComputeCommand),
    /// Once the GPU has done all earlier commands, make these copies and let the fence pass.
    /// Later commands do not wait for that.
    Fence(Fence, Vec<ShadowCopy>),
    /// Copy a part of a WebGL buffer to readback slot 0, and reply with its [`ReadTimes`].
    ReadBuffer(ObjectId, Range<usize>),
}

/// The GPU process's answer. Replies come in the order of their commands.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Reply {
    /// A readback slot is full.
    Pixels(ReadTimes),
    /// The GPU is idle, and the space for commands is free again.
    Finished,
    /// To a [`ComputeCommand::Ask`].
    Answer(Answer),
}

/// When the GPU process reached each step of a read, so that the blocked renderer can tell
/// what it was waiting for.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ReadTimes {
    /// When it last woke up. Since then it has been busy with this read or the commands before it.
    pub awake: Timestamp,
    /// When the GPU had finished and the pixels were mapped.
    pub mapped: Timestamp,
    /// When they were in shared memory.
    pub copied: Timestamp,
}
