//! Compiles WebGL's shaders, and translates a linked pair of them for wgpu.
//!
//! In: GLSL ES 1.00 or 3.00. Out: a [`Program`], with its WGSL and the places of its inputs, or a
//! log. Start reading at `tree.rs`. `preprocess/` and `parse/` build that tree, with the rules of
//! the language in `check/`. `link/` lays out what two shaders share, and `wgsl/` writes them.
//!
//! The parser is our own. The grammar is small, and a general GLSL parser has other keywords than
//! GLSL ES, and no bounds on nesting or macro expansion, which a page's input needs.
//!
//! Section numbers are those of The OpenGL ES Shading Language 1.00, revision 17. Those after
//! "3.00" are of version 3.00, revision 6.

mod check;
mod extension;
pub mod limits;
mod link;
mod log;
mod parse;
mod preprocess;
mod program;
mod token;
mod tree;
mod types;
mod wgsl;

pub use crate::link::{LinkOptions, link};
pub use crate::program::{
    Attribute, Block, BlockMember, Captured, Output, Program, Sampler, Stages, Uniform,
};
pub use crate::types::{Dimension, SamplerType, Scalar, Texel, Type};

/// Where in the pipeline a shader runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Once for each vertex.
    Vertex,
    /// Once for each pixel that a primitive covers.
    Fragment,
}

/// What the context allows. A shader still needs its `#version` line and its `#extension` lines.
#[derive(Debug, Default, Clone, Copy)]
pub struct Features {
    /// `#version 300 es`, and WebGL 2's rules for both versions.
    pub webgl2: bool,
    /// `OES_standard_derivatives`: `dFdx`, `dFdy` and `fwidth`.
    pub standard_derivatives: bool,
    /// `WEBGL_draw_buffers`: all the elements of `gl_FragData`.
    pub draw_buffers: bool,
    /// `EXT_frag_depth`: `gl_FragDepthEXT`.
    pub frag_depth: bool,
    /// `EXT_shader_texture_lod`: `texture2DLodEXT`, `texture2DGradEXT` and their like.
    pub shader_texture_lod: bool,
}

/// A version of GLSL ES.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Version {
    #[default]
    Es100,
    Es300,
}

/// A shader that has passed every check that needs no second shader.
#[derive(Debug, Clone)]
pub struct Shader(tree::Module);

/// Checks one shader. The error is its info log, which tells of the first mistake.
pub fn compile(source: &str, stage: Stage, features: Features) -> Result<Shader, String> {
    preprocess::run(source, features)
        .and_then(|source| parse::module(source, stage, features))
        .map(Shader)
        .map_err(|error| error.to_string())
}
