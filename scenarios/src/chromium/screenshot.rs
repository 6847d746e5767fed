//! Times Chromium up to a screenshot of a loaded page, from its launch or from the request.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use browserlab_session::{Options, Page, Session, proportional_memory};
use serde_json::json;
use url::Url;

use super::process::Process;
use super::server::Server;
use super::{Chromium, flags, open_tab};
use crate::Machine;
use crate::measure::{Detail, Measurement, milliseconds};

/// Without it Chromium opens a tab of its own, whose time and memory we would be counting.
const NO_FIRST_TAB: &str = "--no-startup-window";
const LOADED: &str = "new Promise((done) => document.readyState === 'complete' ? done() : addEventListener('load', done))";

impl Chromium {
    fn with_one_tab<'a>(
        &self,
        session: &'a Session,
        options: &Options,
        machine: &mut Machine,
    ) -> io::Result<Process<'a>> {
        let flags = [flags(options, machine), &[NO_FIRST_TAB]].concat();
        let mut browser =
            Process::launch(Command::new(&self.executable), &flags, session, options.timeout)?;
        machine.chromium = browser.version()?;
        open_tab(&mut browser, options)?;
        Ok(browser)
    }

    /// The counterpart of [`crate::measure::load`].
    pub(crate) fn load(
        &self,
        session: &Session,
        page: &Page,
        options: &Options,
        machine: &mut Machine,
    ) -> io::Result<Measurement> {
        let (server, mut browser) =
            (Server::start(page)?, self.with_one_tab(session, options, machine)?);
        let start = Instant::now();
        screenshot(&mut browser, &server.url)?;
        Ok(Measurement { value: milliseconds(start.elapsed()), ..Measurement::default() })
    }

    /// The counterpart of [`crate::measure::Launcher`].
    pub(crate) fn launch(
        &self,
        session: &Session,
        file: &Path,
        options: &Options,
        machine: &mut Machine,
    ) -> io::Result<Measurement> {
        let url =
            Url::from_file_path(file).map_err(|()| io::Error::other("the page has no URL"))?;
        let start = Instant::now();
        let mut browser = self.with_one_tab(session, options, machine)?;
        screenshot(&mut browser, url.as_str())?;
        let value = milliseconds(start.elapsed());
        let bytes =
            browser.pids().into_iter().filter_map(proportional_memory).reduce(|sum, one| sum + one);
        let details = Vec::from_iter(bytes.map(|bytes| Detail::total_pss(bytes as f64 / 1e6)));
        Ok(Measurement { value, details, ..Measurement::default() })
    }
}

fn screenshot(browser: &mut Process, url: &str) -> io::Result<()> {
    if let Some(error) = browser.call("Page.navigate", json!({ "url": url }))?["errorText"].as_str()
    {
        return Err(io::Error::other(format!("it cannot load {url}: {error}")));
    }
    browser.call("Runtime.evaluate", json!({ "expression": LOADED, "awaitPromise": true }))?;
    browser.call("Page.captureScreenshot", json!({})).map(drop)
}
