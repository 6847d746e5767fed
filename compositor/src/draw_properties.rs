//! How a group lies in the space around it, in one frame.

use browserlab_raster::{Filter, Projection};
use kurbo::{Insets, Point, Rect};

use crate::rect::{at_most, overlap, pixels_of};

/// No more than this many pixels across of a group that is scaled, turned or in perspective show.
pub(crate) const MAX_RESAMPLED_SIDE: f64 = 4096.0;

/// All that it takes to draw a group, once its contents have been drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct DrawProperties {
    /// From its contents' space to the one around it.
    pub(crate) transform: Projection,
    pub(crate) opacity: f32,
    /// The bounds of its contents, in their space.
    pub(crate) content: Rect,
    /// How far its filters spread them.
    pub(crate) reach: Insets,
    /// What it is clipped to in the space around it, wherever it moves.
    pub(crate) clip: Rect,
}

impl DrawProperties {
    /// The pixels that it touches in the space around it.
    pub(crate) fn bounds(&self) -> Rect {
        self.place(self.content).unwrap_or_default()
    }

    /// The pixels that `content` touches in the space around the group.
    pub(crate) fn place(&self, content: Rect) -> Option<Rect> {
        let filtered = content + self.reach;
        let placed = match self.transform.as_whole_offset() {
            Some(offset) => filtered + offset,
            // Filtering smears an edge by half a pixel.
            None => self.transform.bounds_of(filtered.inflate(0.5, 0.5)),
        };
        pixels_of(placed, self.clip).filter(|_| !content.is_zero_area())
    }

    /// The pixels of its contents that are needed to draw `seen` of the space around it.
    pub(crate) fn needed_for(&self, seen: Rect) -> Option<Rect> {
        self.source_of(self.filtered_for(seen)?)
    }

    /// The pixels of its contents that its filters read to make `filtered`.
    pub(crate) fn source_of(&self, filtered: Rect) -> Option<Rect> {
        let source = overlap(filtered + Filter::reversed(self.reach), self.content)?;
        Some(at_most(source, MAX_RESAMPLED_SIDE.max(filtered.size().max_side()), filtered.center()))
    }

    /// The pixels of its contents, after its filters, that are needed to draw `seen`.
    pub(crate) fn filtered_for(&self, seen: Rect) -> Option<Rect> {
        let (seen, filtered) = (overlap(seen, self.clip)?, self.content + self.reach);
        if let Some(offset) = self.transform.as_whole_offset() {
            return overlap(seen - offset, filtered);
        }
        let with_neighbours = self.transform.inverse()?.bounds_of(seen).inflate(1.0, 1.0);
        let needed = pixels_of(with_neighbours, filtered)?;
        Some(at_most(needed, MAX_RESAMPLED_SIDE, self.nearest_to_eye(needed)))
    }

    /// Of a plane that recedes to the horizon, that is the end which is worth keeping.
    fn nearest_to_eye(&self, rect: Rect) -> Point {
        let [depth_across, depth_down, _] = self.transform.0[2];
        let along = |slope: f64, low: f64, high: f64| {
            if slope > 0.0 {
                low
            } else if slope < 0.0 {
                high
            } else {
                low.midpoint(high)
            }
        };
        Point::new(along(depth_across, rect.x0, rect.x1), along(depth_down, rect.y0, rect.y1))
    }
}
