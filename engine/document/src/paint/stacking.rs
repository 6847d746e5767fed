//! Which boxes are painted out of their turn, and which are worth a compositor layer.

use browserlab_raster::Promotion;

use crate::css::computed::keywords::{Isolation, Position};
use crate::layout::tree::{BoxId, BoxTree, Kind};

impl BoxTree {
    /// Its `z-index`, if it has one and that applies to it.
    pub(super) fn z_index(&self, id: BoxId) -> Option<i32> {
        let applies = self[id].position() != Position::Static || self.is_flex_or_grid_item(id);
        self[id].style.effects.z_index.filter(|_| applies)
    }

    pub(super) fn is_flex_or_grid_item(&self, id: BoxId) -> bool {
        self[id].parent.is_some_and(|parent| matches!(self[parent].kind, Kind::Flex | Kind::Grid))
    }

    /// Whether all that is inside it is painted together, with nothing from outside in between.
    pub(super) fn is_stacking_context(&self, id: BoxId) -> bool {
        let (this, effects) = (&self[id], &self[id].style.effects);
        let may_fade =
            effects.opacity < 1.0 || effects.animating.opacity || effects.will_change.opacity;
        let may_filter = effects.animating.filter || effects.will_change.filter;
        let is_isolated = may_fade
            || may_filter
            || this.style.compositing.has_effect()
            || this.is_transformed()
            || effects.isolation == Isolation::Isolate;
        this.parent.is_none_or(|parent| parent == BoxId::VIEWPORT)
            || matches!(this.position(), Position::Fixed | Position::Sticky)
            || (this.is_styled() && (is_isolated || self.z_index(id).is_some()))
    }

    /// Whether it is *stacked*: painted whole, before or after the normal flow around it.
    pub(super) fn is_stacked(&self, id: BoxId) -> bool {
        self[id].position() != Position::Static || self.is_stacking_context(id)
    }

    /// Why it wants a layer of its own, if it does.
    pub(super) fn promotion(&self, id: BoxId) -> Option<Promotion> {
        let (this, effects) = (&self[id], &self[id].style.effects);
        let (animating, will_change) = (effects.animating, effects.will_change);
        Some(match this.position() {
            _ if !this.is_styled() => return None,
            _ if animating.transform && this.is_transformed() => Promotion::TransformAnimation,
            Position::Fixed if self.is_fixed_to_viewport(id) => Promotion::Fixed,
            Position::Sticky => Promotion::Sticky,
            _ if animating.opacity => Promotion::OpacityAnimation,
            _ if animating.filter => Promotion::FilterAnimation,
            _ if this.is_transformed() && this.has_3d_transform() => Promotion::Transform3d,
            _ if will_change.transform || will_change.opacity || will_change.filter => {
                Promotion::WillChange
            }
            _ => return None,
        })
    }

    /// Whether it is moved, faded, filtered, clipped or blended as a whole, or may come to be.
    pub(super) fn has_effect(&self, id: BoxId) -> bool {
        let this = &self[id];
        let is_changed = this.style.effects.opacity < 1.0 || this.style.compositing.has_effect();
        this.is_styled() && (this.is_transformed() || is_changed || self.promotion(id).is_some())
    }
}
