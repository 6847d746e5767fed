//! Draws batches of quads: a frame from its tiles, and with `tiles.raster=gpu` the tiles too.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use browserlab_protocol::gpu::{Batch, BatchPaint, BatchQuad, BatchStep, BatchTexture, TextureId};
use browserlab_raster::{
    BYTES_PER_PIXEL, Composite, Edge, FilterPass, GradientKind, PixelSize, Projection,
};
use browserlab_trace::events;
use vello_common::kurbo::{Affine, Rect};
use wgpu::util::DeviceExt;

use crate::bindings::{SAMPLER, TEXTURE, bilinear_sampler, fragment_layout, pipeline_layout};
use crate::device::{self, Gpu};
use crate::filters::FilterShader;
use crate::surfaces::SurfacePool;

// These are as in `quads.wgsl`.
const COLOR: u32 = 0;
const COPY: u32 = 1;
const IMAGE: u32 = 2;
const LINEAR: u32 = 3;
const RADIAL: u32 = 4;
const CONIC: u32 = 5;
const SMOOTH: u32 = 1;
const REPEATS: u32 = 2;
const TRANSPARENT_EDGE: u32 = 4;
const TABLE_WIDTH: usize = 2048;
/// The fragment function for an operator other than source-over.
const BLENDED: &str = "blended";

/// The inputs of the vertex function.
type Instance = [[u32; 4]; 6];
const ATTRIBUTES: [wgpu::VertexAttribute; 6] = wgpu::vertex_attr_array![
    0 => Uint32x4, 1 => Uint32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4
];

/// The quads that have been sorted, and not yet encoded.
#[derive(Default)]
struct Pending {
    passes: Vec<QuadPass>,
    instances: Vec<Instance>,
}

/// A run of quads for one surface.
struct QuadPass {
    target: wgpu::Texture,
    clears: bool,
    /// If it blends a quad, a copy of what lies under that.
    under: Option<wgpu::Texture>,
    calls: Vec<Call>,
}

/// A run of quads that need the same function and the same image, if any.
struct Call {
    function: &'static str,
    image: Option<(wgpu::Texture, bool)>,
    instances: Range<u32>,
}

pub(crate) struct QuadShader {
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    /// By fragment function. Each is compiled when a quad first needs it.
    pipelines: HashMap<&'static str, wgpu::RenderPipeline>,
    /// One that extends an image's edges, and one that repeats it.
    samplers: [wgpu::Sampler; 2],
    table: wgpu::Texture,
    /// The surfaces above the target, and the one that was closed last.
    stack: Vec<wgpu::Texture>,
    closed: Option<wgpu::Texture>,
    pool: SurfacePool,
    /// Made for the first filter.
    filters: Option<FilterShader>,
}

impl QuadShader {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let source = concat!(include_str!("quads.wgsl"), include_str!("blend.wgsl"));
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        Self {
            module: gpu.device.create_shader_module(descriptor),
            layout: fragment_layout(gpu, [TEXTURE, TEXTURE, SAMPLER, TEXTURE]),
            pipelines: HashMap::new(),
            samplers: [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat]
                .map(|outside| bilinear_sampler(gpu, outside)),
            table: gpu.create_texture(PixelSize::new(TABLE_WIDTH as u32, 1)),
            stack: Vec::new(),
            closed: None,
            pool: SurfacePool::default(),
            filters: None,
        }
    }

    pub(crate) fn draw(
        &mut self,
        gpu: &Gpu,
        batch: &Batch,
        textures: &HashMap<TextureId, wgpu::Texture>,
    ) -> io::Result<()> {
        self.upload_table(gpu, &batch.table);
        gpu.submit(|encoder| self.encode_steps(gpu, encoder, batch, textures))
            .ok_or_else(|| io::Error::other("no such texture"))
    }

    /// Sorts the steps into passes and calls. `None` if one names a texture that does not exist.
    fn encode_steps(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        batch: &Batch,
        textures: &HashMap<TextureId, wgpu::Texture>,
    ) -> Option<()> {
        let first = textures.get(&batch.target)?;
        let top = |stack: &[wgpu::Texture]| stack.last().unwrap_or(first).clone();
        let image_of = |this: &Self, quad: &BatchQuad| {
            let BatchPaint::Image { texture, edge, .. } = quad.paint else { return Some(None) };
            let texture = match texture {
                BatchTexture::Id(id) => textures.get(&id)?,
                BatchTexture::Group => this.closed.as_ref()?,
                BatchTexture::Surface(0) => first,
                BatchTexture::Surface(level) => this.stack.get(level - 1)?,
            };
            Some(Some((texture.clone(), edge == Edge::Repeat)))
        };
        let mut pending = Pending::default();
        pending.begin(top(&self.stack), batch.is_first, None);
        for step in &batch.steps {
            match step {
                BatchStep::Draw(quad) => {
                    pending.add(quad, Composite::SourceOver, image_of(self, quad)?);
                    continue;
                }
                BatchStep::Open(size) => self.stack.push(self.pool.take(gpu, *size)),
                BatchStep::Close => {
                    if let Some(done) = std::mem::replace(&mut self.closed, self.stack.pop()) {
                        self.pool.give_back(done);
                    }
                }
                BatchStep::Filter(pass) => {
                    self.flush(gpu, encoder, &mut pending);
                    self.filter(gpu, encoder, pass)?;
                }
                BatchStep::Blend(quad, operator) => {
                    self.flush(gpu, encoder, &mut pending);
                    let (target, under) = (top(&self.stack), self.pool.take(gpu, quad.rect.size));
                    let from = device::at(&target, quad.rect);
                    encoder.copy_texture_to_texture(from, under.as_image_copy(), under.size());
                    pending.begin(target, false, Some(under.clone()));
                    pending.add(quad, *operator, image_of(self, quad)?);
                    self.pool.give_back(under);
                }
            }
            pending.begin(top(&self.stack), matches!(step, BatchStep::Open(_)), None);
        }
        self.flush(gpu, encoder, &mut pending);
        Some(())
    }

    fn filter(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        pass: &FilterPass,
    ) -> Option<()> {
        let filters = self.filters.get_or_insert_with(|| FilterShader::new(gpu));
        self.closed = Some(filters.run(gpu, encoder, pass, self.closed.take()?, &mut self.pool));
        Some(())
    }

    /// Encodes all that is `pending`.
    fn flush(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, pending: &mut Pending) {
        let Pending { mut passes, instances } = std::mem::take(pending);
        passes.retain(|pass| pass.clears || !pass.calls.is_empty());
        if passes.is_empty() {
            return;
        }
        for call in passes.iter().flat_map(|pass| &pass.calls) {
            self.compile(gpu, call.function);
        }
        let words = instances.as_flattened().as_flattened();
        let instances = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &Vec::from_iter(words.iter().flat_map(|word| word.to_ne_bytes())),
            usage: wgpu::BufferUsages::VERTEX,
        });
        passes.iter().for_each(|pass| self.encode(gpu, encoder, pass, &instances));
    }

    fn upload_table(&mut self, gpu: &Gpu, table: &[u8]) {
        let row_bytes = TABLE_WIDTH * BYTES_PER_PIXEL;
        let size = PixelSize::new(TABLE_WIDTH as u32, table.len().div_ceil(row_bytes) as u32);
        if size.height > self.table.height() {
            self.table = gpu.create_texture(size);
        }
        if !table.is_empty() {
            let padded = [table, &vec![0; size.bytes() - table.len()]].concat();
            let to = self.table.as_image_copy();
            gpu.queue.write_texture(to, &padded, device::rows_of(row_bytes), device::extent(size));
        }
    }

    fn compile(&mut self, gpu: &Gpu, function: &'static str) {
        self.pipelines.entry(function).or_insert_with(|| {
            let _span = events::CompileShaders { name: Some(function) }.begin();
            let layout = pipeline_layout(gpu, &self.layout);
            let buffers = &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Instance>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &ATTRIBUTES,
            })];
            let topology = wgpu::PrimitiveTopology::TriangleStrip;
            gpu.create_pipeline(
                &self.module,
                function,
                Some(&layout),
                buffers,
                topology,
                device::SOURCE_OVER.filter(|_| function != BLENDED),
            )
        });
    }

    fn encode(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        pass: &QuadPass,
        instances: &wgpu::Buffer,
    ) {
        let clear = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let load = if pass.clears { clear } else { wgpu::LoadOp::Load };
        let mut encoded = device::begin_pass(encoder, &pass.target, load);
        let table = self.table.create_view(&Default::default());
        // Something must be bound even when no quad reads it.
        let under = pass.under.as_ref().map(|under| under.create_view(&Default::default()));
        for call in &pass.calls {
            let (image, repeats) = match &call.image {
                Some((image, repeats)) => (image.create_view(&Default::default()), *repeats),
                None => (table.clone(), false),
            };
            let resources = [
                wgpu::BindingResource::TextureView(&table),
                wgpu::BindingResource::TextureView(&image),
                wgpu::BindingResource::Sampler(&self.samplers[usize::from(repeats)]),
                wgpu::BindingResource::TextureView(under.as_ref().unwrap_or(&table)),
            ];
            encoded.set_pipeline(&self.pipelines[call.function]);
            encoded.set_vertex_buffer(0, instances.slice(..));
            encoded.set_bind_group(0, &gpu.bind(&self.layout, resources), &[]);
            encoded.draw(0..4, call.instances.clone());
        }
    }
}

impl Pending {
    fn begin(&mut self, target: wgpu::Texture, clears: bool, under: Option<wgpu::Texture>) {
        self.passes.push(QuadPass { target, clears, under, calls: Vec::new() });
    }

    /// Adds `quad` to the pass that was begun last.
    fn add(&mut self, quad: &BatchQuad, operator: Composite, image: Option<(wgpu::Texture, bool)>) {
        let Some(pass) = self.passes.last_mut() else { return };
        let image_size = image.as_ref().map(|(texture, _)| device::size_of(texture));
        let (function, instance) =
            lay_out(quad, operator, device::size_of(&pass.target), image_size);
        pass.add(function, image, self.instances.len() as u32);
        self.instances.push(instance);
    }
}

impl QuadPass {
    fn add(&mut self, function: &'static str, image: Option<(wgpu::Texture, bool)>, index: u32) {
        match self.calls.last_mut() {
            Some(last) if last.function == function && (image.is_none() || last.image == image) => {
                last.instances.end = index + 1;
            }
            _ => self.calls.push(Call { function, image, instances: index..index + 1 }),
        }
    }
}

/// The fragment function that `quad` needs and its numbers, for a surface and an image of these sizes.
fn lay_out(
    quad: &BatchQuad,
    operator: Composite,
    surface: PixelSize,
    image: Option<PixelSize>,
) -> (&'static str, Instance) {
    let (rect, flag) = (Rect::from(quad.rect), |is_set, flag| if is_set { flag } else { 0 });
    let (paint, matrix) = match quad.paint {
        BatchPaint::Color(color) => {
            ([COLOR, 0, u32::from_le_bytes(color), 0], Projection::IDENTITY)
        }
        BatchPaint::Ramp { kind, to_gradient, colors: [first, count], repeats } => {
            let (kind, shift) = match kind {
                GradientKind::Linear => (LINEAR, 0),
                GradientKind::Radial => (RADIAL, 0),
                GradientKind::Conic => (CONIC, 0),
                GradientKind::Focal(shift) => (RADIAL, u32::from(shift)),
            };
            ([kind, flag(repeats, REPEATS) | shift << 16, first, count], to_gradient)
        }
        BatchPaint::Image { to_unit, edge, smooth, .. } => {
            let texels = Rect::from(image.unwrap_or(surface).bounds());
            let to_texels =
                Projection::from(Affine::scale_non_uniform(texels.x1, texels.y1)) * to_unit;
            match to_texels.as_whole_offset().filter(|&offset| texels.contains_rect(rect + offset))
            {
                Some(offset) => ([COPY, 0, 0, 0], Affine::translate(offset).into()),
                None => {
                    let flags =
                        flag(smooth, SMOOTH) | flag(edge == Edge::Transparent, TRANSPARENT_EDGE);
                    ([IMAGE, flags, 0, 0], to_texels)
                }
            }
        }
    };
    let [first, stride] = quad.mask.unwrap_or_default();
    let bits = |numbers: [f64; 4]| numbers.map(|number| (number as f32).to_bits());
    let row = |[a, b, c]: [f64; 3], last: f64| bits([a, b, c, last]);
    let to_x = row(matrix.0[0], f64::from(quad.alpha) / 255.0);
    let (to_y, to_w) = (row(matrix.0[1], f64::from(operator as u8)), row(matrix.0[2], 0.0));
    let across = |x: f64| 2.0 * x / f64::from(surface.width) - 1.0;
    let down = |y: f64| 1.0 - 2.0 * y / f64::from(surface.height);
    let edges = bits([across(rect.x0), down(rect.y0), across(rect.x1), down(rect.y1)]);
    let function = match operator {
        Composite::SourceOver if paint[0] <= COPY && quad.mask.is_none() => "plain",
        Composite::SourceOver => "general",
        _ => BLENDED,
    };
    (function, [paint, [quad.rect.x, quad.rect.y, first, stride], to_x, to_y, to_w, edges])
}
