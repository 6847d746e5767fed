//! What a program may use. Shaders see most of these as the `gl_Max*` constants.

/// Attribute locations.
pub const VERTEX_ATTRIBS: u32 = 16;
/// Rows of four components for a vertex shader's uniforms.
pub const VERTEX_UNIFORM_VECTORS: u32 = 256;
/// Rows of four components for a fragment shader's uniforms.
pub const FRAGMENT_UNIFORM_VECTORS: u32 = 256;
/// Rows of four components for varyings.
pub const VARYING_VECTORS: u32 = 16;
/// Samplers in a vertex shader.
pub const VERTEX_TEXTURE_UNITS: u32 = 16;
/// Samplers in a fragment shader.
pub const TEXTURE_UNITS: u32 = 16;
/// Samplers in a program.
pub const COMBINED_TEXTURE_UNITS: u32 = VERTEX_TEXTURE_UNITS + TEXTURE_UNITS;
/// Colour outputs of a fragment shader.
pub const DRAW_BUFFERS: u32 = 8;
/// Uniform blocks in one shader.
pub const STAGE_UNIFORM_BLOCKS: u32 = 12;
/// Uniform blocks in a program. One that both shaders use counts twice.
pub const COMBINED_UNIFORM_BLOCKS: u32 = 2 * STAGE_UNIFORM_BLOCKS;
/// Bytes in a uniform block.
pub const UNIFORM_BLOCK_BYTES: u32 = 65536;
/// Components that transform feedback writes to one buffer, if it interleaves them.
pub const INTERLEAVED_COMPONENTS: u32 = 64;
/// Varyings that transform feedback writes to a buffer each.
pub const SEPARATE_ATTRIBS: u32 = 4;
/// Components in each of those.
pub const SEPARATE_COMPONENTS: u32 = 4;
/// The least offset of a texture lookup, in texels.
pub const MIN_TEXEL_OFFSET: i32 = -8;
/// The greatest offset of a texture lookup, in texels.
pub const MAX_TEXEL_OFFSET: i32 = 7;
