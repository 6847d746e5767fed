//! Where the layers, tiles and items of a frame lie in the viewport, for those who look on.

use browserlab_protocol::inspect::{Region, Tile};
use browserlab_raster::Projection;
use kurbo::{Affine, Point, Rect};

use crate::dump::describe;
use crate::layers::{Entry, Layers, Reason};
use crate::tree::Tree;
use crate::{Compositor, Path};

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
}

impl Compositor {
    /// The software path has no layers, and tells of those that the hardware path would make.
    pub fn outline(&self) -> Outline {
        let (tree, mut outline) = (&self.tree, Outline::default());
        let layers = Layers::new(tree, self.view.page);
        visit_leaves(tree, &layers.entries, self.to_viewport(), &mut |entry, transform| {
            let (reason, bounds, nodes) = match entry {
                Entry::Layer(index) => {
                    let layer = &layers.list[*index];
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
    pub fn take_tiles(&mut self) -> Vec<Tile> {
        let (to_viewport, mut tiles) = (self.to_viewport(), Vec::new());
        let mut add = |transform: Projection, Rect { x0, y0, x1, y1 }, is_repainted| {
            let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)];
            let corners = corners.map(|corner| transform * Point::from(corner));
            tiles.push(Tile { corners, is_repainted });
        };
        match &mut self.path {
            Path::Software(software) => {
                software.take_cells().for_each(|(rect, is_new)| add(to_viewport, rect, is_new));
            }
            Path::Hardware(hardware) => hardware.take_tiles(&self.tree, to_viewport, &mut add),
        }
        tiles
    }

    fn to_viewport(&self) -> Projection {
        Affine::translate(-self.view.viewport.origin().to_vec2()).into()
    }
}

impl Outline {
    /// Adds `node` and what is in it to the layer that is about to be pushed.
    fn add_items(&mut self, tree: &Tree, node: usize, transform: Projection) {
        if let Some(index) = tree.nodes[node].item {
            let bounds = transform.bounds_of(tree.nodes[node].bounds);
            self.items.push(PlacedItem { index, layer: self.layers.len(), bounds });
        }
        if let Some(group) = tree.group(node) {
            let inner = transform * group.effect.transform;
            tree.children(node).for_each(|child| self.add_items(tree, child, inner));
        }
    }
}

/// Visits each layer and canvas, back to front, with the way from its space to the outermost.
pub(crate) fn visit_leaves(
    tree: &Tree,
    entries: &[Entry],
    transform: Projection,
    visit: &mut impl FnMut(&Entry, Projection),
) {
    for entry in entries {
        match entry {
            Entry::Group(node, inside) if let Some(group) = tree.group(*node) => {
                visit_leaves(tree, inside, transform * group.effect.transform, visit);
            }
            _ => visit(entry, transform),
        }
    }
}
