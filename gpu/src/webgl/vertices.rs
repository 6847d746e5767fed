//! Buffers, and getting a draw call's vertices from them.
//!
//! The GPU reads them itself where wgpu has a way to say how. It has none for fans, loops, indices
//! of one byte, divisors above 1, or most arrays of integers. Those are gathered on the CPU.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use browserlab_protocol::gpu::webgl::{
    ArrayLayout, Component, Geometry, IndexType, Input, Mode, ObjectId,
};
use browserlab_trace::events;
use wgpu::util::DeviceExt;
use wgpu::{PrimitiveTopology as Topology, VertexStepMode as Step};

use super::{convert, missing};
use crate::device::Gpu;

const VEC4_BYTES: u64 = 16;
const MAX_GATHERED_BYTES: u64 = 192 << 20;

pub(super) struct Buffer {
    bytes: Vec<u8>,
    /// Made again after each change, so that calls which are still waiting keep their own.
    uploaded: Option<wgpu::Buffer>,
}

impl Buffer {
    pub(super) fn new(length: usize) -> Self {
        Self { bytes: vec![0; length], uploaded: None }
    }

    pub(super) fn write(&mut self, offset: usize, bytes: &[u8]) -> Option<()> {
        self.uploaded = None;
        self.bytes.get_mut(offset..offset.checked_add(bytes.len())?)?.copy_from_slice(bytes);
        Some(())
    }

    /// WebGL lets a buffer hold vertices or indices, and never both.
    fn uploaded(&mut self, gpu: &Gpu, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor =
            wgpu::util::BufferInitDescriptor { label: None, contents: &self.bytes, usage };
        self.uploaded.get_or_insert_with(|| gpu.device.create_buffer_init(&descriptor)).clone()
    }
}

/// What a pipeline must know about the vertices.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub(super) topology: Topology,
    /// A point is drawn as an instance of a square, because wgpu's own have no size.
    pub(super) is_points: bool,
    pub(super) strip_index_format: Option<wgpu::IndexFormat>,
    /// The stride, step and attributes of each buffer.
    pub(super) layouts: Vec<(u64, Step, Vec<wgpu::VertexAttribute>)>,
}

pub(super) struct Vertices {
    pub(super) shape: Shape,
    /// Each with an offset. `None` is the pass's scratch buffer.
    pub(super) buffers: Vec<(Option<wgpu::Buffer>, u64)>,
    pub(super) indices: Option<(wgpu::Buffer, wgpu::IndexFormat)>,
    /// The vertices or indices, and the instances, of each draw.
    pub(super) draws: Vec<(Range<u32>, Range<u32>)>,
}

type Buffers = HashMap<ObjectId, Buffer>;

pub(super) fn prepare(
    gpu: &Gpu,
    geometry: &Geometry,
    buffers: &mut Buffers,
    scratch: &mut Vec<u8>,
) -> io::Result<Vertices> {
    let topology = match geometry.mode {
        Mode::Lines => Topology::LineList,
        Mode::LineLoop | Mode::LineStrip => Topology::LineStrip,
        Mode::Triangles | Mode::TriangleFan => Topology::TriangleList,
        Mode::Points | Mode::TriangleStrip => Topology::TriangleStrip,
    };
    let is_points = geometry.mode == Mode::Points;
    let shape = Shape { topology, is_points, strip_index_format: None, layouts: Vec::new() };
    let mut vertices = Vertices { shape, buffers: Vec::new(), indices: None, draws: Vec::new() };
    if is_native(gpu, geometry) {
        vertices.bind(gpu, geometry, buffers, scratch)?;
    } else {
        vertices.gather(geometry, buffers, scratch).ok_or_else(|| missing("vertex"))?;
    }
    Ok(vertices)
}

fn is_native(gpu: &Gpu, Geometry { mode, inputs, indices, instances, .. }: &Geometry) -> bool {
    let is_points = *mode == Mode::Points;
    let is_readable = |(_, input): &(u32, Input)| match input {
        Input::Constant(_) => true,
        Input::Array(_, layout) => {
            layout.divisor <= u32::from(!is_points) && convert::vertex_format(layout).is_some()
        }
    };
    !matches!(mode, Mode::LineLoop | Mode::TriangleFan)
        && !matches!(indices, Some((_, IndexType::Byte)))
        && (!is_points || indices.is_none() && *instances == 1)
        && inputs.len() <= gpu.max_vertex_buffers
        && inputs.iter().all(is_readable)
}

impl Vertices {
    fn bind(
        &mut self,
        gpu: &Gpu,
        geometry: &Geometry,
        buffers: &mut Buffers,
        scratch: &mut Vec<u8>,
    ) -> io::Result<()> {
        let mut uploaded = |id, usage| {
            buffers
                .get_mut(&id)
                .map(|buffer| buffer.uploaded(gpu, usage))
                .ok_or_else(|| missing(id))
        };
        let (is_points, &Geometry { first, count, instances, .. }) =
            (self.shape.is_points, geometry);
        for &(shader_location, input) in &geometry.inputs {
            let (stride, step, format) = match input {
                Input::Constant(value) => {
                    self.buffers.push((None, scratch.len() as u64));
                    scratch.extend(value.map(f32::to_ne_bytes).as_flattened());
                    (0, Step::Instance, None)
                }
                Input::Array(id, layout) => {
                    let skipped = if is_points { u64::from(first) * layout.step() } else { 0 };
                    let buffer = uploaded(id, wgpu::BufferUsages::VERTEX)?;
                    self.buffers.push((Some(buffer), layout.offset + skipped));
                    let step =
                        if is_points || layout.divisor > 0 { Step::Instance } else { Step::Vertex };
                    (layout.step(), step, convert::vertex_format(&layout))
                }
            };
            let format = format.unwrap_or(wgpu::VertexFormat::Float32x4);
            let attribute = wgpu::VertexAttribute { format, offset: 0, shader_location };
            self.shape.layouts.push((stride, step, vec![attribute]));
        }
        if let Some((id, kind)) = geometry.indices {
            let format = if kind == IndexType::Int {
                wgpu::IndexFormat::Uint32
            } else {
                wgpu::IndexFormat::Uint16
            };
            self.indices = Some((uploaded(id, wgpu::BufferUsages::INDEX)?, format));
            self.shape.strip_index_format = self.shape.topology.is_strip().then_some(format);
        }
        self.draws.push(if is_points {
            (0..4, 0..count)
        } else {
            (first..first + count, 0..instances)
        });
        Ok(())
    }

    /// Writes out every vertex of every instance, with each attribute as four floats.
    fn gather(
        &mut self,
        geometry: &Geometry,
        buffers: &Buffers,
        scratch: &mut Vec<u8>,
    ) -> Option<()> {
        let Geometry { count, instances, .. } = *geometry;
        let _span = events::GatherVertices { vertices: count }.begin();
        let stride = geometry.inputs.len() as u64 * VEC4_BYTES;
        let repeats = if geometry.mode == Mode::TriangleFan { 3 } else { 1 };
        let most = (u64::from(count) * repeats + 1).saturating_mul(instances.into());
        if most.saturating_mul(stride.max(VEC4_BYTES)) > MAX_GATHERED_BYTES {
            events::WebGlRefused { reason: "too many vertices to gather" }.mark();
            return Some(());
        }
        let (order, start) = (order(geometry, buffers)?, scratch.len() as u64);
        for instance in 0..instances {
            for &vertex in &order {
                for (_, input) in &geometry.inputs {
                    let value = match input {
                        Input::Constant(value) => *value,
                        Input::Array(id, layout) => {
                            let index = instance.checked_div(layout.divisor).unwrap_or(vertex);
                            read(&buffers.get(id)?.bytes, layout, index)?
                        }
                    };
                    scratch.extend(value.map(f32::to_ne_bytes).as_flattened());
                }
            }
        }
        let each = order.len() as u32;
        if stride > 0 && each > 0 {
            let attributes =
                geometry.inputs.iter().zip(0..).map(|(&(shader_location, _), place)| {
                    wgpu::VertexAttribute {
                        format: wgpu::VertexFormat::Float32x4,
                        offset: place * VEC4_BYTES,
                        shader_location,
                    }
                });
            let step = if self.shape.is_points { Step::Instance } else { Step::Vertex };
            self.shape.layouts.push((stride, step, attributes.collect()));
            self.buffers.push((None, start));
        }
        self.draws = match each {
            0 => Vec::new(),
            _ if self.shape.is_points => vec![(0..4, 0..each * instances)],
            _ => (0..instances).map(|one| (one * each..(one + 1) * each, 0..1)).collect(),
        };
        Some(())
    }
}

/// The vertices of one instance, with a fan as separate triangles and a loop as a closed strip.
fn order(geometry: &Geometry, buffers: &Buffers) -> Option<Vec<u32>> {
    let Geometry { first, count, .. } = *geometry;
    let mut order: Vec<u32> = match geometry.indices {
        Some((id, kind)) => kind.read(&buffers.get(&id)?.bytes, first, count)?.collect(),
        None => (first..first + count).collect(),
    };
    match (geometry.mode, order.first().copied()) {
        (Mode::LineLoop, Some(start)) => order.push(start),
        (Mode::TriangleFan, Some(hub)) => {
            order = order[1..].windows(2).flat_map(|rim| [hub, rim[0], rim[1]]).collect();
        }
        _ => {}
    }
    Some(order)
}

fn read(buffer: &[u8], layout: &ArrayLayout, index: u32) -> Option<[f32; 4]> {
    let start = layout.offset + u64::from(index) * layout.step();
    let bytes = buffer.get(start as usize..(start + layout.value_bytes()) as usize)?;
    let mut value = [0.0, 0.0, 0.0, 1.0];
    for (out, bytes) in value.iter_mut().zip(bytes.chunks(layout.component.bytes() as usize)) {
        let (number, most): (f32, f32) = match layout.component {
            Component::Byte => (bytes[0].cast_signed().into(), i8::MAX.into()),
            Component::UnsignedByte => (bytes[0].into(), u8::MAX.into()),
            Component::Short => (i16::from_ne_bytes(*bytes.first_chunk()?).into(), i16::MAX.into()),
            Component::UnsignedShort => {
                (u16::from_ne_bytes(*bytes.first_chunk()?).into(), u16::MAX.into())
            }
            Component::Float => (f32::from_ne_bytes(*bytes.first_chunk()?), 1.0),
        };
        let is_scaled = layout.is_normalized && layout.component != Component::Float;
        *out = if is_scaled { (number / most).max(-1.0) } else { number };
    }
    Some(value)
}
