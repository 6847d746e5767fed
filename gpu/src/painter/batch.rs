//! Gathers quads into draw calls, render passes and submissions, in painting order.
//!
//! A call takes quads for as long as they need the same shader and the same image. Glyphs, paths
//! and rectangles in plain colours all do, since their masks are in one atlas.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use browserlab_raster::{Color, FilterPass, GradientPaint, Mask, Pixel, PixelRect, PixelSize};
use browserlab_trace::events;

use super::brush::{Brush, Texels};
use super::pipelines::{CoverageKind, Variant, reads_backdrop};
use super::quad::{Coverage, MAX_QUAD_BYTES, write_vertices};
use super::ramp;
use super::resources::{MAX_QUADS_PER_CALL, QUAD_INDICES, Resources, VERTEX_BYTES};
use crate::device::{self, Gpu};
use crate::filters::FilterShader;

/// A rectangle gets a call of its own, with a faster shader, from this area on.
const MIN_PIXELS_FOR_A_CALL: u64 = 64 * 64;
/// The way to a mask that leads every pixel past the atlas's corner, where the sampler stops it.
/// The texel there is 255.
const TO_SOLID_TEXEL: [f32; 2] = [-1e6; 2];
/// Uploads, layers and passes hold memory until the GPU has done them. Beyond this we wait for it.
const MAX_UNFINISHED_BYTES: usize = 64 << 20;
/// About what a driver keeps for a render pass.
const PASS_BYTES: usize = 64 << 10;

struct Call {
    variant: Variant,
    texels: Option<Texels>,
    vertex_bytes: Range<usize>,
    quads: u32,
}

/// What is to be drawn into one texture, and has not been encoded yet.
struct Pass {
    target: wgpu::Texture,
    size: PixelSize,
    /// The colour that it starts from, if not the texture's own pixels.
    clear: Option<Pixel>,
    calls: Vec<Call>,
}

pub(super) struct Batch<'a> {
    pub(super) gpu: &'a Gpu,
    resources: &'a mut Resources,
    encoder: wgpu::CommandEncoder,
    canvas: Pass,
    /// While there is one, it gets the quads. It is encoded first, so the canvas's pass goes on.
    layer: Option<Pass>,
    /// They can be used again once the canvas's pass is encoded.
    retired_layers: Vec<wgpu::Texture>,
    bindings: HashMap<Option<Texels>, wgpu::BindGroup>,
    /// Where the atlas has each of the display list's masks.
    glyphs: Vec<Option<PixelRect>>,
    last_ramp: Option<(Vec<(f32, Color)>, PixelRect)>,
    unfinished_bytes: usize,
    /// The quads and the calls since the last submission, for the trace.
    counts: (usize, usize),
}

impl Pass {
    fn new(target: wgpu::Texture, clear: Option<Pixel>) -> Self {
        Self { size: device::size_of(&target), target, clear, calls: Vec::new() }
    }

    /// What it has so far. It goes on from the result of that.
    fn take(&mut self) -> Self {
        let rest = Self::new(self.target.clone(), None);
        std::mem::replace(self, rest)
    }
}

impl<'a> Batch<'a> {
    pub(super) fn new(gpu: &'a Gpu, resources: &'a mut Resources, target: &wgpu::Texture) -> Self {
        resources.masks.clear();
        resources.ramps.clear();
        Self {
            gpu,
            resources,
            encoder: gpu.device.create_command_encoder(&Default::default()),
            canvas: Pass::new(target.clone(), None),
            layer: None,
            retired_layers: Vec::new(),
            bindings: HashMap::new(),
            glyphs: Vec::new(),
            last_ramp: None,
            unfinished_bytes: 0,
            counts: (0, 0),
        }
    }

    /// The size of the canvas, or of the layer while one is open.
    pub(super) fn size(&self) -> PixelSize {
        self.pass().size
    }

    fn pass(&self) -> &Pass {
        self.layer.as_ref().unwrap_or(&self.canvas)
    }

    /// Whether the last quad was drawn with `texels`.
    pub(super) fn is_sampling(&self, texels: &Texels) -> bool {
        self.pass().calls.last().is_some_and(|call| call.texels.as_ref() == Some(texels))
    }

    /// The coverage of the last call, if a quad on `area` had better join that than begin its own.
    pub(super) fn call_to_join(&self, area: PixelRect, brush: &Brush) -> Option<CoverageKind> {
        let is_small = area.size.area() < MIN_PIXELS_FOR_A_CALL;
        let call = self.pass().calls.last().filter(|call| is_small && call.suits(brush))?;
        Some(call.variant.coverage)
    }

    /// Adds a quad that covers each of its pixels completely.
    pub(super) fn add_whole(&mut self, area: PixelRect, brush: &Brush) {
        let pass = self.layer.as_mut().unwrap_or(&mut self.canvas);
        if area.size == pass.size && brush.replacement().is_some() {
            pass.calls.clear();
            pass.clear = brush.replacement();
            return;
        }
        let coverage = match self.call_to_join(area, brush) {
            Some(CoverageKind::Mask) => Coverage::Mask(TO_SOLID_TEXEL),
            Some(CoverageKind::Edges) => Coverage::of_rect(self.size().bounds().into()),
            Some(CoverageKind::Whole) | None => Coverage::Whole,
        };
        self.add(area, coverage, brush);
    }

    pub(super) fn add(&mut self, area: PixelRect, coverage: Coverage, brush: &Brush) {
        if self.resources.vertices.len() + MAX_QUAD_BYTES > VERTEX_BYTES {
            self.submit();
        }
        let pass = self.layer.as_mut().unwrap_or(&mut self.canvas);
        let start = self.resources.vertices.len();
        write_vertices(&mut self.resources.vertices, area, coverage, brush, pass.size);
        let end = self.resources.vertices.len();

        let old_calls = pass.calls.len();
        match pass.calls.last_mut() {
            // A layer's vertices may have come in between.
            Some(call)
                if call.vertex_bytes.end == start
                    && call.quads < MAX_QUADS_PER_CALL
                    && call.variant.coverage == coverage.kind()
                    && call.suits(brush) =>
            {
                call.vertex_bytes.end = end;
                call.quads += 1;
            }
            _ => pass.calls.push(Call {
                variant: Variant { paint: brush.kind, coverage: coverage.kind(), mode: brush.mode },
                texels: brush.texels.clone(),
                vertex_bytes: start..end,
                quads: 1,
            }),
        }
        self.counts = (self.counts.0 + 1, self.counts.1 + pass.calls.len() - old_calls);
    }

    /// Puts a mask of `size` in the atlas, for the next quad.
    pub(super) fn store_mask(&mut self, size: PixelSize, bytes: &[u8]) -> Option<PixelRect> {
        if !self.resources.masks.is_empty() {
            if let Some(place) = self.resources.masks.insert(size, bytes) {
                return Some(place);
            }
            self.submit();
            self.resources.masks.clear();
            self.glyphs.clear();
        }
        self.resources.masks.insert(PixelSize::new(1, 1), &[u8::MAX]);
        self.resources.masks.insert(size, bytes)
    }

    /// The same for the display list's mask number `index`, unless it is there already.
    pub(super) fn store_glyph(&mut self, index: usize, mask: &Mask) -> Option<PixelRect> {
        if let Some(&Some(place)) = self.glyphs.get(index) {
            return Some(place);
        }
        let place = self.store_mask(mask.size(), mask.bytes());
        self.glyphs.resize(self.glyphs.len().max(index + 1), None);
        self.glyphs[index] = place;
        place
    }

    /// Puts the colours of `gradient` in their atlas, for the next shape. Returns that, and the place.
    pub(super) fn store_ramp(
        &mut self,
        gradient: &GradientPaint,
    ) -> Option<(wgpu::Texture, PixelRect)> {
        let texture = self.resources.ramps.texture.clone();
        let size = PixelSize::new(ramp::length_for(gradient, texture.width()), 1);
        if let Some((stops, place)) = &self.last_ramp
            && (stops, place.size) == (&gradient.stops, size)
        {
            return Some((texture, *place));
        }
        let colors = ramp::colors(&gradient.stops, size.width);
        let place = self.resources.ramps.insert(size, colors.as_flattened()).or_else(|| {
            self.submit();
            self.resources.ramps.clear();
            self.resources.ramps.insert(size, colors.as_flattened())
        })?;
        self.last_ramp = Some((gradient.stops.clone(), place));
        Some((texture, place))
    }

    /// Has `area` of the canvas copied as it is now, for the next shape. Returns the copy's place.
    pub(super) fn copy_backdrop(&mut self, area: PixelRect) -> PixelRect {
        // The copies are made before the pass, so they miss whatever else it draws.
        let last = self.canvas.calls.last();
        if last.is_some_and(|call| reads_backdrop(call.variant.mode))
            && let Some(place) = self.resources.backdrops.join(area)
        {
            return place;
        }
        self.encode_canvas();
        let old = self.resources.backdrops.texture().cloned();
        let place = self.resources.backdrops.begin(self.gpu, area);
        if old.as_ref() != self.resources.backdrops.texture() {
            self.bindings.clear();
            self.unfinished_bytes += area.size.bytes();
        }
        place
    }

    /// Sends the next quads to a transparent texture.
    pub(super) fn open_layer(&mut self, size: PixelSize) {
        self.unfinished_bytes += size.bytes();
        self.layer = Some(Pass::new(self.resources.layers.take(self.gpu, size), Some([0; 4])));
    }

    /// Returns what `filters` make of that texture.
    pub(super) fn close_layer(&mut self, filters: &[FilterPass]) -> Option<wgpu::Texture> {
        let layer = self.layer.take()?;
        self.encode(&layer);
        let (gpu, mut texture) = (self.gpu, layer.target);
        for pass in filters {
            self.unfinished_bytes += PASS_BYTES + pass.size.bytes();
            let shader = self.resources.filters.get_or_insert_with(|| FilterShader::new(gpu));
            texture = shader.run(gpu, &mut self.encoder, pass, texture, &mut self.resources.layers);
        }
        Some(texture)
    }

    /// Takes back the texture of a layer, which no later quad needs.
    pub(super) fn retire_layer(&mut self, texture: wgpu::Texture) {
        self.retired_layers.push(texture);
    }

    /// Waits for the GPU if too much memory is held for it.
    pub(super) fn limit_memory(&mut self) -> io::Result<()> {
        if self.unfinished_bytes < MAX_UNFINISHED_BYTES {
            return Ok(());
        }
        self.submit();
        self.unfinished_bytes = 0;
        self.gpu.wait()
    }

    /// Submits what is left, and does not wait for it.
    pub(super) fn finish(mut self) {
        self.submit();
        self.resources.backdrops.trim();
    }

    fn submit(&mut self) {
        let (quads, calls) = std::mem::take(&mut self.counts);
        let _span = events::SubmitQuads { quads, calls }.begin();
        if let Some(layer) = self.layer.as_mut().map(Pass::take) {
            self.encode(&layer);
        }
        self.encode_canvas();
        self.bindings.clear();
        self.unfinished_bytes += self.resources.upload(self.gpu);
        let next = self.gpu.device.create_command_encoder(&Default::default());
        self.gpu.queue.submit([std::mem::replace(&mut self.encoder, next).finish()]);
    }

    fn encode_canvas(&mut self) {
        let pass = self.canvas.take();
        self.resources.backdrops.encode(&mut self.encoder, &pass.target);
        self.encode(&pass);
        self.retired_layers.drain(..).for_each(|texture| self.resources.layers.give_back(texture));
    }

    fn encode(&mut self, pass: &Pass) {
        if pass.clear.is_none() && pass.calls.is_empty() {
            return;
        }
        self.unfinished_bytes += PASS_BYTES;
        let load = pass.clear.map_or(wgpu::LoadOp::Load, |color| {
            let [r, g, b, a] = color.map(|level| f64::from(level) / 255.0);
            wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a })
        });
        let mut encoded = device::begin_pass(&mut self.encoder, &pass.target, load);
        let (gpu, resources) = (self.gpu, &mut *self.resources);
        encoded.set_index_buffer(resources.index_buffer.slice(..), wgpu::IndexFormat::Uint16);
        for Call { variant, texels, vertex_bytes, quads } in &pass.calls {
            let bindings = self.bindings.entry(texels.clone());
            let bindings = bindings.or_insert_with(|| resources.bind(gpu, texels.as_ref()));
            let vertices = vertex_bytes.start as u64..vertex_bytes.end as u64;
            encoded.set_pipeline(resources.pipeline(gpu, *variant));
            encoded.set_bind_group(0, &*bindings, &[]);
            encoded.set_vertex_buffer(0, resources.vertex_buffer.slice(vertices));
            encoded.draw_indexed(0..quads * QUAD_INDICES.len() as u32, 0, 0..1);
        }
    }
}

impl Call {
    fn suits(&self, brush: &Brush) -> bool {
        (self.variant.paint, self.variant.mode) == (brush.kind, brush.mode)
            && self.texels == brush.texels
    }
}
