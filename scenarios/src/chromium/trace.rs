//! Chromium's own trace, for checking what the lab says about it.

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
        let (server, mut browser) = (Server::start(page)?, self.start(session, options, adapter)?);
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
    browser
        .call("Tracing.start", json!({ "traceConfig": { "includedCategories": categories } }))?;
    let result = work(browser)?;
    browser.call("Tracing.end", json!({}))?;
    let mut events = Vec::new();
    loop {
        let (name, mut params) = browser.next_event()?;
        match (&*name, params["value"].take()) {
            ("Tracing.dataCollected", Value::Array(more)) => events.extend(more),
            ("Tracing.tracingComplete", _) => return Ok((result, events)),
            _ => {}
        }
    }
}
