//! The parts of GL's state that a modern API wants to know before it draws.

use serde::{Deserialize, Serialize};

use super::{BlendFactor, BlendOperation, Compare, Face, Filter, StencilOperation, Winding, Wrap};

/// The fixed stages. What is switched off is `None`, so that it makes no new pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RenderState {
    /// For the colours, and for alpha.
    pub blend: Option<[Blend; 2]>,
    /// The channels that are written.
    pub color_mask: [bool; 4],
    /// The depth test.
    pub depth: Option<Depth>,
    /// The stencil test.
    pub stencil: Option<Stencil>,
    /// The triangles that are left out.
    pub cull: Option<Face>,
    /// Which triangles face the front.
    pub front: Winding,
    /// The bits of the factor, and the units.
    pub polygon_offset: (u32, i32),
    /// The samples that are written.
    pub sample_mask: u8,
    /// Whether alpha decides how many samples are.
    pub alpha_to_coverage: bool,
}

/// One blend equation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Blend {
    /// For the new colour.
    pub source: BlendFactor,
    /// For the old one.
    pub destination: BlendFactor,
    /// For the two products.
    pub operation: BlendOperation,
}

/// The depth test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Depth {
    /// When it passes.
    pub compare: Compare,
    /// Whether what passes is written.
    pub writes: bool,
}

/// The stencil test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stencil {
    /// For the front, and for the back.
    pub faces: [StencilFace; 2],
    /// The bits that are compared.
    pub read_mask: u8,
    /// The bits that are written.
    pub write_mask: u8,
}

/// The stencil test of one side of a triangle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StencilFace {
    /// When it passes.
    pub compare: Compare,
    /// What happens if it fails, if the depth test then fails, and if both pass.
    pub operations: [StencilOperation; 3],
}

/// A texture's parameters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampling {
    /// When it is shrunk.
    pub min: Filter,
    /// When it is enlarged.
    pub mag: Filter,
    /// For each axis.
    pub wrap: [Wrap; 3],
    /// The bits of the least and of the greatest level of detail.
    pub lod: [u32; 2],
    /// How a shadow sampler compares depths.
    pub compare: Option<Compare>,
    /// The most texels that are mixed along a slanted surface.
    pub anisotropy: u8,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            min: Filter::NearestOfTwo,
            mag: Filter::Linear,
            wrap: [Wrap::Repeat; 3],
            lod: [-1000.0, 1000.0].map(f32::to_bits),
            compare: None,
            anisotropy: 1,
        }
    }
}
