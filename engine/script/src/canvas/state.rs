//! The drawing state, and the attributes that simply hold a part of it.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use boa_engine::Context;
use browserlab_document::serialize_color;
use browserlab_frame::canvas::ClipPath;
use browserlab_frame::canvas::scaling::mipmap_size;
use browserlab_raster::{Color, Composite, PixelSize};
use kurbo::{Affine, Cap, Join, Stroke, Vec2};

use super::context::This;
use super::filter::FilterState;
use super::font::TextState;
use super::styles::{Style, color_of};
use crate::webidl::{FromJs, Interface, Iterable, ToJs};

const CAPS: &[(&str, Cap)] = &[("butt", Cap::Butt), ("round", Cap::Round), ("square", Cap::Square)];
const JOINS: &[(&str, Join)] =
    &[("miter", Join::Miter), ("round", Join::Round), ("bevel", Join::Bevel)];
const QUALITIES: &[(&str, Quality)] =
    &[("low", Quality::Low), ("medium", Quality::Medium), ("high", Quality::High)];

/// DEVIATION: `High` enlarges bilinearly too, where Chromium is bicubic.
#[derive(Clone, Copy, PartialEq)]
enum Quality {
    Low,
    Medium,
    High,
}

#[derive(Clone)]
pub(super) struct State {
    pub(super) transform: Affine,
    pub(super) clip: Option<Rc<ClipPath>>,
    pub(super) fill: Style,
    pub(super) stroke: Style,
    pub(super) pen: Stroke,
    pub(super) global_alpha: f64,
    pub(super) composite: Composite,
    pub(super) filter: FilterState,
    pub(super) shadow_offset: Vec2,
    pub(super) shadow_blur: f64,
    pub(super) shadow_color: Color,
    pub(super) smoothing: bool,
    smoothing_quality: Quality,
    pub(super) text: TextState,
}

impl Default for State {
    fn default() -> Self {
        Self {
            transform: Affine::IDENTITY,
            clip: None,
            fill: Style::Color(Color::BLACK),
            stroke: Style::Color(Color::BLACK),
            pen: Stroke::new(1.0)
                .with_caps(Cap::Butt)
                .with_join(Join::Miter)
                .with_miter_limit(10.0),
            global_alpha: 1.0,
            composite: Composite::SourceOver,
            filter: FilterState::default(),
            shadow_offset: Vec2::ZERO,
            shadow_blur: 0.0,
            shadow_color: Color::default(),
            smoothing: true,
            smoothing_quality: Quality::Low,
            text: TextState::default(),
        }
    }
}

impl State {
    /// The size to sample an image of `size` at, which `transform` takes to device pixels.
    pub(super) fn sampled_size(&self, size: PixelSize, transform: Affine) -> PixelSize {
        let uses_mipmaps = self.smoothing && self.smoothing_quality != Quality::Low;
        if uses_mipmaps { mipmap_size(size, transform) } else { size }
    }

    pub(super) fn inverse(&self) -> Option<Affine> {
        Some(self.transform.inverse()).filter(Affine::is_finite)
    }
}

/// The current state, on top of the saved ones.
#[derive(Default)]
pub(super) struct StateStack {
    current: State,
    saved: Vec<State>,
}

impl Deref for StateStack {
    type Target = State;

    fn deref(&self) -> &State {
        &self.current
    }
}

impl DerefMut for StateStack {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.current
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .method("save", save)
        .method("restore", restore)
        .include(number(
            "globalAlpha",
            |s| &mut s.global_alpha,
            |alpha| (0.0..=1.0).contains(&alpha),
        ))
        .include(keyword("globalCompositeOperation", Composite::NAMES, |s| &mut s.composite))
        .include(property("imageSmoothingEnabled", |s| &mut s.smoothing, Some::<bool>))
        .include(keyword("imageSmoothingQuality", QUALITIES, |s| &mut s.smoothing_quality))
        .include(number("lineWidth", |s| &mut s.pen.width, |width| width > 0.0))
        .include(number("miterLimit", |s| &mut s.pen.miter_limit, |limit| limit > 0.0))
        .include(keyword("lineJoin", JOINS, |s| &mut s.pen.join))
        .attribute(
            "lineCap",
            |_: &mut Context, this: This| name_in(CAPS, this.state.borrow().pen.end_cap),
            set_line_cap,
        )
        .include(number("lineDashOffset", |s| &mut s.pen.dash_offset, |_| true))
        .method("setLineDash", set_line_dash)
        .method("getLineDash", |_: &mut Context, this: This| {
            this.state.borrow().pen.dash_pattern.to_vec()
        })
        .include(number("shadowOffsetX", |s| &mut s.shadow_offset.x, |_| true))
        .include(number("shadowOffsetY", |s| &mut s.shadow_offset.y, |_| true))
        .include(number("shadowBlur", |s| &mut s.shadow_blur, |blur| blur >= 0.0))
        .attribute(
            "shadowColor",
            |_: &mut Context, this: This| serialize_color(this.state.borrow().shadow_color),
            |_: &mut Context, this: This, text: String| {
                if let Some(color) = color_of(&text, &this) {
                    this.state.borrow_mut().shadow_color = color;
                }
            },
        )
}

/// An attribute for one field of the state. A value that `accept` refuses leaves it as it was.
fn property<T: Copy + FromJs + ToJs + 'static>(
    name: &'static str,
    field: fn(&mut State) -> &mut T,
    accept: impl Fn(T) -> Option<T> + Copy + 'static,
) -> impl FnOnce(Interface) -> Interface {
    let get = move |_: &mut Context, this: This| *field(&mut this.state.borrow_mut());
    let set = move |_: &mut Context, this: This, value: T| {
        if let Some(value) = accept(value) {
            *field(&mut this.state.borrow_mut()) = value;
        }
    };
    move |interface| interface.attribute(name, get, set)
}

fn number(
    name: &'static str,
    field: fn(&mut State) -> &mut f64,
    is_valid: fn(f64) -> bool,
) -> impl FnOnce(Interface) -> Interface {
    property(name, field, move |value| (value.is_finite() && is_valid(value)).then_some(value))
}

/// An attribute that takes one of the names in `table`, and ignores any other.
pub(super) fn keyword<T: Copy + PartialEq + 'static>(
    name: &'static str,
    table: &'static [(&'static str, T)],
    field: fn(&mut State) -> &mut T,
) -> impl FnOnce(Interface) -> Interface {
    let get =
        move |_: &mut Context, this: This| name_in(table, *field(&mut this.state.borrow_mut()));
    let set = move |_: &mut Context, this: This, name: String| {
        if let Some(value) = named_in(table, &name) {
            *field(&mut this.state.borrow_mut()) = value;
        }
    };
    move |interface| interface.attribute(name, get, set)
}

fn name_in<T: PartialEq>(table: &[(&'static str, T)], value: T) -> Option<&'static str> {
    table.iter().find(|(_, candidate)| *candidate == value).map(|(name, _)| *name)
}

fn named_in<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(candidate, _)| *candidate == name).map(|(_, value)| *value)
}

fn set_line_cap(_: &mut Context, this: This, name: String) {
    if let Some(cap) = named_in(CAPS, &name) {
        let pen = &mut this.state.borrow_mut().current.pen;
        (pen.start_cap, pen.end_cap) = (cap, cap);
    }
}

fn set_line_dash(_: &mut Context, this: This, Iterable(lengths): Iterable<f64>) {
    if lengths.iter().all(|length| length.is_finite() && *length >= 0.0) {
        this.state.borrow_mut().pen.dash_pattern = lengths.repeat(1 + lengths.len() % 2).into();
    }
}

fn save(_: &mut Context, this: This) {
    let StateStack { current, saved } = &mut *this.state.borrow_mut();
    saved.push(current.clone());
}

fn restore(_: &mut Context, this: This) {
    let mut stack = this.state.borrow_mut();
    if let Some(state) = stack.saved.pop() {
        stack.current = state;
    }
}
