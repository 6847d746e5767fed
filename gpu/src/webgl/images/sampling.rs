//! The textures that a draw call reads.

use std::collections::HashMap;
use std::io;

use browserlab_protocol::gpu::webgl::{
    Aspect, BoundTexture, Compare, Extent, Filter, Format, ImageShape, ObjectId, SampleType,
    Sampling, TextureKind, Wrap,
};
use browserlab_raster::PixelSize;
use browserlab_trace::events;
use wgpu::{BindingResource, BindingType, SamplerBindingType, TextureSampleType};

use super::Images;
use super::blit::{self, Copying};
use super::image::{self, Image};
use super::target::OpenTarget;
use crate::device::{self, Gpu};
use crate::webgl::{attempt, convert};

/// When this many bind groups are cached, they are all dropped, with their samplers.
const MAX_GROUPS: usize = 1024;
/// It is above 0, so that the GPU still tells shrinking from enlarging.
const BASE_LEVEL_LOD: f32 = 0.25;

#[derive(Default)]
pub(super) struct Samplers {
    samplers: HashMap<Sampling, wgpu::Sampler>,
    layouts: HashMap<Vec<Slot>, wgpu::BindGroupLayout>,
    groups: HashMap<Vec<BoundTexture>, TextureGroup>,
    /// What incomplete textures read as.
    black: HashMap<(TextureKind, SampleType), Image>,
}

/// A texture and a sampler for each sampler of a program.
#[derive(Clone)]
pub(in crate::webgl) struct TextureGroup {
    /// It depends on what is bound, since not every texture can be filtered.
    pub(in crate::webgl) layout: wgpu::BindGroupLayout,
    pub(in crate::webgl) group: wgpu::BindGroup,
}

/// What a pipeline must know about one texture and its sampler.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub(super) dimension: wgpu::TextureViewDimension,
    pub(super) sample_type: SampleType,
    pub(super) is_filterable: bool,
    pub(super) is_multisampled: bool,
}

impl Slot {
    pub(super) fn types(self) -> [BindingType; 2] {
        let (sample_type, sampler) = match self.sample_type {
            SampleType::Float if self.is_filterable => {
                (TextureSampleType::Float { filterable: true }, SamplerBindingType::Filtering)
            }
            SampleType::Float => {
                (TextureSampleType::Float { filterable: false }, SamplerBindingType::NonFiltering)
            }
            SampleType::Int => (TextureSampleType::Sint, SamplerBindingType::NonFiltering),
            SampleType::Uint => (TextureSampleType::Uint, SamplerBindingType::NonFiltering),
            SampleType::Shadow => (TextureSampleType::Depth, SamplerBindingType::Comparison),
        };
        let (view_dimension, multisampled) = (self.dimension, self.is_multisampled);
        [
            BindingType::Texture { sample_type, view_dimension, multisampled },
            BindingType::Sampler(sampler),
        ]
    }
}

/// With the numbers from 0 up.
pub(in crate::webgl) fn create_layout(
    gpu: &Gpu,
    types: impl IntoIterator<Item = BindingType>,
) -> wgpu::BindGroupLayout {
    // Transform feedback runs the vertex shader as a compute shader.
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = &Vec::from_iter((0..).zip(types).map(entry));
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

impl Images {
    /// `None` if the driver had no memory for one of the `textures`.
    pub(in crate::webgl) fn bind(
        &mut self,
        gpu: &Gpu,
        textures: &[BoundTexture],
    ) -> io::Result<Option<TextureGroup>> {
        if let Some(known) = self.samplers.groups.get(textures) {
            return Ok(Some(known.clone()));
        }
        let created = attempt(gpu, || {
            textures.iter().try_for_each(|texture| self.join(gpu, texture))?;
            let firsts = textures.iter().map(|texture| match texture.images.first() {
                Some(id) => self.get(*id).cloned().map(Some),
                None => Ok(None),
            });
            let firsts = firsts.collect::<io::Result<Vec<_>>>()?;
            io::Result::Ok(self.samplers.create_group(gpu, textures, firsts))
        });
        let created = created.transpose()?;
        self.samplers.groups.extend(created.clone().map(|group| (textures.to_vec(), group)));
        Ok(created)
    }

    /// Moves the images of `texture` into one allocation, unless they are in one.
    fn join(&mut self, gpu: &Gpu, texture: &BoundTexture) -> io::Result<()> {
        let images = texture.images.iter().map(|id| self.get(*id).cloned());
        let images = images.collect::<io::Result<Vec<_>>>()?;
        let Some(first) = images.first() else { return Ok(()) };
        let levels = levels_of(texture);
        let is_in_place = |(index, image): (u32, &Image)| {
            let place = (texture.kind, index / levels, first.level + index % levels);
            image.texture == first.texture && (image.kind, image.face, image.level) == place
        };
        if (0..).zip(&images).all(is_in_place) {
            return Ok(());
        }
        let _span = events::JoinTexture { images: images.len() }.begin();
        let (kind, extent) = (texture.kind, first.extent);
        let joined = Image::allocate(
            gpu,
            ImageShape { kind, extent, levels, ..ImageShape::plane(extent.size, first.format) },
        );
        self.copy_images(gpu, &images, &joined);
        for (&id, image) in texture.images.iter().zip(joined) {
            self.samplers.forget(id);
            self.all.insert(id, image);
        }
        Ok(())
    }

    fn copy_images(&mut self, gpu: &Gpu, sources: &[Image], targets: &[Image]) {
        let pairs = sources.iter().zip(targets);
        let (copied, drawn): (Vec<_>, Vec<_>) =
            pairs.partition(|(from, _)| blit::can_copy(gpu, from));
        gpu.submit(|encoder| {
            for (from, to) in copied {
                let Extent { size, layers } = from.extent;
                let extent =
                    wgpu::Extent3d { depth_or_array_layers: layers, ..device::extent(size) };
                let (from, to) = (from.layer(0), to.layer(0));
                encoder.copy_texture_to_texture(
                    from.at(size.bounds()),
                    to.at(size.bounds()),
                    extent,
                );
            }
        });
        for (from, to) in drawn {
            let aspect = if from.format.is_color() { Aspect::Color } else { Aspect::Depth };
            let copying = Copying::copy([0, 0], from.extent.size.bounds(), aspect);
            for layer in 0..from.extent.layers {
                self.blitter.run(gpu, &from.layer(layer), &to.layer(layer), copying);
            }
        }
    }
}

fn levels_of(texture: &BoundTexture) -> u32 {
    (texture.images.len() as u32 / texture.kind.faces()).max(1)
}

impl Samplers {
    /// Call it when an image is moved or deleted.
    pub(super) fn forget(&mut self, image: ObjectId) {
        self.groups.retain(|textures, _| textures.iter().all(|one| !one.images.contains(&image)));
    }

    /// `firsts` has the first image of each texture that is complete.
    fn create_group(
        &mut self,
        gpu: &Gpu,
        textures: &[BoundTexture],
        firsts: Vec<Option<Image>>,
    ) -> TextureGroup {
        if self.groups.len().max(self.samplers.len()) >= MAX_GROUPS {
            (self.groups, self.samplers) = Default::default();
        }
        let (mut slots, mut pairs) = (Vec::new(), Vec::new());
        for (texture, first) in textures.iter().zip(firsts) {
            let BoundTexture { kind, sample_type, .. } = *texture;
            let first = first.unwrap_or_else(|| {
                let create = || create_black(gpu, kind, sample_type);
                self.black.entry((kind, sample_type)).or_insert_with(create).clone()
            });
            let (dimension, is_filterable) =
                (image::dimension(kind, sample_type), image::is_filterable(gpu, first.format));
            let slot = Slot { dimension, sample_type, is_filterable, is_multisampled: false };
            let aspect = match first.format.is_color() {
                true => wgpu::TextureAspect::All,
                false => wgpu::TextureAspect::DepthOnly,
            };
            let sampling = allowed(texture.sampling, slot);
            let create = || gpu.device.create_sampler(&descriptor(sampling));
            let sampler = self.samplers.entry(sampling).or_insert_with(create).clone();
            slots.push(slot);
            pairs.push((first.view(dimension, levels_of(texture), aspect), sampler));
        }
        let layout = self.layouts.entry(slots).or_insert_with_key(|slots| {
            create_layout(gpu, slots.iter().flat_map(|slot| slot.types()))
        });
        let resources = pairs.iter().flat_map(|(view, sampler)| {
            [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
        });
        TextureGroup { group: gpu.bind(layout, resources), layout: layout.clone() }
    }
}

/// What GL says that an incomplete texture reads as: black, with an alpha of 1.
fn create_black(gpu: &Gpu, kind: TextureKind, sample_type: SampleType) -> Image {
    let format = match sample_type {
        SampleType::Float => Format::Rgb8,
        SampleType::Int => Format::Rgb8I,
        SampleType::Uint => Format::Rgb8Ui,
        SampleType::Shadow => Format::Depth16,
    };
    let faces = Image::allocate(
        gpu,
        ImageShape { kind, ..ImageShape::plane(PixelSize::new(1, 1), format) },
    );
    gpu.submit(|encoder| {
        for face in &faces {
            drop(OpenTarget::of(&face.layer(0)).blank().begin(encoder, None));
        }
    });
    faces[0].clone()
}

/// `sampling`, without what wgpu refuses for such a texture.
fn allowed(sampling: Sampling, slot: Slot) -> Sampling {
    // wgpu has no filter without mipmaps. A level of detail that rounds to 0 keeps to the base level.
    let most = if sampling.min.uses_mipmaps() { f32::MAX } else { BASE_LEVEL_LOD };
    let sampling = Sampling {
        lod: sampling.lod.map(|bits| f32::from_bits(bits).min(most).to_bits()),
        ..sampling
    };
    match slot.sample_type {
        // That of an incomplete texture has no comparison, and gives 0.
        SampleType::Shadow => {
            Sampling { compare: sampling.compare.or(Some(Compare::Never)), ..sampling }
        }
        _ if slot.is_filterable => Sampling { compare: None, ..sampling },
        _ => Sampling {
            min: Filter::NearestOfNearest,
            mag: Filter::Nearest,
            compare: None,
            ..sampling
        },
    }
}

fn descriptor(sampling: Sampling) -> wgpu::SamplerDescriptor<'static> {
    let Sampling { min, mag, wrap, lod, compare, anisotropy } = sampling;
    let [address_mode_u, address_mode_v, address_mode_w] = wrap.map(|wrap| match wrap {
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
    // wgpu takes no level of detail below 0, and anisotropy only where every filter is linear.
    let [least, most] = lod.map(|bits| f32::from_bits(bits).max(0.0));
    let is_trilinear = (min, mag) == (Filter::LinearOfTwo, Filter::Linear);
    wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        address_mode_w,
        min_filter,
        mag_filter,
        mipmap_filter,
        lod_min_clamp: least,
        lod_max_clamp: most.max(least),
        compare: compare.map(convert::compare),
        anisotropy_clamp: if is_trilinear { anisotropy.into() } else { 1 },
        ..Default::default()
    }
}
