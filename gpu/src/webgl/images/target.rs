//! What a pass draws into, and what a pipeline must know about that.

use std::io;

use browserlab_protocol::gpu::webgl::{
    Attachment, Clear, Compare, Format, MAX_COLORS, RenderState, SAMPLES, Stencil, Target,
};
use browserlab_raster::PixelSize;

use super::Images;
use super::image::{self, Layer};
use crate::device::Gpu;
use crate::webgl::{attempt, convert};

/// The attachments of a pass, and what they are cleared to as it begins.
pub(in crate::webgl) struct OpenTarget {
    pub(in crate::webgl) size: PixelSize,
    colors: Vec<Option<ColorView>>,
    /// Gets the average of the first colours' samples.
    resolve: Option<wgpu::TextureView>,
    depth_stencil: Option<(wgpu::TextureView, wgpu::TextureFormat)>,
    clear_color: Option<[f64; 4]>,
    clear_depth: Option<f32>,
    clear_stencil: Option<u32>,
}

struct ColorView {
    view: wgpu::TextureView,
    depth_slice: Option<u32>,
    format: Format,
}

impl Images {
    /// `None` if the driver had no memory for an attachment.
    pub(in crate::webgl) fn open(
        &self,
        gpu: &Gpu,
        target: &Target,
    ) -> io::Result<Option<OpenTarget>> {
        let layer = |attachment: &Option<Attachment>| {
            attachment.map(|one| Ok(self.get(one.image)?.layer(one.layer))).transpose()
        };
        let colors = used(&target.colors).iter().map(layer).collect::<io::Result<Vec<_>>>()?;
        let depth_stencil = layer(&target.depth_stencil)?;
        let resolve = target.resolve.map(|id| self.get(id)).transpose()?;
        Ok(attempt(gpu, || {
            let open = OpenTarget::new(target.size, &colors, depth_stencil.as_ref());
            resolve.iter().fold(open, |open, image| open.resolving_to(&image.layer(0)))
        }))
    }
}

/// Up to the last that is there.
fn used<T>(colors: &[Option<T>]) -> &[Option<T>] {
    &colors[..colors.iter().rposition(Option::is_some).map_or(0, |last| last + 1)]
}

impl OpenTarget {
    fn new(size: PixelSize, colors: &[Option<Layer>], depth_stencil: Option<&Layer>) -> Self {
        let color = |layer: &Layer| {
            let (view, depth_slice) = layer.attachment();
            ColorView { view, depth_slice, format: layer.image.format }
        };
        Self {
            size,
            colors: colors.iter().map(|layer| layer.as_ref().map(color)).collect(),
            resolve: None,
            depth_stencil: depth_stencil
                .map(|one| (one.attachment().0, one.image.texture.format())),
            clear_color: None,
            clear_depth: None,
            clear_stencil: None,
        }
    }

    /// With `layer` as its only attachment.
    pub(super) fn of(layer: &Layer) -> Self {
        let size = layer.image.extent.size;
        if layer.image.format.is_color() {
            Self::new(size, &[Some(layer.clone())], None)
        } else {
            Self::new(size, &[], Some(layer))
        }
    }

    pub(super) fn resolving_to(self, layer: &Layer) -> Self {
        Self { resolve: Some(layer.attachment().0), ..self }
    }

    /// Cleared to what a new image holds.
    pub(super) fn blank(self) -> Self {
        Self { clear_color: Some([0.0; 4]), clear_depth: Some(1.0), clear_stencil: Some(0), ..self }
    }

    /// wgpu clears only whole attachments, and only before the first call. Returns whether that
    /// does for `clear`.
    pub(in crate::webgl) fn clear_at_start(&mut self, clear: &Clear) -> bool {
        let is_whole = clear.scissor.size == self.size
            && clear.color.is_none_or(|(_, mask)| mask == [true; 4])
            && clear.stencil.is_none_or(|(_, mask)| mask == u8::MAX);
        if is_whole {
            self.clear_color = clear.color.map(|(color, _)| color).or(self.clear_color);
            self.clear_depth = clear.depth.or(self.clear_depth);
            self.clear_stencil =
                clear.stencil.map(|(value, _)| value.into()).or(self.clear_stencil);
        }
        is_whole
    }

    pub(in crate::webgl) fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        occlusion_query_set: Option<&wgpu::QuerySet>,
    ) -> wgpu::RenderPass<'a> {
        let colors = self.colors.iter().map(|color| {
            let ColorView { view, depth_slice, format } = color.as_ref()?;
            let clear = self.clear_color.map(|[r, g, b, a]| wgpu::Color {
                r,
                g,
                b,
                a: if format.has_alpha() { a } else { 1.0 },
            });
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: *depth_slice,
                resolve_target: self.resolve.as_ref(),
                ops: operations(clear),
            })
        });
        let depth_stencil_attachment = self.depth_stencil.as_ref().map(|(view, format)| {
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(operations(self.clear_depth)),
                stencil_ops: format.has_stencil_aspect().then(|| operations(self.clear_stencil)),
            }
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &Vec::from_iter(colors),
            depth_stencil_attachment,
            occlusion_query_set,
            ..Default::default()
        })
    }
}

fn operations<T>(clear: Option<T>) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
        store: wgpu::StoreOp::Store,
    }
}

/// The part of a pipeline's key that comes from its target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::webgl) struct TargetFormats {
    pub(super) colors: [Option<Format>; MAX_COLORS],
    depth_stencil: Option<Format>,
    is_multisampled: bool,
    /// A *hidden* alpha is one that only the wider storage has. It must stay 1.
    writes_hidden_alpha: bool,
}

impl TargetFormats {
    pub(in crate::webgl) fn of(target: &Target) -> Self {
        let format = |attachment: Option<Attachment>| attachment.map(|one| one.format);
        Self {
            colors: target.colors.map(format),
            depth_stencil: format(target.depth_stencil),
            is_multisampled: target.is_multisampled,
            writes_hidden_alpha: false,
        }
    }

    /// For a blit into one image. That may be new, so even a hidden alpha is written.
    pub(super) fn of_blit(format: Format) -> Self {
        let mut colors = [None; MAX_COLORS];
        colors[0] = format.is_color().then_some(format);
        let depth_stencil = (!format.is_color()).then_some(format);
        Self { colors, depth_stencil, is_multisampled: false, writes_hidden_alpha: true }
    }

    pub(in crate::webgl) fn colors(
        &self,
        gpu: &Gpu,
        state: &RenderState,
    ) -> Vec<Option<wgpu::ColorTargetState>> {
        let blend = state.blend.map(|[color, alpha]| wgpu::BlendState {
            color: convert::blend(color),
            alpha: convert::blend(alpha),
        });
        let [red, green, blue, alpha] = state.color_mask;
        let writes_alpha = |format: Format| format.has_alpha() || self.writes_hidden_alpha;
        let color = |format: Format| wgpu::ColorTargetState {
            format: image::storage(gpu, format),
            // GL never blends integers.
            blend: blend.filter(|_| !format.is_integer()),
            write_mask: convert::color_mask([red, green, blue, alpha && writes_alpha(format)]),
        };
        used(&self.colors).iter().map(|format| format.map(color)).collect()
    }

    pub(in crate::webgl) fn depth_stencil(
        &self,
        gpu: &Gpu,
        state: &RenderState,
    ) -> Option<wgpu::DepthStencilState> {
        let stencil = state.stencil.map(|Stencil { faces, read_mask, write_mask }| {
            let [front, back] = faces.map(convert::stencil_face);
            let [read_mask, write_mask] = [read_mask, write_mask].map(u32::from);
            wgpu::StencilState { front, back, read_mask, write_mask }
        });
        let (factor, constant) = state.polygon_offset;
        let compare = state.depth.map_or(Compare::Always, |depth| depth.compare);
        Some(wgpu::DepthStencilState {
            format: image::storage(gpu, self.depth_stencil?),
            depth_write_enabled: Some(state.depth.is_some_and(|depth| depth.writes)),
            depth_compare: Some(convert::compare(compare)),
            stencil: stencil.unwrap_or_default(),
            bias: wgpu::DepthBiasState {
                constant,
                slope_scale: f32::from_bits(factor),
                clamp: 0.0,
            },
        })
    }

    pub(in crate::webgl) fn multisample(&self, state: &RenderState) -> wgpu::MultisampleState {
        wgpu::MultisampleState {
            count: if self.is_multisampled { SAMPLES } else { 1 },
            mask: state.sample_mask.into(),
            alpha_to_coverage_enabled: state.alpha_to_coverage,
        }
    }
}
