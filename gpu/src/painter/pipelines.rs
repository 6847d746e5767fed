//! The variants of `paint.wgsl`. Each has only the code and the vertex attributes that its quads
//! need, and is compiled when one of them is first drawn.

use browserlab_raster::Composite;
use browserlab_trace::events;
use wgpu::{BlendFactor, VertexFormat};

use super::resources::MASK_ATLAS_SIDE;
use crate::device::{self, Gpu};

/// What gives a quad's pixels their colour. The order is that of the constants in `paint.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PaintKind {
    Color,
    Image,
    /// A colour, with the alpha of an image.
    Shadow,
    Linear,
    Radial,
    Conic,
}

/// What says how much of each pixel a quad covers. The order is that of `paint.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum CoverageKind {
    Whole,
    Edges,
    Mask,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub(super) paint: PaintKind,
    pub(super) coverage: CoverageKind,
    pub(super) mode: Composite,
}

impl PaintKind {
    pub(super) fn is_gradient(self) -> bool {
        matches!(self, Self::Linear | Self::Radial | Self::Conic)
    }
}

/// Whether `mode` is beyond the GPU's blending unit, so that the shader must see the old pixels.
pub(super) fn reads_backdrop(mode: Composite) -> bool {
    blend_factors(mode).is_none()
}

/// What the blending unit multiplies the new and the old pixel by, before it adds them.
fn blend_factors(mode: Composite) -> Option<(BlendFactor, BlendFactor)> {
    use BlendFactor::{DstAlpha, One, OneMinusDstAlpha, OneMinusSrc, OneMinusSrcAlpha, Zero};
    Some(match mode {
        Composite::SourceOver => (One, OneMinusSrcAlpha),
        Composite::SourceAtop => (DstAlpha, OneMinusSrcAlpha),
        Composite::DestinationOver => (OneMinusDstAlpha, One),
        Composite::DestinationOut => (Zero, OneMinusSrcAlpha),
        Composite::Xor => (OneMinusDstAlpha, OneMinusSrcAlpha),
        Composite::Lighter => (One, One),
        Composite::Screen => (One, OneMinusSrc),
        _ => return None,
    })
}

impl Variant {
    pub(super) fn compile(self, gpu: &Gpu, layout: &wgpu::PipelineLayout) -> wgpu::RenderPipeline {
        let _span = events::CompileShaders { name: Some("canvas") }.begin();
        let source = wgpu::ShaderSource::Wgsl(self.source().into());
        let module =
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let (attributes, array_stride) = self.attributes();
        let buffers = &[Some(wgpu::VertexBufferLayout {
            array_stride,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &attributes,
        })];
        let topology = wgpu::PrimitiveTopology::TriangleList;
        gpu.create_pipeline(&module, "paint", Some(layout), buffers, topology, self.blend_state())
    }

    fn source(self) -> String {
        let Self { paint, coverage, mode } = self;
        let constants = format!(
            "const PAINT = {}u; const COVERAGE = {}u; const MODE = {}u;
            const READS_BACKDROP = {}; const IS_UNBOUNDED = {};
            const MASK_ATLAS_SIDE = {MASK_ATLAS_SIDE}.0;",
            paint as u32,
            coverage as u32,
            mode as u32,
            reads_backdrop(mode),
            mode.is_unbounded(),
        );
        [&constants, include_str!("../blend.wgsl"), include_str!("paint.wgsl")].join("\n")
    }

    /// Those of `Vertex` in `paint.wgsl`, as `quad.rs` writes them, and the size of a vertex.
    fn attributes(self) -> (Vec<wgpu::VertexAttribute>, u64) {
        let formats = [
            Some(VertexFormat::Float32x2),
            Some(VertexFormat::Unorm8x4),
            (self.paint != PaintKind::Color).then_some(VertexFormat::Float32x2),
            self.paint.is_gradient().then_some(VertexFormat::Float32x3),
            self.paint.is_gradient().then_some(VertexFormat::Float32x4),
            match self.coverage {
                CoverageKind::Whole => None,
                CoverageKind::Edges => Some(VertexFormat::Float32x4),
                CoverageKind::Mask => Some(VertexFormat::Float32x2),
            },
            reads_backdrop(self.mode).then_some(VertexFormat::Float32x2),
        ];
        let (mut attributes, mut stride) = (Vec::new(), 0);
        for (shader_location, format) in (0..).zip(formats) {
            // The shader declares them all, so one that it does not read points at the position.
            let offset = if format.is_some() { stride } else { 0 };
            stride += format.map_or(0, |format| format.size());
            let format = format.unwrap_or(VertexFormat::Float32x2);
            attributes.push(wgpu::VertexAttribute { format, offset, shader_location });
        }
        (attributes, stride)
    }

    fn blend_state(self) -> Option<wgpu::BlendState> {
        let Some((src_factor, dst_factor)) = blend_factors(self.mode) else {
            return device::SOURCE_OVER.filter(|_| !self.mode.is_unbounded());
        };
        let operation = wgpu::BlendOperation::Add;
        let sum = wgpu::BlendComponent { src_factor, dst_factor, operation };
        Some(wgpu::BlendState { color: sum, alpha: sum })
    }
}
