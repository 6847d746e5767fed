//! From the changes to a document to the elements whose matching rules may be different now.

use std::iter::once;

use rustc_hash::FxHashSet;
use selectors::context::SelectorCaches;
use selectors::matching::ElementSelectorFlags as Flags;

use super::dependencies::{Dependencies, Feature, Path};
use super::{Styles, content_hints, hints};
use crate::css::matching::Asked;
use crate::css::selector::{Types, name_hash};
use crate::dom::changes::Changes;
use crate::{Document, Element, NodeId};

/// The states behind [`Feature::INTERACTIONS`].
pub(super) fn interaction(Element { state, .. }: &Element) -> [bool; 5] {
    [
        state.hovered,
        state.active,
        state.focused,
        state.focused && state.is_keyed,
        state.focused || state.has_focus_within,
    ]
}

impl Styles {
    /// The elements to restyle, other than those that were inserted.
    pub(super) fn invalidate(
        &mut self,
        document: &Document,
        changes: &Changes,
    ) -> FxHashSet<NodeId> {
        self.expire_selector_caches(document, changes);
        let (stale, followed, woken) = Default::default();
        let (dependencies, asked) = (&self.rules.dependencies, &self.asked[..]);
        let mut search =
            Search { document, dependencies, asked, stale, followed, woken, everything: false };
        // Too much bears on validity to follow each cause, so it is judged anew and compared.
        if search.is_mentioned(Feature::Validity) && (self.is_all_stale || !changes.is_empty()) {
            let judge = |id| Some((id, document.validity(id)?));
            let now = document.subtree(NodeId::DOCUMENT).filter_map(judge).collect();
            let before = std::mem::replace(&mut self.validity, now);
            let differing = before.symmetric_difference(&self.validity);
            differing.for_each(|&(id, _)| search.changed(id, Feature::Validity));
        }
        if self.is_all_stale {
            return FxHashSet::default();
        }
        for ((id, name), old) in &changes.attributes {
            // All that could depend on a new element is restyled because it is new.
            if !changes.inserted.contains(id) {
                search.attribute(*id, name, old.as_deref());
            }
        }
        for &id in &changes.states {
            let Some(now) = document.element(id).map(interaction) else { continue };
            let before = self.entries[id.index()].interaction.replace(now);
            let differs = (0..now.len())
                .filter(|&index| before.is_none_or(|before| before[index] != now[index]));
            differs.for_each(|index| search.changed(id, Feature::INTERACTIONS[index]));
            search.value(id);
        }
        search.structure(changes);
        self.is_all_stale = search.everything;
        search.stale
    }

    /// Siblings keep their numbers while elements are only appended, so each costs no recount.
    fn expire_selector_caches(&mut self, document: &Document, changes: &Changes) {
        let is_appended =
            |&id| document.following(id).next().is_none_or(|next| changes.inserted.contains(&next));
        let old = std::mem::take(&mut self.selector_caches);
        if changes.gaps.is_empty()
            && !self.is_all_stale
            && !self.rules.dependencies.counts_filtered_siblings
            && changes.inserted.iter().all(is_appended)
        {
            self.selector_caches =
                SelectorCaches { nth_index: old.nth_index, ..Default::default() };
            for of_type in [false, true] {
                *self.selector_caches.nth_index.get::<Types>(of_type, true, &[]) =
                    Default::default();
            }
        }
    }
}

struct Search<'a> {
    document: &'a Document,
    dependencies: &'a Dependencies,
    asked: &'a Asked,
    stale: FxHashSet<NodeId>,
    /// What has been done already, so that many changes side by side cost no more than one.
    followed: FxHashSet<(NodeId, Feature, Option<Path>)>,
    woken: FxHashSet<NodeId>,
    everything: bool,
}

impl Search<'_> {
    fn was_asked(&self, id: NodeId, flags: Flags) -> bool {
        usize::from(self.asked[id.index()].get()) & flags.bits() != 0
    }

    fn attribute(&mut self, id: NodeId, name: &str, old: Option<&str>) {
        let new = self.document.attribute(id, name);
        if new == old {
            return;
        }
        self.changed(id, Feature::attribute(name));
        match name {
            "id" => old
                .into_iter()
                .chain(new)
                .for_each(|one| self.changed(id, Feature::Id(name_hash(one)))),
            "class" => {
                let [old, new] = [old, new].map(|all| {
                    FxHashSet::from_iter(all.unwrap_or_default().split_ascii_whitespace())
                });
                old.symmetric_difference(&new)
                    .for_each(|one| self.changed(id, Feature::Class(name_hash(one))));
            }
            "style" => _ = self.stale.insert(id),
            _ => {
                self.stale.extend(hints::affected_by(self.document, id, name));
                if matches!(name, "selected" | "multiple" | "disabled" | "size") {
                    self.value(id);
                }
            }
        }
    }

    /// The value of `id` may have changed. Which option is chosen is a matter for the whole list.
    fn value(&mut self, id: NodeId) {
        let document = self.document;
        if !self.is_mentioned(Feature::Value) {
            return;
        }
        if matches!(document.html_tag(id), Some("input" | "textarea" | "option")) {
            self.changed(id, Feature::Value);
        }
        for ancestor in document.lineage(id) {
            if !self.followed.insert((ancestor, Feature::Value, None)) {
                break;
            } else if document.html_tag(ancestor) == Some("select") {
                document.options(ancestor).for_each(|option| self.changed(option, Feature::Value));
            }
        }
    }

    fn is_mentioned(&self, feature: Feature) -> bool {
        let Dependencies { paths, inside_has, anywhere, .. } = self.dependencies;
        paths.contains_key(&feature) || inside_has.contains(&feature) || anywhere.contains(&feature)
    }

    fn structure(&mut self, changes: &Changes) {
        let document = self.document;
        let edited = changes.text.iter().filter_map(|&text| document.parent(text));
        for parent in changes.children.iter().copied().chain(edited) {
            self.everything |= self.dependencies.anywhere.contains(&Feature::Neighbour);
            if self.was_asked(parent, Flags::HAS_EMPTY_SELECTOR) {
                self.changed(parent, Feature::Empty);
            }
            // What is new is all restyled, and its ancestors are reached from where it was put.
            if !changes.inserted.contains(&parent) {
                self.stale.extend(content_hints::affected_by(document, parent, &changes.inserted));
            }
            self.value(parent);
            self.wake_anchors(parent);
            if self.dependencies.has_looks_sideways {
                document.children(parent).for_each(|child| self.wake_anchors(child));
            }
        }
        for &(parent, next) in &changes.gaps {
            if next.is_none_or(|next| document.parent(next) == Some(parent)) {
                self.seam(parent, next);
            }
        }
        for &id in &changes.inserted {
            if let Some(parent) = document.parent(id) {
                self.seam(parent, Some(id));
                self.seam(parent, document.following(id).next());
            }
        }
    }

    /// Among the children of `parent`, what comes just before `next` has changed.
    fn seam(&mut self, parent: NodeId, next: Option<NodeId>) {
        let document = self.document;
        let onwards =
            || next.into_iter().flat_map(|next| once(next).chain(document.following(next)));
        if self.was_asked(parent, Flags::HAS_EDGE_CHILD_SELECTOR) {
            let last = document.child_before(parent, next);
            let back = last.into_iter().flat_map(|last| once(last).chain(document.preceding(last)));
            let both =
                document.first_element(back).into_iter().chain(document.first_element(onwards()));
            both.for_each(|id| self.changed(id, Feature::Edge));
        }
        if self.was_asked(parent, Flags::HAS_SLOW_SELECTOR_LATER_SIBLINGS) {
            document
                .first_element(onwards())
                .into_iter()
                .for_each(|id| self.changed(id, Feature::Neighbour));
        }
        if self.was_asked(parent, Flags::HAS_SLOW_SELECTOR) {
            self.renumber(document.children(parent));
        } else if self
            .was_asked(parent, Flags::HAS_SLOW_SELECTOR_NTH | Flags::HAS_SLOW_SELECTOR_NTH_OF)
        {
            self.renumber(onwards());
        }
    }

    fn renumber(&mut self, siblings: impl Iterator<Item = NodeId>) {
        for id in siblings {
            if !self.followed.insert((id, Feature::Index, None)) {
                break;
            }
            self.changed(id, Feature::Index);
        }
    }

    /// Follows every path from `feature` of `id`.
    fn changed(&mut self, id: NodeId, feature: Feature) {
        let (document, dependencies) = (self.document, self.dependencies);
        self.everything |= dependencies.anywhere.contains(&feature);
        if dependencies.inside_has.contains(&feature) {
            self.wake_anchors(id);
        }
        for (&path, subjects) in dependencies.paths.get(&feature).into_iter().flatten() {
            // The name that has just gone may be the one that made it a subject.
            let is_subject = |other: &NodeId| {
                document.element(*other).is_some_and(|element| {
                    (*other == id && subjects.contains(&feature))
                        || Feature::all_of(element).iter().any(|name| subjects.contains(name))
                })
            };
            let siblings = document.following(id).filter(|&next| document.element(next).is_some());
            for start in
                (path.siblings == 0).then_some(id).into_iter().chain(siblings.take(path.siblings))
            {
                if path.siblings == Path::ALL_SIBLINGS
                    && !self.followed.insert((start, feature, Some(path)))
                {
                    break;
                } else if path.deep {
                    self.stale.extend(document.subtree(start).skip(1).filter(is_subject));
                } else {
                    self.stale.extend(Some(start).filter(is_subject));
                }
            }
        }
    }

    /// Tells each element whose `:has()` may have looked at `id`.
    fn wake_anchors(&mut self, id: NodeId) {
        let (document, dependencies) = (self.document, self.dependencies);
        if !self.is_mentioned(Feature::Has) {
            return;
        }
        let mut next = Some(id);
        while let Some(id) = next.filter(|&id| self.woken.insert(id)) {
            if self.was_asked(
                id,
                Flags::ANCHORS_RELATIVE_SELECTOR | Flags::ANCHORS_RELATIVE_SELECTOR_NON_SUBJECT,
            ) {
                self.changed(id, Feature::Has);
            }
            let sibling = document.preceding(id).next().filter(|_| dependencies.has_looks_sideways);
            next = sibling.or(document.parent(id));
        }
    }
}
