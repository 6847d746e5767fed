//! The draw calls. Each checks GL's state, and writes all of it into one command.
//!
//! OpenGL lets a wrong draw call read any memory. WebGL runs the code of strangers, so here every index
//! and every vertex is shown to lie within its buffer before anything is sent:
//! <https://registry.khronos.org/webgl/specs/latest/1.0/#ATTRIBS_AND_RANGE_CHECKING>

mod render_state;
mod shading;

use browserlab_protocol::gpu::webgl::{Draw, Face, Geometry, GlCommand, IndexType, Mode};

use super::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, named, out_of_memory,
    require, unsigned,
};
use super::buffer::IndexRange;
use super::constants as gl;
use super::context::Gl;
use super::extensions::ELEMENT_INDEX_UINT;
use crate::webidl::Interface;

/// Over all instances. A call needs no buffer to ask for more than any GPU could finish.
const MAX_VERTICES: u64 = 1 << 30;

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .gl("drawArrays", |gl: &mut Gl, mode, range| gl.draw_arrays(mode, range, None))
        .gl("drawElements", |gl: &mut Gl, mode, count, kind, offset| {
            gl.draw_elements(mode, count, kind, offset, None)
        })
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .gl("drawArraysInstanced", |gl: &mut Gl, mode, range, instances| {
            gl.draw_arrays(mode, range, Some(instances))
        })
        .gl("drawElementsInstanced", |gl: &mut Gl, mode, count, kind, offset, instances| {
            gl.draw_elements(mode, count, kind, offset, Some(instances))
        })
        .gl(
            "drawRangeElements",
            |gl: &mut Gl, mode, [start, end]: [u32; 2], count, kind, offset| {
                // The range is only a hint. What is checked is the indices themselves.
                require(start <= end, invalid_value("the range ends before it starts"))?;
                gl.draw_elements(mode, count, kind, offset, None)
            },
        )
}

/// A call's vertices, before the program has had its say.
fn geometry(mode: Mode, first: u32, count: u32, instances: u32) -> Geometry {
    Geometry {
        mode,
        inputs: Vec::new(),
        indices: None,
        first,
        count,
        instances,
        last_vertex: first.saturating_add(count).saturating_sub(1),
        restarts: false,
        has_flat_varyings: false,
        id_location: None,
    }
}

impl Gl {
    /// <https://registry.khronos.org/OpenGL-Refpages/es2.0/xhtml/glDrawArrays.xml>
    pub(super) fn draw_arrays(
        &mut self,
        mode: u32,
        [first, count]: [i32; 2],
        instances: Option<i32>,
    ) -> Checked {
        let mode = named(mode)?;
        let first: u32 = unsigned(first)?;
        let count: u32 = unsigned(count)?;
        let instances = unsigned(instances.unwrap_or(1))?;
        self.draw(geometry(mode, first, count, instances))
    }

    /// <https://registry.khronos.org/OpenGL-Refpages/es2.0/xhtml/glDrawElements.xml>
    pub(super) fn draw_elements(
        &mut self,
        mode: u32,
        count: i32,
        kind: u32,
        offset: i64,
        instances: Option<i32>,
    ) -> Checked {
        // 1. Check the arguments.
        let mode = named(mode)?;
        let kind: IndexType = named(kind)?;
        let is_allowed = kind != IndexType::Int || self.is_webgl2() || self.has(ELEMENT_INDEX_UINT);
        require(is_allowed, invalid_enum("UNSIGNED_INT needs OES_element_index_uint"))?;
        let count = unsigned(count)?;
        let offset: usize = unsigned(offset)?;
        let instances = unsigned(instances.unwrap_or(1))?;
        self.check_not_recording()?;

        // 2. Find the indices.
        let buffer = self.bound.vertices.with(|array| array.elements.clone());
        let buffer = buffer.ok_or(invalid_operation("no ELEMENT_ARRAY_BUFFER is bound"))?;
        require(
            offset.is_multiple_of(kind.bytes()),
            invalid_operation("the offset is no multiple of the type's size"),
        )?;
        let first = u32::try_from(offset / kind.bytes()).unwrap_or(u32::MAX);

        // 3. The highest of them says how far the call reaches into the vertex buffers.
        let IndexRange { highest, restarts } = if count == 0 || instances == 0 {
            IndexRange::default()
        } else {
            let range = buffer.get_mut().index_range((kind, first, count), self.is_webgl2());
            range.ok_or(invalid_operation("the buffer does not have that many indices"))?
        };
        let indices = buffer.get().id().map(|id| (id, kind));
        let (count, last_vertex) = highest.map_or((0, 0), |highest| (count, highest));
        self.draw(Geometry {
            indices,
            last_vertex,
            restarts,
            ..geometry(mode, first, count, instances)
        })
    }

    fn draw(&mut self, geometry: Geometry) -> Checked {
        // 1. Check the state, and what the program reads and writes.
        let surface = self.draw_target()?;
        let state = self.settings.render_state(&surface, geometry.mode)?;
        self.check_recordable(&geometry)?;
        let (target, outputs, shading) = self.with_program(|linked| {
            let target = surface.for_outputs(self, |index| shading::output_type(linked, index))?;
            Ok((target, self.capture_outputs(linked, &geometry)?, self.shading(linked, geometry)?))
        })?;
        let vertices = u64::from(shading.geometry.count) * u64::from(shading.geometry.instances);
        require(vertices <= MAX_VERTICES, out_of_memory("a call draws at most 2^30 vertices"))?;
        if shading.geometry.is_empty() {
            return Ok(());
        }

        // 2. Transform feedback is a command of its own.
        if let Some(outputs) = outputs {
            self.send_capture(shading.clone(), outputs);
        }

        // 3. Drop a call that can touch no pixel. GL allows those, and wgpu has no way to say some.
        let settings = &self.settings;
        let Some(scissor) = settings.scissor_on(&surface) else { return Ok(()) };
        if !settings.is_viewport_on(&surface)
            || target.is_empty()
            || state.cull == Some(Face::Both)
            || settings.is_on(gl::RASTERIZER_DISCARD)
        {
            return Ok(());
        }

        // 4. Write the command. Nothing waits for the GPU process to carry it out.
        let [front, _] = settings.stencil;
        self.send_drawing(GlCommand::Draw(Box::new(Draw {
            target,
            shading,
            state,
            viewport: settings.viewport.map(|value| value as f32),
            depth_range: settings.depth_range,
            scissor,
            blend_color: settings.blend_color,
            stencil_reference: front.clamped_reference(),
            query: self.bound.queries.occlusion(),
        })));
        Ok(())
    }
}
