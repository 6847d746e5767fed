//! Compiles WebGL 1's shaders, and translates a linked pair of them for wgpu.
//!
//! In: GLSL ES 1.00. Out: a [`Program`], with its WGSL and the places of its inputs, or a log.
//! Start reading at `tree.rs`. `preprocess/` and `parse/` build that tree, with the rules of the
//! language in `check/`. `link/` lays out what two shaders share, and `wgsl/` writes them.
//!
//! The parser is our own. The grammar is small, and a general GLSL parser has other keywords than
//! ES 1.00, and no bounds on nesting or macro expansion, which a page's input needs.
//!
//! Section numbers are those of The OpenGL ES Shading Language 1.00, revision 17.

mod check;
pub mod limits;
mod link;
mod log;
mod parse;
mod preprocess;
mod token;
mod tree;
mod types;
mod wgsl;

pub use crate::link::{Attribute, Program, Uniform, link};
pub use crate::types::{Scalar, Type};

/// Where in the pipeline a shader runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Once for each vertex.
    Vertex,
    /// Once for each pixel that a primitive covers.
    Fragment,
}

/// The extensions that the page has asked for. A shader still needs its `#extension` line.
#[derive(Debug, Default, Clone, Copy)]
pub struct Extensions {
    /// `OES_standard_derivatives`: `dFdx`, `dFdy` and `fwidth`.
    pub standard_derivatives: bool,
}

/// A shader that has passed every check that needs no second shader.
#[derive(Debug, Clone)]
pub struct Shader(tree::Module);

/// Checks one shader. The error is its info log, which tells of the first mistake.
pub fn compile(source: &str, stage: Stage, extensions: Extensions) -> Result<Shader, String> {
    preprocess::run(source, extensions)
        .and_then(|source| parse::module(source, stage))
        .map(Shader)
        .map_err(|error| error.to_string())
}
