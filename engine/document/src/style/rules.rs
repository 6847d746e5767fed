//! The rules that apply, filed so that an element is tried only against those that may match it.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use selectors::context::MatchingContext;
use selectors::matching::{matches_selector, selector_may_match};
use selectors::parser::{AncestorHashes, Selector};

use super::cascade::{Level, Matched};
use super::dependencies::{Dependencies, Feature};
use crate::css::keyframes::Keyframes;
use crate::css::matching::{MatchedElement, quirks_mode};
use crate::css::pseudo::PseudoElement;
use crate::css::selector::Types;
use crate::css::siblings::{Searches, subject_offset};
use crate::{Declarations, FontFace, Pseudo, Selectors};

#[derive(Default)]
pub(super) struct Rules {
    pub(super) quirks: bool,
    /// For the element itself and for each pseudo-element, by one thing that the subject must have.
    pub(super) buckets: [FxHashMap<Feature, Vec<Candidate>>; 5],
    pub(super) dependencies: Dependencies,
    pub(super) font_faces: Vec<FontFace>,
    pub(super) keyframes: FxHashMap<Rc<str>, Rc<Keyframes>>,
}

/// One selector of a rule.
pub(super) struct Candidate {
    selector: Selector<Types>,
    /// Names that its subject's ancestors must have.
    hashes: AncestorHashes,
    /// Where its subject is, if it is one for [`Searches`] to match.
    searches_from: Option<usize>,
    block: Rc<Declarations>,
    level: Level,
    order: usize,
}

fn slot(pseudo: Option<Pseudo>) -> usize {
    pseudo.map_or(0, |pseudo| pseudo as usize + 1)
}

impl Rules {
    pub(super) fn add(
        &mut self,
        selectors: &Selectors,
        block: Rc<Declarations>,
        level: Level,
        order: usize,
    ) {
        for selector in selectors.0.slice() {
            let pseudo = match selector.pseudo_element() {
                Some(PseudoElement::Absent(_)) => continue,
                Some(PseudoElement::Styled(pseudo)) => Some(*pseudo),
                None => None,
            };
            let key = Feature::of_subject(selector);
            self.dependencies.add(selector, key);
            let hashes = AncestorHashes::new(selector, quirks_mode(self.quirks));
            let candidate = Candidate {
                selector: selector.clone(),
                hashes,
                searches_from: subject_offset(selector),
                block: block.clone(),
                level,
                order,
            };
            self.buckets[slot(pseudo)].entry(key).or_default().push(candidate);
        }
    }

    /// The rules that match an element with `features`, weakest first.
    pub(super) fn matching(
        &self,
        element: MatchedElement,
        features: &[Feature],
        pseudo: Option<Pseudo>,
        context: &mut MatchingContext<Types>,
        searches: &mut Searches,
    ) -> Vec<Matched> {
        let buckets = &self.buckets[slot(pseudo)];
        let candidates = features.iter().filter_map(|feature| buckets.get(feature)).flatten();
        let mut found = Vec::from_iter(candidates.filter(|one| {
            context.bloom_filter.is_none_or(|filter| selector_may_match(&one.hashes, filter))
                && match one.searches_from {
                    Some(offset) => searches.matches(&one.selector, offset, element, context),
                    None => matches_selector(&one.selector, 0, None, element, context),
                }
        }));
        found.sort_unstable_by_key(|one| (one.level, one.selector.specificity(), one.order));
        found.iter().map(|one| Matched { level: one.level, block: one.block.clone() }).collect()
    }
}
