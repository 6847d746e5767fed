//! The formats of textures and renderbuffers, and the forms in which a page gives and gets pixels.
//!
//! The table joins tables 3.2, 3.13 and 3.14 of OpenGL ES 3.0:
//! <https://registry.khronos.org/OpenGL/specs/es/3.0/es_spec_3.0.pdf>

use serde::{Deserialize, Serialize};

use super::{Channels, DataType};

/// What the bits of a channel stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// A number from 0 to 1.
    Unorm,
    /// The same, with more of its steps among the dark colours.
    Srgb,
    /// A number from -1 to 1.
    Snorm,
    /// A floating-point number.
    Float,
    /// An integer.
    Int,
    /// An integer without a sign.
    Uint,
}

/// What a shader reads from a texture, or writes to a target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SampleType {
    /// As a `sampler2D` does.
    Float,
    /// As an `isampler2D` does.
    Int,
    /// As a `usampler2D` does.
    Uint,
    /// The result of comparing a depth, as a `sampler2DShadow` does.
    Shadow,
}

/// One row of the table.
#[derive(Debug, Clone, Copy)]
pub struct FormatInfo {
    /// Those that it has.
    pub channels: Channels,
    /// Of its colours, or of its depth.
    pub encoding: Encoding,
    /// Of each channel, in the order of their names.
    pub bits: &'static [u32],
    /// The types of the pixels that it can be given.
    pub types: &'static [DataType],
}

macro_rules! formats {
    ($($name:ident = $value:literal: $channels:ident $encoding:ident $bits:tt $($type:ident)*;)*) => {
        /// A sized internal format.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[repr(u32)]
        pub enum Format {
            $(#[doc = concat!("GL's ", stringify!($value), ".")] $name = $value),*
        }

        impl Format {
            /// In the order of the table.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its row of the table.
            pub fn info(self) -> &'static FormatInfo {
                match self {
                    $(Self::$name => &FormatInfo {
                        channels: Channels::$channels,
                        encoding: Encoding::$encoding,
                        bits: &$bits,
                        types: &[$(DataType::$type),*],
                    }),*
                }
            }
        }
    };
}

formats! {
    R8 = 0x8229: Red Unorm [8] UnsignedByte;
    Rg8 = 0x822b: Rg Unorm [8, 8] UnsignedByte;
    Rgb8 = 0x8051: Rgb Unorm [8, 8, 8] UnsignedByte;
    Rgba8 = 0x8058: Rgba Unorm [8, 8, 8, 8] UnsignedByte;
    Rgb565 = 0x8d62: Rgb Unorm [5, 6, 5] Packed565 UnsignedByte;
    Rgba4 = 0x8056: Rgba Unorm [4, 4, 4, 4] Packed4444 UnsignedByte;
    Rgb5A1 = 0x8057: Rgba Unorm [5, 5, 5, 1] Packed5551 UnsignedByte Packed1010102;
    Rgb10A2 = 0x8059: Rgba Unorm [10, 10, 10, 2] Packed1010102;
    Srgb8 = 0x8c41: Rgb Srgb [8, 8, 8] UnsignedByte;
    Srgb8Alpha8 = 0x8c43: Rgba Srgb [8, 8, 8, 8] UnsignedByte;

    R8Snorm = 0x8f94: Red Snorm [8] Byte;
    Rg8Snorm = 0x8f95: Rg Snorm [8, 8] Byte;
    Rgb8Snorm = 0x8f96: Rgb Snorm [8, 8, 8] Byte;
    Rgba8Snorm = 0x8f97: Rgba Snorm [8, 8, 8, 8] Byte;

    R32F = 0x822e: Red Float [32] Float;
    Rg32F = 0x8230: Rg Float [32, 32] Float;
    Rgb32F = 0x8815: Rgb Float [32, 32, 32] Float;
    Rgba32F = 0x8814: Rgba Float [32, 32, 32, 32] Float;
    R16F = 0x822d: Red Float [16] HalfFloat Float;
    Rg16F = 0x822f: Rg Float [16, 16] HalfFloat Float;
    Rgb16F = 0x881b: Rgb Float [16, 16, 16] HalfFloat Float;
    Rgba16F = 0x881a: Rgba Float [16, 16, 16, 16] HalfFloat Float;
    R11G11B10F = 0x8c3a: Rgb Float [11, 11, 10] PackedFloats HalfFloat Float;
    Rgb9E5 = 0x8c3d: Rgb Float [9, 9, 9] SharedExponent HalfFloat Float;

    R8I = 0x8231: Red Int [8] Byte;
    Rg8I = 0x8237: Rg Int [8, 8] Byte;
    Rgb8I = 0x8d8f: Rgb Int [8, 8, 8] Byte;
    Rgba8I = 0x8d8e: Rgba Int [8, 8, 8, 8] Byte;
    R16I = 0x8233: Red Int [16] Short;
    Rg16I = 0x8239: Rg Int [16, 16] Short;
    Rgb16I = 0x8d89: Rgb Int [16, 16, 16] Short;
    Rgba16I = 0x8d88: Rgba Int [16, 16, 16, 16] Short;
    R32I = 0x8235: Red Int [32] Int;
    Rg32I = 0x823b: Rg Int [32, 32] Int;
    Rgb32I = 0x8d83: Rgb Int [32, 32, 32] Int;
    Rgba32I = 0x8d82: Rgba Int [32, 32, 32, 32] Int;

    R8Ui = 0x8232: Red Uint [8] UnsignedByte;
    Rg8Ui = 0x8238: Rg Uint [8, 8] UnsignedByte;
    Rgb8Ui = 0x8d7d: Rgb Uint [8, 8, 8] UnsignedByte;
    Rgba8Ui = 0x8d7c: Rgba Uint [8, 8, 8, 8] UnsignedByte;
    R16Ui = 0x8234: Red Uint [16] UnsignedShort;
    Rg16Ui = 0x823a: Rg Uint [16, 16] UnsignedShort;
    Rgb16Ui = 0x8d77: Rgb Uint [16, 16, 16] UnsignedShort;
    Rgba16Ui = 0x8d76: Rgba Uint [16, 16, 16, 16] UnsignedShort;
    R32Ui = 0x8236: Red Uint [32] UnsignedInt;
    Rg32Ui = 0x823c: Rg Uint [32, 32] UnsignedInt;
    Rgb32Ui = 0x8d71: Rgb Uint [32, 32, 32] UnsignedInt;
    Rgba32Ui = 0x8d70: Rgba Uint [32, 32, 32, 32] UnsignedInt;
    Rgb10A2Ui = 0x906f: Rgba Uint [10, 10, 10, 2] Packed1010102;

    Alpha8 = 0x803c: Alpha Unorm [8] UnsignedByte;
    Luminance8 = 0x8040: Luminance Unorm [8] UnsignedByte;
    LuminanceAlpha8 = 0x8045: LuminanceAlpha Unorm [8, 8] UnsignedByte;
    Alpha16F = 0x881c: Alpha Float [16] HalfFloat;
    Luminance16F = 0x881e: Luminance Float [16] HalfFloat;
    LuminanceAlpha16F = 0x881f: LuminanceAlpha Float [16, 16] HalfFloat;
    Alpha32F = 0x8816: Alpha Float [32] Float;
    Luminance32F = 0x8818: Luminance Float [32] Float;
    LuminanceAlpha32F = 0x8819: LuminanceAlpha Float [32, 32] Float;

    Depth16 = 0x81a5: Depth Unorm [16] UnsignedShort UnsignedInt;
    Depth24 = 0x81a6: Depth Unorm [24] UnsignedInt;
    Depth32F = 0x8cac: Depth Float [32] Float;
    Depth24Stencil8 = 0x88f0: DepthStencil Unorm [24, 8] Packed248;
    Depth32FStencil8 = 0x8cad: DepthStencil Float [32, 8] FloatAndStencil;
    Stencil8 = 0x8d48: Stencil Uint [8];
}

impl TryFrom<u32> for Format {
    type Error = ();

    fn try_from(value: u32) -> Result<Self, ()> {
        Self::ALL.iter().copied().find(|format| *format as u32 == value).ok_or(())
    }
}

impl Format {
    /// Those that it has.
    pub fn channels(self) -> Channels {
        self.info().channels
    }

    /// Of its colours, or of its depth.
    pub fn encoding(self) -> Encoding {
        self.info().encoding
    }

    /// Whether it has colours, and not depths or a stencil.
    pub fn is_color(self) -> bool {
        !self.has_depth() && !self.has_stencil()
    }

    /// Whether its alpha can be anything but 1.
    pub fn has_alpha(self) -> bool {
        matches!(self.channels(), Channels::Rgba | Channels::Alpha | Channels::LuminanceAlpha)
    }

    /// Whether it has depths.
    pub fn has_depth(self) -> bool {
        matches!(self.channels(), Channels::Depth | Channels::DepthStencil)
    }

    /// Whether it has a stencil.
    pub fn has_stencil(self) -> bool {
        matches!(self.channels(), Channels::Stencil | Channels::DepthStencil)
    }

    /// What a shader reads from it, unless that compares depths.
    pub fn sample_type(self) -> SampleType {
        match self.encoding() {
            Encoding::Int => SampleType::Int,
            Encoding::Uint => SampleType::Uint,
            _ => SampleType::Float,
        }
    }

    /// Whether a shader reads integers from it.
    pub fn is_integer(self) -> bool {
        self.sample_type() != SampleType::Float
    }

    /// Whether its colours are 32-bit floats, which only some adapters can filter or blend.
    pub fn is_float32(self) -> bool {
        self.is_color() && self.encoding() == Encoding::Float && self.info().bits[0] == 32
    }

    /// The form in which the GPU keeps its colours. Like most GPUs, wgpu has no formats of three
    /// channels, of luminance, or of 16 bits for a whole pixel. Those are widened.
    pub fn stored(self) -> PixelLayout {
        let FormatInfo { channels, encoding, bits, types } = *self.info();
        let kind = match encoding {
            _ if !self.is_color() => {
                return PixelLayout { channels: Channels::Depth, kind: DataType::Float };
            }
            Encoding::Float if bits[0] < 32 => DataType::HalfFloat,
            Encoding::Unorm if bits[0] < 8 => DataType::UnsignedByte,
            _ => types[0],
        };
        let is_native = matches!(channels, Channels::Red | Channels::Rg);
        PixelLayout { channels: if is_native { channels } else { Channels::Rgba }, kind }
    }
}

/// The form of one pixel in memory: the `format` and the `type` of a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PixelLayout {
    /// In order.
    pub channels: Channels,
    /// Of each of them, or of all together.
    pub kind: DataType,
}

impl PixelLayout {
    /// That of a canvas and of a decoded image.
    pub const RGBA8: Self = Self { channels: Channels::Rgba, kind: DataType::UnsignedByte };

    /// The size of one pixel.
    pub fn bytes(self) -> usize {
        let numbers = if self.kind.is_packed() { 1 } else { self.channels.count() };
        numbers * self.kind.bytes()
    }
}

impl Channels {
    /// How many there are.
    pub fn count(self) -> usize {
        match self {
            Self::Red | Self::Alpha | Self::Luminance | Self::Depth | Self::Stencil => 1,
            Self::Rg | Self::LuminanceAlpha | Self::DepthStencil => 2,
            Self::Rgb => 3,
            Self::Rgba => 4,
        }
    }
}

impl DataType {
    /// The size of one.
    pub fn bytes(self) -> usize {
        use DataType::*;
        match self {
            Byte | UnsignedByte => 1,
            Short | UnsignedShort | HalfFloat | Packed565 | Packed4444 | Packed5551 => 2,
            Int | UnsignedInt | Float => 4,
            Packed1010102 | PackedFloats | SharedExponent | Packed248 => 4,
            FloatAndStencil => 8,
        }
    }

    /// Whether one holds all the channels of a pixel.
    pub fn is_packed(self) -> bool {
        use DataType::*;
        !matches!(
            self,
            Byte | UnsignedByte | Short | UnsignedShort | Int | UnsignedInt | HalfFloat | Float
        )
    }
}
