//! Chromium's own trace.

use std::io;

use browserlab_protocol::message::Adapter;
use browserlab_session::{Options, Page, Session};
use browserlab_trace::{SavedTrace, read_chrome_json};
use serde_json::{Value, json};

use super::process::Process;
use super::server::Server;
use super::{Chromium, tab};

/// The category that has `DrawFrame`.
pub(super) const FRAMES: &str = "disabled-by-default-devtools.timeline.frame";
/// With that and the timeline, these have every span that one of ours has for a counterpart.
pub(super) const SPANS: &[&str] = &[FRAMES, "disabled-by-default-devtools.timeline"];

impl Chromium {
    /// Runs `page` up to its `DONE`, and returns its console lines and its trace events of
    /// `categories`. The hardware path is on `adapter` if that is a real GPU, and else on SwiftShader.
    pub fn trace(
        &self,
        session: &Session,
        page: &Page,
        options: &Options,
        adapter: Option<&Adapter>,
        categories: &[&str],
    ) -> io::Result<(Vec<String>, Vec<Value>)> {
        let (server, mut browser) =
            (Server::isolated(page)?, self.start(session, options, adapter)?);
        tab::open(&mut browser, options)?;
        tab::prepare(&mut browser, options)?;
        while_tracing(&mut browser, categories, |browser| tab::run(browser, &server.url, options))
    }
}

/// Does `work`, and returns its result with the events of `categories` that it led to.
pub(super) fn while_tracing<T>(
    browser: &mut Process,
    categories: &[&str],
    work: impl FnOnce(&mut Process) -> io::Result<T>,
) -> io::Result<(T, Vec<Value>)> {
    start(browser, categories)?;
    let result = work(browser)?;
    let mut trace: Value = serde_json::from_str(&finish(browser)?.0)?;
    Ok((result, serde_json::from_value(trace["traceEvents"].take())?))
}

pub(super) fn start(browser: &mut Process, categories: &[&str]) -> io::Result<()> {
    let config = json!({ "includedCategories": categories, "excludedCategories": ["*"] });
    browser
        .call("Tracing.start", json!({ "traceConfig": config, "transferMode": "ReturnAsStream" }))
        .map(drop)
}

/// Ends the trace. Returns its text, and what that holds.
pub(super) fn finish_and_read(browser: &mut Process) -> io::Result<(String, SavedTrace)> {
    let (json, is_whole) = finish(browser)?;
    let mut trace = read_chrome_json(json.as_bytes())?;
    trace.dropped += u64::from(!is_whole);
    Ok((json, trace))
}

/// The text of the trace, and whether all events fitted in its buffer.
fn finish(browser: &mut Process) -> io::Result<(String, bool)> {
    browser.call("Tracing.end", json!({}))?;
    let complete = loop {
        let event = browser.next_event()?;
        if event.name == "Tracing.tracingComplete" {
            break event.params;
        }
    };
    let json =
        String::from_utf8(browser.read_stream(&complete["stream"])?).map_err(io::Error::other)?;
    Ok((json, complete["dataLossOccurred"] != true))
}
