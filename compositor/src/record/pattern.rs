//! SVG's patterns: one tile is drawn on a surface of its own, which then serves as a repeating image.

use browserlab_raster::{Color, Edge, PatternBrush, Source, Step, Texels};
use kurbo::{Affine, Rect};

use super::Recorder;
use crate::rect::size_of;
use crate::tree::Tree;

impl Tree {
    /// What one tile shows. Its first node, the background, is no part of that.
    pub(crate) fn of_tile(pattern: &PatternBrush) -> Self {
        Self::new(pattern.items.to_vec(), Color::BLACK, Vec::new())
    }
}

impl Recorder<'_> {
    /// Draws as much of a tile as `area` needs. The paint holds until the next surface is closed.
    pub(super) fn pattern(
        &mut self,
        pattern: &PatternBrush,
        transform: Affine,
        area: Rect,
    ) -> Option<Source> {
        let to_tile = Some((transform * pattern.transform).inverse()).filter(Affine::is_finite)?;
        let needed = to_tile.transform_rect_bbox(area).inflate(1.0, 1.0).expand();
        let [x0, x1] = part_of_tile(needed.x0, needed.x1, pattern.tile.width.into());
        let [y0, y1] = part_of_tile(needed.y0, needed.y1, pattern.tile.height.into());
        let placement = Rect::new(x0, y0, x1, y1);
        let corner =
            (x0.rem_euclid(pattern.tile.width.into()), y0.rem_euclid(pattern.tile.height.into()));
        let window = Some(placement.with_origin(corner)).filter(|it| size_of(*it).is_drawable())?;

        let tile = Tree::of_tile(pattern);
        (self.sink)(Step::Open(size_of(window)));
        let mut recorder = Recorder::new(&tile, window, self.sink);
        tile.siblings(1..tile.nodes.len()).for_each(|node| recorder.node(node));
        (self.sink)(Step::Close);
        Some(self.image(Texels::Group, placement, to_tile.into(), Edge::Repeat, true))
    }
}

/// Along one axis: the stretch itself if it lies within one copy of the tile, and else a whole tile.
fn part_of_tile(from: f64, to: f64, side: f64) -> [f64; 2] {
    if to - from <= side - from.rem_euclid(side) { [from, to] } else { [0.0, side] }
}
