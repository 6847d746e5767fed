//! Draws a large image onto whole pixels with one triangle.
//!
//! vello samples images in its general shader, four loads to a pixel. That is fine for sprites,
//! but on a software adapter a whole photograph takes far longer that way.

use browserlab_raster::{Composite, DrawOp, ImagePaint, Paint, PixelRect, PixelSize};
use vello_common::kurbo::Affine;
use wgpu::util::DeviceExt;

use crate::device::{Gpu, SOURCE_OVER};

/// A smaller image is not worth a render pass of its own.
const MIN_PIXELS: u64 = 256 * 256;

/// The image and the area of `op`, if this module should draw it on a surface of `size`.
pub(crate) fn suits(op: &DrawOp, size: PixelSize) -> Option<(&ImagePaint, PixelRect)> {
    let Paint::Image(image) = &op.paint else { return None };
    if image.repeats || (op.composite, op.clip, op.shadow) != (Composite::SourceOver, None, None) {
        return None;
    }
    let area = op.shape.outline(size)?.whole_pixels(size)?;
    (area.size.area() >= MIN_PIXELS).then_some((image, area))
}

pub(crate) struct Blitter {
    pipeline: wgpu::RenderPipeline,
}

impl Blitter {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { pipeline: gpu.create_cover_pipeline(include_str!("blit.wgsl"), SOURCE_OVER) }
    }

    pub(crate) fn draw(
        &self,
        gpu: &Gpu,
        paint: &ImagePaint,
        image: &wgpu::Texture,
        area: PixelRect,
        target: &wgpu::Texture,
    ) {
        gpu.cover(&self.pipeline, &self.bind(gpu, paint, image), target, area);
    }

    fn bind(&self, gpu: &Gpu, paint: &ImagePaint, image: &wgpu::Texture) -> wgpu::BindGroup {
        let to_unit =
            Affine::scale_non_uniform(image.width().into(), image.height().into()).inverse();
        let [a, b, c, d, e, f] = (to_unit * paint.transform.inverse()).as_coeffs();
        let placement =
            [a, c, e, paint.alpha.into(), b, d, f, 0.0].map(|value| (value as f32).to_ne_bytes());
        let uniforms = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: placement.as_flattened(),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let filter =
            if paint.smooth { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        gpu.bind_image(&self.pipeline, &uniforms, image, filter)
    }
}
