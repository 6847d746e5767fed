//! The draw calls. Each checks GL's state, and writes all of it into one command.
//!
//! OpenGL lets a wrong draw call read any memory. WebGL runs the code of strangers, so here every index
//! and every vertex is shown to lie within its buffer before anything is sent:
//! <https://registry.khronos.org/webgl/specs/latest/1.0/#ATTRIBS_AND_RANGE_CHECKING>

use browserlab_protocol::gpu::webgl::{
    BoundTexture, Draw, Face, Geometry, GlCommand, IndexType, Input, Mode, NumberKind, SampleType,
};

use super::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, named, require, unsigned,
};
use super::buffer::IndexRange;
use super::constants as gl;
use super::context::Gl;
use super::extensions::ELEMENT_INDEX_UINT;
use super::object::Held;
use super::program::Linked;
use super::settings::Settings;
use super::vertex::Attribute;
use crate::webidl::Interface;

/// The rows of the uniform buffer that `glsl/` keeps for itself: one to size points by, and one for
/// `gl_DepthRange`.
const VIEWPORT_ROW: usize = 0;
const DEPTH_RANGE_ROW: usize = 1;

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

    fn draw(&mut self, mut geometry: Geometry) -> Checked {
        // 1. Check what must be right even for a call with no vertices.
        let (surface, settings) = (self.draw_target()?, &self.settings);
        let mut program = self.bound.program.as_ref().map(Held::get_mut);
        let linked = program.as_mut().and_then(|program| program.linked.as_mut());
        let linked = linked.ok_or(invalid_operation("no linked program is in use"))?;
        let state = settings.render_state(&surface, geometry.mode)?;
        let textures = self.sampled_textures(linked)?;
        let target =
            surface.for_outputs(self, |location| (location == 0).then_some(SampleType::Float))?;
        self.check_enabled_attributes()?;
        if geometry.count == 0 || geometry.instances == 0 {
            return Ok(());
        }

        // 2. Check the vertices.
        geometry.inputs = self.vertex_inputs(linked, &geometry)?;
        if !self.is_webgl2() {
            check_divisors(&geometry.inputs)?;
        }

        // 3. Drop a call that can touch no pixel. GL allows those, and wgpu has no way to say some.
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
            program: linked.resource.id(),
            state,
            viewport: settings.viewport.map(|value| value as f32),
            depth_range: settings.depth_range,
            scissor,
            blend_color: settings.blend_color,
            stencil_reference: front.clamped_reference(),
            uniforms: uniform_bytes(linked, settings),
            textures,
            geometry,
            query: self.bound.queries.occlusion(),
        })));
        Ok(())
    }

    /// This holds even for an attribute that the program does not read.
    fn check_enabled_attributes(&self) -> Checked {
        let lacks_buffer =
            |attribute: &Attribute| attribute.is_enabled && attribute.buffer.is_none();
        let any_lacks = self.bound.vertices.with(|array| array.attributes.iter().any(lacks_buffer));
        require(!any_lacks, invalid_operation("an enabled attribute has no buffer"))
    }

    /// What each location of the program reads.
    fn vertex_inputs(&self, linked: &Linked, geometry: &Geometry) -> Checked<Vec<(u32, Input)>> {
        // A matrix takes a location for each of its columns.
        let locations = linked.attributes.iter().flat_map(|attribute| {
            let columns = u32::from(attribute.ty.shape().0);
            attribute.location..attribute.location + columns
        });
        let vertices = &self.bound.vertices;
        vertices.with(|array| {
            let mut inputs = Vec::new();
            for location in locations {
                let attribute = &array.attributes[location as usize];
                let input = array_input(attribute, geometry)?.unwrap_or_else(|| {
                    let (kind, bits) = vertices.constant(location as usize);
                    Input::Constant(kind, bits)
                });
                require(
                    input.kind() == NumberKind::Float,
                    invalid_operation("an attribute's values are not of the shader's type"),
                )?;
                inputs.push((location, input));
            }
            Ok(inputs)
        })
    }

    /// The texture for each sampler of the program.
    fn sampled_textures(&self, linked: &Linked) -> Checked<Vec<BoundTexture>> {
        require(
            !linked.has_clashing_samplers(),
            invalid_operation("samplers of two types read the same unit"),
        )?;
        let texture = |&(kind, unit)| self.bound_texture(unit, kind, SampleType::Float);
        linked.samplers.iter().map(texture).collect()
    }
}

/// The array that an attribute reads, unless it has none enabled.
fn array_input(attribute: &Attribute, geometry: &Geometry) -> Checked<Option<Input>> {
    let (true, Some(buffer)) = (attribute.is_enabled, &attribute.buffer) else { return Ok(None) };
    let (layout, buffer) = (attribute.layout, buffer.get());
    let last = layout.index_for(geometry.last_vertex, geometry.instances - 1);
    match buffer.id() {
        Some(id) if u64::from(last) < layout.values_in(buffer.length) => {
            Ok(Some(Input::Array(id, layout)))
        }
        _ => Err(invalid_operation("a vertex lies beyond the end of its buffer")),
    }
}

/// <https://registry.khronos.org/webgl/extensions/ANGLE_instanced_arrays/>
fn check_divisors(inputs: &[(u32, Input)]) -> Checked {
    let divisors = inputs.iter().filter_map(|(_, input)| match input {
        Input::Array(_, layout) => Some(layout.divisor),
        Input::Constant(..) => None,
    });
    require(
        divisors.min().unwrap_or(0) == 0,
        invalid_operation("at least one enabled attribute must have a divisor of 0"),
    )
}

fn uniform_bytes(linked: &mut Linked, settings: &Settings) -> Vec<u8> {
    let [_, _, width, height] = settings.viewport.map(|value| value as f32);
    let [near, far] = settings.depth_range;
    linked.rows[VIEWPORT_ROW] = [width, height, 0.0, 0.0].map(f32::to_ne_bytes);
    linked.rows[DEPTH_RANGE_ROW] = [near, far, far - near, 0.0].map(f32::to_ne_bytes);
    linked.rows.as_flattened().as_flattened().to_vec()
}
