//! Converts rows of pixels between the form that a page uses and the one that is stored:
//! section 3.7.2 of <https://registry.khronos.org/OpenGL/specs/es/3.0/es_spec_3.0.pdf>

use std::borrow::Cow;

use browserlab_protocol::gpu::webgl::{Channels, DataType, Format, PixelLayout, Read, Write};
use browserlab_raster::premultiply;
use half::f16;

/// Red, green, blue and alpha. An `f64` holds every number that a pixel can have.
type Color = [f64; 4];

pub(super) struct Conversion {
    from: PixelLayout,
    /// What this form cannot hold is lost on the way.
    via: PixelLayout,
    to: PixelLayout,
    /// Integers keep their values. Otherwise the largest of each type stands for 1.
    is_integer: bool,
    premultiplies: bool,
}

impl Conversion {
    pub(super) fn for_write(write: &Write, format: Format) -> Self {
        let Write { layout: from, named: via, premultiplies, .. } = *write;
        Self { from, via, to: format.stored(), is_integer: format.is_integer(), premultiplies }
    }

    pub(super) fn for_read(read: &Read) -> Self {
        let (from, is_integer) = (read.from.format.stored(), read.from.format.is_integer());
        Self { from, via: from, to: read.layout, is_integer, premultiplies: false }
    }

    pub(super) fn changes_nothing(&self) -> bool {
        self.from == self.to && self.via == self.to && !self.premultiplies
    }

    /// Fills the row `to`. There may be more in `from`.
    pub(super) fn convert(&self, from: &[u8], to: &mut [u8]) {
        if self.changes_nothing() {
            return to.copy_from_slice(&from[..to.len()]);
        }
        let (mut from, mut premultiplies) = (Cow::from(from), self.premultiplies);
        if premultiplies && self.from == PixelLayout::RGBA8 {
            premultiply(from.to_mut());
            premultiplies = false;
        }
        let kind = self.from.kind;
        let keeps_numbers = [self.via.kind, self.to.kind] == [kind; 2] && !kind.is_packed();
        match kind.bytes() {
            _ if premultiplies || !keeps_numbers => self.recompute(&from, to, premultiplies),
            1 => self.rearrange::<1>(&from, to),
            2 => self.rearrange::<2>(&from, to),
            _ => self.rearrange::<4>(&from, to),
        }
    }

    /// The quick way, for when only the channels differ. Each number has `N` bytes.
    fn rearrange<const N: usize>(&self, from: &[u8], to: &mut [u8]) {
        let (zero, mut one) = ([0; N], [0; N]);
        self.write_number(self.to.kind, 1.0, &mut one);
        // Where each channel of the result is found, among a pixel's numbers and then 0 and 1.
        let spread = |channels, places| spread(channels, places, 4, 5);
        let given = spread(self.from.channels, [0, 1, 2, 3]);
        let places =
            gather(self.to.channels, spread(self.via.channels, gather(self.via.channels, given)));

        let sources = from.as_chunks::<N>().0.chunks_exact(self.from.channels.count());
        let targets = to.as_chunks_mut::<N>().0.chunks_exact_mut(self.to.channels.count());
        for (from, to) in sources.zip(targets) {
            for (number, place) in to.iter_mut().zip(places) {
                *number = from.get(place).copied().unwrap_or(if place == 4 { zero } else { one });
            }
        }
    }

    fn recompute(&self, from: &[u8], to: &mut [u8], premultiplies: bool) {
        let narrower = short_fields(self.via.kind).filter(|_| self.via != self.from);
        for (from, to) in from.chunks(self.from.bytes()).zip(to.chunks_mut(self.to.bytes())) {
            let mut color = self.decode(self.from, from);
            if premultiplies && !self.is_integer {
                color = [color[0] * color[3], color[1] * color[3], color[2] * color[3], color[3]];
            }
            if let Some(fields) = narrower {
                color = std::array::from_fn(|channel| truncate(color[channel], fields[channel].1));
            }
            self.encode(
                self.to,
                spread(self.via.channels, gather(self.via.channels, color), 0.0, 1.0),
                to,
            );
        }
    }

    fn decode(&self, PixelLayout { channels, kind }: PixelLayout, pixel: &[u8]) -> Color {
        let numbers = match (kind, fields(kind)) {
            (_, Some(fields)) => fields.map(|(shift, bits)| {
                let largest = (1 << bits) - 1;
                self.normalize((word(pixel) >> shift & largest).into(), largest.into())
            }),
            (DataType::PackedFloats, _) => small_floats(word(pixel)),
            (DataType::SharedExponent, _) => shared_exponent(word(pixel)),
            _ => {
                let mut numbers = pixel.chunks(kind.bytes()).map(|one| self.read_number(kind, one));
                [(); 4].map(|()| numbers.next().unwrap_or(0.0))
            }
        };
        spread(channels, numbers, 0.0, 1.0)
    }

    fn encode(&self, PixelLayout { channels, kind }: PixelLayout, color: Color, pixel: &mut [u8]) {
        let numbers = gather(channels, color);
        let Some(fields) = fields(kind) else {
            for (bytes, number) in pixel.chunks_mut(kind.bytes()).zip(numbers) {
                self.write_number(kind, number, bytes);
            }
            return;
        };
        let packed = fields.iter().zip(numbers).fold(0, |all, (&(shift, bits), number)| {
            let largest = (1_u32 << bits) - 1;
            all | (self.denormalize(number, largest.into()) as u32).min(largest) << shift
        });
        write_word(packed, pixel);
    }

    fn read_number(&self, kind: DataType, bytes: &[u8]) -> f64 {
        let word = word(bytes);
        let integer = match kind {
            DataType::Float => return f32::from_bits(word).into(),
            DataType::HalfFloat => return f16::from_bits(word as u16).to_f64(),
            DataType::Byte => (word as i8).into(),
            DataType::Short => (word as i16).into(),
            DataType::Int => (word as i32).into(),
            _ => word.into(),
        };
        self.normalize(integer, largest(kind))
    }

    fn write_number(&self, kind: DataType, number: f64, bytes: &mut [u8]) {
        let word = match kind {
            DataType::Float => (number as f32).to_bits(),
            DataType::HalfFloat => f16::from_f64(number).to_bits().into(),
            _ => self.denormalize(number, largest(kind)).min(largest(kind)) as i64 as u32,
        };
        write_word(word, bytes);
    }

    fn normalize(&self, integer: f64, largest: f64) -> f64 {
        if self.is_integer { integer } else { (integer / largest.max(1.0)).max(-1.0) }
    }

    fn denormalize(&self, number: f64, largest: f64) -> f64 {
        if self.is_integer { number } else { (number * largest).round() }
    }
}

/// Keeps the highest `bits` of a channel that came from a byte, as Chromium does.
fn truncate(channel: f64, bits: u32) -> f64 {
    let kept = (channel * f64::from(u8::MAX)).round() as u32 >> (8 - bits);
    f64::from(kept) / f64::from((1_u32 << bits) - 1).max(1.0)
}

/// A pixel's numbers as red, green, blue and alpha.
fn spread<T: Copy>(
    channels: Channels,
    [first, second, third, fourth]: [T; 4],
    zero: T,
    one: T,
) -> [T; 4] {
    match channels {
        Channels::Rgba => [first, second, third, fourth],
        Channels::Rgb => [first, second, third, one],
        Channels::Rg | Channels::DepthStencil => [first, second, zero, one],
        Channels::Red | Channels::Depth | Channels::Stencil => [first, zero, zero, one],
        Channels::Alpha => [zero, zero, zero, first],
        Channels::Luminance => [first, first, first, one],
        Channels::LuminanceAlpha => [first, first, first, second],
    }
}

/// The reverse. A pixel takes as many of the results as it has channels.
fn gather<T: Copy>(channels: Channels, color @ [red, .., alpha]: [T; 4]) -> [T; 4] {
    match channels {
        Channels::Alpha => [alpha; 4],
        Channels::LuminanceAlpha => [red, alpha, alpha, alpha],
        _ => color,
    }
}

/// The shift and the bits of each channel, for the types that pack integers.
fn fields(kind: DataType) -> Option<[(u32, u32); 4]> {
    let wide = (kind == DataType::Packed1010102).then_some([(0, 10), (10, 10), (20, 10), (30, 2)]);
    wide.or_else(|| short_fields(kind))
}

fn short_fields(kind: DataType) -> Option<[(u32, u32); 4]> {
    match kind {
        DataType::Packed565 => Some([(11, 5), (5, 6), (0, 5), (0, 0)]),
        DataType::Packed4444 => Some([(12, 4), (8, 4), (4, 4), (0, 4)]),
        DataType::Packed5551 => Some([(11, 5), (6, 5), (1, 5), (0, 1)]),
        _ => None,
    }
}

fn largest(kind: DataType) -> f64 {
    match kind {
        DataType::Byte => i8::MAX.into(),
        DataType::UnsignedByte => u8::MAX.into(),
        DataType::Short => i16::MAX.into(),
        DataType::UnsignedShort => u16::MAX.into(),
        DataType::Int => i32::MAX.into(),
        _ => u32::MAX.into(),
    }
}

/// The number in one, two or four `bytes`.
fn word(bytes: &[u8]) -> u32 {
    match *bytes {
        [byte] => byte.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        _ => bytes.first_chunk().copied().map_or(0, u32::from_ne_bytes),
    }
}

fn write_word(word: u32, bytes: &mut [u8]) {
    match bytes.len() {
        1 => bytes[0] = word as u8,
        2 => bytes.copy_from_slice(&(word as u16).to_ne_bytes()),
        _ => bytes.copy_from_slice(&word.to_ne_bytes()),
    }
}

/// Floats of 11, 11 and 10 bits. Each is a half float without its sign and its lowest bits.
fn small_floats(word: u32) -> Color {
    let halves = [(word & 0x7ff) << 4, (word >> 11 & 0x7ff) << 4, (word >> 22) << 5, 0];
    halves.map(|bits| f16::from_bits(bits as u16).to_f64())
}

/// Three mantissas of 9 bits, and one exponent with a bias of 15.
fn shared_exponent(word: u32) -> Color {
    let scale = 2_f64.powi((word >> 27) as i32 - 15 - 9);
    [0, 9, 18, 0].map(|shift| f64::from(word >> shift & 0x1ff) * scale)
}

/// One opaque texel, as it is stored.
pub(super) fn black(format: Format) -> Vec<u8> {
    let (to, is_integer) = (format.stored(), format.is_integer());
    let mut texel = vec![0; to.bytes()];
    let conversion = Conversion { from: to, via: to, to, is_integer, premultiplies: false };
    conversion.encode(to, [0.0, 0.0, 0.0, 1.0], &mut texel);
    texel
}

pub(super) fn depth_and_stencil(kind: DataType, pixel: &[u8]) -> (f32, u8) {
    let first = word(pixel);
    match kind {
        DataType::Float => (f32::from_bits(first), 0),
        DataType::FloatAndStencil => (f32::from_bits(first), word(&pixel[4..]) as u8),
        DataType::Packed248 => ((first >> 8) as f32 / (u32::MAX >> 8) as f32, first as u8),
        _ => ((f64::from(first) / largest(kind)) as f32, 0),
    }
}
