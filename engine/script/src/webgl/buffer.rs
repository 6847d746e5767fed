//! Buffers of vertices and of indices.

use std::collections::HashMap;

use boa_engine::{Context, Finalize, JsResult, JsValue, Trace};
use browserlab_frame::gpu::Resource;
use browserlab_protocol::gpu::webgl::{GlCommand, IndexType, ObjectId};

use super::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, out_of_memory, require,
    unsigned,
};
use super::constants as gl;
use super::context::Gl;
use super::object::{Held, Kind};
use super::value::Value;
use crate::webidl::{BufferSource, FromJs, Interface, Nullable};

/// What every adapter can hold.
const MAX_BYTES: usize = 256 << 20;
const MAX_REMEMBERED_RANGES: usize = 4096;

#[derive(Trace, Finalize, Default)]
#[boa_gc(unsafe_empty_trace)]
pub(super) struct Buffer {
    /// It can only ever be bound to the target that it was first bound to.
    target: Option<u32>,
    usage: Option<u32>,
    pub(super) length: usize,
    resource: Option<Resource>,
    /// A copy, by which a draw call is checked to stay within its arrays.
    indices: Vec<u8>,
    highest: HashMap<(IndexType, u32, u32), u32>,
}

/// The context's targets. That of indices belongs to the vertex array.
#[derive(Trace, Finalize, Default)]
pub(super) struct BufferBindings {
    pub(super) array: Option<Held<Buffer>>,
    copy_read: Option<Held<Buffer>>,
    copy_write: Option<Held<Buffer>>,
    pub(super) pixel_pack: Option<Held<Buffer>>,
    pub(super) pixel_unpack: Option<Held<Buffer>>,
    transform_feedback: Option<Held<Buffer>>,
    uniform: Option<Held<Buffer>>,
}

impl BufferBindings {
    fn slots(&mut self) -> [(u32, &mut Option<Held<Buffer>>); 7] {
        [
            (gl::ARRAY_BUFFER, &mut self.array),
            (gl::COPY_READ_BUFFER, &mut self.copy_read),
            (gl::COPY_WRITE_BUFFER, &mut self.copy_write),
            (gl::PIXEL_PACK_BUFFER, &mut self.pixel_pack),
            (gl::PIXEL_UNPACK_BUFFER, &mut self.pixel_unpack),
            (gl::TRANSFORM_FEEDBACK_BUFFER, &mut self.transform_feedback),
            (gl::UNIFORM_BUFFER, &mut self.uniform),
        ]
    }
}

impl Kind for Buffer {
    const INTERFACE: &'static str = "WebGLBuffer";

    fn unbind(gl: &mut Gl, buffer: &Held<Self>) {
        gl.bound.buffers.slots().into_iter().for_each(|(_, slot)| buffer.leave(slot));
        gl.bound.vertices.change(|array| {
            let holding = array.slots().filter(|slot| slot.as_ref() == Some(buffer));
            holding.for_each(|slot| Held::put(slot, None));
        });
    }
}

impl Buffer {
    pub(super) fn id(&self) -> Option<ObjectId> {
        self.resource.as_ref().map(Resource::id)
    }

    /// Of `count` indices from the `first` on. `None` if there are not that many.
    pub(super) fn highest_index(&mut self, kind: IndexType, first: u32, count: u32) -> Option<u32> {
        if let Some(&known) = self.highest.get(&(kind, first, count)) {
            return Some(known);
        }
        if self.highest.len() >= MAX_REMEMBERED_RANGES {
            self.highest.clear();
        }
        let highest = kind.read(&self.indices, first, count)?.max()?;
        Some(*self.highest.entry((kind, first, count)).or_insert(highest))
    }

    fn write(&mut self, gl: &Gl, offset: usize, bytes: Vec<u8>) {
        self.highest.clear();
        if let Some(copy) = self.indices.get_mut(offset..offset + bytes.len()) {
            copy.copy_from_slice(&bytes);
        }
        if let Some(id) = self.id() {
            gl.send(GlCommand::WriteBuffer(id, offset, bytes));
        }
    }
}

/// The second argument of `bufferData`.
enum Contents {
    Null,
    Zeros(i64),
    Bytes(Vec<u8>),
}

impl FromJs for Contents {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        Ok(match BufferSource::of(value, context)? {
            Some(BufferSource(bytes)) => Self::Bytes(bytes),
            None if value.is_null_or_undefined() => Self::Null,
            None => Self::Zeros(i64::from_js(value, context)?),
        })
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .gl("createBuffer", Gl::create::<Buffer>)
        .gl("deleteBuffer", Gl::delete::<Buffer>)
        .gl("isBuffer", Gl::is::<Buffer>)
        .gl("bindBuffer", bind)
        .method("bufferData", super::binding::Allocating("bufferData", set_data))
        .gl("bufferSubData", set_part)
        .gl("getBufferParameter", parameter)
}

fn check_target(target: u32) -> Checked {
    let is_known = [gl::ARRAY_BUFFER, gl::ELEMENT_ARRAY_BUFFER].contains(&target);
    require(is_known, invalid_enum("the target is neither ARRAY_BUFFER nor ELEMENT_ARRAY_BUFFER"))
}

fn bind(gl: &mut Gl, target: u32, buffer: Nullable<Held<Buffer>>) -> Checked {
    gl.check_usable(buffer.0.as_ref())?;
    check_target(target)?;
    let is_faithful = buffer
        .0
        .as_ref()
        .is_none_or(|buffer| *buffer.get_mut().target.get_or_insert(target) == target);
    require(is_faithful, invalid_operation("a buffer cannot hold both vertices and indices"))?;
    let buffer = gl.bind(buffer)?;
    match target {
        gl::ARRAY_BUFFER => gl.bound.buffers.array = buffer,
        _ => gl.bound.vertices.change(|array| Held::put(&mut array.elements, buffer)),
    }
    Ok(())
}

fn bound(gl: &Gl, target: u32) -> Checked<Held<Buffer>> {
    check_target(target)?;
    let buffer = match target {
        gl::ARRAY_BUFFER => gl.bound.buffers.array.clone(),
        _ => gl.bound.vertices.with(|array| array.elements.clone()),
    };
    buffer.ok_or(invalid_operation("no buffer is bound"))
}

fn set_data(gl: &mut Gl, target: u32, contents: Contents, usage: u32) -> Checked {
    let length = match &contents {
        Contents::Null => return Err(invalid_value("there is no data")),
        Contents::Zeros(length) => Ok(*length),
        Contents::Bytes(bytes) => unsigned(bytes.len()),
    };
    let buffer = bound(gl, target)?;
    let is_known = [gl::STATIC_DRAW, gl::DYNAMIC_DRAW, gl::STREAM_DRAW].contains(&usage);
    require(is_known, invalid_enum("there is no such usage"))?;
    let length: usize = unsigned(length?)?;
    require(length <= MAX_BYTES, out_of_memory("a buffer holds at most 256 MiB"))?;

    let mut buffer = buffer.get_mut();
    buffer.set_external_bytes(length);
    (buffer.length, buffer.usage) = (length, Some(usage));
    buffer.resource =
        Some(gl.gpu().create_resource(length, |id| GlCommand::CreateBuffer(id, length)));
    buffer.indices = vec![0; if target == gl::ELEMENT_ARRAY_BUFFER { length } else { 0 }];
    buffer.highest.clear();
    if let Contents::Bytes(bytes) = contents {
        buffer.write(gl, 0, bytes);
    }
    Ok(())
}

fn set_part(gl: &mut Gl, target: u32, offset: i64, BufferSource(bytes): BufferSource) -> Checked {
    let (buffer, offset) = (bound(gl, target)?, unsigned::<_, usize>(offset)?);
    let fits = offset.saturating_add(bytes.len()) <= buffer.get().length;
    require(fits, invalid_value("the data reaches beyond the buffer"))?;
    buffer.get_mut().write(gl, offset, bytes);
    Ok(())
}

fn parameter(gl: &mut Gl, target: u32, name: u32) -> Checked<Value> {
    let buffer = || bound(gl, target);
    match name {
        gl::BUFFER_SIZE => Ok((buffer()?.get().length as u32).into()),
        gl::BUFFER_USAGE => Ok(buffer()?.get().usage.unwrap_or(gl::STATIC_DRAW).into()),
        _ => Err(invalid_enum("a buffer has no such parameter")),
    }
}
