//! The forms in which a page gives pixels, and turning them into the RGBA that is stored.

use boa_engine::builtins::typed_array::TypedArrayKind;
use browserlab_protocol::gpu::webgl::Format;

use super::binding::{Checked, invalid_enum, invalid_operation, named};
use super::constants as gl;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct PixelFormat {
    pub(super) channels: Format,
    /// The bits of red, green, blue and alpha, if a pixel is packed into 16.
    packing: Option<[u32; 4]>,
}

impl From<Format> for PixelFormat {
    fn from(channels: Format) -> Self {
        Self { channels, packing: None }
    }
}

impl PixelFormat {
    pub(super) fn new(format: u32, kind: u32) -> Checked<Self> {
        let channels = named(format)?;
        let (needed, bits) = match kind {
            gl::UNSIGNED_BYTE => return Ok(Self { channels, packing: None }),
            gl::UNSIGNED_SHORT_5_6_5 => (Format::Rgb, [5, 6, 5, 0]),
            gl::UNSIGNED_SHORT_4_4_4_4 => (Format::Rgba, [4; 4]),
            gl::UNSIGNED_SHORT_5_5_5_1 => (Format::Rgba, [5, 5, 5, 1]),
            _ => return Err(invalid_enum("there is no such type of pixel")),
        };
        let format = Some(Self { channels, packing: Some(bits) }).filter(|_| channels == needed);
        format.ok_or(invalid_operation("the format and the type do not go together"))
    }

    pub(super) fn bytes(self) -> usize {
        match self.channels {
            _ if self.packing.is_some() => 2,
            Format::Alpha | Format::Luminance => 1,
            Format::LuminanceAlpha => 2,
            Format::Rgb => 3,
            Format::Rgba => 4,
        }
    }

    pub(super) fn is_held_by(self, array: Option<TypedArrayKind>) -> bool {
        match self.packing {
            Some(_) => array == Some(TypedArrayKind::Uint16),
            None => matches!(array, Some(TypedArrayKind::Uint8 | TypedArrayKind::Uint8Clamped)),
        }
    }

    /// Fills `to` with the RGBA of a row of such pixels.
    pub(super) fn expand(self, from: &[u8], to: &mut [u8]) {
        fn each<const N: usize>(from: &[u8], to: &mut [u8], expand: impl Fn([u8; N]) -> [u8; 4]) {
            to.as_chunks_mut()
                .0
                .iter_mut()
                .zip(from.as_chunks().0)
                .for_each(|(to, from)| *to = expand(*from));
        }
        match (self.packing, self.channels) {
            (Some(bits), _) => {
                each(from, to, |pixel| unpack(u16::from_ne_bytes(pixel).into(), bits))
            }
            (_, Format::Alpha) => each(from, to, |[alpha]| [0, 0, 0, alpha]),
            (_, Format::Luminance) => each(from, to, |[grey]| [grey, grey, grey, 255]),
            (_, Format::LuminanceAlpha) => {
                each(from, to, |[grey, alpha]| [grey, grey, grey, alpha])
            }
            (_, Format::Rgb) => each(from, to, |[red, green, blue]| [red, green, blue, 255]),
            (_, Format::Rgba) => to.copy_from_slice(&from[..to.len()]),
        }
    }
}

fn unpack(pixel: u32, bits: [u32; 4]) -> [u8; 4] {
    let mut shift = 16;
    bits.map(|bits| {
        shift -= bits;
        let most = (1 << bits) - 1;
        ((pixel >> shift & most) * 255 + most / 2)
            .checked_div(most)
            .map_or(255, |value| value as u8)
    })
}

/// Leaves of an image's RGBA what a texture of this `format` holds.
pub(super) fn reduce(format: PixelFormat, pixels: &mut [u8]) {
    if let Some(bits) = format.packing {
        let pack = |pixel: [u8; 4]| {
            pixel
                .iter()
                .zip(bits)
                .fold(0, |all, (value, bits)| all << bits | u32::from(*value) >> (8 - bits))
        };
        return pixels
            .as_chunks_mut()
            .0
            .iter_mut()
            .for_each(|pixel| *pixel = unpack(pack(*pixel), bits));
    }
    let keep: fn([u8; 4]) -> [u8; 4] = match format.channels {
        Format::Rgba => return,
        Format::Alpha => |[.., alpha]| [0, 0, 0, alpha],
        Format::Luminance => |[red, ..]| [red, red, red, 255],
        Format::LuminanceAlpha => |[red, .., alpha]| [red, red, red, alpha],
        Format::Rgb => |[red, green, blue, _]| [red, green, blue, 255],
    };
    pixels.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = keep(*pixel));
}

/// The distance between rows of `row_bytes`, and the bytes of `rows` of them. The last is not padded.
pub(super) fn padded(row_bytes: usize, rows: u32, alignment: u32) -> (usize, usize) {
    let stride = row_bytes.next_multiple_of(alignment as usize);
    (
        stride,
        rows.checked_sub(1)
            .map_or(0, |full| stride.saturating_mul(full as usize).saturating_add(row_bytes)),
    )
}
