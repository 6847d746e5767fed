//! `img.decode()`: <https://html.spec.whatwg.org/#dom-img-decode>

use std::rc::Rc;

use boa_engine::builtins::promise::ResolvingFunctions;
use boa_engine::job::PromiseJob;
use boa_engine::object::builtins::JsPromise;
use boa_engine::{Context, JsResult, JsValue};

use super::image::{ImageState, state};
use crate::dom::Node;
use crate::event_loop;
use crate::webidl::{Interface, string};

pub(super) fn decode(context: &mut Context, node: Node) -> JsValue {
    let (promise, resolvers) = JsPromise::new_pending(context);
    // The microtask lets a page call this first, and set `src` after it.
    let start = PromiseJob::new(move |context| {
        let state = state(&node);
        let request = state.request();
        let go_on = move |state: &Rc<ImageState>, context: &mut Context| {
            decode_loaded(state.clone(), request, resolvers, context)
        };
        state.when_loaded(Box::new(go_on), context);
        Ok(JsValue::undefined())
    });
    context.enqueue_job(start.into());
    promise.into()
}

fn decode_loaded(
    state: Rc<ImageState>,
    request: u64,
    promise: ResolvingFunctions,
    context: &mut Context,
) {
    let image = state.current().filter(|_| state.request() == request);
    let settle = move |has_pixels: bool, context: &mut Context| {
        event_loop::enter_script(context, |context| {
            let this = JsValue::undefined();
            let reason = match (state.request() == request, has_pixels) {
                (true, true) => return promise.resolve.call(&this, &[], context),
                (true, false) => "the image cannot be decoded",
                (false, _) => "the image's source was changed",
            };
            promise.reject.call(&this, &[encoding_error(reason, context)?], context)
        });
    };
    match image {
        Some(image) => image.decode_ahead(settle),
        None => settle(false, context),
    }
}

fn encoding_error(message: &str, context: &mut Context) -> JsResult<JsValue> {
    let exception = Interface::extend("DOMException", context).build();
    exception.construct(&[string(message), string("EncodingError")], None, context).map(Into::into)
}
