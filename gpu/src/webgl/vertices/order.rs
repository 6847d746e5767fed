//! The order of vertices. Each of GL's ways to join them can be written as a list of separate primitives.

use browserlab_protocol::gpu::webgl::{Geometry, IndexType, Mode};
use wgpu::PrimitiveTopology as Topology;

use crate::device::Gpu;
use crate::webgl::buffers::Buffers;

/// Whether wgpu has no way to say the order as it is.
pub(super) fn needs_list(gpu: &Gpu, geometry: &Geometry) -> bool {
    let kind = geometry.indices.map(|(_, kind)| kind);
    let is_sayable = match geometry.mode {
        Mode::Points => return false,
        Mode::LineLoop | Mode::TriangleFan => false,
        // wgpu restarts strips, even in WebGL 1, and nothing else.
        Mode::Lines | Mode::Triangles => !geometry.restarts,
        Mode::LineStrip | Mode::TriangleStrip => {
            kind.is_none_or(|kind| geometry.last_vertex != kind.restart())
        }
    };
    !is_sayable || kind == Some(IndexType::Byte) || needs_last_first(gpu, geometry)
}

/// GL takes a flat value from a primitive's last vertex. wgpu takes it from the first, unless it
/// runs on GL itself.
fn needs_last_first(gpu: &Gpu, geometry: &Geometry) -> bool {
    geometry.has_flat_varyings && !gpu.is_opengl
}

pub(super) fn list_topology(mode: Mode) -> Topology {
    match mode {
        Mode::Points => Topology::TriangleStrip,
        Mode::Lines | Mode::LineLoop | Mode::LineStrip => Topology::LineList,
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => Topology::TriangleList,
    }
}

/// The most that a [`list`] can have.
pub(super) fn most_vertices(geometry: &Geometry) -> u64 {
    let uses_of_each = match geometry.mode {
        Mode::Points | Mode::Lines | Mode::Triangles => 1,
        Mode::LineLoop | Mode::LineStrip => 2,
        Mode::TriangleStrip | Mode::TriangleFan => 3,
    };
    u64::from(geometry.count) * uses_of_each
}

/// The vertices of each primitive of one instance. `None` if the buffer lacks any index.
pub(super) fn list(gpu: &Gpu, geometry: &Geometry, buffers: &Buffers) -> Option<Vec<u32>> {
    let Geometry { mode, first, count, .. } = *geometry;
    let given: Vec<u32> = match geometry.indices {
        Some((id, kind)) => kind.read(buffers.peek(id)?, first, count)?.collect(),
        None => (first..first + count).collect(),
    };
    let restart = geometry.indices.filter(|_| geometry.restarts).map(|(_, kind)| kind.restart());
    let mut list = Vec::new();
    for run in given.split(|index| Some(*index) == restart) {
        separate(mode, run, &mut list);
    }
    if needs_last_first(gpu, geometry) {
        list.chunks_mut(mode.corners() as usize).for_each(|corners| corners.rotate_right(1));
    }
    Some(list)
}

/// Adds the primitives that `run` makes. Each keeps its winding, and the vertex that is its last in GL.
fn separate(mode: Mode, run: &[u32], list: &mut Vec<u32>) {
    match (mode, run) {
        (Mode::Points | Mode::Lines | Mode::Triangles, _) => {
            list.extend(run.chunks_exact(mode.corners() as usize).flatten());
        }
        (Mode::LineStrip, _) => list.extend(run.windows(2).flatten()),
        (Mode::LineLoop, [start, .., end]) => {
            list.extend(run.windows(2).flatten().chain([end, start]));
        }
        (Mode::TriangleStrip, _) => {
            for (number, corners) in run.windows(3).enumerate() {
                let order = if number % 2 == 0 { [0, 1, 2] } else { [1, 0, 2] };
                list.extend(order.map(|corner| corners[corner]));
            }
        }
        (Mode::TriangleFan, [hub, rim @ ..]) => {
            list.extend(rim.windows(2).flat_map(|edge| [*hub, edge[0], edge[1]]));
        }
        (Mode::LineLoop | Mode::TriangleFan, _) => {}
    }
}
