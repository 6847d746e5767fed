//! Where the layers, tiles and items of a frame lie in the viewport, for those who look on.

use browserlab_protocol::inspect::{Frame, Region, Tile};
use browserlab_protocol::message::Screenshot;
use browserlab_raster::{Bitmap, Device, Projection};
use kurbo::{Point, Rect};

use crate::CanvasLabel;
use crate::dump::describe;
use crate::hardware::Tiles;
use crate::images::wanted_by;
use crate::layer_tree::LayerTree;
use crate::layers::{Entry, Reason};
use crate::tiling::Tiling;
use crate::tree::Tree;

/// The parts of the scene that was committed last.
#[derive(Debug, Clone, Default)]
pub struct Outline {
    /// Back to front. A canvas that is composited as it is counts as one.
    pub layers: Vec<Region>,
    /// The items that draw something.
    pub items: Vec<PlacedItem>,
}

/// An item of a scene.
#[derive(Debug, Clone, Copy)]
pub struct PlacedItem {
    /// Its place among the scene's items.
    pub index: usize,
    /// Its place among the outline's layers.
    pub layer: usize,
    /// The pixels that it may touch.
    pub bounds: Rect,
    /// The id of the image or canvas that it shows.
    image: Option<u64>,
}

impl LayerTree {
    pub(crate) fn outline(&self) -> Outline {
        let (tree, mut outline) = (&*self.tree, Outline::default());
        self.visit_leaves(&mut |entry, transform| {
            let (reason, bounds, nodes) = match entry {
                Entry::Layer(index) => {
                    let layer = &self.layers.list[*index];
                    (layer.reason, layer.bounds, &layer.nodes[..])
                }
                Entry::Canvas(node) | Entry::Group(node, _) => {
                    (Reason::Owned(*node), tree.nodes[*node].bounds, std::slice::from_ref(node))
                }
            };
            nodes.iter().for_each(|&node| outline.add_items(tree, node, transform));
            let ((name, reason), bounds) = (describe(tree, reason), transform.bounds_of(bounds));
            outline.layers.push(Region { name: name.into(), reason, bounds });
        });
        outline
    }

    /// The visible tiles, each with whether it was rastered since the last call.
    pub(crate) fn take_tiles(&self, held: &mut Tiles) -> Vec<Tile> {
        let mut tiles = Vec::new();
        self.visit_leaves(&mut |entry, transform| {
            let Entry::Layer(layer) = *entry else { return };
            let (Tiling { grid, view }, layer) = (&self.tilings[layer], &self.layers.list[layer]);
            for (index, _) in grid.cells_in(view.visible) {
                let rect = grid.rect_of(index).intersect(layer.bounds);
                tiles.push(tile_at(transform, rect, held.take_repainted((layer.key, index))));
            }
        });
        tiles
    }

    /// What the lab shows of a frame that was drawn from this tree.
    pub(crate) fn describe_frame(
        &self,
        picture: &Bitmap,
        is_tiled: bool,
        tiles: Vec<Tile>,
    ) -> Frame {
        let Outline { layers, items } = self.outline();
        let locate = |canvas: &CanvasLabel| {
            let item = items.iter().find(|item| item.image == Some(canvas.image))?;
            let (name, reason) = (canvas.backend.into(), canvas.reason.clone());
            Some(Region { name, reason, bounds: item.bounds })
        };
        let canvases = self.tree.canvases.iter().filter_map(locate);

        // The lab counts in CSS pixels.
        let pixel_ratio = self.properties.pixel_ratio;
        let region_in_css =
            |region: Region| Region { bounds: pixel_ratio.to_css(Device(region.bounds)), ..region };
        let tile_in_css = |tile: Tile| Tile {
            corners: tile.corners.map(|corner| pixel_ratio.to_css(Device(corner))),
            ..tile
        };
        Frame {
            picture: Screenshot::of(picture),
            pixel_ratio,
            is_tiled,
            layers: layers.into_iter().map(region_in_css).collect(),
            tiles: tiles.into_iter().map(tile_in_css).collect(),
            canvases: canvases.map(region_in_css).collect(),
        }
    }
}

pub(crate) fn tile_at(to_viewport: Projection, rect: Rect, is_repainted: bool) -> Tile {
    let Rect { x0, y0, x1, y1 } = rect;
    let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)];
    Tile { corners: corners.map(|corner| to_viewport * Point::from(corner)), is_repainted }
}

impl Outline {
    /// Adds `node` and what is in it to the layer that is about to be pushed.
    fn add_items(&mut self, tree: &Tree, node: usize, transform: Projection) {
        let this = &tree.nodes[node];
        if let Some(index) = this.item {
            let (bounds, image) =
                (transform.bounds_of(this.inked()), wanted_by(this).map(|(key, _)| key.id));
            self.items.push(PlacedItem { index, layer: self.layers.len(), bounds, image });
        }
        if let Some(group) = tree.group(node) {
            let inner = transform * group.painted.transform;
            tree.children(node).for_each(|child| self.add_items(tree, child, inner));
        }
    }
}
