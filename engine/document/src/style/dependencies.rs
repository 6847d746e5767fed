//! Which things the selectors mention, and where the elements are that a change to each affects.
//!
//! For `.dark > nav a`, a change to the class `dark` can only matter to `a` elements below it.

use rustc_hash::{FxHashMap, FxHashSet};
use selectors::parser::{Combinator, Component, Selector};
use smallvec::SmallVec;

use crate::Element;
use crate::css::pseudo::PseudoClass;
use crate::css::selector::{Types, name_hash};

/// Something about an element that a selector can ask. Names are hashes, as a clash only costs time.
///
/// Of the first five, an earlier one is taken to be rarer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Feature {
    Id(u32),
    Class(u32),
    Tag(u32),
    Attribute(u32),
    /// What every element has.
    Any,
    Hover,
    Active,
    Focus,
    FocusVisible,
    FocusWithin,
    /// Whether a control is ticked, and its text.
    Value,
    /// Whether it is `:valid` or `:invalid`.
    Validity,
    Empty,
    /// Whether it is the first or last child.
    Edge,
    /// Its number among its siblings.
    Index,
    /// Which element comes before it.
    Neighbour,
    /// The result of a `:has()`.
    Has,
}

impl Feature {
    pub(super) const INTERACTIONS: [Self; 5] =
        [Self::Hover, Self::Active, Self::Focus, Self::FocusVisible, Self::FocusWithin];

    pub(super) fn attribute(name: &str) -> Self {
        Self::Attribute(name_hash(name))
    }

    /// The names that `element` has.
    pub(super) fn all_of(element: &Element) -> SmallVec<[Self; 8]> {
        let mut all =
            SmallVec::from_slice(&[Self::Any, Self::Tag(name_hash(element.local_name()))]);
        all.extend(element.attribute("id").map(name_hash).map(Self::Id));
        all.extend(element.classes().map(name_hash).map(Self::Class));
        all.extend(element.attributes().map(|(name, _)| Self::attribute(name)));
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The rarest name that an element must have to match `selector`.
    pub(super) fn of_subject(selector: &Selector<Types>) -> Self {
        let parts = selector.iter_raw_match_order();
        let subject =
            parts.take_while(|part| part.as_combinator().is_none_or(|c| c.is_pseudo_element()));
        let feature = |part: &Component<Types>| match part {
            Component::Is(list) | Component::Where(list) if list.len() == 1 => {
                Some(Self::of_subject(&list.slice()[0]))
            }
            part => Self::named_by(part),
        };
        subject.filter_map(feature).min().unwrap_or(Self::Any)
    }

    fn named_by(part: &Component<Types>) -> Option<Self> {
        Some(match part {
            Component::ID(name) => Self::Id(name_hash(&name.0)),
            Component::Class(name) => Self::Class(name_hash(&name.0)),
            Component::LocalName(name) => Self::Tag(name_hash(&name.name.0)),
            Component::AttributeInNoNamespace { local_name, .. }
            | Component::AttributeInNoNamespaceExists { local_name, .. } => {
                Self::attribute(&local_name.0)
            }
            Component::AttributeOther(attribute) => Self::attribute(&attribute.local_name.0),
            _ => return None,
        })
    }

    pub(super) fn is_structural(self) -> bool {
        self >= Self::Empty
    }
}

/// The way from an element that changed to those that it may affect.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Path {
    /// To one of so many following siblings, or to itself if 0.
    pub(super) siblings: usize,
    /// And from there to the descendants.
    pub(super) deep: bool,
}

impl Path {
    pub(super) const ALL_SIBLINGS: usize = usize::MAX;
    const BELOW: Self = Self { siblings: 0, deep: true };
}

/// Where in a selector a feature stands.
#[derive(Clone, Copy)]
enum Place {
    At(Path),
    InsideHas,
    /// Where no path describes its reach.
    Anywhere,
}

#[derive(Default)]
pub(super) struct Dependencies {
    /// For each feature, the paths from it, each with the names of the subjects at its end.
    pub(super) paths: FxHashMap<Feature, FxHashMap<Path, FxHashSet<Feature>>>,
    pub(super) inside_has: FxHashSet<Feature>,
    /// Whether some `:has()` looks at siblings.
    pub(super) has_looks_sideways: bool,
    /// A change to one of these restyles everything.
    pub(super) anywhere: FxHashSet<Feature>,
    pub(super) counts_filtered_siblings: bool,
}

impl Dependencies {
    pub(super) fn add(&mut self, selector: &Selector<Types>, subject: Feature) {
        self.visit(selector, Place::At(Path::default()), false, subject);
    }

    /// Goes from right to left. `is_relative` is for the argument of a `:has()` itself.
    fn visit(
        &mut self,
        selector: &Selector<Types>,
        mut place: Place,
        is_relative: bool,
        subject: Feature,
    ) {
        for part in selector.iter_raw_match_order() {
            match part {
                Component::Combinator(combinator) => {
                    place = self.cross(*combinator, place, is_relative, subject);
                }
                Component::Is(list) | Component::Where(list) | Component::Negation(list) => {
                    list.slice().iter().for_each(|one| self.visit(one, place, false, subject));
                }
                Component::Has(list) => {
                    self.note(Feature::Has, place, subject);
                    list.iter()
                        .for_each(|one| self.visit(&one.selector, Place::InsideHas, true, subject));
                }
                Component::NthOf(nth) => {
                    self.counts_filtered_siblings = true;
                    self.note(Feature::Index, place, subject);
                    nth.selectors()
                        .iter()
                        .for_each(|one| self.visit(one, Place::Anywhere, false, subject));
                }
                Component::Nth(nth)
                    if nth.is_simple_edge() || nth.ty == selectors::parser::NthType::OnlyChild =>
                {
                    self.note(Feature::Edge, place, subject);
                }
                Component::Nth(_) => self.note(Feature::Index, place, subject),
                Component::Empty => self.note(Feature::Empty, place, subject),
                Component::NonTSPseudoClass(class) => self.pseudo_class(class, place, subject),
                Component::LocalName(_) => {}
                part => Feature::named_by(part)
                    .into_iter()
                    .for_each(|one| self.note(one, place, subject)),
            }
        }
    }

    /// The place of what is left of `combinator`, given that of what is right of it.
    fn cross(
        &mut self,
        combinator: Combinator,
        place: Place,
        is_relative: bool,
        subject: Feature,
    ) -> Place {
        match place {
            _ if combinator.is_pseudo_element() => place,
            Place::At(_) if !combinator.is_sibling() => Place::At(Path::BELOW),
            Place::At(path) => {
                self.note(Feature::Neighbour, place, subject);
                if combinator == Combinator::NextSibling {
                    return Place::At(Path { siblings: path.siblings.saturating_add(1), ..path });
                }
                let left = Place::At(Path { siblings: Path::ALL_SIBLINGS, ..path });
                self.note(Feature::Neighbour, left, subject);
                left
            }
            Place::InsideHas if is_relative => {
                self.has_looks_sideways |= combinator.is_sibling();
                place
            }
            Place::InsideHas | Place::Anywhere => {
                self.anywhere.insert(Feature::Neighbour);
                Place::Anywhere
            }
        }
    }

    fn pseudo_class(&mut self, class: &PseudoClass, place: Place, subject: Feature) {
        use PseudoClass::*;
        // A state of its own, attributes of its own, and an attribute of any ancestor.
        let (state, own, inherited): (_, &[&str], _) = match class {
            Hover => (Some(Feature::Hover), &[], None),
            Active => (Some(Feature::Active), &[], None),
            Focus => (Some(Feature::Focus), &[], None),
            FocusVisible => {
                self.note(Feature::Focus, place, subject);
                (Some(Feature::FocusVisible), &["type"], None)
            }
            FocusWithin => (Some(Feature::FocusWithin), &[], None),
            Link => (None, &["href"], None),
            Checked => (Some(Feature::Value), &["checked", "selected", "type"], None),
            Disabled | Enabled => (None, &[], Some("disabled")),
            Valid | Invalid => (Some(Feature::Validity), &[], None),
            Required | Optional => (None, &["required"], None),
            ReadOnly | ReadWrite => (None, &["readonly", "type"], Some("disabled")),
            PlaceholderShown => (Some(Feature::Value), &["placeholder", "type", "value"], None),
            Open => (None, &["open"], None),
            Language(_) => (None, &[], Some("lang")),
            Defined | Never(_) => return,
        };
        let attributes = own.iter().chain(&inherited).map(|name| Feature::attribute(name));
        attributes.chain(state).for_each(|feature| self.note(feature, place, subject));
        if let Some(name) = inherited {
            let above =
                if let Place::At(_) = place { Place::At(Path::BELOW) } else { Place::Anywhere };
            self.note(Feature::attribute(name), above, subject);
        }
    }

    fn note(&mut self, feature: Feature, place: Place, subject: Feature) {
        match place {
            Place::At(path) => {
                self.paths.entry(feature).or_default().entry(path).or_default().insert(subject)
            }
            Place::InsideHas => self.inside_has.insert(feature),
            Place::Anywhere if feature.is_structural() => self.anywhere.insert(Feature::Neighbour),
            Place::Anywhere => self.anywhere.insert(feature),
        };
    }
}
