//! Programs, and a pipeline for each state that one has been used in.
//!
//! Making a pipeline has the driver compile the shaders for the GPU. So the first draw in a new state is
//! slow, and the later ones only look it up.

use std::collections::HashMap;
use std::io;

use browserlab_protocol::gpu::webgl::{
    Blend, BlendFactor, BlendOperation, Clear, Compare, Depth, Draw, Face, ObjectId, ProgramCode,
    RenderState, SAMPLES, Stencil, StencilFace, StencilOperation, Target, TextureKind, Winding,
};
use browserlab_trace::events;
use wgpu::ShaderStages;

use super::vertices::VertexInput;
use super::{attempt, convert, missing, sampling};
use crate::device::{COVER, FORMAT, Gpu};

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth24PlusStencil8;
/// A page that keeps changing its polygon offset must not fill the memory.
const MAX_PIPELINES: usize = 256;

/// All that is fixed in a pipeline, besides its program.
#[derive(PartialEq, Eq, Hash)]
struct PipelineKey {
    state: RenderState,
    input: VertexInput,
    is_multisampled: bool,
    has_depth: bool,
}

impl PipelineKey {
    fn new(state: RenderState, input: VertexInput, target: Target) -> Self {
        let (is_multisampled, has_depth) =
            (target.multisampled.is_some(), target.depth_stencil.is_some());
        Self { state, input, is_multisampled, has_depth }
    }
}

pub(super) struct Program {
    /// The vertex stage's and the fragment stage's, unless they were refused.
    modules: Option<[wgpu::ShaderModule; 2]>,
    layout: wgpu::PipelineLayout,
    pub(super) samplers: Vec<TextureKind>,
    pub(super) sampler_layout: wgpu::BindGroupLayout,
    /// One that was refused is `None`, and is not tried again.
    pipelines: HashMap<PipelineKey, Option<wgpu::RenderPipeline>>,
}

#[derive(Default)]
pub(super) struct Pipelines {
    programs: HashMap<ObjectId, Program>,
    clearing: Option<Program>,
    uniform_layout: Option<wgpu::BindGroupLayout>,
}

impl Pipelines {
    /// All calls of a pass share one buffer, and each has its own offset into it.
    pub(super) fn uniform_layout(&mut self, gpu: &Gpu) -> &wgpu::BindGroupLayout {
        self.uniform_layout.get_or_insert_with(|| {
            let ty = wgpu::BufferBindingType::Uniform;
            layout_of(
                gpu,
                [wgpu::BindingType::Buffer {
                    ty,
                    has_dynamic_offset: true,
                    min_binding_size: None,
                }],
            )
        })
    }

    pub(super) fn add_program(&mut self, gpu: &Gpu, id: ObjectId, code: &ProgramCode) {
        let _span = events::CreateProgram.begin();
        let uniforms = self.uniform_layout(gpu).clone();
        self.programs.insert(id, Program::new(gpu, code, Some(&uniforms)));
    }

    pub(super) fn remove_program(&mut self, id: ObjectId) {
        self.programs.remove(&id);
    }

    pub(super) fn for_draw(
        &mut self,
        gpu: &Gpu,
        draw: &Draw,
        input: &VertexInput,
    ) -> io::Result<Option<(wgpu::RenderPipeline, &Program)>> {
        let program = self.programs.get_mut(&draw.program).ok_or_else(|| missing(draw.program))?;
        let pipeline =
            program.pipeline(gpu, PipelineKey::new(draw.state, input.clone(), draw.target));
        Ok(pipeline.map(|pipeline| (pipeline, &*program)))
    }

    /// Draws one triangle over everything. Its colour is the blend constant, its depth the
    /// viewport's, and its stencil value the reference.
    pub(super) fn for_clear(&mut self, gpu: &Gpu, clear: &Clear) -> Option<wgpu::RenderPipeline> {
        let (source, destination) = (BlendFactor::ConstantColor, BlendFactor::Zero);
        let replace =
            StencilFace { compare: Compare::Always, operations: [StencilOperation::Replace; 3] };
        let state = RenderState {
            blend: Some([Blend { source, destination, operation: BlendOperation::Add }; 2]),
            color_mask: clear.color.map_or([false; 4], |(_, mask)| mask),
            depth: clear.depth.map(|_| Depth { compare: Compare::Always, writes: true }),
            stencil: clear.stencil.map(|(_, write_mask)| Stencil {
                faces: [replace; 2],
                read_mask: u8::MAX,
                write_mask,
            }),
            cull: None,
            front: Winding::Clockwise,
            polygon_offset: (0, 0),
            sample_mask: u8::MAX,
            alpha_to_coverage: false,
        };
        let code = || ProgramCode {
            vertex: COVER.into(),
            fragment: "@fragment fn main() -> @location(0) vec4f { return vec4f(1.0); }".into(),
            samplers: Vec::new(),
        };
        let program = self.clearing.get_or_insert_with(|| Program::new(gpu, &code(), None));
        program.pipeline(gpu, PipelineKey::new(state, VertexInput::default(), clear.target))
    }
}

fn layout_of(
    gpu: &Gpu,
    types: impl IntoIterator<Item = wgpu::BindingType>,
) -> wgpu::BindGroupLayout {
    let visibility = ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = &Vec::from_iter((0..).zip(types).map(entry));
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

impl Program {
    fn new(gpu: &Gpu, code: &ProgramCode, uniforms: Option<&wgpu::BindGroupLayout>) -> Self {
        let compile = |wgsl: &String| {
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
        };
        let bindings = code.samplers.iter().flat_map(|kind| {
            let texture = wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: true },
                view_dimension: sampling::dimension(*kind),
                multisampled: false,
            };
            [texture, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)]
        });
        let sampler_layout = layout_of(gpu, bindings);
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[uniforms, uniforms.and(Some(&sampler_layout))],
            ..Default::default()
        });
        let modules = attempt(gpu, || [&code.vertex, &code.fragment].map(compile));
        Self {
            modules,
            layout,
            samplers: code.samplers.clone(),
            sampler_layout,
            pipelines: HashMap::new(),
        }
    }

    fn pipeline(&mut self, gpu: &Gpu, key: PipelineKey) -> Option<wgpu::RenderPipeline> {
        if self.pipelines.len() > MAX_PIPELINES {
            self.pipelines.clear();
        }
        let (modules, layout) = (self.modules.as_ref()?, &self.layout);
        let create =
            |key: &PipelineKey| attempt(gpu, || create_pipeline(gpu, modules, layout, key));
        self.pipelines.entry(key).or_insert_with_key(create).clone()
    }
}

fn create_pipeline(
    gpu: &Gpu,
    [vertex, fragment]: &[wgpu::ShaderModule; 2],
    layout: &wgpu::PipelineLayout,
    PipelineKey { state, input, is_multisampled, has_depth }: &PipelineKey,
) -> wgpu::RenderPipeline {
    let _span = events::CreatePipeline.begin();
    let buffers = Vec::from_iter(input.layouts.iter().map(|layout| {
        Some(wgpu::VertexBufferLayout {
            array_stride: layout.stride,
            step_mode: layout.step,
            attributes: &layout.attributes,
        })
    }));
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module: vertex,
            entry_point: Some(input.entry_point()),
            compilation_options: Default::default(),
            buffers: &buffers,
        },
        fragment: Some(wgpu::FragmentState {
            module: fragment,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            targets: &[Some(color_target(state))],
        }),
        primitive: primitive(state, input),
        depth_stencil: has_depth.then(|| depth_stencil(state)),
        multisample: wgpu::MultisampleState {
            count: if *is_multisampled { SAMPLES } else { 1 },
            mask: state.sample_mask.into(),
            alpha_to_coverage_enabled: state.alpha_to_coverage,
        },
        multiview_mask: None,
        cache: None,
    })
}

fn color_target(state: &RenderState) -> wgpu::ColorTargetState {
    let blend = state.blend.map(|[color, alpha]| wgpu::BlendState {
        color: convert::blend(color),
        alpha: convert::blend(alpha),
    });
    wgpu::ColorTargetState {
        format: FORMAT,
        blend,
        write_mask: convert::color_mask(state.color_mask),
    }
}

fn primitive(state: &RenderState, input: &VertexInput) -> wgpu::PrimitiveState {
    wgpu::PrimitiveState {
        topology: input.topology,
        strip_index_format: input.strip_index_format,
        // Everything is drawn upside down, which reverses the order of its corners.
        front_face: match state.front {
            Winding::Clockwise => wgpu::FrontFace::Ccw,
            Winding::CounterClockwise => wgpu::FrontFace::Cw,
        },
        cull_mode: state
            .cull
            .map(|face| if face == Face::Front { wgpu::Face::Front } else { wgpu::Face::Back }),
        ..Default::default()
    }
}

fn depth_stencil(state: &RenderState) -> wgpu::DepthStencilState {
    let stencil = state.stencil.map(|Stencil { faces, read_mask, write_mask }| {
        let [front, back] = faces.map(convert::stencil_face);
        wgpu::StencilState {
            front,
            back,
            read_mask: read_mask.into(),
            write_mask: write_mask.into(),
        }
    });
    let (factor, constant) = state.polygon_offset;
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(state.depth.is_some_and(|depth| depth.writes)),
        depth_compare: Some(convert::compare(
            state.depth.map_or(Compare::Always, |depth| depth.compare),
        )),
        stencil: stencil.unwrap_or_default(),
        bias: wgpu::DepthBiasState { constant, slope_scale: f32::from_bits(factor), clamp: 0.0 },
    }
}
