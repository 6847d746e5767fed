//! Uniforms. Setting one only changes the program's rows, which travel with each draw call.

use boa_engine::builtins::typed_array::TypedArrayKind;
use boa_engine::{Context, Finalize, JsData, JsResult, JsValue, Trace};
use browserlab_glsl::{Scalar, Type, limits};
use browserlab_protocol::gpu::webgl::ObjectId;

use super::binding::{Checked, GlMethods, invalid_operation, invalid_value, require};
use super::context::Gl;
use super::object::Held;
use super::program::{self, Linked, Program};
use super::value::{List, Number, Value};
use crate::webidl::{self, Interface, Native, Nullable, ToJs};

#[derive(Trace, Finalize, JsData)]
#[boa_gc(unsafe_empty_trace)]
pub(super) struct WebGLUniformLocation {
    /// Linking again makes a program's locations invalid.
    linked: ObjectId,
    ty: Type,
    /// The row or the sampler of the element that it names.
    place: usize,
    /// How many elements there are from that one on, if it is in an array.
    remaining: Option<usize>,
}

type Location = Nullable<Native<WebGLUniformLocation>>;

impl ToJs for WebGLUniformLocation {
    fn to_js(self, context: &mut Context) -> JsResult<JsValue> {
        Ok(webidl::create("WebGLUniformLocation", self, context).upcast().into())
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .gl("getUniformLocation", locate)
        .gl("getUniform", get)
        .include(vector::<f32, 1>("uniform1f", "uniform1fv"))
        .include(vector::<f32, 2>("uniform2f", "uniform2fv"))
        .include(vector::<f32, 3>("uniform3f", "uniform3fv"))
        .include(vector::<f32, 4>("uniform4f", "uniform4fv"))
        .include(vector::<i32, 1>("uniform1i", "uniform1iv"))
        .include(vector::<i32, 2>("uniform2i", "uniform2iv"))
        .include(vector::<i32, 3>("uniform3i", "uniform3iv"))
        .include(vector::<i32, 4>("uniform4i", "uniform4iv"))
        .gl("uniformMatrix2fv", matrix::<2>)
        .gl("uniformMatrix3fv", matrix::<3>)
        .gl("uniformMatrix4fv", matrix::<4>)
}

fn vector<T: Number, const N: usize>(
    name: &'static str,
    of_list: &'static str,
) -> impl FnOnce(Interface) -> Interface {
    let given = Type::Vector(
        if T::KIND == TypedArrayKind::Float32 { Scalar::Float } else { Scalar::Int },
        N as u8,
    );
    move |interface| {
        interface
            .gl(name, move |gl: &mut Gl, at: Location, values: [T; N]| set(gl, at, given, &values))
            .gl(of_list, move |gl: &mut Gl, at: Location, List(values): List<T>| {
                set(gl, at, given, &values)
            })
    }
}

fn matrix<const N: u8>(
    gl: &mut Gl,
    at: Location,
    transposes: bool,
    List(values): List<f32>,
) -> Checked {
    require(!transposes || at.0.is_none(), invalid_value("WebGL 1 cannot transpose"))?;
    set(gl, at, Type::Matrix(N, N), &values)
}

/// The rows of one element, and the numbers in each.
fn shape(ty: Type) -> (usize, usize) {
    let (columns, rows) = ty.shape();
    (columns.into(), rows.into())
}

fn locate(
    gl: &mut Gl,
    program: Held<Program>,
    name: String,
) -> Checked<Option<WebGLUniformLocation>> {
    program::check_name(&name)?;
    let indexed = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let indexed = indexed.filter(|(_, digits)| digits.bytes().all(|byte| byte.is_ascii_digit()));
    let (base, index) = indexed.map_or((&*name, None), |(base, digits)| {
        (base, Some(digits.parse::<usize>().unwrap_or(usize::MAX)))
    });
    program::with_linked(gl, &program, |linked| {
        let uniform = linked
            .uniforms
            .iter()
            .find(|uniform| uniform.name == base && !base.starts_with("gl_"))?;
        let (length, element) =
            (uniform.array_length.map(|length| length as usize), index.unwrap_or(0));
        (index.is_none() || element < length?).then(|| WebGLUniformLocation {
            linked: linked.resource.id(),
            ty: uniform.ty,
            place: uniform.place + element * shape(uniform.ty).0,
            remaining: length.map(|length| length - element),
        })
    })
}

fn check_location(linked: &Linked, at: &WebGLUniformLocation) -> Checked {
    require(
        linked.resource.id() == at.linked,
        invalid_operation("the location is not from this program as it is linked now"),
    )
}

fn set<T: Number>(gl: &mut Gl, Nullable(at): Location, given: Type, values: &[T]) -> Checked {
    let Some(at) = at else { return Ok(()) };
    let mut program = gl.bound.program.as_ref().map(Held::get_mut);
    let linked = program.as_mut().and_then(|program| program.linked.as_mut());
    let (linked, at) = (linked.ok_or(invalid_operation("no linked program is in use"))?, at.get());
    check_location(linked, &at)?;
    let (rows, width) = shape(given);
    let is_whole = !values.is_empty() && values.len().is_multiple_of(rows * width);
    require(is_whole, invalid_value("the list's length is no multiple of the type's"))?;
    let (is_sampler, is_bool) =
        (matches!(at.ty, Type::Sampler(_)), matches!(at.ty, Type::Vector(Scalar::Bool, _)));
    let suits = given == at.ty
        || is_bool && shape(at.ty) == (rows, width)
        || is_sampler && given == Type::Vector(Scalar::Int, 1);
    require(suits, invalid_operation("the uniform is of another type"))?;
    require(
        at.remaining.is_some() || values.len() == rows * width,
        invalid_operation("the uniform is no array"),
    )?;

    let values = &values[..values.len().min(at.remaining.unwrap_or(1) * rows * width)];
    if is_sampler {
        let units = values.iter().map(|unit| u32::from_ne_bytes(unit.to_bytes()));
        require(
            units.clone().all(|unit| unit < limits::COMBINED_TEXTURE_UNITS),
            invalid_value("there is no such texture unit"),
        )?;
        linked.samplers[at.place..]
            .iter_mut()
            .zip(units)
            .for_each(|(sampler, unit)| sampler.1 = unit);
        return Ok(());
    }
    for (row, numbers) in linked.rows[at.place..].iter_mut().zip(values.chunks(width)) {
        for (cell, number) in row.iter_mut().zip(numbers) {
            *cell =
                if is_bool { i32::from(!number.is_zero()).to_bytes() } else { number.to_bytes() };
        }
    }
    Ok(())
}

fn get(gl: &mut Gl, program: Held<Program>, at: Native<WebGLUniformLocation>) -> Checked<Value> {
    let at = at.get();
    program::with_linked(gl, &program, |linked| {
        check_location(linked, &at)?;
        let (rows, width) = shape(at.ty);
        let cells =
            || linked.rows[at.place..][..rows].iter().flat_map(|row| &row[..width]).copied();
        let (floats, ints) = (|| cells().map(f32::from_bytes), || cells().map(i32::from_bytes));
        Ok(match at.ty {
            Type::Sampler(_) => linked.samplers[at.place].1.into(),
            Type::Vector(Scalar::Float, 1) => floats().sum::<f32>().into(),
            Type::Vector(Scalar::Int, 1) => ints().sum::<i32>().into(),
            Type::Vector(Scalar::Bool, 1) => ints().any(|value| value != 0).into(),
            Type::Vector(Scalar::Float, _) | Type::Matrix(..) => Value::Floats(floats().collect()),
            Type::Vector(Scalar::Int | Scalar::Uint, _) => Value::Ints(ints().collect()),
            Type::Vector(Scalar::Bool, _) => Value::Bools(ints().map(|value| value != 0).collect()),
        })
    })?
}
