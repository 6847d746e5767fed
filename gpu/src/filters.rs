//! Runs the passes of filters on the GPU. Each is one triangle over a new texture.

use std::collections::HashMap;

use browserlab_raster::{FilterEdge, FilterPass, PassKind};
use browserlab_trace::events;
use wgpu::util::DeviceExt;

use crate::bindings::{SAMPLER, TEXTURE, bilinear_sampler, fragment_layout, pipeline_layout};
use crate::device::{self, Gpu};
use crate::surfaces::SurfacePool;

/// As in `filters.wgsl`.
const MAX_NUMBERS: usize = 13;

pub(crate) struct FilterShader {
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    /// By fragment function. Each is compiled when a pass first needs it.
    pipelines: HashMap<&'static str, wgpu::RenderPipeline>,
    sampler: wgpu::Sampler,
    /// See [`FilterPass::keeps_input`].
    kept: Option<wgpu::Texture>,
}

impl FilterShader {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let uniforms = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let source = [device::COVER, include_str!("filters.wgsl")].concat();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        Self {
            module: gpu.device.create_shader_module(descriptor),
            layout: fragment_layout(gpu, [uniforms, TEXTURE, TEXTURE, SAMPLER]),
            pipelines: HashMap::new(),
            sampler: bilinear_sampler(gpu, wgpu::AddressMode::ClampToEdge),
            kept: None,
        }
    }

    /// Encodes `pass`, and returns the texture that it makes from `image`. Both come from `pool`,
    /// and `image` goes back there.
    pub(crate) fn run(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        pass: &FilterPass,
        image: wgpu::Texture,
        pool: &mut SurfacePool,
    ) -> wgpu::Texture {
        let function = pass.kind.name();
        let _span = events::FilterPass { kind: function, pixels: pass.size.area() }.begin();
        let uniforms = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &uniforms_of(pass),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let caster = self.kept.take_if(|_| matches!(pass.kind, PassKind::Shadow(_)));
        let [read, silhouette] = [caster.as_ref().unwrap_or(&image), &image]
            .map(|texture| texture.create_view(&Default::default()));
        let resources = [
            uniforms.as_entire_binding(),
            wgpu::BindingResource::TextureView(&read),
            wgpu::BindingResource::TextureView(&silhouette),
            wgpu::BindingResource::Sampler(&self.sampler),
        ];
        let bindings = gpu.bind(&self.layout, resources);

        let made = pool.take(gpu, pass.size);
        let mut encoded =
            device::begin_pass(encoder, &made, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
        encoded.set_pipeline(self.pipeline(gpu, function));
        encoded.set_bind_group(0, &bindings, &[]);
        encoded.draw(0..3, 0..1);

        if let Some(caster) = caster {
            pool.give_back(caster);
        }
        if pass.keeps_input {
            self.kept = Some(image);
        } else {
            pool.give_back(image);
        }
        made
    }

    fn pipeline(&mut self, gpu: &Gpu, function: &'static str) -> &wgpu::RenderPipeline {
        self.pipelines.entry(function).or_insert_with(|| {
            let _span = events::CompileShaders { name: Some(function) }.begin();
            let layout = pipeline_layout(gpu, &self.layout);
            gpu.create_pipeline(
                &self.module,
                function,
                Some(&layout),
                &[],
                Default::default(),
                None,
            )
        })
    }
}

/// The bytes of `Pass` in `filters.wgsl`.
fn uniforms_of(pass: &FilterPass) -> Vec<u8> {
    let (step, mut numbers) = match &pass.kind {
        PassKind::Copy | PassKind::Luminance => ([0; 2], Vec::new()),
        PassKind::Shrink(factor) | PassKind::Enlarge(factor) => (*factor, Vec::new()),
        PassKind::Convolve { is_vertical, weights } => {
            let direction = if *is_vertical { [0, 1] } else { [1, 0] };
            (direction, weights.iter().map(|&weight| [weight; 4]).collect())
        }
        PassKind::Matrix(matrix) => {
            ([0; 2], (0..5).map(|column| matrix.rows.map(|row| row[column])).collect())
        }
        PassKind::Shadow(color) => ([0; 2], vec![color.map(|channel| f32::from(channel) / 255.0)]),
    };
    let is_linear = matches!(pass.kind, PassKind::Matrix(matrix) if matrix.is_linear);
    let mirrors = pass.edge == FilterEdge::Mirror;
    let [x, y] = pass.offset.map(i32::cast_unsigned);
    let head = [x, y, step[0], step[1], numbers.len() as u32, mirrors.into(), is_linear.into(), 0];
    numbers.resize(MAX_NUMBERS, [0.0; 4]);
    let words = head.into_iter().chain(numbers.into_iter().flatten().map(f32::to_bits));
    words.flat_map(u32::to_ne_bytes).collect()
}
