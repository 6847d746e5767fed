//! Runs a suite's pages in the `browserlab` binary, each in a process of its own.

use std::fs;
use std::process::{Command, Output};

use browserlab_protocol::RenderPath;
use browserlab_raster::{Bitmap, decode_image};

use crate::chromium::ChromiumPool;
use crate::outcome::{Outcome, RESULT_PREFIX, complaint};
use crate::{Arguments, Engine, files};

/// What runs pages. A page is named by its URL.
pub(crate) trait Browser: Sync {
    /// Runs a page until its reporter has printed the result.
    fn run_until_result(&self, page: &str) -> Result<Outcome, String>;

    fn screenshot(&self, page: &str) -> Result<Bitmap, String>;
}

/// The engine that `arguments` name, behind a `proxy` on 127.0.0.1. Ours runs with the suite's
/// `settings`, and Chromium on `chromium_path`.
pub(crate) fn open<'a>(
    arguments: &'a Arguments,
    proxy: u16,
    settings: &'a [&'a str],
    chromium_path: RenderPath,
) -> Result<Box<dyn Browser + 'a>, String> {
    if arguments.engine == Engine::Chromium {
        return Ok(Box::new(ChromiumPool::new(arguments, proxy, chromium_path)?));
    }
    arguments.binary.metadata().map_err(files::about(&arguments.binary))?;
    Ok(Box::new(Lab { arguments, settings, proxy }))
}

struct Lab<'a> {
    arguments: &'a Arguments,
    /// The settings that the suite needs. Those of `--set` override them.
    settings: &'a [&'a str],
    proxy: u16,
}

impl Lab<'_> {
    fn run(&self, page: &str, flags: &[&str]) -> Result<Output, String> {
        let Arguments { binary, timeout, set, verbose, .. } = self.arguments;
        let mut command = Command::new(binary);
        command.args(["run", page, "--timeout", &timeout.to_string()]).args(flags);
        let names = ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"];
        command.envs(names.map(|name| (name, format!("http://127.0.0.1:{}", self.proxy))));
        command.env_remove("NO_PROXY").env_remove("no_proxy");
        for setting in self.settings.iter().copied().chain(set.iter().map(String::as_str)) {
            command.args(["--set", setting]);
        }
        let output = command.output().map_err(files::about(binary))?;
        if *verbose {
            let [out, err] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
            println!("== {page}\n{out}{err}");
        }
        Ok(output)
    }
}

impl Browser for Lab<'_> {
    fn run_until_result(&self, page: &str) -> Result<Outcome, String> {
        Outcome::reported_in(&self.run(page, &["--wait-for", RESULT_PREFIX])?)
    }

    fn screenshot(&self, page: &str) -> Result<Bitmap, String> {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let file = folder.path().join("page.png");
        let output = self.run(page, &["--screenshot", &file.to_string_lossy()])?;
        let bytes = fs::read(file).map_err(|_| format!("no screenshot: {}", complaint(&output)))?;
        decode_image(&bytes).map_err(|error| error.to_string())
    }
}
