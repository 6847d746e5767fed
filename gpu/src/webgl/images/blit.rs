//! Copies between images that may also turn, scale, average or convert the pixels.

use std::collections::HashMap;

use browserlab_protocol::gpu::webgl::{
    AlphaChange, Aspect, Blit, BlitEnd, Channels, Encoding, Format, SampleType, TextureKind,
};
use browserlab_raster::PixelRect;
use wgpu::{BindingResource, BindingType, TextureAspect, TextureViewDimension as Dimension};

use super::cover::{self, Writes};
use super::image::{self, Image, Layer};
use super::sampling::{self, Slot};
use super::target::{OpenTarget, TargetFormats};
use crate::device::{self, Gpu};

#[derive(Default)]
pub(super) struct Blitter {
    layouts: HashMap<Slot, wgpu::BindGroupLayout>,
    pipelines: HashMap<(Slot, Format, Output), wgpu::RenderPipeline>,
}

/// How pixels get from one layer to another.
#[derive(Clone, Copy)]
pub(super) struct Copying {
    area: PixelRect,
    mapping: [[f32; 2]; 2],
    aspect: Aspect,
    is_linear: bool,
    alpha: AlphaChange,
    decodes_srgb: bool,
}

impl Copying {
    /// The first pixel of `area` gets that at `origin`, as it is.
    pub(super) fn copy(origin: [u32; 2], area: PixelRect, aspect: Aspect) -> Self {
        let axis = |from: u32, to: u32| [1.0, from as f32 - to as f32];
        let (mapping, alpha) =
            ([axis(origin[0], area.x), axis(origin[1], area.y)], AlphaChange::Keep);
        Self { area, mapping, aspect, is_linear: false, alpha, decodes_srgb: false }
    }

    /// The pixels that it reads, if it neither scales nor turns them.
    fn unmoved_source(&self) -> Option<PixelRect> {
        let [[1.0, x], [1.0, y]] = self.mapping else { return None };
        let [x, y] = [self.area.x as f32 + x, self.area.y as f32 + y].map(|start| start as u32);
        Some(PixelRect { x, y, size: self.area.size })
    }
}

/// What one draw of the blitter writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Output {
    Color,
    Depth,
    /// A shader cannot write a stencil. So that is cleared, and then each bit is set by a draw
    /// that discards the pixels which lack it.
    ZeroStencil,
    StencilBit(u8),
}

impl Blitter {
    pub(super) fn blit(&mut self, gpu: &Gpu, from: &Layer, to: &Layer, blit: &Blit) {
        let Blit { area, mapping, aspect, is_linear, alpha, .. } = *blit;
        let decodes_srgb =
            matches!(blit.from, BlitEnd::Canvas(_)) && to.image.format.encoding() == Encoding::Srgb;
        self.run(gpu, from, to, Copying { area, mapping, aspect, is_linear, alpha, decodes_srgb });
    }

    pub(super) fn run(&mut self, gpu: &Gpu, from: &Layer, to: &Layer, copying: Copying) {
        let (source, target) = (&from.image, &to.image);
        let whole = source.extent.size.bounds();
        let unchanged = copying.unmoved_source().filter(|_| {
            copying.aspect == Aspect::Color
                && copying.alpha == AlphaChange::Keep
                && source.format == target.format
                && !(copying.is_linear && source.kind == TextureKind::Volume)
        });
        if source.is_multisampled() && copying.aspect == Aspect::Color {
            let is_direct = unchanged == Some(whole)
                && target.extent == source.extent
                && target.kind != TextureKind::Volume;
            if is_direct {
                return resolve(gpu, from, to);
            }
            let averaged = Image::temporary(gpu, whole.size, source.format);
            resolve(gpu, from, &averaged);
            self.run(gpu, &averaged, to, copying);
        } else if source.texture == target.texture && source.level == target.level {
            // A pass cannot draw into one layer while it has all of them bound.
            let aside = self.extract(gpu, from, whole, copying.aspect);
            self.run(gpu, &aside, to, copying);
        } else if let Some(rect) = unchanged.filter(|_| can_copy(gpu, source)) {
            gpu.submit(|encoder| {
                let size = device::extent(rect.size);
                encoder.copy_texture_to_texture(from.at(rect), to.at(copying.area), size);
            });
        } else {
            self.draw(gpu, from, to, copying);
        }
    }

    /// A new image with one `aspect` of `rect`.
    pub(super) fn extract(
        &mut self,
        gpu: &Gpu,
        from: &Layer,
        rect: PixelRect,
        aspect: Aspect,
    ) -> Layer {
        let copy = Image::temporary(gpu, rect.size, from.image.format);
        self.run(gpu, from, &copy, Copying::copy([rect.x, rect.y], rect.size.bounds(), aspect));
        copy
    }

    fn draw(&mut self, gpu: &Gpu, from: &Layer, to: &Layer, copying: Copying) {
        // 1. Bind the source.
        let (slot, view) = source_view(gpu, &from.image, copying.aspect);
        let layout = self.layouts.entry(slot).or_insert_with(|| {
            let (ty, has_dynamic_offset) = (wgpu::BufferBindingType::Uniform, false);
            let uniforms = BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
            sampling::create_layout(gpu, [uniforms].into_iter().chain(slot.types()))
        });
        let is_linear = copying.is_linear && slot.is_filterable;
        let filter = if is_linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: filter,
            min_filter: filter,
            ..Default::default()
        });
        let uniforms =
            cover::create_uniforms(gpu, &uniforms(from, to, copying).map(f32::to_ne_bytes));
        let (view, sampler) =
            (BindingResource::TextureView(&view), BindingResource::Sampler(&sampler));
        let bindings = gpu.bind(layout, [uniforms.as_entire_binding(), view, sampler]);

        // 2. Draw.
        let outputs = match copying.aspect {
            Aspect::Color => vec![Output::Color],
            Aspect::Depth => vec![Output::Depth],
            Aspect::Stencil => {
                [Output::ZeroStencil].into_iter().chain((0..8).map(Output::StencilBit)).collect()
            }
        };
        let format = to.image.format;
        gpu.submit(|encoder| {
            let mut drawing = OpenTarget::of(to).begin(encoder, None);
            for output in outputs {
                let pipeline = self
                    .pipelines
                    .entry((slot, format, output))
                    .or_insert_with(|| create_pipeline(gpu, layout, slot, format, output));
                let reference = if output == Output::ZeroStencil { 0 } else { u8::MAX };
                cover::draw(&mut drawing, pipeline, Some(&bindings), copying.area, reference);
            }
        });
    }
}

/// On OpenGL, wgpu copies only from the colours of a plane.
pub(super) fn can_copy(gpu: &Gpu, source: &Image) -> bool {
    !gpu.is_opengl || (source.kind == TextureKind::Plane && source.format.is_color())
}

/// The end of a pass averages the samples, even if it draws nothing.
fn resolve(gpu: &Gpu, from: &Layer, to: &Layer) {
    gpu.submit(|encoder| drop(OpenTarget::of(from).resolving_to(to).begin(encoder, None)));
}

fn source_view(gpu: &Gpu, source: &Image, aspect: Aspect) -> (Slot, wgpu::TextureView) {
    let (aspect, sample_type) = match aspect {
        _ if source.format.is_color() => (TextureAspect::All, source.format.sample_type()),
        Aspect::Stencil => (TextureAspect::StencilOnly, SampleType::Uint),
        Aspect::Depth | Aspect::Color => (TextureAspect::DepthOnly, SampleType::Float),
    };
    let dimension = image::dimension(source.kind, sample_type);
    let slot = Slot {
        dimension,
        sample_type,
        is_filterable: image::is_filterable(gpu, source.format),
        is_multisampled: source.is_multisampled(),
    };
    (slot, source.view(dimension, 1, aspect))
}

/// The fields of `Blit` in `blit.wgsl`.
fn uniforms(from: &Layer, to: &Layer, copying: Copying) -> [f32; 12] {
    let ([x, y], source) = (copying.mapping, &from.image);
    let (size, layers) = (source.extent.size, source.extent.layers as f32);
    // A mipmap of a 3D texture has fewer layers, and each of them lies between two of the source's.
    let is_mipmap =
        source.kind == TextureKind::Volume && to.image.kind == source.kind && copying.is_linear;
    let layer = match source.kind {
        _ if is_mipmap && source.extent.shrunk(1, source.kind) == to.image.extent => {
            (to.index as f32 + 0.5) * layers / to.image.extent.layers as f32
        }
        TextureKind::Volume => from.index as f32 + 0.5,
        _ => (source.face + from.index) as f32,
    };
    let power = match copying.alpha {
        AlphaChange::Keep => 0.0,
        AlphaChange::Multiply => 1.0,
        AlphaChange::Divide => -1.0,
    };
    let channels = to.image.format.channels();
    let is_grey = matches!(channels, Channels::Luminance | Channels::LuminanceAlpha);
    let [decodes, grey, black] =
        [copying.decodes_srgb, is_grey, channels == Channels::Alpha].map(f32::from);
    let (width, height) = (size.width as f32, size.height as f32);
    [x[0], y[0], x[1], y[1], width, height, layers, layer, power, decodes, grey, black]
}

fn create_pipeline(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    source: Slot,
    format: Format,
    output: Output,
) -> wgpu::RenderPipeline {
    let scalar = cover::scalar(source.sample_type);
    let (texture, fetch) = fetching(source, output);
    let none = Writes::default();
    let (writes, result, body) = match output {
        Output::Color => {
            let color = if format.is_integer() { "texel" } else { "convert(texel)" };
            let alpha = if format.has_alpha() { "color.a" } else { "1" };
            let body = format!("let color = {color}; return vec4(color.rgb, {alpha});");
            (Writes { colors: [true; 4], ..none }, format!("-> @location(0) vec4<{scalar}>"), body)
        }
        Output::Depth => {
            let result = "-> @builtin(frag_depth) f32".into();
            (Writes { depth: true, ..none }, result, "return saturate(texel.r);".into())
        }
        Output::ZeroStencil => (Writes { stencil: u8::MAX, ..none }, String::new(), String::new()),
        Output::StencilBit(bit) => {
            let body = format!("if (texel.r & {}u) == 0u {{ discard; }}", 1 << bit);
            (Writes { stencil: 1 << bit, ..none }, String::new(), body)
        }
    };
    let wgsl = format!(
        "{}
        @group(0) @binding(1) var image: {texture}<{scalar}>;
        @fragment fn paint(@builtin(position) position: vec4f) {result} {{
            let place = source_place(position);
            let texel = {fetch};
            {body}
        }}",
        include_str!("blit.wgsl")
    );
    cover::create_pipeline(gpu, &wgsl, Some(layout), &TargetFormats::of_blit(format), writes)
}

/// WGSL's type for the source, and an expression for its texel at `place`.
fn fetching(source: Slot, output: Output) -> (&'static str, String) {
    let (texture, sampled, loaded) = match source.dimension {
        _ if source.is_multisampled => ("texture_multisampled_2d", None, "vec2i(place)"),
        // On OpenGL, a stencil that is read with no sampler counts as incomplete, and gives 0.
        Dimension::D2 if matches!(output, Output::StencilBit(_)) => {
            let corner = "(floor(place) + 1.0) / blit.size.xy";
            return ("texture_2d", format!("textureGather(0, image, filtering, {corner}).aaaa"));
        }
        Dimension::D2Array => (
            "texture_2d_array",
            Some("place / blit.size.xy, i32(blit.layer)"),
            "vec2i(place), i32(blit.layer)",
        ),
        Dimension::D3 => (
            "texture_3d",
            Some("vec3f(place, blit.layer) / blit.size"),
            "vec3i(vec3f(place, blit.layer))",
        ),
        Dimension::Cube => ("texture_cube", Some("cube_direction(place)"), ""),
        _ => ("texture_2d", Some("place / blit.size.xy"), "vec2i(place)"),
    };
    match sampled.filter(|_| source.sample_type == SampleType::Float) {
        Some(place) => (texture, format!("textureSampleLevel(image, filtering, {place}, 0.0)")),
        None => (texture, format!("textureLoad(image, {loaded}, 0)")),
    }
}
