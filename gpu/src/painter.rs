//! The hardware back end: plays a display list into a texture with vello.
//!
//! vello cuts paths into strips on the CPU. The GPU fills them, samples images and blends.

use std::io;

use browserlab_raster::{
    BLUR_REACH, CastShadow, ClipStack, Composite, DisplayList, DrawOp, FillRule, ImagePaint,
    Outline, Paint, PixelRect, PixelSize,
};
use browserlab_trace::events;
use vello_common::filter_effects::{EdgeMode, Filter, FilterPrimitive};
use vello_common::kurbo::{Affine, Rect, Shape as _, Vec2};
use vello_common::peniko::{Color, Fill};
use vello_gpu::{
    ClearSettings, RenderSettings, RenderSize, RenderTargetConfig, Renderer, Resources, Scene,
    SizeU16, TargetInit, TextureBindings, TextureId,
};

use crate::brushes::{self, to_u16};
use crate::device::{self, Gpu};

pub(crate) struct Painter {
    renderer: Renderer,
    resources: Resources,
    scene: Scene,
    clips: ClipStack,
}

impl Painter {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let _span = events::CompileShaders { name: None }.begin();
        let mut settings = RenderSettings::default();
        settings.memory_settings.layers_config.max_texture_size = SizeU16::new(u16::MAX);
        let target = RenderTargetConfig { format: device::FORMAT, width: 1, height: 1 };
        let (renderer, resources) = Renderer::new_with(&gpu.device, &target, settings);
        Self { renderer, resources, scene: Scene::new(1, 1), clips: ClipStack::default() }
    }

    /// Plays `ops`, which are of `list`, into `target`. An [`ImagePaint`] refers to one of `images`.
    pub(crate) fn play(
        &mut self,
        gpu: &Gpu,
        (ops, list): (&[DrawOp], &DisplayList),
        images: &[wgpu::Texture],
        target: &wgpu::Texture,
    ) -> io::Result<()> {
        let size = device::size_of(target);
        // The quickest way to clear a rectangle is at the start of a pass.
        for pass in ops.chunk_by(|_, next| sharply_cleared(next, size).is_none()) {
            let cleared = sharply_cleared(&pass[0], size);
            let (pass, mut images) = (&pass[usize::from(cleared.is_some())..], images.to_vec());
            self.scene.reset_and_resize(size.width as u16, size.height as u16);
            // vello can only lay paint over a target. Any other mode needs the old pixels in a layer.
            let needs_layer = pass.iter().any(|op| mode_of(op) != Composite::SourceOver);
            if needs_layer {
                self.render_over(gpu, &[], target, cleared)?;
                images.push(gpu.snapshot(target, size.bounds()));
                self.scene.push_layer(None, None, None, None, None);
                self.add_backdrop(&images);
            }
            self.add_all(pass, list, &images);
            if needs_layer {
                self.scene.pop_layer();
            }
            self.render_over(
                gpu,
                &images,
                target,
                if needs_layer { Some(size.bounds()) } else { cleared },
            )?;
        }
        Ok(())
    }

    fn size(&self) -> PixelSize {
        PixelSize::new(self.scene.width().into(), self.scene.height().into())
    }

    /// It is the last of `images`.
    fn add_backdrop(&mut self, images: &[wgpu::Texture]) {
        let (image, transform) = (images.len() - 1, Affine::IDENTITY);
        let paint = ImagePaint { image, transform, alpha: 1.0, smooth: false, repeats: false };
        self.fill(&Outline::Rect(self.size().bounds().into()), &Paint::Image(paint), images);
    }

    fn add_all(&mut self, ops: &[DrawOp], list: &DisplayList, images: &[wgpu::Texture]) {
        for op in ops {
            self.enter_clip(list, op.clip);
            if mode_of(op) == Composite::SourceOver && op.shadow.is_none() {
                self.add(op, self.size(), images);
                continue;
            }
            // The clips cut the finished layer, and so not a shape before it casts its shadow.
            let whole = op.clip.map(|_| Rect::from(self.size().bounds()).to_path(0.1));
            let mode = brushes::blend_mode(mode_of(op));
            self.scene.push_layer(whole.as_ref(), Some(mode), None, None, None);
            self.enter_clip(list, None);
            match op.shadow {
                Some(shadow) => self.add_shadow(op, shadow, images),
                None => self.add(op, self.size(), images),
            }
            self.scene.pop_layer();
        }
        self.enter_clip(list, None);
    }

    /// Leaves and enters as many of the scene's clips as it takes to be in `clip`.
    fn enter_clip(&mut self, list: &DisplayList, clip: Option<usize>) {
        let depth = self.clips.depth();
        let (kept, new) = self.clips.move_to(list, clip);
        (kept..depth).for_each(|_| self.scene.pop_clip());
        for shape in new {
            match shape.outline(self.size()).unwrap_or(Outline::Rect(Rect::ZERO)) {
                Outline::Rect(rect) => self.scene.push_clip_rect(&rect),
                Outline::Path(path, rule) => {
                    self.set_rule(rule);
                    self.scene.push_clip_path(&path);
                }
            }
        }
    }

    fn add_shadow(&mut self, op: &DrawOp, shadow: CastShadow, images: &[wgpu::Texture]) {
        self.scene.push_filter_layer(Filter::from_primitive(FilterPrimitive::DropShadowOnly {
            dx: 0.0,
            dy: 0.0,
            std_deviation: shadow.sigma as f32,
            color: brushes::color(shadow.color),
            edge_mode: EdgeMode::None,
        }));
        // What lies beside the surface can be blurred into it.
        let (reach, size) = ((shadow.sigma * BLUR_REACH).ceil(), self.size());
        let [width, height] = [size.width, size.height].map(|side| side + 2 * reach as u32);
        let margin = Vec2::splat(reach);
        self.scene.set_transform(Affine::translate(-margin));
        self.add(
            &op.caster(Affine::translate(shadow.offset + margin)),
            PixelSize::new(width, height),
            images,
        );
        self.scene.reset_transform();
        self.scene.pop_layer();
    }

    fn add(&mut self, op: &DrawOp, surface: PixelSize, images: &[wgpu::Texture]) {
        if let Some(outline) = op.shape.outline(surface) {
            self.fill(&outline, &op.paint, images);
        }
    }

    fn fill(&mut self, outline: &Outline, paint: &Paint, images: &[wgpu::Texture]) {
        let Some((paint, transform)) = brushes::brush(paint, images) else { return };
        self.scene.set_paint(paint);
        self.scene.set_paint_transform(transform);
        match outline {
            Outline::Rect(rect) => self.scene.fill_rect(rect),
            Outline::Path(path, rule) => {
                self.set_rule(*rule);
                self.scene.fill_path(path);
            }
        }
    }

    fn set_rule(&mut self, rule: FillRule) {
        self.scene.set_fill_rule(match rule {
            FillRule::NonZero => Fill::NonZero,
            FillRule::EvenOdd => Fill::EvenOdd,
        });
    }

    /// Draws the scene over `target`, after clearing `cleared`.
    fn render_over(
        &mut self,
        gpu: &Gpu,
        images: &[wgpu::Texture],
        target: &wgpu::Texture,
        cleared: Option<PixelRect>,
    ) -> io::Result<()> {
        let rects = Vec::from_iter(cleared.map(to_u16));
        let init = match cleared {
            Some(_) => {
                TargetInit::Clear(ClearSettings::Rects { color: Color::TRANSPARENT, rects: &rects })
            }
            None => TargetInit::SrcOver,
        };
        let mut bindings = TextureBindings::new();
        for (index, image) in (0..).zip(images) {
            bindings.insert(TextureId(index), image.create_view(&Default::default()));
        }
        let size = RenderSize { width: self.scene.width(), height: self.scene.height() };
        let view = target.create_view(&Default::default());
        let Self { renderer, resources, scene, .. } = self;
        let Gpu { device, queue, .. } = gpu;
        gpu.submit(|encoder| {
            renderer.render(
                scene, resources, device, queue, encoder, &size, &view, None, &bindings, init,
            )
        })
        .map_err(io::Error::other)
    }
}

fn mode_of(op: &DrawOp) -> Composite {
    if op.paint == Paint::Clear { Composite::DestinationOut } else { op.composite }
}

/// The pixels that `op` makes transparent, if that is all that it does.
fn sharply_cleared(op: &DrawOp, size: PixelSize) -> Option<PixelRect> {
    (op.paint == Paint::Clear && op.clip.is_none())
        .then(|| op.shape.outline(size)?.whole_pixels(size))?
}
