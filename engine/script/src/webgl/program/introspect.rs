//! What a program says about itself.

use browserlab_glsl::{Scalar, Type, Uniform};

use super::{Linked, Program, check_name, element_named, with_linked};
use crate::webgl::binding::{Checked, GlMethods, invalid_enum, invalid_value};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::object::Held;
use crate::webgl::value::{ActiveInfo, OrElse, Value};
use crate::webidl::{Interface, Iterable};

/// The location of what a program does not have.
const NOWHERE: i64 = -1;

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .gl("getAttachedShaders", |gl: &mut Gl, program: Held<Program>| {
            gl.check_exists(&program)
                .map(|()| Some(Vec::from_iter(program.get().shaders.iter().flatten().cloned())))
        })
        .gl("getProgramParameter", parameter)
        .gl("getProgramInfoLog", |gl: &mut Gl, program: Held<Program>| {
            gl.check_exists(&program).map(|()| Some(program.get().log.clone()))
        })
        .include(active("getActiveAttrib", attribute))
        .include(active("getActiveUniform", |linked, index| {
            let one = linked.layout.uniforms.get(index)?;
            let suffix = if one.array_length.is_some() { "[0]" } else { "" };
            Some(describe(&format!("{}{suffix}", one.name), one.ty, one.array_length.unwrap_or(1)))
        }))
        .include(location("getAttribLocation", |linked, name| {
            Some(linked.layout.attributes.iter().find(|one| one.name == name)?.location)
        }))
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .include(active("getTransformFeedbackVarying", |linked, index| {
            linked.layout.captured.get(index).map(|one| describe(&one.name, one.ty, one.size))
        }))
        .include(location("getFragDataLocation", |linked, name| {
            let mut outputs = linked.layout.outputs.iter();
            outputs.find_map(|one| {
                Some(one.location + element_named(name, &one.name, one.array_length)?)
            })
        }))
        .gl("getUniformIndices", uniform_indices)
        .gl("getActiveUniforms", uniform_parameters)
}

fn parameter(gl: &mut Gl, program: Held<Program>, name: u32) -> Checked<Value> {
    gl.check_exists(&program)?;
    let program = program.get();
    let count =
        |of: fn(&Linked) -> usize| Value::from(program.linked.as_ref().map_or(0, of) as u32);
    Ok(match name {
        gl::DELETE_STATUS => program.is_deleted.into(),
        gl::LINK_STATUS => program.linked.is_some().into(),
        gl::VALIDATE_STATUS => program.is_validated.into(),
        gl::ATTACHED_SHADERS => (program.shaders.iter().flatten().count() as u32).into(),
        gl::ACTIVE_ATTRIBUTES => {
            count(|one| one.layout.attributes.len() + one.layout.built_in_attributes.len())
        }
        gl::ACTIVE_UNIFORMS => count(|one| one.layout.uniforms.len()),
        gl::ACTIVE_UNIFORM_BLOCKS if gl.is_webgl2() => count(|one| one.layout.blocks.len()),
        gl::TRANSFORM_FEEDBACK_VARYINGS if gl.is_webgl2() => count(|one| one.layout.captured.len()),
        gl::TRANSFORM_FEEDBACK_BUFFER_MODE if gl.is_webgl2() => {
            let is_separate = program.linked.as_ref().is_some_and(|one| one.captures_separately);
            Value::from(if is_separate { gl::SEPARATE_ATTRIBS } else { gl::INTERLEAVED_ATTRIBS })
        }
        _ => return Err(invalid_enum("a program has no such parameter")),
    })
}

fn describe(name: &str, ty: Type, size: u32) -> ActiveInfo {
    ActiveInfo { name: name.into(), kind: ty.gl_enum(), size }
}

/// The built-in attributes come after the declared ones.
fn attribute(Linked { layout, .. }: &Linked, index: usize) -> Option<ActiveInfo> {
    let declared = layout.attributes.iter().map(|one| (one.name.as_str(), one.ty));
    let built_in =
        layout.built_in_attributes.iter().map(|name| (*name, Type::Vector(Scalar::Int, 1)));
    declared.chain(built_in).nth(index).map(|(name, ty)| describe(name, ty, 1))
}

/// A method that describes a variable by its index.
fn active(
    method: &'static str,
    find: fn(&Linked, usize) -> Option<ActiveInfo>,
) -> impl FnOnce(Interface) -> Interface {
    move |interface| {
        interface.gl(method, move |gl: &mut Gl, program: Held<Program>, index: u32| {
            gl.check_exists(&program)?;
            let found = program.get().linked.as_ref().and_then(|one| find(one, index as usize));
            found.map(Some).ok_or(invalid_value("the program does not have that many"))
        })
    }
}

/// A method that gives a variable's location by its name.
fn location(
    method: &'static str,
    find: fn(&Linked, &str) -> Option<u32>,
) -> impl FnOnce(Interface) -> Interface {
    move |interface| {
        interface.gl(method, move |gl: &mut Gl, program: Held<Program>, name: String| {
            let is_allowed = check_name(gl, &name)?;
            let found = with_linked(gl, &program, |linked| find(linked, &name))?;
            Ok(OrElse::<NOWHERE>(found.filter(|_| is_allowed).map_or(NOWHERE, i64::from)))
        })
    }
}

fn uniform_indices(
    gl: &mut Gl,
    program: Held<Program>,
    Iterable(names): Iterable<String>,
) -> Checked<Option<Vec<u32>>> {
    gl.check_exists(&program)?;
    let program = program.get();
    let index_of = |name: &String| {
        let is_it = |one: &Uniform| element_named(name, &one.name, one.array_length) == Some(0);
        let found =
            program.linked.as_ref().and_then(|one| one.layout.uniforms.iter().position(is_it));
        found.map_or(gl::INVALID_INDEX, |index| index as u32)
    };
    Ok(Some(names.iter().map(index_of).collect()))
}

fn uniform_parameters(
    gl: &mut Gl,
    program: Held<Program>,
    Iterable(indices): Iterable<u32>,
    name: u32,
) -> Checked<Option<Vec<Value>>> {
    gl.check_exists(&program)?;
    // A uniform that is in no block has -1 for each number about its place there.
    fn in_block(number: Option<u32>) -> Value {
        number.map_or(-1, u32::cast_signed).into()
    }
    let answer: fn(&Uniform) -> Value = match name {
        gl::UNIFORM_TYPE => |one| one.ty.gl_enum().into(),
        gl::UNIFORM_SIZE => |one| one.array_length.unwrap_or(1).into(),
        gl::UNIFORM_BLOCK_INDEX => |one| in_block(one.member.map(|at| at.block as u32)),
        gl::UNIFORM_OFFSET => |one| in_block(one.member.map(|at| at.offset)),
        gl::UNIFORM_ARRAY_STRIDE => |one| in_block(one.member.map(|at| at.array_stride)),
        gl::UNIFORM_MATRIX_STRIDE => |one| in_block(one.member.map(|at| at.matrix_stride)),
        gl::UNIFORM_IS_ROW_MAJOR => |one| one.member.is_some_and(|at| at.is_row_major).into(),
        _ => return Err(invalid_enum("a uniform has no such parameter")),
    };
    let program = program.get();
    let uniform = |index: u32| program.linked.as_ref()?.layout.uniforms.get(index as usize);
    let answers: Option<_> = indices.into_iter().map(|index| uniform(index).map(answer)).collect();
    answers.map(Some).ok_or(invalid_value("the program does not have that many uniforms"))
}
