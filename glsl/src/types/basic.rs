//! The types that are neither structures nor arrays, with their names in GLSL and in GL.

use std::fmt;

use crate::Version;

/// What a vector is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    /// `float`
    Float,
    /// `int`
    Int,
    /// `uint`
    Uint,
    /// `bool`
    Bool,
}

/// A type that is neither a structure nor an array.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    /// One to four components. A vector of one is a scalar.
    Vector(Scalar, u8),
    /// Floats in two to four columns, and then two to four rows.
    Matrix(u8, u8),
    /// A handle to a texture.
    Sampler(SamplerType),
}

/// Which textures a sampler can read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SamplerType {
    /// Their shape.
    pub dimension: Dimension,
    /// What a lookup gives.
    pub texel: Texel,
}

/// The shape of a texture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dimension {
    /// `TEXTURE_2D`
    D2,
    /// `TEXTURE_3D`
    D3,
    /// `TEXTURE_CUBE_MAP`
    Cube,
    /// `TEXTURE_2D_ARRAY`
    D2Array,
}

/// What a texture lookup gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Texel {
    /// A `vec4`.
    Float,
    /// An `ivec4`.
    Int,
    /// A `uvec4`.
    Uint,
    /// A `float`, from comparing a depth with a reference.
    Shadow,
}

const fn sampler(dimension: Dimension, texel: Texel) -> Type {
    Type::Sampler(SamplerType { dimension, texel })
}

/// Each type's name, and the constant that stands for it in GL's API.
const TYPES: [(Type, &str, u32); 40] = {
    use Dimension::{Cube, D2, D2Array, D3};
    use Scalar::{Bool, Float, Int, Uint};
    use Type::{Matrix, Vector};
    [
        (Vector(Float, 1), "float", 0x1406),
        (Vector(Float, 2), "vec2", 0x8B50),
        (Vector(Float, 3), "vec3", 0x8B51),
        (Vector(Float, 4), "vec4", 0x8B52),
        (Vector(Int, 1), "int", 0x1404),
        (Vector(Int, 2), "ivec2", 0x8B53),
        (Vector(Int, 3), "ivec3", 0x8B54),
        (Vector(Int, 4), "ivec4", 0x8B55),
        (Vector(Uint, 1), "uint", 0x1405),
        (Vector(Uint, 2), "uvec2", 0x8DC6),
        (Vector(Uint, 3), "uvec3", 0x8DC7),
        (Vector(Uint, 4), "uvec4", 0x8DC8),
        (Vector(Bool, 1), "bool", 0x8B56),
        (Vector(Bool, 2), "bvec2", 0x8B57),
        (Vector(Bool, 3), "bvec3", 0x8B58),
        (Vector(Bool, 4), "bvec4", 0x8B59),
        (Matrix(2, 2), "mat2", 0x8B5A),
        (Matrix(3, 3), "mat3", 0x8B5B),
        (Matrix(4, 4), "mat4", 0x8B5C),
        (Matrix(2, 3), "mat2x3", 0x8B65),
        (Matrix(2, 4), "mat2x4", 0x8B66),
        (Matrix(3, 2), "mat3x2", 0x8B67),
        (Matrix(3, 4), "mat3x4", 0x8B68),
        (Matrix(4, 2), "mat4x2", 0x8B69),
        (Matrix(4, 3), "mat4x3", 0x8B6A),
        (sampler(D2, Texel::Float), "sampler2D", 0x8B5E),
        (sampler(D3, Texel::Float), "sampler3D", 0x8B5F),
        (sampler(Cube, Texel::Float), "samplerCube", 0x8B60),
        (sampler(D2Array, Texel::Float), "sampler2DArray", 0x8DC1),
        (sampler(D2, Texel::Shadow), "sampler2DShadow", 0x8B62),
        (sampler(Cube, Texel::Shadow), "samplerCubeShadow", 0x8DC5),
        (sampler(D2Array, Texel::Shadow), "sampler2DArrayShadow", 0x8DC4),
        (sampler(D2, Texel::Int), "isampler2D", 0x8DCA),
        (sampler(D3, Texel::Int), "isampler3D", 0x8DCB),
        (sampler(Cube, Texel::Int), "isamplerCube", 0x8DCC),
        (sampler(D2Array, Texel::Int), "isampler2DArray", 0x8DCF),
        (sampler(D2, Texel::Uint), "usampler2D", 0x8DD2),
        (sampler(D3, Texel::Uint), "usampler3D", 0x8DD3),
        (sampler(Cube, Texel::Uint), "usamplerCube", 0x8DD4),
        (sampler(D2Array, Texel::Uint), "usampler2DArray", 0x8DD7),
    ]
};

impl Type {
    pub(crate) const SAMPLER_2D: Self = sampler(Dimension::D2, Texel::Float);
    pub(crate) const SAMPLER_CUBE: Self = sampler(Dimension::Cube, Texel::Float);

    /// The constant that stands for it in GL's API, such as `FLOAT_VEC2`.
    pub fn gl_enum(self) -> u32 {
        TYPES.iter().find(|entry| entry.0 == self).map_or(0, |entry| entry.2)
    }

    /// How many columns and rows it has. A vector is one column, and a sampler is one number.
    pub fn shape(self) -> (u8, u8) {
        match self {
            Self::Vector(_, size) => (1, size),
            Self::Matrix(columns, rows) => (columns, rows),
            Self::Sampler(_) => (1, 1),
        }
    }

    /// How many numbers it has.
    pub fn components(self) -> u32 {
        let (columns, rows) = self.shape();
        u32::from(columns * rows)
    }

    /// What its numbers are. A sampler is set with an `int`.
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Vector(scalar, _) => scalar,
            Self::Matrix(..) => Scalar::Float,
            Self::Sampler(_) => Scalar::Int,
        }
    }

    pub(crate) fn named(name: &str, version: Version) -> Option<Self> {
        let is_es300 = version == Version::Es300;
        let name = match name {
            "mat2x2" | "mat3x3" | "mat4x4" if is_es300 => &name[..4],
            _ => name,
        };
        let ty = TYPES.iter().find(|entry| entry.1 == name)?.0;
        (is_es300 || ty.is_in_es100()).then_some(ty)
    }

    fn is_in_es100(self) -> bool {
        match self {
            Self::Vector(scalar, _) => scalar != Scalar::Uint,
            Self::Matrix(columns, rows) => columns == rows,
            Self::Sampler(_) => self == Self::SAMPLER_2D || self == Self::SAMPLER_CUBE,
        }
    }
}

impl Scalar {
    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }
}

impl Dimension {
    /// The directions that a lookup can move in, which an array's layers are not.
    pub(crate) fn axes(self) -> u8 {
        if matches!(self, Self::D2 | Self::D2Array) { 2 } else { 3 }
    }

    /// The numbers that name a point in the texture, with the layer.
    pub(crate) fn coordinates(self) -> u8 {
        if self == Self::D2 { 2 } else { 3 }
    }
}

impl Texel {
    pub(crate) fn scalar(self) -> Scalar {
        match self {
            Self::Float | Self::Shadow => Scalar::Float,
            Self::Int => Scalar::Int,
            Self::Uint => Scalar::Uint,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(TYPES.iter().find(|entry| entry.0 == *self).map_or("", |entry| entry.1))
    }
}
