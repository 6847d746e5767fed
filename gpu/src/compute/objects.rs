//! Makes, finds and frees the objects of a device.

use std::collections::HashMap;
use std::io;

use browserlab_protocol::gpu::compute::{Access, Bound, ComputeCommand, Sample, Slot, TexelFormat};
use browserlab_protocol::gpu::webgl::ObjectId;
use browserlab_trace::events;

use super::shader::Shader;
use crate::device::Gpu;
use crate::missing;

const TOO_LARGE: wgpu::BufferSize = wgpu::BufferSize::new(1 << 60).unwrap();

macro_rules! objects {
    ($($find:ident: $variant:ident($type:ty),)*) => {
        enum Object {
            $($variant($type),)*
        }

        impl Objects {$(
            pub(super) fn $find(&self, id: ObjectId) -> io::Result<&$type> {
                let Some(Object::$variant(object)) = self.0.get(&id) else { return Err(missing(id)) };
                Ok(object)
            }
        )*}
    };
}

objects! {
    buffer: Buffer(wgpu::Buffer),
    view: Texture(wgpu::TextureView),
    shader: Shader(Shader),
    group_layout: GroupLayout(wgpu::BindGroupLayout),
    pipeline_layout: PipelineLayout(wgpu::PipelineLayout),
    pipeline: Pipeline(wgpu::ComputePipeline),
    group: Group(wgpu::BindGroup),
}

#[derive(Default)]
pub(super) struct Objects(HashMap<ObjectId, Object>);

impl Objects {
    pub(super) fn texture(&self, id: ObjectId) -> io::Result<&wgpu::Texture> {
        self.view(id).map(wgpu::TextureView::texture)
    }

    /// Does a command that makes or frees one.
    pub(super) fn change(&mut self, gpu: &Gpu, command: ComputeCommand) -> io::Result<()> {
        match command {
            ComputeCommand::Unmap(id) => self.buffer(id)?.unmap(),
            ComputeCommand::Destroy(id) => match self.buffer(id) {
                Ok(buffer) => buffer.destroy(),
                Err(_) => self.texture(id)?.destroy(),
            },
            ComputeCommand::Delete(id) => {
                if let Some(Object::Buffer(buffer)) = self.0.remove(&id) {
                    events::BufferCollected { bytes: buffer.size() }.mark();
                }
            }
            command => {
                let (id, object) = self.create(&gpu.device, command)?;
                self.0.insert(id, object);
            }
        }
        Ok(())
    }

    fn create(
        &self,
        device: &wgpu::Device,
        command: ComputeCommand,
    ) -> io::Result<(ObjectId, Object)> {
        Ok(match command {
            ComputeCommand::CreateBuffer(id, size, usage, mapped_at_creation) => {
                let usage = wgpu::BufferUsages::from_bits_retain(usage);
                let descriptor =
                    wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation };
                (id, Object::Buffer(device.create_buffer(&descriptor)))
            }
            ComputeCommand::CreateTexture(id, size, format, usage) => {
                let texture = device.create_texture(&wgpu::TextureDescriptor {
                    label: None,
                    size: super::encode::extent(size),
                    mip_level_count: 1,
                    sample_count: 1,
                    dimension: wgpu::TextureDimension::D2,
                    format: texture_format(format),
                    usage: wgpu::TextureUsages::from_bits_retain(usage),
                    view_formats: &[],
                });
                (id, Object::Texture(texture.create_view(&Default::default())))
            }
            ComputeCommand::CreateShader(id, source) => {
                (id, Object::Shader(Shader::new(device, source)))
            }
            ComputeCommand::CreateGroupLayout(id, slots) => {
                let entries = &Vec::from_iter(slots.into_iter().map(layout_entry));
                let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries };
                (id, Object::GroupLayout(device.create_bind_group_layout(&descriptor)))
            }
            ComputeCommand::TakeGroupLayout(id, pipeline, index) => {
                (id, Object::GroupLayout(self.pipeline(pipeline)?.get_bind_group_layout(index)))
            }
            ComputeCommand::CreatePipelineLayout(id, groups) => {
                let groups = groups.iter().map(|id| id.map(|id| self.group_layout(id)).transpose());
                let bind_group_layouts = &groups.collect::<io::Result<Vec<_>>>()?;
                let descriptor =
                    wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
                (id, Object::PipelineLayout(device.create_pipeline_layout(&descriptor)))
            }
            ComputeCommand::CreatePipeline(id, layout, shader, entry_point, constants) => {
                let _span = events::CreateKernel.begin();
                let constants =
                    &Vec::from_iter(constants.iter().map(|(name, value)| (&**name, *value)));
                let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: None,
                    layout: layout.map(|id| self.pipeline_layout(id)).transpose()?,
                    module: &self.shader(shader)?.module,
                    entry_point: entry_point.as_deref(),
                    compilation_options: wgpu::PipelineCompilationOptions {
                        constants,
                        ..Default::default()
                    },
                    cache: None,
                });
                (id, Object::Pipeline(pipeline))
            }
            ComputeCommand::CreateGroup(id, layout, entries) => {
                let entries = entries.into_iter().map(|entry| self.group_entry(entry));
                let (layout, entries) =
                    (self.group_layout(layout)?, &entries.collect::<io::Result<Vec<_>>>()?);
                let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries };
                (id, Object::Group(device.create_bind_group(&descriptor)))
            }
            _ => return Err(io::Error::other("that command makes nothing")),
        })
    }

    fn group_entry(&self, (binding, bound): (u32, Bound)) -> io::Result<wgpu::BindGroupEntry<'_>> {
        let resource = match bound {
            Bound::Buffer(id, offset, size) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: self.buffer(id)?,
                offset,
                // wgpu cannot say 0. Both that and its stand-in are errors.
                size: size.map(|size| wgpu::BufferSize::new(size).unwrap_or(TOO_LARGE)),
            }),
            Bound::Texture(id) => wgpu::BindingResource::TextureView(self.view(id)?),
        };
        Ok(wgpu::BindGroupEntry { binding, resource })
    }
}

fn texture_format(format: TexelFormat) -> wgpu::TextureFormat {
    match format {
        TexelFormat::Rgba8Unorm => wgpu::TextureFormat::Rgba8Unorm,
        TexelFormat::Rgba8Uint => wgpu::TextureFormat::Rgba8Uint,
        TexelFormat::R32Uint => wgpu::TextureFormat::R32Uint,
        TexelFormat::R32Float => wgpu::TextureFormat::R32Float,
        TexelFormat::Rgba32Float => wgpu::TextureFormat::Rgba32Float,
    }
}

fn layout_entry((binding, stages, slot): (u32, u32, Slot)) -> wgpu::BindGroupLayoutEntry {
    let view_dimension = wgpu::TextureViewDimension::D2;
    let ty = match slot {
        Slot::Buffer(access, has_dynamic_offset, least_bytes) => wgpu::BindingType::Buffer {
            ty: match access {
                Access::Uniform => wgpu::BufferBindingType::Uniform,
                _ => wgpu::BufferBindingType::Storage {
                    read_only: access == Access::ReadOnlyStorage,
                },
            },
            has_dynamic_offset,
            min_binding_size: wgpu::BufferSize::new(least_bytes),
        },
        Slot::Texture(sample) => wgpu::BindingType::Texture {
            sample_type: match sample {
                Sample::Uint => wgpu::TextureSampleType::Uint,
                _ => wgpu::TextureSampleType::Float { filterable: sample == Sample::Float },
            },
            view_dimension,
            multisampled: false,
        },
        Slot::StorageTexture(format, [reads, writes]) => wgpu::BindingType::StorageTexture {
            access: match (reads, writes) {
                (false, _) => wgpu::StorageTextureAccess::WriteOnly,
                (true, false) => wgpu::StorageTextureAccess::ReadOnly,
                (true, true) => wgpu::StorageTextureAccess::ReadWrite,
            },
            format: texture_format(format),
            view_dimension,
        },
    };
    let visibility = wgpu::ShaderStages::from_bits_retain(stages);
    wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
}
