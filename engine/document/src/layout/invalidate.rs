//! Bringing the render tree up to date with the least work.
//!
//! A change costs one of three things. New colours or a new transform are only handed to the boxes.
//! New sizes also make a box and its ancestors forget their layout. New content, or a new kind of
//! box, refills the nearest box that is not inline.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::build::Builder;
use super::tree::{BoxId, Part};
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::{Display, Overflow};
use crate::css::computed::values::ContentItem;
use crate::style::{Damage, ElementStyle};
use crate::{Element, NodeId};

const PARTS: [Part; 5] = [Part::Own, Part::Before, Part::After, Part::Marker, Part::Placeholder];

impl Builder<'_> {
    /// Makes every box anew.
    pub(crate) fn rebuild(&mut self) {
        self.tree.generated.clear();
        self.refill(BoxId::VIEWPORT);
    }

    pub(crate) fn repair(&mut self, damage: &Damage) {
        let document = self.document;
        // The elements whose content has to be generated again.
        let mut stale = damage.children.clone();
        let has_no_boxes = self.tree.generated.is_empty();
        for &root in damage.inserted.iter().filter(|_| !has_no_boxes) {
            let is_covered = document.parent(root).is_some_and(|p| damage.inserted.contains(&p));
            for node in document.subtree(root).take_while(|_| !is_covered) {
                self.tree.generated.remove(&node);
                self.tree.scroll_offsets.remove(&node);
            }
        }
        stale
            .extend(damage.inserted.iter().chain(&damage.text).filter_map(|&n| document.parent(n)));
        for &node in &damage.restyled {
            if !self.restyle(node) {
                self.tree.generated.remove(&node);
                stale.extend(document.parent(node));
            }
        }
        for &node in damage.attributes.iter().chain(&damage.states) {
            match document.element(node).map_or("", Element::local_name) {
                "li" | "td" | "th" | "col" | "colgroup" if damage.attributes.contains(&node) => {
                    if self.has_new_numbers(node) {
                        self.tree.generated.remove(&node);
                        stale.extend(document.parent(node));
                    }
                }
                "ol" | "details" if damage.attributes.contains(&node) => stale.extend([node]),
                "option" => stale.extend([node]),
                _ => stale.extend(self.has_new_content(node).then_some(node)),
            }
            if damage.attributes.contains(&node) && self.shows_attributes(node) {
                stale.insert(node);
            }
        }
        self.refill_all(stale);
    }

    fn refill_all(&mut self, stale: FxHashSet<NodeId>) {
        let containers =
            FxHashSet::from_iter(stale.into_iter().filter_map(|n| self.container_of(n)));
        // The innermost go first, so that each is still in the tree when its turn comes.
        let mut containers = Vec::from_iter(containers);
        let depth = |id: BoxId| self.document.lineage(self.tree[id].node).count();
        containers.sort_by_cached_key(|&id| (std::cmp::Reverse(depth(id)), id.0));
        for id in containers {
            self.refill(id);
        }
    }

    /// The box to refill when the content of `node` changes, unless that content is not shown.
    fn container_of(&self, node: NodeId) -> Option<BoxId> {
        let is_hidden =
            |node| self.styles.get(node).is_none_or(|s| s.own.frame.display == Display::None);
        for node in self.document.lineage(node) {
            match *self.tree.boxes_of(node) {
                _ if node == NodeId::DOCUMENT => return Some(BoxId::VIEWPORT),
                _ if is_hidden(node) && !self.is_in_select(node) => return None,
                [id] if self.is_kept(id) => return self.document.is_connected(node).then_some(id),
                _ => {}
            }
        }
        None
    }

    fn is_in_select(&self, node: NodeId) -> bool {
        matches!(self.document.html_tag(node), Some("option" | "optgroup"))
    }

    /// Hands the new style of `node` to its boxes. Returns false if it needs other boxes.
    fn restyle(&mut self, node: NodeId) -> bool {
        let (Some(old), Some(new)) = (self.tree.generated.get(&node), self.styles.get(node)) else {
            return false;
        };
        let keeps_boxes = |part: Part| match (part.of(&old.style), part.of(new)) {
            (Some(old), Some(new)) => is_same_kind_of_box(old, new),
            (old, new) => old.is_none() && new.is_none(),
        };
        let is_fieldset = self.document.html_tag(node) == Some("fieldset");
        if !PARTS.into_iter().all(keeps_boxes)
            || (is_fieldset && old.style.own.flex_grid != new.own.flex_grid)
        {
            return false;
        }
        let boxes = old.boxes.clone();
        self.request_images(new);
        self.tree.generated.entry(node).and_modify(|generated| generated.style = new.clone());
        boxes.into_iter().for_each(|id| self.hand_down(id, node, new));
        true
    }

    /// Updates `id`, and the text and pseudo-elements of the same element below it.
    fn hand_down(&mut self, id: BoxId, node: NodeId, style: &ElementStyle) {
        let this = &mut self.tree[id];
        if this.node != node {
            return;
        }
        if let Some(new) = this.part.of(style).filter(|new| !Rc::ptr_eq(new, &this.style)) {
            let was_transformed = this.is_transformed();
            let old = std::mem::replace(&mut this.style, new.clone());
            let is_resized = old.frame != new.frame || old.flex_grid != new.flex_grid;
            if this.is_styled() && (is_resized || was_transformed != this.is_transformed()) {
                self.tree.needs_layout(id);
            }
            if self.tree.quirks && is_resized {
                self.tree.forget_layouts_below(id);
            }
            self.tree.needs_bounds(id);
        }
        for index in 0..self.tree[id].children.len() {
            self.hand_down(self.tree[id].children[index], node, style);
        }
    }

    fn has_new_numbers(&self, node: NodeId) -> bool {
        let has_new_span = |&id: &BoxId| self.tree[id].span != self.span(node);
        let is_numbered = |&id: &BoxId| self.tree[id].ordinal != 0;
        let has_value = self.document.attribute(node, "value").is_some();
        has_value || self.tree.boxes_of(node).iter().any(|id| has_new_span(id) || is_numbered(id))
    }

    /// Whether it is an image or a control, whose attributes and state are its content.
    fn has_new_content(&self, node: NodeId) -> bool {
        self.is_atomic(node) && !matches!(self.document.html_tag(node), Some("button" | "fieldset"))
    }

    fn shows_attributes(&self, node: NodeId) -> bool {
        let styles =
            self.styles.get(node).into_iter().flat_map(|s| [&s.before, &s.after]).flatten();
        let mut items = styles.filter_map(|style| style.frame.content.as_deref()).flatten();
        items.any(|item| matches!(item, ContentItem::Attribute(_)))
    }

    /// <https://drafts.csswg.org/css-overflow/#overflow-propagation>
    pub(crate) fn propagate_to_viewport(&mut self) {
        let document = self.document;
        let root = document.first_element(document.children(NodeId::DOCUMENT));
        let body = root.and_then(|root| document.child_with_tag(root, "body"));
        self.tree.page_nodes = [root, body];
        let overflow = |node: NodeId| Some((node, self.styles.get(node)?.own.frame.overflow));
        let is_set =
            |o: taffy::Point<Overflow>| o.x != Overflow::Visible || o.y != Overflow::Visible;
        let donor =
            [root, body].into_iter().flatten().filter_map(overflow).find(|(_, o)| is_set(*o));
        if std::mem::replace(&mut self.tree.overflow_donor, donor) != donor {
            for id in body.map(|body| self.tree.boxes_of(body).to_vec()).unwrap_or_default() {
                self.tree.needs_layout(id);
            }
        }
        // The page starts from the side that its text does.
        let style = body.or(root).and_then(|node| self.styles.get(node));
        let viewport = &mut self.tree[BoxId::VIEWPORT];
        if let Some(style) = style.filter(|s| s.own.text.direction != viewport.style.text.direction)
        {
            viewport.style = Rc::new(ComputedStyle::anonymous(&style.own, Display::FlowRoot));
            viewport.cache.clear();
        }
    }
}

/// Whether boxes made for `old`, and text shaped for it, can serve `new`.
fn is_same_kind_of_box(old: &ComputedStyle, new: &ComputedStyle) -> bool {
    let (a, b) = (&old.frame, &new.frame);
    let is_faded = |style: &ComputedStyle| style.effects.opacity < 1.0;
    (Rc::ptr_eq(&old.text, &new.text) || old.text == new.text)
        && (a.display, a.was_inline, a.position, a.float)
            == (b.display, b.was_inline, b.position, b.float)
        && (a.overflow, a.text_overflow, &a.content) == (b.overflow, b.text_overflow, &b.content)
        && old.flex_grid.order == new.flex_grid.order
        && old.look.appearance == new.look.appearance
        && (a.display != Display::Inline || is_faded(old) == is_faded(new))
}
