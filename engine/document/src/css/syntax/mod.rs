//! The grammars of property values. Each knows how to parse, write and interpolate its value.
//!
//! This file has the ways to build one grammar from another.

pub(crate) mod align;
pub(crate) mod amounts;
pub(crate) mod background;
pub(crate) mod filter;
pub(crate) mod gradient;
pub(crate) mod grid;
mod image_set;
pub(crate) mod masking;
pub(crate) mod motion;
mod shape;
pub(crate) mod svg;
pub(crate) mod text;
pub(crate) mod transform;
mod transform_mix;
pub(crate) mod words;

use std::marker::PhantomData;
use std::rc::Rc;

use browserlab_raster::Color;
use taffy::Size;

use super::input::Input;
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::Keyword;

pub(crate) trait Syntax {
    type Value: Clone + PartialEq;

    /// May consume tokens even when it fails. [`Input::parse`] puts them back.
    fn parse(input: &mut Input) -> Option<Self::Value>;

    /// As `getComputedStyle` has it for an element with this `style`.
    fn write(value: &Self::Value, style: &ComputedStyle) -> String;

    /// A value on the way from one to the other, or `None` if there is nothing between them.
    fn mix(_from: &Self::Value, _to: &Self::Value, _blend: Blend) -> Option<Self::Value> {
        None
    }
}

/// A point on the way between two values.
#[derive(Clone, Copy)]
pub(crate) struct Blend {
    /// From 0 to 1, or beyond where an easing overshoots.
    pub(crate) progress: f32,
    pub(crate) current_color: Color,
}

impl Blend {
    pub(crate) fn between(self, from: f32, to: f32) -> f32 {
        from + (to - from) * self.progress
    }
}

/// The word that goes with `value` in a table for [`Input::choose`].
pub(crate) fn word_for<T: PartialEq>(choices: &[(T, &str)], value: &T) -> Option<String> {
    choices.iter().find(|choice| choice.0 == *value).map(|choice| choice.1.into())
}

pub(crate) fn write_all<S: Syntax>(
    values: &[S::Value],
    separator: &str,
    style: &ComputedStyle,
) -> String {
    Vec::from_iter(values.iter().map(|value| S::write(value, style))).join(separator)
}

impl<K: Keyword> Syntax for K {
    type Value = K;

    fn parse(input: &mut Input) -> Option<K> {
        input.choose(K::ALL)
    }

    fn write(value: &K, _: &ComputedStyle) -> String {
        word_for(K::ALL, value).unwrap_or_default()
    }
}

/// `S`, or a word that stands for `None`.
pub(crate) struct WordOr<const WORD: usize, S>(PhantomData<S>);
const WORDS: [&str; 3] = ["auto", "none", "normal"];
pub(crate) type AutoOr<S> = WordOr<0, S>;
pub(crate) type NoneOr<S> = WordOr<1, S>;
pub(crate) type NormalOr<S> = WordOr<2, S>;

impl<const WORD: usize, S: Syntax> Syntax for WordOr<WORD, S> {
    type Value = Option<S::Value>;

    fn parse(input: &mut Input) -> Option<Self::Value> {
        if input.eat(WORDS[WORD]) { Some(None) } else { S::parse(input).map(Some) }
    }

    fn write(value: &Self::Value, style: &ComputedStyle) -> String {
        value.as_ref().map_or(WORDS[WORD].into(), |value| S::write(value, style))
    }

    fn mix(from: &Self::Value, to: &Self::Value, blend: Blend) -> Option<Self::Value> {
        S::mix(from.as_ref()?, to.as_ref()?, blend).map(Some)
    }
}

/// One or more of `S`, with commas between them.
pub(crate) struct List<S>(PhantomData<S>);

impl<S: Syntax> Syntax for List<S> {
    type Value = Vec<S::Value>;

    fn parse(input: &mut Input) -> Option<Self::Value> {
        input.list(S::parse)
    }

    fn write(values: &Self::Value, style: &ComputedStyle) -> String {
        write_all::<S>(values, ", ", style)
    }

    fn mix(from: &Self::Value, to: &Self::Value, blend: Blend) -> Option<Self::Value> {
        let pairs = from.iter().cycle().zip(to.iter().cycle()).take(from.len().max(to.len()));
        pairs.map(|(from, to)| S::mix(from, to, blend)).collect()
    }
}

/// A list that is inherited, and so must be cheap to copy.
pub(crate) struct Shared<S>(PhantomData<S>);

impl<T: Clone + PartialEq, S: Syntax<Value = Vec<T>>> Syntax for Shared<S> {
    type Value = Rc<[T]>;

    fn parse(input: &mut Input) -> Option<Rc<[T]>> {
        S::parse(input).map(Rc::from)
    }

    fn write(values: &Rc<[T]>, style: &ComputedStyle) -> String {
        S::write(&values.to_vec(), style)
    }

    fn mix(from: &Rc<[T]>, to: &Rc<[T]>, blend: Blend) -> Option<Rc<[T]>> {
        S::mix(&from.to_vec(), &to.to_vec(), blend).map(Rc::from)
    }
}

/// One `S` for both axes, or one for each.
pub(crate) struct Axes<S>(PhantomData<S>);

impl<S: Syntax> Syntax for Axes<S> {
    type Value = Size<S::Value>;

    fn parse(input: &mut Input) -> Option<Self::Value> {
        let width = S::parse(input)?;
        Some(Size { height: input.parse::<S>().unwrap_or_else(|| width.clone()), width })
    }

    fn write(size: &Self::Value, style: &ComputedStyle) -> String {
        let [width, height] = [&size.width, &size.height].map(|value| S::write(value, style));
        if width == height { width } else { format!("{width} {height}") }
    }

    fn mix(from: &Self::Value, to: &Self::Value, blend: Blend) -> Option<Self::Value> {
        let width = S::mix(&from.width, &to.width, blend)?;
        Some(Size { width, height: S::mix(&from.height, &to.height, blend)? })
    }
}
