//! The slowest path: the CPU does all of the GPU's fetching, and writes out every vertex of every instance.

use std::io;

use browserlab_protocol::gpu::webgl::{Geometry, Input, NumberKind};
use browserlab_trace::events;
use wgpu::VertexStepMode as Step;

use super::fetch::{self, VALUE_BYTES};
use super::{BufferLayout, POINT_CORNERS, Vertices, is_within_limit, order, settle};
use crate::device::Gpu;
use crate::missing;
use crate::webgl::buffers::Buffers;

pub(super) fn most_bytes(geometry: &Geometry) -> u64 {
    let stride = locations(geometry).len().max(1) as u64 * VALUE_BYTES;
    order::most_vertices(geometry).saturating_mul(geometry.instances.into()).saturating_mul(stride)
}

/// What each vertex has, in ascending order. `None` stands for its number and its instance's.
fn locations(geometry: &Geometry) -> Vec<(u32, Option<Input>)> {
    let inputs = geometry.inputs.iter().map(|&(location, input)| (location, Some(input)));
    let mut all = Vec::from_iter(inputs.chain(geometry.id_location.map(|ids| (ids, None))));
    all.sort_by_key(|(location, _)| *location);
    all
}

/// Appends the vertices of `order` for each instance. `None` if a buffer lacks any.
fn write_vertices(
    geometry: &Geometry,
    order: &[u32],
    buffers: &Buffers,
    out: &mut Vec<u8>,
) -> Option<()> {
    let _span = events::GatherVertices { vertices: geometry.count }.begin();
    let locations = locations(geometry);
    for instance in 0..geometry.instances {
        for &vertex in order {
            for (_, input) in &locations {
                let value = match input {
                    None => [vertex, instance, 0, 0],
                    Some(Input::Constant(_, value)) => *value,
                    Some(Input::Array(id, layout)) => fetch::value(
                        buffers.peek(*id)?,
                        layout,
                        layout.index_for(vertex, instance),
                    )?,
                };
                out.extend(value.map(u32::to_ne_bytes).as_flattened());
            }
        }
    }
    Some(())
}

/// The vertices for transform feedback, and how many there are. `None` if there is nothing to record.
pub(in crate::webgl) fn for_capture(
    gpu: &Gpu,
    geometry: &Geometry,
    buffers: &mut Buffers,
) -> io::Result<Option<(Vec<u8>, u64)>> {
    if !is_within_limit(most_bytes(geometry)) {
        return Ok(None);
    }
    settle(gpu, geometry, buffers)?;
    let order = order::list(gpu, geometry, buffers).ok_or_else(|| missing("index"))?;
    let mut bytes = Vec::new();
    write_vertices(geometry, &order, buffers, &mut bytes).ok_or_else(|| missing("vertex"))?;
    // A shader may have no attributes, but wgpu cannot bind an empty buffer.
    bytes.resize(bytes.len().max(VALUE_BYTES as usize), 0);
    let count = order.len() as u64 * u64::from(geometry.instances);
    Ok((count > 0).then_some((bytes, count)))
}

impl Vertices {
    /// `None` if a buffer lacks any vertex.
    pub(super) fn gather(
        &mut self,
        gpu: &Gpu,
        geometry: &Geometry,
        buffers: &Buffers,
        scratch: &mut Vec<u8>,
    ) -> Option<()> {
        let (order, start) = (order::list(gpu, geometry, buffers)?, scratch.len() as u64);
        write_vertices(geometry, &order, buffers, scratch)?;

        let is_points = self.input.is_points;
        let layout = interleaved_layout(geometry, is_points);
        if !layout.attributes.is_empty() {
            self.input.layouts.push(layout);
            self.buffers.push((None, start));
        }
        self.input.topology = order::list_topology(geometry.mode);
        self.input.has_ids = geometry.id_location.is_some();
        let all = 0..order.len() as u32 * geometry.instances;
        (self.range, self.instances) = if is_points { (POINT_CORNERS, all) } else { (all, 0..1) };
        Some(())
    }
}

fn interleaved_layout(geometry: &Geometry, is_points: bool) -> BufferLayout {
    let mut attributes = Vec::new();
    let mut offset = 0;
    for (shader_location, input) in locations(geometry) {
        let format = fetch::wide_format(input.map_or(NumberKind::Int, |input| input.kind()));
        attributes.push(wgpu::VertexAttribute { format, offset, shader_location });
        offset += VALUE_BYTES;
    }
    let step = if is_points { Step::Instance } else { Step::Vertex };
    BufferLayout { stride: offset, step, attributes }
}
