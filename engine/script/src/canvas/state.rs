//! The drawing state, and the members that change it.

use std::ops::{Deref, DerefMut};

use boa_engine::{Context, JsResult, JsValue};
use browserlab_document::{parse_color, serialize_color};
use browserlab_raster::Color;
use kurbo::{Affine, Cap, Join, Stroke};

use super::context::{This, all_finite};
use super::text::TextState;
use crate::page::page;
use crate::webidl::{Dictionary, FromJs, Interface, Rest, ToJs, type_error};

const CAPS: [(&str, Cap); 3] =
    [("butt", Cap::Butt), ("round", Cap::Round), ("square", Cap::Square)];
const JOINS: [(&str, Join); 3] =
    [("miter", Join::Miter), ("round", Join::Round), ("bevel", Join::Bevel)];

#[derive(Clone)]
pub(super) struct State {
    pub(super) transform: Affine,
    pub(super) fill: Color,
    pub(super) stroke: Color,
    pub(super) pen: Stroke,
    pub(super) global_alpha: f64,
    pub(super) smoothing: bool,
    pub(super) text: TextState,
}

impl Default for State {
    fn default() -> Self {
        Self {
            transform: Affine::IDENTITY,
            fill: Color::BLACK,
            stroke: Color::BLACK,
            pen: Stroke::new(1.0)
                .with_caps(Cap::Butt)
                .with_join(Join::Miter)
                .with_miter_limit(10.0),
            global_alpha: 1.0,
            smoothing: true,
            text: TextState::default(),
        }
    }
}

impl State {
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
    let positive = |value: f64| Some(value).filter(|value| value.is_finite() && *value > 0.0);
    interface
        .method("save", save)
        .method("restore", restore)
        .method("translate", |_: &mut Context, this, [x, y]: [f64; 2]| {
            multiply(this, Affine::translate((x, y)))
        })
        .method("scale", |_: &mut Context, this, [x, y]: [f64; 2]| {
            multiply(this, Affine::scale_non_uniform(x, y))
        })
        .method("rotate", |_: &mut Context, this, angle: f64| multiply(this, Affine::rotate(angle)))
        .method("transform", |_: &mut Context, this, matrix: [f64; 6]| {
            multiply(this, Affine::new(matrix))
        })
        .method("setTransform", set_transform)
        .method("resetTransform", |_: &mut Context, this: This| {
            this.state.borrow_mut().transform = Affine::IDENTITY
        })
        .include(property("fillStyle", |s| &mut s.fill, serialize_color, color_of))
        .include(property("strokeStyle", |s| &mut s.stroke, serialize_color, color_of))
        .include(property(
            "globalAlpha",
            |s| &mut s.global_alpha,
            |alpha| alpha,
            |a: f64| (0.0..=1.0).contains(&a).then_some(a),
        ))
        .include(property("lineWidth", |s| &mut s.pen.width, |width| width, positive))
        .include(property("miterLimit", |s| &mut s.pen.miter_limit, |limit| limit, positive))
        .include(property(
            "lineJoin",
            |s| &mut s.pen.join,
            |join| name_in(JOINS, join),
            |name| named_in(JOINS, name),
        ))
        .include(property("imageSmoothingEnabled", |s| &mut s.smoothing, |on| on, Some::<bool>))
        .attribute(
            "lineCap",
            |_: &mut Context, this: This| name_in(CAPS, this.state.borrow().pen.end_cap),
            set_line_cap,
        )
}

/// An attribute for one field of the state. A value that `accept` refuses leaves it as it was.
fn property<T: Copy + 'static, In: FromJs + 'static, Out: ToJs + 'static>(
    name: &'static str,
    field: fn(&mut State) -> &mut T,
    show: fn(T) -> Out,
    accept: fn(In) -> Option<T>,
) -> impl FnOnce(Interface) -> Interface {
    let get = move |_: &mut Context, this: This| show(*field(&mut this.state.borrow_mut()));
    let set = move |_: &mut Context, this: This, value: In| {
        if let Some(value) = accept(value) {
            *field(&mut this.state.borrow_mut()) = value;
        }
    };
    move |interface| interface.attribute(name, get, set)
}

fn color_of(text: String) -> Option<Color> {
    parse_color(&text).or_else(|| {
        page().warn(format!("`{text:.60}` was ignored: it is not a colour that docs/css.md lists"));
        None
    })
}

fn name_in<T: PartialEq>(table: [(&'static str, T); 3], value: T) -> Option<&'static str> {
    table.into_iter().find(|(_, candidate)| *candidate == value).map(|(name, _)| name)
}

fn named_in<T>(table: [(&str, T); 3], name: String) -> Option<T> {
    table.into_iter().find(|(candidate, _)| *candidate == name).map(|(_, value)| value)
}

fn set_line_cap(_: &mut Context, this: This, name: String) {
    if let Some(cap) = named_in(CAPS, name) {
        let pen = &mut this.state.borrow_mut().current.pen;
        (pen.start_cap, pen.end_cap) = (cap, cap);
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

fn multiply(this: This, by: Affine) {
    if by.is_finite() {
        this.state.borrow_mut().transform *= by;
    }
}

/// Takes six numbers, or an object with the members `a` to `f`.
fn set_transform(
    context: &mut Context,
    this: This,
    Rest(arguments): Rest<JsValue>,
) -> JsResult<()> {
    let mut matrix = Affine::IDENTITY.as_coeffs();
    if arguments.len() >= matrix.len() {
        for (value, argument) in matrix.iter_mut().zip(&arguments) {
            *value = argument.to_number(context)?;
        }
    } else if arguments.len() <= 1 {
        let members = Dictionary::of(&arguments.first().cloned().unwrap_or_default())?;
        for (value, key) in matrix.iter_mut().zip(["a", "b", "c", "d", "e", "f"]) {
            *value = members.get(key, context)?.unwrap_or(*value);
        }
    } else {
        return Err(type_error(format!(
            "setTransform needs 0, 1 or 6 arguments, but got {}",
            arguments.len()
        )));
    }
    if all_finite(&matrix) {
        this.state.borrow_mut().transform = Affine::new(matrix);
    }
    Ok(())
}
