//! The vertices of a draw call.

use serde::{Deserialize, Serialize};

use super::{Component, IndexType, Mode, ObjectId};

/// Which vertices are drawn, and as what.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    /// The kind of primitive.
    pub mode: Mode,
    /// Each location that the program reads.
    pub inputs: Vec<(u32, Input)>,
    /// The buffer that says which vertices to take. Without one they are taken in order.
    pub indices: Option<(ObjectId, IndexType)>,
    /// The first index, or the first vertex.
    pub first: u32,
    /// How many.
    pub count: u32,
    /// How many times.
    pub instances: u32,
    /// The highest vertex that is taken.
    pub last_vertex: u32,
    /// Whether any index is [the one that restarts](IndexType::restart) a primitive.
    pub restarts: bool,
    /// Whether the program takes a `flat` value from each primitive's last vertex.
    pub has_flat_varyings: bool,
    /// Where it reads `gl_VertexID` and `gl_InstanceID` of vertices that the CPU has gathered.
    pub id_location: Option<u32>,
}

/// Where one attribute's values come from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Input {
    /// The bits of four numbers, the same for every vertex.
    Constant(NumberKind, [u32; 4]),
    /// A buffer.
    Array(ObjectId, ArrayLayout),
}

/// What a shader reads an attribute as. Each number has 32 bits.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum NumberKind {
    /// `float`
    Float,
    /// `int`
    Int,
    /// `uint`
    Uint,
}

/// What becomes of the integers in an array.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Conversion {
    /// Floats of the same value.
    ToFloat,
    /// Floats that are scaled to at most 1.
    Normalize,
    /// They stay integers, as `vertexAttribIPointer` asks.
    Keep,
}

/// The arguments of `vertexAttribPointer` and `vertexAttribDivisor`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ArrayLayout {
    /// The type of each number.
    pub component: Component,
    /// From 1 to 4 numbers.
    pub size: u32,
    /// How the shader sees them.
    pub conversion: Conversion,
    /// Bytes from one value to the next. Zero means that they are packed.
    pub stride: u32,
    /// Bytes before the first.
    pub offset: u64,
    /// How many instances share a value. Zero gives each vertex its own.
    pub divisor: u32,
}

impl Geometry {
    /// Whether it has no vertices.
    pub fn is_empty(&self) -> bool {
        self.count == 0 || self.instances == 0
    }
}

impl Input {
    /// What the shader must read it as.
    pub fn kind(&self) -> NumberKind {
        match self {
            Self::Constant(kind, _) => *kind,
            Self::Array(_, layout) => layout.kind(),
        }
    }
}

impl ArrayLayout {
    /// What the shader must read it as.
    pub fn kind(&self) -> NumberKind {
        match (self.conversion, self.component) {
            (Conversion::ToFloat | Conversion::Normalize, _) => NumberKind::Float,
            (Conversion::Keep, Component::Byte | Component::Short | Component::Int) => {
                NumberKind::Int
            }
            (Conversion::Keep, _) => NumberKind::Uint,
        }
    }

    /// The bytes of one value.
    pub fn value_bytes(&self) -> u64 {
        let components = if self.component.is_packed() { 1 } else { self.size };
        u64::from(components) * self.component.bytes()
    }

    /// The bytes from one value to the next.
    pub fn step(&self) -> u64 {
        if self.stride == 0 { self.value_bytes() } else { self.stride.into() }
    }

    /// The value that a vertex of an instance reads. An array with no divisor goes by the vertex.
    pub fn index_for(&self, vertex: u32, instance: u32) -> u32 {
        instance.checked_div(self.divisor).unwrap_or(vertex)
    }

    /// How many whole values a buffer of `length` bytes has.
    pub fn values_in(&self, length: usize) -> u64 {
        let beyond_first = (length as u64).checked_sub(self.offset + self.value_bytes());
        beyond_first.map_or(0, |bytes| bytes / self.step() + 1)
    }
}

impl Mode {
    /// The vertices of each primitive.
    pub fn corners(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines | Self::LineLoop | Self::LineStrip => 2,
            Self::Triangles | Self::TriangleStrip | Self::TriangleFan => 3,
        }
    }
}

impl Component {
    /// The size of one. A packed one holds all four numbers.
    pub fn bytes(self) -> u64 {
        match self {
            Self::Byte | Self::UnsignedByte => 1,
            Self::Short | Self::UnsignedShort | Self::HalfFloat => 2,
            Self::Int | Self::UnsignedInt | Self::Float | Self::Packed | Self::UnsignedPacked => 4,
        }
    }

    /// Whether it has three numbers of 10 bits, and then one of 2.
    pub fn is_packed(self) -> bool {
        matches!(self, Self::Packed | Self::UnsignedPacked)
    }
}

impl IndexType {
    /// The index that, in WebGL 2, ends one primitive and starts the next.
    pub fn restart(self) -> u32 {
        u32::MAX >> (u32::BITS as usize - 8 * self.bytes())
    }
}
