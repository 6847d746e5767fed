//! Resolving the style of one element: match rules, cascade, adjust, and animate.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use selectors::context::MatchingMode;

use super::ancestors::AncestorFilter;
use super::cascade::{CascadeResult, Level, Matched, cascade};
use super::features::Feature;
use super::motion::Target;
use super::rules::{Matcher, Reach};
use super::sharing::{CacheKey, CachedStyle, StyleCache, keep_unchanged};
use super::{ElementStyle, Styles, hints, svg};
use crate::css::computed::adjust::Role;
use crate::css::computed::keywords::Display;
use crate::css::computed::svg::PlacedBy;
use crate::css::computed::{ComputedStyle, TextStyle};
use crate::css::input::Context;
use crate::css::keyframes::Keyframes;
use crate::css::matching::{MatchedElement, matching_context};
use crate::css::siblings::SearchCache;
use crate::{Declarations, Document, Fonts, NodeId, Pseudo, Source};

/// It lives for one restyle, since its caches hold only while the document stays as it is.
pub(super) struct StyleResolver<'a> {
    pub(super) styles: &'a mut Styles,
    document: &'a Document,
    fonts: RefCell<&'a mut Fonts>,
    ancestors: AncestorFilter,
    searches: SearchCache,
    cache: StyleCache,
    /// Declarations from attributes, by their text. Elements with the same text get the same block,
    /// and so can share an entry of `cache`.
    parsed_attributes: FxHashMap<String, Rc<Declarations>>,
    /// If it styles the copy that an SVG `<use>` shows, the element at the top of that.
    pub(super) copy_root: Option<NodeId>,
}

impl<'a> StyleResolver<'a> {
    pub(super) fn new(
        styles: &'a mut Styles,
        document: &'a Document,
        fonts: &'a mut Fonts,
    ) -> Self {
        Self {
            styles,
            document,
            fonts: RefCell::new(fonts),
            ancestors: AncestorFilter::default(),
            searches: SearchCache::default(),
            cache: StyleCache::default(),
            parsed_attributes: FxHashMap::default(),
            copy_root: None,
        }
    }

    /// The new styles of an element that has `depth` ancestors, and of its pseudo-elements.
    pub(super) fn resolve_element(
        &mut self,
        id: NodeId,
        depth: usize,
        parent: &Rc<ComputedStyle>,
        old: Option<&ElementStyle>,
    ) -> ElementStyle {
        self.ancestors.move_to(self.document, id, depth);
        let features = self.document.element(id).map(Feature::all_of).unwrap_or_default();
        let matched = self.collect_declarations((id, None), &features);
        let base = self.compute((id, None), &matched, parent);
        let own = self.apply_animations((id, None), base, old, (parent, &matched));

        let mut resolve = |pseudo| self.resolve_pseudo_element(id, pseudo, &features, &own, old);
        let marker = resolve(Pseudo::Marker);
        let before = resolve(Pseudo::Before);
        let after = resolve(Pseudo::After);
        let placeholder = resolve(Pseudo::Placeholder);
        ElementStyle { own, before, after, marker, placeholder }
    }

    /// `None` if the element, whose style is `own`, has no such pseudo-element.
    fn resolve_pseudo_element(
        &mut self,
        id: NodeId,
        pseudo: Pseudo,
        features: &[Feature],
        own: &Rc<ComputedStyle>,
        old: Option<&ElementStyle>,
    ) -> Option<Rc<ComputedStyle>> {
        let may_exist = match pseudo {
            Pseudo::Marker => own.geometry.display == Display::ListItem,
            Pseudo::Placeholder => is_displayed(own) && self.document.is_text_field(id),
            Pseudo::Before | Pseudo::After => is_displayed(own),
        };
        if !may_exist {
            return None;
        }
        let target = (id, Some(pseudo));
        let matched = self.collect_declarations(target, features);
        // Many pages have a rule for `*::before`. Testing first spares each element a cascade for it.
        let needs_content = matches!(pseudo, Pseudo::Before | Pseudo::After);
        if needs_content && !matched.iter().any(|rule| rule.block.declares("content")) {
            return None;
        }
        let base = self.compute(target, &matched, own);
        if needs_content && (base.geometry.content.is_none() || !is_displayed(&base)) {
            return None;
        }
        Some(self.apply_animations(target, base, old, (own, &matched)))
    }

    /// The style of something that has none on record, such as an element inside `display: none`.
    /// `getComputedStyle` must answer for those too.
    pub(super) fn resolve_undisplayed(
        &mut self,
        id: NodeId,
        pseudo: Option<Pseudo>,
    ) -> Rc<ComputedStyle> {
        let lineage = Vec::from_iter(self.document.flat_lineage(id));
        let mut style = ComputedStyle::shared_initial();
        // The first from the top is the document, which has no style.
        for (depth, &element) in lineage.iter().rev().enumerate().skip(1) {
            style = self.recorded_or_computed((element, None), depth, &style);
        }
        if pseudo.is_some() {
            style = self.recorded_or_computed((id, pseudo), lineage.len() - 1, &style);
        }
        style
    }

    fn recorded_or_computed(
        &mut self,
        target @ (id, pseudo): Target,
        depth: usize,
        parent: &Rc<ComputedStyle>,
    ) -> Rc<ComputedStyle> {
        if let Some(recorded) = self.styles.get(id).and_then(|style| style.part(pseudo)) {
            return recorded.clone();
        }
        self.match_and_compute(target, depth, parent)
    }

    /// The base style of `target`, which has `depth` ancestors, if it inherits from `parent`.
    pub(super) fn match_and_compute(
        &mut self,
        target @ (id, _): Target,
        depth: usize,
        parent: &Rc<ComputedStyle>,
    ) -> Rc<ComputedStyle> {
        self.ancestors.move_to(self.document, id, depth);
        let features = self.document.element(id).map(Feature::all_of).unwrap_or_default();
        let matched = self.collect_declarations(target, &features);
        self.compute(target, &matched, parent)
    }

    /// All the declarations that apply to `target`, lowest priority first:
    /// <https://drafts.csswg.org/css-cascade-5/#filtering>
    fn collect_declarations(&mut self, (id, pseudo): Target, features: &[Feature]) -> Vec<Matched> {
        let Some(element) = self.document.element(id) else { return Vec::new() };
        let is_beyond_sheets = self.document.is_in_svg_file(id);
        let mut matched =
            if is_beyond_sheets { Vec::new() } else { self.match_rules((id, pseudo), features) };
        if pseudo.is_some() {
            return matched;
        }
        if let Some(text) = element.attribute("style") {
            let block = self.inline_style(id, text);
            let before_parts = matched.partition_point(|rule| rule.level < Level::Inline);
            matched.insert(before_parts, Matched { level: Level::Inline, block });
        }
        // SVG's hints depend on what all other declarations say, so they are found last.
        let hints = if element.svg_tag().is_some() {
            let hints = svg::Hints::of(element, self.placed_by(id, &matched));
            Some(self.parse_once(&hints.text, |source| hints.parse(source)))
        } else {
            let hints = hints::declarations(self.document, id, element);
            (!hints.is_empty()).then(|| self.parse_attribute(&hints))
        };
        if let Some(block) = hints {
            let after_user_agent = matched.partition_point(|rule| rule.level < Level::Hints);
            matched.insert(after_user_agent, Matched { level: Level::Hints, block });
        }
        matched
    }

    /// The filter of ancestors must have been moved to the element.
    fn match_rules(&mut self, (id, pseudo): Target, features: &[Feature]) -> Vec<Matched> {
        let Styles { rules, scopes, selector_flags, selector_caches, .. } = &mut *self.styles;
        let Some(element) = MatchedElement::of(self.document, id, selector_flags) else {
            return Vec::new();
        };
        let element = element.in_copy_of(self.copy_root);
        let mode = match pseudo {
            Some(_) => MatchingMode::ForStatelessPseudoElement,
            None => MatchingMode::Normal,
        };
        let mut context =
            matching_context(self.document, mode, Some(&self.ancestors.bloom), selector_caches);
        let searches = &mut self.searches;
        let mut matcher = Matcher { element, features, pseudo, context: &mut context, searches };
        match self.document.has_shadow_trees() {
            true => scopes.matching(rules, &mut matcher),
            false => matcher.matching(rules, Reach::Own),
        }
    }

    fn inline_style(&mut self, id: NodeId, text: &str) -> Rc<Declarations> {
        if let Some(block) = self.styles.parsed_inline(id, text) {
            return block;
        }
        let block = self.parse_attribute(text);
        self.styles.set_inline(id, text, block.clone());
        block
    }

    fn parse_attribute(&mut self, text: &str) -> Rc<Declarations> {
        self.parse_once(text, |source| Declarations::parse(text, source))
    }

    fn parse_once(
        &mut self,
        text: &str,
        parse: impl FnOnce(&mut Source) -> Declarations,
    ) -> Rc<Declarations> {
        if let Some(block) = self.parsed_attributes.get(text) {
            return block.clone();
        }
        let unsupported_before = self.styles.unsupported.total();
        let block = Rc::new(parse(&mut self.styles.source(self.document)));
        // Text with something unsupported in it is parsed each time, so that each use is counted.
        if self.styles.unsupported.total() == unsupported_before {
            self.parsed_attributes.insert(text.into(), block.clone());
        }
        block
    }

    /// The *base style* of `target`, which is its style without animations. The cascade runs only if
    /// it has not just run for the same declarations under the same parent.
    pub(super) fn compute(
        &mut self,
        target @ (id, pseudo): Target,
        matched: &[Matched],
        parent: &Rc<ComputedStyle>,
    ) -> Rc<ComputedStyle> {
        let role = self.role(target, matched);
        let key = CacheKey::new(parent, role, matched);
        let CachedStyle { style, explicit_inherit } = match self.cache.get(&key) {
            Some(cached) => cached,
            None => {
                let result = self.cascade_and_adjust(matched, role, parent);
                self.cache.insert(key, parent, result)
            }
        };
        let inherits_from = if pseudo.is_some() { Some(id) } else { self.document.flat_parent(id) };
        if let Some(parent) = inherits_from.filter(|_| explicit_inherit.of_compositable) {
            self.styles.motions.keep_on_main_thread(parent);
        }
        // A pseudo-element is restyled whenever its element is, so it needs no such note.
        if explicit_inherit.of_any
            && pseudo.is_none()
            && let Some(parent) = self.document.flat_parent(id)
        {
            self.styles.entries[parent.index()].has_child_with_explicit_inherit = true;
        }
        style
    }

    fn role(&self, (id, pseudo): Target, matched: &[Matched]) -> Role {
        let (None, Some(element), Some(parent)) =
            (pseudo, self.document.element(id), self.document.parent(id))
        else {
            return Role::Other;
        };
        if self.document.is_svg_content(id) {
            return Role::SvgContent(self.placed_by(id, matched));
        }
        let sets_text_align = || matched.iter().any(|rule| rule.block.declares("text-align"));
        match Role::of(element, parent == NodeId::DOCUMENT) {
            Role::CentredHeader if sets_text_align() => Role::Other,
            role => role,
        }
    }

    fn placed_by(&self, id: NodeId, matched: &[Matched]) -> PlacedBy {
        if !self.document.is_svg_content(id) {
            PlacedBy::Layout
        } else if svg::may_style_geometry(matched) || self.styles.motions.has_script_animation(id) {
            PlacedBy::SvgProperties
        } else {
            PlacedBy::SvgAttributes
        }
    }

    fn cascade_and_adjust(
        &mut self,
        matched: &[Matched],
        role: Role,
        parent: &ComputedStyle,
    ) -> CascadeResult {
        let uses_font_units = Cell::new(false);
        let font_units = &|text: &TextStyle| {
            uses_font_units.set(true);
            self.fonts.borrow_mut().units(text)
        };
        let root_font_size = (role != Role::Root).then(|| self.root_font_size(parent));
        let context =
            Context { parent, root_font_size, viewport: self.styles.viewport, font_units };
        let mut result = cascade(matched, &context);
        result.style.adjust(role, parent);
        self.styles.uses_font_units |= uses_font_units.get();
        result
    }

    /// What `1rem` is. The root has no style on record while its own pseudo-elements are styled, but
    /// then it is their `parent`.
    fn root_font_size(&self, parent: &ComputedStyle) -> f32 {
        let root = self.document.first_element(self.document.children(NodeId::DOCUMENT));
        let root_style = root.and_then(|root| self.styles.get(root));
        root_style.map_or(parent, |style| &style.own).text.font_size
    }

    /// The `@keyframes` that `name` means for the element `id`.
    pub(super) fn keyframes(&self, id: NodeId, name: &str) -> Option<Rc<Keyframes>> {
        self.styles.scopes.keyframes(&self.styles.rules, self.document, id, name)
    }

    /// Lays transitions and animations over `base`. `inputs` are the parent's style and the
    /// declarations that `base` came from.
    fn apply_animations(
        &mut self,
        target @ (id, pseudo): Target,
        base: Rc<ComputedStyle>,
        old: Option<&ElementStyle>,
        inputs: (&Rc<ComputedStyle>, &[Matched]),
    ) -> Rc<ComputedStyle> {
        let old = old.and_then(|old| old.part(pseudo));
        let new = if is_displayed(&base) {
            let shown = old.filter(|old| is_displayed(old));
            let rebased = shown.and_then(|old| svg::rebase(old, &base, self.document, id));
            self.animate(target, base, rebased.as_ref().or(shown), inputs)
        } else {
            base
        };
        keep_unchanged(new, old)
    }
}

pub(super) fn is_displayed(style: &ComputedStyle) -> bool {
    style.geometry.display != Display::None
}
