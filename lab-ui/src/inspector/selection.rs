//! What belongs together across the stages of the pipeline.

use browserlab_protocol::inspect::{Line, Pipeline};
use rustc_hash::FxHashSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pane {
    Dom,
    Boxes,
    Layers,
    Items,
}

impl Pane {
    pub(super) const ALL: [Self; 4] = [Self::Dom, Self::Boxes, Self::Layers, Self::Items];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Dom => "DOM",
            Self::Boxes => "Render tree",
            Self::Layers => "Layers",
            Self::Items => "Display list",
        }
    }

    pub(super) fn lines(self, pipeline: &Pipeline) -> &[Line] {
        match self {
            Self::Dom => &pipeline.dom,
            Self::Boxes => &pipeline.boxes,
            Self::Layers => &pipeline.layers,
            Self::Items => &pipeline.items,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Selection {
    Node(u32),
    Layer(usize),
    Item(usize),
}

impl Selection {
    pub(super) fn of(pane: Pane, index: usize, line: &Line) -> Option<Self> {
        match pane {
            Pane::Dom | Pane::Boxes => line.node.map(Self::Node),
            Pane::Layers => Some(Self::Layer(index)),
            Pane::Items => Some(Self::Item(index)),
        }
    }
}

/// The lines of each pane that go with a selection.
#[derive(Default)]
pub(super) struct Linked {
    /// In the order of [`Pane::ALL`], and each in the order of its pane.
    lines: [Vec<usize>; 4],
    /// Where the selection is on the page.
    pub(super) bounds: Vec<kurbo::Rect>,
}

impl Linked {
    pub(super) fn new(selection: Selection, pipeline: &Pipeline) -> Self {
        let mut nodes = match selection {
            Selection::Node(node) => with_own_text(node, &pipeline.dom),
            _ => FxHashSet::default(),
        };
        let items = indices(&pipeline.items, |index, item| match selection {
            Selection::Node(_) => item.node.is_some_and(|node| nodes.contains(&node)),
            Selection::Layer(layer) => item.layer == Some(layer),
            Selection::Item(chosen) => index == chosen,
        });
        let drawn = || items.iter().map(|&index| &pipeline.items[index]);
        nodes.extend(drawn().filter_map(|item| item.node));
        let in_layers = FxHashSet::from_iter(drawn().filter_map(|item| item.layer));
        let layers = indices(&pipeline.layers, |index, _| {
            selection == Selection::Layer(index) || in_layers.contains(&index)
        });
        let has_node = |_, line: &Line| line.node.is_some_and(|node| nodes.contains(&node));
        let own = match selection {
            Selection::Node(node) => pipeline.dom.iter().find(|line| line.node == Some(node)),
            Selection::Layer(layer) => pipeline.layers.get(layer),
            Selection::Item(_) => None,
        };
        let bounds = match own.and_then(|line| line.bounds) {
            Some(bounds) => vec![bounds],
            None => drawn().filter_map(|item| item.bounds).collect(),
        };
        let (dom, boxes) = (indices(&pipeline.dom, has_node), indices(&pipeline.boxes, has_node));
        Self { lines: [dom, boxes, layers, items], bounds }
    }

    pub(super) fn lines(&self, pane: Pane) -> &[usize] {
        &self.lines[pane as usize]
    }
}

fn indices(lines: &[Line], is_wanted: impl Fn(usize, &Line) -> bool) -> Vec<usize> {
    (0..lines.len()).filter(|&index| is_wanted(index, &lines[index])).collect()
}

/// A node, and the text that stands directly in it.
fn with_own_text(node: u32, dom: &[Line]) -> FxHashSet<u32> {
    let mut rest = dom.iter().skip_while(|line| line.node != Some(node));
    let inner = rest.next().map_or(0, |line| line.depth + 1);
    let texts = rest
        .take_while(|line| line.depth >= inner)
        .filter(|line| line.depth == inner && line.text.starts_with('"'));
    texts.filter_map(|line| line.node).chain([node]).collect()
}
