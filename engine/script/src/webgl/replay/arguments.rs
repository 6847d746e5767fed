//! Turns a client's arguments into the values that its script had.

use boa_engine::{Context, JsObject, JsResult, JsString, JsValue};
use browserlab_protocol::remote::wire::{Argument, Element};
use rustc_hash::FxHashMap;

use crate::webidl;

/// What calls have returned, under the ids that the client chose. So it never waits for one.
#[derive(Default)]
pub(super) struct Objects(FxHashMap<u32, JsValue>);

pub(super) fn id_of(argument: &Argument) -> Option<u32> {
    if let Argument::Object(id) = argument { Some(*id) } else { None }
}

pub(super) fn construct(
    class: &str,
    arguments: &[JsValue],
    context: &mut Context,
) -> JsResult<JsObject> {
    let class = context.global_object().get(JsString::from(class), context)?;
    class.to_object(context)?.construct(arguments, None, context)
}

fn typed_array(class: &str, bytes: &[u8], context: &mut Context) -> JsResult<JsValue> {
    let buffer = webidl::array_buffer(bytes, context)?;
    construct(class, &[buffer], context).map(JsValue::from)
}

impl Objects {
    pub(super) fn keep(&mut self, id: Option<u32>, value: JsValue) {
        self.0.extend(id.map(|id| (id, value)));
    }

    pub(super) fn release(&mut self, objects: &[Argument]) {
        objects.iter().filter_map(id_of).for_each(|id| drop(self.0.remove(&id)));
    }

    /// `None` if one of them has been released.
    pub(super) fn values_of(
        &self,
        arguments: &[Argument],
        context: &mut Context,
    ) -> JsResult<Option<Vec<JsValue>>> {
        arguments.iter().map(|argument| self.value_of(argument, context)).collect()
    }

    fn value_of(&self, argument: &Argument, context: &mut Context) -> JsResult<Option<JsValue>> {
        Ok(Some(match *argument {
            Argument::Null => JsValue::null(),
            Argument::Bool(value) => value.into(),
            Argument::Number(value) => value.into(),
            Argument::Object(id) => return Ok(self.0.get(&id).cloned()),
            Argument::Text(text) => webidl::string(text),
            Argument::Array(element, bytes) => {
                let class = match element {
                    Element::Uint8 => "Uint8Array",
                    Element::Uint16 => "Uint16Array",
                    Element::Int32 => "Int32Array",
                    Element::Float32 => "Float32Array",
                };
                typed_array(class, bytes, context)?
            }
            Argument::Image(size, bytes) => {
                let pixels = typed_array("Uint8ClampedArray", bytes, context)?;
                construct("ImageData", &[pixels, size.width.into()], context)?.into()
            }
        }))
    }
}
