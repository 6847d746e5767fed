//! From the first request to `load`: <https://html.spec.whatwg.org/#the-end>

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;

use boa_engine::Context;
use browserlab_document::{Encoding, NodeId, Parser, Selectors, decode_html};
use browserlab_protocol::flow::Replay;
use browserlab_protocol::message::{Credentials, Destination, Finish, Request, Resource};
use browserlab_trace::events;
use url::Url;

use super::element;
use super::script::{self, PendingScript, Timing};
use super::script_columns::ScriptColumns;
use crate::dom::{self, Event, Node};
use crate::host::Fetch;
use crate::page::page;
use crate::rendering;
use crate::scheduler::Task;

#[derive(Default)]
pub(crate) struct Loading {
    /// Where the document was found.
    pub(crate) url: OnceCell<Url>,
    encoding: OnceCell<&'static Encoding>,
    parser: RefCell<Option<Parser>>,
    pub(super) script_columns: OnceCell<ScriptColumns>,
    ready_state: Cell<ReadyState>,
    /// Scripts that run in order once the parser is done.
    deferred: RefCell<VecDeque<PendingScript>>,
    /// Inserted scripts that are not `async`. The first is being waited for.
    pub(super) in_order: RefCell<VecDeque<PendingScript>>,
    load_delays: Cell<u32>,
    blocking_sheets: Cell<u32>,
    /// What runs once no style sheet blocks.
    after_sheets: RefCell<Vec<Task>>,
    pub(super) current_script: RefCell<Option<Node>>,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum ReadyState {
    #[default]
    Loading,
    Interactive,
    Complete,
}

impl Loading {
    pub(crate) fn encoding(&self) -> &'static Encoding {
        self.encoding.get_or_init(|| decode_html(b"").1)
    }

    pub(crate) fn ready_state(&self) -> &'static str {
        match self.ready_state.get() {
            ReadyState::Loading => "loading",
            ReadyState::Interactive => "interactive",
            ReadyState::Complete => "complete",
        }
    }

    /// Whether `load` has fired.
    pub(crate) fn is_complete(&self) -> bool {
        self.ready_state.get() == ReadyState::Complete
    }

    pub(crate) fn has_blocking_sheets(&self) -> bool {
        self.blocking_sheets.get() > 0
    }

    pub(crate) fn current_script(&self) -> Option<Node> {
        self.current_script.borrow().clone()
    }

    pub(crate) fn held_nodes(&self) -> Vec<NodeId> {
        self.parser.borrow().as_ref().map(Parser::held_nodes).unwrap_or_default()
    }
}

/// The page's `load` event waits until every one of these is dropped.
pub(crate) struct LoadDelay(());

impl LoadDelay {
    pub(crate) fn new() -> Self {
        page().loading.load_delays.update(|count| count + 1);
        Self(())
    }
}

impl Drop for LoadDelay {
    fn drop(&mut self) {
        page().loading.load_delays.update(|count| count - 1);
        if is_ready_for_load() {
            page().scheduler.borrow_mut().queue(fire_load);
        }
    }
}

/// A style sheet that the parser met and that is still loading. Scripts that the parser meets wait
/// until every one of these is dropped: <https://html.spec.whatwg.org/#interactions-of-styling-and-scripting>
pub(crate) struct BlockingSheet(LoadDelay);

impl BlockingSheet {
    pub(crate) fn new() -> Self {
        page().loading.blocking_sheets.update(|count| count + 1);
        Self(LoadDelay::new())
    }
}

impl Drop for BlockingSheet {
    fn drop(&mut self) {
        let loading = &page().loading;
        loading.blocking_sheets.update(|count| count - 1);
        if !loading.has_blocking_sheets() {
            for task in loading.after_sheets.take() {
                page().scheduler.borrow_mut().queue(task);
            }
        }
    }
}

/// Runs `task` now, or once no style sheet blocks.
pub(super) fn after_sheets(task: impl FnOnce(&mut Context) + 'static, context: &mut Context) {
    if page().loading.has_blocking_sheets() {
        page().loading.after_sheets.borrow_mut().push(Box::new(task));
    } else {
        task(context);
    }
}

fn is_ready_for_load() -> bool {
    let loading = &page().loading;
    loading.load_delays.get() == 0 && loading.ready_state.get() == ReadyState::Interactive
}

/// A reference in the document as an absolute URL.
pub(crate) fn resolve(reference: &str) -> Result<Url, url::ParseError> {
    let (url, document) = (page().url(), page().document());
    let mut in_head =
        document.find_tag("head").into_iter().flat_map(|head| document.children(head));
    let base = in_head.find_map(|id| {
        document.attribute(id, "href").filter(|_| document.html_tag(id) == Some("base"))
    });
    base.and_then(|base| url.join(base).ok()).as_ref().unwrap_or(url).join(reference)
}

/// Requests what an attribute refers to.
pub(crate) fn fetch(
    reference: &str,
    destination: Destination,
    cross_origin: Option<Credentials>,
) -> Fetch {
    match resolve(reference) {
        _ if reference.trim_ascii().is_empty() => Fetch::failed("the URL is empty".into()),
        Ok(url) => page().host.request(Request::embed(url, destination, cross_origin)),
        Err(error) => Fetch::failed(error.to_string()),
    }
}

/// A reference as messages show it: a file by its path under the root, and anything long cut short.
pub(crate) fn display_name(reference: &str) -> String {
    const MAX_BYTES: usize = 80;
    match resolve(reference) {
        Ok(url)
            if url.scheme() != "blob"
                && url.origin() == page().url().origin()
                && url.path() != "/" =>
        {
            percent_encoding::percent_decode_str(&url.path()[1..]).decode_utf8_lossy().into_owned()
        }
        _ => reference[..reference.floor_char_boundary(MAX_BYTES)].into(),
    }
}

pub(crate) fn start_loading() {
    let delay = LoadDelay::new();
    let request = Request::embed(page().navigation.url.clone(), Destination::Document, None);
    page().host.request(request).then(|response, context| match response {
        Ok(resource) => {
            let (html, encoding) = decode_document(&resource);
            let parser = if is_xhtml(&resource) { Parser::for_xhtml } else { Parser::new };
            page().loading.url.get_or_init(|| resource.url);
            page().loading.encoding.get_or_init(|| encoding);
            page().loading.script_columns.get_or_init(|| ScriptColumns::of(&html));
            page().loading.parser.replace(Some(parser(page().shared_document.clone(), &html)));
            continue_parsing(delay, context);
        }
        Err(reason) => {
            let message = format!("cannot load {}: {reason}", page().url());
            page().finish.set(Some(Finish::BadInput(message)));
        }
    });
}

/// The encoding that a response's `Content-Type` names. Only a byte order mark outranks it.
pub(crate) fn transport_encoding(resource: &Resource) -> Option<&'static Encoding> {
    Encoding::for_label(resource.charset()?.as_bytes())
}

fn is_xhtml(resource: &Resource) -> bool {
    resource.media_type() == "application/xhtml+xml"
}

fn decode_document(resource: &Resource) -> (String, &'static Encoding) {
    let _span = events::DecodeDocument { bytes: resource.body.len() }.begin();
    let of_xml = is_xhtml(resource).then_some(encoding_rs::UTF_8);
    let Some(declared) = transport_encoding(resource).or(of_xml) else {
        return decode_html(&resource.body);
    };
    let (text, encoding, _) = declared.decode(&resource.body);
    (text.into_owned(), encoding)
}

/// Parses and runs scripts until the end, or until a script must be waited for.
fn continue_parsing(delay: LoadDelay, context: &mut Context) {
    while let Some(element) = parse_to_next_script(context) {
        // Observers hear of what was parsed before the script runs.
        crate::event_loop::run_microtasks(context);
        if page().loading.has_blocking_sheets() && script::runs_at_once(&element) {
            let resume = move |context: &mut Context| {
                script::prepare_inserted(&element, context);
                continue_parsing(delay, context);
            };
            return after_sheets(resume, context);
        }
        let Some(script) = script::prepare(&element, context) else { continue };
        match script.timing() {
            Timing::Blocking => return script.run_then(|context| continue_parsing(delay, context)),
            Timing::Deferred => page().loading.deferred.borrow_mut().push_back(script),
            Timing::Async => script.run(),
        }
    }
    page().loading.parser.take();
    set_ready_state(ReadyState::Interactive, context);
    run_deferred_scripts(delay, context);
}

fn parse_to_next_script(context: &mut Context) -> Option<Node> {
    let _span = events::ParseHtml.begin();
    let parser = page().loading.parser.borrow();
    let parser = parser.as_ref()?;
    let script = parser.run_to_script();
    let new = parser.take_new_elements();
    page().document_mut().settle_radio_groups(&new);
    for id in new {
        // What a template holds is inert.
        if page().document().is_connected(id) {
            element::element_created(id, context);
            crate::cssom::element_parsed(id, context);
        }
    }
    script.map(|id| dom::wrap(id, context))
}

fn run_deferred_scripts(delay: LoadDelay, context: &mut Context) {
    let next = page().loading.deferred.borrow_mut().pop_front();
    match next {
        Some(script) => script.run_then(|context| run_deferred_scripts(delay, context)),
        None => {
            fire_at_document(Event::new("DOMContentLoaded").bubbling(), context);
            drop(delay);
        }
    }
}

fn set_ready_state(state: ReadyState, context: &mut Context) {
    page().loading.ready_state.set(state);
    fire_at_document(Event::new("readystatechange"), context);
}

fn fire_at_document(event: Event, context: &mut Context) {
    dom::fire(&dom::wrap(NodeId::DOCUMENT, context).object(), "Event", event, context);
}

fn fire_load(context: &mut Context) {
    // Layout finds the fonts and backgrounds that the page needs, and `load` waits for those too.
    if is_ready_for_load() {
        rendering::update_layout(context);
    }
    if !is_ready_for_load() {
        return;
    }
    set_ready_state(ReadyState::Complete, context);
    dom::fire(&context.global_object(), "Event", Event::new("load"), context);
    rendering::settle_fonts_ready(context);
    events::MarkLoad { is_main_frame: true, is_outermost: true }.mark();
    page().scheduler.borrow_mut().queue(|context| {
        if let Some(Err(reason)) =
            page().navigation.click.as_deref().map(|selector| click(selector, context))
        {
            page().finish.set(Some(Finish::BadInput(reason)));
        }
        let replay = Replay::new(page().navigation.flow.clone(), false);
        crate::uievents::replay(replay, begin_duration, context);
    });
}

fn begin_duration() {
    let navigation = &page().navigation;
    if navigation.wait_for.is_empty() && !navigation.interactive {
        page().stop_at.set(Some(page().clock.now().saturating_add(navigation.duration)));
    }
}

/// Clicks for the user.
fn click(selector: &str, context: &mut Context) -> Result<(), String> {
    let selectors = Selectors::parse(selector)
        .ok_or(format!("cannot click `{selector}`: it is not a valid selector"))?;
    let Some(target) = dom::query_selector(NodeId::DOCUMENT, &selectors) else {
        let document = page().document();
        let ids = document.subtree(NodeId::DOCUMENT).filter_map(|id| document.attribute(id, "id"));
        let unknown = browserlab_protocol::UnknownName::new(
            "element",
            selector,
            ids.map(|id| format!("#{id}")),
        );
        let hint = unknown
            .nearest()
            .map(|nearest| format!("; did you mean `{nearest}`?"))
            .unwrap_or_default();
        return Err(format!("cannot click `{selector}`: no element matches it{hint}"));
    };
    let target = dom::wrap(target, context);
    if page().document().is_disabled(target.id) {
        page().warn(format!("`{selector}` is disabled, so the click does nothing"));
    }
    crate::uievents::click_element(&target, context);
    Ok(())
}
