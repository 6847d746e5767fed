//! `getBufferSubData`. It waits for the GPU process, unless this process has the bytes at hand.
//!
//! So pixels can be read without a stall: `readPixels` into a buffer whose usage is `STREAM_READ`,
//! `fenceSync`, and `getBufferSubData` in a later task, once the sync object is signalled.

use std::ops::Range;

use browserlab_frame::gpu::Resource;
use browserlab_trace::events;

use super::bindings;
use crate::webgl::binding::{Checked, invalid_operation, require};
use crate::webgl::context::Gl;
use crate::webgl::value::Part;
use crate::webidl::BufferView;

pub(super) fn get_part(
    gl: &mut Gl,
    target: u32,
    offset: i64,
    view: BufferView,
    part: Part,
) -> Checked {
    let (buffer, to) = (bindings::required(gl, target)?, part.bytes_of(&view)?);
    let is_recorded_into =
        gl.bound.feedback.has(&buffer) && gl.bound.feedback.with(|feedback| feedback.is_active());
    require(!is_recorded_into, invalid_operation("transform feedback is active on the buffer"))?;
    let buffer = buffer.get();
    let from = buffer.range(offset, to.len())?;
    let Some(resource) = buffer.resource.as_ref().filter(|_| !to.is_empty()) else { return Ok(()) };
    view.write(|out| match buffer.indices.get(from.clone()) {
        Some(indices) => out[to].copy_from_slice(indices),
        None => read_bytes(gl, "getBufferSubData", resource, from, &mut out[to]),
    });
    Ok(())
}

/// Copies `range` of a buffer in the GPU process to `out`, for the method `call`.
pub(in crate::webgl) fn read_bytes(
    gl: &Gl,
    call: &str,
    buffer: &Resource,
    range: Range<usize>,
    out: &mut [u8],
) {
    let mut copy = |offset: usize, bytes: &[u8]| {
        let _span = events::Convert { bytes: bytes.len() }.begin();
        out[offset..][..bytes.len()].copy_from_slice(bytes);
    };
    if let Some(shadow) = buffer.shadow() {
        let _span = events::ReadShadowCopy { bytes: range.len() }.begin();
        copy(0, &shadow[range]);
    } else {
        let _span = gl.stall(call);
        buffer.read(range, copy);
    }
}
