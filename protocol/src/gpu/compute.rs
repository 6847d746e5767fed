//! What a page's WebGPU asks of the GPU process. wgpu checks it there, as Dawn does in Chrome.
//!
//! The renderer's half is written in JavaScript, and spells these in JSON.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::TextureId;
use super::webgl::ObjectId;

/// An x and a y, or a width and a height.
pub type Pair = [u32; 2];

/// One step of a device's work. Usages and stages are WebGPU's own bits.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum ComputeCommand {
    /// Make a buffer with a size and a usage, which may start out mapped.
    CreateBuffer(ObjectId, u64, u32, bool),
    /// Make a flat texture with a size, a format and a usage.
    CreateTexture(ObjectId, Pair, TexelFormat, u32),
    /// Compile this WGSL.
    CreateShader(ObjectId, String),
    /// Make a bind group layout. Each entry has its number and the stages that see it.
    CreateGroupLayout(ObjectId, Vec<(u32, u32, Slot)>),
    /// Take the bind group layout that a pipeline has at an index.
    TakeGroupLayout(ObjectId, ObjectId, u32),
    /// Make a pipeline layout from bind group layouts.
    CreatePipelineLayout(ObjectId, Vec<Option<ObjectId>>),
    /// Make a pipeline from a layout, a shader, its entry point and its constants.
    CreatePipeline(ObjectId, Option<ObjectId>, ObjectId, Option<String>, Vec<(String, f64)>),
    /// Make a bind group with a layout.
    CreateGroup(ObjectId, ObjectId, Vec<(u32, Bound)>),
    /// Hand these to the GPU.
    Submit(Vec<Step>),
    /// Write these bytes of shared memory to a buffer at an offset: into its mapping, or by the queue.
    Write(ObjectId, u64, Range<usize>, bool),
    /// Copy so many bytes of a mapped buffer, from an offset on, to readback slot 0. It has a reply.
    Read(ObjectId, u64, usize),
    /// Copy all of a canvas's texture to a place in another.
    CopyImage(TextureId, ObjectId, Pair),
    /// Give a mapped buffer back to the GPU.
    Unmap(ObjectId),
    /// Free the memory of a buffer or a texture.
    Destroy(ObjectId),
    /// Forget any object.
    Delete(ObjectId),
    /// Reply with an [`Answer`].
    Ask(Question),
}

/// The formats that a texture can have, under WebGPU's names.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TexelFormat {
    /// As a canvas has.
    Rgba8Unorm,
    /// Four bytes.
    Rgba8Uint,
    /// One integer.
    R32Uint,
    /// One float.
    R32Float,
    /// Four floats.
    Rgba32Float,
}

/// What a layout expects at one binding.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Slot {
    /// A buffer, whether its offset is given late, and its least size.
    Buffer(Access, bool, u64),
    /// A texture to load from.
    Texture(Sample),
    /// A storage texture, and whether a kernel may read and write it.
    StorageTexture(TexelFormat, [bool; 2]),
}

/// How a kernel may use a buffer.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    /// `var<uniform>`.
    Uniform,
    /// `var<storage, read_write>`.
    Storage,
    /// `var<storage>`.
    ReadOnlyStorage,
}

/// What loading from a texture gives.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sample {
    /// Floats that could be filtered.
    Float,
    /// Any floats.
    UnfilterableFloat,
    /// Integers.
    Uint,
}

/// What a bind group has at one binding.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Bound {
    /// A buffer from an offset on, for a length or to its end.
    Buffer(ObjectId, u64, Option<u64>),
    /// A whole texture.
    Texture(ObjectId),
}

/// A buffer as rows of texels: its id, an offset, and the bytes from one row to the next.
pub type Rows = (ObjectId, u64, Option<u32>);

/// What a command encoder records.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// A compute pass.
    Pass(Vec<PassStep>),
    /// Copy from a buffer at an offset, to another at an offset, so many bytes.
    CopyBuffer(ObjectId, u64, ObjectId, u64, u64),
    /// Zero a buffer from an offset on, for a length or to its end.
    ClearBuffer(ObjectId, u64, Option<u64>),
    /// Copy from a place in a texture, to a buffer, a rectangle of this size.
    TextureToBuffer(ObjectId, Pair, Rows, Pair),
    /// The other way.
    BufferToTexture(Rows, ObjectId, Pair, Pair),
}

/// What a compute pass records.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum PassStep {
    /// `setPipeline`.
    Pipeline(ObjectId),
    /// `setBindGroup`, with its index and its late offsets.
    Group(u32, Option<ObjectId>, Vec<u32>),
    /// `dispatchWorkgroups`.
    Dispatch([u32; 3]),
    /// The same, with the counts in a buffer at an offset.
    DispatchIndirect(ObjectId, u64),
}

/// What the renderer has to wait for.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    /// The device's limits.
    Limits,
    /// The errors since this was last asked.
    Errors,
    /// What is wrong with a shader.
    Faults(ObjectId),
    /// Map a range of a buffer, for writing or for reading, when the GPU has done with it.
    Map(ObjectId, Range<u64>, bool),
}

/// To the [`Question`] of the same name.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// Under WebGPU's names.
    Limits(Vec<(String, u64)>),
    /// Each with the filter of the scope that catches it.
    Errors(Vec<(String, String)>),
    /// None, or the first.
    Faults(Vec<Fault>),
    /// Whether it is mapped.
    Map(bool),
}

/// A `GPUCompilationMessage`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fault {
    /// What is wrong.
    pub message: String,
    /// From 1, or 0 for the shader as a whole.
    pub line_num: usize,
    /// From 1. This and the next two count UTF-16 code units.
    pub line_pos: usize,
    /// From the start of the source.
    pub offset: usize,
    /// Of the text at fault.
    pub length: usize,
}
