//! What a page asks for, and what it gets.

use serde::{Deserialize, Serialize};
use url::Url;

/// A loaded file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Resource {
    /// Its content.
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
    /// Where it was found, after any redirects.
    pub url: Url,
    /// The HTTP status. It is 200 for a file that did not come over HTTP.
    pub status: u16,
    /// The words that go with the status, such as `Not Found`.
    pub status_text: String,
    /// Its headers, with names in lower case.
    pub headers: Vec<(String, String)>,
}

impl Resource {
    /// A file that was found at `url`. An empty `content_type` means that none is known.
    pub fn new(url: Url, content_type: &str, body: Vec<u8>) -> Self {
        let mut headers = vec![("content-length".to_owned(), body.len().to_string())];
        if !content_type.is_empty() {
            headers.push(("content-type".into(), content_type.into()));
        }
        Self { body, url, status: 200, status_text: "OK".into(), headers }
    }

    /// Whether the status is one of success.
    pub fn is_ok(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Its status as a reason for a failure.
    pub fn describe_status(&self) -> String {
        format!("the server answered {} {}", self.status, self.status_text).trim_end().into()
    }

    /// The first header called `name`, which is given in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Its `Content-Type` with any parameters, or nothing.
    pub fn content_type(&self) -> &str {
        self.header("content-type").unwrap_or_default()
    }

    /// Its type in lower case and without parameters, such as `text/css`.
    pub fn media_type(&self) -> String {
        self.content_type().split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
    }

    /// The label of the encoding that its `Content-Type` names.
    pub fn charset(&self) -> Option<&str> {
        self.content_type().split(';').skip(1).find_map(|parameter| {
            let (name, value) = parameter.split_once('=')?;
            name.trim().eq_ignore_ascii_case("charset").then(|| value.trim().trim_matches('"'))
        })
    }
}

/// What a script or a module asks for. Any status is an answer to it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    /// Where to.
    pub url: Url,
    /// Such as `GET`.
    pub method: String,
    /// The headers that the page chose, with names in lower case.
    pub headers: Vec<(String, String)>,
    /// What to send.
    #[serde(with = "serde_bytes")]
    pub body: Option<Vec<u8>>,
    /// What it may learn from another origin.
    pub mode: Mode,
    /// Whether a redirect is followed. If not, it is a failure.
    pub follows_redirects: bool,
}

impl Request {
    /// A plain `GET`.
    pub fn get(url: Url, mode: Mode) -> Self {
        let (method, headers) = ("GET".into(), Vec::new());
        Self { url, method, headers, body: None, mode, follows_redirects: true }
    }

    /// Whether its answer is wanted without a body.
    pub fn is_head(&self) -> bool {
        self.method == "HEAD"
    }
}

/// How a request treats another origin: <https://fetch.spec.whatwg.org/#concept-request-mode>
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// It is refused.
    SameOrigin,
    /// The answer is shown if its server allows that.
    Cors,
    /// It is sent, and the answer has status 0 and nothing else.
    NoCors,
    /// The engine uses the answer and script never sees it, as for an image.
    Embed,
}
