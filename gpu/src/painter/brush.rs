//! A paint and a mode, as the numbers that the vertices of their quads carry.

use browserlab_raster::{
    Color, Composite, DrawOp, GradientPaint, ImagePaint, Paint, Pixel, PixelRect, Spread,
};
use vello_common::kurbo::{Affine, Point, Rect, Vec2};

use super::batch::Batch;
use super::pipelines::{PaintKind, reads_backdrop};
use super::ramp::END_TEXELS;

/// Where a pixel's centre falls just between two texels, rounding could pick either. The software
/// back end takes the second, so the GPU looks this much of a texel further on.
const TIE_BREAK: f64 = 1.0 / 512.0;

/// A texture, and how it is sampled.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Texels {
    pub(super) texture: wgpu::Texture,
    pub(super) smooth: bool,
    pub(super) repeats: bool,
}

/// `Vertex` in `paint.wgsl` explains the numbers.
pub(super) struct Brush {
    pub(super) kind: PaintKind,
    pub(super) mode: Composite,
    pub(super) texels: Option<Texels>,
    pub(super) color: Pixel,
    /// From device pixels to the coordinates of the image or the gradient.
    pub(super) to_paint: Affine,
    pub(super) ramp: [f32; 3],
    pub(super) circles: [f32; 4],
    pub(super) to_backdrop: Option<[f32; 2]>,
}

impl Brush {
    /// For the quads of `op` that `batch` gets next, which lie in `area`. `None` if it paints nothing.
    pub(super) fn new(
        op: &DrawOp,
        image: Option<&wgpu::Texture>,
        area: PixelRect,
        batch: &mut Batch,
    ) -> Option<Self> {
        let mut brush = match &op.paint {
            Paint::Clear => return Some(Self::eraser()),
            Paint::Color(color) => Self::of_color(*color),
            Paint::Image(paint) => Self::of_image(paint, image?, area, batch),
            Paint::Gradient(paint) => Self::of_gradient(paint, batch)?,
        };
        if !brush.to_paint.is_finite() {
            return None;
        }
        brush.mode = op.composite;
        if reads_backdrop(brush.mode) {
            let place = batch.copy_backdrop(area);
            let way = Rect::from(place).origin() - Rect::from(area).origin();
            brush.to_backdrop = Some([way.x as f32, way.y as f32]);
        }
        Some(brush)
    }

    /// The same brush in `color`, of which its image only gives the alpha.
    pub(super) fn for_shadow(self, color: Color) -> Self {
        Self { kind: PaintKind::Shadow, color: color.to_pixel(), ..self }
    }

    /// The colour that it gives a pixel whatever that was before, if there is one.
    pub(super) fn replacement(&self) -> Option<Pixel> {
        match (self.kind, self.mode, self.color) {
            (PaintKind::Color, Composite::SourceOver, [.., 255]) => Some(self.color),
            (PaintKind::Color, Composite::DestinationOut, [.., 255]) => Some([0; 4]),
            _ => None,
        }
    }

    fn eraser() -> Self {
        Self { mode: Composite::DestinationOut, ..Self::of_color(Color::BLACK) }
    }

    fn of_color(color: Color) -> Self {
        Self {
            kind: PaintKind::Color,
            mode: Composite::SourceOver,
            texels: None,
            color: color.to_pixel(),
            to_paint: Affine::IDENTITY,
            ramp: [0.0; 3],
            circles: [0.0; 4],
            to_backdrop: None,
        }
    }

    fn of_image(paint: &ImagePaint, image: &wgpu::Texture, area: PixelRect, batch: &Batch) -> Self {
        let mut texels =
            Texels { texture: image.clone(), smooth: paint.smooth, repeats: paint.repeats };
        // Filtering changes nothing where each texel lands on one pixel. It is slower, but not as
        // slow as a draw call for each of many sprites.
        let is_aligned = matches!(
            paint.transform.as_coeffs(),
            [1.0, 0.0, 0.0, 1.0, x, y] if x.fract() == 0.0 && y.fract() == 0.0
        );
        if is_aligned && !batch.is_sampling(&texels) {
            texels.smooth = false;
        }

        let nudge = Vec2::splat(if texels.smooth { 0.0 } else { TIE_BREAK });
        let [across, down] = [image.width(), image.height()].map(|side| f64::from(side).recip());
        let mut to_paint =
            paint.transform.inverse().then_translate(nudge).then_scale_non_uniform(across, down);
        if paint.repeats {
            // The GPU counts in 32-bit floats, which are too coarse many tiles from the origin.
            let tiles = (to_paint * Rect::from(area).origin()).floor();
            to_paint = to_paint.then_translate(Point::ZERO - tiles);
        }
        let plain = Self::of_color(Color { alpha: paint.alpha, ..Color::BLACK });
        Self { kind: PaintKind::Image, texels: Some(texels), to_paint, ..plain }
    }

    fn of_gradient(paint: &GradientPaint, batch: &mut Batch) -> Option<Self> {
        let (texture, place) = batch.store_ramp(paint)?;
        let mut brush = Self {
            texels: Some(Texels { texture, smooth: false, repeats: false }),
            to_paint: paint.transform.inverse(),
            ramp: [place.x, place.y, place.size.width - END_TEXELS].map(|number| number as f32),
            ..Self::of_color(Color::BLACK)
        };
        brush.kind = match paint.spread {
            Spread::Linear => PaintKind::Linear,
            Spread::Conic => PaintKind::Conic,
            Spread::Radial(from, to) => {
                // The shader wants the first centre at the origin, and numbers of about 1.
                let (shift, growth) = (to.center - from.center, to.radius - from.radius);
                let scale = shift.length().max(growth.abs()).recip();
                brush.to_paint =
                    brush.to_paint.then_translate(Point::ZERO - from.center).then_scale(scale);
                brush.circles =
                    [shift.x, shift.y, from.radius, growth].map(|length| (length * scale) as f32);
                PaintKind::Radial
            }
        };
        Some(brush)
    }
}
