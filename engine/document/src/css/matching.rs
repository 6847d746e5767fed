//! Our elements as the `selectors` crate sees them.
//!
//! That crate, which is Firefox's, matches a selector from right to left: it tests the last compound on
//! the element, and each combinator then leads to an ancestor or an earlier sibling. It knows no DOM,
//! so it asks the questions below. <https://drafts.csswg.org/selectors-4/#match-against-element>

use std::cell::Cell;
use std::num::NonZero;
use std::ptr::NonNull;

use html5ever::Namespace;
use selectors::OpaqueElement;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
    SelectorCaches,
};
use selectors::matching::{ElementSelectorFlags, matches_selector};

use super::pseudo::{PseudoClass, PseudoElement};
use super::selector::{Name, Types};
use crate::{Document, Element, NodeData, NodeId};

pub(crate) fn quirks_mode(quirks: bool) -> QuirksMode {
    if quirks { QuirksMode::Quirks } else { QuirksMode::NoQuirks }
}

pub(crate) fn matching_context<'a>(
    document: &Document,
    mode: MatchingMode,
    ancestors: Option<&'a BloomFilter>,
    caches: &'a mut SelectorCaches,
) -> MatchingContext<'a, Types> {
    let (quirks, flags) = (quirks_mode(document.quirks), NeedsSelectorFlags::Yes);
    MatchingContext::new(mode, ancestors, caches, quirks, flags, MatchingForInvalidation::No)
}

/// Made from the id, as an element's address changes when the arena grows.
pub(crate) fn opaque(id: NodeId) -> OpaqueElement {
    OpaqueElement::from_ptr(NonNull::without_provenance(
        NonZero::<usize>::MIN.saturating_add(id.index()),
    ))
}

/// For each node, the bits of [`ElementSelectorFlags`]. Matching sets them to say what it has relied on,
/// such as "a child of this was tested for `:first-child`", and invalidation reads them.
pub(crate) type SelectorFlags = [Cell<u16>];

#[derive(Debug, Clone, Copy)]
pub(crate) struct MatchedElement<'a> {
    pub(crate) document: &'a Document,
    pub(crate) id: NodeId,
    element: &'a Element,
    flags: &'a SelectorFlags,
    /// In the copy that an SVG `<use>` shows, the element at its top. That has no parent or siblings there.
    copy_root: Option<NodeId>,
}

impl<'a> MatchedElement<'a> {
    pub(crate) fn of(document: &'a Document, id: NodeId, flags: &'a SelectorFlags) -> Option<Self> {
        Some(Self { document, id, element: document.element(id)?, flags, copy_root: None })
    }

    pub(crate) fn in_copy_of(self, copy_root: Option<NodeId>) -> Self {
        Self { copy_root, ..self }
    }

    /// The first element among `nodes`, which are beside or above this one.
    fn first_outside(&self, nodes: impl Iterator<Item = NodeId>) -> Option<Self> {
        if self.copy_root == Some(self.id) { None } else { self.first_element(nodes) }
    }

    fn first_element(&self, mut nodes: impl Iterator<Item = NodeId>) -> Option<Self> {
        nodes.find_map(|id| Some(Self { id, element: self.document.element(id)?, ..*self }))
    }

    /// `querySelector` keeps no flags, and passes an empty list.
    fn set_flags(&self, node: NodeId, flags: ElementSelectorFlags) {
        if let Some(bits) = self.flags.get(node.index()) {
            bits.set(bits.get() | flags.bits() as u16);
        }
    }
}

impl selectors::Element for MatchedElement<'_> {
    type Impl = Types;

    fn opaque(&self) -> OpaqueElement {
        opaque(self.id)
    }

    fn parent_element(&self) -> Option<Self> {
        self.first_outside(self.document.parent(self.id).into_iter())
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.first_outside(self.document.preceding(self.id))
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.first_outside(self.document.following(self.id))
    }

    fn first_element_child(&self) -> Option<Self> {
        self.first_element(self.document.children(self.id))
    }

    fn is_html_element_in_html_document(&self) -> bool {
        self.document.ignores_case(self.id)
    }

    fn has_local_name(&self, name: &Name) -> bool {
        self.element.name.local == name.0
    }

    fn has_namespace(&self, namespace: &Namespace) -> bool {
        self.element.name.ns == *namespace
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.element.name == other.element.name
    }

    fn attr_matches(
        &self,
        namespace: &NamespaceConstraint<&Namespace>,
        name: &Name,
        operation: &AttrSelectorOperation<&Name>,
    ) -> bool {
        self.element.attributes.iter().any(|(key, value)| {
            let is_in_namespace = match namespace {
                NamespaceConstraint::Any => true,
                NamespaceConstraint::Specific(url) => **url == key.ns,
            };
            key.local == name.0 && is_in_namespace && operation.eval_str(value)
        })
    }

    fn match_non_ts_pseudo_class(
        &self,
        class: &PseudoClass,
        context: &mut MatchingContext<Types>,
    ) -> bool {
        let PseudoClass::HostContext(selector) = class else {
            return class.holds(self.document, self.id, self.element);
        };
        let lineage = self.document.flat_lineage(self.id);
        let mut elements = lineage.filter_map(|id| Self::of(self.document, id, self.flags));
        context.nest(|context| elements.any(|it| matches_selector(selector, 0, None, it, context)))
    }

    fn match_pseudo_element(&self, _: &PseudoElement, _: &mut MatchingContext<Types>) -> bool {
        false
    }

    fn is_link(&self) -> bool {
        PseudoClass::Link.holds(self.document, self.id, self.element)
    }

    fn has_id(&self, id: &Name, case: CaseSensitivity) -> bool {
        self.element.attribute("id").is_some_and(|own| case.eq(own.as_bytes(), id.0.as_bytes()))
    }

    fn has_class(&self, name: &Name, case: CaseSensitivity) -> bool {
        self.element.classes().any(|own| case.eq(own.as_bytes(), name.0.as_bytes()))
    }

    fn is_empty(&self) -> bool {
        self.document.children(self.id).all(|child| match self.document.data(child) {
            NodeData::Text(text) => text.is_empty(),
            data => !matches!(data, NodeData::Element(_)),
        })
    }

    fn is_root(&self) -> bool {
        self.document.parent(self.id) == Some(NodeId::DOCUMENT)
    }

    fn apply_selector_flags(&self, flags: ElementSelectorFlags) {
        self.set_flags(self.id, flags.for_self());
        if let Some(parent) = self.document.parent(self.id) {
            self.set_flags(parent, flags.for_parent());
        }
    }

    fn parent_node_is_shadow_root(&self) -> bool {
        let root = self.document.containing_shadow_root(self.id);
        root.is_some() && root == self.document.parent(self.id)
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        self.first_element(self.document.containing_host(self.id).into_iter())
    }

    /// `::slotted()` looks through a slot in a shadow tree, at what that shows.
    fn is_html_slot_element(&self) -> bool {
        self.document.is_slot(self.id) && self.document.containing_shadow_root(self.id).is_some()
    }

    fn assigned_slot(&self) -> Option<Self> {
        self.first_element(self.document.assigned_slot(self.id).into_iter())
    }

    /// What the part that this host exports as `outer` is called inside it:
    /// <https://drafts.csswg.org/css-shadow-parts/#exportparts-attr>
    ///
    /// DEVIATION: if it exports several parts under one name, only the first is found.
    fn imported_part(&self, outer: &Name) -> Option<Name> {
        self.element.attribute("exportparts")?.split(',').find_map(|mapping| {
            let (inner, exported) = mapping.split_once(':').unwrap_or((mapping, mapping));
            (exported.trim_ascii() == outer.as_ref()).then(|| inner.trim_ascii().into())
        })
    }

    fn is_part(&self, name: &Name) -> bool {
        let names = self.element.attribute("part").unwrap_or_default();
        names.split_ascii_whitespace().any(|own| own == name.as_ref())
    }

    // The rest is for what this engine does in other ways.

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
