//! Makes boa's context and puts the Web APIs in it.

use std::rc::Rc;

use boa_engine::builtins::promise::{OperationType, Promise};
use boa_engine::context::HostHooks;
use boa_engine::context::time::{Clock, JsInstant};
use boa_engine::object::FunctionObjectBuilder;
use boa_engine::{Context, JsObject, JsResult, NativeFunction, js_string};
use browserlab_trace::events;

use crate::page::page;
use crate::{
    canvas, chrome, console, cssom, dom, encoding, fetch, file, heap, html, library, memory,
    missing, native_kernels, performance, profiler, rendering, urls, webgl, webidl, xhr,
};

/// About what V8 allows. boa's default of 512 is too few for recursive algorithms.
const MAX_CALL_DEPTH: usize = 10_000;
const MAX_STACK_VALUES: usize = 4 << 20;

pub(crate) fn create() -> JsResult<Context> {
    let _span = events::CreateRealm.begin();
    heap::watch_boa();
    let mut context = Context::builder()
        .host_hooks(Rc::new(Hooks))
        .job_executor(page().jobs.clone())
        .module_loader(page().modules.clone())
        .clock(Rc::new(PageClock))
        .build()?;
    if page().clock.is_virtual() {
        seed_math_random(&mut context)?;
    }
    context.runtime_limits_mut().set_recursion_limit(MAX_CALL_DEPTH);
    context.runtime_limits_mut().set_stack_size_limit(MAX_STACK_VALUES);

    webidl::install(&mut context)?;
    dom::install(&mut context)?;
    html::install(&mut context)?;
    cssom::install(&mut context)?;
    rendering::install(&mut context)?;
    canvas::install(&mut context)?;
    webgl::install(&mut context)?;
    encoding::install(&mut context)?;
    urls::install(&mut context)?;
    file::install(&mut context)?;
    fetch::install(&mut context)?;
    xhr::install(&mut context)?;
    console::install(&mut context)?;
    performance::install(&mut context)?;
    chrome::install(&mut context)?;
    native_kernels::install(&mut context)?;
    library::install(&mut context)?;
    missing::install(&mut context)?;
    profiler::install(&mut context)?;
    heap::install(&mut context);
    Ok(context)
}

fn seed_math_random(context: &mut Context) -> JsResult<()> {
    // A renderer runs one page, so this thread's generator is the page's.
    fastrand::seed(0);
    let random = NativeFunction::from_fn_ptr(|_, _, _| Ok(fastrand::f64().into()));
    let random =
        FunctionObjectBuilder::new(context.realm(), random).name(js_string!("random")).build();
    context.intrinsics().objects().math().set(js_string!("random"), random, true, context).map(drop)
}

/// Gives `Date` the same time as `performance.now()`.
struct PageClock;

impl Clock for PageClock {
    fn now(&self) -> JsInstant {
        let now = page().clock.now();
        JsInstant::new(now.as_secs(), now.subsec_nanos())
    }

    fn system_time_millis(&self) -> i64 {
        let clock = &page().clock;
        (clock.start_date + clock.read()).as_millis() as i64
    }
}

struct Hooks;

impl HostHooks for Hooks {
    fn promise_rejection_tracker(
        &self,
        promise: &JsObject<Promise>,
        operation: OperationType,
        context: &mut Context,
    ) {
        page().errors.track_rejection(promise.clone().upcast(), operation, context);
    }

    /// boa asks before every buffer that script makes, which is the moment to free dead ones.
    fn max_buffer_size(&self, context: &mut Context) -> u64 {
        memory::make_room(0);
        memory::report_churn(memory::Litter::Buffers, context);
        memory::MAX_BUFFER_BYTES as u64
    }
}
