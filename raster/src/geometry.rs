//! Sizes and rectangles in whole device pixels.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Every surface in the engine is 8-bit RGBA.
pub const BYTES_PER_PIXEL: usize = 4;

/// The size of a surface.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PixelSize {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl PixelSize {
    /// Chromium's limit on either side of a canvas.
    const MAX_SIDE: u32 = 65_535;
    /// Chromium's limit on a canvas's area: one gibibyte of pixels.
    const MAX_AREA: u64 = 16_384 * 16_384;

    /// A size of `width` by `height`.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The pixels for a vector image of this size that is `shown` in another. Large sizes go up in
    /// steps, so that a zoom does not draw it anew in every frame. Beyond the last, it is enlarged.
    pub fn for_vector(self, shown: kurbo::Size) -> Self {
        const STEP: u32 = 1024;
        const MAX_VECTOR_SIDE: u32 = 4 * STEP;
        let most = |own: u32| own.max(MAX_VECTOR_SIDE);
        let side = |own: u32, shown: f64| match shown.round() as u32 {
            exact if exact <= STEP || exact == own => exact.max(1),
            large => large.min(most(own)).next_multiple_of(STEP).min(most(own)),
        };
        Self::new(side(self.width, shown.width), side(self.height, shown.height))
    }

    /// The number of pixels.
    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The bytes in one row.
    pub fn row_bytes(self) -> usize {
        self.width as usize * BYTES_PER_PIXEL
    }

    /// The bytes in all rows, saturating.
    pub fn bytes(self) -> usize {
        self.row_bytes().saturating_mul(self.height as usize)
    }

    /// Whether a surface of this size may exist: it has pixels, and not too many.
    pub fn is_drawable(self) -> bool {
        self.width.max(self.height) <= Self::MAX_SIDE && (1..=Self::MAX_AREA).contains(&self.area())
    }

    /// The whole surface.
    pub fn bounds(self) -> PixelRect {
        PixelRect { x: 0, y: 0, size: self }
    }

    /// The part of the surface within the given columns and rows, if there is any.
    pub fn crop(self, columns: Range<i64>, rows: Range<i64>) -> Option<PixelRect> {
        let clamp = |range: Range<i64>, limit: u32| {
            let [start, end] = [range.start, range.end].map(|v| v.clamp(0, limit.into()) as u32);
            (start < end).then(|| (start, end - start))
        };
        let ((x, width), (y, height)) = (clamp(columns, self.width)?, clamp(rows, self.height)?);
        Some(PixelRect { x, y, size: Self { width, height } })
    }

    /// The pixels of the surface that `rect` touches, if there are any.
    pub fn crop_to(self, rect: kurbo::Rect) -> Option<PixelRect> {
        let rect = rect.abs().expand();
        self.crop(rect.x0 as i64..rect.x1 as i64, rect.y0 as i64..rect.y1 as i64)
    }
}

/// A rectangle inside a surface.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PixelRect {
    /// Its first column.
    pub x: u32,
    /// Its first row.
    pub y: u32,
    /// Its extent.
    pub size: PixelSize,
}

impl PixelRect {
    /// Cuts it into bands of whole rows, each of at most `max_bytes` but at least one row.
    pub fn strips(self, max_bytes: usize) -> impl Iterator<Item = Self> + Clone {
        let rows = (max_bytes / self.size.row_bytes().max(1)).clamp(1, u32::MAX as usize);
        (0..self.size.height).step_by(rows).map(move |top| {
            let height = (self.size.height - top).min(rows as u32);
            Self { x: self.x, y: self.y + top, size: PixelSize::new(self.size.width, height) }
        })
    }

    /// The pixels that it shares with `other`, if there are any.
    pub fn intersect(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let right = (self.x + self.size.width).min(other.x + other.size.width);
        let bottom = (self.y + self.size.height).min(other.y + other.size.height);
        (x < right && y < bottom).then(|| Self {
            x,
            y,
            size: PixelSize::new(right - x, bottom - y),
        })
    }

    /// The smallest rectangle around both it and `other`.
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = (self.x + self.size.width).max(other.x + other.size.width);
        let bottom = (self.y + self.size.height).max(other.y + other.size.height);
        Self { x, y, size: PixelSize::new(right - x, bottom - y) }
    }

    /// Where its top left pixel is in a buffer whose rows are `stride` bytes apart.
    pub fn byte_offset(self, stride: usize) -> usize {
        self.y as usize * stride + self.x as usize * BYTES_PER_PIXEL
    }
}

impl From<PixelRect> for kurbo::Rect {
    fn from(rect: PixelRect) -> Self {
        let size = (f64::from(rect.size.width), f64::from(rect.size.height));
        Self::from_origin_size((f64::from(rect.x), f64::from(rect.y)), size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_cover_every_row_once() {
        let rect = PixelRect { x: 3, y: 5, size: PixelSize::new(10, 7) };
        let rows = |max| rect.strips(max).map(|s| (s.y, s.size.height)).collect::<Vec<_>>();
        assert_eq!(rows(120), [(5, 3), (8, 3), (11, 1)]);
        assert_eq!(rows(1).len(), 7);
        assert_eq!(rows(usize::MAX), [(5, 7)]);
    }

    #[test]
    fn limits_match_chromium() {
        let drawable = |w, h| PixelSize::new(w, h).is_drawable();
        assert!(drawable(65_535, 1) && drawable(16_384, 16_384));
        assert!(!drawable(65_536, 1) && !drawable(16_385, 16_384) && !drawable(0, 10));
    }
}
