//! Khronos's WebGL tests. Each folder names its pages and its subfolders' lists in a list file.

use std::path::{Path, PathBuf};

use browserlab_protocol::RenderPath;

use crate::browser::{self, Browser};
use crate::outcome::Outcome;
use crate::wpt::site;
use crate::{Arguments, Suite, files, server};

const LIST_FILE: &str = "00_test_list.txt";
/// Every test loads this before it reports anything.
const PRELUDE: &str = "/js/js-test-pre.js";

pub(crate) struct WebGl<'a> {
    checkout: &'a Path,
    browser: Box<dyn Browser + 'a>,
    server_port: u16,
}

impl<'a> WebGl<'a> {
    pub(crate) fn open(arguments: &'a Arguments) -> Result<Self, String> {
        let root = arguments.checkout.clone();
        let server_port = server::start(move |url| {
            let mut response = site::respond(&root, url);
            if url.path() == PRELUDE {
                response.body = [include_bytes!("reporter.js"), &response.body[..]].concat();
            }
            response
        })?;
        let browser = browser::open(arguments, server_port, &[], RenderPath::Hardware)?;
        Ok(Self { checkout: &arguments.checkout, browser, server_port })
    }

    /// A line of a list is a comment, or options and then the name of a page or of another list.
    fn read_list(&self, list: &Path) -> Result<Vec<PathBuf>, String> {
        let mut tests = Vec::new();
        for line in files::read_text(&self.checkout.join(list))?.lines().map(str::trim) {
            let is_comment = ["#", ";", "//"].iter().any(|mark| line.starts_with(mark));
            if let Some(name) = line.split_whitespace().last()
                && !is_comment
            {
                tests.extend(self.find(&list.with_file_name(name))?);
            }
        }
        Ok(tests)
    }
}

impl Suite for WebGl<'_> {
    fn find(&self, path: &Path) -> Result<Vec<PathBuf>, String> {
        if self.checkout.join(path).is_dir() {
            self.read_list(&path.join(LIST_FILE))
        } else if path.extension().is_some_and(|extension| extension == "txt") {
            self.read_list(path)
        } else {
            files::walk(self.checkout, path)
        }
    }

    fn judge(&self, test: &Path) -> Result<Outcome, String> {
        // The suite's own runner tells each page the version in this way.
        let version = if test.starts_with("conformance") { 1 } else { 2 };
        let page = format!("http://127.0.0.1:{}/{}", self.server_port, test.display());
        self.browser.run_until_result(&format!("{page}?webglVersion={version}"))
    }
}
