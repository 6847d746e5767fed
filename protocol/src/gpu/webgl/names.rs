//! GL's enumerations. Each converts from the number that script passes, and back with `as`.

use serde::{Deserialize, Serialize};

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident = $value:literal),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[repr(u32)]
        pub enum $name {
            $(#[doc = concat!("GL's ", stringify!($value), ".")] $variant = $value),*
        }

        impl TryFrom<u32> for $name {
            type Error = ();

            fn try_from(value: u32) -> Result<Self, ()> {
                match value {
                    $($value => Ok(Self::$variant),)*
                    _ => Err(()),
                }
            }
        }
    )*};
}

names! {
    /// How vertices make primitives.
    Mode {
        Points = 0, Lines = 1, LineLoop = 2, LineStrip = 3,
        Triangles = 4, TriangleStrip = 5, TriangleFan = 6,
    }
    /// The type of the numbers in a vertex array.
    Component {
        Byte = 0x1400, UnsignedByte = 0x1401, Short = 0x1402, UnsignedShort = 0x1403,
        Int = 0x1404, UnsignedInt = 0x1405, Float = 0x1406, HalfFloat = 0x140b,
        Packed = 0x8d9f, UnsignedPacked = 0x8368,
    }
    /// The type of indices.
    IndexType { Byte = 0x1401, Short = 0x1403, Int = 0x1405 }
    /// What a colour is multiplied by before blending.
    BlendFactor {
        Zero = 0, One = 1,
        SourceColor = 0x300, OneMinusSourceColor = 0x301,
        SourceAlpha = 0x302, OneMinusSourceAlpha = 0x303,
        DestinationAlpha = 0x304, OneMinusDestinationAlpha = 0x305,
        DestinationColor = 0x306, OneMinusDestinationColor = 0x307,
        SourceAlphaSaturate = 0x308,
        ConstantColor = 0x8001, OneMinusConstantColor = 0x8002,
        ConstantAlpha = 0x8003, OneMinusConstantAlpha = 0x8004,
    }
    /// How the two products are combined.
    BlendOperation {
        Add = 0x8006, Min = 0x8007, Max = 0x8008, Subtract = 0x800a, ReverseSubtract = 0x800b,
    }
    /// When a depth or stencil test passes.
    Compare {
        Never = 0x200, Less = 0x201, Equal = 0x202, LessOrEqual = 0x203,
        Greater = 0x204, NotEqual = 0x205, GreaterOrEqual = 0x206, Always = 0x207,
    }
    /// What happens to a stencil value.
    StencilOperation {
        Zero = 0, Keep = 0x1e00, Replace = 0x1e01, Increment = 0x1e02, Decrement = 0x1e03,
        Invert = 0x150a, IncrementWrap = 0x8507, DecrementWrap = 0x8508,
    }
    /// The sides of a triangle.
    Face { Front = 0x404, Back = 0x405, Both = 0x408 }
    /// The order of a triangle's corners, seen from the front.
    Winding { Clockwise = 0x900, CounterClockwise = 0x901 }
    /// The shape of a texture.
    TextureKind { Plane = 0xde1, Cube = 0x8513, Volume = 0x806f, Array = 0x8c1a }
    /// The channels of a pixel.
    Channels {
        Red = 0x1903, Rg = 0x8227, Rgb = 0x1907, Rgba = 0x1908,
        Alpha = 0x1906, Luminance = 0x1909, LuminanceAlpha = 0x190a,
        Depth = 0x1902, Stencil = 0x1901, DepthStencil = 0x84f9,
    }
    /// The type of the numbers in a pixel.
    DataType {
        Byte = 0x1400, UnsignedByte = 0x1401, Short = 0x1402, UnsignedShort = 0x1403,
        Int = 0x1404, UnsignedInt = 0x1405, Float = 0x1406, HalfFloat = 0x140b,
        Packed565 = 0x8363, Packed4444 = 0x8033, Packed5551 = 0x8034, Packed1010102 = 0x8368,
        PackedFloats = 0x8c3b, SharedExponent = 0x8c3e, Packed248 = 0x84fa, FloatAndStencil = 0x8dad,
    }
    /// How texels, and then levels, are mixed.
    Filter {
        Nearest = 0x2600, Linear = 0x2601,
        NearestOfNearest = 0x2700, LinearOfNearest = 0x2701,
        NearestOfTwo = 0x2702, LinearOfTwo = 0x2703,
    }
    /// What lies beyond a texture's edge.
    Wrap { Repeat = 0x2901, Clamp = 0x812f, Mirror = 0x8370 }
}

impl IndexType {
    /// The size of one.
    pub fn bytes(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Short => 2,
            Self::Int => 4,
        }
    }

    /// The `count` indices in `buffer` from the `first` on, unless it is too short.
    pub fn read(self, buffer: &[u8], first: u32, count: u32) -> Option<impl Iterator<Item = u32>> {
        let [first, count] = [first, count].map(|indices| indices as usize * self.bytes());
        let number =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |sum, byte| sum << 8 | u32::from(*byte));
        Some(buffer.get(first..first + count)?.chunks(self.bytes()).map(number))
    }
}

impl Filter {
    /// Whether it reads any level but the first.
    pub fn uses_mipmaps(self) -> bool {
        !matches!(self, Self::Nearest | Self::Linear)
    }

    /// Whether it ever mixes texels.
    pub fn mixes(self) -> bool {
        !matches!(self, Self::Nearest | Self::NearestOfNearest)
    }
}

impl TextureKind {
    /// How many images each level has.
    pub fn faces(self) -> u32 {
        if self == Self::Cube { 6 } else { 1 }
    }

    /// Whether an image of it can have several layers.
    pub fn is_layered(self) -> bool {
        matches!(self, Self::Volume | Self::Array)
    }
}
