//! What is done only for a page that someone watches: in the lab, or for the advice of `run`.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};

use boa_engine::builtins::function::OrdinaryFunction;
use boa_engine::vm::CodeBlock;
use boa_engine::{Context, JsObject};
use browserlab_protocol::inspect::{Answer, Ask};
use browserlab_protocol::message::Output;
use browserlab_trace::{self as trace, Category, Span};

use crate::page::page;
use crate::{console, errors, heap, html, profiler, rendering, webgl};

/// A page that compiles code without end must not fill the memory with its lines.
const MAX_CALLBACKS: usize = 10_000;

#[derive(Default)]
pub(crate) struct Watcher {
    /// They may arrive in the middle of a task, and wait here for its end.
    pub(crate) asks: RefCell<VecDeque<Ask>>,
    pub(crate) is_frozen: Cell<bool>,
    /// The line that has called the running binding, for one that has no context to ask.
    pub(crate) caller: Cell<Option<String>>,
    /// The line that last made each piece of code a callback. boa keeps no line for a function.
    registered: RefCell<HashMap<*const CodeBlock, String>>,
}

/// Does what has been asked. It runs between tasks, also while the page is frozen.
pub(crate) fn serve(context: &mut Context) {
    let next = || page().watcher.asks.borrow_mut().pop_front();
    while let Some(ask) = next() {
        match ask {
            Ask::Frame => rendering::want_frame(),
            Ask::Pipeline { pick } => rendering::send_pipeline(pick, context),
            Ask::PartialPicture(count) => rendering::send_partial_picture(count),
            Ask::Evaluate(source) => queue(move |context| evaluate(&source, context)),
            Ask::Resize(size) => queue(move |context| rendering::resize(size, context)),
            Ask::Freeze(is_frozen) => freeze(is_frozen),
            Ask::Heap => heap::send_view(),
            Ask::Collect(collection) => heap::collect_on_request(collection),
            Ask::Contexts => page().host.answer(Answer::Contexts(webgl::describe_contexts())),
            Ask::Snapshot if page().watcher.is_frozen.get() => heap::send_snapshot(context),
            // It comes after whatever the user has done to the page before asking.
            Ask::Snapshot => queue(heap::send_snapshot),
            Ask::Replay(replay) => queue(move |context| webgl::replay(&replay, context)),
            Ask::Profile => profiler::send(),
            Ask::RestartProfile => profiler::restart(),
            Ask::HiddenClasses => {
                page().host.answer(Answer::HiddenClasses(heap::hidden_classes().into()))
            }
            _ => {}
        }
    }
    rendering::offer_frame();
}

fn queue(task: impl FnOnce(&mut Context) + 'static) {
    page().scheduler.borrow_mut().queue(task);
}

fn evaluate(source: &str, context: &mut Context) {
    page().host.output(Output::Console(format!("> {source}")));
    if let Some(value) = html::evaluate(source, "console", 1, context) {
        page().host.output(Output::Console(console::describe_briefly(&value, context)));
    }
}

fn freeze(is_frozen: bool) {
    if page().watcher.is_frozen.replace(is_frozen) && !is_frozen {
        page().scheduler.borrow_mut().forgive_missed_frames(page().clock.now());
    }
}

/// The line that is running. Finding it takes microseconds, which no measured page has to pay.
pub(crate) fn running_line(context: &mut Context) -> Option<String> {
    page().navigation.names_lines.then(|| errors::running_line(context))?
}

/// Notes that the running line has handed `callback` to the engine.
pub(crate) fn note_callback(callback: &JsObject, context: &mut Context) {
    if let Some((line, (code, _))) =
        running_line(context).and_then(|line| Some((line, code_of(callback)?)))
    {
        let mut registered = page().watcher.registered.borrow_mut();
        if registered.len() >= MAX_CALLBACKS {
            registered.clear();
        }
        registered.insert(code, line);
    }
}

/// Begins the span of a call to `callback`.
pub(crate) fn trace_call(callback: &JsObject) -> Span {
    let code = page().navigation.names_lines.then(|| code_of(callback)).flatten();
    let (registered, mut args) = (page().watcher.registered.borrow(), Vec::new());
    if let Some((code, name)) = &code {
        args.push(("data.functionName", name.as_str().into()));
        args.extend(registered.get(code).map(|line| ("registeredBy", line.as_str().into())));
    }
    trace::span(Category::Timeline, "FunctionCall", &args)
}

/// What tells a function's code from any other, and its name.
fn code_of(function: &JsObject) -> Option<(*const CodeBlock, String)> {
    let function = function.downcast_ref::<OrdinaryFunction>()?;
    let code = function.codeblock();
    Some((std::ptr::from_ref(code), code.name().to_std_string_lossy()))
}
