//! Style invalidation: from the changes in a document to the elements that may now match other rules.
//!
//! Each change is put in terms of [`Feature`]s, such as "this element's class `dark` changed". The
//! feature's invalidation set, from `dependencies.rs`, then says which elements to mark as dirty.
//! No selector is matched here.

use std::iter::once;

use rustc_hash::FxHashSet;
use selectors::context::SelectorCaches;
use selectors::matching::ElementSelectorFlags as Flags;

use super::dependencies::{Dependencies, Descent, Path};
use super::features::{Feature, UserActions};
use super::{Entry, Styles, content_hints, hints, svg};
use crate::css::matching::SelectorFlags;
use crate::css::selector::{Types, name_hash};
use crate::dom::changes::Changes;
use crate::{CustomState, Document, NodeId};

impl Styles {
    /// The dirty elements, other than those that were inserted. If it cannot tell which they are, it
    /// sets `is_all_stale`.
    pub(super) fn invalidate(
        &mut self,
        document: &Document,
        changes: &Changes,
    ) -> FxHashSet<NodeId> {
        self.expire_selector_caches(document, changes);
        let mut invalidator = Invalidator::new(document, &self.dependencies, &self.selector_flags);
        if self.is_all_stale || !changes.is_empty() {
            invalidator.compare_validity(&mut self.validity);
        }
        if self.is_all_stale {
            return FxHashSet::default();
        }
        invalidator.handle_attributes(changes, &self.entries);
        invalidator.handle_states(changes, &mut self.entries);
        invalidator.handle_contents(changes);
        invalidator.handle_siblings(changes);
        self.is_all_stale = invalidator.is_everything_dirty;
        invalidator.dirty
    }

    /// Empties the `selectors` crate's caches, except that children keep their numbers as long as
    /// elements are only appended. Otherwise, adding to a long list would count all of it each time.
    fn expire_selector_caches(&mut self, document: &Document, changes: &Changes) {
        let old = std::mem::take(&mut self.selector_caches);
        let is_appended =
            |&id| document.following(id).next().is_none_or(|next| changes.inserted.contains(&next));
        let keeps_numbers = changes.removals.is_empty()
            && !self.is_all_stale
            && !self.dependencies.uses_nth_of
            && changes.inserted.iter().all(is_appended);
        if !keeps_numbers {
            return;
        }
        self.selector_caches = SelectorCaches { nth_index: old.nth_index, ..Default::default() };
        // The numbers for `:nth-last-child()` and `:nth-last-of-type()` have changed all the same.
        let is_from_end = true;
        for is_of_type in [false, true] {
            *self.selector_caches.nth_index.get::<Types>(is_of_type, is_from_end, &[]) =
                Default::default();
        }
    }
}

struct Invalidator<'a> {
    document: &'a Document,
    dependencies: &'a Dependencies,
    selector_flags: &'a SelectorFlags,
    dirty: FxHashSet<NodeId>,
    is_everything_dirty: bool,
    /// The nodes that a walk for a feature has passed. A later walk stops where it meets an earlier
    /// one, so that a change to each item of a list takes linear time in all.
    visited: FxHashSet<(NodeId, Feature, Option<Path>)>,
    /// The same, for the walks towards the anchors of `:has()`.
    visited_for_has: FxHashSet<NodeId>,
}

impl<'a> Invalidator<'a> {
    fn new(
        document: &'a Document,
        dependencies: &'a Dependencies,
        selector_flags: &'a SelectorFlags,
    ) -> Self {
        Self {
            document,
            dependencies,
            selector_flags,
            dirty: FxHashSet::default(),
            is_everything_dirty: false,
            visited: FxHashSet::default(),
            visited_for_has: FxHashSet::default(),
        }
    }

    /// Too much bears on `:valid` to follow each cause, so every control is judged anew. `validity`
    /// has the results of the last time, and gets the new ones.
    fn compare_validity(&mut self, validity: &mut FxHashSet<(NodeId, bool)>) {
        if !self.dependencies.mentions(Feature::Validity) {
            return;
        }
        let document = self.document;
        let judge = |id| Some((id, document.validity(id)?));
        let now = document.shadow_including_subtree(NodeId::DOCUMENT).filter_map(judge).collect();
        let before = std::mem::replace(validity, now);
        for &(id, _) in before.symmetric_difference(validity) {
            self.feature_changed(id, Feature::Validity);
        }
    }

    fn handle_attributes(&mut self, changes: &Changes, entries: &[Entry]) {
        for ((id, name), old) in &changes.attributes {
            // All that could depend on a new element is restyled because it is new.
            if !changes.inserted.contains(id) {
                self.attribute_changed(*id, name, old.as_deref(), &entries[id.index()]);
            }
        }
    }

    fn attribute_changed(&mut self, id: NodeId, name: &str, old: Option<&str>, entry: &Entry) {
        let new = self.document.attribute(id, name);
        if new == old {
            return;
        }
        self.feature_changed(id, Feature::attribute(name));
        match name {
            "id" => {
                for value in [old, new].into_iter().flatten() {
                    self.feature_changed(id, Feature::Id(name_hash(value)));
                }
            }
            "class" => {
                for class in class_set(old).symmetric_difference(&class_set(new)) {
                    self.feature_changed(id, Feature::Class(name_hash(class)));
                }
            }
            "style" => {
                self.dirty.insert(id);
            }
            _ if self.document.svg_tag(id).is_some() => {
                self.dirty.extend(svg::is_restyled_by(name, entry).then_some(id));
            }
            _ => {
                self.dirty.extend(hints::affected_by(self.document, id, name));
                if matches!(name, "selected" | "multiple" | "disabled" | "size") {
                    self.value_changed(id);
                }
            }
        }
    }

    fn handle_states(&mut self, changes: &Changes, entries: &mut [Entry]) {
        for &id in &changes.states {
            let Some(now) = self.document.element(id).map(UserActions::of) else { continue };
            let before = entries[id.index()].user_actions.replace(now);
            for feature in now.changed_since(before) {
                self.feature_changed(id, feature);
            }
            self.value_changed(id);
            if self.document.element(id).is_some_and(|it| it.custom_state() != CustomState::Initial)
            {
                self.feature_changed(id, Feature::Custom);
            }
        }
    }

    /// The value of `id`, if it is a control or a part of one, may have changed.
    fn value_changed(&mut self, id: NodeId) {
        let document = self.document;
        if !self.dependencies.mentions(Feature::Value) {
            return;
        }
        if matches!(document.html_tag(id), Some("input" | "textarea" | "option")) {
            self.feature_changed(id, Feature::Value);
        }
        // A change to one option can select or deselect any other in its list.
        for ancestor in document.lineage(id) {
            if !self.visited.insert((ancestor, Feature::Value, None)) {
                break;
            }
            if document.html_tag(ancestor) == Some("select") {
                for option in document.options(ancestor) {
                    self.feature_changed(option, Feature::Value);
                }
            }
        }
    }

    /// What it means for an element and its ancestors that its children or its text changed.
    fn handle_contents(&mut self, changes: &Changes) {
        let (document, dependencies) = (self.document, self.dependencies);
        let parents_of_text = changes.text.iter().filter_map(|&text| document.parent(text));
        for parent in changes.children.iter().copied().chain(parents_of_text) {
            self.is_everything_dirty |= dependencies.unbounded.contains(&Feature::PreviousSibling);
            if self.has_flag(parent, Flags::HAS_EMPTY_SELECTOR) {
                self.feature_changed(parent, Feature::Empty);
            }
            // What is new is all restyled, and its ancestors are reached from where it was put.
            if !changes.inserted.contains(&parent) {
                self.dirty.extend(content_hints::affected_by(document, parent, &changes.inserted));
            }
            self.value_changed(parent);
            self.invalidate_has_anchors(parent);
            if dependencies.has_looks_at_siblings {
                for child in document.children(parent) {
                    self.invalidate_has_anchors(child);
                }
            }
        }
    }

    /// What it means for its siblings that a node was removed or inserted.
    fn handle_siblings(&mut self, changes: &Changes) {
        let document = self.document;
        for &(parent, next) in &changes.removals {
            // If `next` has left too, its own removal is in the log, and stands for this one.
            if next.is_none_or(|next| document.parent(next) == Some(parent)) {
                self.siblings_changed_before(parent, next);
            }
        }
        for &id in &changes.inserted {
            if let Some(parent) = document.parent(id) {
                self.siblings_changed_before(parent, Some(id));
                self.siblings_changed_before(parent, document.following(id).next());
            }
        }
    }

    /// The children of `parent` have changed just before `next`, or at their end if that is `None`.
    fn siblings_changed_before(&mut self, parent: NodeId, next: Option<NodeId>) {
        let document = self.document;
        let later = || next.into_iter().flat_map(|next| once(next).chain(document.following(next)));

        // `:first-child` and `:last-child` can change only for the element on either side.
        if self.has_flag(parent, Flags::HAS_EDGE_CHILD_SELECTOR) {
            let previous = document.child_before(parent, next);
            let earlier =
                previous.into_iter().flat_map(|id| once(id).chain(document.preceding(id)));
            let neighbours = [document.first_element(earlier), document.first_element(later())];
            for id in neighbours.into_iter().flatten() {
                self.feature_changed(id, Feature::FirstOrLastChild);
            }
        }
        // `+` and `~` look backwards, so they start to differ at the next element.
        if self.has_flag(parent, Flags::HAS_SLOW_SELECTOR_LATER_SIBLINGS)
            && let Some(id) = document.first_element(later())
        {
            self.feature_changed(id, Feature::PreviousSibling);
        }
        // Counting from the end may renumber any child, and counting from the start only later ones.
        let counts_from_start = Flags::HAS_SLOW_SELECTOR_NTH | Flags::HAS_SLOW_SELECTOR_NTH_OF;
        if self.has_flag(parent, Flags::HAS_SLOW_SELECTOR) {
            self.indices_changed(document.children(parent));
        } else if self.has_flag(parent, counts_from_start) {
            self.indices_changed(later());
        }
    }

    fn indices_changed(&mut self, siblings: impl Iterator<Item = NodeId>) {
        for id in siblings {
            if !self.visited.insert((id, Feature::ChildIndex, None)) {
                break;
            }
            self.feature_changed(id, Feature::ChildIndex);
        }
    }

    /// Marks all that may be affected now that `feature` of `id` is different.
    fn feature_changed(&mut self, id: NodeId, feature: Feature) {
        let dependencies = self.dependencies;
        self.is_everything_dirty |= dependencies.unbounded.contains(&feature);
        if dependencies.inside_has.contains(&feature) {
            self.invalidate_has_anchors(id);
        }
        if let Some(invalidation_set) = dependencies.invalidation_sets.get(&feature) {
            for (&path, subjects) in invalidation_set {
                self.follow_path(id, feature, path, subjects);
            }
        }
    }

    /// Marks the elements at the end of `path` from `id` that have one of the features in `subjects`.
    fn follow_path(
        &mut self,
        id: NodeId,
        feature: Feature,
        path: Path,
        subjects: &FxHashSet<Feature>,
    ) {
        let document = self.document;
        let is_subject = |&candidate: &NodeId| {
            let Some(element) = document.element(candidate) else { return false };
            // The class that it has just lost may be the one that made it a subject.
            let was_subject = candidate == id && subjects.contains(&feature);
            was_subject || Feature::all_of(element).iter().any(|own| subjects.contains(own))
        };
        let itself = (path.siblings == 0).then_some(id);
        let siblings = document.following(id).filter(|&next| document.element(next).is_some());
        for start in itself.into_iter().chain(siblings.take(path.siblings)) {
            let is_open_ended = path.siblings == Path::ALL_SIBLINGS;
            if is_open_ended && !self.visited.insert((start, feature, Some(path))) {
                break;
            }
            let dirty = &mut self.dirty;
            match path.descent {
                None => dirty.extend(Some(start).filter(is_subject)),
                Some(Descent::Descendants) => {
                    dirty.extend(document.subtree(start).skip(1).filter(is_subject))
                }
                Some(Descent::ShadowTree) => {
                    let root = document.shadow_root(start).into_iter();
                    dirty.extend(root.flat_map(|root| document.subtree(root)).filter(is_subject));
                }
                Some(Descent::FlatTree) => {
                    dirty.extend(document.flat_subtree(start).skip(1).filter(is_subject))
                }
            }
        }
    }

    /// The *anchor* of a `:has()` is the element that it is tested on. This finds those that may have
    /// looked at `id`: its ancestors, and maybe the siblings before it and before them.
    fn invalidate_has_anchors(&mut self, id: NodeId) {
        let (document, dependencies) = (self.document, self.dependencies);
        if !dependencies.mentions(Feature::Has) {
            return;
        }
        let is_anchor =
            Flags::ANCHORS_RELATIVE_SELECTOR | Flags::ANCHORS_RELATIVE_SELECTOR_NON_SUBJECT;
        let mut next = Some(id);
        while let Some(id) = next
            && self.visited_for_has.insert(id)
        {
            if self.has_flag(id, is_anchor) {
                self.feature_changed(id, Feature::Has);
            }
            next = match document.preceding(id).next() {
                Some(sibling) if dependencies.has_looks_at_siblings => Some(sibling),
                _ => document.parent(id),
            };
        }
    }

    /// Whether selector matching has left any of `flags` on `id`. If it never asked a question there,
    /// a new answer cannot matter.
    fn has_flag(&self, id: NodeId, flags: Flags) -> bool {
        usize::from(self.selector_flags[id.index()].get()) & flags.bits() != 0
    }
}

fn class_set(attribute: Option<&str>) -> FxHashSet<&str> {
    attribute.unwrap_or_default().split_ascii_whitespace().collect()
}
