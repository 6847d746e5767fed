//! The numbered binding points, through which uniform blocks read buffers and transform feedback writes them.

use boa_engine::{Finalize, Trace};
use browserlab_glsl::limits::SEPARATE_ATTRIBS;
use browserlab_protocol::gpu::webgl::ObjectId;

use super::{Buffer, bindings};
use crate::webgl::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, require, unsigned,
};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::object::Held;
use crate::webgl::value::Value;
use crate::webidl::{Interface, Nullable};

pub(in crate::webgl) const UNIFORM_BINDINGS: usize = 32;
/// Any would do here. This is the most that other browsers ask for, so what runs here runs there.
pub(in crate::webgl) const UNIFORM_ALIGNMENT: u32 = 256;
const FEEDBACK_ALIGNMENT: usize = 4;

/// A part of a buffer. It may reach beyond the buffer's end until a draw call uses it.
#[derive(Trace, Finalize, Default, Clone)]
pub(in crate::webgl) struct BoundRange {
    pub(in crate::webgl) buffer: Option<Held<Buffer>>,
    offset: usize,
    /// Zero means all of the buffer.
    size: usize,
}

impl BoundRange {
    /// The buffer and the offset at which the range starts, if that has at least so many `bytes`.
    pub(in crate::webgl) fn holding(&self, bytes: u64) -> Option<(ObjectId, usize)> {
        let buffer = self.buffer.as_ref()?.get();
        let rest = buffer.length.checked_sub(self.offset)?;
        let size = if self.size == 0 { rest } else { self.size.min(rest) };
        (bytes <= size as u64).then_some((buffer.id()?, self.offset))
    }

    pub(in crate::webgl) fn has(&self, buffer: &Held<Buffer>) -> bool {
        self.buffer.as_ref() == Some(buffer)
    }

    pub(in crate::webgl) fn set(
        &mut self,
        buffer: Option<Held<Buffer>>,
        offset: usize,
        size: usize,
    ) {
        Held::put(&mut self.buffer, buffer);
        (self.offset, self.size) = (offset, size);
    }

    /// Empties it if it has `buffer`.
    pub(super) fn drop_buffer(&mut self, buffer: &Held<Buffer>) {
        if self.has(buffer) {
            self.set(None, 0, 0);
        }
    }
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .gl("bindBufferBase", |gl: &mut Gl, point, buffer| bind(gl, point, buffer, [0, 0]))
        .gl("bindBufferRange", bind_range)
        .gl("getIndexedParameter", parameter)
}

fn check_point([target, index]: [u32; 2]) -> Checked {
    let count = match target {
        gl::UNIFORM_BUFFER => UNIFORM_BINDINGS as u32,
        gl::TRANSFORM_FEEDBACK_BUFFER => SEPARATE_ATTRIBS,
        _ => return Err(invalid_enum("the target has no numbered binding points")),
    };
    require(index < count, invalid_value("the target does not have that many binding points"))
}

fn bind_range(
    gl: &mut Gl,
    point @ [target, _]: [u32; 2],
    buffer: Nullable<Held<Buffer>>,
    [offset, size]: [i64; 2],
) -> Checked {
    gl.check_usable(buffer.0.as_ref())?;
    check_point(point)?;
    let (offset, size): (usize, usize) = (unsigned(offset)?, unsigned(size)?);
    if buffer.0.is_none() {
        return bind(gl, point, buffer, [0, 0]);
    }
    require(size > 0, invalid_value("the size is zero"))?;
    let is_aligned = match target {
        gl::UNIFORM_BUFFER => offset.is_multiple_of(UNIFORM_ALIGNMENT as usize),
        _ => offset.is_multiple_of(FEEDBACK_ALIGNMENT) && size.is_multiple_of(FEEDBACK_ALIGNMENT),
    };
    require(is_aligned, invalid_value("the range is not aligned as the target needs"))?;
    bind(gl, point, buffer, [offset, size])
}

/// It binds the buffer to the target itself as well.
fn bind(
    gl: &mut Gl,
    point @ [target, index]: [u32; 2],
    Nullable(buffer): Nullable<Held<Buffer>>,
    [offset, size]: [usize; 2],
) -> Checked {
    gl.check_usable(buffer.as_ref())?;
    check_point(point)?;
    let is_uniform = target == gl::UNIFORM_BUFFER;
    require(
        is_uniform || !gl.bound.feedback.with(|feedback| feedback.is_active()),
        invalid_operation("transform feedback is active"),
    )?;
    bindings::bind(gl, target, Nullable(buffer.clone()))?;
    if is_uniform {
        gl.bound.buffers.uniform[index as usize].set(buffer, offset, size);
    } else {
        gl.bound.feedback.change(|one| one.buffers[index as usize].set(buffer, offset, size));
    }
    Ok(())
}

fn parameter(gl: &mut Gl, name: u32, index: u32) -> Checked<Value> {
    let range = match name {
        gl::UNIFORM_BUFFER_BINDING | gl::UNIFORM_BUFFER_START | gl::UNIFORM_BUFFER_SIZE => {
            check_point([gl::UNIFORM_BUFFER, index])?;
            gl.bound.buffers.uniform[index as usize].clone()
        }
        gl::TRANSFORM_FEEDBACK_BUFFER_BINDING
        | gl::TRANSFORM_FEEDBACK_BUFFER_START
        | gl::TRANSFORM_FEEDBACK_BUFFER_SIZE => {
            check_point([gl::TRANSFORM_FEEDBACK_BUFFER, index])?;
            gl.bound.feedback.with(|feedback| feedback.buffers[index as usize].clone())
        }
        _ => return Err(invalid_enum("there is no such indexed parameter")),
    };
    Ok(match name {
        gl::UNIFORM_BUFFER_START | gl::TRANSFORM_FEEDBACK_BUFFER_START => {
            (range.offset as f64).into()
        }
        gl::UNIFORM_BUFFER_SIZE | gl::TRANSFORM_FEEDBACK_BUFFER_SIZE => (range.size as f64).into(),
        _ => (&range.buffer).into(),
    })
}
