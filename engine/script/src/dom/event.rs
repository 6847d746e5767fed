//! `Event` and its subclasses: <https://dom.spec.whatwg.org/#interface-event>

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};

use crate::performance;
use crate::webidl::{self, Dictionary, Interface, Native};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EventPhase {
    None = 0,
    Capturing = 1,
    AtTarget = 2,
    Bubbling = 3,
}

#[derive(Trace, Finalize, JsData)]
pub(crate) struct Event {
    pub(super) kind: String,
    pub(super) bubbles: bool,
    cancelable: bool,
    pub(super) trusted: bool,
    time_stamp: f64,
    /// The members of a subclass, such as `detail`.
    details: Vec<(String, JsValue)>,
    pub(super) target: Option<JsObject>,
    pub(super) current_target: Option<JsObject>,
    #[unsafe_ignore_trace]
    pub(super) phase: EventPhase,
    pub(super) canceled: bool,
    pub(super) in_passive_listener: bool,
    pub(super) stopped: bool,
    pub(super) stopped_immediately: bool,
}

impl Event {
    pub(crate) fn new(kind: &str) -> Self {
        Self {
            kind: kind.into(),
            bubbles: false,
            cancelable: false,
            trusted: true,
            time_stamp: performance::now(),
            details: Vec::new(),
            target: None,
            current_target: None,
            phase: EventPhase::None,
            canceled: false,
            in_passive_listener: false,
            stopped: false,
            stopped_immediately: false,
        }
    }

    pub(crate) fn bubbling(mut self) -> Self {
        self.bubbles = true;
        self
    }

    pub(crate) fn cancelable(mut self) -> Self {
        self.cancelable = true;
        self
    }

    pub(crate) fn trusted(mut self, trusted: bool) -> Self {
        self.trusted = trusted;
        self
    }

    pub(crate) fn with_details<'a>(
        mut self,
        details: impl IntoIterator<Item = (&'a str, JsValue)>,
    ) -> Self {
        self.details.extend(details.into_iter().map(|(name, value)| (name.into(), value)));
        self
    }

    pub(super) fn detail(&self, name: &str) -> Option<JsValue> {
        self.details.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone())
    }

    pub(super) fn cancel(&mut self) {
        self.canceled |= self.cancelable && !self.in_passive_listener;
    }
}

/// The type of a subclass's member, which gives its conversion and its default.
#[derive(Clone, Copy)]
enum Member {
    Any,
    Flag,
    Number,
    Text,
}

impl Member {
    fn convert(self, value: Option<JsValue>, context: &mut Context) -> JsResult<JsValue> {
        Ok(match (self, value) {
            (Self::Any, value) => value.unwrap_or(JsValue::null()),
            (Self::Flag, value) => value.is_some_and(|value| value.to_boolean()).into(),
            (Self::Number, value) => {
                value.map_or(Ok(0.0), |value| value.to_number(context))?.into()
            }
            (Self::Text, Some(value)) => value.to_string(context)?.into(),
            (Self::Text, None) => webidl::string(""),
        })
    }
}

type Members = &'static [(&'static str, Member)];

const SUBCLASSES: &[(&str, Members)] = {
    use Member::{Any, Flag, Number, Text};
    &[
        ("CustomEvent", &[("detail", Any)]),
        (
            "ErrorEvent",
            &[
                ("message", Text),
                ("filename", Text),
                ("lineno", Number),
                ("colno", Number),
                ("error", Any),
            ],
        ),
        ("PromiseRejectionEvent", &[("promise", Any), ("reason", Any)]),
        (
            "MouseEvent",
            &[
                ("clientX", Number),
                ("clientY", Number),
                ("button", Number),
                ("altKey", Flag),
                ("ctrlKey", Flag),
                ("metaKey", Flag),
                ("shiftKey", Flag),
            ],
        ),
    ]
};

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("Event", context)
        .constructor(|context: &mut Context, kind, init| {
            construct("Event", &[], kind, init, context)
        })
        .constant("NONE", EventPhase::None as u32)
        .constant("CAPTURING_PHASE", EventPhase::Capturing as u32)
        .constant("AT_TARGET", EventPhase::AtTarget as u32)
        .constant("BUBBLING_PHASE", EventPhase::Bubbling as u32)
        .field("type", |event: &Event| event.kind.clone())
        .field("target", |event: &Event| event.target.clone())
        .field("currentTarget", |event: &Event| event.current_target.clone())
        .field("eventPhase", |event: &Event| event.phase as u32)
        .field("bubbles", |event: &Event| event.bubbles)
        .field("cancelable", |event: &Event| event.cancelable)
        .field("defaultPrevented", |event: &Event| event.canceled)
        .field("isTrusted", |event: &Event| event.trusted)
        .field("timeStamp", |event: &Event| event.time_stamp)
        .method("preventDefault", |_: &mut Context, event: Native<Event>| event.get_mut().cancel())
        .method("stopPropagation", |_: &mut Context, event: Native<Event>| {
            event.get_mut().stopped = true
        })
        .method("stopImmediatePropagation", stop_immediate_propagation)
        .expose()?;

    for &(name, members) in SUBCLASSES {
        let mut interface = Interface::new(name, context).inherits("Event").constructor(
            move |context: &mut Context, kind, init| construct(name, members, kind, init, context),
        );
        for &(key, member) in members {
            interface =
                interface.getter(key, move |context: &mut Context, event: Native<Event>| {
                    let value = event.get().detail(key);
                    member.convert(value, context)
                });
        }
        interface.expose()?;
    }
    Ok(())
}

fn construct(
    interface: &str,
    members: Members,
    kind: String,
    init: Dictionary,
    context: &mut Context,
) -> JsResult<JsObject> {
    let mut event = Event::new(&kind).trusted(false);
    event.bubbles = init.get("bubbles", context)?.unwrap_or(false);
    event.cancelable = init.get("cancelable", context)?.unwrap_or(false);
    for &(key, member) in members {
        event.details.push((key.into(), member.convert(init.get(key, context)?, context)?));
    }
    Ok(webidl::create(interface, event, context).upcast())
}

fn stop_immediate_propagation(_: &mut Context, event: Native<Event>) {
    let mut event = event.get_mut();
    (event.stopped, event.stopped_immediately) = (true, true);
}
