//! Names the standard APIs that a page looks for and that are not here.
//!
//! They stay undefined, so that feature detection works. A look-up that finds nothing ends at a
//! proxy, which checks the name against `apis.txt`. That lists what a standard has, Chromium 156 has
//! too, and we do not.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::LazyLock;

use boa_engine::object::builtins::JsProxy;
use boa_engine::vm::SourcePath;
use boa_engine::{Context, JsArgs, JsObject, JsResult, JsString, JsValue};
use browserlab_trace::{self as trace, Category};
use rustc_hash::FxHashMap;

use crate::page::page;
use crate::{errors, webidl};

/// Their descendants are watched through them.
const ROOT_INTERFACES: [&str; 14] = [
    "EventTarget",
    "Event",
    "CanvasRenderingContext2D",
    "OffscreenCanvasRenderingContext2D",
    "Blob",
    "Request",
    "Response",
    "Headers",
    "WebGLRenderingContext",
    "ImageData",
    "FontFace",
    "CSSRule",
    "CSSStyleSheet",
    "TextEncoder",
];
/// Single objects, and classes whose static members are watched.
const OBJECTS: [&str; 11] = [
    "navigator",
    "performance",
    "location",
    "screen",
    "console",
    "CSS",
    "AbortSignal",
    "DOMRect",
    "Array",
    "Error",
    "RegExp",
];

/// For each name, the interfaces and global objects that should have it.
static OWNERS: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut owners = FxHashMap::<_, Vec<_>>::default();
    for (owner, names) in include_str!("apis.txt").lines().filter_map(|line| line.split_once(':')) {
        names.split_whitespace().for_each(|name| owners.entry(name).or_default().push(owner));
    }
    owners
});

#[derive(Default)]
pub(crate) struct Missing {
    noted: RefCell<HashSet<String>>,
    objects: RefCell<Vec<(&'static str, JsObject)>>,
}

/// Call it when all interfaces are there.
pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    let mut watched = Vec::from_iter(
        ROOT_INTERFACES.into_iter().filter_map(|name| Some((name, webidl::prototype(name)?))),
    );
    for name in OBJECTS {
        let object =
            context.global_object().get(JsString::from(name), context)?.to_object(context)?;
        page().missing.objects.borrow_mut().push((name, object.clone()));
        watched.push((name, object));
    }
    for (name, object) in watched {
        let rest_of_chain = JsObject::with_null_proto();
        rest_of_chain.set_prototype(object.prototype());
        // `in` does not say on what it was used, but a single object has its proxy to itself.
        if OBJECTS.contains(&name) {
            page().missing.objects.borrow_mut().push((name, rest_of_chain.clone()));
        }
        let proxy = JsProxy::builder(rest_of_chain).get(get).has(has);
        // A context's attributes are only ever assigned to.
        let proxy = if name.ends_with("2D") { proxy.set(set) } else { proxy };
        object.set_prototype(Some(proxy.build(context)?.into()));
    }
    Ok(())
}

fn get(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    note_member(arguments.get_or_undefined(2), arguments.get_or_undefined(1), context);
    webidl::pass_on("get", arguments, context)
}

fn has(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    note_member(arguments.get_or_undefined(0), arguments.get_or_undefined(1), context);
    webidl::pass_on("has", arguments, context)
}

fn set(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    note_member(arguments.get_or_undefined(3), arguments.get_or_undefined(1), context);
    webidl::pass_on("set", arguments, context)
}

/// Script has not found `key` on `object`.
pub(crate) fn note_member(object: &JsValue, key: &JsValue, context: &mut Context) -> Option<()> {
    let (object, key) = (object.as_object()?, key.as_string()?.to_std_string_lossy());
    let owner = OWNERS.get(&*key)?.iter().find(|&&owner| match owner {
        "window" => object == context.global_object(),
        _ if OBJECTS.contains(&owner) => {
            page().missing.objects.borrow().contains(&(owner, object.clone()))
        }
        _ => webidl::implements(&object, owner),
    })?;
    note(if *owner == "window" { key } else { format!("{owner}.{key}") }, context);
    Some(())
}

pub(crate) fn note(api: String, context: &mut Context) {
    if page().missing.noted.borrow_mut().insert(api.clone()) {
        // boa keeps no position for a bare name.
        let line =
            errors::running_line(context).or_else(|| running_file(context)).unwrap_or_default();
        trace::instant(
            Category::Timeline,
            "MissingApi",
            &[("api", api.as_str().into()), ("calledBy", line.as_str().into())],
        );
    }
}

fn running_file(context: &Context) -> Option<String> {
    let SourcePath::Path(file) = context.stack_trace().next()?.code_block().path() else {
        return None;
    };
    Some(file.display().to_string())
}
