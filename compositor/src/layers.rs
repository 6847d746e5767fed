//! Decides which nodes share a layer, and notes why each layer exists.
//!
//! A promoted group gets a layer of its own. What is painted after it sinks to the lowest layer
//! that it can reach without passing something that it overlaps, or else starts a layer on top.
//! A blend mode or a mask needs all that is under it. Unless one layer holds that, it is applied as
//! the frame is put together.

use browserlab_raster::{Composite, Promotion, PropertyTrees, TransformId};
use kurbo::{Insets, Rect};
use rustc_hash::FxHashMap;

use crate::rect::{EVERYWHERE, join, overlap};
use crate::tree::{Group, Tree};

/// A node that has sunk past this many layers stops, so that sorting stays linear.
const MAX_SINKING: usize = 64;

pub(crate) struct Layers {
    /// Back to front.
    pub(crate) entries: Vec<Entry>,
    pub(crate) list: Vec<Layer>,
}

/// The state of one sorting.
struct Layerizer<'a> {
    tree: &'a Tree,
    properties: &'a PropertyTrees,
    list: Vec<Layer>,
    /// How many layers have had each pair of ids in their key.
    key_counts: FxHashMap<[Option<u64>; 2], u32>,
}

/// What a frame is put together from.
pub(crate) enum Entry {
    /// The tiles of a layer, by its index.
    Layer(usize),
    /// A group that is drawn straight from a canvas's texture, by its node.
    Canvas(usize),
    /// A group that is moved, faded and clipped as the frame is put together, by its node.
    Group(usize, Vec<Entry>),
}

/// Nodes of one group that are rastered together.
pub(crate) struct Layer {
    pub(crate) key: LayerKey,
    pub(crate) reason: Reason,
    pub(crate) nodes: Vec<usize>,
    pub(crate) bounds: Rect,
}

/// Finds a layer again in the next frame: the ids of its group and of the one just below it,
/// and how many layers before it have the same.
pub(crate) type LayerKey = ([Option<u64>; 2], u32);

/// Why a layer exists. Each number is a group's node.
#[derive(Clone, Copy)]
pub(crate) enum Reason {
    Root,
    /// It is the bottom of a group that is promoted, or holds one that is.
    Owned(usize),
    /// It is painted after a group that it overlaps, or may come to.
    Overlap(usize),
}

/// An entry while its group is being sorted.
struct Stacked {
    entry: Entry,
    /// All that it covers, or may cover without anything being painted again.
    reach: Rect,
    /// Why something on top of it would need a layer.
    reason: Reason,
}

impl Layers {
    pub(crate) fn new(tree: &Tree, properties: &PropertyTrees, page: Rect) -> Self {
        let (list, key_counts) = Default::default();
        let mut layerizer = Layerizer { tree, properties, list, key_counts };
        let (entries, _) = layerizer.sort(tree.siblings(0..tree.nodes.len()), None);
        if let Some(root) = layerizer.list.first_mut() {
            root.bounds = page;
        }
        Self { entries, list: layerizer.list }
    }
}

impl Layerizer<'_> {
    /// The entries for the contents of `owner`, and their reach.
    fn sort(
        &mut self,
        nodes: impl Iterator<Item = usize>,
        owner: Option<usize>,
    ) -> (Vec<Entry>, Rect) {
        let mut stack: Vec<Stacked> = Vec::new();
        // The reach of all but a layer at the very bottom.
        let mut raised = Rect::ZERO;
        for node in nodes {
            if let Some(stacked) = self.promote(node, owner, raised) {
                raised = join(raised, stacked.reach);
                stack.push(stacked);
                continue;
            }
            let bounds = self.tree.nodes[node].bounds;
            let floor = overlap(bounds, raised).map(|_| floor_of(&stack, bounds));
            let position = lowest_layer(&stack, floor.unwrap_or(0)).unwrap_or_else(|| {
                let bottom = owner.map_or(Reason::Root, Reason::Owned);
                let reason = floor.map_or(bottom, |floor| stack[floor].reason);
                stack.push(self.start_layer(owner, stack.last(), reason));
                stack.len() - 1
            });
            self.add_to_layer(&mut stack[position], node);
            if position > 0 {
                raised = join(raised, bounds);
            }
        }
        let reach = stack.first().map_or(raised, |bottom| join(raised, bottom.reach));
        (stack.into_iter().map(|stacked| stacked.entry).collect(), reach)
    }

    /// An empty layer in `owner`, to go on top of `below`.
    fn start_layer(
        &mut self,
        owner: Option<usize>,
        below: Option<&Stacked>,
        reason: Reason,
    ) -> Stacked {
        let below = below.and_then(|below| match below.entry {
            Entry::Canvas(node) | Entry::Group(node, _) => Some(node),
            Entry::Layer(_) => None,
        });
        let ids = [owner, below].map(|node| Some(self.tree.group(node?)?.effect.id));
        let earlier = *self.key_counts.entry(ids).and_modify(|count| *count += 1).or_default();
        self.list.push(Layer {
            key: (ids, earlier),
            reason,
            nodes: Vec::new(),
            bounds: Rect::ZERO,
        });
        Stacked { entry: Entry::Layer(self.list.len() - 1), reach: Rect::ZERO, reason }
    }

    fn add_to_layer(&mut self, stacked: &mut Stacked, node: usize) {
        if let Entry::Layer(layer) = stacked.entry {
            let layer = &mut self.list[layer];
            layer.nodes.push(node);
            layer.bounds = join(layer.bounds, self.tree.nodes[node].inked());
            stacked.reach = layer.bounds;
        }
    }

    /// The entry for a node that cannot be part of a layer, because it has layers itself, or blends
    /// with more than the bottom layer of `owner`. The other layers there may cover `raised`.
    fn promote(&mut self, node: usize, owner: Option<usize>, raised: Rect) -> Option<Stacked> {
        let tree = self.tree;
        let blends_with_layers = || {
            let is_blank = owner.and_then(|owner| tree.group(owner)).is_none_or(|owner| {
                owner.surface.as_ref().is_some_and(|surface| surface.backdrop.is_none())
            });
            !is_blank || overlap(tree.nodes[node].bounds, raised).is_some()
        };
        let group = tree.group(node).filter(|group| {
            group.has_layer || (group.operator() != Composite::SourceOver && blends_with_layers())
        })?;
        let (entry, inside) = if group.effect.promotion == Some(Promotion::AcceleratedCanvas) {
            (Entry::Canvas(node), group.painted.content)
        } else {
            let (entries, reach) = self.sort(tree.children(node), Some(node));
            (Entry::Group(node, entries), join(reach, group.backdrop_bounds()))
        };
        Some(Stacked { entry, reach: self.reach_of(group, inside), reason: Reason::Overlap(node) })
    }

    /// All that `group` may come to cover, if its contents may cover `inside` of their own space.
    fn reach_of(&self, group: &Group, inside: Rect) -> Rect {
        let (effect, placed) = (&group.effect, group.painted.place(inside).unwrap_or_default());
        let trees = self.properties;
        let space_around = effect.node.map_or(TransformId::PAGE, |id| trees.space_around(id));
        match effect.promotion {
            _ if group.operator().is_unbounded() => EVERYWHERE,
            None | Some(Promotion::AcceleratedCanvas | Promotion::OpacityAnimation) => placed,
            Some(Promotion::FilterAnimation) => placed,
            Some(Promotion::Fixed)
                if space_around == TransformId::PAGE && group.painted.clip == EVERYWHERE =>
            {
                // It travels over the page as far as that can scroll.
                let travel = trees.page().range - trees.page().offset;
                placed + Insets::new(-travel.x0, -travel.y0, travel.x1, travel.y1)
            }
            // Wherever it goes, no tile may have to change.
            Some(_) => group.painted.clip,
        }
    }
}

/// The position of the lowest layer from `floor` up.
fn lowest_layer(stack: &[Stacked], floor: usize) -> Option<usize> {
    let above = floor.max(stack.len().saturating_sub(MAX_SINKING))..stack.len();
    let mut positions = (floor..stack.len()).take(1).chain(above);
    positions.find(|&at| matches!(stack[at].entry, Entry::Layer(_)))
}

/// The position of the topmost entry that something with `bounds` cannot sink below.
fn floor_of(stack: &[Stacked], bounds: Rect) -> usize {
    let deepest = stack.len().saturating_sub(MAX_SINKING);
    (deepest..stack.len())
        .rfind(|&at| overlap(stack[at].reach, bounds).is_some())
        .unwrap_or(deepest)
}
