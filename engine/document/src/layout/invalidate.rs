//! Layout invalidation: bringing the render tree up to date with the least work.
//!
//! A change costs one of three things:
//!
//! | Change | Work |
//! |---|---|
//! | A colour or a transform | The boxes get the new style, and only paint runs again |
//! | A size or a margin | The box and its ancestors also lose their cached layout |
//! | Content, or the kind of box | The nearest box that is not inline also gets new children |

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::build::Builder;
use super::tree::{BoxId, Part};
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::Display;
use crate::css::computed::values::ContentItem;
use crate::style::{Damage, ElementStyle};
use crate::{Element, NodeId};

const PARTS: [Part; 5] = [Part::Own, Part::Before, Part::After, Part::Marker, Part::Placeholder];

/// The elements whose content needs new boxes.
type Stale = FxHashSet<NodeId>;

impl Builder<'_> {
    /// Makes every box anew.
    pub(crate) fn rebuild(&mut self) {
        self.tree.generated.clear();
        self.tree.svg.clear();
        self.rebuild_children(BoxId::VIEWPORT);
    }

    pub(crate) fn repair(&mut self, damage: &Damage) {
        self.forget_inserted(&damage.inserted);
        let mut stale = self.elements_with_new_children(damage);
        self.apply_new_styles(&damage.restyled, &mut stale);
        for &node in damage.attributes.iter().chain(&damage.states) {
            self.check_attributes_and_state(node, damage.attributes.contains(&node), &mut stale);
        }
        self.rebuild_containers(stale);
    }

    /// What is on record for an inserted node is from its last place, or from a freed node that had
    /// the same id, and must not be reused.
    fn forget_inserted(&mut self, inserted: &FxHashSet<NodeId>) {
        if self.tree.generated.is_empty() {
            return;
        }
        let document = self.document;
        for &root in inserted {
            if document.parent_or_host(root).is_some_and(|parent| inserted.contains(&parent)) {
                continue;
            }
            for node in document.shadow_including_subtree(root) {
                self.tree.generated.remove(&node);
                self.tree.scroll_offsets.remove(&node);
            }
        }
    }

    fn elements_with_new_children(&self, damage: &Damage) -> Stale {
        let element_for = |&node| self.document.host(node).unwrap_or(node);
        let mut stale = Stale::from_iter(damage.children.iter().map(element_for));
        let changed = damage.inserted.iter().chain(&damage.text);
        stale.extend(changed.filter_map(|&node| self.document.flat_parent(node)));
        stale
    }

    fn apply_new_styles(&mut self, restyled: &FxHashSet<NodeId>, stale: &mut Stale) {
        for &node in restyled {
            match self.styles.get(node) {
                Some(new) if self.can_keep_boxes(node, new) => self.update_styles(node, new),
                _ => self.regenerate(node, stale),
            }
        }
    }

    /// Arranges for `node` to get new boxes when its parent's content is generated again.
    fn regenerate(&mut self, node: NodeId, stale: &mut Stale) {
        self.tree.generated.remove(&node);
        stale.extend(self.document.flat_parent(node));
    }

    fn can_keep_boxes(&self, node: NodeId, new: &ElementStyle) -> bool {
        let Some(generated) = self.tree.generated.get(&node) else { return false };
        let old = &generated.style;
        let keeps_box = |part: Part| match (part.of(old), part.of(new)) {
            (Some(old), Some(new)) => is_same_kind_of_box(old, new),
            (old, new) => old.is_none() && new.is_none(),
        };
        // The anonymous box inside a fieldset has a copy of these properties.
        let is_fieldset = self.document.html_tag(node) == Some("fieldset");
        PARTS.into_iter().all(keeps_box) && (!is_fieldset || old.own.flex_grid == new.own.flex_grid)
    }

    fn update_styles(&mut self, node: NodeId, new: &ElementStyle) {
        let Some(generated) = self.tree.generated.get_mut(&node) else { return };
        generated.style = new.clone();
        let boxes = generated.boxes.clone();
        self.request_images(new);
        for id in boxes {
            self.update_styles_below(id, node, new);
        }
    }

    /// Updates `id`, and the text and pseudo-elements of the same element below it.
    fn update_styles_below(&mut self, id: BoxId, node: NodeId, style: &ElementStyle) {
        let this = &self.tree[id];
        if this.node != node {
            return;
        }
        if let Some(new) = this.part.of(style)
            && !Rc::ptr_eq(new, &this.style)
        {
            self.set_style(id, new);
        }
        for index in 0..self.tree[id].children.len() {
            self.update_styles_below(self.tree[id].children[index], node, style);
        }
    }

    fn set_style(&mut self, id: BoxId, new: &Rc<ComputedStyle>) {
        let this = &mut self.tree[id];
        let contained_fixed = this.contains_fixed();
        let old = std::mem::replace(&mut this.style, new.clone());
        let has_new_geometry = old.geometry != new.geometry || old.flex_grid != new.flex_grid;
        // Any transform or filter makes a box the containing block of its positioned descendants.
        let changes_containing_block = contained_fixed != this.contains_fixed();
        if this.is_styled() && (has_new_geometry || changes_containing_block) {
            self.tree.needs_layout(id);
        }
        if self.tree.quirks && has_new_geometry {
            self.tree.forget_layouts_below(id);
        }
        self.tree.has_new_look |= !new.only_follows_curves_of(&old);
        self.tree.needs_bounds(id);
        self.tree.note_svg_references(id);
    }

    /// Most attributes act only through style. These few are read when boxes are generated.
    fn check_attributes_and_state(
        &mut self,
        node: NodeId,
        has_new_attributes: bool,
        stale: &mut Stale,
    ) {
        let has_new_content = match self.document.element(node).map_or("", Element::local_name) {
            "li" | "td" | "th" | "col" | "colgroup" if has_new_attributes => {
                if self.may_have_new_numbers(node) {
                    self.regenerate(node, stale);
                }
                false
            }
            "ol" | "details" => has_new_attributes,
            "option" => true,
            _ => self.is_replaced_element(node),
        };
        if has_new_content || (has_new_attributes && self.uses_attr_in_content(node)) {
            stale.insert(node);
        }
    }

    /// Whether a list item's number or a cell's span may be different.
    fn may_have_new_numbers(&self, node: NodeId) -> bool {
        let has_new_span = |&id: &BoxId| self.tree[id].span != self.span(node);
        let is_numbered = |&id: &BoxId| self.tree[id].ordinal != 0;
        let has_value = self.document.attribute(node, "value").is_some();
        has_value || self.tree.boxes_of(node).iter().any(|id| has_new_span(id) || is_numbered(id))
    }

    /// Whether it is an image or a control, whose attributes and state are its content.
    fn is_replaced_element(&self, node: NodeId) -> bool {
        self.is_atomic(node) && !matches!(self.document.html_tag(node), Some("button" | "fieldset"))
    }

    fn uses_attr_in_content(&self, node: NodeId) -> bool {
        let Some(style) = self.styles.get(node) else { return false };
        let pseudo_styles = [&style.before, &style.after].into_iter().flatten();
        let mut items =
            pseudo_styles.filter_map(|style| style.geometry.content.as_deref()).flatten();
        items.any(|item| matches!(item, ContentItem::Attribute(_)))
    }

    fn rebuild_containers(&mut self, stale: Stale) {
        let containers: FxHashSet<BoxId> =
            stale.into_iter().filter_map(|node| self.container_to_rebuild(node)).collect();
        // The innermost go first, so that each is still in the tree when its turn comes.
        let mut containers = Vec::from_iter(containers);
        let depth = |id: BoxId| self.document.flat_lineage(self.tree[id].node).count();
        containers.sort_by_cached_key(|&id| (Reverse(depth(id)), id.0));
        for id in containers {
            self.rebuild_children(id);
        }
    }

    /// The box that needs new children when the content of `node` changes, unless that is not shown.
    fn container_to_rebuild(&self, node: NodeId) -> Option<BoxId> {
        for node in self.document.flat_lineage(node) {
            if node == NodeId::DOCUMENT {
                return Some(BoxId::VIEWPORT);
            }
            let is_hidden = self
                .styles
                .get(node)
                .is_none_or(|style| style.own.geometry.display == Display::None);
            // Even a hidden option counts towards the width of its `<select>`.
            if is_hidden && !matches!(self.document.html_tag(node), Some("option" | "optgroup")) {
                return None;
            }
            if let [id] = *self.tree.boxes_of(node)
                && self.is_reusable(id)
            {
                return self.document.is_connected(node).then_some(id);
            }
        }
        None
    }
}

/// Whether boxes made for `old`, and text shaped for it, can serve `new`. It must compare every
/// property that is read when boxes are generated.
fn is_same_kind_of_box(old: &ComputedStyle, new: &ComputedStyle) -> bool {
    let is_faded =
        |style: &ComputedStyle| style.effects.opacity < 1.0 || style.compositing.has_effect();
    (Rc::ptr_eq(&old.text, &new.text) || old.text == new.text)
        && old.geometry.display == new.geometry.display
        && old.geometry.was_inline == new.geometry.was_inline
        && old.geometry.position == new.geometry.position
        && old.geometry.float == new.geometry.float
        && old.geometry.overflow == new.geometry.overflow
        && old.geometry.text_overflow == new.geometry.text_overflow
        && old.geometry.content == new.geometry.content
        && old.flex_grid.order == new.flex_grid.order
        && old.box_paint.appearance == new.box_paint.appearance
        && (old.geometry.display != Display::Inline || is_faded(old) == is_faded(new))
}
