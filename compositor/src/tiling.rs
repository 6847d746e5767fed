//! Cuts the layers into tiles, as far as they are in or near the viewport.

use browserlab_protocol::{Config, TileRaster};
use browserlab_raster::Projection;
use kurbo::Rect;

use crate::grid::Grid;
use crate::layers::{Entry, Layers};
use crate::rect::{EVERYWHERE, at_most, join, overlap, pixels_of};
use crate::tree::{MAX_RESAMPLED_SIDE, Tree};

/// The `tiles.*` settings, within their limits.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    pub(crate) side: u32,
    pub(crate) raster: TileRaster,
    pub(crate) budget_bytes: usize,
    pub(crate) prepaint: f64,
    /// The adapter's limit on a texture.
    pub(crate) max_side: u32,
}

impl Policy {
    pub(crate) fn new(config: &Config, max_side: u32) -> Self {
        Self {
            side: config.tiles_size.clamp(16, 4096).min(max_side),
            raster: config.tiles_raster,
            budget_bytes: (config.tiles_budget_mib as usize) << 20,
            prepaint: config.tiles_prepaint_px.min(3000).into(),
            max_side,
        }
    }
}

/// Two rectangles in the page's coordinates.
#[derive(Clone, Copy, Default)]
pub(crate) struct View {
    pub(crate) viewport: Rect,
    pub(crate) page: Rect,
}

/// The tiles of one layer.
#[derive(Default)]
pub(crate) struct Tiling {
    pub(crate) grid: Grid,
    pub(crate) sight: Sight,
}

/// How the viewport sees a group's space.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sight {
    /// The part that the frame needs, and the part that is worth rastering ahead.
    pub(crate) visible: Rect,
    near: Rect,
    /// `None` if the space is flattened to a line.
    to_page: Option<Projection>,
    viewport: Rect,
}

/// A tiling for each of `layers.list`.
pub(crate) fn cut(
    tree: &Tree,
    layers: &Layers,
    View { viewport, page }: View,
    policy: Policy,
) -> Vec<Tiling> {
    let near = viewport.inflate(policy.prepaint, policy.prepaint);
    let sight = Sight { visible: viewport, near, to_page: Some(Projection::IDENTITY), viewport };
    let mut tilings = Vec::from_iter(layers.list.iter().map(|_| Tiling::default()));
    let mut pending = vec![(&layers.entries, sight, page)];
    while let Some((entries, sight, limit)) = pending.pop() {
        for entry in entries {
            match entry {
                Entry::Layer(index) => {
                    let layer = &layers.list[*index];
                    let area =
                        overlap(join(sight.near, sight.visible), layer.bounds.intersect(limit));
                    let nodes = layer.nodes.iter().copied();
                    let grid =
                        Grid::new(tree, nodes, policy.side.into(), area.unwrap_or_default(), limit);
                    tilings[*index] = Tiling { grid, sight };
                }
                Entry::Group(node, entries) => {
                    pending.push((entries, sight.inside(tree, *node), EVERYWHERE));
                }
                Entry::Canvas(_) => {}
            }
        }
    }
    tilings
}

impl Sight {
    /// How many pixels lie between `rect` and the viewport. What the frame needs is at -1.
    pub(crate) fn distance(&self, rect: Rect) -> i64 {
        let Some(to_page) = self.to_page else { return i64::MAX };
        let (on_page, viewport) = (to_page.bounds_of(rect), self.viewport);
        let across = (on_page.x0 - viewport.x1).max(viewport.x0 - on_page.x1);
        let down = (on_page.y0 - viewport.y1).max(viewport.y0 - on_page.y1);
        if overlap(rect, self.visible).is_some() { -1 } else { across.max(down).max(0.0) as i64 }
    }

    fn inside(self, tree: &Tree, node: usize) -> Self {
        let Some(group) = tree.group(node) else { return self };
        let transform = group.effect.transform;
        let visible =
            overlap(self.visible, tree.nodes[node].bounds).and_then(|seen| group.needed_for(seen));
        let inverse = transform.inverse();
        let near =
            inverse.and_then(|inverse| pixels_of(inverse.bounds_of(self.near), group.content));
        let near = near.map(|near| match transform.as_whole_offset() {
            Some(_) => near,
            None => at_most(near, MAX_RESAMPLED_SIDE, visible.unwrap_or(near).center()),
        });
        Self {
            visible: visible.unwrap_or_default(),
            near: near.unwrap_or_default(),
            to_page: inverse.and(self.to_page).map(|to_page| to_page * transform),
            viewport: self.viewport,
        }
    }
}
