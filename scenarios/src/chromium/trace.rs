//! Chromium's own trace.

use std::io;

use browserlab_protocol::message::Adapter;
use browserlab_session::{Options, Page, Session};
use serde_json::{Value, json};

use super::process::Process;
use super::server::Server;
use super::{Chromium, tab};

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
        while_tracing(&mut browser, categories, |browser| tab::run(browser, &server.url, None))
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

/// The text of the trace, and whether all events fitted in its buffer.
pub(super) fn finish(browser: &mut Process) -> io::Result<(String, bool)> {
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
