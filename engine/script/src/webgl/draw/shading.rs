//! Everything that a draw call's program reads: attributes, textures, uniforms and uniform blocks.

use std::ops::Range;

use browserlab_glsl::{Block, Dimension, Scalar, Texel};
use browserlab_protocol::gpu::webgl::{
    BoundTexture, Geometry, Input, ObjectId, SampleType, Sampling, Shading, TextureKind, Wrap,
};

use crate::webgl::binding::{Checked, invalid_operation, require};
use crate::webgl::buffer::Buffer;
use crate::webgl::context::Gl;
use crate::webgl::object::Held;
use crate::webgl::program::Linked;
use crate::webgl::uniform::scalar_of;
use crate::webgl::vertex::Attribute;

/// The rows of the uniform buffer that `glsl/` keeps for itself: one to size and number points by,
/// and one for `gl_DepthRange`.
const POINTS_ROW: usize = 0;
const DEPTH_RANGE_ROW: usize = 1;

impl Gl {
    /// Checks all of it. A call with no vertices gets no attributes.
    pub(super) fn shading(&self, linked: &mut Linked, mut geometry: Geometry) -> Checked<Shading> {
        let textures = self.sampled_textures(linked)?;
        let blocks = linked.layout.blocks.iter().zip(&linked.block_bindings);
        let blocks = blocks.map(|(block, &binding)| self.block_range(block, binding));
        let blocks = blocks.collect::<Checked<_>>()?;
        self.check_enabled_attributes()?;
        if !geometry.is_empty() {
            geometry.inputs = self.vertex_inputs(linked, &geometry)?;
        }
        if !self.is_webgl2() {
            check_divisors(&geometry.inputs)?;
        }
        geometry.has_flat_varyings = linked.layout.has_flat_varyings;
        geometry.id_location = linked.layout.id_location;
        let uniforms = self.uniform_bytes(linked, &geometry, &textures);
        Ok(Shading { program: linked.resource.id(), uniforms, blocks, textures, geometry })
    }

    /// The texture for each sampler of the program.
    fn sampled_textures(&self, linked: &Linked) -> Checked<Vec<BoundTexture>> {
        require(
            !linked.has_clashing_samplers(),
            invalid_operation("samplers of two types read the same unit"),
        )?;
        let samplers = linked.layout.samplers.iter().zip(&linked.units);
        let textures = samplers.map(|(sampler, &unit)| {
            let kind = match sampler.ty.dimension {
                Dimension::D2 => TextureKind::Plane,
                Dimension::D3 => TextureKind::Volume,
                Dimension::Cube => TextureKind::Cube,
                Dimension::D2Array => TextureKind::Array,
            };
            let sample_type = match sampler.ty.texel {
                Texel::Float => SampleType::Float,
                Texel::Int => SampleType::Int,
                Texel::Uint => SampleType::Uint,
                Texel::Shadow => SampleType::Shadow,
            };
            self.bound_texture(unit, kind, sample_type)
        });
        textures.collect()
    }

    /// The part of a buffer that `block` reads through the point `binding`.
    fn block_range(&self, block: &Block, binding: u32) -> Checked<(ObjectId, Range<usize>)> {
        let range = &self.bound.buffers.uniform[binding as usize];
        range.buffer.iter().try_for_each(|buffer| self.check_readable(buffer))?;
        let why = "a uniform block has no buffer, or too small a part of one";
        let (id, start) = range.holding(block.bytes.into()).ok_or(invalid_operation(why))?;
        Ok((id, start..start + block.bytes as usize))
    }

    fn check_readable(&self, buffer: &Held<Buffer>) -> Checked {
        let why = "the call reads a buffer that is bound for transform feedback";
        require(!self.bound.feedback.has(buffer), invalid_operation(why))
    }

    /// This holds even for an attribute that the program does not read.
    fn check_enabled_attributes(&self) -> Checked {
        self.bound.vertices.with(|array| {
            let mut enabled = array.attributes.iter().filter(|attribute| attribute.is_enabled);
            enabled.try_for_each(|attribute| {
                let why = "an enabled attribute has no buffer";
                self.check_readable(attribute.buffer.as_ref().ok_or(invalid_operation(why))?)
            })
        })
    }

    /// What each location of the program reads.
    fn vertex_inputs(&self, linked: &Linked, geometry: &Geometry) -> Checked<Vec<(u32, Input)>> {
        let mut inputs = Vec::new();
        for declared in &linked.layout.attributes {
            for location in declared.locations() {
                let input = self.vertex_input(location as usize, geometry)?;
                require(
                    scalar_of(input.kind()) == declared.ty.scalar(),
                    invalid_operation("an attribute's values are not of the shader's type"),
                )?;
                inputs.push((location, input));
            }
        }
        Ok(inputs)
    }

    fn vertex_input(&self, location: usize, geometry: &Geometry) -> Checked<Input> {
        let array =
            self.bound.vertices.with(|all| array_input(&all.attributes[location], geometry))?;
        Ok(array.unwrap_or_else(|| {
            let (kind, bits) = self.bound.constants.get(location);
            Input::Constant(kind, bits)
        }))
    }

    fn uniform_bytes(
        &self,
        Linked { rows, layout, .. }: &mut Linked,
        geometry: &Geometry,
        textures: &[BoundTexture],
    ) -> Vec<u8> {
        let [_, _, width, height] = self.settings.viewport.map(|value| (value as f32).to_bits());
        let [near, far] = self.settings.depth_range;
        rows[POINTS_ROW] = [width, height, geometry.first, 0].map(u32::to_ne_bytes);
        rows[DEPTH_RANGE_ROW] = [near, far, far - near, 0.0].map(f32::to_ne_bytes);
        for (sampler, texture) in layout.samplers.iter().zip(textures) {
            if let Some(row) = sampler.state_row {
                rows[row] = sampler_state(&texture.sampling).map(u32::to_ne_bytes);
            }
        }
        rows.as_flattened().as_flattened().to_vec()
    }
}

/// What the fragment shader writes to the draw buffer `index`.
pub(super) fn output_type(linked: &Linked, index: usize) -> Option<SampleType> {
    let mut outputs = linked.layout.outputs.iter();
    Some(match outputs.find(|output| output.locations().contains(&(index as u32)))?.scalar {
        Scalar::Int => SampleType::Int,
        Scalar::Uint => SampleType::Uint,
        Scalar::Float | Scalar::Bool => SampleType::Float,
    })
}

/// WGSL cannot sample integers, so a shader applies these parameters itself.
fn sampler_state(sampling: &Sampling) -> [u32; 4] {
    let [s, t, r] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Clamp => 0,
        Wrap::Repeat => 1,
        Wrap::Mirror => 2,
    });
    [s, t, r, sampling.min.uses_mipmaps().into()]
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
