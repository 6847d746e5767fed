//! Reading an array of attributes: by the GPU if wgpu has a format for it, and else by the CPU.

use std::io;

use browserlab_protocol::gpu::webgl::{ArrayLayout, Component, Conversion, Geometry, NumberKind};
use browserlab_trace::events;
use wgpu::VertexFormat;

use super::MAX_REWRITTEN_BYTES;
use crate::device::Gpu;
use crate::missing;
use crate::webgl::buffers::{Buffer, upload};

/// The CPU writes each value as four numbers of 32 bits.
pub(super) const VALUE_BYTES: u64 = 16;
/// A buffer forgets its converted arrays when it has this many.
const MAX_CONVERTED_ARRAYS: usize = 256;

/// That of what the CPU writes.
pub(super) fn wide_format(kind: NumberKind) -> VertexFormat {
    match kind {
        NumberKind::Float => VertexFormat::Float32x4,
        NumberKind::Int => VertexFormat::Sint32x4,
        NumberKind::Uint => VertexFormat::Uint32x4,
    }
}

/// `None` if wgpu cannot read such an array.
pub(super) fn format(layout: &ArrayLayout) -> Option<VertexFormat> {
    use Conversion::{Keep, Normalize};
    use VertexFormat::*;
    let even = |two, four| [None, Some(two), None, Some(four)];
    let by_size = match (layout.component, layout.conversion) {
        (Component::Float, _) => [Float32, Float32x2, Float32x3, Float32x4].map(Some),
        (Component::HalfFloat, _) => even(Float16x2, Float16x4),
        (Component::Byte, Normalize) => even(Snorm8x2, Snorm8x4),
        (Component::Byte, Keep) => even(Sint8x2, Sint8x4),
        (Component::UnsignedByte, Normalize) => even(Unorm8x2, Unorm8x4),
        (Component::UnsignedByte, Keep) => even(Uint8x2, Uint8x4),
        (Component::Short, Normalize) => even(Snorm16x2, Snorm16x4),
        (Component::Short, Keep) => even(Sint16x2, Sint16x4),
        (Component::UnsignedShort, Normalize) => even(Unorm16x2, Unorm16x4),
        (Component::UnsignedShort, Keep) => even(Uint16x2, Uint16x4),
        (Component::Int, Keep) => [Sint32, Sint32x2, Sint32x3, Sint32x4].map(Some),
        (Component::UnsignedInt, Keep) => [Uint32, Uint32x2, Uint32x3, Uint32x4].map(Some),
        _ => return None,
    };
    let is_aligned = layout.step().is_multiple_of(4) && layout.offset.is_multiple_of(4);
    let format = (*by_size.get(layout.size.checked_sub(1)? as usize)?)?;
    (is_aligned && layout.step() >= layout.value_bytes()).then_some(format)
}

/// How many values of an array a call reaches.
pub(super) fn values_read(geometry: &Geometry, layout: &ArrayLayout) -> u64 {
    u64::from(layout.index_for(geometry.last_vertex, geometry.instances.saturating_sub(1))) + 1
}

impl Buffer {
    /// At least the first `count` values of an array, in a [`wide_format`]. They are kept until the
    /// buffer changes.
    pub(super) fn converted(
        &mut self,
        gpu: &Gpu,
        layout: &ArrayLayout,
        count: u64,
    ) -> io::Result<wgpu::Buffer> {
        let known = self.converted.get(layout);
        if let Some(known) = known.filter(|known| known.size() >= count * VALUE_BYTES) {
            return Ok(known.clone());
        }
        // With doubling, calls that each reach a little further convert the array only a few times.
        let doubled = known.map_or(0, |known| known.size() * 2).min(MAX_REWRITTEN_BYTES);
        let count = (doubled / VALUE_BYTES).min(layout.values_in(self.bytes.len())).max(count);
        let numbers = values(&self.bytes, layout, 0..count as u32)?;
        let bytes = Vec::from_iter(numbers.into_iter().flat_map(u32::to_ne_bytes));
        let converted = upload(gpu, &bytes, wgpu::BufferUsages::VERTEX);

        let kept_bytes: u64 = self.converted.values().map(wgpu::Buffer::size).sum();
        if self.converted.len() >= MAX_CONVERTED_ARRAYS || kept_bytes > MAX_REWRITTEN_BYTES {
            self.converted.clear();
        }
        self.converted.insert(*layout, converted.clone());
        Ok(converted)
    }
}

/// The numbers of the [`value`] at each of `indices`.
pub(super) fn values(
    buffer: &[u8],
    layout: &ArrayLayout,
    indices: impl ExactSizeIterator<Item = u32>,
) -> io::Result<Vec<u32>> {
    let _span = events::GatherVertices { vertices: indices.len() as u32 }.begin();
    let values: Option<Vec<_>> = indices.map(|index| value(buffer, layout, index)).collect();
    values.map(Vec::into_flattened).ok_or_else(|| missing("vertex"))
}

/// The bits of one attribute as a shader sees it. What the array lacks is taken from (0, 0, 0, 1).
pub(super) fn value(buffer: &[u8], layout: &ArrayLayout, index: u32) -> Option<[u32; 4]> {
    let start = layout.offset + u64::from(index) * layout.step();
    let bytes = buffer.get(start as usize..(start + layout.value_bytes()) as usize)?;
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |sum, byte| sum << 8 | u32::from(*byte));
    if layout.component.is_packed() {
        let fields = [(0, 10), (10, 10), (20, 10), (30, 2)];
        return Some(fields.map(|(shift, width)| number(word(bytes) >> shift, width, layout)));
    }
    let one = if layout.conversion == Conversion::Keep { 1 } else { 1_f32.to_bits() };
    let mut value = [0, 0, 0, one];
    for (out, bytes) in value.iter_mut().zip(bytes.chunks(layout.component.bytes() as usize)) {
        *out = number(word(bytes), 8 * bytes.len() as u32, layout);
    }
    Some(value)
}

/// From the lowest `width` bits of `bits`, by section 2.1.6 of OpenGL ES 3.0.
fn number(bits: u32, width: u32, layout: &ArrayLayout) -> u32 {
    let unused = u32::BITS - width;
    let (integer, largest) = match layout.component {
        Component::Float => return bits,
        Component::HalfFloat => return from_half(bits).to_bits(),
        Component::Byte | Component::Short | Component::Int | Component::Packed => {
            (i64::from((bits << unused).cast_signed() >> unused), i64::from(i32::MAX >> unused))
        }
        _ => (i64::from(bits << unused >> unused), i64::from(u32::MAX >> unused)),
    };
    match layout.conversion {
        Conversion::Keep => integer as u32,
        Conversion::ToFloat => (integer as f32).to_bits(),
        Conversion::Normalize => (integer as f32 / largest as f32).max(-1.0).to_bits(),
    }
}

/// A half float has a sign, 5 bits of exponent and 10 of fraction.
fn from_half(bits: u32) -> f32 {
    let (exponent, fraction) = ((bits >> 10 & 0x1f) as i32, (bits & 0x3ff) as f32 / 1024.0);
    let magnitude = match exponent {
        0 => fraction * 2_f32.powi(-14),
        0x1f if fraction == 0.0 => f32::INFINITY,
        0x1f => f32::NAN,
        _ => (1.0 + fraction) * 2_f32.powi(exponent - 15),
    };
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}
