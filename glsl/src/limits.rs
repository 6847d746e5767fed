//! What a program may use. Shaders see these as the `gl_Max*` constants.

/// Attribute locations.
pub const VERTEX_ATTRIBS: u32 = 16;
/// Rows of four components for a vertex shader's uniforms.
pub const VERTEX_UNIFORM_VECTORS: u32 = 256;
/// Rows of four components for a fragment shader's uniforms.
pub const FRAGMENT_UNIFORM_VECTORS: u32 = 256;
/// Rows of four components for varyings.
pub const VARYING_VECTORS: u32 = 12;
/// Samplers in a vertex shader.
pub const VERTEX_TEXTURE_UNITS: u32 = 16;
/// Samplers in a fragment shader.
pub const TEXTURE_UNITS: u32 = 16;
/// Samplers in a program.
pub const COMBINED_TEXTURE_UNITS: u32 = 16;
