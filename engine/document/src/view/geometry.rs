//! What script can ask about an element's box: <https://drafts.csswg.org/cssom-view/>

use kurbo::{Insets, Rect, Size};

use super::View;
use crate::css::computed::keywords::Position;
use crate::layout::tree::{BoxId, Edges, Kind};
use crate::{Document, NodeId, UsedBox};

/// The `offset*`, `client*` and `scroll*` lengths of an element, before rounding.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BoxMetrics {
    /// The element that `offset` is measured from.
    pub offset_parent: Option<NodeId>,
    /// Its border box.
    pub offset: Rect,
    /// Its padding box, from its own corner.
    pub client: Rect,
    /// The size of its content, seen or not.
    pub scroll: Size,
}

fn insets(edges: Edges) -> Insets {
    Insets::new(edges.left.into(), edges.top.into(), edges.right.into(), edges.bottom.into())
}

/// The rectangle around those of `rects` that have an area, or else the first.
pub fn rect_around(rects: &[Rect]) -> Option<Rect> {
    let filled = rects.iter().copied().filter(|rect| !rect.is_zero_area());
    filled.reduce(|a, b| a.union(b)).or(rects.first().copied())
}

impl View {
    /// The rectangles of `element` in the viewport: one, or one for each line that it is on.
    pub fn client_rects(&self, element: NodeId) -> Vec<Rect> {
        let (tree, scroll) = (&self.tree, self.viewport_scroll());
        let has_box = !tree.boxes_of(element).is_empty();
        let mut rects = Vec::from_iter((!has_box).then(|| self.svg_client_rect(element)).flatten());
        for &id in tree.boxes_of(element) {
            let (this, to_page) = (&tree[id], tree.to_page(id));
            let own = (!this.is_fragmented()).then(|| this.border_box());
            let own = this.fragments.iter().map(|fragment| fragment.rect).chain(own);
            rects.extend(own.map(|rect| to_page.bounds_of(rect) - scroll));
            // The block that cuts an inline element counts as a part of it.
            if let (Kind::Inline { has_end: false, .. }, Some(block)) =
                (&this.kind, tree.block_after(id))
            {
                let (rect, around) = (
                    tree[block].border_box(),
                    tree[tree[block].parent.unwrap_or(block)].content_box(),
                );
                let rect = Rect {
                    x0: around.x0 - tree[block].location().x,
                    x1: around.x1 - tree[block].location().x,
                    ..rect
                };
                rects.push(tree.to_page(block).bounds_of(rect) - scroll);
            }
        }
        rects
    }

    /// The rectangle around those, unless `element` has no box.
    pub fn bounding_rect(&self, element: NodeId) -> Option<Rect> {
        rect_around(&self.client_rects(element))
    }

    /// The lengths of the box of `element`, if it has one.
    pub fn used_box(&self, element: NodeId) -> Option<UsedBox> {
        let (tree, &id) = (&self.tree, self.tree.boxes_of(element).first()?);
        let (this, layout) = (&tree[id], &tree[id].layout);
        let container = tree.container(id).filter(|_| this.is_out_of_flow());
        let outer = this.border_box() + this.location() + insets(layout.margin);
        Some(UsedBox {
            size: this.border_box().size(),
            margin: insets(layout.margin),
            border: insets(layout.border),
            padding: insets(layout.padding),
            inset: container.map(|container| tree[container].padding_box() - outer),
            is_inline: this.is_fragmented(),
        })
    }

    /// All zero if `element` has no box.
    pub fn metrics(&self, element: NodeId, document: &Document) -> BoxMetrics {
        let (tree, boxes) = (&self.tree, self.tree.boxes_of(element));
        let Some(&id) = boxes.first() else { return BoxMetrics::default() };
        let tag = |id: BoxId| document.html_tag(tree[id].node).unwrap_or_default();
        let is_offset_parent = |&ancestor: &BoxId| {
            let node = tree[ancestor].node;
            // A shadow tree does not give its elements away to those outside it.
            tree[ancestor].is_styled()
                && document.retarget(node, element) == node
                && (tree[ancestor].position() != Position::Static
                    || tree[ancestor].contains_fixed()
                    || tag(ancestor) == "body"
                    || (tree[id].position() == Position::Static
                        && matches!(tag(ancestor), "td" | "th" | "table")))
        };
        let parent = tree
            .lineage(id)
            .skip(1)
            .find(is_offset_parent)
            .filter(|_| !tree.is_fixed_to_viewport(id));
        let place = |id: BoxId| {
            tree.resting_place(id)
                + tree
                    .containers(id)
                    .filter(|&id| tree[id].position() == Position::Sticky)
                    .map(|id| tree.drift(id))
                    .sum::<kurbo::Vec2>()
        };
        let from = parent
            .filter(|&parent| tag(parent) != "body" || tree[parent].position() != Position::Static);
        let from = from.map(|from| (place(from) - insets(tree[from].layout.border)).origin());
        let whole = boxes
            .iter()
            .map(|&id| place(id))
            .filter(|rect| !rect.is_zero_area())
            .reduce(|a, b| a.union(b));
        let first = tree[id]
            .fragments
            .first()
            .map(|first| first.rect.origin() - tree[id].border_box().origin());
        let corner =
            place(id).origin() + first.unwrap_or_default() - from.unwrap_or_default().to_vec2();
        let corner = if tag(id) == "body" && tree[id].position() == Position::Static {
            Default::default()
        } else {
            corner
        };

        let port = self.scroller_of(element, document).unwrap_or(id);
        let (client, scroll) = match tree[port].padding_box() {
            _ if tree[port].is_fragmented() => Default::default(),
            client => (client, client.size() + tree.scroll_range(port).size()),
        };
        let offset = Rect::from_origin_size(corner, whole.unwrap_or(place(id)).size());
        BoxMetrics { offset_parent: parent.map(|parent| tree[parent].node), offset, client, scroll }
    }
}
