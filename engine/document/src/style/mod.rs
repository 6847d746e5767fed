//! From style sheets and the tree to a computed style for each element.
//!
//! Start at [`Styles::update`], which takes three steps:
//!
//! 1. If the sheets have changed, `sheets.rs` gathers their rules, `rules.rs` indexes them, and
//!    `dependencies.rs` notes what their selectors depend on. `scopes.rs` keeps those of shadow trees.
//! 2. `invalidation.rs` turns the document's changes into a set of dirty elements.
//! 3. `restyle.rs` walks those. For each, `resolver.rs` matches the rules and runs `cascade.rs`.
//!
//! What has come out differently is left as [`Damage`] for layout.

mod ancestors;
mod canvas_font;
mod cascade;
mod content_hints;
mod dependencies;
mod features;
mod hints;
mod invalidation;
mod motion;
mod resolved;
mod resolver;
mod restyle;
mod rules;
mod scopes;
mod sharing;
mod sheets;
mod svg;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::rc::Rc;

use browserlab_raster::Viewport;
use browserlab_trace::{Timestamp, events};
use rustc_hash::{FxHashMap, FxHashSet};
use selectors::context::SelectorCaches;
use url::Url;

use self::dependencies::Dependencies;
use self::features::UserActions;
use self::motion::Motions;
pub use self::motion::{
    AnimationId, CssAnimation, MotionEvent, ScriptKeyframe, Timing, canonical_easing,
};
pub use self::resolved::{ResolvedStyle, UsedBox};
use self::rules::Rules;
use self::scopes::Scopes;
use self::sheets::{Gatherer, SheetList, is_same_list};
pub use self::sheets::{MAX_IMPORT_DEPTH, MAX_IMPORTS};
pub(crate) use self::svg::PageUnits;
use crate::css::computed::{ComputedStyle, keywords};
use crate::dom::changes::Changes;
use crate::{
    Declarations, Document, FontFace, Fonts, Media, NodeId, Pseudo, Source, StyleSheet, Unsupported,
};

/// The styles of an element and of its pseudo-elements.
#[derive(Debug, Clone)]
pub(crate) struct ElementStyle {
    pub(crate) own: Rc<ComputedStyle>,
    /// Only if it has `content`.
    pub(crate) before: Option<Rc<ComputedStyle>>,
    /// Only if it has `content`.
    pub(crate) after: Option<Rc<ComputedStyle>>,
    /// For a list item.
    pub(crate) marker: Option<Rc<ComputedStyle>>,
    /// For a text field.
    pub(crate) placeholder: Option<Rc<ComputedStyle>>,
}

impl ElementStyle {
    fn part(&self, pseudo: Option<Pseudo>) -> Option<&Rc<ComputedStyle>> {
        match pseudo {
            None => Some(&self.own),
            Some(Pseudo::Before) => self.before.as_ref(),
            Some(Pseudo::After) => self.after.as_ref(),
            Some(Pseudo::Marker) => self.marker.as_ref(),
            Some(Pseudo::Placeholder) => self.placeholder.as_ref(),
        }
    }
}

/// What layout has to look at again. A node in here may have left the page or been made anew.
#[derive(Debug, Default)]
pub(crate) struct Damage {
    /// Elements whose [`ElementStyle`] differs, other than those in a subtree of `inserted`.
    pub(crate) restyled: FxHashSet<NodeId>,
    pub(crate) inserted: FxHashSet<NodeId>,
    pub(crate) children: FxHashSet<NodeId>,
    pub(crate) text: FxHashSet<NodeId>,
    pub(crate) attributes: FxHashSet<NodeId>,
    pub(crate) states: FxHashSet<NodeId>,
    /// The elements that may match other rules, if any `<use>` shows a copy. A copy can change while
    /// its original stays the same, or has no style at all.
    pub(crate) rematched: FxHashSet<NodeId>,
    /// Whether that holds for every element.
    pub(crate) is_all_rematched: bool,
}

impl Damage {
    pub(crate) fn is_empty(&self) -> bool {
        let Self { restyled, inserted, children, text, attributes, states, rematched, .. } = self;
        let sets = [restyled, inserted, children, text, attributes, states, rematched];
        sets.iter().all(|set| set.is_empty()) && !self.is_all_rematched
    }

    fn add(&mut self, changes: Changes) {
        self.inserted.extend(changes.inserted);
        self.children.extend(changes.children);
        self.text.extend(changes.text);
        self.attributes.extend(changes.attributes.into_keys().map(|(id, _)| id));
        self.states.extend(changes.states);
    }
}

/// What is kept for each node between updates.
#[derive(Default)]
struct Entry {
    style: Option<ElementStyle>,
    /// The text that its `style` attribute last had, and what that says.
    inline: Option<(Box<str>, Rc<Declarations>)>,
    /// Which of `:hover`, `:focus` and the like it matched when it was last looked at.
    user_actions: Option<UserActions>,
    /// Whether a child has `inherit` for a property that is not inherited by default.
    has_child_with_explicit_inherit: bool,
    /// The number of the update that last styled it.
    styled_in: u64,
}

/// A page's style sheets, and the style that they give each element.
pub struct Styles {
    viewport: Viewport,
    /// The sheets of the document's own tree.
    sheets: SheetList,
    imported: FxHashMap<Url, Rc<StyleSheet>>,
    /// Those of `sheets`, and the user agent's.
    rules: Rules,
    scopes: Scopes,
    /// Of the rules of all trees.
    dependencies: Dependencies,
    /// What URLs in `style` attributes are relative to.
    base: Option<Url>,
    unsupported: Unsupported,
    /// By the index of each node, as are the flags.
    entries: Vec<Entry>,
    selector_flags: Vec<Cell<u16>>,
    selector_caches: SelectorCaches,
    /// Which elements were valid and which invalid at the last update, if any rule asks.
    validity: FxHashSet<(NodeId, bool)>,
    motions: Motions,
    damage: Damage,
    updates: u64,
    /// Whether `rules` must be gathered from the sheets again.
    are_rules_stale: bool,
    /// Whether every element must be restyled.
    is_all_stale: bool,
    /// Whether any style has a length in `ex` or `ch`, which depend on the font.
    uses_font_units: bool,
    /// Whether SVG has ever asked for a style that is not in `entries`, such as that of a copy.
    has_unrecorded_styles: bool,
}

impl Styles {
    /// With the user-agent sheet alone, which is parsed when it is first needed.
    pub fn new(viewport: Viewport) -> Self {
        Self {
            viewport,
            sheets: Vec::new(),
            imported: FxHashMap::default(),
            rules: Rules::default(),
            scopes: Scopes::default(),
            dependencies: Dependencies::default(),
            base: None,
            unsupported: Unsupported::default(),
            entries: Vec::new(),
            selector_flags: Vec::new(),
            selector_caches: SelectorCaches::default(),
            validity: FxHashSet::default(),
            motions: Motions::default(),
            damage: Damage::default(),
            updates: 0,
            are_rules_stale: true,
            is_all_stale: true,
            uses_font_units: false,
            has_unrecorded_styles: false,
        }
    }

    /// Changes what media queries and viewport units refer to.
    pub fn set_viewport(&mut self, viewport: Viewport) {
        self.are_rules_stale |= std::mem::replace(&mut self.viewport, viewport) != viewport;
    }

    /// Sets what URLs in `style` attributes are relative to.
    pub fn set_base(&mut self, base: Url) {
        self.base = Some(base);
    }

    pub(crate) fn base(&self) -> Option<&Url> {
        self.base.as_ref()
    }

    /// Replaces the sheets of the tree of `root`, which is the document or a shadow root.
    pub fn set_sheets(&mut self, root: NodeId, sheets: Vec<(Rc<StyleSheet>, Media)>) {
        if root != NodeId::DOCUMENT {
            return self.scopes.set_sheets(root, sheets);
        }
        self.are_rules_stale |= !is_same_list(&self.sheets, &sheets);
        self.sheets = sheets;
    }

    /// Supplies the sheet that any `@import` of `url` stands for.
    pub fn set_import(&mut self, url: Url, sheet: Rc<StyleSheet>) {
        self.imported.insert(url, sheet);
        self.are_rules_stale = true;
    }

    /// Takes the `<style>` elements of `document` for the page's sheets, and loads nothing.
    pub fn adopt_style_elements(&mut self, document: &Document) {
        let nodes = document.shadow_including_subtree(NodeId::DOCUMENT);
        for root in nodes.filter(|&id| document.parent(id).is_none()) {
            let elements = document.subtree(root);
            let sheets = elements.filter(|&id| document.is_style_element(id)).map(|id| {
                let sheet =
                    StyleSheet::parse(&document.text_content(id), &mut self.source(document));
                (Rc::new(sheet), Media::parse(document.attribute(id, "media").unwrap_or_default()))
            });
            let sheets = sheets.collect();
            self.set_sheets(root, sheets);
        }
    }

    /// For parsing CSS that is written in `document` itself.
    pub fn source(&mut self, document: &Document) -> Source<'_> {
        Source {
            base: self.base.as_ref(),
            quirks: document.quirks,
            unsupported: &mut self.unsupported,
        }
    }

    /// What the `style` attribute of `id` says.
    pub fn inline(&mut self, document: &Document, id: NodeId) -> Rc<Declarations> {
        let Some(text) = document.attribute(id, "style") else { return Rc::default() };
        self.parsed_inline(id, text).unwrap_or_else(|| {
            let block = Rc::new(Declarations::parse(text, &mut self.source(document)));
            self.set_inline(id, text, block.clone());
            block
        })
    }

    /// Saves parsing the `style` attribute of `id` for as long as it is `text`.
    pub fn set_inline(&mut self, id: NodeId, text: &str, block: Rc<Declarations>) {
        self.entries.resize_with(self.entries.len().max(id.index() + 1), Entry::default);
        self.entries[id.index()].inline = Some((text.into(), block));
    }

    fn parsed_inline(&self, id: NodeId, text: &str) -> Option<Rc<Declarations>> {
        let (known, block) = self.entries.get(id.index())?.inline.as_ref()?;
        (**known == *text).then(|| block.clone())
    }

    /// What the page's CSS has used so far that this engine lacks.
    pub fn unsupported(&self) -> &Unsupported {
        &self.unsupported
    }

    /// Whether `media` matches the viewport.
    pub fn matches(&self, media: &Media) -> bool {
        media.matches(self.viewport)
    }

    /// The `@font-face` rules that applied at the last update.
    pub fn font_faces(&self) -> &[FontFace] {
        &self.rules.font_faces
    }

    /// Takes note that a font has arrived, which may change what `ex` and `ch` are.
    pub fn fonts_changed(&mut self) {
        self.is_all_stale |= self.uses_font_units;
    }

    /// Whether the text in `id` may have changed since the last update.
    pub fn is_text_stale(document: &Document, id: NodeId) -> bool {
        let Changes { children, text, .. } = &document.changes;
        children.contains(&id) || document.children(id).any(|child| text.contains(&child))
    }

    /// Whether [`update`](Self::update) has anything to do.
    pub fn is_dirty(&self, document: &Document) -> bool {
        let is_stale = self.are_rules_stale
            || self.is_all_stale
            || self.scopes.is_stale()
            || !self.motions.due.is_empty();
        is_stale || !document.changes.is_empty()
    }

    /// Restyles what has to be after the document's changes, and returns how many elements that was.
    pub fn update(&mut self, document: &mut Document, fonts: &mut Fonts) -> usize {
        if !self.is_dirty(document) {
            return 0;
        }
        let _span = events::UpdateStyle.begin();
        let start = Timestamp::now();
        let changes = document.take_changes();
        let under_new_rules = self.update_rules(document);
        self.track_nodes(document, &changes);
        let mut dirty = self.invalidate(document, &changes);
        dirty.extend(under_new_rules);
        dirty.extend(self.track_shadow_roots(document, &changes));
        dirty.extend(self.motions.due.drain());
        self.note_rematched(document, &dirty);
        let count = self.restyle(document, fonts, &changes.inserted, dirty);
        self.damage.add(changes);
        events::UpdateLayoutTree { elements: count, forced_by: None }
            .record(start, Timestamp::now());
        count
    }

    /// Returns the elements that the new rules of shadow trees may affect.
    fn update_rules(&mut self, document: &Document) -> Vec<NodeId> {
        let (viewport, quirks) = (self.viewport, document.quirks);
        let Self { imported, dependencies, .. } = self;
        let mut gatherer = Gatherer { imported, viewport, quirks, dependencies };
        if std::mem::take(&mut self.are_rules_stale) || self.rules.quirks != quirks {
            *gatherer.dependencies = Dependencies::default();
            self.rules = gatherer.gather(&gatherer.applicable(&self.sheets), true);
            self.scopes.forget_rules();
            self.is_all_stale = true;
        }
        self.scopes.update(document, &mut gatherer)
    }

    /// Makes room for the nodes that are new, and drops the animations of those that have left.
    fn track_nodes(&mut self, document: &Document, changes: &Changes) {
        self.entries.resize_with(document.id_limit(), Entry::default);
        self.selector_flags.resize(document.id_limit(), Cell::new(0));
        if !changes.children.is_empty() {
            self.motions.prune(document);
        }
    }

    /// A new shadow root is never inserted, and shows only as a change to its host's children. It may
    /// have the id of a freed node, and so that node's style or sheets. Returns the hosts to restyle.
    fn track_shadow_roots(&mut self, document: &Document, changes: &Changes) -> Vec<NodeId> {
        let mut hosts = Vec::new();
        for &host in &changes.children {
            if let Some(root) = document.shadow_root(host) {
                self.entries[root.index()] = Entry::default();
                hosts.push(host);
            }
        }
        hosts
    }

    /// `None` for what is not an element, and for the descendants of `display: none`.
    pub(crate) fn get(&self, id: NodeId) -> Option<&ElementStyle> {
        self.entries.get(id.index())?.style.as_ref()
    }

    pub(crate) fn has_damage(&self) -> bool {
        !self.damage.is_empty()
    }

    /// Whether the user could see the element `id`, were it scrolled to and nothing in front of it.
    pub fn is_visible(&self, id: NodeId) -> bool {
        self.get(id).is_some_and(|ElementStyle { own, .. }| {
            own.geometry.display != keywords::Display::None
                && own.foreground.visibility == keywords::Visibility::Visible
        })
    }

    /// Whether the element `id` itself has an `opacity` of 0.
    pub fn is_transparent(&self, id: NodeId) -> bool {
        self.get(id).is_some_and(|style| style.own.effects.opacity == 0.0)
    }

    /// What has changed since this was last called.
    pub(crate) fn take_damage(&mut self) -> Damage {
        std::mem::take(&mut self.damage)
    }
}
