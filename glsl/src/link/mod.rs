//! Checks that two shaders fit together, and gives a place to each of their inputs.

mod attributes;
mod blocks;
mod feedback;
mod outputs;
mod packing;
mod uniforms;
mod varyings;

use std::collections::BTreeMap;

use crate::log::Checked;
use crate::program::Program;
use crate::tree::{Interpolation, Module};
use crate::wgsl::{self, Layout};
use crate::{Shader, Stage};

/// What the page has asked of a program before linking it.
#[derive(Debug, Default, Clone)]
pub struct LinkOptions {
    /// From `bindAttribLocation`.
    pub bound_locations: BTreeMap<String, u32>,
    /// The names given to `transformFeedbackVaryings`.
    pub captured: Vec<String>,
    /// Whether each of those goes to a buffer of its own: `SEPARATE_ATTRIBS`.
    pub captures_separately: bool,
}

/// Links a program. The error is its info log.
pub fn link(vertex: &Shader, fragment: &Shader, options: &LinkOptions) -> Result<Program, String> {
    program(&vertex.0, &fragment.0, options).map_err(|problem| format!("ERROR: {problem}\n"))
}

fn program(vertex: &Module, fragment: &Module, options: &LinkOptions) -> Checked<Program> {
    if (vertex.stage, fragment.stage) != (Stage::Vertex, Stage::Fragment) {
        return Err("a program needs one vertex shader and one fragment shader".into());
    }
    if vertex.version != fragment.version {
        return Err("the shaders have different versions".into());
    }
    let attributes = attributes::locate(vertex, &options.bound_locations)?;
    let mut built_in_attributes = vec!["gl_VertexID", "gl_InstanceID"];
    built_in_attributes.retain(|name| vertex.is_active(name));
    let varyings = varyings::connect(vertex, fragment)?;
    let (captured, sources) = feedback::find(vertex, options)?;
    let mut uniforms = uniforms::lay_out(vertex, fragment)?;
    let (blocks, first_blocks) = blocks::lay_out([vertex, fragment], &mut uniforms.active)?;
    let program = Program {
        id_location: (!built_in_attributes.is_empty())
            .then(|| attributes::spare_location(&attributes)),
        attributes,
        built_in_attributes,
        uniforms: uniforms.active,
        rows: uniforms.rows,
        samplers: uniforms.samplers,
        blocks,
        outputs: outputs::list(fragment),
        writes_depth: fragment.is_active(fragment.depth_output()),
        has_flat_varyings: varyings.iter().any(|it| it.interpolation == Interpolation::Flat),
        captured,
        vertex_wgsl: String::new(),
        fragment_wgsl: String::new(),
    };
    let layout = Layout {
        program: &program,
        varyings: &varyings,
        has_point_coord: fragment.is_active("gl_PointCoord"),
        captured: &sources,
        uniforms: &uniforms.starts,
        blocks: &first_blocks,
    };
    let vertex_wgsl = wgsl::translate(vertex, &layout)?;
    let fragment_wgsl = wgsl::translate(fragment, &layout)?;
    Ok(Program { vertex_wgsl, fragment_wgsl, ..program })
}
