//! Parsing selectors, and the types that the `selectors` crate needs from us to do it.

use std::fmt;

use cssparser::{ParseError, ToCss};
use html5ever::{LocalName, Namespace};
use precomputed_hash::PrecomputedHash;
use selectors::parser::{self, ParseRelative, SelectorList, SelectorParseErrorKind};

/// A parsed list of selectors, such as `#a > p, li:first-child`.
#[derive(Debug, Clone)]
pub struct Selectors(pub(super) SelectorList<Types>);

impl Selectors {
    /// Parses `text`, or returns `None` if it is invalid or uses something that we lack.
    pub fn parse(text: &str) -> Option<Self> {
        cssparser::Parser::new(text)
            .parse_entirely(|input| SelectorList::parse(&Types, input, ParseRelative::No))
            .ok()
            .map(Self)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Types;

impl selectors::SelectorImpl for Types {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Name;
    type Identifier = Name;
    type LocalName = Name;
    type NamespacePrefix = Name;
    type NamespaceUrl = Namespace;
    type BorrowedLocalName = Name;
    type BorrowedNamespaceUrl = Namespace;
    type NonTSPseudoClass = PseudoClass;
    type PseudoElement = PseudoElement;
}

impl parser::Parser<'_> for Types {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_non_ts_pseudo_class(
        &self,
        name: &str,
    ) -> Result<PseudoClass, ParseError<Self::Error>> {
        let known = PSEUDO_CLASSES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        known
            .map(|&(_, class)| class)
            .ok_or(ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement))
    }
}

/// An interned string.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Name(pub(super) LocalName);

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl ToCss for Name {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, out)
    }
}

impl PrecomputedHash for Name {
    fn precomputed_hash(&self) -> u32 {
        self.0.precomputed_hash()
    }
}

/// The pseudo-classes that depend on more than the shape of the tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum PseudoClass {
    Link,
    Checked,
    Disabled,
    Enabled,
    /// A state that only a user could bring about.
    Interactive,
}

const PSEUDO_CLASSES: &[(&str, PseudoClass)] = &[
    ("link", PseudoClass::Link),
    ("any-link", PseudoClass::Link),
    ("checked", PseudoClass::Checked),
    ("disabled", PseudoClass::Disabled),
    ("enabled", PseudoClass::Enabled),
    ("active", PseudoClass::Interactive),
    ("focus", PseudoClass::Interactive),
    ("hover", PseudoClass::Interactive),
    ("visited", PseudoClass::Interactive),
];

impl parser::NonTSPseudoClass for PseudoClass {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

impl ToCss for PseudoClass {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        let name = PSEUDO_CLASSES.iter().find(|(_, class)| class == self);
        name.map_or(Ok(()), |(name, _)| write!(out, ":{name}"))
    }
}

/// There are none without a style system.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum PseudoElement {}

impl parser::PseudoElement for PseudoElement {}

impl ToCss for PseudoElement {
    fn to_css<W: fmt::Write>(&self, _: &mut W) -> fmt::Result {
        match *self {}
    }
}
