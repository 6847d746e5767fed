//! Buffers, and filling them. `bindings.rs` and `indexed.rs` have the places that they are bound to, and `read.rs` gets their bytes back.

mod bindings;
mod indexed;
mod read;

use std::collections::HashMap;
use std::ops::Range;

use boa_engine::{Context, Finalize, JsResult, JsValue, Trace};
use browserlab_frame::gpu::Resource;
use browserlab_protocol::gpu::webgl::{GlCommand, IndexType, ObjectId};

pub(super) use self::bindings::BufferBindings;
pub(super) use self::indexed::{BoundRange, UNIFORM_ALIGNMENT, UNIFORM_BINDINGS};
pub(super) use self::read::read_bytes;
use super::binding::{
    Allocating, Checked, GlMethods, WithLine, invalid_enum, invalid_operation, invalid_value,
    out_of_memory, require, unsigned,
};
use super::constants as gl;
use super::context::Gl;
use super::object::{Held, Kind};
use super::value::{Part, Value};
use crate::webidl::{BufferSource, BufferView, FromJs, Interface};

/// What every adapter can hold.
const MAX_BYTES: usize = 256 << 20;
const MAX_REMEMBERED_RANGES: usize = 4096;

const DRAW_USAGES: [u32; 3] = [gl::STATIC_DRAW, gl::DYNAMIC_DRAW, gl::STREAM_DRAW];
const COPY_USAGES: [u32; 3] = [gl::STATIC_COPY, gl::DYNAMIC_COPY, gl::STREAM_COPY];
/// A buffer with one of these gets a shadow copy at the first fence after each write.
const READ_USAGES: [u32; 3] = [gl::STATIC_READ, gl::DYNAMIC_READ, gl::STREAM_READ];

#[derive(Trace, Finalize, Default)]
#[boa_gc(unsafe_empty_trace)]
pub(super) struct Buffer {
    /// Its first binding decides that for good, so that the GPU never writes indices.
    holds_indices: Option<bool>,
    usage: Option<u32>,
    pub(super) length: usize,
    /// How many active transform feedback objects have it.
    pub(super) recordings: u32,
    resource: Option<Resource>,
    /// A copy, by which a draw call is checked to stay within its arrays.
    indices: Vec<u8>,
    ranges: HashMap<(IndexType, u32, u32), IndexRange>,
}

/// What a draw call must know about its indices.
#[derive(Clone, Copy, Default)]
pub(super) struct IndexRange {
    /// `None` if none of them names a vertex.
    pub(super) highest: Option<u32>,
    pub(super) restarts: bool,
}

impl Kind for Buffer {
    const INTERFACE: &'static str = "WebGLBuffer";

    fn unbind(gl: &mut Gl, buffer: &Held<Self>) {
        bindings::unbind(gl, buffer);
    }
}

impl Buffer {
    pub(super) fn id(&self) -> Option<ObjectId> {
        self.resource.as_ref().map(Resource::id)
    }

    /// Of `count` indices from the `first` on. `None` if there are not that many.
    pub(super) fn index_range(
        &mut self,
        (kind, first, count): (IndexType, u32, u32),
        can_restart: bool,
    ) -> Option<IndexRange> {
        if let Some(&known) = self.ranges.get(&(kind, first, count)) {
            return Some(known);
        }
        if self.ranges.len() >= MAX_REMEMBERED_RANGES {
            self.ranges.clear();
        }
        let mut range = IndexRange::default();
        for index in kind.read(&self.indices, first, count)? {
            if can_restart && index == kind.restart() {
                range.restarts = true;
            } else {
                range.highest = range.highest.max(Some(index));
            }
        }
        self.ranges.insert((kind, first, count), range);
        Some(range)
    }

    /// Call it after sending any command that writes to the buffer.
    pub(super) fn note_write(&self) {
        if self.usage.is_some_and(|usage| READ_USAGES.contains(&usage)) {
            self.resource.iter().for_each(Resource::renew_shadow);
        }
    }

    /// The bytes from `offset` on, if it has `length` of them.
    fn range(&self, offset: i64, length: usize) -> Checked<Range<usize>> {
        let offset: usize = unsigned(offset)?;
        let end = offset.saturating_add(length);
        require(end <= self.length, invalid_value("the data reaches beyond the buffer"))?;
        Ok(offset..end)
    }

    fn write(&mut self, gl: &Gl, offset: usize, bytes: Vec<u8>) {
        self.write_indices(offset, &bytes);
        if let Some(id) = self.id() {
            gl.send(GlCommand::WriteBuffer(id, offset, bytes));
        }
    }

    fn write_indices(&mut self, offset: usize, bytes: &[u8]) {
        self.ranges.clear();
        if let Some(copy) = self.indices.get_mut(offset..offset + bytes.len()) {
            copy.copy_from_slice(bytes);
        }
    }
}

/// An `ArrayBuffer` or a view of one.
enum Source {
    Bytes(Vec<u8>),
    View(BufferView),
}

impl FromJs for Source {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        match BufferView::of(value, context)? {
            Some(view) => Ok(Self::View(view)),
            None => BufferSource::from_js(value, context).map(|source| Self::Bytes(source.0)),
        }
    }
}

impl Source {
    fn into_bytes(self, part: Part) -> Checked<Vec<u8>> {
        match self {
            Self::Bytes(bytes) => check_length(bytes.len()).map(|()| bytes),
            Self::View(view) => {
                let range = part.bytes_of(&view)?;
                check_length(range.len()).map(|()| view.read(|bytes| bytes[range].to_vec()))
            }
        }
    }
}

/// The second argument of `bufferData`.
enum Contents {
    Null,
    Zeros(i64),
    Bytes(Source),
}

impl FromJs for Contents {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        if let Some(view) = BufferView::of(value, context)? {
            return Ok(Self::Bytes(Source::View(view)));
        }
        Ok(match BufferSource::of(value, context)? {
            Some(BufferSource(bytes)) => Self::Bytes(Source::Bytes(bytes)),
            None if value.is_null_or_undefined() => Self::Null,
            None => Self::Zeros(i64::from_js(value, context)?),
        })
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    let set_all = |gl: &mut Gl, target: u32, contents: Contents, usage: u32| {
        set_data(gl, target, contents, usage, Part::default())
    };
    interface
        .gl("createBuffer", Gl::create::<Buffer>)
        .gl("deleteBuffer", Gl::delete::<Buffer>)
        .gl("isBuffer", Gl::is::<Buffer>)
        .gl("bindBuffer", bindings::bind)
        .method("bufferData", Allocating("bufferData", set_all))
        .gl("bufferSubData", |gl: &mut Gl, target, offset, source| {
            set_part(gl, target, offset, source, Part::default())
        })
        .gl("getBufferParameter", parameter)
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .method("bufferData", Allocating("bufferData", set_data))
        .gl("bufferSubData", set_part)
        .gl("copyBufferSubData", copy)
        .method("getBufferSubData", WithLine("getBufferSubData", read::get_part))
        .include(indexed::webgl2_members)
}

fn check_length(length: usize) -> Checked {
    require(length <= MAX_BYTES, out_of_memory("a buffer holds at most 256 MiB"))
}

fn set_data(gl: &mut Gl, target: u32, contents: Contents, usage: u32, part: Part) -> Checked {
    require(!matches!(contents, Contents::Null), invalid_value("there is no data"))?;
    let buffer = bindings::required(gl, target)?;
    let is_webgl2_usage = READ_USAGES.contains(&usage) || COPY_USAGES.contains(&usage);
    let is_known = DRAW_USAGES.contains(&usage) || (gl.is_webgl2() && is_webgl2_usage);
    require(is_known, invalid_enum("there is no such usage"))?;
    let is_free = buffer.get().recordings == 0;
    require(is_free, invalid_operation("transform feedback is active on the buffer"))?;
    let (length, bytes) = match contents {
        Contents::Null => (0, None),
        Contents::Zeros(length) => (unsigned(length)?, None),
        Contents::Bytes(source) => source.into_bytes(part).map(|all| (all.len(), Some(all)))?,
    };
    check_length(length)?;

    let mut buffer = buffer.get_mut();
    buffer.set_external_bytes(length);
    (buffer.length, buffer.usage) = (length, Some(usage));
    buffer.resource =
        Some(gl.gpu().create_resource(length, |id| GlCommand::CreateBuffer(id, length)));
    buffer.indices = vec![0; if buffer.holds_indices == Some(true) { length } else { 0 }];
    buffer.ranges.clear();
    if let Some(bytes) = bytes {
        buffer.write(gl, 0, bytes);
    }
    buffer.note_write();
    Ok(())
}

fn set_part(gl: &mut Gl, target: u32, offset: i64, source: Source, part: Part) -> Checked {
    let (buffer, bytes) = (bindings::required(gl, target)?, source.into_bytes(part)?);
    let mut buffer = buffer.get_mut();
    let range = buffer.range(offset, bytes.len())?;
    buffer.write(gl, range.start, bytes);
    buffer.note_write();
    Ok(())
}

/// <https://registry.khronos.org/webgl/specs/latest/2.0/#COPYING_BUFFERS>
fn copy(gl: &mut Gl, targets: [u32; 2], [from_offset, to_offset, length]: [i64; 3]) -> Checked {
    let (from, to) = (bindings::required(gl, targets[0])?, bindings::required(gl, targets[1])?);
    let length = unsigned(length)?;
    let (read, written) =
        (from.get().range(from_offset, length)?, to.get().range(to_offset, length)?);
    require(
        from.get().holds_indices == to.get().holds_indices,
        invalid_operation("one buffer holds indices, and the other does not"),
    )?;
    let overlaps = from == to && read.start < written.end && written.start < read.end;
    require(!overlaps, invalid_value("the two ranges overlap"))?;

    let indices = from.get().indices.get(read.clone()).map(<[u8]>::to_vec);
    to.get_mut().write_indices(written.start, &indices.unwrap_or_default());
    if let Some((source, target)) = from.get().id().zip(to.get().id()) {
        gl.send(GlCommand::CopyBuffer((source, read), (target, written.start)));
    }
    to.get().note_write();
    Ok(())
}

fn parameter(gl: &mut Gl, target: u32, name: u32) -> Checked<Value> {
    let buffer = || bindings::at(gl, target)?.ok_or(invalid_operation("no buffer is bound"));
    match name {
        gl::BUFFER_SIZE => Ok((buffer()?.get().length as u32).into()),
        gl::BUFFER_USAGE => Ok(buffer()?.get().usage.unwrap_or(gl::STATIC_DRAW).into()),
        _ => Err(invalid_enum("a buffer has no such parameter")),
    }
}
