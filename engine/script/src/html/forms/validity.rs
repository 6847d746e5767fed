//! Constraint validation: <https://html.spec.whatwg.org/#constraints>
//!
//! DEVIATION: only numbers have a range and a step, and the messages are our own.

use boa_engine::object::builtins::JsRegExp;
use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsString, Trace};
use browserlab_document::{Document, NodeId};

use super::form::controls;
use crate::dom::{self, Event, Node, reading};
use crate::html::focus;
use crate::page::page;
use crate::webidl::{self, Interface, Native};

/// A control's `validity`. Its custom message is kept here too.
#[derive(Trace, Finalize, JsData)]
struct Validity {
    control: Node,
    custom_message: String,
}

/// The ways to be invalid, in the order in which one is chosen for the message.
const FAULTS: [(&str, &str); 10] = [
    ("customError", ""),
    ("badInput", "Enter a number."),
    ("valueMissing", "This field is required."),
    ("typeMismatch", "This is not a valid address."),
    ("patternMismatch", "This does not have the required format."),
    ("tooLong", "This is too long."),
    ("tooShort", "This is too short."),
    ("rangeUnderflow", "This number is too small."),
    ("rangeOverflow", "This number is too large."),
    ("stepMismatch", "This number falls between two steps."),
];

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    let state = Interface::new("ValidityState", context)
        .getter("valid", |context: &mut Context, this: Native<Validity>| {
            this.get().message(context).is_none()
        });
    let flags = FAULTS.into_iter().fold(state, |state, (fault, _)| {
        state.getter(fault, move |context: &mut Context, this: Native<Validity>| {
            this.get().has(fault, context)
        })
    });
    flags.expose()?;
    for name in
        ["HTMLButtonElement", "HTMLInputElement", "HTMLSelectElement", "HTMLTextAreaElement"]
    {
        Interface::extend(name, context)
            .include(checks)
            .getter("willValidate", reading(will_validate))
            .getter("validity", |context: &mut Context, node: Node| validity_of(&node, context))
            .getter("validationMessage", |context: &mut Context, node: Node| {
                message_of(&node, context).unwrap_or_default()
            })
            .method("setCustomValidity", set_custom_validity);
    }
    Interface::extend("HTMLFormElement", context).include(checks);
    Ok(())
}

fn checks(interface: Interface) -> Interface {
    interface
        .method("checkValidity", |context: &mut Context, node: Node| {
            find_invalid(&node, context).is_empty()
        })
        .method("reportValidity", report)
}

fn validity_of(control: &Node, context: &Context) -> JsResult<JsObject> {
    let validity = Validity { control: control.clone(), custom_message: String::new() };
    control
        .same_object("validity", || Ok(webidl::create("ValidityState", validity, context).upcast()))
}

fn set_custom_validity(context: &mut Context, control: Node, message: String) -> JsResult<()> {
    if let Some(mut validity) = validity_of(&control, context)?.downcast_mut::<Validity>() {
        validity.custom_message = message;
    }
    Ok(())
}

fn will_validate(document: &Document, id: NodeId) -> bool {
    !matches!(document.control_type(id), None | Some("hidden" | "reset" | "button"))
        && !document.is_disabled(id)
        && document.attribute(id, "readonly").is_none()
}

fn message_of(control: &Node, context: &mut Context) -> Option<String> {
    let counts = will_validate(&page().document(), control.id);
    validity_of(control, context)
        .ok()
        .filter(|_| counts)?
        .downcast_ref::<Validity>()?
        .message(context)
}

/// Fires `invalid` at each invalid control that `node` is or has, and returns them.
fn find_invalid(node: &Node, context: &mut Context) -> Vec<Node> {
    let document = page().document();
    let mut all = match document.html_tag(node.id) {
        Some("form") => controls(&document, node.id).map(|id| dom::wrap(id, context)).collect(),
        _ => vec![node.clone()],
    };
    drop(document);
    all.retain(|control| message_of(control, context).is_some());
    for control in &all {
        dom::fire(&control.object(), "Event", Event::new("invalid").cancelable(), context);
    }
    all
}

/// Whether all is valid. If not, the first control at fault takes the focus.
pub(super) fn report(context: &mut Context, node: Node) -> bool {
    let first = find_invalid(&node, context).into_iter().next();
    first.map(|control| focus::focus(control, false, context)).is_none()
}

impl Validity {
    fn message(&self, context: &mut Context) -> Option<String> {
        let (_, text) = FAULTS.into_iter().find(|(fault, _)| self.has(fault, context))?;
        Some(if text.is_empty() { self.custom_message.clone() } else { text.into() })
    }

    fn has(&self, fault: &str, context: &mut Context) -> bool {
        let (document, id) = (page().document(), self.control.id);
        let (kind, value) = (document.control_type(id), document.control_value(id));
        let entered = document.element(id).and_then(|element| element.state.value.as_deref());
        let number = value.parse::<f64>().ok().filter(|_| kind == Some("number"));
        let limit = |name| document.number_attribute(id, name);
        let length = entered.map(|_| value.encode_utf16().count() as f64);
        let is_below = |a: Option<f64>, b: Option<f64>| a.zip(b).is_some_and(|(a, b)| a < b);
        match fault {
            "customError" => !self.custom_message.is_empty(),
            "badInput" => {
                kind == Some("number")
                    && value.is_empty()
                    && entered.is_some_and(|text| !text.is_empty())
            }
            "valueMissing" => is_missing(&document, id),
            _ if value.is_empty() => false,
            "typeMismatch" if kind == Some("email") => !value.split(',').all(is_email),
            "typeMismatch" => kind == Some("url") && url::Url::parse(&value).is_err(),
            "patternMismatch" => document
                .attribute(id, "pattern")
                .is_some_and(|pattern| !fits(pattern, &value, context)),
            "tooLong" => is_below(limit("maxlength"), length),
            "tooShort" => is_below(length, limit("minlength")),
            "rangeUnderflow" => is_below(number, limit("min")),
            "rangeOverflow" => is_below(limit("max"), number),
            _ => number.is_some_and(|number| {
                let step = limit("step").filter(|&step| step > 0.0).unwrap_or(1.0);
                let steps = (number - limit("min").or(limit("value")).unwrap_or(0.0)) / step;
                document.attribute(id, "step") != Some("any")
                    && (steps - steps.round()).abs() > 1e-9
            }),
        }
    }
}

fn is_missing(document: &Document, id: NodeId) -> bool {
    let group = document.radio_group(id);
    let is_empty = match document.control_type(id) {
        Some("checkbox" | "radio") => !group.iter().any(|&id| document.is_checked(id)),
        _ => !document.has_fixed_value(id) && document.control_value(id).is_empty(),
    };
    is_empty && group.iter().any(|&id| document.attribute(id, "required").is_some())
}

/// <https://html.spec.whatwg.org/#valid-e-mail-address>
fn is_email(text: &str) -> bool {
    let is_made_of = |text: &str, marks: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    let is_label = |label: &str| is_made_of(label, "-") && label.trim_matches('-') == label;
    text.trim_ascii().split_once('@').is_some_and(|(user, host)| {
        is_made_of(user, ".!#$%&'*+/=?^_`{|}~-") && host.split('.').all(is_label)
    })
}

/// A pattern that does not compile is no constraint.
fn fits(pattern: &str, value: &str, context: &mut Context) -> bool {
    let [pattern, flags, value] = [&format!("^(?:{pattern})$"), "v", value].map(JsString::from);
    let found =
        JsRegExp::new(pattern, flags, context).and_then(|pattern| pattern.exec(value, context));
    !matches!(found, Ok(None))
}
