//! Where an image lies in a texture of wgpu, and what it holds at first.

use browserlab_protocol::gpu::webgl::{
    Channels, DataType, Encoding, Extent, Format, ImageShape, SAMPLES, SampleType, TextureKind,
};
use browserlab_raster::{PixelRect, PixelSize};
use wgpu::{TextureFormat as Wgpu, TextureUsages as Usage, TextureViewDimension as Dimension};

use super::target::OpenTarget;
use super::texels;
use crate::device::{self, Gpu};

#[derive(Clone)]
pub(super) struct Image {
    pub(super) texture: wgpu::Texture,
    /// The shape of that.
    pub(super) kind: TextureKind,
    /// Which part of it this is.
    pub(super) level: u32,
    pub(super) face: u32,
    pub(super) extent: Extent,
    pub(super) format: Format,
}

/// One layer of an image.
#[derive(Clone)]
pub(super) struct Layer {
    pub(super) image: Image,
    pub(super) index: u32,
}

impl Image {
    /// One texture, as all the levels of its first face, then those of the next.
    pub(super) fn allocate(gpu: &Gpu, shape: ImageShape) -> Vec<Self> {
        let ImageShape { kind, extent, levels, format, is_multisampled, .. } = shape;
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                depth_or_array_layers: allocated_layers(gpu, shape),
                ..device::extent(extent.size)
            },
            mip_level_count: levels,
            sample_count: if is_multisampled { SAMPLES } else { 1 },
            dimension: match kind {
                TextureKind::Volume => wgpu::TextureDimension::D3,
                _ => wgpu::TextureDimension::D2,
            },
            format: storage(gpu, format),
            usage: usage(gpu, format, is_multisampled),
            view_formats: &[],
        });
        let image = |face, level| {
            let extent = extent.shrunk(level, kind);
            Self { texture: texture.clone(), kind, level, face, extent, format }
        };
        let places = (0..kind.faces()).flat_map(|face| (0..levels).map(move |level| (face, level)));
        places.map(|(face, level)| image(face, level)).collect()
    }

    /// One to hold pixels between two steps.
    pub(super) fn temporary(gpu: &Gpu, size: PixelSize, format: Format) -> Layer {
        Self::allocate(gpu, ImageShape::plane(size, format))[0].layer(0)
    }

    pub(super) fn of_canvas(texture: &wgpu::Texture) -> Self {
        let (kind, extent) = (TextureKind::Plane, Extent::flat(device::size_of(texture)));
        Self { texture: texture.clone(), kind, level: 0, face: 0, extent, format: Format::Rgba8 }
    }

    pub(super) fn layer(&self, index: u32) -> Layer {
        Layer { image: self.clone(), index }
    }

    pub(super) fn is_multisampled(&self) -> bool {
        self.texture.sample_count() > 1
    }

    /// A view of this level and those after it, in every face and layer.
    pub(super) fn view(
        &self,
        dimension: Dimension,
        levels: u32,
        aspect: wgpu::TextureAspect,
    ) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(dimension),
            aspect,
            base_mip_level: self.level,
            mip_level_count: Some(levels),
            ..Default::default()
        })
    }

    /// wgpu fills a texture with zeros. But WebGL's depths start as 1, and so must an alpha that
    /// only the wider storage has.
    pub(super) fn initialize(&self, gpu: &Gpu) {
        let (format, size) = (self.format, self.extent.size);
        let has_hidden_alpha = format.stored().channels == Channels::Rgba && !format.has_alpha();
        // Drawing into one layer of a 3D texture makes wgpu take all of them for written.
        if self.kind == TextureKind::Volume {
            let texel = vec![0; format.stored().bytes()];
            self.layer(0).write(gpu, PixelSize::new(1, 1).bounds(), &texel, texel.len());
        }
        if format.is_color() && !has_hidden_alpha {
            return;
        }
        let layers = (0..self.extent.layers).map(|index| self.layer(index));
        if !gpu.webgl.can_draw_into(format) {
            let row = texels::black(format).repeat(size.width as usize);
            let black = row.repeat(size.height as usize);
            return layers.for_each(|one| one.write(gpu, size.bounds(), &black, row.len()));
        }
        gpu.submit(|encoder| {
            layers.for_each(|layer| drop(OpenTarget::of(&layer).blank().begin(encoder, None)));
        });
    }
}

impl Layer {
    /// The corner of `rect` in it, as one end of a copy.
    pub(super) fn at(&self, rect: PixelRect) -> wgpu::TexelCopyTextureInfo<'_> {
        let origin = wgpu::Origin3d { x: rect.x, y: rect.y, z: self.image.face + self.index };
        let mip_level = self.image.level;
        wgpu::TexelCopyTextureInfo { origin, mip_level, ..self.image.texture.as_image_copy() }
    }

    /// `texels` have the form in which it is stored, in rows that are `stride` apart.
    pub(super) fn write(&self, gpu: &Gpu, rect: PixelRect, texels: &[u8], stride: usize) {
        let (rows, size) = (device::rows_of(stride), device::extent(rect.size));
        gpu.queue.write_texture(self.at(rect), texels, rows, size);
    }

    /// What a pass draws into, and for a 3D texture which slice of that.
    pub(super) fn attachment(&self) -> (wgpu::TextureView, Option<u32>) {
        let Image { kind, face, level, texture, .. } = &self.image;
        if *kind == TextureKind::Volume {
            return (self.image.view(Dimension::D3, 1, wgpu::TextureAspect::All), Some(self.index));
        }
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(Dimension::D2),
            base_mip_level: *level,
            mip_level_count: Some(1),
            base_array_layer: face + self.index,
            array_layer_count: Some(1),
            ..Default::default()
        });
        (view, None)
    }
}

/// On OpenGL, wgpu guesses a texture's kind from its size. An array that it would take for a plane
/// or for cubes gets a spare layer.
fn allocated_layers(gpu: &Gpu, ImageShape { kind, extent, format, .. }: ImageShape) -> u32 {
    let (size, layers) = (extent.size, extent.layers * kind.faces());
    let is_array = dimension(kind, format.sample_type()) == Dimension::D2Array;
    let is_misleading = layers == 1 || (size.width == size.height && layers.is_multiple_of(6));
    if gpu.is_opengl && is_array && is_misleading { layers + 1 } else { layers }
}

fn usage(gpu: &Gpu, format: Format, is_multisampled: bool) -> Usage {
    let sampled = Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST;
    match is_multisampled {
        // A pass averages the samples of colours. Those of depths take a shader.
        true if format.is_color() || gpu.is_opengl => Usage::RENDER_ATTACHMENT,
        true => Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING,
        false if gpu.webgl.can_draw_into(format) => sampled | Usage::RENDER_ATTACHMENT,
        false => sampled,
    }
}

/// WGSL cannot sample integers, or load a cube's texels. So a cube of integers is read as an array.
pub(super) fn dimension(kind: TextureKind, sample_type: SampleType) -> Dimension {
    match kind {
        TextureKind::Cube if matches!(sample_type, SampleType::Int | SampleType::Uint) => {
            Dimension::D2Array
        }
        TextureKind::Plane => Dimension::D2,
        TextureKind::Cube => Dimension::Cube,
        TextureKind::Volume => Dimension::D3,
        TextureKind::Array => Dimension::D2Array,
    }
}

/// Whether a sampler may mix its texels.
pub(super) fn is_filterable(gpu: &Gpu, format: Format) -> bool {
    format.is_color() && !format.is_integer() && (gpu.webgl.filters_float32 || !format.is_float32())
}

/// wgpu's name for [`Format::stored`], or for the depths and the stencil.
pub(super) fn storage(gpu: &Gpu, format: Format) -> Wgpu {
    use {DataType as Type, Wgpu::*};
    let has_float_stencil =
        || gpu.device.features().contains(wgpu::Features::DEPTH32FLOAT_STENCIL8);
    let stored = format.stored();
    let [one, two, four] = match (format, stored.kind, format.encoding()) {
        (Format::Depth16, ..) => return Depth16Unorm,
        (Format::Depth24, ..) => return Depth24Plus,
        (Format::Depth32F, ..) => return Depth32Float,
        (Format::Depth32FStencil8, ..) if has_float_stencil() => return Depth32FloatStencil8,
        _ if format.has_stencil() => return Depth24PlusStencil8,
        (Format::Rgb10A2, ..) => return Rgb10a2Unorm,
        (Format::Rgb10A2Ui, ..) => return Rgb10a2Uint,
        (.., Encoding::Srgb) => return Rgba8UnormSrgb,
        (.., Encoding::Unorm) => [R8Unorm, Rg8Unorm, Rgba8Unorm],
        (.., Encoding::Snorm) => [R8Snorm, Rg8Snorm, Rgba8Snorm],
        (_, Type::HalfFloat, _) => [R16Float, Rg16Float, Rgba16Float],
        (.., Encoding::Float) => [R32Float, Rg32Float, Rgba32Float],
        (_, Type::Byte, _) => [R8Sint, Rg8Sint, Rgba8Sint],
        (_, Type::Short, _) => [R16Sint, Rg16Sint, Rgba16Sint],
        (.., Encoding::Int) => [R32Sint, Rg32Sint, Rgba32Sint],
        (_, Type::UnsignedByte, _) => [R8Uint, Rg8Uint, Rgba8Uint],
        (_, Type::UnsignedShort, _) => [R16Uint, Rg16Uint, Rgba16Uint],
        (.., Encoding::Uint) => [R32Uint, Rg32Uint, Rgba32Uint],
    };
    match stored.channels {
        Channels::Red => one,
        Channels::Rg => two,
        _ => four,
    }
}
