//! Checks that two shaders fit together, and gives a place to each of their inputs.

mod attributes;
mod packing;
mod uniforms;
mod varyings;

use std::collections::BTreeMap;

use crate::log::Checked;
use crate::types::Type;
use crate::wgsl::{self, Layout};
use crate::{Shader, Stage};

/// An active attribute. Each of its locations is read as a `vec4<f32>`.
#[derive(Debug, Clone, PartialEq)]
pub struct Attribute {
    /// As it was declared.
    pub name: String,
    /// A float, a float vector or a matrix.
    pub ty: Type,
    /// A matrix takes one for each column, from this one on.
    pub location: u32,
}

/// An active uniform, or one field of one that is a structure.
#[derive(Debug, Clone, PartialEq)]
pub struct Uniform {
    /// Such as `a` or `lights[1].color`. An array's name has no `[0]` at its end.
    pub name: String,
    /// Its type, or that of its elements.
    pub ty: Type,
    /// How many elements it has, if it is an array.
    pub array_length: Option<u32>,
    /// Its first row in the uniform buffer: an element takes one row, or one for each column of a
    /// matrix. For a sampler, its first index in [`Program::samplers`].
    pub place: usize,
}

/// Two linked shaders.
#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    /// In the order of their declarations.
    pub attributes: Vec<Attribute>,
    /// Those of both stages.
    pub uniforms: Vec<Uniform>,
    /// How many rows of 16 bytes the uniform buffer has, at `@group(0) @binding(0)`. Row 0 is the
    /// viewport's width and height, and row 1 is the depth range's near, far and difference. Floats
    /// are `f32`, and ints and bools are `i32`.
    pub rows: usize,
    /// Number `i` has its texture at `@group(1) @binding(2i)` and its sampler at `2i + 1`.
    pub samplers: Vec<Type>,
    /// It negates y, so that row 0 of a target is GL's bottom row. Its entry point `main` is for
    /// lines and triangles. `points` draws each instance as a square, a strip of four vertices.
    pub vertex_wgsl: String,
    /// Its entry point is `main`, with one output at `@location(0)`.
    pub fragment_wgsl: String,
}

/// Links a program, given what `bindAttribLocation` has asked for. The error is its info log.
pub fn link(
    vertex: &Shader,
    fragment: &Shader,
    bound_locations: &BTreeMap<String, u32>,
) -> Result<Program, String> {
    program(vertex, fragment, bound_locations).map_err(|problem| format!("ERROR: {problem}\n"))
}

fn program(
    Shader(vertex): &Shader,
    Shader(fragment): &Shader,
    bound_locations: &BTreeMap<String, u32>,
) -> Checked<Program> {
    if (vertex.stage, fragment.stage) != (Stage::Vertex, Stage::Fragment) {
        return Err("a program needs one vertex shader and one fragment shader".into());
    }
    let attributes = attributes::locate(vertex, bound_locations)?;
    let varyings = varyings::connect(vertex, fragment)?;
    let uniforms = uniforms::lay_out(vertex, fragment)?;
    let layout = Layout {
        attributes: &attributes,
        varyings: &varyings,
        uniforms: &uniforms.starts,
        rows: uniforms.rows,
        samplers: &uniforms.samplers,
    };
    Ok(Program {
        vertex_wgsl: wgsl::translate(vertex, &layout)?,
        fragment_wgsl: wgsl::translate(fragment, &layout)?,
        attributes,
        uniforms: uniforms.active,
        rows: uniforms.rows,
        samplers: uniforms.samplers,
    })
}
