//! A page's life in a tab: its load, its click, and its end.

use std::io;
use std::time::Instant;

use browserlab_protocol::message::Output;
use browserlab_session::{Options, Update};
use serde_json::{Value, json};
use url::Url;

use super::console;
use super::process::{CRASHED, Process};

/// Gives the middle of the element with this selector, once that is in sight.
const MIDDLE_OF: &str = "(selector) => {
    const element = document.querySelector(selector);
    element.scrollIntoView({ behavior: 'instant', block: 'nearest', inline: 'nearest' });
    const { x, y, width, height } = element.getBoundingClientRect();
    return width * height > 0 ? { x: x + width / 2, y: y + height / 2 } : null;
}";

pub(super) struct Life<'a, 'b> {
    browser: &'a mut Process<'b>,
    options: &'a Options,
    hear: &'a mut dyn FnMut(&Update),
    /// The page's origin, with a slash.
    root: String,
    has_loaded: bool,
    saw_line: bool,
}

impl<'a, 'b> Life<'a, 'b> {
    /// Runs the page at `url` up to its awaited line, or else for its duration after `load`. A page
    /// does not tell that it is idle. Returns whether it logged that line.
    pub(super) fn run(
        browser: &'a mut Process<'b>,
        url: &str,
        options: &'a Options,
        hear: &'a mut dyn FnMut(&Update),
    ) -> io::Result<bool> {
        let root = Url::parse(url).and_then(|url| url.join("/")).map_err(io::Error::other)?.into();
        let mut life = Self { browser, options, hear, root, has_loaded: false, saw_line: false };
        life.load(url)?;
        if let Some(selector) = options.click.as_ref().filter(|_| !life.saw_line) {
            life.click(selector)?;
        }
        if options.wait_for.is_empty() {
            life.listen_until(Instant::now() + options.duration)?;
        } else {
            life.listen_while(|life| !life.saw_line)?;
        }
        // The answer comes after the task that is running, and after all that this has logged.
        life.evaluate("0")?;
        life.listen_until(Instant::now())?;
        Ok(life.saw_line)
    }

    fn load(&mut self, url: &str) -> io::Result<()> {
        // What came so far is of the empty page.
        while self.browser.event_before(Instant::now())?.is_some() {}
        let navigated = self.browser.call("Page.navigate", json!({ "url": url }))?;
        if let Some(cause) = navigated["errorText"].as_str() {
            return Err(bad_input(format!("Chromium cannot load {url}: {cause}")));
        }
        self.listen_while(|life| !life.has_loaded && !life.saw_line)?;
        // A server's page of apology loads like any other.
        match self
            .evaluate("performance.getEntriesByType('navigation')[0].responseStatus")?
            .as_u64()
        {
            Some(status @ 400..) => {
                Err(bad_input(format!("cannot load {url}: the server answered {status}")))
            }
            _ => Ok(()),
        }
    }

    fn click(&mut self, selector: &str) -> io::Result<()> {
        let middle = self.evaluate(&format!("({MIDDLE_OF})({})", json!(selector)))?;
        if middle.is_null() {
            return Err(bad_input(format!("--click: no visible element matches `{selector}`")));
        }
        ["mousePressed", "mouseReleased"].into_iter().try_for_each(|kind| {
            let event = json!({ "type": kind, "x": middle["x"], "y": middle["y"], "button": "left", "clickCount": 1 });
            self.browser.call("Input.dispatchMouseEvent", event).map(drop)
        })
    }

    /// Null if it throws.
    fn evaluate(&mut self, expression: &str) -> io::Result<Value> {
        let mut answer = self
            .browser
            .call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }))?;
        Ok(if answer.get("exceptionDetails").is_some() {
            Value::Null
        } else {
            answer["result"]["value"].take()
        })
    }

    fn listen_while(&mut self, goes_on: impl Fn(&Self) -> bool) -> io::Result<()> {
        while goes_on(self) {
            let event = self.browser.next_event()?;
            self.take(event)?;
        }
        Ok(())
    }

    fn listen_until(&mut self, end: Instant) -> io::Result<()> {
        while let Some(event) = self.browser.event_before(end)? {
            self.take(event)?;
        }
        Ok(())
    }

    fn take(&mut self, (name, params): (String, Value)) -> io::Result<()> {
        match &*name {
            CRASHED => return Err(io::Error::other("the page crashed")),
            "Page.loadEventFired" => self.has_loaded = true,
            _ => {}
        }
        if let Some(output) = console::output_of(&name, &params, &self.root) {
            let is_awaited =
                |line: &String| self.options.wait_for.iter().any(|start| line.starts_with(start));
            self.saw_line |= matches!(&output, Output::Console(line) if is_awaited(line));
            (self.hear)(&Update::Output(output));
        }
        Ok(())
    }
}

fn bad_input(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}
