//! Decides which nodes share a layer, and notes why each layer exists.
//!
//! A promoted group gets a layer of its own. What is painted after it sinks to the lowest layer
//! that it can reach without passing something that it overlaps, or else starts a layer on top.

use browserlab_raster::Promotion;
use kurbo::{Insets, Rect};
use rustc_hash::FxHashMap;

use crate::rect::{join, overlap};
use crate::tree::Tree;

/// A node that has sunk past this many layers stops, so that sorting stays linear.
const MAX_SINKING: usize = 64;

#[derive(Default)]
pub(crate) struct Layers {
    /// Back to front.
    pub(crate) entries: Vec<Entry>,
    pub(crate) list: Vec<Layer>,
    namesakes: FxHashMap<[Option<u64>; 2], u32>,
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
    pub(crate) fn new(tree: &Tree, page: Rect) -> Self {
        let mut layers = Self::default();
        layers.entries = layers.sort(tree, tree.siblings(0..tree.nodes.len()), None).0;
        if let Some(root) = layers.list.first_mut() {
            root.bounds = page;
        }
        layers
    }

    /// The entries for the contents of `owner`, and their reach.
    fn sort(
        &mut self,
        tree: &Tree,
        nodes: impl Iterator<Item = usize>,
        owner: Option<usize>,
    ) -> (Vec<Entry>, Rect) {
        let id = |node: usize| Some(tree.group(node)?.effect.id);
        let mut stack: Vec<Stacked> = Vec::new();
        // The reach of all but a layer at the very bottom.
        let mut raised = Rect::ZERO;
        for node in nodes {
            if let Some(stacked) = self.promote(tree, node) {
                raised = join(raised, stacked.reach);
                stack.push(stacked);
                continue;
            }
            let bounds = tree.nodes[node].bounds;
            let floor = overlap(bounds, raised).map_or(0, |_| floor_of(&stack, bounds));
            let is_layer = |at: &usize| matches!(stack[*at].entry, Entry::Layer(_));
            let above = floor.max(stack.len().saturating_sub(MAX_SINKING))..stack.len();
            let position =
                (floor..stack.len()).take(1).chain(above).find(is_layer).unwrap_or_else(|| {
                    let below = stack.last().and_then(|top| match top.entry {
                        Entry::Canvas(node) | Entry::Group(node, _) => Some(node),
                        Entry::Layer(_) => None,
                    });
                    let bottom = owner.map_or(Reason::Root, Reason::Owned);
                    let is_clear = overlap(bounds, raised).is_none();
                    let reason =
                        stack.get(floor).filter(|_| !is_clear).map_or(bottom, |floor| floor.reason);
                    let ids = [owner.and_then(id), below.and_then(id)];
                    let key = (
                        ids,
                        *self.namesakes.entry(ids).and_modify(|count| *count += 1).or_default(),
                    );
                    stack.push(Stacked {
                        entry: Entry::Layer(self.list.len()),
                        reach: Rect::ZERO,
                        reason,
                    });
                    self.list.push(Layer { key, reason, nodes: Vec::new(), bounds: Rect::ZERO });
                    stack.len() - 1
                });
            if let Stacked { entry: Entry::Layer(layer), reach, .. } = &mut stack[position] {
                let layer = &mut self.list[*layer];
                layer.nodes.push(node);
                layer.bounds = join(layer.bounds, bounds);
                *reach = layer.bounds;
            }
            if position > 0 {
                raised = join(raised, bounds);
            }
        }
        let reach = stack.first().map_or(raised, |bottom| join(raised, bottom.reach));
        (stack.into_iter().map(|stacked| stacked.entry).collect(), reach)
    }

    /// The entry for a node that cannot be part of a layer, because it has layers itself.
    fn promote(&mut self, tree: &Tree, node: usize) -> Option<Stacked> {
        let group = tree.group(node).filter(|group| group.has_layer)?;
        let (entry, inside) = if group.effect.promotion == Some(Promotion::AcceleratedCanvas) {
            (Entry::Canvas(node), group.content)
        } else {
            let (entries, reach) = self.sort(tree, tree.children(node), Some(node));
            (Entry::Group(node, entries), reach)
        };
        let reach = match group.effect.promotion {
            Some(Promotion::Fixed { back, forth }) => {
                let travel = Insets::new(back.x, back.y, forth.x, forth.y);
                group.place(inside).map(|placed| placed + travel).unwrap_or_default()
            }
            None | Some(Promotion::AcceleratedCanvas | Promotion::OpacityAnimation) => {
                group.place(inside).unwrap_or_default()
            }
            // Wherever it goes, no tile may have to change.
            Some(_) => group.limit,
        };
        Some(Stacked { entry, reach, reason: Reason::Overlap(node) })
    }
}

/// The position of the topmost entry that something with `bounds` cannot sink below.
fn floor_of(stack: &[Stacked], bounds: Rect) -> usize {
    let deepest = stack.len().saturating_sub(MAX_SINKING);
    (deepest..stack.len())
        .rfind(|&at| overlap(stack[at].reach, bounds).is_some())
        .unwrap_or(deepest)
}
