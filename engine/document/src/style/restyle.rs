//! Restyling: one walk over the dirty elements of the flat tree, parents before children, since children inherit.
//!
//! The walk goes below an element only if what its children inherit has changed. `resolver.rs`
//! computes each style.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::ancestors::Depths;
use super::features::UserActions;
use super::resolver::{StyleResolver, is_displayed};
use super::{ElementStyle, Entry, Styles};
use crate::css::computed::ComputedStyle;
use crate::{Document, Fonts, NodeId, Pseudo};

/// The document is the only ancestor of the root element.
const ROOT_ELEMENT_DEPTH: usize = 1;

impl Styles {
    /// Restyles the `dirty` elements and the `inserted` subtrees. Returns how many elements it styled.
    pub(super) fn restyle(
        &mut self,
        document: &Document,
        fonts: &mut Fonts,
        inserted: &FxHashSet<NodeId>,
        mut dirty: FxHashSet<NodeId>,
    ) -> usize {
        self.updates += 1;
        for &id in inserted {
            let is_topmost =
                document.parent_or_host(id).is_some_and(|parent| !inserted.contains(&parent));
            if is_topmost {
                self.forget_subtree(document, id);
                dirty.insert(id);
            }
        }
        if self.is_all_stale {
            dirty.extend(document.children(NodeId::DOCUMENT));
        }

        let resolver = StyleResolver::new(self, document, fonts);
        let mut traversal = Traversal { resolver, document, inserted, styled: 0 };
        for (depth, id) in sort_by_depth(document, dirty) {
            traversal.restyle_subtree(id, depth);
        }
        let styled = traversal.styled;
        self.damage.is_all_rematched |= self.is_all_stale && self.has_unrecorded_styles;
        self.is_all_stale = false;
        styled
    }

    /// What is on record for an inserted node is from its last place, or from a freed node that had
    /// the same id. Only the parsed `style` attribute stays, as it is checked against its text.
    fn forget_subtree(&mut self, document: &Document, root: NodeId) {
        for id in document.shadow_including_subtree(root) {
            let entry = &mut self.entries[id.index()];
            *entry = Entry { inline: entry.inline.take(), ..Default::default() };
            self.selector_flags[id.index()].set(0);
            for pseudo in element_and_pseudos() {
                self.motions.stop((id, pseudo));
            }
        }
    }
}

/// Those of `nodes` that are elements in the page, each with its depth, the shallowest first.
fn sort_by_depth(document: &Document, nodes: FxHashSet<NodeId>) -> Vec<(usize, NodeId)> {
    let mut depths = Depths::default();
    let mut sorted = Vec::new();
    for id in nodes {
        if document.element(id).is_some()
            && let Some(depth) = depths.of(document, id)
        {
            sorted.push((depth, id));
        }
    }
    sorted.sort_by_key(|&(depth, _)| depth);
    sorted
}

struct Traversal<'a> {
    resolver: StyleResolver<'a>,
    document: &'a Document,
    inserted: &'a FxHashSet<NodeId>,
    styled: usize,
}

impl Traversal<'_> {
    /// It keeps a stack of its own, since a page may nest elements deeper than calls can go.
    fn restyle_subtree(&mut self, root: NodeId, depth: usize) {
        let (document, styles) = (self.document, &self.resolver.styles);
        let was_reached_from_ancestor = styles.entries[root.index()].styled_in == styles.updates;
        if was_reached_from_ancestor {
            return;
        }
        let mut stack = vec![(root, depth, false)];
        while let Some((id, depth, is_parent_new)) = stack.pop() {
            if document.element(id).is_none() {
                continue;
            }
            let is_new = is_parent_new || self.inserted.contains(&id);
            let affects_children = self.restyle_element(id, depth, is_new);
            if affects_children || is_new || self.resolver.styles.is_all_stale {
                document.push_flat_children(id, &mut stack, |child| (child, depth + 1, is_new));
            }
        }
    }

    /// Returns whether the children of `id` need a new style too.
    fn restyle_element(&mut self, id: NodeId, depth: usize, is_new: bool) -> bool {
        let parent_style = self.parent_style(id);
        let old = self.resolver.styles.entries[id.index()].style.take();
        let new = parent_style.map(|parent_style| {
            self.styled += 1;
            self.resolver.resolve_element(id, depth, &parent_style, old.as_ref())
        });

        let styles = &mut *self.resolver.styles;
        for pseudo in element_and_pseudos() {
            if displayed_style(&new, pseudo).is_none() {
                styles.motions.stop((id, pseudo));
            }
        }
        if !is_new && !is_same_allocation(&old, &new) {
            styles.damage.restyled.insert(id);
        }

        let entry = &mut styles.entries[id.index()];
        let affects_children = match (displayed_style(&old, None), displayed_style(&new, None)) {
            (Some(old), Some(new)) => {
                // Any element may have a length in `rem`, which is the root's font size.
                styles.is_all_stale |=
                    depth == ROOT_ELEMENT_DEPTH && old.text.font_size != new.text.font_size;
                !Rc::ptr_eq(old, new)
                    && (entry.has_child_with_explicit_inherit || !old.inherited_equal(new))
            }
            (old, new) => old.is_some() != new.is_some(),
        };
        entry.style = new;
        entry.styled_in = styles.updates;
        entry.user_actions = self.document.element(id).map(UserActions::of);
        affects_children
    }

    /// `None` inside `display: none`, where elements get no style at all.
    fn parent_style(&self, id: NodeId) -> Option<Rc<ComputedStyle>> {
        match self.document.flat_parent(id) {
            Some(NodeId::DOCUMENT) | None => Some(ComputedStyle::shared_initial()),
            Some(parent) => {
                let style = &self.resolver.styles.get(parent)?.own;
                is_displayed(style).then(|| style.clone())
            }
        }
    }
}

/// `None` for the element itself, and then each pseudo-element.
fn element_and_pseudos() -> impl Iterator<Item = Option<Pseudo>> {
    [None].into_iter().chain(Pseudo::ALL.map(Some))
}

fn displayed_style(
    style: &Option<ElementStyle>,
    pseudo: Option<Pseudo>,
) -> Option<&Rc<ComputedStyle>> {
    style.as_ref()?.part(pseudo).filter(|style| is_displayed(style))
}

/// The resolver gives back the old allocation for a style that has not changed, so comparing
/// addresses is as good as comparing values.
fn is_same_allocation(old: &Option<ElementStyle>, new: &Option<ElementStyle>) -> bool {
    let address =
        |style: &Option<ElementStyle>, pseudo| style.as_ref()?.part(pseudo).map(Rc::as_ptr);
    element_and_pseudos().all(|pseudo| address(old, pseudo) == address(new, pseudo))
}
