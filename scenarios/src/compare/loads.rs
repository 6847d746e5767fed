//! The requests of a page that failed, as its trace tells of them.

use std::collections::{BTreeSet, HashMap};

use browserlab_trace::Event;
use url::Url;

#[derive(Default)]
pub(super) struct Loads {
    /// By request.
    paths: HashMap<String, String>,
    failed: BTreeSet<String>,
}

impl Loads {
    pub(super) fn add(&mut self, event: &Event) {
        let Some(request) = event.text("data.requestId") else { return };
        let url = event.text("data.url").and_then(|url| Url::parse(url).ok());
        self.paths.extend(url.filter(Url::has_host).map(|url| (request.into(), url.path().into())));
        let status = event.arg("data.statusCode").and_then(|status| status.as_u64());
        if status >= Some(400) || event.arg("data.didFail").is_some_and(|flag| *flag == true) {
            self.failed.insert(request.into());
        }
    }

    /// Chromium asks for an icon of its own accord, so that does not count.
    pub(super) fn failed_paths(mut self) -> BTreeSet<String> {
        let paths = self.failed.iter().filter_map(|request| self.paths.remove(request));
        paths.filter(|path| path != "/favicon.ico").collect()
    }
}
