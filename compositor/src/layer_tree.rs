//! What a commit hands over: layers, and the property trees that place them.
//!
//! The layers never change. A frame changes the trees' nodes, and [`LayerTree::update`] works out
//! from those where each layer is, and which of its tiles are in view.

use std::sync::Arc;

use browserlab_protocol::gpu::TextureId;
use browserlab_raster::{PixelSize, Projection, PropertyTrees, Texels};
use browserlab_trace::events;
use kurbo::{Affine, Rect};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::draw_properties::DrawProperties;
use crate::images::Wanted;
use crate::layers::{Entry, Layers};
use crate::rect::{EVERYWHERE, join};
use crate::tiling::{Policy, Tiling};
use crate::tree::Tree;

/// A clone shares the layers, and can move apart from this one.
#[derive(Clone)]
pub(crate) struct LayerTree {
    pub(crate) tree: Arc<Tree>,
    pub(crate) layers: Arc<Layers>,
    pub(crate) properties: PropertyTrees,
    pub(crate) size: PixelSize,
    /// The textures that its accelerated canvases are drawn from.
    pub(crate) canvases: FxHashMap<Texels, TextureId>,
    /// The rest follows from `properties`. The viewport is in the page's space.
    pub(crate) viewport: Rect,
    /// For each [`Entry::Group`], by its node.
    pub(crate) groups: FxHashMap<usize, DrawProperties>,
    /// One for each layer.
    pub(crate) tilings: Vec<Tiling>,
}

impl LayerTree {
    /// Sorts `tree` into layers, and places them. They have no tiles until the first update.
    pub(crate) fn new(tree: Arc<Tree>, properties: PropertyTrees, size: PixelSize) -> Self {
        let span = events::Layerize.begin();
        let layers = Arc::new(Layers::new(&tree, &properties, page_of(&properties, size)));
        drop(span);
        let (canvases, viewport, groups, tilings) = Default::default();
        let mut new = Self { tree, layers, properties, size, canvases, viewport, groups, tilings };
        new.update_draw_properties();
        new
    }

    /// Follows a change to the property trees. Returns whether a frame would now look different.
    pub(crate) fn update(&mut self, policy: Policy) -> bool {
        let has_moved = self.update_draw_properties();
        if has_moved || self.tilings.is_empty() {
            self.update_tilings(policy);
        }
        has_moved
    }

    /// All of the page that can be scrolled to.
    pub(crate) fn page(&self) -> Rect {
        page_of(&self.properties, self.size)
    }

    /// The canvases that are drawn straight from their textures.
    pub(crate) fn accelerated_canvases(&self) -> FxHashSet<Wanted> {
        let mut found = FxHashSet::default();
        self.visit_leaves(&mut |entry, _| {
            if let Entry::Canvas(node) = entry {
                self.tree.find_images(*node, EVERYWHERE, &mut found);
            }
        });
        found
    }

    /// Visits each layer and canvas, back to front, with the way from its space to the viewport.
    pub(crate) fn visit_leaves(&self, visit: &mut impl FnMut(&Entry, Projection)) {
        let to_viewport = Affine::translate(-self.viewport.origin().to_vec2());
        self.visit_entries(&self.layers.entries, to_viewport.into(), visit);
    }

    fn visit_entries(
        &self,
        entries: &[Entry],
        transform: Projection,
        visit: &mut impl FnMut(&Entry, Projection),
    ) {
        for entry in entries {
            match entry {
                Entry::Group(node, inside) => {
                    self.visit_entries(inside, transform * self.groups[node].transform, visit);
                }
                Entry::Layer(_) | Entry::Canvas(_) => visit(entry, transform),
            }
        }
    }

    fn update_draw_properties(&mut self) -> bool {
        let viewport = viewport_of(&self.properties, self.size);
        let mut groups = FxHashMap::default();
        self.place_entries(&self.layers.entries, &mut groups);
        let has_moved = viewport != self.viewport || groups != self.groups;
        (self.viewport, self.groups) = (viewport, groups);
        has_moved
    }

    /// Adds the groups among `entries` to `groups`, and returns the bounds of all of them.
    fn place_entries(
        &self,
        entries: &[Entry],
        groups: &mut FxHashMap<usize, DrawProperties>,
    ) -> Rect {
        let mut bounds = Rect::ZERO;
        for entry in entries {
            let own = match entry {
                Entry::Layer(layer) => self.layers.list[*layer].bounds,
                Entry::Canvas(node) => self.tree.nodes[*node].bounds,
                Entry::Group(node, inside) => {
                    let Some(group) = self.tree.group(*node) else { continue };
                    let content = join(self.place_entries(inside, groups), group.backdrop_bounds());
                    let now = DrawProperties { content, ..group.placed_by(&self.properties) };
                    groups.insert(*node, now);
                    now.bounds()
                }
            };
            bounds = join(bounds, own);
        }
        bounds
    }
}

/// The part of the page that a frame of `size` shows.
pub(crate) fn viewport_of(properties: &PropertyTrees, size: PixelSize) -> Rect {
    Rect::from(size.bounds()) + properties.page().offset.round()
}

fn page_of(properties: &PropertyTrees, size: PixelSize) -> Rect {
    let range = properties.page().range;
    range.with_size(range.size() + Rect::from(size.bounds()).size()).expand()
}
