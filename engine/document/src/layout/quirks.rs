//! Heights in a page without a doctype: <https://quirks.spec.whatwg.org/#css>

use super::compute::layout_input;
use super::tree::{BoxId, BoxTree, Kind, Part};
use crate::css::computed::keywords::{BoxSizing, Display};
use crate::css::computed::values::{Length, Sizing};

impl BoxTree {
    /// The root and the body fill the viewport.
    pub(super) fn quirky_min_height(&self, id: BoxId) -> Option<f32> {
        let (this, frame) = (&self[id], &self[id].style.frame);
        let fills = self.quirks
            && this.part == Part::Own
            && self.page_nodes.contains(&Some(this.node))
            && (&frame.size.height, &frame.min_size.height) == (&Sizing::Auto, &Sizing::Auto)
            && !(this.is_out_of_flow() || this.is_floated() || this.is_inline_level());
        let included =
            if frame.box_sizing == BoxSizing::Border { self.edges_down(id) } else { 0.0 };
        Some(self.room_down(fills.then_some(id)?)? + included)
    }

    /// A percentage height looks past the ancestors that have no height.
    pub(super) fn quirky_height_basis(&self, id: BoxId) -> Option<f32> {
        let is_relative =
            matches!(self[id].style.frame.size.height, Sizing::Length(Length::Fraction(_)));
        self.room_down(
            self[id].parent.filter(|_| self.quirks && is_relative && !self[id].is_out_of_flow())?,
        )
    }

    /// The content height of `id`, or of its nearest ancestor that has one.
    fn room_down(&self, id: BoxId) -> Option<f32> {
        let this = &self[id];
        let Some(parent) = this.parent else { return Some(self.viewport.height) };
        let is_plain = matches!(this.kind, Kind::Block | Kind::Lines(_)) || this.is_fragmented();
        if !is_plain || this.is_out_of_flow() || this.display() == Display::TableCell {
            return None;
        }
        if this.style.frame.size.height != Sizing::Auto && !this.is_fragmented() {
            let parent_size = taffy::Size { width: None, height: self.room_down(parent) };
            return this.wishes(&layout_input(0.0, parent_size)).size.height;
        }
        let is_page = this.is_principal() && self.page_nodes.contains(&Some(this.node));
        let around =
            if is_page { self.edges_down(id) + this.margin(0.0).vertical_axis_sum() } else { 0.0 };
        Some((self.room_down(parent)? - around).max(0.0))
    }

    fn edges_down(&self, id: BoxId) -> f32 {
        (self[id].padding(0.0) + self[id].border()).vertical_axis_sum()
    }

    /// Such heights reach through boxes that would otherwise keep their layout.
    pub(super) fn forget_layouts_below(&mut self, id: BoxId) {
        let mut pending = self[id].children.clone();
        while let Some(id) = pending.pop() {
            self[id].cache.clear();
            pending.extend(&self[id].children);
        }
    }
}
