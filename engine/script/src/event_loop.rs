//! The event loop: <https://html.spec.whatwg.org/#event-loop-processing-model>

use std::cell::{Cell, RefCell};
use std::time::Duration;

use boa_engine::{Context, JsObject, JsResult, JsValue};
use browserlab_profile::cpu::IDLE;
use browserlab_protocol::message::{Finish, ToRenderer};
use browserlab_trace::events;

use crate::host::{Fetch, Mail, Response};
use crate::jobs::Waiting;
use crate::memory::meter::Account;
use crate::page::page;
use crate::scheduler::Task;
use crate::{errors, heap, profiler, rendering, watcher};

thread_local!(static SCRIPT_DEPTH: Cell<u32> = const { Cell::new(0) });

/// Runs tasks until the page has nothing left to do, or something ends it.
pub(crate) fn run(context: &mut Context) -> Finish {
    let (page, context) = (page(), RefCell::new(context));
    let mut imports = Waiting::default();
    loop {
        while receive(Some(Duration::ZERO)) {}
        if let Some(finish) = page.finish.take() {
            return finish;
        }
        watcher::serve(&mut context.borrow_mut());
        if page.watcher.is_frozen.get() {
            let _idle = profiler::aside(IDLE);
            receive(None);
            continue;
        }
        // Under a virtual clock a load takes no time, so it cannot race with anything.
        while page.clock.is_virtual() && page.host.is_fetching() {
            receive(None);
        }
        let now = page.clock.now();
        let task = page.scheduler.borrow_mut().next_task(now, rendering::run_frame);
        let deadline = page.scheduler.borrow().next_deadline();
        let is_waiting = page.host.is_fetching()
            || page.workers.is_busy()
            || page.sockets.is_any_open()
            || page.navigation.interactive;
        if task.is_none() && deadline.is_none() && !is_waiting {
            return Finish::Idle;
        }
        if page.stop_at.get().is_some_and(|stop_at| now >= stop_at) {
            return Finish::StillBusy;
        }
        if let Some(task) = task {
            run_task(task, &mut context.borrow_mut());
            advance(&mut imports, &context);
            heap::after_task(page.clock.now() - now);
        } else {
            let wake_at = deadline.into_iter().chain(page.stop_at.get()).min();
            let wake_at = heap::while_idle(wake_at);
            let is_loading = page.host.is_fetching() && !page.loading.is_complete();
            let _span = is_loading.then(|| events::WaitForNetwork.begin());
            let _idle = profiler::aside(IDLE);
            receive(wake_at.map(|time| page.clock.wait_for(time)));
        }
    }
}

/// Lets the imports that are under way go on, and runs the microtasks that this leads to.
fn advance<'a>(imports: &mut Waiting<'a>, context: &'a RefCell<&mut Context>) {
    if !imports.is_empty() {
        let _span = events::RunTask.begin();
        while imports.poll(context) {
            end_task(&mut context.borrow_mut());
        }
    }
}

/// Waits for `fetch` in the middle of a task. Whatever else arrives is only queued.
pub(crate) fn block_on(fetch: &Fetch) -> Response {
    let _span = events::WaitForNetwork.begin();
    let _idle = profiler::aside(IDLE);
    loop {
        match fetch.take() {
            Some(response) => return response,
            None => receive(None),
        };
    }
}

/// Handles one message from the browser process or a worker, if one comes within `patience`.
fn receive(patience: Option<Duration>) -> bool {
    match page().host.next_mail(patience) {
        Some(Mail::Browser(message)) => obey(message),
        Some(Mail::Worker(finished)) => page().workers.deliver(finished),
        None => return false,
    }
    true
}

fn obey(message: ToRenderer) {
    let page = page();
    match message {
        ToRenderer::Response(id, response) => page.host.deliver(id, response),
        ToRenderer::Input(input) => {
            page.scheduler.borrow_mut().queue(|context| rendering::handle_input(input, context));
        }
        ToRenderer::Close => {
            page.scheduler.borrow_mut().queue(|_| page.finish.set(Some(Finish::Closed)));
        }
        ToRenderer::Ask(ask) => page.watcher.asks.borrow_mut().push_back(ask),
        ToRenderer::GpuLost => page.canvases.lose_gpu(),
        ToRenderer::Socket(id, event) => page.sockets.deliver(id, event),
        ToRenderer::Ping => page.host.pong(),
        ToRenderer::Navigate(_) | ToRenderer::Gpu(_) | ToRenderer::Reply(_) => {}
    }
}

fn run_task(task: Task, context: &mut Context) {
    let _span = events::RunTask.begin();
    page().scheduler.borrow_mut().timer_nesting = 0;
    page().clock.step();
    task(context);
    end_task(context);
}

fn end_task(context: &mut Context) {
    run_microtasks(context);
    errors::report_unhandled_rejections(context);
    page().canvases.flush_all();
    rendering::after_task();
}

/// Runs script on the engine's behalf. What it throws is reported, not passed on, and microtasks
/// follow unless other script is waiting below it on the stack.
pub(crate) fn enter_script(
    context: &mut Context,
    script: impl FnOnce(&mut Context) -> JsResult<JsValue>,
) -> Option<JsValue> {
    SCRIPT_DEPTH.set(SCRIPT_DEPTH.get() + 1);
    let result =
        as_script(context, script).map_err(|error| errors::report_exception(error, context));
    SCRIPT_DEPTH.set(SCRIPT_DEPTH.get() - 1);
    run_microtasks(context);
    result.ok()
}

fn as_script<T>(context: &mut Context, script: impl FnOnce(&mut Context) -> T) -> T {
    let account = Account::script();
    let result = script(context);
    drop(account);
    result
}

pub(crate) fn is_in_script() -> bool {
    SCRIPT_DEPTH.get() > 0
}

/// Calls a function of the page through [`enter_script`].
pub(crate) fn call(
    function: &JsObject,
    this: &JsValue,
    arguments: &[JsValue],
    context: &mut Context,
) -> Option<JsValue> {
    let _span = watcher::trace_call(function);
    enter_script(context, |context| function.call(this, arguments, context))
}

pub(crate) fn run_microtasks(context: &mut Context) {
    if SCRIPT_DEPTH.get() == 0 {
        SCRIPT_DEPTH.set(1);
        crate::dom::schedule_observers(context);
        if let Err(error) = as_script(context, Context::run_jobs) {
            errors::report_exception(error, context);
        }
        // A `WeakRef` holds its target only until here.
        context.clear_kept_objects();
        SCRIPT_DEPTH.set(0);
    }
}
