//! `sequence<T>`, from any iterable: <https://webidl.spec.whatwg.org/#js-sequence>

use boa_engine::{Context, JsObject, JsResult, JsSymbol, JsValue, js_string};

use super::{Callback, FromJs, range_error};

/// An iterator need never end.
const MAX_ITEMS: usize = 1 << 20;

pub(crate) struct Iterable<T>(pub(crate) Vec<T>);

impl<T: FromJs> FromJs for Iterable<T> {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        let start = JsObject::from_js(value, context)?.get(JsSymbol::iterator(), context)?;
        let iterator = Callback::from_js(&start, context)?.0.call(value, &[], context)?;
        let next = JsObject::from_js(&iterator, context)?.get(js_string!("next"), context)?;
        let (Callback(next), mut items) = (Callback::from_js(&next, context)?, Vec::new());
        while items.len() <= MAX_ITEMS {
            let step = JsObject::from_js(&next.call(&iterator, &[], context)?, context)?;
            if step.get(js_string!("done"), context)?.to_boolean() {
                return Ok(Self(items));
            }
            items.push(T::from_js(&step.get(js_string!("value"), context)?, context)?);
        }
        Err(range_error(format!("expected at most {MAX_ITEMS} items")))
    }
}
