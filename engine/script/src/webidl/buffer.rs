//! Bytes to and from script: <https://webidl.spec.whatwg.org/#js-buffer-source-types>

use boa_engine::object::builtins::{JsArrayBuffer, JsDataView, JsTypedArray, JsUint8Array};
use boa_engine::{Context, JsObject, JsResult, JsValue};

use super::{FromJs, range_error, type_error};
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
        let (buffer, offset, length) = if let Ok(view) = JsTypedArray::from_object(object.clone()) {
            (view.buffer(context)?, view.byte_offset(context)?, view.byte_length(context)?)
        } else if let Ok(view) = JsDataView::from_object(object) {
            let (offset, length) = (view.byte_offset(context)?, view.byte_length(context)?);
            (view.buffer(context)?, offset as usize, length as usize)
        } else {
            return Ok(None);
        };
        let buffer = JsArrayBuffer::from_object(JsObject::from_js(&buffer, context)?)?;
        let bytes = buffer.data().and_then(|all| Some(all.get(offset..offset + length)?.to_vec()));
        Ok(Some(Self(bytes.unwrap_or_default())))
    }
}

impl FromJs for BufferSource {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        Self::of(value, context)?
            .ok_or_else(|| type_error("expected an ArrayBuffer or a view of one"))
    }
}

fn copy(bytes: &[u8], context: &mut Context) -> JsResult<JsArrayBuffer> {
    let mut block =
        memory::stale_buffer(bytes.len()).ok_or_else(|| range_error("out of memory"))?;
    block.copy_from_slice(bytes);
    JsArrayBuffer::from_byte_block(block, context)
}

pub(crate) fn array_buffer(bytes: &[u8], context: &mut Context) -> JsResult<JsValue> {
    copy(bytes, context).map(JsValue::from)
}

pub(crate) fn uint8_array(bytes: &[u8], context: &mut Context) -> JsResult<JsValue> {
    JsUint8Array::from_array_buffer(copy(bytes, context)?, context).map(JsValue::from)
}
