//! The coverage of a path, which the vello library works out on the CPU.
//!
//! It comes as *strips*: runs of pixels along the path's edges, four rows high, with a byte for each
//! pixel. The gap between two strips is wholly inside the path or wholly outside, so it needs none.

use browserlab_raster::{FillRule, Outline, PixelRect, PixelSize};
use vello_common::clip::{ClipRef, ClipShape, PathDataRef};
use vello_common::fearless_simd::Level;
use vello_common::geometry::RectU16;
use vello_common::kurbo::Affine;
use vello_common::peniko::Fill;
use vello_common::strip_generator::{StripGenerator, StripStorage};

const HEIGHT: u32 = 4;

pub(super) struct Rasterizer(StripGenerator);

/// In reading order.
#[derive(Default)]
pub(super) struct Strips(StripStorage);

#[derive(Clone, Copy)]
pub(super) struct Strip<'a> {
    pub(super) rect: PixelRect,
    /// The coverage of those pixels, column by column.
    alphas: &'a [u8],
    /// The pixels after it that are wholly inside. It may have no width.
    pub(super) gap: PixelRect,
}

impl Rasterizer {
    pub(super) fn new() -> Self {
        Self(StripGenerator::new(1, 1, Level::new()))
    }

    /// Replaces `strips` with those of the part of `outline` that is inside `clip`.
    pub(super) fn fill(
        &mut self,
        outline: &Outline,
        clip: Option<&Strips>,
        surface: PixelSize,
        Strips(storage): &mut Strips,
    ) {
        let (width, height) = (surface.width as u16, surface.height as u16);
        let clip = clip.map(|Strips(clip)| PathDataRef {
            strips: &clip.strips,
            alphas: &clip.alphas,
            bbox: RectU16::new(0, 0, width, height),
        });
        self.0.reset(width, height);
        storage.clear();
        match outline {
            Outline::Rect(rect) => {
                let clip = clip.map(|path| ClipRef { path, shape: ClipShape::Path });
                self.0.generate_filled_rect_fast(rect, storage, clip);
            }
            Outline::Path(path, rule) => {
                let rule = if *rule == FillRule::EvenOdd { Fill::EvenOdd } else { Fill::NonZero };
                self.0.generate_filled_path(path, rule, Affine::IDENTITY, None, storage, clip);
            }
        }
    }
}

impl Strips {
    pub(super) fn count(&self) -> usize {
        self.0.strips.len()
    }

    /// Those in the rows of `area`.
    pub(super) fn near(&self, area: PixelRect) -> impl Iterator<Item = Strip<'_>> {
        let StripStorage { strips, alphas, .. } = &self.0;
        let first = strips.partition_point(|strip| u32::from(strip.y) + HEIGHT <= area.y);
        let all = strips[first..].windows(2).map(move |pair| {
            let (strip, next) = (pair[0], pair[1]);
            let alphas = &alphas[strip.alpha_idx() as usize..next.alpha_idx() as usize];
            let (x, y, width) = (strip.x.into(), strip.y.into(), alphas.len() as u32 / HEIGHT);
            let is_gap_inside = next.fill_gap() && next.y == strip.y;
            let gap = if is_gap_inside { u32::from(next.x).saturating_sub(x + width) } else { 0 };
            Strip {
                rect: PixelRect { x, y, size: PixelSize::new(width, HEIGHT) },
                alphas,
                gap: PixelRect { x: x + width, y, size: PixelSize::new(gap, HEIGHT) },
            }
        });
        all.take_while(move |strip| strip.rect.y < area.y + area.size.height)
    }

    /// The part of `area` that they reach into.
    pub(super) fn bounds_in(&self, area: PixelRect) -> Option<PixelRect> {
        let parts = self.near(area).filter_map(|strip| strip.rect.union(strip.gap).intersect(area));
        parts.reduce(PixelRect::union)
    }

    /// Whether all of `area` lies in gaps that are inside.
    pub(super) fn contain(&self, area: PixelRect) -> bool {
        let inside = self.near(area).filter_map(|strip| strip.gap.intersect(area));
        inside.map(|part| part.size.area()).sum::<u64>() == area.size.area()
    }
}

/// Replaces `mask` with the coverage that `strips` give `area`, row by row.
pub(super) fn to_mask<'a>(
    strips: impl IntoIterator<Item = Strip<'a>>,
    area: PixelRect,
    mask: &mut Vec<u8>,
) {
    mask.clear();
    mask.resize(area.size.area() as usize, 0);
    let row_of = |part: PixelRect, y: u32| {
        let start = ((y - area.y) * area.size.width + part.x - area.x) as usize;
        start..start + part.size.width as usize
    };
    for Strip { rect, alphas, gap } in strips {
        if let Some(part) = rect.intersect(area) {
            let columns =
                &alphas.as_chunks::<{ HEIGHT as usize }>().0[(part.x - rect.x) as usize..];
            for y in part.y..part.y + part.size.height {
                for (byte, column) in mask[row_of(part, y)].iter_mut().zip(columns) {
                    *byte = column[(y % HEIGHT) as usize];
                }
            }
        }
        if let Some(part) = gap.intersect(area) {
            (part.y..part.y + part.size.height).for_each(|y| mask[row_of(part, y)].fill(u8::MAX));
        }
    }
}
