//! Programs, and a pipeline for each state that one has been used in.
//!
//! Making a pipeline has the driver compile the shaders for the GPU. So the first draw in a new state is
//! slow, and the later ones only look it up.

use std::collections::HashMap;
use std::io;

use browserlab_protocol::gpu::webgl::{Draw, Face, ObjectId, ProgramCode, RenderState, Winding};
use browserlab_trace::events;

use super::images::{TargetFormats, create_layout};
use super::vertices::VertexInput;
use super::{attempt, missing};
use crate::device::Gpu;

/// A page that keeps changing its polygon offset must not fill the memory.
const MAX_PIPELINES: usize = 256;

/// All that is fixed in a pipeline, besides its program.
#[derive(PartialEq, Eq, Hash)]
struct PipelineKey {
    state: RenderState,
    input: VertexInput,
    target: TargetFormats,
    textures: wgpu::BindGroupLayout,
}

struct Program {
    /// The vertex stage's and the fragment stage's, unless they were refused.
    modules: Option<[wgpu::ShaderModule; 2]>,
    uniform_layout: wgpu::BindGroupLayout,
    /// One that was refused is `None`, and is not tried again.
    pipelines: HashMap<PipelineKey, Option<wgpu::RenderPipeline>>,
}

#[derive(Default)]
pub(super) struct Pipelines {
    programs: HashMap<ObjectId, Program>,
    uniform_layout: Option<wgpu::BindGroupLayout>,
}

impl Pipelines {
    /// All calls of a pass share one buffer, and each has its own offset into it.
    pub(super) fn uniform_layout(&mut self, gpu: &Gpu) -> &wgpu::BindGroupLayout {
        self.uniform_layout.get_or_insert_with(|| {
            let ty = wgpu::BufferBindingType::Uniform;
            create_layout(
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
        self.programs.insert(id, Program::new(gpu, code, uniforms));
    }

    pub(super) fn remove_program(&mut self, id: ObjectId) {
        self.programs.remove(&id);
    }

    pub(super) fn for_draw(
        &mut self,
        gpu: &Gpu,
        draw: &Draw,
        input: &VertexInput,
        textures: &wgpu::BindGroupLayout,
    ) -> io::Result<Option<wgpu::RenderPipeline>> {
        let program = self.programs.get_mut(&draw.program).ok_or_else(|| missing(draw.program))?;
        let (input, target) = (input.clone(), TargetFormats::of(&draw.target));
        Ok(program.pipeline(
            gpu,
            PipelineKey { state: draw.state, input, target, textures: textures.clone() },
        ))
    }
}

impl Program {
    fn new(gpu: &Gpu, code: &ProgramCode, uniform_layout: wgpu::BindGroupLayout) -> Self {
        let compile = |wgsl: &String| {
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
        };
        let modules = attempt(gpu, || [&code.vertex, &code.fragment].map(compile));
        Self { modules, uniform_layout, pipelines: HashMap::new() }
    }

    fn pipeline(&mut self, gpu: &Gpu, key: PipelineKey) -> Option<wgpu::RenderPipeline> {
        if self.pipelines.len() > MAX_PIPELINES {
            self.pipelines.clear();
        }
        let (modules, layout) = (self.modules.as_ref()?, &self.uniform_layout);
        let create =
            |key: &PipelineKey| attempt(gpu, || create_pipeline(gpu, modules, layout, key));
        self.pipelines.entry(key).or_insert_with_key(create).clone()
    }
}

fn create_pipeline(
    gpu: &Gpu,
    [vertex, fragment]: &[wgpu::ShaderModule; 2],
    uniforms: &wgpu::BindGroupLayout,
    PipelineKey { state, input, target, textures }: &PipelineKey,
) -> wgpu::RenderPipeline {
    let _span = events::CreatePipeline.begin();
    let buffers = Vec::from_iter(input.layouts.iter().map(|layout| {
        Some(wgpu::VertexBufferLayout {
            array_stride: layout.stride,
            step_mode: layout.step,
            attributes: &layout.attributes,
        })
    }));
    let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(uniforms), Some(textures)],
        ..Default::default()
    });
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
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
            targets: &target.colors(gpu, state),
        }),
        primitive: primitive(state, input),
        depth_stencil: target.depth_stencil(gpu, state),
        multisample: target.multisample(state),
        multiview_mask: None,
        cache: None,
    })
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
