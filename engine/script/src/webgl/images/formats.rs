//! Which formats a context has, and what each is good for. That depends on its version and on the
//! extensions that the page has asked for.

use boa_engine::builtins::typed_array::TypedArrayKind;
use browserlab_protocol::gpu::webgl::{Channels, DataType, Encoding, Format, PixelLayout};

use crate::webgl::binding::{Checked, invalid_enum, invalid_operation, invalid_value, require};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::extensions as extension;

const INTEGER_FORMATS: [(u32, Channels); 4] = [
    (gl::RED_INTEGER, Channels::Red),
    (gl::RG_INTEGER, Channels::Rg),
    (gl::RGB_INTEGER, Channels::Rgb),
    (gl::RGBA_INTEGER, Channels::Rgba),
];

/// The `format` and the `type` of a call.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PixelFormat {
    pub(super) layout: PixelLayout,
    pub(super) is_integer: bool,
    /// Only `EXT_sRGB` says so here, and not in the internal format.
    is_srgb: bool,
}

impl PixelFormat {
    pub(super) fn new(gl: &Gl, format: u32, kind: u32) -> Checked<Self> {
        Self::with_type(gl, format, data_type(gl, kind)?)
    }

    pub(super) fn with_type(gl: &Gl, format: u32, kind: DataType) -> Checked<Self> {
        let integer = INTEGER_FORMATS.iter().find(|(name, _)| *name == format && gl.is_webgl2());
        let channels = match format {
            gl::RED | gl::RG | gl::DEPTH_COMPONENT | gl::DEPTH_STENCIL if gl.is_webgl2() => {
                format.try_into().ok()
            }
            _ => integer.map(|(_, channels)| *channels).or_else(|| unsized_channels(gl, format)),
        };
        let channels = channels.ok_or(invalid_enum("there is no such format of pixels"))?;
        let is_srgb = matches!(format, gl::SRGB | gl::SRGB_ALPHA);
        Ok(Self { layout: PixelLayout { channels, kind }, is_integer: integer.is_some(), is_srgb })
    }

    pub(super) fn of(channels: Channels, kind: DataType, is_integer: bool) -> Self {
        Self { layout: PixelLayout { channels, kind }, is_integer, is_srgb: false }
    }

    /// The two names that a page uses for it.
    pub(super) fn names(self, gl: &Gl) -> (u32, u32) {
        let PixelLayout { channels, kind } = self.layout;
        let integer =
            INTEGER_FORMATS.iter().find(|(_, known)| *known == channels && self.is_integer);
        let is_extension = kind == DataType::HalfFloat && !gl.is_webgl2();
        (
            integer.map_or(channels as u32, |(name, _)| *name),
            if is_extension { gl::HALF_FLOAT_OES } else { kind as u32 },
        )
    }

    /// The format of an image that has no sized internal format, and is made of such pixels.
    pub(super) fn implied(self, gl: &Gl) -> Option<Format> {
        let is_like = |format: &Format| {
            let is_allowed = match format.encoding() {
                Encoding::Srgb => self.is_srgb,
                Encoding::Unorm => !self.is_srgb && *format != Format::Rgb10A2,
                Encoding::Float => !self.is_srgb && !gl.is_webgl2() && format.is_color(),
                _ => false,
            };
            let usual_type = format.info().types.first();
            is_allowed
                && format.channels() == self.layout.channels
                && usual_type == Some(&self.layout.kind)
        };
        Format::ALL.iter().copied().find(is_like).filter(|_| !self.is_integer)
    }

    /// Whether table 3.2 of OpenGL ES 3.0 lets it fill an image of this `format`.
    pub(super) fn suits(self, format: Format) -> bool {
        format.channels() == self.layout.channels
            && format.is_integer() == self.is_integer
            && format.info().types.contains(&self.layout.kind)
    }

    pub(super) fn is_held_by(self, array: Option<TypedArrayKind>) -> bool {
        use TypedArrayKind as Array;
        let needed = match self.layout.kind {
            DataType::UnsignedByte => {
                return matches!(array, Some(Array::Uint8 | Array::Uint8Clamped));
            }
            DataType::FloatAndStencil => return false,
            DataType::Byte => Array::Int8,
            DataType::Short => Array::Int16,
            DataType::Int => Array::Int32,
            DataType::Float => Array::Float32,
            kind if kind.bytes() == 2 => Array::Uint16,
            _ => Array::Uint32,
        };
        array == Some(needed)
    }
}

pub(super) fn data_type(gl: &Gl, kind: u32) -> Checked<DataType> {
    let is_known = match kind {
        _ if gl.is_webgl2() => true,
        gl::HALF_FLOAT_OES if gl.has(extension::TEXTURE_HALF_FLOAT) => {
            return Ok(DataType::HalfFloat);
        }
        gl::FLOAT => gl.has(extension::TEXTURE_FLOAT),
        gl::UNSIGNED_SHORT | gl::UNSIGNED_INT | gl::UNSIGNED_INT_24_8 => {
            gl.has(extension::DEPTH_TEXTURE)
        }
        gl::UNSIGNED_BYTE | gl::UNSIGNED_SHORT_5_6_5 => true,
        gl::UNSIGNED_SHORT_4_4_4_4 | gl::UNSIGNED_SHORT_5_5_5_1 => true,
        _ => false,
    };
    let kind = DataType::try_from(kind).ok().filter(|_| is_known);
    kind.ok_or(invalid_enum("there is no such type of pixel"))
}

/// Those of an internal format that leaves the sizes open.
pub(super) fn unsized_channels(gl: &Gl, name: u32) -> Option<Channels> {
    match name {
        gl::ALPHA | gl::RGB | gl::RGBA | gl::LUMINANCE | gl::LUMINANCE_ALPHA => {
            name.try_into().ok()
        }
        gl::DEPTH_COMPONENT | gl::DEPTH_STENCIL if gl.has(extension::DEPTH_TEXTURE) => {
            name.try_into().ok()
        }
        gl::SRGB if gl.has(extension::SRGB) => Some(Channels::Rgb),
        gl::SRGB_ALPHA if gl.has(extension::SRGB) => Some(Channels::Rgba),
        _ => None,
    }
}

/// A sized internal format of textures. Only WebGL 2 has those.
pub(super) fn sized(gl: &Gl, name: u32) -> Option<Format> {
    let is_named = |format: &Format| !is_legacy(*format) && *format != Format::Stencil8;
    Format::try_from(name).ok().filter(|format| gl.is_webgl2() && is_named(format))
}

fn is_legacy(format: Format) -> bool {
    matches!(format.channels(), Channels::Alpha | Channels::Luminance | Channels::LuminanceAlpha)
}

/// The format of a texture's new image, and whether the page named its sizes.
pub(super) fn for_texture(gl: &Gl, internal: u32, pixels: PixelFormat) -> Checked<(Format, bool)> {
    let mismatch =
        invalid_operation("the internal format, the format and the type do not go together");
    if let Some(format) = sized(gl, internal) {
        return require(pixels.suits(format), mismatch).map(|()| (format, true));
    }
    unsized_channels(gl, internal).ok_or(invalid_value("there is no such internal format"))?;
    let is_same = PixelFormat::with_type(gl, internal, pixels.layout.kind)? == pixels;
    Ok((pixels.implied(gl).filter(|_| is_same).ok_or(mismatch)?, false))
}

pub(super) fn for_renderbuffer(gl: &Gl, name: u32) -> Checked<Format> {
    let is_in_webgl1 = |format: Format| match format {
        Format::Rgba4 | Format::Rgb565 | Format::Rgb5A1 | Format::Depth16 | Format::Stencil8 => {
            true
        }
        Format::Srgb8Alpha8 => gl.has(extension::SRGB),
        _ => matches!(format, Format::Rgba32F | Format::Rgba16F | Format::Rgb16F),
    };
    let is_allowed = |format: &Format| {
        (gl.is_webgl2() || is_in_webgl1(*format))
            && (!format.is_color() || is_renderable(gl, *format))
    };
    let format = match name {
        gl::DEPTH_STENCIL => Some(Format::Depth24Stencil8),
        _ => Format::try_from(name).ok().filter(is_allowed),
    };
    format.ok_or(invalid_enum("a renderbuffer has no such format, or it needs an extension"))
}

/// Whether colours can be drawn into it.
pub(super) fn is_renderable(gl: &Gl, format: Format) -> bool {
    let is_rgb = format.channels() == Channels::Rgb;
    match format.encoding() {
        _ if !format.is_color() || is_legacy(format) => false,
        Encoding::Unorm => true,
        Encoding::Snorm => false,
        Encoding::Srgb | Encoding::Int | Encoding::Uint => !is_rgb,
        Encoding::Float if !gl.is_webgl2() && format.is_float32() => {
            gl.has(extension::WEBGL_COLOR_BUFFER_FLOAT)
        }
        Encoding::Float if !gl.is_webgl2() => gl.has(extension::COLOR_BUFFER_HALF_FLOAT),
        Encoding::Float if is_rgb => {
            format == Format::R11G11B10F && gl.has(extension::COLOR_BUFFER_FLOAT)
        }
        Encoding::Float => {
            gl.has(extension::COLOR_BUFFER_FLOAT)
                || (!format.is_float32() && gl.has(extension::COLOR_BUFFER_HALF_FLOAT))
        }
    }
}

/// Whether a sampler may mix its colours.
pub(super) fn is_filterable(gl: &Gl, format: Format) -> bool {
    match format.encoding() {
        _ if !format.is_color() || format.is_integer() => false,
        Encoding::Float if format.is_float32() => gl.has(extension::TEXTURE_FLOAT_LINEAR),
        Encoding::Float => gl.is_webgl2() || gl.has(extension::TEXTURE_HALF_FLOAT_LINEAR),
        _ => true,
    }
}

/// Whether a renderbuffer of it can have several samples for each pixel.
pub(super) fn can_multisample(format: Format) -> bool {
    !format.is_color() || !(format.is_integer() || format.is_float32())
}

/// The bits of red, green, blue, alpha, depth and stencil. A colour is stored with at least 8.
pub(super) fn bits(format: Format) -> [u32; 6] {
    let places: &[usize] = match format.channels() {
        Channels::Alpha => &[3],
        Channels::LuminanceAlpha => &[0, 3],
        Channels::Depth | Channels::DepthStencil => &[4, 5],
        Channels::Stencil => &[5],
        _ => &[0, 1, 2, 3],
    };
    let (given, mut all) = (format.info().bits, [0; 6]);
    for (&place, &bits) in places.iter().zip(given) {
        all[place] = if given[0] < 8 { 8 } else { bits };
    }
    all
}
