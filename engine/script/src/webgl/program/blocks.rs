//! Uniform blocks, whose values lie in buffers: <https://registry.khronos.org/webgl/specs/latest/2.0/#3.7.16>

use browserlab_glsl::Block;

use super::{Program, check_name, with_linked};
use crate::webgl::binding::{Checked, GlMethods, invalid_enum, invalid_value, require};
use crate::webgl::buffer::UNIFORM_BINDINGS;
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::object::Held;
use crate::webgl::value::{OrElse, Value};
use crate::webidl::Interface;

const NO_BLOCK: i64 = gl::INVALID_INDEX as i64;

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .gl("getUniformBlockIndex", index_of)
        .gl("getActiveUniformBlockName", |gl: &mut Gl, program: Held<Program>, index: u32| {
            with_block(gl, &program, index, |block, _| Ok(Some(block.name.clone())))
        })
        .gl("getActiveUniformBlockParameter", parameter)
        .gl("uniformBlockBinding", bind)
}

/// `read` gets the block, and its binding point.
fn with_block<R>(
    gl: &Gl,
    program: &Held<Program>,
    index: u32,
    read: impl FnOnce(&Block, u32) -> Checked<R>,
) -> Checked<R> {
    with_linked(gl, program, |linked| {
        let block = linked.layout.blocks.get(index as usize);
        let block = block.ok_or(invalid_value("the program does not have that many blocks"))?;
        read(block, linked.block_bindings[index as usize])
    })?
}

fn index_of(gl: &mut Gl, program: Held<Program>, name: String) -> Checked<OrElse<NO_BLOCK>> {
    gl.check_exists(&program)?;
    check_name(gl, &name)?;
    let is_it = |block: &Block| matches!(block.name.strip_prefix(&name), Some("" | "[0]"));
    let program = program.get();
    let found = program.linked.as_ref().and_then(|one| one.layout.blocks.iter().position(is_it));
    Ok(OrElse(found.map_or(NO_BLOCK, |index| index as i64)))
}

fn parameter(gl: &mut Gl, program: Held<Program>, index: u32, name: u32) -> Checked<Value> {
    with_block(gl, &program, index, |block, binding| {
        Ok(match name {
            gl::UNIFORM_BLOCK_BINDING => binding.into(),
            gl::UNIFORM_BLOCK_DATA_SIZE => block.bytes.into(),
            gl::UNIFORM_BLOCK_ACTIVE_UNIFORMS => (block.uniforms.len() as u32).into(),
            gl::UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES => {
                Value::Uints(block.uniforms.iter().map(|index| *index as u32).collect())
            }
            gl::UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER => block.stages.vertex.into(),
            gl::UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER => block.stages.fragment.into(),
            _ => return Err(invalid_enum("a uniform block has no such parameter")),
        })
    })
}

fn bind(gl: &mut Gl, program: Held<Program>, index: u32, binding: u32) -> Checked {
    gl.check_exists(&program)?;
    require(
        (binding as usize) < UNIFORM_BINDINGS,
        invalid_value("the binding point is not under MAX_UNIFORM_BUFFER_BINDINGS"),
    )?;
    let mut program = program.get_mut();
    let slot = program.linked.as_mut().and_then(|one| one.block_bindings.get_mut(index as usize));
    *slot.ok_or(invalid_value("the program does not have that many blocks"))? = binding;
    Ok(())
}
