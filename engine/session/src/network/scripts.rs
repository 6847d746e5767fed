//! The scripts that a page has loaded, kept for their source maps.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use browserlab_protocol::message::{Destination, Request, Resource};
use browserlab_trace::file_name;
use url::Url;

use super::client::Client;
use super::fetch::fetch;
use super::http::Http;
use crate::{Page, Scripts};

/// The page stands still while a map is fetched.
const PATIENCE: Duration = Duration::from_secs(5);
const MAX_KEPT_BYTES: usize = 256 << 20;

pub(crate) struct LoadedScripts<'a> {
    page: &'a Page,
    client: Arc<Client>,
    /// Only one from a server has its content here. Any other is read again from its file.
    scripts: Vec<Resource>,
    kept_bytes: usize,
}

impl<'a> LoadedScripts<'a> {
    pub(super) fn new(page: &'a Page, client: Arc<Client>) -> Self {
        Self { page, client, scripts: Vec::new(), kept_bytes: 0 }
    }

    pub(crate) fn note(&mut self, resource: &Resource) {
        let is_script = resource.is_javascript() || resource.url.path().ends_with(".js");
        if !is_script || self.kept_bytes > MAX_KEPT_BYTES {
            return;
        }
        let kept = if self.page.is_remote() {
            resource.clone()
        } else {
            Resource::new(resource.url.clone(), "", Vec::new())
        };
        self.kept_bytes += kept.body.len() + kept.url.as_str().len();
        self.scripts.push(kept);
    }

    /// The names of those whose maps can be looked at without a request.
    pub(crate) fn local_files(&self) -> Vec<String> {
        self.scripts
            .iter()
            .filter(|_| !self.page.is_remote())
            .map(|script| self.name_of(script))
            .collect()
    }

    fn name_of(&self, script: &Resource) -> String {
        file_name(script.url.as_str(), &self.root())
    }

    /// The document's origin, with a slash.
    pub(crate) fn root(&self) -> String {
        self.client
            .origin
            .get()
            .map(|origin| origin.ascii_serialization() + "/")
            .unwrap_or_default()
    }
}

impl Scripts for LoadedScripts<'_> {
    fn script(&mut self, file: &str) -> Option<Resource> {
        if !self.page.is_remote() {
            return self.page.script(file);
        }
        // The renderer names one of another origin as the page has spelt it, and may cut that short.
        let is_meant = |script: &&Resource| {
            self.name_of(script) == file
                || (file.contains("//") && script.url.as_str().contains(file))
        };
        self.scripts.iter().find(is_meant).cloned()
    }

    /// It is asked for as the page itself would ask, so it can reach no further than the page can.
    fn map(&mut self, url: &Url) -> Result<Vec<u8>, String> {
        if !self.page.is_remote() {
            return self.page.load(url);
        }
        if !matches!(url.scheme(), "http" | "https") {
            return Err("a page from the network can load only http and https".into());
        }
        let (http, (answered, answer)) = (Http::new(self.client.clone()), mpsc::channel());
        let mut request = Request::embed(url.clone(), Destination::Script, None);
        std::thread::spawn(move || drop(answered.send(fetch(&http, &mut request))));
        let map =
            answer.recv_timeout(PATIENCE).map_err(|_| "the server did not answer in time")??;
        if map.is_ok() { Ok(map.body) } else { Err(map.describe_status()) }
    }

    fn unnamed_map(&mut self, url: &Url) -> Option<Vec<u8>> {
        self.page.load(url).ok()
    }
}
