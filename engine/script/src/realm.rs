//! Makes boa's context and puts the Web APIs in it.

use std::rc::Rc;

use boa_engine::builtins::promise::{OperationType, Promise};
use boa_engine::context::HostHooks;
use boa_engine::module::IdleModuleLoader;
use boa_engine::{Context, JsObject, JsResult};

use crate::page::page;
use crate::{canvas, chrome, console, dom, html, memory, performance, webidl};

/// About what V8 allows. boa's default of 512 is too few for recursive algorithms.
const MAX_CALL_DEPTH: usize = 10_000;
const MAX_STACK_VALUES: usize = 4 << 20;

pub(crate) fn create() -> JsResult<Context> {
    // boa's default module loader would read the working directory.
    let builder =
        Context::builder().host_hooks(Rc::new(Hooks)).module_loader(Rc::new(IdleModuleLoader));
    let mut context = builder.build()?;
    context.runtime_limits_mut().set_recursion_limit(MAX_CALL_DEPTH);
    context.runtime_limits_mut().set_stack_size_limit(MAX_STACK_VALUES);

    webidl::install(&mut context)?;
    dom::install(&mut context)?;
    html::install(&mut context)?;
    canvas::install(&mut context)?;
    console::install(&mut context)?;
    performance::install(&mut context)?;
    chrome::install(&mut context)?;
    Ok(context)
}

struct Hooks;

impl HostHooks for Hooks {
    fn promise_rejection_tracker(
        &self,
        promise: &JsObject<Promise>,
        operation: OperationType,
        _: &mut Context,
    ) {
        page().errors.track_rejection(promise.clone().upcast(), operation);
    }

    /// boa asks before every buffer that script makes, which is the moment to free dead ones.
    fn max_buffer_size(&self, _: &mut Context) -> u64 {
        memory::make_room(0);
        memory::MAX_BUFFER_BYTES as u64
    }
}
