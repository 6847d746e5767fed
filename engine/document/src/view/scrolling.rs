//! Scrolling the viewport and the boxes inside it. Offsets snap to device pixels, and jump at once.

use kurbo::{Rect, Vec2};

use super::View;
use crate::layout::tree::BoxId;
use crate::{Document, NodeId};

/// Where in its scroller `scrollIntoView` puts a box, along one axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScrollAlignment {
    /// At the top or left.
    Start,
    /// In the middle.
    Center,
    /// At the bottom or right.
    End,
    /// Wherever it is seen with the least scrolling.
    Nearest,
}

impl ScrollAlignment {
    /// How far to scroll, given how far the box's two edges are beyond those of the view.
    fn distance(self, start: f64, end: f64) -> f64 {
        match self {
            Self::Start => start,
            Self::Center => (start + end) / 2.0,
            Self::End => end,
            Self::Nearest if start * end <= 0.0 => 0.0,
            Self::Nearest => {
                if start.abs() < end.abs() {
                    start
                } else {
                    end
                }
            }
        }
    }
}

/// In all of these, [`NodeId::DOCUMENT`] stands for the viewport.
impl View {
    /// How far the page is scrolled.
    pub fn viewport_scroll(&self) -> Vec2 {
        self.tree.scroll(BoxId::VIEWPORT)
    }

    /// The element whose scroll position is the viewport's.
    pub fn scrolling_element(document: &Document) -> Option<NodeId> {
        let root = document.first_element(document.children(NodeId::DOCUMENT))?;
        if document.quirks { document.child_with_tag(root, "body") } else { Some(root) }
    }

    pub(super) fn scroller_of(&self, node: NodeId, document: &Document) -> Option<BoxId> {
        let is_root = Self::scrolling_element(document) == Some(node);
        self.tree.scroller_box(if is_root { NodeId::DOCUMENT } else { node })
    }

    /// How far `node` is scrolled.
    pub fn scroll_offset(&self, node: NodeId, document: &Document) -> Vec2 {
        self.scroller_of(node, document).map_or(Vec2::ZERO, |id| self.tree.scroll(id))
    }

    /// Scrolls `node` as near to `offset` as it goes. Returns what moved, if anything.
    pub fn scroll_to(&mut self, node: NodeId, offset: Vec2, document: &Document) -> Option<NodeId> {
        let id = self.scroller_of(node, document)?;
        self.scroll_by(id, offset - self.tree.scroll(id))
    }

    pub(super) fn scroll_by(&mut self, id: BoxId, distance: Vec2) -> Option<NodeId> {
        let (node, before) = (self.tree[id].node, self.tree.scroll(id));
        self.tree.scroll_offsets.insert(node, before + distance);
        let after = self.tree.scroll(id);
        self.tree.scroll_offsets.insert(node, after);
        (after != before).then(|| {
            self.note_scroll(node, after);
            node
        })
    }

    /// Scrolls the nearest box around `node` that the user can move that way, and returns it.
    /// That may be the viewport only `with_viewport`.
    pub fn scroll_from(
        &mut self,
        node: NodeId,
        distance: Vec2,
        with_viewport: bool,
    ) -> Option<NodeId> {
        let start = self.tree.nearest_box(node).unwrap_or(BoxId::VIEWPORT);
        let may_move =
            |&id: &BoxId| self.tree.scrolls(id) && (with_viewport || id != BoxId::VIEWPORT);
        let scrollers = Vec::from_iter(self.tree.containers(start).filter(may_move));
        scrollers.into_iter().find_map(|id| {
            let [across, down] = self.tree.is_user_scrollable(id).map(f64::from);
            self.scroll_by(id, Vec2::new(distance.x * across, distance.y * down))
        })
    }

    /// Scrolls each box around `element` to show it, or only that `part` from its corner. Returns
    /// those that moved.
    pub fn scroll_into_view(
        &mut self,
        element: NodeId,
        part: Option<Rect>,
        [across, down]: [ScrollAlignment; 2],
    ) -> Vec<NodeId> {
        let Some(start) = self.tree.nearest_box(element) else { return Vec::new() };
        let is_fixed = self.tree.containers(start).any(|id| self.tree.is_fixed_to_viewport(id));
        let moves_it = |&id: &BoxId| self.tree.scrolls(id) && !(is_fixed && id == BoxId::VIEWPORT);
        let scrollers = Vec::from_iter(self.tree.containers(start).skip(1).filter(moves_it));
        let scroll = |id: BoxId| {
            let (whole, port) = (self.bounding_rect(element)?, self.tree[id].padding_box());
            let target = part.map_or(whole, |part| part + whole.origin().to_vec2());
            let scroll = if id == BoxId::VIEWPORT { Vec2::ZERO } else { self.viewport_scroll() };
            let Rect { x0, y0, x1, y1 } = self.tree.to_page(id).bounds_of(port) - scroll;
            let x = across.distance(target.x0 - x0, target.x1 - x1);
            self.scroll_by(id, Vec2::new(x, down.distance(target.y0 - y0, target.y1 - y1)))
        };
        scrollers.into_iter().filter_map(scroll).collect()
    }
}
