//! Matching selectors: shows our elements to the `selectors` crate.

use html5ever::Namespace;
use selectors::OpaqueElement;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
    SelectorCaches,
};
use selectors::matching::{ElementSelectorFlags, matches_selector_list};

use super::selector::{Name, PseudoClass, PseudoElement, Types};
use crate::{Document, Element, NodeData, NodeId, Selectors};

impl Selectors {
    /// Those of `candidates` that match. `scope` is what `:scope` stands for.
    pub fn filter(
        &self,
        document: &Document,
        scope: NodeId,
        candidates: impl Iterator<Item = NodeId>,
    ) -> impl Iterator<Item = NodeId> {
        let mut caches = SelectorCaches::default();
        candidates.filter(move |&id| {
            let mut context = MatchingContext::new(
                MatchingMode::Normal,
                None,
                &mut caches,
                if document.quirks { QuirksMode::Quirks } else { QuirksMode::NoQuirks },
                NeedsSelectorFlags::No,
                MatchingForInvalidation::No,
            );
            context.scope_element =
                View::of(document, scope).map(|view| OpaqueElement::new(view.element));
            View::of(document, id)
                .is_some_and(|view| matches_selector_list(&self.0, view, &mut context))
        })
    }
}

#[derive(Debug, Clone, Copy)]
struct View<'a> {
    document: &'a Document,
    id: NodeId,
    element: &'a Element,
}

impl<'a> View<'a> {
    fn of(document: &'a Document, id: NodeId) -> Option<Self> {
        Some(Self { document, id, element: document.element(id)? })
    }

    fn first(&self, mut nodes: impl Iterator<Item = NodeId>) -> Option<Self> {
        nodes.find_map(|id| Self::of(self.document, id))
    }
}

impl selectors::Element for View<'_> {
    type Impl = Types;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.element)
    }

    fn parent_element(&self) -> Option<Self> {
        Self::of(self.document, self.document.parent(self.id)?)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.first(self.document.preceding(self.id))
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.first(self.document.following(self.id))
    }

    fn first_element_child(&self) -> Option<Self> {
        self.first(self.document.children(self.id))
    }

    fn is_html_element_in_html_document(&self) -> bool {
        self.element.html_tag().is_some()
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
            let elsewhere =
                matches!(namespace, NamespaceConstraint::Specific(url) if **url != key.ns);
            key.local == name.0 && !elsewhere && operation.eval_str(value)
        })
    }

    fn match_non_ts_pseudo_class(
        &self,
        class: &PseudoClass,
        _: &mut MatchingContext<Types>,
    ) -> bool {
        match class {
            PseudoClass::Link => self.is_link(),
            PseudoClass::Interactive => false,
            PseudoClass::Checked => match self.element.html_tag() {
                Some("input") => self.element.attribute("checked").is_some(),
                Some("option") => self.element.attribute("selected").is_some(),
                _ => false,
            },
            PseudoClass::Disabled => self.element.is_disabled(),
            PseudoClass::Enabled => self.element.is_form_control() && !self.element.is_disabled(),
        }
    }

    fn match_pseudo_element(
        &self,
        element: &PseudoElement,
        _: &mut MatchingContext<Types>,
    ) -> bool {
        match *element {}
    }

    fn is_link(&self) -> bool {
        matches!(self.element.html_tag(), Some("a" | "area"))
            && self.element.attribute("href").is_some()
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

    // The rest is for shadow trees and for speed-ups, which this engine does not have.

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
