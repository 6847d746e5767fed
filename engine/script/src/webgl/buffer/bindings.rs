//! The targets that buffers are bound to.

use boa_engine::{Finalize, Trace};

use super::{BoundRange, Buffer, UNIFORM_BINDINGS};
use crate::webgl::binding::{Checked, invalid_enum, invalid_operation, require};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::object::Held;
use crate::webgl::value::Value;
use crate::webidl::Nullable;

/// Each of the context's targets, with the name by which `getParameter` tells what it has. That of
/// indices belongs to the vertex array. WebGL 1 has only the first.
const TARGETS: [(u32, u32); 7] = [
    (gl::ARRAY_BUFFER, gl::ARRAY_BUFFER_BINDING),
    (gl::COPY_READ_BUFFER, gl::COPY_READ_BUFFER_BINDING),
    (gl::COPY_WRITE_BUFFER, gl::COPY_WRITE_BUFFER_BINDING),
    (gl::PIXEL_PACK_BUFFER, gl::PIXEL_PACK_BUFFER_BINDING),
    (gl::PIXEL_UNPACK_BUFFER, gl::PIXEL_UNPACK_BUFFER_BINDING),
    (gl::TRANSFORM_FEEDBACK_BUFFER, gl::TRANSFORM_FEEDBACK_BUFFER_BINDING),
    (gl::UNIFORM_BUFFER, gl::UNIFORM_BUFFER_BINDING),
];

#[derive(Trace, Finalize, Default)]
pub(in crate::webgl) struct BufferBindings {
    targets: [Option<Held<Buffer>>; TARGETS.len()],
    pub(in crate::webgl) uniform: [BoundRange; UNIFORM_BINDINGS],
}

fn targets(gl: &Gl) -> impl Iterator<Item = &'static (u32, u32)> + use<> {
    TARGETS.iter().take(if gl.is_webgl2() { TARGETS.len() } else { 1 })
}

/// The place of `target` among the context's own. `None` for that of indices.
fn place_of(gl: &Gl, target: u32) -> Checked<Option<usize>> {
    let place = targets(gl).position(|(known, _)| *known == target);
    let is_known = place.is_some() || target == gl::ELEMENT_ARRAY_BUFFER;
    require(is_known, invalid_enum("buffers have no such target")).map(|()| place)
}

pub(super) fn at(gl: &Gl, target: u32) -> Checked<Option<Held<Buffer>>> {
    Ok(match place_of(gl, target)? {
        Some(place) => gl.bound.buffers.targets[place].clone(),
        None => gl.bound.vertices.with(|array| array.elements.clone()),
    })
}

/// For a call that reads or writes the buffer at `target`.
pub(super) fn required(gl: &Gl, target: u32) -> Checked<Held<Buffer>> {
    gl.buffer_at(target)?.ok_or(invalid_operation("no buffer is bound"))
}

pub(super) fn bind(gl: &mut Gl, target: u32, buffer: Nullable<Held<Buffer>>) -> Checked {
    gl.check_usable(buffer.0.as_ref())?;
    let place = place_of(gl, target)?;
    if let Some(buffer) = &buffer.0 {
        let holds_indices = *buffer.get_mut().holds_indices.get_or_insert(place.is_none());
        let takes_any = [gl::COPY_READ_BUFFER, gl::COPY_WRITE_BUFFER].contains(&target);
        require(
            takes_any || holds_indices == place.is_none(),
            invalid_operation("a buffer cannot hold both indices and other data"),
        )?;
    }
    let buffer = gl.bind(buffer)?;
    match place {
        Some(place) => gl.bound.buffers.targets[place] = buffer,
        None => gl.bound.vertices.change(|array| Held::put(&mut array.elements, buffer)),
    }
    Ok(())
}

pub(super) fn unbind(gl: &mut Gl, buffer: &Held<Buffer>) {
    gl.bound.buffers.targets.iter_mut().for_each(|slot| buffer.leave(slot));
    gl.bound.buffers.uniform.iter_mut().for_each(|range| range.drop_buffer(buffer));
    gl.bound.feedback.change(|feedback| {
        feedback.buffers.iter_mut().for_each(|range| range.drop_buffer(buffer));
    });
    gl.bound.vertices.change(|array| {
        let holding = array.slots().filter(|slot| slot.as_ref() == Some(buffer));
        holding.for_each(|slot| Held::put(slot, None));
    });
}

impl BufferBindings {
    pub(in crate::webgl) fn array(&self) -> Option<Held<Buffer>> {
        self.targets[0].clone()
    }
}

impl Gl {
    /// The buffer at `target`, for a call that is about to read or write it.
    pub(in crate::webgl) fn buffer_at(&self, target: u32) -> Checked<Option<Held<Buffer>>> {
        let buffer = at(self, target)?;
        buffer.iter().try_for_each(|buffer| self.check_not_bound_twice(buffer))?;
        Ok(buffer)
    }

    /// A buffer cannot be used while it is bound both for transform feedback and for anything else:
    /// <https://registry.khronos.org/webgl/specs/latest/2.0/#PREVENTING_UNDEFINED_BEHAVIOR_WITH_TRANSFORM_FEEDBACK>
    pub(in crate::webgl) fn check_not_bound_twice(&self, buffer: &Held<Buffer>) -> Checked {
        let bound = &self.bound;
        let is_other_target = |((target, _), slot): (&(u32, u32), &Option<Held<Buffer>>)| {
            *target != gl::TRANSFORM_FEEDBACK_BUFFER && slot.as_ref() == Some(buffer)
        };
        let is_bound_twice = bound.feedback.has(buffer)
            && (TARGETS.iter().zip(&bound.buffers.targets).any(is_other_target)
                || bound.buffers.uniform.iter().any(|range| range.has(buffer))
                || bound.vertices.with(|array| array.has(buffer)));
        let why = "the buffer is bound for transform feedback and for something else";
        require(!is_bound_twice, invalid_operation(why))
    }

    /// For `getParameter`.
    pub(in crate::webgl) fn buffer_binding(&self, name: u32) -> Option<Value> {
        let place = targets(self).position(|(_, known)| *known == name)?;
        Some((&self.bound.buffers.targets[place]).into())
    }
}
