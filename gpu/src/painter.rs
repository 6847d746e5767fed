//! The hardware back end: plays a display list into a texture with vello.
//!
//! vello cuts paths into strips on the CPU. The GPU fills them, samples images and blends.

use std::io;

use browserlab_raster::{DrawOp, FillRule, ImagePaint, Outline, Paint, PixelRect, PixelSize};
use browserlab_trace::{self as trace, Category};
use vello_common::kurbo::{Affine, Rect};
use vello_common::paint::{Image, ImageSource};
use vello_common::peniko::{
    BlendMode, Color, Compose, Extend, Fill, ImageQuality, ImageSampler, Mix,
};
use vello_gpu::{
    ClearSettings, RectU16, RenderSettings, RenderSize, RenderTargetConfig, Renderer, Resources,
    Scene, SizeU16, TargetInit, TextureBindings, TextureId,
};

use crate::device::{self, Gpu};

pub(crate) struct Painter {
    renderer: Renderer,
    resources: Resources,
    scene: Scene,
}

impl Painter {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let _span = trace::span(Category::Gpu, "CompileShaders", &[]);
        let mut settings = RenderSettings::default();
        settings.memory_settings.layers_config.max_texture_size = SizeU16::new(u16::MAX);
        let target = RenderTargetConfig { format: device::FORMAT, width: 1, height: 1 };
        let (renderer, resources) = Renderer::new_with(&gpu.device, &target, settings);
        Self { renderer, resources, scene: Scene::new(1, 1) }
    }

    /// Plays `ops` into `target`. An [`ImagePaint`] refers to one of `images`.
    pub(crate) fn play(
        &mut self,
        gpu: &Gpu,
        ops: &[DrawOp],
        images: &[wgpu::Texture],
        target: &wgpu::Texture,
    ) -> io::Result<()> {
        let size = device::size_of(target);
        // vello can only lay paint over a target's pixels, so each clear starts a new pass.
        for pass in ops.chunk_by(|_, next| next.paint != Paint::Clear) {
            let mut cleared = None;
            if pass[0].paint == Paint::Clear {
                let outline = pass[0].shape.outline(size);
                cleared = outline.as_ref().and_then(|outline| outline.whole_pixels(size));
                if let (Some(outline), None) = (outline, cleared) {
                    self.erase(gpu, &outline, target)?;
                }
            }
            self.begin(size);
            pass.iter().for_each(|op| self.add(op, images, size));
            let rects = Vec::from_iter(cleared.map(to_u16));
            let init = match cleared {
                Some(_) => TargetInit::Clear(ClearSettings::Rects {
                    color: Color::TRANSPARENT,
                    rects: &rects,
                }),
                None => TargetInit::SrcOver,
            };
            self.render(gpu, images, target, init)?;
        }
        Ok(())
    }

    /// Clears a shape with soft edges: redraws the pixels under it in a layer, with a hole.
    fn erase(&mut self, gpu: &Gpu, outline: &Outline, target: &wgpu::Texture) -> io::Result<()> {
        let Some(area) = device::size_of(target).crop_to(outline.bounds()) else { return Ok(()) };

        self.begin(area.size);
        self.scene.push_layer(None, None, None, None, None);
        self.set_image(
            &ImagePaint { image: 0, transform: Affine::IDENTITY, alpha: 1.0, smooth: false },
            area.size,
        );
        self.scene.fill_rect(&area.size.bounds().into());
        self.scene.push_blend_layer(BlendMode::new(Mix::Normal, Compose::DestOut));
        self.scene.set_transform(Affine::translate(-Rect::from(area).origin().to_vec2()));
        self.scene.set_paint(Color::BLACK);
        self.fill(outline);
        self.scene.pop_layer();
        self.scene.pop_layer();

        let erased = gpu.create_texture(area.size);
        self.render(gpu, &[gpu.snapshot(target, area)], &erased, TargetInit::SrcOver)?;
        gpu.submit(|encoder| {
            encoder.copy_texture_to_texture(
                erased.as_image_copy(),
                device::at(target, area),
                erased.size(),
            );
        });
        Ok(())
    }

    fn begin(&mut self, size: PixelSize) {
        self.scene.reset_and_resize(size.width as u16, size.height as u16);
    }

    fn add(&mut self, op: &DrawOp, images: &[wgpu::Texture], size: PixelSize) {
        match &op.paint {
            Paint::Clear => return,
            Paint::Image(image) => self.set_image(image, device::size_of(&images[image.image])),
            Paint::Color(color) => {
                let [red, green, blue] = color.rgb;
                self.scene.set_paint(Color::from_rgb8(red, green, blue).with_alpha(color.alpha));
            }
        }
        if let Some(outline) = op.shape.outline(size) {
            self.fill(&outline);
        }
    }

    fn set_image(&mut self, paint: &ImagePaint, size: PixelSize) {
        let image = ImageSource::external_texture(
            TextureId(paint.image as u64),
            to_u16(size.bounds()),
            true,
        );
        let quality = if paint.smooth { ImageQuality::Medium } else { ImageQuality::Low };
        // vello's padding stops half a pixel short, which smears the last row and column. Within
        // the half pixel that filtering reaches, reflecting is the same as padding.
        let extend = if paint.smooth { Extend::Reflect } else { Extend::Pad };
        let sampler =
            ImageSampler { quality, alpha: paint.alpha, x_extend: extend, y_extend: extend };
        self.scene.set_paint(Image { image, sampler });
        self.scene.set_paint_transform(paint.transform);
    }

    fn fill(&mut self, outline: &Outline) {
        match outline {
            Outline::Rect(rect) => self.scene.fill_rect(rect),
            Outline::Path(path, rule) => {
                self.scene.set_fill_rule(match rule {
                    FillRule::NonZero => Fill::NonZero,
                    FillRule::EvenOdd => Fill::EvenOdd,
                });
                self.scene.fill_path(path);
            }
        }
    }

    fn render(
        &mut self,
        gpu: &Gpu,
        images: &[wgpu::Texture],
        target: &wgpu::Texture,
        init: TargetInit,
    ) -> io::Result<()> {
        let mut bindings = TextureBindings::new();
        for (index, image) in (0..).zip(images) {
            bindings.insert(TextureId(index), image.create_view(&Default::default()));
        }
        let size = RenderSize { width: self.scene.width(), height: self.scene.height() };
        let view = target.create_view(&Default::default());
        let Self { renderer, resources, scene } = self;
        let Gpu { device, queue, .. } = gpu;
        gpu.submit(|encoder| {
            renderer.render(
                scene, resources, device, queue, encoder, &size, &view, None, &bindings, init,
            )
        })
        .map_err(io::Error::other)
    }
}

fn to_u16(rect: PixelRect) -> RectU16 {
    let (right, bottom) = (rect.x + rect.size.width, rect.y + rect.size.height);
    RectU16::new(rect.x as u16, rect.y as u16, right as u16, bottom as u16)
}
