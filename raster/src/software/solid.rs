//! Lays a plain colour over a shape or over text.
//!
//! The coverage of a path comes from vello's strips, as on the hardware path. They hold the exact
//! area of each pixel at an edge, and nothing for the inside, which is several times quicker to work
//! out than tiny-skia's 16 samples.

use std::cell::RefCell;

use kurbo::{Affine, Rect};
use vello_common::fearless_simd::Level;
use vello_common::peniko::Fill;
use vello_common::strip_generator::{StripGenerator, StripStorage};

use super::region::Region;
use crate::shade::{over, scale};
use crate::{Bitmap, Color, FillRule, GlyphRun, Outline, Pixel, PixelRect, PixelSize, premultiply};

const STRIP_HEIGHT: usize = 4;
/// vello counts pixels in 16 bits, and pads to its tiles. A larger area is done in parts.
const MAX_SIDE: u32 = 32_768;

thread_local! {
    /// Kept for their buffers.
    static STRIPS: RefCell<(StripGenerator, StripStorage)> =
        RefCell::new((StripGenerator::new(1, 1, Level::new()), StripStorage::default()));
}

/// How much a shape covers of some pixels in a row.
#[derive(Clone, Copy)]
pub(super) enum Span<'a> {
    /// So many pixels, all alike.
    Even(usize, u8),
    /// Every so many of these bytes.
    Varied(&'a [u8], usize),
}

impl Span<'_> {
    pub(super) fn shares(self) -> impl Iterator<Item = u8> {
        let ((count, share), (bytes, step)) = match self {
            Self::Even(count, share) => ((count, share), (&[][..], 1)),
            Self::Varied(bytes, step) => ((0, 0), (bytes, step)),
        };
        std::iter::repeat_n(share, count).chain(bytes.iter().step_by(step).copied())
    }
}

/// Calls `visit` with the place of each span of `outline` in `bounds`.
pub(super) fn for_each_span(
    outline: &Outline,
    bounds: PixelRect,
    mut visit: impl FnMut(u32, u32, Span),
) {
    let (path, rule) = match outline {
        Outline::Rect(rect) => return spans_of_rect(rect.intersect(bounds.into()), visit),
        Outline::Path(path, FillRule::NonZero) => (path, Fill::NonZero),
        Outline::Path(path, FillRule::EvenOdd) => (path, Fill::EvenOdd),
    };
    let starts = |from: u32, length: u32| (from..from + length).step_by(MAX_SIDE as usize);
    let corners = starts(bounds.y, bounds.size.height)
        .flat_map(|y| starts(bounds.x, bounds.size.width).map(move |x| (x, y)));
    let size = PixelSize::new(MAX_SIDE, MAX_SIDE);
    for part in corners.filter_map(|(x, y)| PixelRect { x, y, size }.intersect(bounds)) {
        STRIPS.with_borrow_mut(|(generator, storage)| {
            let into_part = Affine::translate(-Rect::from(part).origin().to_vec2());
            generator.reset(part.size.width as u16, part.size.height as u16);
            storage.clear();
            generator.generate_filled_path(path, rule, into_part, None, storage, None);
            spans_of_strips(storage, part.size, |x, y, span| visit(part.x + x, part.y + y, span));
        });
    }
}

/// How much `outline` covers of each pixel of a surface of `size`.
pub(crate) fn coverage(outline: &Outline, size: PixelSize) -> crate::Mask {
    let mut mask = crate::Mask::new(size);
    for_each_span(outline, size.bounds(), |x, y, span| {
        let rest = &mut mask.row_mut(y)[x as usize..];
        match span {
            Span::Even(count, share) => rest[..count].fill(share),
            Span::Varied(bytes, step) => {
                rest.iter_mut().zip(bytes.chunks(step)).for_each(|(byte, from)| *byte = from[0]);
            }
        }
    });
    mask
}

/// A strip has the coverage of some columns of four pixels, and says if the gap before it is inside.
fn spans_of_strips(storage: &StripStorage, size: PixelSize, mut visit: impl FnMut(u32, u32, Span)) {
    for (strip, next) in storage.strips.iter().zip(storage.strips.iter().skip(1)) {
        let (x, top) = (u32::from(strip.x), u32::from(strip.y));
        let alphas = &storage.alphas[strip.alpha_idx() as usize..next.alpha_idx() as usize];
        let width = ((alphas.len() / STRIP_HEIGHT) as u32).min(size.width.saturating_sub(x));
        let is_gap_inside = next.fill_gap() && next.y == strip.y;
        let gap = u32::from(next.x).min(size.width).saturating_sub(x + width);
        for (row, y) in (top..size.height).take(STRIP_HEIGHT).enumerate() {
            if width > 0 {
                visit(
                    x,
                    y,
                    Span::Varied(&alphas[row..width as usize * STRIP_HEIGHT], STRIP_HEIGHT),
                );
            }
            if is_gap_inside && gap > 0 {
                visit(x + width, y, Span::Even(gap as usize, 255));
            }
        }
    }
}

fn spans_of_rect(rect: Rect, mut visit: impl FnMut(u32, u32, Span)) {
    // Along one axis: a first pixel, whole ones, and a last.
    let thirds = |from: f64, to: f64| {
        let inner_start = from.ceil().min(to);
        let inner_end = to.floor().max(inner_start);
        [
            (from as u32, 1, inner_start - from),
            (inner_start as u32, (inner_end - inner_start) as u32, 1.0),
            (inner_end as u32, 1, to - inner_end),
        ]
        .into_iter()
        .filter(|&(_, count, share)| count > 0 && share > 0.0)
    };
    for (top, height, down) in thirds(rect.y0, rect.y1) {
        for (x, width, across) in thirds(rect.x0, rect.x1) {
            let span = Span::Even(width as usize, (down * across * 255.0 + 0.5) as u8);
            (top..top + height).for_each(|y| visit(x, y, span));
        }
    }
}

pub(super) struct Brush<'a> {
    /// Premultiplied.
    color: u32,
    region: &'a Region,
    target: &'a mut Bitmap,
}

impl<'a> Brush<'a> {
    pub(super) fn new(color: Color, region: &'a Region, target: &'a mut Bitmap) -> Self {
        Self { color: to_pixel(color), region, target }
    }

    pub(super) fn fill(&mut self, outline: &Outline) {
        for_each_span(outline, self.region.bounds, |x, y, span| self.paint(x, y, span));
    }

    /// Glyphs come from the cache of masks that the page's own text uses.
    pub(super) fn text(&mut self, runs: &[GlyphRun], transform: Affine) {
        let (size, bounds) = (self.target.size(), self.region.bounds);
        for run in runs {
            run.for_each_mask(transform, 0.0, bounds.into(), |mask, place| {
                let Some(area) = size.crop_to(place).and_then(|area| area.intersect(bounds)) else {
                    return;
                };
                let inset = Rect::from(area).origin() - place.origin();
                let first = inset.y as usize * mask.size().width as usize + inset.x as usize;
                for (y, row) in (area.y..).zip(mask.window(first, area.size)) {
                    self.paint(area.x, y, Span::Varied(row, 1));
                }
            });
        }
    }

    #[inline(always)]
    fn paint(&mut self, x: u32, y: u32, span: Span) {
        let (color, start) =
            (self.color, y as usize * self.target.size().width as usize + x as usize);
        let pixels = &mut self.target.bytes_mut().as_chunks_mut().0[start..];
        let lay = |(pixel, share): (&mut Pixel, u8)| *pixel = over(scale(color, share), *pixel);
        match (span, self.region.shares(x, y)) {
            (_, Some(clip)) => {
                let shares =
                    span.shares().zip(clip).map(|(own, &clip)| scale(own.into(), clip) as u8);
                pixels.iter_mut().zip(shares).for_each(lay);
            }
            (Span::Even(count, 255), None) if color >> 24 == 255 => {
                pixels[..count].fill(color.to_le_bytes())
            }
            (Span::Even(count, share), None) => {
                pixels[..count].iter_mut().for_each(|pixel| lay((pixel, share)))
            }
            (Span::Varied(bytes, 1), None) => {
                pixels.iter_mut().zip(bytes.iter().copied()).for_each(lay)
            }
            (Span::Varied(bytes, step), None) => {
                // A strip's width is a multiple of four, so the compiler can be given that many at a time.
                let whole = bytes.len().div_ceil(step) / 4;
                for (index, four) in pixels.as_chunks_mut::<4>().0[..whole].iter_mut().enumerate() {
                    let shares: [u8; 4] =
                        std::array::from_fn(|column| bytes[(4 * index + column) * step]);
                    if shares != [0; 4] {
                        four.iter_mut().zip(shares).for_each(lay);
                    }
                }
                let rest = bytes.iter().step_by(step).skip(4 * whole).copied();
                pixels[4 * whole..].iter_mut().zip(rest).for_each(lay);
            }
        }
    }
}

pub(super) fn to_pixel(Color { rgb: [red, green, blue], alpha }: Color) -> u32 {
    let mut pixel = [red, green, blue, (alpha * 255.0 + 0.5) as u8];
    premultiply(&mut pixel);
    u32::from_le_bytes(pixel)
}
