//! The global object: <https://html.spec.whatwg.org/#the-window-object>

use boa_engine::object::builtins::JsProxy;
use boa_engine::{Context, JsArgs, JsError, JsObject, JsResult, JsValue};
use browserlab_document::NodeId;

use crate::page::page;
use crate::webidl::{self, FromJs, Interface, Namespace, ToJs};
use crate::{dom, errors, missing};

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("Window", context)
        .inherits("EventTarget")
        .include(dom::event_handlers)
        .expose()?;
    let (window, prototype) = (context.global_object(), webidl::prototype("Window"));
    if let Some(prototype) = &prototype {
        prototype.set_prototype(Some(named_elements(context)?));
    }
    window.set_prototype(prototype);

    let document = dom::wrap(NodeId::DOCUMENT, context).object();
    let navigator = navigator(context)?;
    Namespace::global(context)
        .constant("window", window.clone())
        .constant("top", window.clone())
        .constant("document", document)
        .replaceable("self", window.clone())
        .replaceable("parent", window)
        .replaceable("navigator", navigator)
        .function("reportError", |context: &mut Context, error: JsValue| {
            errors::report_exception(JsError::from_opaque(error), context)
        })
        .function("postMessage", post_message);
    Ok(())
}

/// The same on every machine, so that a page does the same work.
fn navigator(context: &mut Context) -> JsResult<JsObject> {
    const VERSION: &str = concat!("5.0 browserlab/", env!("CARGO_PKG_VERSION"));
    let languages = vec!["en-US"].to_js(context)?;
    let texts = [
        ("userAgent", &*format!("Mozilla/{VERSION}")),
        ("appCodeName", "Mozilla"),
        ("appName", "Netscape"),
        ("appVersion", VERSION),
        ("product", "Gecko"),
        ("platform", "Linux x86_64"),
        ("vendor", ""),
        ("language", "en-US"),
    ];
    let navigator = texts.into_iter().fold(Namespace::new(context), |navigator, (name, text)| {
        navigator.constant(name, webidl::string(text))
    });
    Ok(navigator
        .constant("languages", languages)
        .constant("maxTouchPoints", 0)
        .constant("hardwareConcurrency", 1)
        .constant("onLine", true)
        .constant("cookieEnabled", false)
        .getter("gpu", crate::library::gpu)
        .build())
}

/// There is only one window, so a message can only come back to it.
///
/// DEVIATION: `data` is not cloned, and the target origin is not checked.
fn post_message(_: &mut Context, data: JsValue) {
    page().scheduler.borrow_mut().queue(move |context| {
        let (window, origin) =
            (context.global_object(), page().url().origin().ascii_serialization());
        let details = [
            ("data", data),
            ("origin", webidl::string(&origin)),
            ("source", window.clone().into()),
        ];
        dom::fire(
            &window,
            "MessageEvent",
            dom::Event::new("message").with_details(details),
            context,
        );
    });
}

/// The link in the window's prototype chain that makes an element's id a global name.
///
/// <https://html.spec.whatwg.org/#named-access-on-the-window-object>
fn named_elements(context: &mut Context) -> JsResult<JsObject> {
    let rest_of_chain = JsObject::with_null_proto();
    rest_of_chain.set_prototype(webidl::prototype("EventTarget"));
    Ok(JsProxy::builder(rest_of_chain).has(has).get(get).build(context)?.into())
}

/// What the rest of the chain has under a trap's key, or else the element with that id.
fn look_up(arguments: &[JsValue], context: &mut Context) -> JsResult<Option<JsValue>> {
    let (target, name) =
        (JsObject::from_js(arguments.get_or_undefined(0), context)?, arguments.get_or_undefined(1));
    let key = name.to_property_key(context)?;
    if target.has_property(key.clone(), context)? {
        return target.get(key, context).map(Some);
    }
    let element = name
        .as_string()
        .and_then(|id| page().document().find_id(NodeId::DOCUMENT, &id.to_std_string_lossy()));
    if let (None, Some(name)) = (element, name.as_string()) {
        missing::note_member(&context.global_object().into(), &name, context);
    }
    element.map(|id| id.to_js(context)).transpose()
}

fn has(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    Ok(look_up(arguments, context)?.is_some().into())
}

fn get(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    Ok(look_up(arguments, context)?.unwrap_or_default())
}
