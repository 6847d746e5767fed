//! The layers as text.

use browserlab_raster::{Composite, Promotion, dump_rect};

use crate::hardware::Tiles;
use crate::layer_tree::LayerTree;
use crate::layers::{Entry, Reason};
use crate::rect::EVERYWHERE;
use crate::surface::MAX_REACH_IN_TILES;
use crate::tiling::Tiling;
use crate::tree::{Group, Tree};

/// Two lines for each layer, back to front, and indented by the groups that it is in.
pub(crate) fn layers(layer_tree: &LayerTree, held: Option<&Tiles>) -> String {
    let LayerTree { tree, layers, groups, tilings, .. } = layer_tree;
    let mut text = String::new();
    let mut pending = Vec::from_iter(layers.entries.iter().rev().map(|entry| (entry, None, 0)));
    while let Some((entry, owner, depth)) = pending.pop() {
        let indent = "  ".repeat(depth);
        // Bounds are given in the space around the owner, where the reader can find them.
        let placed = |bounds| match owner.map(|owner: usize| &groups[&owner]) {
            Some(group) => dump_rect(group.place(bounds).unwrap_or_default()),
            None => dump_rect(bounds),
        };
        match entry {
            Entry::Layer(index) => {
                let layer = &layers.list[*index];
                let (name, why) = describe(tree, layer.reason);
                let tiles = count_tiles(tree, &tilings[*index]);
                let held = held.map(|held| held.describe(layer.key)).unwrap_or_default();
                text += &format!("{indent}layer {index} {name} {}: {why}\n", placed(layer.bounds));
                text += &format!("{indent}  {tiles}{held}\n");
            }
            Entry::Canvas(node) => {
                let ((name, why), bounds) =
                    (describe(tree, Reason::Owned(*node)), tree.nodes[*node].bounds);
                text += &format!("{indent}texture {name} {}: {why}\n", placed(bounds));
            }
            Entry::Group(node, entries) => {
                if !matches!(entries.first(), Some(Entry::Layer(_))) {
                    let (name, why) = describe(tree, Reason::Owned(*node));
                    let bounds = groups[node].bounds();
                    text += &format!("{indent}  group {name} {}: {why}\n", placed(bounds));
                }
                pending.extend(entries.iter().rev().map(|entry| (entry, Some(*node), depth + 1)));
            }
        }
    }
    text
}

/// A layer's name, and why it exists.
pub(crate) fn describe(tree: &Tree, reason: Reason) -> (&str, String) {
    let group = match reason {
        Reason::Root => None,
        Reason::Owned(node) | Reason::Overlap(node) => tree.group(node),
    };
    let Some(group) = group else { return ("#document", "root".to_owned()) };
    let (label, promotion) = (&group.effect.label, group.effect.promotion);
    match (reason, promotion) {
        (Reason::Owned(_), _) => (label, why_owned(group)),
        (_, None) if group.surface.is_some() => ("(anonymous)", format!("overlap with {label}")),
        (_, None) => ("(anonymous)", format!("overlap with the layers in {label}")),
        (
            _,
            Some(
                Promotion::AcceleratedCanvas
                | Promotion::OpacityAnimation
                | Promotion::FilterAnimation
                | Promotion::Scroll,
            ),
        ) => ("(anonymous)", format!("overlap with {label}")),
        _ => ("(anonymous)", format!("overlap with where {label} may move")),
    }
}

/// Why `group` is drawn as the frame is put together, and why it has a render surface then.
fn why_owned(group: &Group) -> String {
    let Some(surface) = &group.surface else {
        let around = || "opacity or perspective around another layer".to_owned();
        return group.effect.promotion.map_or_else(around, |why| why.to_string());
    };
    let why = match group.effect.promotion {
        Some(why) => why.to_string(),
        None if surface.backdrop.is_some() => "reads what is behind it".to_owned(),
        None if group.total_reach > MAX_REACH_IN_TILES => "a filter that reaches far".to_owned(),
        None if group.has_layer => "around another layer".to_owned(),
        None => "blends with another layer".to_owned(),
    };
    let uses = [
        (surface.backdrop.is_some(), "backdrop filter"),
        (!surface.filters.is_empty(), "filter"),
        (surface.has_mask || surface.operator.is_unbounded(), "mask"),
        (
            surface.operator != Composite::SourceOver && !surface.operator.is_unbounded(),
            "blend mode",
        ),
    ];
    let uses = Vec::from_iter(uses.iter().filter(|(has, _)| *has).map(|(_, name)| *name));
    let uses = if uses.is_empty() { "isolation".to_owned() } else { uses.join(" and ") };
    format!("{why}; a render surface for its {uses}")
}

fn count_tiles(tree: &Tree, Tiling { grid, view }: &Tiling) -> String {
    let (near, visible) = (grid.cells_in(EVERYWHERE).count(), grid.cells_in(view.visible).count());
    let solid = grid.cells_in(EVERYWHERE).filter(|(_, cell)| cell.color(tree).is_some()).count();
    format!("tiles: {near} near the viewport, {visible} visible, {solid} of one colour")
}
