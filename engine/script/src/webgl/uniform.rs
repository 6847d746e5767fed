//! Uniforms. Setting one only changes the program's rows, which travel with each draw call.

use boa_engine::{Context, Finalize, JsData, JsResult, JsValue, Trace};
use browserlab_glsl::{Scalar, Type, Uniform, limits};
use browserlab_protocol::gpu::webgl::{NumberKind, ObjectId};

use super::binding::{Checked, GlMethods, invalid_operation, invalid_value, require};
use super::context::Gl;
use super::object::Held;
use super::program::{self, Linked, Program};
use super::value::{LongList, Number, Part, Value};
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
        .include(matrix("uniformMatrix2fv", 2, 2))
        .include(matrix("uniformMatrix3fv", 3, 3))
        .include(matrix("uniformMatrix4fv", 4, 4))
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .include(vector::<u32, 1>("uniform1ui", "uniform1uiv"))
        .include(vector::<u32, 2>("uniform2ui", "uniform2uiv"))
        .include(vector::<u32, 3>("uniform3ui", "uniform3uiv"))
        .include(vector::<u32, 4>("uniform4ui", "uniform4uiv"))
        .include(matrix("uniformMatrix2x3fv", 2, 3))
        .include(matrix("uniformMatrix2x4fv", 2, 4))
        .include(matrix("uniformMatrix3x2fv", 3, 2))
        .include(matrix("uniformMatrix3x4fv", 3, 4))
        .include(matrix("uniformMatrix4x2fv", 4, 2))
        .include(matrix("uniformMatrix4x3fv", 4, 3))
}

/// What a shader calls the numbers of an attribute or a uniform.
pub(super) fn scalar_of(kind: NumberKind) -> Scalar {
    match kind {
        NumberKind::Float => Scalar::Float,
        NumberKind::Int => Scalar::Int,
        NumberKind::Uint => Scalar::Uint,
    }
}

fn vector<T: Number, const N: usize>(
    name: &'static str,
    of_list: &'static str,
) -> impl FnOnce(Interface) -> Interface {
    let given = Type::Vector(scalar_of(T::IN_SHADER), N as u8);
    let from_numbers = move |gl: &mut Gl, Nullable(at): Location, values: [T; N]| {
        at.map_or(Ok(()), |at| set(gl, &at.get(), given, &values))
    };
    let from_list = move |gl: &mut Gl, Nullable(at): Location, list: LongList<T>, part: Part| {
        at.map_or(Ok(()), |at| set(gl, &at.get(), given, &numbers(gl, list, part)?))
    };
    move |interface| interface.gl(name, from_numbers).gl(of_list, from_list)
}

fn matrix(name: &'static str, columns: u8, rows: u8) -> impl FnOnce(Interface) -> Interface {
    let from_list = move |gl: &mut Gl,
                          Nullable(at): Location,
                          transposes: bool,
                          list: LongList<f32>,
                          part: Part| {
        let Some(at) = at else { return Ok(()) };
        let mut values = numbers(gl, list, part)?;
        if transposes {
            require(gl.is_webgl2(), invalid_value("WebGL 1 cannot transpose"))?;
            transpose(&mut values, columns.into(), rows.into());
        }
        set(gl, &at.get(), Type::Matrix(columns, rows), &values)
    };
    move |interface| interface.gl(name, from_list)
}

/// WebGL 1 has no arguments that pick a part.
fn numbers<T: Number>(gl: &Gl, list: LongList<T>, part: Part) -> Checked<Vec<T>> {
    list.take(if gl.is_webgl2() { part } else { Part::default() })
}

/// From matrices that are listed row by row to ones that are listed column by column.
fn transpose(values: &mut [f32], columns: usize, rows: usize) {
    for matrix in values.chunks_exact_mut(columns * rows) {
        let by_rows = matrix.to_vec();
        for (at, value) in by_rows.into_iter().enumerate() {
            matrix[at % columns * rows + at / columns] = value;
        }
    }
}

/// The rows of the uniform buffer that one element takes, and the numbers in each.
fn shape(ty: Type) -> (usize, usize) {
    let (columns, height) = ty.shape();
    (columns.into(), height.into())
}

fn locate(
    gl: &mut Gl,
    program: Held<Program>,
    name: String,
) -> Checked<Option<WebGLUniformLocation>> {
    let is_allowed = program::check_name(gl, &name)?;
    program::with_linked(gl, &program, |linked| {
        let location = |uniform: &Uniform| {
            let element = program::element_named(&name, &uniform.name, uniform.array_length)?;
            (is_allowed && uniform.member.is_none()).then(|| WebGLUniformLocation {
                linked: linked.resource.id(),
                ty: uniform.ty,
                place: uniform.place + element as usize * shape(uniform.ty).0,
                remaining: uniform.array_length.map(|length| (length - element) as usize),
            })
        };
        linked.layout.uniforms.iter().find_map(location)
    })
}

fn check_location(linked: &Linked, at: &WebGLUniformLocation) -> Checked {
    require(
        linked.resource.id() == at.linked,
        invalid_operation("the location is not from this program as it is linked now"),
    )
}

fn set<T: Number>(gl: &Gl, at: &WebGLUniformLocation, given: Type, values: &[T]) -> Checked {
    gl.with_program(|linked| {
        check_location(linked, at)?;
        let values = &values[..usable_count(at, given, values.len())?];
        match at.ty {
            Type::Sampler(_) => set_units(&mut linked.units[at.place..], values)?,
            _ => set_rows(&mut linked.rows[at.place..], at.ty, values),
        }
        Ok(())
    })
}

/// How many of `count` numbers of the type `given` fit in the uniform.
fn usable_count(at: &WebGLUniformLocation, given: Type, count: usize) -> Checked<usize> {
    let each = given.components() as usize;
    let is_whole = count > 0 && count.is_multiple_of(each);
    require(is_whole, invalid_value("the list's length is no multiple of the type's"))?;
    let suits = match at.ty {
        Type::Vector(Scalar::Bool, _) => at.ty.shape() == given.shape(),
        Type::Sampler(_) => given == Type::Vector(Scalar::Int, 1),
        _ => given == at.ty,
    };
    require(suits, invalid_operation("the uniform is of another type"))?;
    require(at.remaining.is_some() || count == each, invalid_operation("the uniform is no array"))?;
    Ok(count.min(at.remaining.unwrap_or(1) * each))
}

fn set_units<T: Number>(slots: &mut [u32], values: &[T]) -> Checked {
    let units = values.iter().map(|unit| u32::from_ne_bytes(unit.to_bytes()));
    require(
        units.clone().all(|unit| unit < limits::COMBINED_TEXTURE_UNITS),
        invalid_value("there is no such texture unit"),
    )?;
    slots.iter_mut().zip(units).for_each(|(slot, unit)| *slot = unit);
    Ok(())
}

fn set_rows<T: Number>(rows: &mut [[[u8; 4]; 4]], ty: Type, values: &[T]) {
    let is_bool = ty.scalar() == Scalar::Bool;
    for (row, numbers) in rows.iter_mut().zip(values.chunks(shape(ty).1)) {
        for (cell, number) in row.iter_mut().zip(numbers) {
            *cell =
                if is_bool { i32::from(!number.is_zero()).to_bytes() } else { number.to_bytes() };
        }
    }
}

fn get(gl: &mut Gl, program: Held<Program>, at: Native<WebGLUniformLocation>) -> Checked<Value> {
    let at = at.get();
    program::with_linked(gl, &program, |linked| {
        check_location(linked, &at)?;
        if let Type::Sampler(_) = at.ty {
            return Ok(linked.units[at.place].into());
        }
        let (rows, width) = shape(at.ty);
        let cells = linked.rows[at.place..][..rows].iter().flat_map(|row| &row[..width]).copied();
        let first = linked.rows[at.place][0];
        let is_true = |cell: [u8; 4]| cell != [0; 4];
        Ok(match (at.ty.scalar(), at.ty.components()) {
            (Scalar::Float, 1) => f32::from_bytes(first).into(),
            (Scalar::Int, 1) => i32::from_bytes(first).into(),
            (Scalar::Uint, 1) => u32::from_bytes(first).into(),
            (Scalar::Bool, 1) => is_true(first).into(),
            (Scalar::Float, _) => Value::Floats(cells.map(f32::from_bytes).collect()),
            (Scalar::Int, _) => Value::Ints(cells.map(i32::from_bytes).collect()),
            (Scalar::Uint, _) => Value::Uints(cells.map(u32::from_bytes).collect()),
            (Scalar::Bool, _) => Value::Bools(cells.map(is_true).collect()),
        })
    })?
}
