//! Runs a suite's pages in Chromium, with one browser for each job and a new tab for each page.

use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use browserlab_protocol::RenderPath;
use browserlab_raster::{Bitmap, decode_image};
use browserlab_scenarios::{Chromium, ProxiedChromium};
use browserlab_session::{Options, Session};

use crate::Arguments;
use crate::browser::Browser;
use crate::outcome::{Outcome, RESULT_PREFIX};

/// A reftest has this class for as long as it is not ready for its picture.
const READY_FOR_PICTURE: &str = "document.fonts.ready.then(async () => {
    do await new Promise(requestAnimationFrame);
    while (document.documentElement?.classList.contains('reftest-wait'));
})";

pub(crate) struct ChromiumPool<'a> {
    arguments: &'a Arguments,
    chromium: Chromium,
    proxy: u16,
    path: RenderPath,
    idle: Mutex<Vec<ProxiedChromium>>,
}

impl<'a> ChromiumPool<'a> {
    pub(crate) fn new(
        arguments: &'a Arguments,
        proxy: u16,
        path: RenderPath,
    ) -> Result<Self, String> {
        if !arguments.set.is_empty() {
            return Err("--set is for our engine, and not for Chromium".into());
        }
        let chromium = Chromium::find().map_err(|error| error.to_string())?;
        Ok(Self { arguments, chromium, proxy, path, idle: Mutex::default() })
    }

    /// A browser in which `visit` fails may be stuck, so it is not used again.
    fn with_browser<T>(
        &self,
        visit: impl FnOnce(&mut ProxiedChromium) -> io::Result<T>,
    ) -> Result<T, String> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().pop();
        let result = kept.map_or_else(|| self.start(), Ok).and_then(|mut browser| {
            let result = visit(&mut browser)?;
            idle().push(browser);
            Ok(result)
        });
        result.map_err(|error| format!("no result: {error}"))
    }

    fn start(&self) -> io::Result<ProxiedChromium> {
        let timeout = Duration::from_secs(self.arguments.timeout);
        let mut options = Options { timeout, ..Options::default() };
        options.config.render_path = self.path;
        self.chromium.behind_proxy(self.proxy, &Session::new(&self.arguments.binary), options)
    }
}

impl Browser for ChromiumPool<'_> {
    fn run_until_result(&self, page: &str) -> Result<Outcome, String> {
        let lines = self.with_browser(|browser| browser.console_until(page, RESULT_PREFIX))?;
        if self.arguments.verbose {
            println!("== {page}\n{}", lines.join("\n"));
        }
        let outcome = lines.last().and_then(|line| Outcome::from_result_line(line));
        outcome.ok_or_else(|| "its result cannot be read".into())
    }

    fn screenshot(&self, page: &str) -> Result<Bitmap, String> {
        let png = self.with_browser(|browser| browser.screenshot(page, READY_FOR_PICTURE))?;
        decode_image(&png).map_err(|error| error.to_string())
    }
}
