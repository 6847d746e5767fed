//! `<script>`: <https://html.spec.whatwg.org/#prepare-the-script-element>

use std::path::Path;

use boa_engine::{Context, JsObject, JsResult, JsValue, Script, Source};
use browserlab_document::decode_text;
use browserlab_trace::{self as trace, Category};

use super::element::reflect_source;
use super::loading::{self, LoadDelay};
use crate::dom::{self, Event, Node, reflect, reflect_flag};
use crate::host::{Fetch, Response};
use crate::page::page;
use crate::webidl::Interface;
use crate::{errors, event_loop};

const CLASSIC_TYPES: &[&str] = &[
    "",
    "text/javascript",
    "application/javascript",
    "application/x-javascript",
    "text/ecmascript",
    "application/ecmascript",
    "text/jscript",
];

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("HTMLScriptElement", context)
        .inherits("HTMLElement")
        .include(reflect_source)
        .include(reflect("type", "type"))
        .attribute(
            "text",
            |_: &mut Context, node: Node| page().document().text_content(node.id),
            dom::set_text_content,
        )
        .include(reflect_flag("async"))
        .include(reflect_flag("defer"))
        .expose()
}

/// An external script that has been requested.
pub(super) struct PendingScript {
    element: Node,
    file: String,
    fetch: Fetch,
    delay: LoadDelay,
}

/// When an external script that the parser met runs.
pub(super) enum Timing {
    Blocking,
    Deferred,
    Async,
}

impl PendingScript {
    pub(super) fn timing(&self) -> Timing {
        match (self.element.attribute("async"), self.element.attribute("defer")) {
            (Some(_), _) => Timing::Async,
            (None, Some(_)) => Timing::Deferred,
            (None, None) => Timing::Blocking,
        }
    }

    /// Runs the script once it is here, and then `next`.
    pub(super) fn run_then(self, next: impl FnOnce(&mut Context) + 'static) {
        let Self { element, file, fetch, delay } = self;
        let run = move |response: Response, context: &mut Context| {
            let outcome = match response {
                Ok(resource) => {
                    execute(
                        &element,
                        &decode_text(&resource.body, page().loading.encoding()),
                        &file,
                        1,
                        context,
                    );
                    "load"
                }
                Err(reason) => {
                    page().warn(format!("cannot load the script {file}: {reason}"));
                    "error"
                }
            };
            dom::fire(&element.object(), "Event", Event::new(outcome), context);
            next(context);
            drop(delay);
        };
        fetch.then(|response, context| {
            loading::after_sheets(|context| run(response, context), context);
        });
    }
}

/// Runs an inline script at once, or requests an external one.
pub(super) fn prepare(element: &Node, context: &mut Context) -> Option<PendingScript> {
    let document = page().document();
    let (source, src) = (document.text_content(element.id), element.attribute("src"));
    let line = document.element(element.id).filter(|element| !element.already_started)?.line;
    if !document.is_connected(element.id) || (src.is_none() && source.is_empty()) {
        return None;
    }
    drop(document);
    page().document_mut().mark_already_started(element.id);

    let kind = element.attribute("type").unwrap_or_default().trim().to_ascii_lowercase();
    if kind == "module" {
        page().warn(format!(
            "{}:{line}: module scripts are not supported, so this one did not run",
            page_name()
        ));
    }
    if !CLASSIC_TYPES.contains(&kind.as_str()) {
        return None;
    }
    let Some(src) = src else {
        execute(element, &source, &page_name(), line, context);
        return None;
    };
    let (file, fetch) = (loading::display_name(&src), loading::fetch(&src));
    Some(PendingScript { element: element.clone(), file, fetch, delay: LoadDelay::new() })
}

/// A script that other script put in the page never blocks.
pub(super) fn prepare_inserted(element: &Node, context: &mut Context) {
    if let Some(script) = prepare(element, context) {
        script.run_then(|_| {});
    }
}

fn page_name() -> String {
    loading::display_name(page().navigation.url.as_str())
}

fn execute(element: &Node, source: &str, file: &str, line: u32, context: &mut Context) {
    let outer = page().loading.current_script.replace(Some(element.clone()));
    evaluate(source, file, line, context);
    page().loading.current_script.replace(outer);
}

/// Runs `source`, which starts on `line` of `file`.
fn evaluate(source: &str, file: &str, line: u32, context: &mut Context) -> Option<JsValue> {
    let args = [("data.url", file.into()), ("data.lineNumber", line.into())];
    let _span = trace::span(Category::Timeline, "EvaluateScript", &args);
    // boa always counts from line 1.
    let padded = "\n".repeat(line.saturating_sub(1) as usize) + source;
    let script =
        Script::parse(Source::from_bytes(&padded).with_path(Path::new(file)), None, context)
            .map_err(|error| errors::report_syntax_error(error, file, line, context))
            .ok()?;
    event_loop::enter_script(context, |context| script.evaluate(context))
}

/// Runs the text that was given to a timer.
pub(super) fn evaluate_text(source: &str, context: &mut Context) {
    evaluate(source, "timer", 1, context);
}

/// Makes a function of an `on*` attribute. It sees the members of its element and of the document.
pub(crate) fn compile_handler(source: &str, line: u32, context: &mut Context) -> Option<JsObject> {
    let function = format!("(function (event) {{ with (document) with (this) {{ {source}\n}} }})");
    evaluate(&function, &page_name(), line, context)?.as_callable()
}
