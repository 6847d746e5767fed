//! Getting a draw call's vertices from its buffers.
//!
//! The GPU reads them itself where wgpu has a way to say how. For the rest the CPU helps, which a
//! trace shows as `GatherVertices`: `order.rs` writes other indices, `fetch.rs` converts an array,
//! and as a last resort `gather.rs` writes out every vertex.

mod fetch;
mod gather;
mod order;

use std::io;
use std::ops::Range;

use browserlab_protocol::gpu::webgl::{ArrayLayout, Geometry, IndexType, Input, Mode, ObjectId};
use browserlab_trace::events;
use wgpu::{PrimitiveTopology as Topology, VertexStepMode as Step};

use self::fetch::VALUE_BYTES;
pub(super) use self::gather::for_capture;
use super::buffers::Buffers;
use crate::device::Gpu;
use crate::missing;

/// The vertices of the square that stands for a point.
const POINT_CORNERS: Range<u32> = 0..4;
/// A call for which the CPU would have to write more draws nothing.
const MAX_REWRITTEN_BYTES: u64 = 192 << 20;

/// What a pipeline must know about the vertices.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub(super) struct VertexInput {
    pub(super) topology: Topology,
    /// A point is drawn as an instance of a square, because wgpu's own have no size.
    is_points: bool,
    /// Whether `gl_VertexID` and `gl_InstanceID` come as an attribute.
    has_ids: bool,
    pub(super) strip_index_format: Option<wgpu::IndexFormat>,
    pub(super) layouts: Vec<BufferLayout>,
}

impl VertexInput {
    /// Of the vertex stage, as `glsl/` names them.
    pub(super) fn entry_point(&self) -> &'static str {
        match (self.has_ids, self.is_points) {
            (false, false) => "main",
            (false, true) => "points",
            (true, false) => "gathered",
            (true, true) => "gathered_points",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct BufferLayout {
    pub(super) stride: u64,
    /// Whether the GPU moves on by `stride` for each vertex or for each instance.
    pub(super) step: Step,
    pub(super) attributes: Vec<wgpu::VertexAttribute>,
}

/// A buffer from an offset on. `None` is the pass's scratch buffer.
type Source = (Option<wgpu::Buffer>, u64);

#[derive(Default)]
pub(super) struct Vertices {
    pub(super) input: VertexInput,
    buffers: Vec<Source>,
    indices: Option<(Source, wgpu::IndexFormat)>,
    /// The vertices or indices.
    range: Range<u32>,
    instances: Range<u32>,
}

/// `None` if there is nothing to draw.
pub(super) fn prepare(
    gpu: &Gpu,
    geometry: &Geometry,
    buffers: &mut Buffers,
    scratch: &mut Vec<u8>,
) -> io::Result<Option<Vertices>> {
    settle(gpu, geometry, buffers)?;
    let mut vertices = Vertices::default();
    vertices.input.is_points = geometry.mode == Mode::Points;
    let must_gather = needs_gathering(gpu, geometry);
    if !is_within_limit(rewritten_bytes(gpu, geometry, must_gather)) {
        return Ok(None);
    }
    if must_gather {
        vertices.gather(gpu, geometry, buffers, scratch).ok_or_else(|| missing("vertex"))?;
    } else {
        vertices.bind_attributes(gpu, geometry, buffers, scratch)?;
        vertices.bind_order(gpu, geometry, buffers, scratch)?;
    }
    Ok((!vertices.range.is_empty() && !vertices.instances.is_empty()).then_some(vertices))
}

fn is_within_limit(rewritten_bytes: u64) -> bool {
    if rewritten_bytes > MAX_REWRITTEN_BYTES {
        events::WebGlRefused { reason: "too many vertices to gather" }.mark();
    }
    rewritten_bytes <= MAX_REWRITTEN_BYTES
}

/// Waits for what the GPU is still writing to any buffer that the call reads.
fn settle(gpu: &Gpu, geometry: &Geometry, buffers: &mut Buffers) -> io::Result<()> {
    arrays(geometry).try_for_each(|(id, _)| buffers.settled(gpu, id).map(drop))
}

fn arrays(geometry: &Geometry) -> impl Iterator<Item = (ObjectId, &ArrayLayout)> {
    geometry.inputs.iter().filter_map(|(_, input)| match input {
        Input::Array(id, layout) => Some((*id, layout)),
        Input::Constant(..) => None,
    })
}

fn needs_gathering(gpu: &Gpu, geometry: &Geometry) -> bool {
    // Points use up instancing for their squares, so they can have no indices or instances of their own.
    let is_plain = || {
        geometry.indices.is_none()
            && geometry.instances == 1
            && arrays(geometry).all(|(_, layout)| layout.divisor == 0)
    };
    geometry.inputs.len() > gpu.max_vertex_buffers || (geometry.mode == Mode::Points && !is_plain())
}

/// The most that the CPU may write for the call.
fn rewritten_bytes(gpu: &Gpu, geometry: &Geometry, must_gather: bool) -> u64 {
    if must_gather {
        return gather::most_bytes(geometry);
    }
    let indices = if order::needs_list(gpu, geometry) { order::most_vertices(geometry) } else { 0 };
    let values = arrays(geometry).map(|(_, layout)| match layout.divisor {
        2.. => geometry.instances.into(),
        _ if fetch::format(layout).is_none() => fetch::values_read(geometry, layout),
        _ => 0,
    });
    indices * size_of::<u32>() as u64 + values.sum::<u64>() * VALUE_BYTES
}

fn append(scratch: &mut Vec<u8>, numbers: impl IntoIterator<Item = u32>) -> Source {
    let start = scratch.len() as u64;
    scratch.extend(numbers.into_iter().flat_map(u32::to_ne_bytes));
    (None, start)
}

impl Vertices {
    /// Gives each attribute a vertex buffer of its own.
    fn bind_attributes(
        &mut self,
        gpu: &Gpu,
        geometry: &Geometry,
        buffers: &mut Buffers,
        scratch: &mut Vec<u8>,
    ) -> io::Result<()> {
        for &(shader_location, input) in &geometry.inputs {
            let wide = fetch::wide_format(input.kind());
            let (mut source, stride, format) = match input {
                // With a stride of 0, every vertex reads the same value.
                Input::Constant(_, value) => (append(scratch, value), 0, wide),
                // wgpu moves on for every instance, so each needs a value of its own.
                Input::Array(id, layout @ ArrayLayout { divisor: 2.., .. }) => {
                    let indices = (0..geometry.instances).map(|one| layout.index_for(0, one));
                    let values = fetch::values(buffers.bytes(gpu, id)?, &layout, indices)?;
                    (append(scratch, values), VALUE_BYTES, wide)
                }
                Input::Array(id, layout) => {
                    if let Some(format) = fetch::format(&layout) {
                        let uploaded = buffers.uploaded(gpu, id, wgpu::BufferUsages::VERTEX)?;
                        ((Some(uploaded), layout.offset), layout.step(), format)
                    } else {
                        let count = fetch::values_read(geometry, &layout);
                        let converted = buffers.settled(gpu, id)?.converted(gpu, &layout, count)?;
                        ((Some(converted), 0), VALUE_BYTES, wide)
                    }
                }
            };
            let is_by_vertex = matches!(input, Input::Array(_, ArrayLayout { divisor: 0, .. }));
            let is_points = self.input.is_points;
            if is_points {
                // Points are instances, which count from 0, so their buffer starts at the first one.
                source.1 += u64::from(geometry.first) * stride;
            }
            let step = if is_by_vertex && !is_points { Step::Vertex } else { Step::Instance };
            let attributes = vec![wgpu::VertexAttribute { format, offset: 0, shader_location }];
            self.input.layouts.push(BufferLayout { stride, step, attributes });
            self.buffers.push(source);
        }
        Ok(())
    }

    /// Says which vertices make which primitives.
    fn bind_order(
        &mut self,
        gpu: &Gpu,
        geometry: &Geometry,
        buffers: &mut Buffers,
        scratch: &mut Vec<u8>,
    ) -> io::Result<()> {
        let Geometry { mode, first, count, instances, .. } = *geometry;
        self.input.topology = order::list_topology(mode);
        if mode == Mode::Points {
            (self.range, self.instances) = (POINT_CORNERS, 0..count);
            return Ok(());
        }
        self.instances = 0..instances;
        if order::needs_list(gpu, geometry) {
            let _span = events::GatherVertices { vertices: count }.begin();
            let list = order::list(gpu, geometry, buffers).ok_or_else(|| missing("index"))?;
            self.range = 0..list.len() as u32;
            self.indices = Some((append(scratch, list), wgpu::IndexFormat::Uint32));
            return Ok(());
        }
        self.range = first..first + count;
        match mode {
            Mode::LineStrip => self.input.topology = Topology::LineStrip,
            Mode::TriangleStrip => self.input.topology = Topology::TriangleStrip,
            _ => {}
        }
        if let Some((id, kind)) = geometry.indices {
            let is_wide = kind == IndexType::Int;
            let format =
                if is_wide { wgpu::IndexFormat::Uint32 } else { wgpu::IndexFormat::Uint16 };
            let uploaded = buffers.uploaded(gpu, id, wgpu::BufferUsages::INDEX)?;
            self.indices = Some(((Some(uploaded), 0), format));
            self.input.strip_index_format = self.input.topology.is_strip().then_some(format);
        }
        Ok(())
    }

    pub(super) fn bind_and_draw(&self, pass: &mut wgpu::RenderPass, scratch: &wgpu::Buffer) {
        for (slot, (buffer, offset)) in (0..).zip(&self.buffers) {
            pass.set_vertex_buffer(slot, buffer.as_ref().unwrap_or(scratch).slice(offset..));
        }
        let (range, instances) = (self.range.clone(), self.instances.clone());
        match &self.indices {
            Some(((buffer, offset), format)) => {
                pass.set_index_buffer(buffer.as_ref().unwrap_or(scratch).slice(offset..), *format);
                pass.draw_indexed(range, 0, instances);
            }
            None => pass.draw(range, instances),
        }
    }
}
