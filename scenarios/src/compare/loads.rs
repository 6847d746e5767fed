//! The requests of a page that failed, as its trace tells of them.

use std::collections::{BTreeSet, HashMap};

use browserlab_trace::Event;
use browserlab_trace::events::{ResourceFinish, ResourceReceiveResponse, Typed};
use url::Url;

#[derive(Default)]
pub(super) struct Loads {
    /// By request.
    paths: HashMap<String, String>,
    failed: BTreeSet<String>,
}

impl Loads {
    pub(super) fn add(&mut self, event: &Event) {
        match Typed::of(event) {
            Some(Typed::ResourceSendRequest(request)) => {
                let url = Url::parse(request.url).ok().filter(Url::has_host);
                self.paths.extend(url.map(|url| (request.id.into(), url.path().into())));
            }
            Some(
                Typed::ResourceReceiveResponse(ResourceReceiveResponse {
                    id, status: 400.., ..
                })
                | Typed::ResourceFinish(ResourceFinish { id, did_fail: true, .. }),
            ) => {
                self.failed.insert(id.into());
            }
            _ => {}
        }
    }

    /// Chromium asks for an icon of its own accord, so that does not count.
    pub(super) fn failed_paths(mut self) -> BTreeSet<String> {
        let paths = self.failed.iter().filter_map(|request| self.paths.remove(request));
        paths.filter(|path| path != "/favicon.ico").collect()
    }
}
