//! What linking gives: a program's inputs and outputs, and where its WGSL expects each of them.
//!
//! | Group | Binding | |
//! |---|---|---|
//! | 0 | 0 | The uniforms outside of blocks: [`Program::rows`] |
//! | 1 | 2i and 2i + 1 | The texture and the sampler of [`Program::samplers`]`[i]` |
//! | 2 | i | The buffer of [`Program::blocks`]`[i]` |
//! | 3 | 0 and 1 | What transform feedback reads and writes: [`Program::captured`] |

use std::ops::Range;

use crate::Stage;
use crate::types::{SamplerType, Scalar, Type};

/// Two linked shaders.
#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    /// In the order of their declarations.
    pub attributes: Vec<Attribute>,
    /// Which of `gl_VertexID` and `gl_InstanceID` the vertex shader reads. GL lists them among the
    /// active attributes, as `int`s with no location.
    pub built_in_attributes: Vec<&'static str>,
    /// If there are any of those, a location that no attribute has. The entry points `gathered` and
    /// `gathered_points` read both numbers from there, as the x and y of a `vec4<i32>`.
    pub id_location: Option<u32>,
    /// Those of both stages, with the members of blocks.
    pub uniforms: Vec<Uniform>,
    /// How many rows of 16 bytes the uniform buffer has. Row 0 is the viewport's width and height,
    /// and then the draw call's first vertex as an `i32`. Row 1 is the depth range's near, far and
    /// difference. Floats are `f32`, and ints and bools are 32-bit integers.
    pub rows: usize,
    /// One for each element of each uniform that is a sampler.
    pub samplers: Vec<Sampler>,
    /// An array of blocks has one for each element.
    pub blocks: Vec<Block>,
    /// What the fragment shader writes to draw buffers.
    pub outputs: Vec<Output>,
    /// Whether the fragment shader sets its own depth.
    pub writes_depth: bool,
    /// Whether any varying is `flat`. GL takes it from a primitive's last vertex, and wgpu from the
    /// first on all but its GL backend, so the vertices must be drawn in another order.
    pub has_flat_varyings: bool,
    /// The varyings for transform feedback, in the order that was asked for.
    ///
    /// With any, the vertex module has the compute entry point `capture`, in workgroups of
    /// [`Program::CAPTURE_WORKGROUP`] along x and then y. Binding 0 is a read-only storage buffer of
    /// 16-byte values. Each vertex has one for each attribute location in ascending order, where
    /// `id_location` counts as one. Binding 1 is a storage buffer that gets, for each vertex, the
    /// components of all these varyings with no gaps. Its size decides how many vertices there are.
    pub captured: Vec<Captured>,
    /// It negates y, so that row 0 of a target is GL's bottom row. Its entry point `main` is for
    /// lines and triangles. `points` draws each instance as a square, a strip of four vertices.
    pub vertex_wgsl: String,
    /// Its entry point is `main`. If that writes the depth, `without_depth` is for a target with none.
    pub fragment_wgsl: String,
}

impl Program {
    /// The vertices that one workgroup of `capture` shades.
    pub const CAPTURE_WORKGROUP: u32 = 64;
}

/// An active attribute. Each of its locations is read as four components of its type's scalar.
#[derive(Debug, Clone, PartialEq)]
pub struct Attribute {
    /// As it was declared.
    pub name: String,
    /// A number, a vector of numbers or a matrix.
    pub ty: Type,
    /// A matrix takes one for each column, from this one on.
    pub location: u32,
}

impl Attribute {
    /// All that it takes.
    pub fn locations(&self) -> Range<u32> {
        self.location..self.location.saturating_add(self.ty.shape().0.into())
    }
}

/// An active uniform, or one field of one that is a structure.
#[derive(Debug, Clone, PartialEq)]
pub struct Uniform {
    /// Such as `a` or `lights[1].color`. An array's name has no `[0]` at its end.
    pub name: String,
    /// Its type, or that of its elements.
    pub ty: Type,
    /// How many elements it has, if it is an array.
    pub array_length: Option<u32>,
    /// Its first row in the uniform buffer: an element takes one row, or one for each column of a
    /// matrix. For a sampler, its first index in [`Program::samplers`]. In a block it means nothing.
    pub place: usize,
    /// Where it is, if it is in a uniform block. Then it has no location.
    pub member: Option<BlockMember>,
}

/// The place of a uniform in a block, by the rules of `std140`. All distances are in bytes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BlockMember {
    /// An index into [`Program::blocks`]. For an array of blocks, that of the first.
    pub block: usize,
    /// From the start of the block.
    pub offset: u32,
    /// From one element to the next, or 0 if it is no array.
    pub array_stride: u32,
    /// From one column or row to the next, or 0 if it is no matrix.
    pub matrix_stride: u32,
    /// Whether it is a matrix that is stored by rows.
    pub is_row_major: bool,
}

/// A uniform block, which reads a range of a buffer.
#[derive(Debug, Clone, PartialEq)]
pub struct Block {
    /// Such as `Lights` or `Lights[1]`.
    pub name: String,
    /// The least that the range can have. It is a multiple of 16.
    pub bytes: u32,
    /// Its members, as indices into [`Program::uniforms`].
    pub uniforms: Vec<usize>,
    /// The shaders that read it. GL lists a block even if neither does.
    pub stages: Stages,
}

/// Which shaders use something.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Stages {
    /// The vertex shader does.
    pub vertex: bool,
    /// The fragment shader does.
    pub fragment: bool,
}

impl Stages {
    pub(crate) fn add(&mut self, stage: Stage) {
        self.vertex |= stage == Stage::Vertex;
        self.fragment |= stage == Stage::Fragment;
    }

    pub(crate) fn has(self, stage: Stage) -> bool {
        if stage == Stage::Vertex { self.vertex } else { self.fragment }
    }
}

/// A texture that a program reads.
///
/// A shadow sampler is a `texture_depth_*` with a `sampler_comparison`. Any other of floats is a
/// `texture_*<f32>` with a `sampler`, which also suits a depth texture, bound as unfilterable.
/// WGSL cannot sample integers, so their texels are loaded: the sampler's binding is never used, and
/// a cube map is bound as an array of its six faces.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sampler {
    /// As it was declared.
    pub ty: SamplerType,
    /// The shaders that use it.
    pub stages: Stages,
    /// For integers, the row of the uniform buffer that stands in for the sampler, as four `i32`.
    /// The first three are the wrap modes of s, t and r: 0 clamps, 1 repeats and 2 mirrors. The last
    /// is 1 if minifying uses mipmaps.
    pub state_row: Option<usize>,
}

/// A colour output. Each of its locations is written as four components of `scalar`.
#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    /// As it was declared, or `gl_FragColor` or `gl_FragData`.
    pub name: String,
    /// What it is made of.
    pub scalar: Scalar,
    /// Its first draw buffer.
    pub location: u32,
    /// How many draw buffers it has, if it is an array.
    pub array_length: Option<u32>,
}

impl Output {
    /// The draw buffers that it writes.
    pub fn locations(&self) -> Range<u32> {
        self.location..self.location + self.array_length.unwrap_or(1)
    }
}

/// A varying that transform feedback records.
#[derive(Debug, Clone, PartialEq)]
pub struct Captured {
    /// As it was asked for.
    pub name: String,
    /// Its type, or that of its elements.
    pub ty: Type,
    /// How many elements it has, which is 1 if it is no array.
    pub size: u32,
}

impl Captured {
    /// How many components of four bytes it has.
    pub fn components(&self) -> u32 {
        self.size * self.ty.components()
    }
}
