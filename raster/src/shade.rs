//! Draws quads on the CPU. `gpu/src/quads.wgsl` does the same on the GPU.

use std::f64::consts::TAU;
use std::sync::Arc;

use kurbo::{Affine, Point, Rect};

use crate::filter::FilterRunner;
use crate::{
    Bitmap, Composite, Edge, GradientKind, Pixel, PixelRect, Projection, Quad, Ramp, Sampler,
    Source, Step, Texels,
};

/// Where a pixel's centre falls just on a border between two colours, the GPU's rounding could
/// pick the other one. Both look this much of a step further on.
const TIE_BREAK: f64 = 1.0 / 64.0;
/// Red and blue, or green and alpha, with room between them to be multiplied together.
const LANES: u32 = 0x00ff_00ff;
/// A mask is looked at this many bytes at a time.
const RUN: usize = size_of::<u128>();

/// Takes [`Step`]s, with an area of a bitmap as the first surface.
pub struct Shader<'a, 'image> {
    target: &'a mut Bitmap,
    area: PixelRect,
    /// An image that is missing is transparent.
    images: &'a dyn Fn(Texels) -> Option<&'image Bitmap>,
    stack: Vec<Bitmap>,
    closed: Option<Bitmap>,
    filters: FilterRunner,
    row: Vec<Pixel>,
}

impl<'a, 'image> Shader<'a, 'image> {
    /// One that draws over `area` of `target`.
    pub fn new(
        target: &'a mut Bitmap,
        area: PixelRect,
        images: &'a dyn Fn(Texels) -> Option<&'image Bitmap>,
    ) -> Self {
        let (stack, closed, filters, row) = Default::default();
        Self { target, area, images, stack, closed, filters, row }
    }

    /// Carries out `step`.
    pub fn take(&mut self, step: Step) {
        match step {
            Step::Open(size) => self.stack.push(Bitmap::new(size)),
            Step::Close => self.closed = self.stack.pop(),
            Step::Filter(pass) => {
                self.closed = self.closed.take().map(|image| self.filters.run(&pass, image));
            }
            Step::Draw(quad) => self.draw(quad, Composite::SourceOver),
            Step::Blend(quad, operator) => self.draw(quad, operator),
        }
    }

    fn draw(&mut self, mut quad: Quad, operator: Composite) {
        let (PixelRect { x, y, size }, area) = (quad.rect, self.area);
        let (rows, target, between) = match self.stack.split_last_mut() {
            Some((top, between)) => (top.rows_mut(quad.rect), Some(&*self.target), &*between),
            None => {
                let rect = PixelRect { x: area.x + x, y: area.y + y, size };
                (self.target.rows_mut(rect), None, &[][..])
            }
        };
        let image = match &mut quad.source {
            Source::Image(sampler) => match sampler.texels {
                Texels::Group => self.closed.as_ref(),
                Texels::Surface(0) => target.inspect(|target| {
                    let to_target = Projection::from(unit_of_part(area, target));
                    Arc::make_mut(sampler).to_unit = to_target * sampler.to_unit;
                }),
                Texels::Surface(level) => between.get(level - 1),
                texels => (self.images)(texels),
            },
            _ => None,
        };
        if operator == Composite::SourceOver {
            return draw(&quad, image, rows, &mut self.row);
        }
        // Each row is drawn on nothing first, which gives the operator its source.
        let mut drawn = vec![[0; 4]; size.width as usize];
        for (down, row) in (0..).zip(rows) {
            drawn.fill([0; 4]);
            let only_row = std::iter::once(drawn.as_flattened_mut());
            draw(&quad.row(down), image, only_row, &mut self.row);
            for (source, pixel) in drawn.iter().zip(row.as_chunks_mut().0) {
                *pixel = operator.apply(*source, *pixel);
            }
        }
    }
}

/// From the unit square that `part` fills to the one that all of `image` fills.
fn unit_of_part(part: PixelRect, image: &Bitmap) -> Affine {
    let (part, all) = (Rect::from(part), Rect::from(image.size().bounds()));
    Affine::scale_non_uniform(part.width(), part.height())
        .then_translate(part.origin().to_vec2())
        .then_scale_non_uniform(all.width().recip(), all.height().recip())
}

impl Quad {
    /// One of its rows, counted from its top.
    fn row(&self, down: u32) -> Self {
        let mut row = self.clone();
        (row.rect.y, row.rect.size.height) = (self.rect.y + down, 1);
        if let Some((mask, first)) = &mut row.mask {
            *first += down as usize * mask.size().width as usize;
        }
        row
    }
}

fn draw<'a>(
    quad: &Quad,
    image: Option<&Bitmap>,
    rows: impl Iterator<Item = &'a mut [u8]>,
    source: &mut Vec<Pixel>,
) {
    let width = quad.rect.size.width as usize;
    source.resize(width, [0; 4]);
    if let Source::Color(color) = quad.source {
        source.fill(color);
    }
    for (y, target) in rows.enumerate() {
        let target = target.as_chunks_mut().0;
        let start =
            Point::new(f64::from(quad.rect.x) + 0.5, f64::from(quad.rect.y) + y as f64 + 0.5);
        match (&quad.source, image) {
            (Source::Color(color @ [.., 255]), _) if quad.alpha == 255 && quad.mask.is_none() => {
                target.fill(*color);
                continue;
            }
            (Source::Color(_), _) => {}
            (Source::Ramp(ramp), _) => look_up(ramp, start, source),
            (Source::Image(sampler), Some(image)) => sample(sampler, image, start, source),
            (Source::Image(_), None) => return,
        }
        let Some((mask, first)) = &quad.mask else {
            lay_over(source, quad.alpha, target);
            continue;
        };
        let shown = &mask.bytes()[first + y * mask.size().width as usize..][..width];
        // Most of a large mask is far from any edge.
        for ((source, shown), target) in
            source.chunks(RUN).zip(shown.chunks(RUN)).zip(target.chunks_mut(RUN))
        {
            match shown.try_into().map(u128::from_ne_bytes) {
                Ok(0) => {}
                Ok(u128::MAX) => lay_over(source, quad.alpha, target),
                _ => {
                    for ((source, &shown), target) in source.iter().zip(shown).zip(target) {
                        *target = over(
                            scale(
                                u32::from_le_bytes(*source),
                                scale(shown.into(), quad.alpha) as u8,
                            ),
                            *target,
                        );
                    }
                }
            }
        }
    }
}

#[inline]
fn lay_over(source: &[Pixel], alpha: u8, target: &mut [Pixel]) {
    if source.iter().fold(alpha, |all, pixel| all & pixel[3]) == 255 {
        target.copy_from_slice(source);
    } else {
        source.iter().zip(target).for_each(|(source, target)| blend(*source, alpha, target));
    }
}

/// Lays `alpha` of `source` over `target`.
#[inline(always)]
pub fn blend(source: Pixel, alpha: u8, target: &mut Pixel) {
    *target = over(scale(u32::from_le_bytes(source), alpha), *target);
}

/// It has no branch, so that the compiler can do several pixels at once.
#[inline(always)]
pub(crate) fn over(source: u32, target: Pixel) -> Pixel {
    source.wrapping_add(scale(u32::from_le_bytes(target), !(source >> 24) as u8)).to_le_bytes()
}

/// Multiplies four bytes by `factor / 255`, rounding to nearest.
#[inline(always)]
pub(crate) fn scale(bytes: u32, factor: u8) -> u32 {
    let lanes = |lanes: u32| {
        let product = (lanes & LANES) * u32::from(factor) + 0x0080_0080;
        (product + (product >> 8 & LANES)) >> 8 & LANES
    };
    lanes(bytes) | lanes(bytes >> 8) << 8
}

/// `weight` is that of `second`, out of 256.
#[inline(always)]
pub(crate) fn mix(first: u32, second: u32, weight: u32) -> u32 {
    let lanes = |a: u32, b: u32| {
        ((a & LANES) * (256 - weight) + (b & LANES) * weight + 0x0080_0080) >> 8 & LANES
    };
    lanes(first, second) | lanes(first >> 8, second >> 8) << 8
}

/// Without SSE 4.1, `f64::floor` is a call into the maths library.
#[inline(always)]
fn floor(value: f64) -> i64 {
    let whole = i64::from(value as i32);
    whole - i64::from(value < whole as f64)
}

/// The colours of a row of pixels, the first of which has its centre at `start`.
fn look_up(ramp: &Ramp, start: Point, row: &mut [Pixel]) {
    let steps = ramp.colors.len() as i64 - 2;
    let ([across, down, ..], start) = (ramp.to_gradient.as_coeffs(), ramp.to_gradient * start);
    for (column, pixel) in row.iter_mut().enumerate() {
        let (x, y) = (start.x + across * column as f64, start.y + down * column as f64);
        let position = match ramp.kind {
            GradientKind::Linear => x,
            GradientKind::Radial => (x * x + y * y).sqrt(),
            GradientKind::Conic => (x.atan2(-y) / TAU).rem_euclid(1.0),
            GradientKind::Focal(shift) => (x * x + y * y).sqrt() - f64::from(shift) / 65_536.0 * x,
        };
        let step = floor(position * steps as f64 + TIE_BREAK);
        let step = if ramp.repeats { step.rem_euclid(steps) } else { step.clamp(-1, steps) };
        *pixel = ramp.colors[(step + 1) as usize];
    }
}

fn sample(sampler: &Sampler, image: &Bitmap, start: Point, row: &mut [Pixel]) {
    let (width, height) = (i64::from(image.size().width), i64::from(image.size().height));
    let to_texels = kurbo::Affine::scale_non_uniform(width as f64, height as f64);
    let to_texels = Projection::from(to_texels) * sampler.to_unit;
    let texels: &[Pixel] = image.bytes().as_chunks().0;
    if let Some(offset) = to_texels.as_whole_offset()
        && let (x, y) = (floor(start.x + offset.x), floor(start.y + offset.y))
        && (0..=width - row.len() as i64).contains(&x)
        && (0..height).contains(&y)
    {
        return row.copy_from_slice(&texels[(y * width + x) as usize..][..row.len()]);
    }

    let at = |x: i64, y: i64| {
        let (x, y) = match sampler.edge {
            _ if (0..width).contains(&x) && (0..height).contains(&y) => (x, y),
            Edge::Extend => (x.clamp(0, width - 1), y.clamp(0, height - 1)),
            Edge::Repeat => (x.rem_euclid(width), y.rem_euclid(height)),
            Edge::Transparent => return 0,
        };
        u32::from_le_bytes(texels[(y * width + x) as usize])
    };
    let [x, y, w] = to_texels.0.map(|[a, b, c]| (a * start.x + b * start.y + c, a));
    for (column, pixel) in row.iter_mut().enumerate() {
        let along = |(first, step): (f64, f64)| first + step * column as f64;
        let nearness = 1.0 / along(w);
        let (x, y) = (along(x) * nearness, along(y) * nearness);
        let color = if nearness <= 0.0 {
            0
        } else if sampler.smooth {
            // In 256ths of a texel from the first one's centre, as in a GPU's sampler.
            let (x, y) = (floor(x * 256.0 - 127.5), floor(y * 256.0 - 127.5));
            let across = |y| mix(at(x >> 8, y), at((x >> 8) + 1, y), (x & 255) as u32);
            mix(across(y >> 8), across((y >> 8) + 1), (y & 255) as u32)
        } else {
            at(floor(x + TIE_BREAK), floor(y + TIE_BREAK))
        };
        *pixel = color.to_le_bytes();
    }
}
