//! Every shorthand property. A shorthand only deals its tokens out among its longhands.

use std::cell::OnceCell;
use std::rc::Rc;

use super::expand;
use super::font;
use super::input::{Input, read};
use super::property::{LonghandId, Named, Property};
use super::token::{Token, Tokens};
use crate::css::computed::keywords::Direction;

/// The tokens of each longhand, or `None` for its initial value.
pub(super) type Parts = Vec<Option<Vec<Token>>>;

#[derive(Debug)]
pub(crate) struct Shorthand {
    pub(crate) name: &'static str,
    /// In which `*` is the shorthand's own name, and `+` each of top, right, bottom and left.
    longhands: &'static str,
    pub(super) form: Form,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Form {
    /// One value, or more for the later longhands: two of two, or up to four sides.
    Sides,
    /// The values of so many longhands, in any order. Further longhands repeat them.
    AnyOrder(usize),
    /// Lists, with commas between, of values in any order.
    Layers,
    /// Grid lines with slashes between them.
    Lines,
    Other(fn(&mut Input, &[LonghandId]) -> Option<Parts>),
}

macro_rules! shorthands {
    ($($name:literal: $form:expr => $longhands:literal;)+) => {
        /// Of two that cover the same longhands, the earlier is the one to write.
        pub(crate) static SHORTHANDS: &[Shorthand] = {
            use Form::*;
            &[$(Shorthand { name: $name, longhands: $longhands, form: $form }),+]
        };
    };
}

shorthands! {
    "all": Other(|_, _| None) => "";
    "margin": Sides => "*-+";
    "padding": Sides => "*-+";
    "inset": Sides => "+";
    "margin-block": Sides => "*-start *-end";
    "margin-inline": Sides => "*-start *-end";
    "padding-block": Sides => "*-start *-end";
    "padding-inline": Sides => "*-start *-end";
    "inset-block": Sides => "*-start *-end";
    "inset-inline": Sides => "*-start *-end";
    "border": AnyOrder(3) => "*-top-width *-top-style *-top-color *-right-width *-right-style \
        *-right-color *-bottom-width *-bottom-style *-bottom-color *-left-width *-left-style \
        *-left-color";
    "border-width": Sides => "border-+-width";
    "border-style": Sides => "border-+-style";
    "border-color": Sides => "border-+-color";
    "border-top": AnyOrder(3) => "*-width *-style *-color";
    "border-right": AnyOrder(3) => "*-width *-style *-color";
    "border-bottom": AnyOrder(3) => "*-width *-style *-color";
    "border-left": AnyOrder(3) => "*-width *-style *-color";
    "border-block": AnyOrder(3) => "*-start-width *-start-style *-start-color *-end-width \
        *-end-style *-end-color";
    "border-inline": AnyOrder(3) => "*-start-width *-start-style *-start-color *-end-width \
        *-end-style *-end-color";
    "border-block-start": AnyOrder(3) => "*-width *-style *-color";
    "border-block-end": AnyOrder(3) => "*-width *-style *-color";
    "border-inline-start": AnyOrder(3) => "*-width *-style *-color";
    "border-inline-end": AnyOrder(3) => "*-width *-style *-color";
    "border-block-width": Sides => "border-block-start-width border-block-end-width";
    "border-block-style": Sides => "border-block-start-style border-block-end-style";
    "border-block-color": Sides => "border-block-start-color border-block-end-color";
    "border-inline-width": Sides => "border-inline-start-width border-inline-end-width";
    "border-inline-style": Sides => "border-inline-start-style border-inline-end-style";
    "border-inline-color": Sides => "border-inline-start-color border-inline-end-color";
    "border-radius": Other(expand::border_radius) => "border-top-left-radius \
        border-top-right-radius border-bottom-right-radius border-bottom-left-radius";
    "outline": AnyOrder(3) => "*-color *-style *-width";
    "overflow": Sides => "*-x *-y";
    "background": Other(expand::background) => "*-image *-position-x *-position-y *-size *-repeat \
        *-origin *-clip *-color";
    "background-position": Other(expand::background_position) => "*-x *-y";
    "mask": Other(expand::mask) => "*-image *-position *-size *-repeat *-origin *-clip *-composite \
        *-mode";
    "font": Other(font::expand) => "*-style *-weight *-size line-height *-family *-variant-numeric \
        *-variant-caps *-stretch";
    "font-variant": AnyOrder(2) => "*-caps *-numeric";
    "list-style": Other(expand::list_style) => "*-position *-type";
    "text-decoration": AnyOrder(3) => "*-line *-thickness *-color";
    "flex": Other(expand::flex) => "*-grow *-shrink *-basis";
    "flex-flow": AnyOrder(2) => "flex-direction flex-wrap";
    "gap": Sides => "row-gap column-gap";
    "place-content": Sides => "align-content justify-content";
    "place-items": Sides => "align-items justify-items";
    "place-self": Sides => "align-self justify-self";
    "grid": Other(expand::grid) => "*-template-rows *-template-columns *-template-areas \
        *-auto-flow *-auto-rows *-auto-columns";
    "grid-template": Other(expand::grid_template) => "*-rows *-columns *-areas";
    "grid-area": Lines => "grid-row-start grid-column-start grid-row-end grid-column-end";
    "grid-row": Lines => "*-start *-end";
    "grid-column": Lines => "*-start *-end";
    "marker": AnyOrder(1) => "*-start *-mid *-end";
    "transition": Layers => "*-property *-duration *-timing-function *-delay";
    "animation": Layers => "*-duration *-timing-function *-delay *-iteration-count *-direction \
        *-fill-mode *-play-state *-name";
}

/// Words that a shorthand may have for something that is not drawn. The rest of it still applies.
const LEFT_OUT: &[(&str, &[&str])] = &[
    ("background", &["fixed", "local"]),
    ("text-decoration", &["double", "dotted", "dashed", "wavy"]),
    ("transition", &["allow-discrete"]),
];
/// Words that ask for what is done anyway.
const DEFAULTS: &[(&str, &str)] = &[("background", "scroll"), ("text-decoration", "solid")];

impl Shorthand {
    pub(crate) fn properties(&self) -> Rc<[Property]> {
        thread_local! {
            static ALL: Vec<OnceCell<Rc<[Property]>>> =
                vec![Default::default(); SHORTHANDS.len()];
        }
        let index = SHORTHANDS.element_offset(self).unwrap_or(0);
        ALL.with(|all| all[index].get_or_init(|| self.look_up_properties()).clone())
    }

    fn look_up_properties(&self) -> Rc<[Property]> {
        let pattern = self.longhands.replace('*', self.name);
        let names = match &*pattern {
            "" => Vec::from_iter(LonghandId::all().skip(1).map(|id| id.name.into())),
            _ if pattern.contains('+') => {
                ["top", "right", "bottom", "left"].map(|side| pattern.replace('+', side)).into()
            }
            _ => pattern.split(' ').map(String::from).collect(),
        };
        names
            .iter()
            .filter_map(|name| Named::find(name))
            .flat_map(|n| n.properties().to_vec())
            .collect()
    }

    pub(crate) fn longhands(&self) -> Vec<LonghandId> {
        self.properties().iter().filter_map(|one| one.longhand(Direction::Ltr)).collect()
    }

    /// Whether `tokens` ask for something that is not drawn.
    pub(crate) fn is_partial(&self, tokens: &[Token]) -> bool {
        tokens.iter().any(|token| self.leaves_out(token))
    }

    fn leaves_out(&self, token: &Token) -> bool {
        let words = LEFT_OUT.iter().find(|entry| entry.0 == self.name).map_or(&[][..], |e| e.1);
        token.as_word().is_some_and(|word| words.contains(&word))
            || (self.name == "list-style" && matches!(token, Token::Url(..)))
    }

    /// The tokens of each of its longhands, if `tokens` are valid.
    pub(crate) fn expand(&self, tokens: &[Token]) -> Option<Vec<Tokens>> {
        let is_default =
            |t: &Token| t.as_word().is_some_and(|w| DEFAULTS.contains(&(self.name, w)));
        let kept = tokens.iter().filter(|token| !self.leaves_out(token) && !is_default(token));
        let (kept, ids) = (Vec::from_iter(kept.cloned()), self.longhands());
        let parts = match self.form {
            _ if kept.is_empty() && !tokens.is_empty() => vec![None; ids.len()],
            Form::Sides => read(&kept, |input| expand::sides(input, &ids))?,
            Form::AnyOrder(count) => read(&kept, |input| expand::any_order(input, &ids[..count]))?,
            Form::Layers => read(&kept, |input| expand::layers(input, &ids, expand::any_order))?,
            Form::Lines => read(&kept, |input| expand::grid_lines(input, &ids))?,
            Form::Other(expand) => read(&kept, |input| expand(input, &ids))?,
        };
        let part = |(id, part): (&LonghandId, &Option<Vec<Token>>)| match part {
            Some(tokens) => read(tokens, id.skip).map(|()| tokens[..].into()),
            None => Some(id.initial_tokens()),
        };
        ids.iter().zip(parts.iter().cycle()).map(part).collect()
    }
}
