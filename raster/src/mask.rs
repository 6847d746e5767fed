//! How much of each pixel a shape covers. tiny-skia works that out.

use kurbo::{Affine, BezPath, PathEl, Point};
use serde::{Deserialize, Serialize};
use tiny_skia as skia;

use crate::shade::scale;
use crate::software::{to_skia, to_skia_rule};
use crate::{ClipPath, FillRule, PixelRect, PixelSize};

/// tiny-skia counts in 32-bit floats, which still tell quarters of pixels apart this far out.
const MAX_COORDINATE: f64 = 2e6;
/// How far the lines that stand for a curve may stray from it, in pixels.
const TOLERANCE: f64 = 0.04;
/// A Gaussian blur shows nothing beyond this many standard deviations.
pub const BLUR_REACH: f64 = 3.0;

/// One byte for each pixel, row after row: 0 hides paint and 255 shows it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mask {
    size: PixelSize,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl Mask {
    pub(crate) fn new(size: PixelSize) -> Self {
        Self { size, bytes: vec![0; size.area() as usize] }
    }

    /// The inside of `path`, which `transform` takes to the mask's pixels.
    pub fn of_path(path: &BezPath, rule: FillRule, transform: Affine, size: PixelSize) -> Self {
        Self::of_paths(std::slice::from_ref(path), rule, transform, size)
    }

    /// The inside of `clip`, which `transform` takes to the mask's pixels.
    pub fn of_clip(clip: &ClipPath, transform: Affine, size: PixelSize) -> Self {
        let paths = clip.paths.iter().map(|(path, rule)| (path, *rule));
        Self::of_paths_with_rules(paths, transform, size)
    }

    /// What is inside any of `paths`.
    pub(crate) fn of_paths(
        paths: &[BezPath],
        rule: FillRule,
        transform: Affine,
        size: PixelSize,
    ) -> Self {
        Self::of_paths_with_rules(paths.iter().map(|path| (path, rule)), transform, size)
    }

    fn of_paths_with_rules<'a>(
        paths: impl Iterator<Item = (&'a BezPath, FillRule)>,
        transform: Affine,
        size: PixelSize,
    ) -> Self {
        let Some(mut mask) = skia::Mask::new(size.width, size.height) else {
            return Self::new(size);
        };
        for (path, rule) in paths {
            let elements = path.iter().map(|element| within_reach(transform * element));
            // tiny-skia would cut a curve at the mask's edge and then flatten what is left, so a
            // shape would come out differently in each tile size.
            let mut lines = Vec::new();
            kurbo::flatten(elements, TOLERANCE, |line| lines.push(line));
            if let Some(path) = to_skia(lines.into_iter()) {
                mask.fill_path(&path, to_skia_rule(rule), true, skia::Transform::identity());
            }
        }
        Self { size, bytes: mask.take() }
    }

    /// Its size.
    pub fn size(&self) -> PixelSize {
        self.size
    }

    /// Its bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn rows_mut(&mut self) -> impl Iterator<Item = &mut [u8]> {
        self.bytes.chunks_mut(self.size.width.max(1) as usize)
    }

    pub(crate) fn row_mut(&mut self, y: u32) -> &mut [u8] {
        let width = self.size.width as usize;
        &mut self.bytes[y as usize * width..][..width]
    }

    /// The rows of a window of `size` whose top left byte has the index `first`.
    pub fn window(&self, first: usize, size: PixelSize) -> impl Iterator<Item = &[u8]> + Clone {
        let rows = self.bytes[first..].chunks(self.size.width.max(1) as usize);
        rows.take(size.height as usize).map(move |row| &row[..size.width as usize])
    }

    /// A copy of such a window.
    pub fn crop(&self, first: usize, size: PixelSize) -> Self {
        Self { size, bytes: Vec::from_iter(self.window(first, size)).concat() }
    }

    /// Keeps only what also shows through the window of `other` that starts at `first`.
    pub fn intersect(&mut self, other: &Self, first: usize) {
        for (other, row) in other.window(first, self.size).zip(self.rows_mut()) {
            for (byte, &other) in row.iter_mut().zip(other) {
                *byte = scale((*byte).into(), other) as u8;
            }
        }
    }

    pub(crate) fn invert(&mut self) {
        self.bytes.iter_mut().for_each(|byte| *byte = !*byte);
    }

    /// The mean of each square of `factor` by `factor` pixels.
    pub(crate) fn shrink(&self, factor: u32) -> Self {
        let mut small =
            Self::new(PixelSize::new(self.size.width / factor, self.size.height / factor));
        let (factor, width) = (factor as usize, self.size.width as usize);
        for (band, row) in self.bytes.chunks((factor * width).max(1)).zip(small.rows_mut()) {
            for (x, byte) in row.iter_mut().enumerate() {
                let square = band.chunks(width).flat_map(|row| &row[x * factor..][..factor]);
                let sum: usize = square.map(|&byte| usize::from(byte)).sum();
                *byte = ((sum + factor * factor / 2) / (factor * factor)) as u8;
            }
        }
        small
    }

    /// The part `rect` of a Gaussian blur. Around `rect`, the mask must hold the blur's reach.
    pub(crate) fn blur(&self, sigma: f64, rect: PixelRect) -> Self {
        let reach = rect.x.min(rect.y) as i32;
        let bell = (-reach..=reach).map(|at| (-0.5 * (f64::from(at) / sigma).powi(2)).exp() as f32);
        let total: f32 = bell.clone().sum();
        let weights = Vec::from_iter(bell.map(|weight| weight / total));
        let width = self.size.width as usize;
        let inked = Vec::from_iter(self.bytes.chunks(width).map(|row| row.iter().any(|&b| b != 0)));

        let mut blurred = Self::new(rect.size);
        let mut sums = vec![0.0; width];
        for (top, row) in blurred.rows_mut().enumerate() {
            sums.fill(0.0);
            for (y, weight) in (top..).zip(&weights).filter(|(y, _)| inked[*y]) {
                let line = sums.iter_mut().zip(&self.bytes[y * width..]);
                line.for_each(|(sum, &byte)| *sum += weight * f32::from(byte));
            }
            for (byte, sums) in row.iter_mut().zip(sums.windows(weights.len())) {
                *byte = (sums.iter().zip(&weights).map(|(a, b)| a * b).sum::<f32>() + 0.5) as u8;
            }
        }
        blurred
    }
}

fn within_reach(element: PathEl) -> PathEl {
    let limit = |value: f64| value.clamp(-MAX_COORDINATE, MAX_COORDINATE);
    let near = |point: Point| Point::new(limit(point.x), limit(point.y));
    match element {
        PathEl::MoveTo(a) => PathEl::MoveTo(near(a)),
        PathEl::LineTo(a) => PathEl::LineTo(near(a)),
        PathEl::QuadTo(a, b) => PathEl::QuadTo(near(a), near(b)),
        PathEl::CurveTo(a, b, c) => PathEl::CurveTo(near(a), near(b), near(c)),
        PathEl::ClosePath => PathEl::ClosePath,
    }
}
