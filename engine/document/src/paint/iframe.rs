//! An iframe's document, painted into the picture of the one around it.
//!
//! DEVIATION: its groups get layers, but no nodes in the property trees. So the compositor thread
//! cannot scroll or animate them by itself, as Chromium's can.

use browserlab_raster::{Effect, Item};
use kurbo::Rect;

use super::border::shape_of;
use super::order::{Placed, Scope};
use super::painter::{Painter, effect_id, paint_in_css_pixels};
use super::property_trees::translation;
use crate::Document;
use crate::layout::tree::{BoxId, BoxTree};
use crate::layout::{EmbeddedPicture, ImageStore};

/// Paints what is `in_sight` of the viewport of `tree`.
pub(crate) fn paint_embedded(
    tree: &BoxTree,
    document: &Document,
    images: &dyn ImageStore,
    in_sight: Rect,
) -> EmbeddedPicture {
    let scroll = tree.scroll(BoxId::VIEWPORT);
    let scope = Scope { area: in_sight + scroll, slack: 0.0, threaded: None };
    let painted = paint_in_css_pixels(tree, document, images, scope);
    EmbeddedPicture { items: painted.items, background: painted.background, scroll }
}

impl Painter<'_> {
    pub(super) fn paint_iframe(&mut self, Placed { id, corner, in_sight }: Placed) {
        let this = &self.tree[id];
        let room = shape_of(this, this.border_box() + corner, self.ratio())
            .inset(this.layout.border + this.layout.padding);
        let (origin, seen) = (room.rect.origin().to_vec2(), in_sight.intersect(room.rect));
        let picture =
            (!seen.is_zero_area()).then(|| self.images.content_of(this.node, seen - origin));
        let Some(EmbeddedPicture { mut items, background, scroll }) = picture.flatten() else {
            return;
        };

        self.fill(room, background);
        if items.is_empty() {
            return;
        }
        let own_id = effect_id(this.node, u8::MAX);
        for item in &mut items {
            if let Item::Effect(effect) = item {
                (effect.id, effect.node) = (id_within(own_id, effect.id), None);
            }
        }
        let placement = Effect {
            id: own_id,
            label: self.tree.label(id, self.document),
            transform: translation(origin - scroll),
            opacity: 1.0,
            promotion: None,
            node: None,
            compositing: None,
        };
        self.items.extend([Item::Clip(room), Item::Effect(Box::new(placement))]);
        self.items.append(&mut items);
        self.items.extend([Item::End, Item::End]);
    }
}

/// Each document counts its nodes from 0, so the id of an inner group is mixed with its iframe's.
fn id_within(iframe: u64, inner: u64) -> u64 {
    /// 2⁶⁴ divided by the golden ratio, which spreads neighbouring numbers far apart.
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    (iframe.wrapping_mul(SPREAD) ^ inner).wrapping_mul(SPREAD)
}
