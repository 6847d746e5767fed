//! Listeners, `on*` handlers and dispatch: <https://dom.spec.whatwg.org/#interface-eventtarget>

use boa_engine::object::NativeObject;
use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace, js_string};
use browserlab_document::{Element, NodeId};
use browserlab_trace::{self as trace, Category};

use super::event::EventPhase;
use super::wrapper::Wrapper;
use super::{Event, node_of, wrap};
use crate::page::page;
use crate::webidl::{self, Dictionary, DomError, FromJs, Interface, Native, Nullable, type_error};
use crate::{event_loop, html};

/// The handlers for the events that this engine fires, and for those that pages commonly dispatch.
const HANDLERS: &[&str] = &[
    "onabort",
    "onanimationcancel",
    "onanimationend",
    "onanimationiteration",
    "onanimationstart",
    "onauxclick",
    "onbeforeinput",
    "onblur",
    "oncancel",
    "onchange",
    "onclick",
    "onclose",
    "oncontextmenu",
    "ondblclick",
    "onerror",
    "onfocus",
    "oninput",
    "oninvalid",
    "onkeydown",
    "onkeypress",
    "onkeyup",
    "onload",
    "onmousedown",
    "onmouseenter",
    "onmouseleave",
    "onmousemove",
    "onmouseout",
    "onmouseover",
    "onmouseup",
    "onpointercancel",
    "onpointerdown",
    "onpointerenter",
    "onpointerleave",
    "onpointermove",
    "onpointerout",
    "onpointerover",
    "onpointerup",
    "onreadystatechange",
    "onreset",
    "onresize",
    "onscroll",
    "onscrollend",
    "onselect",
    "onsubmit",
    "ontoggle",
    "ontransitioncancel",
    "ontransitionend",
    "ontransitionrun",
    "ontransitionstart",
    "onunhandledrejection",
    "onwheel",
];

/// A target's listeners, in the order that they were added.
#[derive(Default, Trace, Finalize)]
pub(crate) struct Listeners {
    list: Vec<Listener>,
    last_id: u64,
}

#[derive(Clone, Trace, Finalize)]
struct Listener {
    id: u64,
    kind: String,
    action: Action,
    #[unsafe_ignore_trace]
    options: Options,
}

/// The last argument of `addEventListener`.
#[derive(Clone, Copy, Default)]
struct Options {
    capture: bool,
    once: bool,
    passive: bool,
}

impl FromJs for Options {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        let Ok(options) = Dictionary::of(value) else {
            return Ok(Self { capture: value.to_boolean(), ..Self::default() });
        };
        let mut flag = |name| options.get(name, context).map(|flag| flag.unwrap_or(false));
        Ok(Self { capture: flag("capture")?, once: flag("once")?, passive: flag("passive")? })
    }
}

impl Listener {
    fn is(&self, kind: &str, action: &Action, options: Options) -> bool {
        self.kind == kind && self.action == *action && self.options.capture == options.capture
    }
}

#[derive(Clone, PartialEq, Trace, Finalize)]
enum Action {
    /// From `addEventListener`.
    Listener(JsObject),
    /// From an `on*` property.
    Handler(JsObject),
    /// From an `on*` attribute on some line. It is compiled when first needed.
    HandlerSource(String, u32),
}

impl Listeners {
    fn add(&mut self, kind: &str, action: Action, options: Options) {
        if !self.list.iter().any(|listener| listener.is(kind, &action, options)) {
            self.last_id += 1;
            self.list.push(Listener { id: self.last_id, kind: kind.into(), action, options });
        }
    }

    fn handler_index(&self, kind: &str) -> Option<usize> {
        self.list.iter().position(|l| l.kind == kind && !matches!(l.action, Action::Listener(_)))
    }

    /// A handler keeps its place in the order when it is replaced.
    fn set_handler(&mut self, kind: &str, action: Option<Action>) {
        match (self.handler_index(kind), action) {
            (Some(index), Some(action)) => self.list[index].action = action,
            (Some(index), None) => drop(self.list.remove(index)),
            (None, Some(action)) => self.add(kind, action, Options::default()),
            (None, None) => {}
        }
    }

    pub(super) fn add_from_attributes(&mut self, element: &Element) {
        for (name, source) in element.attributes().filter(|(name, _)| HANDLERS.contains(name)) {
            if !belongs_to_window(element, name) {
                self.set_handler(
                    &name[2..],
                    Some(Action::HandlerSource(source.into(), element.line)),
                );
            }
        }
    }
}

/// `<body onload>` and its like are handlers of the window.
fn belongs_to_window(element: &Element, handler: &str) -> bool {
    element.html_tag() == Some("body")
        && matches!(
            handler,
            "onblur"
                | "onerror"
                | "onfocus"
                | "onload"
                | "onresize"
                | "onscroll"
                | "onunhandledrejection"
        )
}

/// A target that is neither a node nor the window, with what its subclass keeps.
#[derive(Default, Trace, Finalize, JsData)]
struct PlainTarget {
    listeners: Listeners,
    data: Option<JsObject>,
}

/// An instance of a subclass of `EventTarget` that has a `T` inside it.
pub(crate) struct TargetWith<T: NativeObject> {
    pub(crate) object: JsObject,
    pub(crate) data: Native<T>,
}

impl<T: NativeObject> TargetWith<T> {
    pub(crate) fn new(interface: &str, data: T, context: &Context) -> Self {
        let data = Native(JsObject::new(context.root_shape(), None, data));
        let target = PlainTarget { listeners: Listeners::default(), data: Some(data.object()) };
        Self { object: webidl::create(interface, target, context).upcast(), data }
    }
}

impl<T: NativeObject> FromJs for TargetWith<T> {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        let object = JsObject::from_js(value, context)?;
        let data = object.downcast_ref::<PlainTarget>().and_then(|target| target.data.clone());
        let data = Native::from_js(&data.map(JsValue::from).unwrap_or_default(), context)?;
        Ok(Self { object, data })
    }
}

/// A node, the window, or a plain `EventTarget`.
struct Target(JsObject);

impl FromJs for Target {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        let object = if value.is_null_or_undefined() {
            Some(context.global_object())
        } else {
            value.as_object()
        };
        object
            .filter(|object| {
                object.is::<Wrapper>()
                    || object.is::<PlainTarget>()
                    || *object == context.global_object()
            })
            .map(Self)
            .ok_or_else(|| type_error("expected an object of type EventTarget"))
    }
}

impl Target {
    fn listeners<R>(&self, access: impl FnOnce(&mut Listeners) -> R) -> R {
        if let Some(mut wrapper) = self.0.downcast_mut::<Wrapper>() {
            access(&mut wrapper.listeners)
        } else if let Some(mut target) = self.0.downcast_mut::<PlainTarget>() {
            access(&mut target.listeners)
        } else {
            access(&mut page().window_listeners.borrow_mut())
        }
    }

    /// Where this target's handler called `name` is kept.
    fn owner_of(self, name: &str, context: &Context) -> Self {
        let on_body = node_of(&self.0.clone().into()).is_some_and(|id| {
            page().document().element(id).is_some_and(|element| belongs_to_window(element, name))
        });
        if on_body { Self(context.global_object()) } else { self }
    }

    fn handler(&self, kind: &str, context: &mut Context) -> Option<JsObject> {
        match &self.listeners(|all| Some(all.list[all.handler_index(kind)?].action.clone()))? {
            Action::Listener(function) | Action::Handler(function) => Some(function.clone()),
            Action::HandlerSource(source, line) => {
                self.listeners(|all| {
                    all.set_handler(kind, Some(Action::HandlerSource(String::new(), 0)))
                });
                let function = html::compile_handler(source, *line, context);
                self.listeners(|all| all.set_handler(kind, function.clone().map(Action::Handler)));
                function
            }
        }
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("EventTarget", context)
        .constructor(|context: &mut Context| {
            webidl::create("EventTarget", PlainTarget::default(), context).upcast()
        })
        .method("addEventListener", add_event_listener)
        .method("removeEventListener", remove_event_listener)
        .method("dispatchEvent", dispatch_event)
        .expose()
}

/// The `on*` attributes of elements, the document and the window.
pub(crate) fn event_handlers(interface: Interface) -> Interface {
    handlers(interface, HANDLERS)
}

/// The `on*` attributes called `names`.
pub(crate) fn handlers<'a>(interface: Interface<'a>, names: &[&'static str]) -> Interface<'a> {
    names.iter().fold(interface, |interface, &name| {
        let get = move |context: &mut Context, target: Target| {
            target.owner_of(name, context).handler(&name[2..], context)
        };
        let set = move |context: &mut Context, target: Target, value: JsValue| {
            let action = value.as_callable().map(Action::Handler);
            target.owner_of(name, context).listeners(|all| all.set_handler(&name[2..], action));
        };
        interface.attribute(name, get, set)
    })
}

/// Makes the handler for an attribute that was just set or removed, if it is an `on*` one.
pub(crate) fn set_handler_source(node: &super::Node, name: &str, context: &Context) {
    if HANDLERS.contains(&name) {
        let line = page().document().element(node.id).map_or(0, |element| element.line);
        let action = node.attribute(name).map(|source| Action::HandlerSource(source, line));
        Target(node.object())
            .owner_of(name, context)
            .listeners(|all| all.set_handler(&name[2..], action));
    }
}

/// Gives the window the handlers that a parsed `<body>` declares.
pub(crate) fn install_window_handlers(body: &super::Node, context: &Context) {
    for name in HANDLERS.iter().filter(|name| body.attribute(name).is_some()) {
        set_handler_source(body, name, context);
    }
}

fn add_event_listener(
    _: &mut Context,
    target: Target,
    kind: String,
    callback: Nullable<JsObject>,
    options: Option<Options>,
) {
    if let Some(action) = callback.0.map(Action::Listener) {
        target.listeners(|all| all.add(&kind, action, options.unwrap_or_default()));
    }
}

fn remove_event_listener(
    _: &mut Context,
    target: Target,
    kind: String,
    callback: Nullable<JsObject>,
    options: Option<Options>,
) {
    if let Some(action) = callback.0.map(Action::Listener) {
        target.listeners(|all| {
            all.list.retain(|l| !l.is(&kind, &action, options.unwrap_or_default()))
        });
    }
}

fn dispatch_event(context: &mut Context, target: Target, event: Native<Event>) -> JsResult<bool> {
    if event.get().phase != EventPhase::None {
        return Err(DomError::InvalidState.with("the event is already being dispatched"));
    }
    if !event.get().initialized {
        return Err(DomError::InvalidState.with("the event has not been initialised"));
    }
    event.get_mut().trusted = false;
    Ok(dispatch(&target.0, &event, context))
}

/// Dispatches a new event of the engine's. Returns false if a listener cancelled it.
pub(crate) fn fire(
    target: &JsObject,
    interface: &str,
    event: Event,
    context: &mut Context,
) -> bool {
    dispatch(target, &Native(webidl::create(interface, event, context)), context)
}

/// <https://dom.spec.whatwg.org/#concept-event-dispatch>
fn dispatch(target: &JsObject, event: &Native<Event>, context: &mut Context) -> bool {
    let (kind, bubbles) = (event.get().kind.clone(), event.get().bubbles);
    let _span =
        trace::span(Category::Timeline, "EventDispatch", &[("data.type", kind.as_str().into())]);
    // The window's `load` is the one event whose target is not where it is dispatched.
    let is_page_load = kind == "load" && *target == context.global_object() && event.get().trusted;
    event.get_mut().target =
        Some(if is_page_load { wrap(NodeId::DOCUMENT, context).object() } else { target.clone() });

    let ancestors = ancestors(target, &kind, context);
    event.get_mut().path = [target].into_iter().chain(&ancestors).cloned().collect();
    let down = ancestors.iter().rev().map(|ancestor| (ancestor, EventPhase::Capturing, true));
    let at_target = [true, false].map(|capture| (target, EventPhase::AtTarget, capture));
    let up = ancestors
        .iter()
        .filter(|_| bubbles)
        .map(|ancestor| (ancestor, EventPhase::Bubbling, false));
    for (current, phase, capture) in down.chain(at_target).chain(up) {
        if event.get().stopped {
            break;
        }
        event.get_mut().phase = phase;
        event.get_mut().current_target = Some(current.clone());
        invoke(&Target(current.clone()), event, &kind, capture, context);
    }

    let mut event = event.get_mut();
    (event.phase, event.current_target) = (EventPhase::None, None);
    (event.stopped, event.stopped_immediately) = (false, false);
    event.path.clear();
    !event.canceled
}

/// The targets above `target`, nearest first.
fn ancestors(target: &JsObject, kind: &str, context: &Context) -> Vec<JsObject> {
    let Some(id) = node_of(&target.clone().into()) else { return Vec::new() };
    let document = page().document();
    let window = (document.is_connected(id) && kind != "load").then(|| context.global_object());
    document.lineage(id).skip(1).map(|id| wrap(id, context).object()).chain(window).collect()
}

fn invoke(
    target: &Target,
    event: &Native<Event>,
    kind: &str,
    capture: bool,
    context: &mut Context,
) {
    let wanted =
        |listener: &&Listener| listener.kind == kind && listener.options.capture == capture;
    for listener in target.listeners(|all| Vec::from_iter(all.list.iter().filter(wanted).cloned()))
    {
        if event.get().stopped_immediately {
            return;
        }
        // An earlier listener may have removed this one.
        let Some(index) = target.listeners(|all| all.list.iter().position(|l| l.id == listener.id))
        else {
            continue;
        };
        if listener.options.once {
            target.listeners(|all| all.list.remove(index));
        }
        event.get_mut().in_passive_listener = listener.options.passive;
        match &listener.action {
            Action::Listener(callback) => call_listener(callback, target, event, context),
            _ => call_handler(target, event, kind, context),
        }
        event.get_mut().in_passive_listener = false;
    }
}

fn call_listener(
    callback: &JsObject,
    target: &Target,
    event: &Native<Event>,
    context: &mut Context,
) {
    let arguments = [event.object().into()];
    if callback.is_callable() {
        event_loop::call(callback, &target.0.clone().into(), &arguments, context);
        return;
    }
    event_loop::enter_script(context, |context| {
        let method = callback.get(js_string!("handleEvent"), context)?.as_callable();
        method.ok_or_else(|| type_error("handleEvent is not a function"))?.call(
            &callback.clone().into(),
            &arguments,
            context,
        )
    });
}

/// <https://html.spec.whatwg.org/#the-event-handler-processing-algorithm>
fn call_handler(target: &Target, event: &Native<Event>, kind: &str, context: &mut Context) {
    let Some(handler) = target.handler(kind, context) else { return };
    // `window.onerror` takes five arguments, and cancels by returning true instead of false.
    let is_script_error = kind == "error"
        && target.0 == context.global_object()
        && event.get().detail("lineno").is_some();
    let arguments = if is_script_error {
        ["message", "filename", "lineno", "colno", "error"]
            .map(|name| event.get().detail(name).unwrap_or_default())
            .into()
    } else {
        vec![event.object().into()]
    };
    let result = event_loop::call(&handler, &target.0.clone().into(), &arguments, context);
    if result.and_then(|value| value.as_boolean()) == Some(is_script_error) {
        event.get_mut().cancel();
    }
}
