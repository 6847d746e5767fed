//! How far each box reaches beyond itself: <https://drafts.csswg.org/css-overflow/#overflow-concepts>
//!
//! Its ink lets paint skip a subtree that is out of sight. Its content decides how far it scrolls.

use kurbo::{Insets, Rect};

use super::tree::{BoxId, BoxTree, Kind, LayoutBox};
use crate::css::computed::keywords::{BorderStyle, Direction, Overflow, Position};
use crate::css::computed::values::Shadow;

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
        let this = &self[id];
        let in_flow = this.children.iter().filter(|&&child| !self[child].is_out_of_flow());
        let (mut ink, mut content) = (this.border_box(), this.padding_box());
        for &child in in_flow.chain(&this.contained) {
            if id == BoxId::VIEWPORT && self[child].position() == Position::Fixed {
                continue;
            }
            ink = ink.union(self.in_anchor(child, self[child].ink));
            let reach = self.in_anchor(child, self.reach(child));
            if (reach.width() > 0.0 || reach.height() > 0.0) && self.is_within_reach(id, reach) {
                content = content.union(reach);
            }
            if self.is_scroll_container(id) && !self[child].is_out_of_flow() {
                content = content.union(self[child].padded_margin_box(this));
            }
        }
        let ink = self.clip(id, ink).union(this.own_ink());
        let roams = this.children.iter().map(|&child| &self[child]).any(|child| {
            child.roams
                || child.position() == Position::Sticky
                || child.style.effects.animating.transform
        });
        (self[id].ink, self[id].content, self[id].roams) = (ink, content, roams);
    }

    /// A box cannot scroll to what is wholly before its start.
    fn is_within_reach(&self, id: BoxId, rect: Rect) -> bool {
        let (port, is_ltr) =
            (self[id].padding_box(), self[id].style.text.direction == Direction::Ltr);
        !self.scrolls(id)
            || (rect.y1 >= port.y0 && if is_ltr { rect.x1 >= port.x0 } else { rect.x0 <= port.x1 })
    }

    /// What a box adds to the content of its anchor.
    fn reach(&self, id: BoxId) -> Rect {
        self.clip(id, self[id].content).union(self[id].border_box())
    }

    fn in_anchor(&self, id: BoxId, rect: Rect) -> Rect {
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
        if matches!(this.kind, Kind::Replaced(..)) {
            return Some(this.padding_box());
        }
        let slack = |clips: bool| if clips { 0.0 } else { FAR };
        (clips.x || clips.y).then(|| this.padding_box().inflate(slack(clips.x), slack(clips.y)))
    }
}

impl LayoutBox {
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
            Rect { x1: self.content.x1, ..self.border_box() }
        } else {
            self.border_box()
        };
        own + self.location() + Insets::new(0.0, 0.0, right, room.bottom)
    }

    /// Its border box with its shadows and outline, or its text with the glyphs' overhang.
    fn own_ink(&self) -> Rect {
        let (look, bounds) = (&self.style.look, self.border_box());
        let (shadows, overhang): (&[Shadow], f32) = match self.kind {
            Kind::Text(_) => (&self.style.ink.text_shadow, self.style.text.font_size),
            _ if look.outline_style == BorderStyle::None => (&look.box_shadow, 0.0),
            _ => (&look.box_shadow, (look.outline_width + look.outline_offset).max(0.0) + 2.0),
        };
        let reach =
            |s: &Shadow| s.offset.x.abs().max(s.offset.y.abs()) + s.spread.max(0.0) + 1.5 * s.blur;
        let border = self
            .collapsed_borders
            .as_ref()
            .map_or(0.0, |_| self.border().sum_axes().width + self.border().sum_axes().height);
        let margin = f64::from(overhang + border + shadows.iter().map(reach).fold(0.0, f32::max));
        bounds.inflate(margin, margin)
    }
}
