//! The adapter, and the few operations on it that everything else is made of.

use std::io;
use std::time::Duration;

use browserlab_protocol::child::has_gpu_device;
use browserlab_protocol::gpu::webgl::Capabilities;
use browserlab_protocol::message::{Adapter, NoAdapter};
use browserlab_raster::{PixelRect, PixelSize};
use browserlab_trace::events;

pub(crate) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(crate) const SOURCE_OVER: Option<wgpu::BlendState> =
    Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
/// The vertex stage of one triangle that covers the whole target.
pub(crate) const COVER: &str = include_str!("cover.wgsl");
/// vello addresses the pixels of a path with 16 bits, and pads to its tiles.
const MAX_TEXTURE_SIDE: u32 = 32_768;
/// GL cannot wait without bound. The browser process's timeout covers a GPU that hangs.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) max_vertex_buffers: usize,
    /// wgpu can do less with textures on OpenGL.
    pub(crate) is_opengl: bool,
    pub(crate) webgl: Capabilities,
}

impl Gpu {
    /// Opens the most powerful adapter. `WGPU_BACKEND` and `WGPU_POWER_PREF` narrow the choice.
    pub(crate) fn open() -> Result<(Self, Adapter), NoAdapter> {
        let _span = events::OpenAdapter.begin();
        let adapter =
            find_adapter().ok_or_else(|| NoAdapter { cause: "no driver answered".into() })?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & crate::webgl::OPTIONAL_FEATURES,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| NoAdapter { cause: error.to_string() })?;

        let info = adapter.get_info();
        let described = Adapter {
            name: info.name,
            software: info.device_type == wgpu::DeviceType::Cpu,
            api: info.backend.to_string(),
            max_texture_side: adapter.limits().max_texture_dimension_2d.min(MAX_TEXTURE_SIDE),
            webgl: crate::webgl::capabilities(&adapter),
        };
        let max_vertex_buffers = device.limits().max_vertex_buffers as usize;
        let is_opengl = info.backend == wgpu::Backend::Gl;
        Ok((
            Self { device, queue, max_vertex_buffers, is_opengl, webgl: described.webgl },
            described,
        ))
    }

    /// The most pixels that a texture can have across or down.
    pub(crate) fn max_texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d.min(MAX_TEXTURE_SIDE)
    }

    /// A transparent texture that can be drawn into, sampled and copied.
    pub(crate) fn create_texture(&self, size: PixelSize) -> wgpu::Texture {
        use wgpu::TextureUsages as Usage;
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(size),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: Usage::RENDER_ATTACHMENT
                | Usage::TEXTURE_BINDING
                | Usage::COPY_SRC
                | Usage::COPY_DST,
            view_formats: &[],
        })
    }

    /// A new texture with the pixels that `rect` of `texture` has now.
    pub(crate) fn snapshot(&self, texture: &wgpu::Texture, rect: PixelRect) -> wgpu::Texture {
        let copy = self.create_texture(rect.size);
        self.submit(|encoder| {
            encoder.copy_texture_to_texture(at(texture, rect), copy.as_image_copy(), copy.size());
        });
        copy
    }

    /// A pipeline that draws with the function `fragment` of `module`. With no `blend`, it
    /// replaces its target's pixels.
    pub(crate) fn create_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        fragment: &str,
        layout: Option<&wgpu::PipelineLayout>,
        buffers: &[Option<wgpu::VertexBufferLayout>],
        topology: wgpu::PrimitiveTopology,
        blend: Option<wgpu::BlendState>,
    ) -> wgpu::RenderPipeline {
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..FORMAT.into() })],
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    /// Binds `resources` to the numbers from 0 up.
    pub(crate) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = &Vec::from_iter((0..).zip(resources).map(entry));
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    /// Submits whatever `record` encodes, without waiting for it.
    pub(crate) fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        result
    }

    /// Does `work`, and returns with its result what wgpu or the driver refused meanwhile.
    pub(crate) fn catch<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<wgpu::Error>) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes =
            [Internal, OutOfMemory, Validation].map(|kind| self.device.push_error_scope(kind));
        let result = work();
        let errors = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop()));
        (result, errors.collect())
    }

    /// Blocks until the GPU has done everything that was submitted.
    pub(crate) fn wait(&self) -> io::Result<()> {
        while !self.has_done(None, LONGEST_WAIT)? {}
        Ok(())
    }

    /// Whether the GPU is done with a submission, or with all, within `patience`.
    pub(crate) fn has_done(
        &self,
        submission_index: Option<wgpu::SubmissionIndex>,
        patience: Duration,
    ) -> io::Result<bool> {
        match self.device.poll(wgpu::PollType::Wait { submission_index, timeout: Some(patience) }) {
            Ok(_) => Ok(true),
            Err(wgpu::PollError::Timeout) => Ok(false),
            Err(error) => Err(io::Error::other(error)),
        }
    }
}

/// Loading a GL driver takes time and memory, so it is tried only if it could do better.
fn find_adapter() -> Option<wgpu::Adapter> {
    let is_real = |adapter: &wgpu::Adapter| adapter.get_info().device_type != wgpu::DeviceType::Cpu;
    match request_adapter(wgpu::Backends::PRIMARY) {
        Some(adapter) if is_real(&adapter) || !has_gpu_device() => Some(adapter),
        Some(software) => {
            Some(request_adapter(wgpu::Backends::GL).filter(is_real).unwrap_or(software))
        }
        None => request_adapter(wgpu::Backends::GL),
    }
}

fn request_adapter(backends: wgpu::Backends) -> Option<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = backends;
    // The sizes of an indirect dispatch lie in a buffer, where only the GPU can check them.
    descriptor.flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
    let power_preference =
        wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    pollster::block_on(wgpu::Instance::new(descriptor.with_env()).request_adapter(&options)).ok()
}

/// Begins to draw into `target`.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::Texture,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    })
}

pub(crate) fn size_of(texture: &wgpu::Texture) -> PixelSize {
    PixelSize::new(texture.width(), texture.height())
}

pub(crate) fn extent(size: PixelSize) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 }
}

/// The top left of `rect` in `texture`, as the start of a copy.
pub(crate) fn at(texture: &wgpu::Texture, rect: PixelRect) -> wgpu::TexelCopyTextureInfo<'_> {
    let origin = wgpu::Origin3d { x: rect.x, y: rect.y, z: 0 };
    wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() }
}

pub(crate) fn rows_of(bytes: usize) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(bytes as u32),
        rows_per_image: None,
    }
}
