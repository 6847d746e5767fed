//! What a property's name stands for.

use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::input::read;
use super::longhands::{LONGHANDS, Longhand};
use super::shorthands::{SHORTHANDS, Shorthand};
use super::token::{Token, Tokens, tokenize};
use crate::css::computed::keywords::Direction;

/// An index into [`LONGHANDS`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LonghandId(pub(crate) usize);

impl LonghandId {
    pub(crate) const DIRECTION: Self = Self(0);
    pub(crate) const FONT_SIZE: Self = Self(2);

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..LONGHANDS.len()).map(Self)
    }

    /// Whether a bare 0 is a length to it, and not a number.
    pub(crate) fn takes_zero_as_px(self) -> bool {
        let takes = |token| read(&[token], self.skip).is_some();
        takes(Token::Dimension(2.0, "px".into())) && !takes(Token::Number(2.0, Some(2)))
    }

    /// Whether its value may be a word of the author's own, whose case matters.
    pub(crate) fn takes_names(self) -> bool {
        read(&[Token::word("x")], self.skip).is_some()
    }

    pub(crate) fn initial_tokens(self) -> Tokens {
        thread_local! {
            static ALL: Vec<Tokens> =
                LONGHANDS.iter().map(|one| tokenize(one.initial, None).unwrap_or_default()).collect();
        }
        ALL.with(|all| all[self.0].clone())
    }
}

impl std::ops::Deref for LonghandId {
    type Target = Longhand;

    fn deref(&self) -> &Longhand {
        &LONGHANDS[self.0]
    }
}

/// What one declaration sets.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Property {
    /// Its name, and the longhand that it is in left-to-right and in right-to-left text.
    Longhand(&'static str, [LonghandId; 2]),
    Custom(Rc<str>),
    /// Kept for script to read back, and otherwise ignored.
    Inert(&'static str),
}

impl Property {
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Longhand(name, _) | Self::Inert(name) => name,
            Self::Custom(name) => name,
        }
    }

    pub(crate) fn longhand(&self, direction: Direction) -> Option<LonghandId> {
        if let Self::Longhand(_, ids) = self { Some(ids[direction as usize]) } else { None }
    }
}

/// What a name in a style sheet stands for.
#[derive(Clone)]
pub(crate) enum Named {
    One(Property),
    Shorthand(&'static Shorthand),
}

#[derive(Clone, Copy)]
enum Known {
    Longhand(&'static str, [LonghandId; 2]),
    Shorthand(&'static Shorthand),
    Inert(&'static str),
}

impl Named {
    pub(crate) fn find(name: &str) -> Option<Self> {
        if name.starts_with("--") {
            return (name != "--").then(|| Self::One(Property::Custom(name.into())));
        }
        let known = NAMES.get(name).or_else(|| {
            let name = name.to_ascii_lowercase();
            NAMES.get(name.strip_prefix("-webkit-").unwrap_or(&name))
        });
        Some(match *known? {
            Known::Longhand(name, ids) => Self::One(Property::Longhand(name, ids)),
            Known::Shorthand(shorthand) => Self::Shorthand(shorthand),
            Known::Inert(name) => Self::One(Property::Inert(name)),
        })
    }

    /// Those that a declaration of it sets.
    pub(crate) fn properties(&self) -> Rc<[Property]> {
        match self {
            Self::One(property) => [property.clone()].into(),
            Self::Shorthand(shorthand) => shorthand.properties(),
        }
    }
}

/// The name of every property that a style can hold, in alphabetical order.
pub fn property_names() -> Vec<&'static str> {
    let mut names = Vec::from_iter(NAMES.keys().map(String::as_str));
    names.sort_unstable();
    names
}

/// Properties that cannot change a picture here.
pub(crate) const INERT: &str = "break-after break-before break-inside caret-color color-scheme \
    contain-intrinsic-size content-visibility cursor font-optical-sizing font-smoothing \
    forced-color-adjust orphans overflow-anchor overflow-scrolling overscroll-behavior \
    overscroll-behavior-x overscroll-behavior-y page-break-after page-break-before \
    page-break-inside print-color-adjust resize scroll-behavior scrollbar-color scrollbar-width \
    speak tap-highlight-color text-rendering text-size-adjust touch-action touch-callout \
    user-drag user-select widows";

/// Older names.
const ALIASES: &[(&str, &str)] = &[
    ("word-wrap", "overflow-wrap"),
    ("grid-gap", "gap"),
    ("grid-row-gap", "row-gap"),
    ("grid-column-gap", "column-gap"),
];

/// Logical sides, with what each is in left-to-right and in right-to-left text. Lines are always
/// horizontal.
const SIDES: &[(&str, [&str; 2])] = &[
    ("block-start", ["top", "top"]),
    ("block-end", ["bottom", "bottom"]),
    ("inline-start", ["left", "right"]),
    ("inline-end", ["right", "left"]),
];
const CORNERS: &[(&str, [&str; 2])] = &[
    ("start-start", ["top-left", "top-right"]),
    ("start-end", ["top-right", "top-left"]),
    ("end-start", ["bottom-left", "bottom-right"]),
    ("end-end", ["bottom-right", "bottom-left"]),
];
const SIZES: &[(&str, [&str; 2])] = &[("inline-size", ["width"; 2]), ("block-size", ["height"; 2])];

/// The logical properties, with `*` for the side.
type Family = (&'static str, &'static [(&'static str, [&'static str; 2])]);
const LOGICAL: &[Family] = &[
    ("margin-*", SIDES),
    ("padding-*", SIDES),
    ("inset-*", SIDES),
    ("border-*-width", SIDES),
    ("border-*-style", SIDES),
    ("border-*-color", SIDES),
    ("border-*-radius", CORNERS),
    ("*", SIZES),
    ("min-*", SIZES),
    ("max-*", SIZES),
];

static LOGICAL_NAMES: LazyLock<Vec<(String, [String; 2])>> = LazyLock::new(|| {
    let family = |&(pattern, sides): &Family| {
        let physical = pattern.trim_start_matches("inset-");
        sides.iter().map(move |(side, both)| {
            (pattern.replace('*', side), both.map(|side| physical.replace('*', side)))
        })
    };
    LOGICAL.iter().flat_map(family).collect()
});

static NAMES: LazyLock<FxHashMap<String, Known>> = LazyLock::new(|| {
    let mut names = FxHashMap::<String, Known>::default();
    names.extend(LonghandId::all().map(|id| (id.name.into(), Known::Longhand(id.name, [id; 2]))));
    for (name, physical) in LOGICAL_NAMES.iter() {
        if let [Some(Known::Longhand(_, ltr)), Some(Known::Longhand(_, rtl))] =
            physical.each_ref().map(|name| names.get(name).copied())
        {
            names.insert(name.clone(), Known::Longhand(name, [ltr[0], rtl[0]]));
        }
    }
    names.extend(SHORTHANDS.iter().map(|one| (one.name.into(), Known::Shorthand(one))));
    names.extend(INERT.split(' ').map(|name| (name.into(), Known::Inert(name))));
    for (alias, name) in ALIASES {
        names.insert((*alias).into(), names[*name]);
    }
    names
});
