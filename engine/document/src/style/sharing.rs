//! Style sharing: equal styles, and equal groups of properties within styles, are one allocation.
//!
//! A page has thousands of elements and only some dozens of different styles. Sharing saves their
//! memory and their cascades, and lets "has it changed?" be answered by comparing two addresses.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::cascade::{CascadeResult, ExplicitInherit, Matched};
use crate::css::computed::ComputedStyle;
use crate::css::computed::adjust::Role;

/// When the cache has this many results, it is emptied and starts again.
const MAX_CACHED: usize = 4_096;
/// How many of the latest styles are searched for an equal group.
const MAX_RECENT: usize = 8;

/// All that the result of the cascade depends on, within one restyle.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct CacheKey {
    parent: *const ComputedStyle,
    role: Role,
    matched: Vec<Matched>,
}

impl CacheKey {
    pub(super) fn new(parent: &Rc<ComputedStyle>, role: Role, matched: &[Matched]) -> Self {
        Self { parent: Rc::as_ptr(parent), role, matched: matched.to_vec() }
    }
}

/// A [`CascadeResult`] that many elements can have.
#[derive(Clone)]
pub(super) struct CachedStyle {
    pub(super) style: Rc<ComputedStyle>,
    pub(super) explicit_inherit: ExplicitInherit,
}

/// Results of the cascade. Chromium's counterpart is the `MatchedPropertiesCache`.
#[derive(Default)]
pub(super) struct StyleCache {
    results: FxHashMap<CacheKey, CachedStyle>,
    /// The parents in the keys, kept alive so that no other style gets one of their addresses.
    parents: Vec<Rc<ComputedStyle>>,
    /// The styles that were made last, newest first.
    recent: VecDeque<Rc<ComputedStyle>>,
}

impl StyleCache {
    pub(super) fn get(&self, key: &CacheKey) -> Option<CachedStyle> {
        self.results.get(key).cloned()
    }

    /// `parent` is the style that `key` was made with.
    pub(super) fn insert(
        &mut self,
        key: CacheKey,
        parent: &Rc<ComputedStyle>,
        CascadeResult { style, explicit_inherit }: CascadeResult,
    ) -> CachedStyle {
        let cached = CachedStyle { style: self.share_with_recent(style), explicit_inherit };
        if self.results.len() == MAX_CACHED {
            self.results = FxHashMap::default();
            self.parents = Vec::new();
        }
        self.parents.push(parent.clone());
        self.results.insert(key, cached.clone());
        cached
    }

    /// Different rules often give equal groups, or even equal styles.
    fn share_with_recent(&mut self, mut style: ComputedStyle) -> Rc<ComputedStyle> {
        for other in &self.recent {
            style.share_equal_groups(other);
        }
        if let Some(equal) = self.recent.iter().find(|other| style.is_equal(other)) {
            return equal.clone();
        }
        let style = Rc::new(style);
        self.recent.truncate(MAX_RECENT - 1);
        self.recent.push_front(style.clone());
        style
    }
}

/// `old` itself if `new` equals it, and otherwise `new` with those groups of `old` that it equals.
pub(super) fn keep_unchanged(
    new: Rc<ComputedStyle>,
    old: Option<&Rc<ComputedStyle>>,
) -> Rc<ComputedStyle> {
    let Some(old) = old else { return new };
    let mut merged = ComputedStyle::clone(&new);
    let took_any = merged.share_equal_groups(old);
    if merged.is_equal(old) {
        old.clone()
    } else if took_any {
        Rc::new(merged)
    } else {
        new
    }
}

/// Equality that does not look inside what is one allocation.
pub(super) fn is_equal<T: PartialEq>(a: &Rc<T>, b: &Rc<T>) -> bool {
    Rc::ptr_eq(a, b) || a == b
}

/// Makes `own` the same allocation as `other` if they are equal. Returns whether that changed it.
fn share<T: PartialEq>(own: &mut Rc<T>, other: &Rc<T>) -> bool {
    let is_copy = !Rc::ptr_eq(own, other) && own == other;
    if is_copy {
        *own = other.clone();
    }
    is_copy
}

// These take the style apart without `..`, so a new group does not compile until it is added here.
impl ComputedStyle {
    /// Returns whether it took any group from `other`.
    fn share_equal_groups(&mut self, other: &Self) -> bool {
        let Self {
            text,
            foreground,
            geometry,
            flex_grid,
            box_paint,
            effects,
            compositing,
            motion,
            variables,
            svg_paint,
            svg,
            placed_by: _,
            holds_items: _,
            pixel_ratio: _,
        } = self;
        share(text, &other.text)
            | share(foreground, &other.foreground)
            | share(geometry, &other.geometry)
            | share(flex_grid, &other.flex_grid)
            | share(box_paint, &other.box_paint)
            | share(effects, &other.effects)
            | share(compositing, &other.compositing)
            | share(motion, &other.motion)
            | share(variables, &other.variables)
            | share(svg_paint, &other.svg_paint)
            | share(svg, &other.svg)
    }

    pub(super) fn is_equal(&self, other: &Self) -> bool {
        let Self {
            text,
            foreground,
            geometry,
            flex_grid,
            box_paint,
            effects,
            compositing,
            motion,
            variables,
            svg_paint,
            svg,
            placed_by,
            holds_items,
            pixel_ratio,
        } = self;
        *holds_items == other.holds_items
            && *pixel_ratio == other.pixel_ratio
            && is_equal(text, &other.text)
            && is_equal(foreground, &other.foreground)
            && is_equal(geometry, &other.geometry)
            && is_equal(flex_grid, &other.flex_grid)
            && is_equal(box_paint, &other.box_paint)
            && is_equal(effects, &other.effects)
            && is_equal(compositing, &other.compositing)
            && is_equal(motion, &other.motion)
            && is_equal(variables, &other.variables)
            && is_equal(svg_paint, &other.svg_paint)
            && is_equal(svg, &other.svg)
            && *placed_by == other.placed_by
    }

    /// Whether a child that declares no `inherit` would get the same from both.
    pub(super) fn inherited_equal(&self, other: &Self) -> bool {
        is_equal(&self.text, &other.text)
            && is_equal(&self.foreground, &other.foreground)
            && is_equal(&self.variables, &other.variables)
            && is_equal(&self.svg_paint, &other.svg_paint)
            && self.holds_items == other.holds_items
    }
}
