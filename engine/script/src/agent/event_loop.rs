//! The event loop: <https://html.spec.whatwg.org/#event-loop-processing-model>
//!
//! An agent has one. Each of its realms has its own queue of tasks, and they take turns.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use boa_engine::builtins::function::OrdinaryFunction;
use boa_engine::{Context, JsObject, JsResult, JsValue};
use browserlab_frame::Mail;
use browserlab_profile::cpu::IDLE;
use browserlab_protocol::message::{Finish, FromRenderer, ToRenderer};
use browserlab_trace::events;

use super::cluster::Sleep;
use super::jobs::Imports;
use super::{Agent, AgentId, Fetch, Response};
use crate::html::frames;
use crate::memory::meter::Account;
use crate::realm::Realm;
use crate::scheduler::Task;
use crate::{dom, errors, heap, memory, performance, rendering, uievents, watcher, webgl};

/// Runs tasks until something ends the agent. The main one also ends when no agent has anything to do.
pub(crate) fn run(context: &mut Context) -> Finish {
    let (main, agent) = (Realm::of(context), Agent::of(context));
    // The imports that are under way share the context with us.
    let context = RefCell::new(context);
    let mut imports = Imports::new(agent.jobs.clone());
    let mut whose_turn = 0;
    loop {
        while receive(&agent, Some(Duration::ZERO)) {}
        let has_taken_task = agent.take_errands();
        if let Some(finish) =
            agent.finish.take().or(agent.is_terminated().then_some(Finish::Closed))
        {
            return finish;
        }
        watcher::serve(&mut context.borrow_mut());
        if agent.watcher.is_frozen.get() {
            if !has_taken_task {
                sleep_while_frozen(&agent);
            }
            continue;
        }
        // Under a virtual clock a load takes no time, so it cannot race with anything.
        while agent.clock.is_virtual() && agent.is_fetching() {
            receive(&agent, None);
        }
        webgl::notice_gpu_loss(&agent);
        agent.realms.borrow().iter().for_each(|realm| rendering::sync_with_compositor(realm));

        let now = agent.clock.now();
        let task = next_task(&agent, now, &mut whose_turn);
        if task.is_none() && is_page_idle(&agent) {
            return Finish::Idle;
        }
        if agent.stop_at.get().is_some_and(|stop_at| now >= stop_at) {
            return Finish::StillBusy;
        }
        match task {
            Some((realm, task)) => {
                run_task(&realm, task, &mut context.borrow_mut());
                advance_imports(&mut imports, &context);
                performance::note_task(&realm, now);
                heap::after_task(&agent, agent.clock.now() - now);
                agent.yield_turn();
            }
            None => sleep(&agent, &main),
        }
    }
}

/// Step 1: the oldest task of the next realm that has one.
fn next_task(agent: &Agent, now: Duration, whose_turn: &mut usize) -> Option<(Rc<Realm>, Task)> {
    let realms = agent.realms.borrow();
    (0..realms.len()).find_map(|_| {
        *whose_turn = (*whose_turn + 1) % realms.len();
        let realm = &realms[*whose_turn];
        let run_frame = match agent.worker {
            None => rendering::update_the_rendering,
            Some(_) => rendering::update_worker_rendering,
        };
        let task = realm.scheduler.borrow_mut().next_task(now, run_frame)?;
        Some((realm.clone(), task))
    })
}

/// Step 2: the task itself.
fn run_task(realm: &Realm, task: Task, context: &mut Context) {
    let _span = events::RunTask.begin();
    realm.scheduler.borrow_mut().timer_nesting = 0;
    realm.agent.clock.step();
    realm.agent.tasks_begun.update(|count| count + 1);
    realm.enter(context, |context| {
        task(context);
        end_task(context);
    });
}

/// Step 3: the microtasks. Then each realm, any of which the task may have reached into, hands
/// over its drawing and asks for a frame if it needs one.
fn end_task(context: &mut Context) {
    run_microtasks(context);
    for realm in Agent::of(context).realms().into_iter().filter(|realm| !realm.is_ended()) {
        realm.enter(context, errors::report_unhandled_rejections);
        realm.frame.flush_canvases();
        rendering::request_frame_if_changed(&realm);
    }
    memory::after_engine_work(context);
}

/// Lets the imports that are under way go on, and runs the microtasks that this leads to.
fn advance_imports<'a>(imports: &mut Imports<'a>, context: &'a RefCell<&mut Context>) {
    if !imports.is_empty() {
        let _span = events::RunTask.begin();
        while imports.poll(context) {
            end_task(&mut context.borrow_mut());
        }
    }
}

/// Only the main agent asks, since it ends the page.
fn is_page_idle(agent: &Agent) -> bool {
    agent.id == AgentId::MAIN && !expects_more(agent) && agent.are_the_others_idle()
}

/// Whether anything but another agent can still bring a task.
fn expects_more(agent: &Agent) -> bool {
    next_deadline(agent).is_some()
        || agent.is_fetching()
        || agent.image_jobs.is_any_running()
        || agent.realms.borrow().iter().any(|realm| realm.sockets.is_any_open())
        || agent.realms.borrow().iter().any(|realm| realm.frame.is_compositor_busy())
        || (agent.process.navigation.interactive && agent.id == AgentId::MAIN)
}

/// When the next timer or frame of any realm is due.
fn next_deadline(agent: &Agent) -> Option<Duration> {
    let realms = agent.realms.borrow();
    let deadlines = |realm: &Rc<Realm>| {
        [realm.scheduler.borrow().next_deadline(), rendering::compositor_deadline(realm)]
    };
    realms.iter().flat_map(deadlines).flatten().min()
}

/// Waits for mail or an errand, or until something is due.
fn sleep(agent: &Agent, main: &Realm) {
    let wake_at = next_deadline(agent).into_iter().chain(agent.stop_at.get()).min();
    let wake_at = heap::while_idle(agent, wake_at);
    let is_idle = !expects_more(agent) && !agent.has_tasks();
    let until = wake_at.map(|time| time.saturating_add(agent.clock.virtual_start));
    let hears_only_owner = is_idle && main.receivers.count() <= 1;
    if !agent.fall_asleep(Sleep { until, is_idle, hears_only_owner }) {
        return;
    }

    let is_loading = agent.is_fetching() && !main.loading.is_complete();
    let _span = is_loading.then(|| events::WaitForNetwork.begin());
    let _idle = agent.profiler.aside(IDLE);
    if agent.clock.is_virtual() {
        let can_anyone_run = agent.yield_turn();
        if !can_anyone_run && !is_page_idle(agent) {
            receive(agent, None);
        }
    } else if !is_page_idle(agent) {
        receive(agent, wake_at.map(|time| time.saturating_sub(agent.clock.now())));
    }
    agent.wake_up();
}

/// The lab has paused the page. Under a virtual clock, nobody else gets a turn meanwhile.
fn sleep_while_frozen(agent: &Agent) {
    let _idle = agent.profiler.aside(IDLE);
    if agent.fall_asleep(Sleep { until: None, is_idle: false, hears_only_owner: false }) {
        receive(agent, None);
        agent.wake_up();
    }
}

/// Waits for `fetch` in the middle of a task. Whatever else arrives is only queued.
pub(crate) fn block_on(agent: &Agent, fetch: &Fetch) -> Response {
    let _span = events::WaitForNetwork.begin();
    let _idle = agent.profiler.aside(IDLE);
    loop {
        match fetch.take() {
            Some(response) => return response,
            None if agent.is_terminated() => return Err("the worker was terminated".into()),
            None => receive(agent, None),
        };
    }
}

/// Handles one message from another process or thread, if one comes before the `timeout`.
fn receive(agent: &Agent, timeout: Option<Duration>) -> bool {
    let postponed = agent.postponed_mail.borrow_mut().pop_front();
    match postponed.or_else(|| agent.inbox.receive(timeout)) {
        Some(Mail::Browser(message)) => handle_message(agent, message),
        Some(Mail::HandledWheel(wheel)) => {
            agent.realms()[0].queue_task(|context| uievents::report_wheel(wheel, context));
        }
        Some(Mail::Wake) => {}
        Some(Mail::JobDone(id, outcome)) => agent.image_jobs.finish(id, outcome),
        None => return false,
    }
    true
}

fn handle_message(agent: &Agent, message: ToRenderer) {
    let realms = agent.realms();
    let main = &realms[0];
    match message {
        ToRenderer::Response(id, response) => agent.take_response(id, response),
        ToRenderer::Piece(id, piece) => agent.take_piece(id, piece),
        ToRenderer::Input(input) => main.queue_task(|context| uievents::dispatch(input, context)),
        ToRenderer::Close => {
            main.queue_task(|context| Agent::of(context).finish.set(Some(Finish::Closed)));
        }
        ToRenderer::Ask(ask) => agent.watcher.asks.borrow_mut().push_back(ask),
        ToRenderer::GpuLost => {
            if let Some(gpu) = agent.process.started_gpu() {
                gpu.lose();
            }
        }
        ToRenderer::Socket(id, event) => {
            if let Some(realm) = realms.iter().find(|realm| realm.sockets.is_open(id)) {
                realm.deliver_socket_event(id, event);
            }
        }
        ToRenderer::Ping => agent.process.browser.send(FromRenderer::Pong),
        ToRenderer::Navigate(_) | ToRenderer::Gpu(_) | ToRenderer::Reply(_) => {}
    }
}

/// Runs script on the engine's behalf. What it throws is reported, not passed on, and microtasks
/// follow unless other script is waiting below it on the stack:
/// <https://html.spec.whatwg.org/#clean-up-after-running-script>
pub(crate) fn enter_script(
    context: &mut Context,
    script: impl FnOnce(&mut Context) -> JsResult<JsValue>,
) -> Option<JsValue> {
    let agent = Agent::of(context);
    agent.script_depth.update(|depth| depth + 1);
    let result =
        as_script(context, script).map_err(|error| errors::report_exception(error, context));
    agent.script_depth.update(|depth| depth - 1);
    run_microtasks(context);
    result.ok()
}

/// Calls a function of the page through [`enter_script`].
pub(crate) fn call(
    function: &JsObject,
    this: &JsValue,
    arguments: &[JsValue],
    context: &mut Context,
) -> Option<JsValue> {
    let _span = watcher::trace_call(&Agent::of(context), function);
    let this =
        this.as_object().map_or_else(|| this.clone(), |own| frames::shown_to_script(own).into());
    // What it throws is reported to its own window, which may be another frame's.
    let own_realm = function.downcast_ref::<OrdinaryFunction>().map(|own| own.realm().clone());
    let outer = own_realm.map(|realm| context.enter_realm(realm));
    let result = enter_script(context, |context| function.call(&this, arguments, context));
    if let Some(outer) = outer {
        context.enter_realm(outer);
    }
    result
}

/// <https://html.spec.whatwg.org/#perform-a-microtask-checkpoint>
pub(crate) fn run_microtasks(context: &mut Context) {
    let agent = Agent::of(context);
    if agent.is_in_script() {
        return;
    }
    agent.script_depth.set(1);
    crate::html::custom_elements::run_backup_queue(context);
    dom::schedule_observers(context);
    if let Err(error) = as_script(context, Context::run_jobs) {
        errors::report_exception(error, context);
    }
    // A `WeakRef` holds its target only until here.
    context.clear_kept_objects();
    agent.script_depth.set(0);
}

/// Counts what `script` allocates as the JavaScript heap's.
fn as_script<T>(context: &mut Context, script: impl FnOnce(&mut Context) -> T) -> T {
    let _account = Account::script();
    script(context)
}
