//! Programs, and a pipeline for each state that one has been used in.
//!
//! Making a pipeline has the driver compile the shaders for the GPU. So the first draw in a new state is
//! slow, and the later ones only look it up.

use std::collections::HashMap;
use std::io;

use browserlab_protocol::gpu::webgl::{Face, ObjectId, ProgramCode, RenderState, Winding};
use browserlab_trace::events;
use wgpu::{BindGroupLayout, BufferBindingType, ShaderStages};

use super::attempt;
use super::images::TargetFormats;
use super::vertices::VertexInput;
use crate::device::Gpu;
use crate::missing;

/// A page that keeps changing its polygon offset must not fill the memory.
const MAX_PIPELINES: usize = 256;
/// Transform feedback runs the vertex shader as a compute shader.
const VERTEX_STAGES: ShaderStages = ShaderStages::VERTEX.union(ShaderStages::COMPUTE);

/// All that is fixed in a pipeline, besides its program.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub(super) state: RenderState,
    pub(super) input: VertexInput,
    pub(super) target: TargetFormats,
    pub(super) textures: BindGroupLayout,
}

/// Of the bind groups that depend on the program alone.
#[derive(Clone)]
pub(super) struct Layouts {
    pub(super) uniforms: BindGroupLayout,
    /// Unless it has no uniform blocks.
    pub(super) blocks: Option<BindGroupLayout>,
}

pub(super) struct Program {
    /// The vertex stage's and the fragment stage's, unless they were refused.
    modules: Option<[wgpu::ShaderModule; 2]>,
    pub(super) layouts: Layouts,
    writes_depth: bool,
    /// One that was refused is `None`, and is not tried again.
    pipelines: HashMap<PipelineKey, Option<wgpu::RenderPipeline>>,
    /// The same for transform feedback, by the layout of the textures.
    captures: HashMap<BindGroupLayout, Option<wgpu::ComputePipeline>>,
}

#[derive(Default)]
pub(super) struct Pipelines {
    programs: HashMap<ObjectId, Program>,
    /// All programs share it.
    uniform_layout: Option<BindGroupLayout>,
}

impl Pipelines {
    pub(super) fn add_program(&mut self, gpu: &Gpu, id: ObjectId, code: &ProgramCode) {
        let _span = events::CreateProgram.begin();
        let uniforms = self.uniform_layout.get_or_insert_with(|| {
            buffer_layout(gpu, [(stages([true, true]), BufferBindingType::Uniform)], true)
        });
        self.programs.insert(id, Program::new(gpu, code, uniforms.clone()));
    }

    pub(super) fn remove_program(&mut self, id: ObjectId) {
        self.programs.remove(&id);
    }

    pub(super) fn program(&mut self, id: ObjectId) -> io::Result<&mut Program> {
        self.programs.get_mut(&id).ok_or_else(|| missing(id))
    }
}

fn stages([in_vertex, in_fragment]: [bool; 2]) -> ShaderStages {
    let mut stages = ShaderStages::NONE;
    stages.set(VERTEX_STAGES, in_vertex);
    stages.set(ShaderStages::FRAGMENT, in_fragment);
    stages
}

/// With the numbers from 0 up.
fn buffer_layout(
    gpu: &Gpu,
    buffers: impl IntoIterator<Item = (ShaderStages, BufferBindingType)>,
    has_dynamic_offset: bool,
) -> BindGroupLayout {
    let entries = &Vec::from_iter((0..).zip(buffers).map(|(binding, (visibility, ty))| {
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    }));
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

impl Layouts {
    fn for_pipeline(
        &self,
        gpu: &Gpu,
        textures: &BindGroupLayout,
        storage: Option<&BindGroupLayout>,
    ) -> wgpu::PipelineLayout {
        let groups = [Some(&self.uniforms), Some(textures), self.blocks.as_ref(), storage];
        gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups,
            ..Default::default()
        })
    }
}

impl Program {
    fn new(gpu: &Gpu, code: &ProgramCode, uniforms: BindGroupLayout) -> Self {
        let compile = |wgsl: &String| {
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
        };
        let mut layouts = Layouts { uniforms, blocks: None };
        let modules = attempt(gpu, || {
            let blocks = code.blocks.iter().map(|used| (stages(*used), BufferBindingType::Uniform));
            layouts.blocks = (!code.blocks.is_empty()).then(|| buffer_layout(gpu, blocks, false));
            [&code.vertex, &code.fragment].map(compile)
        });
        let (pipelines, captures) = Default::default();
        Self { modules, layouts, writes_depth: code.writes_depth, pipelines, captures }
    }

    pub(super) fn for_draw(&mut self, gpu: &Gpu, key: PipelineKey) -> Option<wgpu::RenderPipeline> {
        if let Some(known) = self.pipelines.get(&key) {
            return known.clone();
        }
        if self.pipelines.len() >= MAX_PIPELINES {
            self.pipelines.clear();
        }
        let modules = self.modules.as_ref()?;
        let pipeline = attempt(gpu, || self.create_pipeline(gpu, modules, &key));
        self.pipelines.insert(key, pipeline.clone());
        pipeline
    }

    pub(super) fn for_capture(
        &mut self,
        gpu: &Gpu,
        textures: &BindGroupLayout,
    ) -> Option<wgpu::ComputePipeline> {
        let ([module, _], layouts) = (self.modules.as_ref()?, &self.layouts);
        let create = || {
            let _span = events::CreatePipeline.begin();
            let storage =
                |read_only| (ShaderStages::COMPUTE, BufferBindingType::Storage { read_only });
            let storage = buffer_layout(gpu, [storage(true), storage(false)], false);
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layouts.for_pipeline(gpu, textures, Some(&storage))),
                module,
                entry_point: Some("capture"),
                compilation_options: Default::default(),
                cache: None,
            })
        };
        self.captures.entry(textures.clone()).or_insert_with(|| attempt(gpu, create)).clone()
    }

    fn create_pipeline(
        &self,
        gpu: &Gpu,
        [vertex, fragment]: &[wgpu::ShaderModule; 2],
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
        let depth_stencil = target.depth_stencil(gpu, state);
        let drops_depth = self.writes_depth && depth_stencil.is_none();
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&self.layouts.for_pipeline(gpu, textures, None)),
            vertex: wgpu::VertexState {
                module: vertex,
                entry_point: Some(input.entry_point()),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module: fragment,
                entry_point: Some(if drops_depth { "without_depth" } else { "main" }),
                compilation_options: Default::default(),
                targets: &target.colors(gpu, state),
            }),
            primitive: primitive(state, input),
            depth_stencil,
            multisample: target.multisample(state),
            multiview_mask: None,
            cache: None,
        })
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
