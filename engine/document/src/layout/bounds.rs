//! Overflow: how far each box reaches beyond itself.
//! <https://drafts.csswg.org/css-overflow/#overflow-concepts>
//!
//! Its *ink overflow* holds all that it draws, and lets paint skip a subtree that is out of sight. Its
//! *scrollable overflow* holds its content, without shadows or outlines, and decides how far it scrolls.

use browserlab_raster::Filter;
use kurbo::{Insets, Rect};

use super::tree::{BoxId, BoxTree, Kind, LayoutBox};
use crate::css::computed::keywords::{BorderStyle, Direction, Overflow, Position};
use crate::css::computed::values::Shadow;

/// A blur has faded to nothing at three standard deviations, and its radius is two of them.
const BLUR_REACH: f32 = 1.5;
/// Room for what an outline draws beyond its width, such as its antialiased edge.
const OUTLINE_SLACK: f32 = 2.0;

impl BoxTree {
    pub(super) fn needs_bounds(&mut self, id: BoxId) {
        let mut next = Some(id);
        while let Some(id) = next {
            self[id].has_stale_bounds = true;
            next = self[id].parent;
        }
    }

    /// Whether any box has been restyled or laid out since the bounds were last updated.
    pub(crate) fn has_changed(&self) -> bool {
        self[BoxId::VIEWPORT].has_stale_bounds
    }

    pub(crate) fn update_bounds(&mut self, id: BoxId) {
        if !std::mem::take(&mut self[id].has_stale_bounds) {
            return;
        }
        for index in 0..self[id].children.len() {
            self.update_bounds(self[id].children[index]);
        }
        self[id].ink_overflow = self.find_ink_overflow(id);
        self[id].scrollable_overflow = self.find_scrollable_overflow(id);
        self[id].has_sticky_or_animated_descendants =
            self[id].children.iter().any(|&child| self[child].may_move_without_layout());
    }

    /// The boxes that `id` scrolls and clips: its children in the flow, and the out-of-flow boxes whose
    /// containing block it is. A box that is fixed to the viewport adds nothing to the page.
    fn overflow_contributors(&self, id: BoxId) -> impl Iterator<Item = BoxId> {
        let in_flow = self[id].children.iter().filter(|&&child| !self[child].is_out_of_flow());
        let all = in_flow.chain(&self[id].out_of_flow_children).copied();
        all.filter(move |&child| id != BoxId::VIEWPORT || self[child].position() != Position::Fixed)
    }

    /// <https://drafts.csswg.org/css-overflow/#ink>
    fn find_ink_overflow(&self, id: BoxId) -> Rect {
        let mut ink = self[id].border_box();
        if self[id].is_svg()
            && let Some(content) = self.svg.root(self[id].node).and_then(|root| root.placed_ink())
        {
            ink = ink.union(content + self[id].content_box().origin().to_vec2());
        }
        for child in self.overflow_contributors(id) {
            ink = ink.union(self.in_container(child, self[child].ink_overflow));
        }
        let ink = self.clip(id, ink).union(self[id].own_ink());
        if self[id].style.compositing.filter.is_empty() {
            return ink;
        }
        ink + Filter::reach(&self[id].filters())
    }

    /// <https://drafts.csswg.org/css-overflow/#scrollable>
    fn find_scrollable_overflow(&self, id: BoxId) -> Rect {
        let mut area = self[id].padding_box();
        for child in self.overflow_contributors(id) {
            let reach = self.in_container(child, self.reach(child));
            if (reach.width() > 0.0 || reach.height() > 0.0) && self.is_within_reach(id, reach) {
                area = area.union(reach);
            }
            if self.is_scroll_container(id) && !self[child].is_out_of_flow() {
                area = area.union(self[child].padded_margin_box(&self[id]));
            }
        }
        area
    }

    /// A box cannot scroll to what is wholly before its start.
    fn is_within_reach(&self, id: BoxId, rect: Rect) -> bool {
        if !self.scrolls(id) {
            return true;
        }
        let scrollport = self[id].padding_box();
        let is_past_start = match self[id].style.text.direction {
            Direction::Ltr => rect.x1 >= scrollport.x0,
            Direction::Rtl => rect.x0 <= scrollport.x1,
        };
        is_past_start && rect.y1 >= scrollport.y0
    }

    /// What a box adds to the scrollable overflow of its container.
    fn reach(&self, id: BoxId) -> Rect {
        self.clip(id, self[id].scrollable_overflow).union(self[id].border_box())
    }

    fn in_container(&self, id: BoxId, rect: Rect) -> Rect {
        let rect =
            if self[id].is_transformed() { self.transform(id).bounds_of(rect) } else { rect };
        rect + self[id].location()
    }

    fn clip(&self, id: BoxId, rect: Rect) -> Rect {
        self.overflow_clip(id).map_or(rect, |clip| clip.intersect(rect))
    }

    /// The area outside which its content is not seen, if there is one.
    pub(crate) fn overflow_clip(&self, id: BoxId) -> Option<Rect> {
        const FAR: f64 = 1e9;
        let (this, clips) = (&self[id], self.overflow(id).map(|axis| axis != Overflow::Visible));
        if matches!(this.kind, Kind::Replaced(..)) && !this.is_svg() {
            return Some(this.padding_box());
        }
        let slack = |clips: bool| if clips { 0.0 } else { FAR };
        (clips.x || clips.y).then(|| this.padding_box().inflate(slack(clips.x), slack(clips.y)))
    }
}

impl LayoutBox {
    fn may_move_without_layout(&self) -> bool {
        self.has_sticky_or_animated_descendants
            || self.position() == Position::Sticky
            || self.style.effects.animating.transform
    }

    /// A scroller leaves room for this box's margin and its own padding at the far end.
    fn padded_margin_box(&self, scroller: &Self) -> Rect {
        let room =
            (self.layout.margin + scroller.layout.padding).map(|side| f64::from(side.max(0.0)));
        let right = if matches!(scroller.kind, Kind::Block) {
            scroller.layout.padding.right.into()
        } else {
            room.right
        };
        let own = if matches!(self.kind, Kind::Lines(_)) {
            Rect { x1: self.scrollable_overflow.x1, ..self.border_box() }
        } else {
            self.border_box()
        };
        own + self.location() + Insets::new(0.0, 0.0, right, room.bottom)
    }

    /// Its border box with its shadows and outline, or its text with the glyphs' overhang.
    fn own_ink(&self) -> Rect {
        let (box_paint, bounds) = (&self.style.box_paint, self.border_box());
        let (shadows, overhang): (&[Shadow], f32) = match self.kind {
            Kind::Text(_) => (&self.style.foreground.text_shadow, self.style.text.font_size),
            _ if box_paint.outline_style == BorderStyle::None => (&box_paint.box_shadow, 0.0),
            _ => (
                &box_paint.box_shadow,
                (box_paint.outline_width + box_paint.outline_offset).max(0.0) + OUTLINE_SLACK,
            ),
        };
        let reach = |s: &Shadow| {
            s.offset.x.abs().max(s.offset.y.abs()) + s.spread.max(0.0) + BLUR_REACH * s.blur
        };
        let border = self
            .collapsed_borders
            .as_ref()
            .map_or(0.0, |_| self.border().sum_axes().width + self.border().sum_axes().height);
        let margin = f64::from(overhang + border + shadows.iter().map(reach).fold(0.0, f32::max));
        bounds.inflate(margin, margin)
    }
}
