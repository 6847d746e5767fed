//! Bytes to and from script: <https://webidl.spec.whatwg.org/#js-buffer-source-types>

use std::ops::Range;

use boa_engine::builtins::typed_array::TypedArrayKind;
use boa_engine::object::builtins::{JsArrayBuffer, JsDataView, JsTypedArray, JsUint8Array};
use boa_engine::{Context, JsObject, JsResult, JsValue};

use super::{FromJs, range_error, type_error};
use crate::agent::Agent;
use crate::memory;

/// A copy of the bytes of an `ArrayBuffer`, or of those that a view of one covers.
pub(crate) struct BufferSource(pub(crate) Vec<u8>);

impl BufferSource {
    /// `None` if `value` is something else.
    pub(crate) fn of(value: &JsValue, context: &mut Context) -> JsResult<Option<Self>> {
        let Some(object) = value.as_object() else { return Ok(None) };
        if let Ok(buffer) = JsArrayBuffer::from_object(object.clone()) {
            return Ok(Some(Self(buffer.to_vec().unwrap_or_default())));
        }
        Ok(BufferView::of(value, context)?.map(|view| Self(view.read(<[u8]>::to_vec))))
    }
}

impl FromJs for BufferSource {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        Self::of(value, context)?
            .ok_or_else(|| type_error("expected an ArrayBuffer or a view of one"))
    }
}

/// An `ArrayBufferView`, whose bytes are used where they are. If its buffer is detached it has none.
pub(crate) struct BufferView {
    /// `None` for a `DataView`.
    pub(crate) kind: Option<TypedArrayKind>,
    buffer: JsArrayBuffer,
    range: Range<usize>,
}

impl BufferView {
    /// `None` if `value` is something else.
    pub(crate) fn of(value: &JsValue, context: &mut Context) -> JsResult<Option<Self>> {
        let Some(object) = value.as_object() else { return Ok(None) };
        let (kind, buffer, offset, length) =
            if let Ok(view) = JsTypedArray::from_object(object.clone()) {
                (
                    view.kind(),
                    view.buffer(context)?,
                    view.byte_offset(context)?,
                    view.byte_length(context)?,
                )
            } else if let Ok(view) = JsDataView::from_object(object) {
                let (offset, length) = (view.byte_offset(context)?, view.byte_length(context)?);
                (None, view.buffer(context)?, offset as usize, length as usize)
            } else {
                return Ok(None);
            };
        let buffer = JsArrayBuffer::from_object(JsObject::from_js(&buffer, context)?)?;
        Ok(Some(Self { kind, buffer, range: offset..offset + length }))
    }

    pub(crate) fn len(&self) -> usize {
        self.read(<[u8]>::len)
    }

    pub(crate) fn element_bytes(&self) -> usize {
        use TypedArrayKind::*;
        match self.kind {
            None | Some(Int8 | Uint8 | Uint8Clamped) => 1,
            Some(Int32 | Uint32 | Float32) => 4,
            Some(BigInt64 | BigUint64 | Float64) => 8,
            // Whether there is a `Float16Array` depends on boa's features.
            Some(_) => 2,
        }
    }

    pub(crate) fn read<R>(&self, read: impl FnOnce(&[u8]) -> R) -> R {
        let all = self.buffer.data();
        read(all.as_ref().and_then(|all| all.get(self.range.clone())).unwrap_or_default())
    }

    pub(crate) fn write(&self, write: impl FnOnce(&mut [u8])) {
        let mut all = self.buffer.data_mut();
        write(all.as_mut().and_then(|all| all.get_mut(self.range.clone())).unwrap_or_default());
    }
}

impl FromJs for BufferView {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        Self::of(value, context)?.ok_or_else(|| type_error("expected a typed array or a DataView"))
    }
}

fn copy(bytes: &[u8], context: &mut Context) -> JsResult<JsArrayBuffer> {
    Agent::of(context).make_room(bytes.len());
    let mut block =
        memory::unzeroed_buffer(bytes.len()).ok_or_else(|| range_error("out of memory"))?;
    block.copy_from_slice(bytes);
    JsArrayBuffer::from_byte_block(block, context)
}

pub(crate) fn array_buffer(bytes: &[u8], context: &mut Context) -> JsResult<JsValue> {
    copy(bytes, context).map(JsValue::from)
}

pub(crate) fn uint8_array(bytes: &[u8], context: &mut Context) -> JsResult<JsValue> {
    JsUint8Array::from_array_buffer(copy(bytes, context)?, context).map(JsValue::from)
}
