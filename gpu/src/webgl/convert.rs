//! GL's state in wgpu's words.

use browserlab_protocol::gpu::webgl::{
    Blend, BlendFactor, BlendOperation, Compare, StencilFace, StencilOperation,
};

pub(super) fn blend(Blend { source, destination, operation }: Blend) -> wgpu::BlendComponent {
    // GL ignores the factors of `MIN` and `MAX`, and wgpu wants them to be one.
    let ignores_factors = matches!(operation, BlendOperation::Min | BlendOperation::Max);
    let factors = if ignores_factors { [BlendFactor::One; 2] } else { [source, destination] };
    let [src_factor, dst_factor] = factors.map(factor);
    let operation = match operation {
        BlendOperation::Add => wgpu::BlendOperation::Add,
        BlendOperation::Subtract => wgpu::BlendOperation::Subtract,
        BlendOperation::ReverseSubtract => wgpu::BlendOperation::ReverseSubtract,
        BlendOperation::Min => wgpu::BlendOperation::Min,
        BlendOperation::Max => wgpu::BlendOperation::Max,
    };
    wgpu::BlendComponent { src_factor, dst_factor, operation }
}

fn factor(factor: BlendFactor) -> wgpu::BlendFactor {
    use BlendFactor as Gl;
    use wgpu::BlendFactor as Wgpu;
    match factor {
        Gl::Zero => Wgpu::Zero,
        Gl::One => Wgpu::One,
        Gl::SourceColor => Wgpu::Src,
        Gl::OneMinusSourceColor => Wgpu::OneMinusSrc,
        Gl::SourceAlpha => Wgpu::SrcAlpha,
        Gl::OneMinusSourceAlpha => Wgpu::OneMinusSrcAlpha,
        Gl::DestinationAlpha => Wgpu::DstAlpha,
        Gl::OneMinusDestinationAlpha => Wgpu::OneMinusDstAlpha,
        Gl::DestinationColor => Wgpu::Dst,
        Gl::OneMinusDestinationColor => Wgpu::OneMinusDst,
        Gl::SourceAlphaSaturate => Wgpu::SrcAlphaSaturated,
        Gl::ConstantColor | Gl::ConstantAlpha => Wgpu::Constant,
        Gl::OneMinusConstantColor | Gl::OneMinusConstantAlpha => Wgpu::OneMinusConstant,
    }
}

/// wgpu has no factor for the constant's alpha. WebGL never mixes that with the constant's colour,
/// so the alpha can take the colour's place.
pub(super) fn blend_constant(blend: Option<[Blend; 2]>, color: [f32; 4]) -> wgpu::Color {
    let is_alpha =
        |factor| matches!(factor, BlendFactor::ConstantAlpha | BlendFactor::OneMinusConstantAlpha);
    let uses_alpha =
        blend.is_some_and(|[rgb, _]| is_alpha(rgb.source) || is_alpha(rgb.destination));
    let [r, g, b, a] = if uses_alpha { [color[3]; 4] } else { color }.map(f64::from);
    wgpu::Color { r, g, b, a }
}

pub(super) fn color_mask(mask: [bool; 4]) -> wgpu::ColorWrites {
    let bits = mask.into_iter().enumerate().map(|(bit, is_set)| u32::from(is_set) << bit);
    wgpu::ColorWrites::from_bits_truncate(bits.sum())
}

pub(super) fn compare(compare: Compare) -> wgpu::CompareFunction {
    use wgpu::CompareFunction as Wgpu;
    match compare {
        Compare::Never => Wgpu::Never,
        Compare::Less => Wgpu::Less,
        Compare::Equal => Wgpu::Equal,
        Compare::LessOrEqual => Wgpu::LessEqual,
        Compare::Greater => Wgpu::Greater,
        Compare::NotEqual => Wgpu::NotEqual,
        Compare::GreaterOrEqual => Wgpu::GreaterEqual,
        Compare::Always => Wgpu::Always,
    }
}

pub(super) fn stencil_face(face: StencilFace) -> wgpu::StencilFaceState {
    use wgpu::StencilOperation as Wgpu;
    let [fail_op, depth_fail_op, pass_op] = face.operations.map(|operation| match operation {
        StencilOperation::Zero => Wgpu::Zero,
        StencilOperation::Keep => Wgpu::Keep,
        StencilOperation::Replace => Wgpu::Replace,
        StencilOperation::Increment => Wgpu::IncrementClamp,
        StencilOperation::Decrement => Wgpu::DecrementClamp,
        StencilOperation::Invert => Wgpu::Invert,
        StencilOperation::IncrementWrap => Wgpu::IncrementWrap,
        StencilOperation::DecrementWrap => Wgpu::DecrementWrap,
    });
    wgpu::StencilFaceState { compare: compare(face.compare), fail_op, depth_fail_op, pass_op }
}
