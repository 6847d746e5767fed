//! GL's state in wgpu's words.

use browserlab_protocol::gpu::webgl::{
    ArrayLayout, Blend, BlendFactor, BlendOperation, Compare, Component, Filter, Sampling,
    StencilFace, StencilOperation, Wrap,
};

pub(super) fn blend(Blend { source, destination, operation }: Blend) -> wgpu::BlendComponent {
    wgpu::BlendComponent {
        src_factor: factor(source),
        dst_factor: factor(destination),
        operation: match operation {
            BlendOperation::Add => wgpu::BlendOperation::Add,
            BlendOperation::Subtract => wgpu::BlendOperation::Subtract,
            BlendOperation::ReverseSubtract => wgpu::BlendOperation::ReverseSubtract,
        },
    }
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
    self::color(if uses_alpha { [color[3]; 4] } else { color })
}

pub(super) fn color(channels: [f32; 4]) -> wgpu::Color {
    let [r, g, b, a] = channels.map(|channel| channel.clamp(0.0, 1.0).into());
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

pub(super) fn sampler(Sampling { min, mag, wrap }: Sampling) -> wgpu::SamplerDescriptor<'static> {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    });
    let [min_filter, mag_filter] = [min, mag].map(|filter| match filter {
        Filter::Linear | Filter::LinearOfNearest | Filter::LinearOfTwo => wgpu::FilterMode::Linear,
        _ => wgpu::FilterMode::Nearest,
    });
    let mipmap_filter = match min {
        Filter::NearestOfTwo | Filter::LinearOfTwo => wgpu::MipmapFilterMode::Linear,
        _ => wgpu::MipmapFilterMode::Nearest,
    };
    wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        min_filter,
        mag_filter,
        mipmap_filter,
        ..Default::default()
    }
}

/// `None` if wgpu cannot read such an array as floats.
pub(super) fn vertex_format(layout: &ArrayLayout) -> Option<wgpu::VertexFormat> {
    use wgpu::VertexFormat::*;
    let formats = match layout.component {
        Component::Float => [Some(Float32), Some(Float32x2), Some(Float32x3), Some(Float32x4)],
        _ if !layout.is_normalized => return None,
        Component::Byte => [None, Some(Snorm8x2), None, Some(Snorm8x4)],
        Component::UnsignedByte => [None, Some(Unorm8x2), None, Some(Unorm8x4)],
        Component::Short => [None, Some(Snorm16x2), None, Some(Snorm16x4)],
        Component::UnsignedShort => [None, Some(Unorm16x2), None, Some(Unorm16x4)],
    };
    let is_aligned = layout.step().is_multiple_of(4) && layout.offset.is_multiple_of(4);
    let format = (*formats.get(layout.size.checked_sub(1)? as usize)?)?;
    (is_aligned && layout.step() >= layout.value_bytes()).then_some(format)
}
