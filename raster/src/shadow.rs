//! Box shadows, with no image to blur.
//!
//! The blur of a rectangle is one function of x times another of y. A rounded box is cut into
//! rectangular slices, and its blur is the sum of theirs. So a wide blur costs no more than a
//! narrow one, and any part of a shadow can be had by itself.

use kurbo::{Affine, Point, Rect};

use crate::{BLUR_REACH, FillRule, Mask, PixelSize, RoundedBox, Shadow};

/// A narrower blur looks like anti-aliasing.
const MIN_SIGMA: f64 = 0.3;
const MAX_SLICES_PER_CORNER: f64 = 128.0;

impl Shadow {
    /// The area that it may darken.
    pub fn bounds(&self) -> Rect {
        let reach = self.sigma.max(0.0) * BLUR_REACH;
        if self.inset { self.caster.rect } else { self.shape.rect.inflate(reach, reach) }
    }

    /// How dark it is on a mask of `size`, to whose pixels `transform` takes it. `None` if that
    /// plainly lies where the shadow does not show.
    pub fn mask(&self, transform: Affine, size: PixelSize) -> Option<Mask> {
        let seen = transform.inverse().transform_rect_bbox(size.bounds().into());
        let reach = self.sigma * BLUR_REACH;
        let is_under_caster = self.caster.covers(seen);
        if if self.inset { self.shape.covers(seen.inflate(reach, reach)) } else { is_under_caster }
        {
            return None;
        }
        let sharp =
            |of: &RoundedBox| Mask::of_path(&of.to_path(), FillRule::NonZero, transform, size);
        let mut mask = if self.sigma >= MIN_SIGMA {
            let mut slices = slices(&self.shape, self.sigma);
            slices.retain(|slice| slice.inflate(reach, reach).overlaps(seen));
            blur(&slices, self.sigma, transform.inverse(), size)
        } else {
            sharp(&self.shape)
        };
        if self.inset {
            mask.invert();
        }
        if !is_under_caster {
            let mut shown = sharp(&self.caster);
            if !self.inset {
                shown.invert();
            }
            mask.intersect(&shown, 0);
        }
        Some(mask)
    }
}

/// Slices so thin that the blur hides their steps.
fn slices(shape: &RoundedBox, sigma: f64) -> Vec<Rect> {
    let Rect { y0, y1, .. } = shape.rect;
    let mut cuts = Vec::new();
    for (radius, (edge, inwards)) in
        shape.radii.iter().zip([(y0, 1.0), (y0, 1.0), (y1, -1.0), (y1, -1.0)])
    {
        let count = (2.0 * radius.y / sigma).ceil().clamp(1.0, MAX_SLICES_PER_CORNER);
        cuts.extend((0..=count as u32).map(|n| edge + inwards * radius.y * f64::from(n) / count));
    }
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    let slice = |cut: &[f64]| {
        let (left, right) = shape.span_at(cut[0].midpoint(cut[1]));
        Rect::new(left, cut[0], right, cut[1])
    };
    cuts.windows(2).map(slice).collect()
}

fn blur(slices: &[Rect], sigma: f64, to_shape: Affine, size: PixelSize) -> Mask {
    let share = |at: f64, from: f64, to: f64| {
        (below((to - at) / sigma) - below((from - at) / sigma)) as f32
    };
    let centre = |x: usize, y: usize| to_shape * Point::new(x as f64 + 0.5, y as f64 + 0.5);
    let columns = 0..size.width as usize;
    // Unless the box is turned, every row has the same function of x.
    let across = matches!(to_shape.as_coeffs(), [_, 0.0, 0.0, ..]).then(|| {
        let of = |slice: &Rect| {
            columns.clone().map(|x| share(centre(x, 0).x, slice.x0, slice.x1)).collect()
        };
        slices.iter().map(of).collect::<Vec<Vec<f32>>>()
    });
    let (mut mask, mut sums) = (Mask::new(size), vec![0.0; columns.len()]);
    for (y, row) in mask.rows_mut().enumerate() {
        sums.fill(0.0);
        for (index, slice) in slices.iter().enumerate() {
            let Some(across) = &across else {
                for (x, sum) in sums.iter_mut().enumerate() {
                    let at = centre(x, y);
                    *sum += share(at.x, slice.x0, slice.x1) * share(at.y, slice.y0, slice.y1);
                }
                continue;
            };
            let down = share(centre(0, y).y, slice.y0, slice.y1);
            if down > 0.0 {
                sums.iter_mut().zip(&across[index]).for_each(|(sum, across)| *sum += across * down);
            }
        }
        row.iter_mut().zip(&sums).for_each(|(byte, sum)| *byte = (sum * 255.0 + 0.5) as u8);
    }
    mask
}

/// The share of a normal distribution that lies below `z`: Abramowitz and Stegun, 26.2.18.
#[inline]
fn below(z: f64) -> f64 {
    let far = z.abs();
    let tail = if far < BLUR_REACH {
        0.5 / (1.0 + far * (0.196854 + far * (0.115194 + far * (0.000344 + far * 0.019527))))
            .powi(4)
    } else {
        0.0
    };
    if z < 0.0 { tail } else { 1.0 - tail }
}
