//! One pass over the elements that need a new style, parents before children.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use selectors::context::MatchingMode;

use super::ancestors::{Ancestors, Depths};
use super::cascade::{Level, Matched, cascade};
use super::dependencies::Feature;
use super::invalidation::interaction;
use super::motion::Target;
use super::sharing::{Recent, keep_unchanged};
use super::{ElementStyle, Entry, Styles, hints};
use crate::css::computed::adjust::Role;
use crate::css::computed::keywords::Display;
use crate::css::computed::{ComputedStyle, TextStyle};
use crate::css::input::Context;
use crate::css::matching::{MatchedElement, matching_context};
use crate::css::siblings::Searches;
use crate::{Declarations, Document, Fonts, NodeId, Pseudo};

/// How many results of the cascade a pass keeps for other elements to use.
const MAX_SHARED: usize = 4_096;

impl Styles {
    /// Returns how many elements it styled.
    pub(super) fn restyle(
        &mut self,
        document: &Document,
        fonts: &mut Fonts,
        inserted: &FxHashSet<NodeId>,
        mut stale: FxHashSet<NodeId>,
    ) -> usize {
        self.updates += 1;
        let is_topmost =
            |id: &NodeId| document.parent(*id).is_some_and(|up| !inserted.contains(&up));
        for root in inserted.iter().copied().filter(is_topmost) {
            stale.insert(root);
            // Its id may have been another node's.
            for id in document.subtree(root) {
                let entry = &mut self.entries[id.index()];
                *entry = Entry { inline: entry.inline.take(), ..Default::default() };
                self.asked[id.index()].set(0);
                parts().for_each(|part| self.motions.stop((id, part)));
            }
        }
        if self.is_all_stale {
            stale.extend(document.children(NodeId::DOCUMENT));
        }
        let mut depths = Depths::default();
        let elements = stale.into_iter().filter(|&id| document.element(id).is_some());
        let mut starts =
            Vec::from_iter(elements.filter_map(|id| Some((depths.of(document, id)?, id))));
        starts.sort_by_key(|&(depth, _)| depth);
        let mut pass = Pass::new(self, document, fonts);
        for (depth, id) in starts {
            pass.descend(id, depth, inserted);
        }
        let count = pass.count;
        self.is_all_stale = false;
        count
    }
}

/// What the cascade makes of some rules under some parent, and whether it had an `inherit`.
type Shared = FxHashMap<(*const ComputedStyle, Role, Vec<Matched>), (Rc<ComputedStyle>, bool)>;

pub(super) struct Pass<'a> {
    pub(super) styles: &'a mut Styles,
    document: &'a Document,
    fonts: RefCell<&'a mut Fonts>,
    ancestors: Ancestors,
    searches: Searches,
    shared: Shared,
    /// The parents in the keys of `shared`, kept so that no other style gets their address.
    parents: Vec<Rc<ComputedStyle>>,
    /// Declarations from attributes, by their text.
    parsed: FxHashMap<String, Rc<Declarations>>,
    recent: Recent,
    count: usize,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        styles: &'a mut Styles,
        document: &'a Document,
        fonts: &'a mut Fonts,
    ) -> Self {
        let (ancestors, searches, shared, parents, parsed, recent) = Default::default();
        Self {
            styles,
            document,
            fonts: RefCell::new(fonts),
            ancestors,
            searches,
            shared,
            parents,
            parsed,
            recent,
            count: 0,
        }
    }

    /// Styles `start`, and goes on below each element whose change its children can feel.
    fn descend(&mut self, start: NodeId, depth: usize, inserted: &FxHashSet<NodeId>) {
        let document = self.document;
        if self.styles.entries[start.index()].update == self.styles.updates {
            return;
        }
        let mut pending = vec![(start, depth, false)];
        while let Some((id, depth, is_in_new)) = pending.pop() {
            let is_new = is_in_new || inserted.contains(&id);
            if document.element(id).is_some()
                && (self.update(id, depth, is_new) || is_new || self.styles.is_all_stale)
            {
                pending
                    .extend(document.children_reversed(id).map(|child| (child, depth + 1, is_new)));
            }
        }
    }

    /// Returns whether the children of `id` need a new style too.
    fn update(&mut self, id: NodeId, depth: usize, is_new: bool) -> bool {
        let parent = match self.document.parent(id) {
            Some(NodeId::DOCUMENT) | None => Some(ComputedStyle::shared_initial()),
            Some(parent) => self.styles.get(parent).map(|style| style.own.clone()).filter(is_shown),
        };
        let old = self.styles.entries[id.index()].style.take();
        let new = parent.map(|parent| {
            self.count += 1;
            self.ancestors.move_to(self.document, id, depth);
            self.element_style(id, &parent, old.as_ref())
        });
        let address =
            |style: &Option<ElementStyle>, part| style.as_ref()?.part(part).map(Rc::as_ptr);
        for part in parts() {
            if !new.as_ref().and_then(|style| style.part(part)).is_some_and(is_shown) {
                self.styles.motions.stop((id, part));
            }
        }
        if !is_new && parts().any(|part| address(&old, part) != address(&new, part)) {
            self.styles.damage.restyled.insert(id);
        }
        let [before, after] =
            [&old, &new].map(|style| style.as_ref().map(|s| s.own.clone()).filter(is_shown));
        let entry = &mut self.styles.entries[id.index()];
        (entry.style, entry.update) = (new, self.styles.updates);
        entry.interaction = self.document.element(id).map(interaction);
        let (Some(before), Some(after)) = (&before, &after) else {
            return before.is_some() != after.is_some();
        };
        // Any element may have a length in `rem`.
        self.styles.is_all_stale |= depth == 1 && before.text.font_size != after.text.font_size;
        !Rc::ptr_eq(before, after) && (entry.is_inherited_from || !before.passes_on_the_same(after))
    }

    fn element_style(
        &mut self,
        id: NodeId,
        parent: &Rc<ComputedStyle>,
        old: Option<&ElementStyle>,
    ) -> ElementStyle {
        let element = self.document.element(id);
        let features = element.map(Feature::all_of).unwrap_or_default();
        let matched = self.matched(id, &features, None);
        let base = self.compute((id, None), &matched, parent);
        let own = self.finish((id, None), base, old, (parent, &matched));
        let [marker, before, after, placeholder] = Pseudo::ALL.map(|pseudo| {
            let is_generated = matches!(pseudo, Pseudo::Before | Pseudo::After);
            let may_exist = match pseudo {
                Pseudo::Marker => own.frame.display == Display::ListItem,
                Pseudo::Placeholder => is_shown(&own) && self.document.is_text_field(id),
                Pseudo::Before | Pseudo::After => is_shown(&own),
            };
            let matched = may_exist.then(|| self.matched(id, &features, Some(pseudo)))?;
            if is_generated && !matched.iter().any(|one| one.block.declares("content")) {
                return None;
            }
            let base = self.compute((id, Some(pseudo)), &matched, &own);
            (!is_generated || (base.frame.content.is_some() && is_shown(&base)))
                .then(|| self.finish((id, Some(pseudo)), base, old, (&own, &matched)))
        });
        ElementStyle { own, before, after, marker, placeholder }
    }

    /// From what the cascade gave to the style that is kept.
    fn finish(
        &mut self,
        target: Target,
        mut style: Rc<ComputedStyle>,
        old: Option<&ElementStyle>,
        inputs: (&Rc<ComputedStyle>, &[Matched]),
    ) -> Rc<ComputedStyle> {
        let old = old.and_then(|old| old.part(target.1));
        if is_shown(&style) {
            style = self.animate(target, style, old.filter(|old| is_shown(old)), inputs);
        }
        keep_unchanged(style, old)
    }

    /// The style that something would have, for which none is kept.
    pub(super) fn unshown(&mut self, id: NodeId, pseudo: Option<Pseudo>) -> Rc<ComputedStyle> {
        let document = self.document;
        let lineage = Vec::from_iter(document.lineage(id));
        let path = lineage.iter().rev().enumerate().skip(1).map(|(depth, &id)| (depth, (id, None)));
        let part = pseudo.map(|_| (lineage.len() - 1, (id, pseudo)));
        path.chain(part).fold(ComputedStyle::shared_initial(), |parent, (depth, (id, pseudo))| {
            if let Some(kept) = self.styles.get(id).and_then(|style| style.part(pseudo)) {
                return kept.clone();
            }
            self.ancestors.move_to(document, id, depth);
            let features = document.element(id).map(Feature::all_of).unwrap_or_default();
            let matched = self.matched(id, &features, pseudo);
            self.compute((id, pseudo), &matched, &parent)
        })
    }

    /// The declarations for an element or a part of it, weakest first. `ancestors` must be its own.
    fn matched(
        &mut self,
        id: NodeId,
        features: &[Feature],
        pseudo: Option<Pseudo>,
    ) -> Vec<Matched> {
        let (document, Styles { rules, asked, selector_caches, .. }) =
            (self.document, &mut *self.styles);
        let (Some(element), Some(view)) =
            (document.element(id), MatchedElement::of(document, id, asked))
        else {
            return Vec::new();
        };
        let mode = if pseudo.is_some() {
            MatchingMode::ForStatelessPseudoElement
        } else {
            MatchingMode::Normal
        };
        let mut context =
            matching_context(document, mode, Some(&self.ancestors.filter), selector_caches);
        let mut matched = rules.matching(view, features, pseudo, &mut context, &mut self.searches);
        if pseudo.is_some() {
            return matched;
        }
        let hints = hints::declarations(document, id, element);
        if !hints.is_empty() {
            let at = matched.partition_point(|one| one.level < Level::Hints);
            matched.insert(at, Matched { level: Level::Hints, block: self.parse(&hints) });
        }
        if let Some(text) = element.attribute("style") {
            let block = self.styles.parsed_inline(id, text).unwrap_or_else(|| {
                let block = self.parse(text);
                self.styles.set_inline(id, text, block.clone());
                block
            });
            matched.push(Matched { level: Level::Inline, block });
        }
        matched
    }

    fn parse(&mut self, text: &str) -> Rc<Declarations> {
        if let Some(block) = self.parsed.get(text) {
            return block.clone();
        }
        let noted = self.styles.unsupported.total();
        let block = Rc::new(Declarations::parse(text, &mut self.styles.source(self.document)));
        // Text with something unsupported in it is parsed each time, so that each is counted.
        if self.styles.unsupported.total() == noted {
            self.parsed.insert(text.into(), block.clone());
        }
        block
    }

    /// Runs the cascade, unless it has just been run for the same rules under the same parent.
    pub(super) fn compute(
        &mut self,
        (id, pseudo): Target,
        matched: &[Matched],
        parent: &Rc<ComputedStyle>,
    ) -> Rc<ComputedStyle> {
        let parent_id = if pseudo.is_some() { None } else { self.document.parent(id) };
        let key = (Rc::as_ptr(parent), self.role(id, parent_id, matched), matched.to_vec());
        let (style, inherits_explicitly) = self.shared.get(&key).cloned().unwrap_or_else(|| {
            let (style, inherits_explicitly) = self.cascade(&key.2, key.1, parent);
            let result = (self.recent.share(style), inherits_explicitly);
            if self.shared.len() == MAX_SHARED {
                (self.shared, self.parents) = Default::default();
            }
            self.parents.push(parent.clone());
            self.shared.insert(key, result.clone());
            result
        });
        if let Some(parent) = parent_id {
            self.styles.entries[parent.index()].is_inherited_from |= inherits_explicitly;
        }
        style
    }

    fn role(&self, id: NodeId, parent: Option<NodeId>, matched: &[Matched]) -> Role {
        let element = self.document.element(id).filter(|_| parent.is_some());
        let aligns = |one: &Matched| one.block.declares("text-align");
        match element.map(|element| Role::of(element, parent == Some(NodeId::DOCUMENT))) {
            Some(Role::CentredHeader) if matched.iter().any(aligns) => Role::Other,
            role => role.unwrap_or(Role::Other),
        }
    }

    fn cascade(
        &mut self,
        matched: &[Matched],
        role: Role,
        parent: &ComputedStyle,
    ) -> (ComputedStyle, bool) {
        let uses_font_units = Cell::new(false);
        let font_units = &|text: &TextStyle| {
            uses_font_units.set(true);
            self.fonts.borrow_mut().units(text)
        };
        let root = self.document.first_element(self.document.children(NodeId::DOCUMENT));
        let root = root.and_then(|root| self.styles.get(root));
        // While the root itself is being styled, its parts have it for their parent.
        let root_font_size =
            (role != Role::Root).then(|| root.map_or(parent, |root| &root.own).text.font_size);
        let context =
            Context { parent, root_font_size, viewport: self.styles.viewport, font_units };
        let (mut style, inherits_explicitly) = cascade(matched, &context);
        style.adjust(role, parent);
        self.styles.uses_font_units |= uses_font_units.get();
        (style, inherits_explicitly)
    }
}

fn parts() -> impl Iterator<Item = Option<Pseudo>> {
    [None].into_iter().chain(Pseudo::ALL.map(Some))
}

fn is_shown(style: &Rc<ComputedStyle>) -> bool {
    style.frame.display != Display::None
}
