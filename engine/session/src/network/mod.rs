//! Answers a page's requests: from its files or over HTTP, and then through the throttled link.

mod cors;
mod http;
mod link;
pub(crate) mod media_type;

use std::time::Instant;

use browserlab_protocol::message::{Mode, Request, RequestId, Resource};
use browserlab_protocol::{ClockKind, Config, NetworkProfile};
use url::Origin;

use self::http::Client;
use self::link::Link;
use crate::Page;

/// A request's resource, or why there is none.
pub(crate) type Response = (RequestId, Result<Resource, String>);

/// A request whose answer is known, but has yet to cross the link.
pub(crate) struct Answered {
    id: RequestId,
    requested: Instant,
    request: Request,
    answer: Result<Resource, String>,
}

pub(crate) struct Network<'a> {
    page: &'a Page,
    /// The origin of the document, once that has been found. A redirect may have changed it.
    origin: Option<Origin>,
    /// Only a page that is itself a URL has one.
    http: Option<Client>,
    link: Link<Response>,
}

impl<'a> Network<'a> {
    /// `answered` is called on another thread, and must lead to a call of [`Self::send`].
    pub(crate) fn new(
        page: &'a Page,
        config: &Config,
        answered: impl Fn(Answered) + Send + Sync + 'static,
    ) -> Self {
        let profile = match config.clock {
            ClockKind::Real => config.network_profile,
            ClockKind::Virtual => NetworkProfile::None,
        };
        let http = page.is_remote().then(|| Client::new(answered));
        Self { page, origin: None, http, link: Link::new(profile) }
    }

    /// Starts on `request`. Returns the response if it need not cross the link.
    pub(crate) fn start(&mut self, id: RequestId, request: Request) -> Option<Response> {
        let requested = Instant::now();
        match (request.url.scheme(), &mut self.http) {
            ("data", _) => return Some((id, self.page.resource(&request.url))),
            ("http" | "https", Some(http)) => http.start(id, request, self.origin.clone()),
            (_, Some(_)) => {
                return Some((
                    id,
                    Err("a page from the network can load only http and https".into()),
                ));
            }
            (_, None) if request.url.origin() != self.page.url().origin() => {
                return Some((id, self.page.resource(&request.url)));
            }
            (_, None) => {
                let answer = self.serve(&request);
                self.send(Answered { id, requested, request, answer });
            }
        }
        None
    }

    /// Answers for a local page as a static server would. Script cannot tell a file outside the
    /// root from one that does not exist.
    fn serve(&self, request: &Request) -> Result<Resource, String> {
        let refusal = |status, text: &str| Resource {
            status,
            status_text: text.into(),
            ..Resource::new(request.url.clone(), "", Vec::new())
        };
        match self.page.resource(&request.url) {
            found if request.mode == Mode::Embed => found,
            Err(_) => Ok(refusal(404, "Not Found")),
            Ok(found) if request.is_head() => Ok(Resource { body: Vec::new(), ..found }),
            Ok(_) if request.method != "GET" => Ok(refusal(405, "Method Not Allowed")),
            found => found,
        }
    }

    /// Puts an answer on the link.
    pub(crate) fn send(&mut self, Answered { id, requested, request, answer }: Answered) {
        let bytes = request.body.map_or(0, |body| body.len())
            + answer.as_ref().map_or(0, |resource| resource.body.len());
        let answer = answer.and_then(|resource| {
            let is_document = self.origin.is_none();
            self.origin.get_or_insert_with(|| resource.url.origin());
            if request.mode == Mode::Embed && !resource.is_ok() {
                Err(resource.describe_status())
            } else if is_document && self.page.is_remote() && !may_be_html(&resource) {
                Err(format!("it is {}, and only HTML can be shown", resource.media_type()))
            } else {
                Ok(resource)
            }
        });
        self.link.send(requested, bytes, (id, answer));
    }

    pub(crate) fn next_arrival(&self) -> Option<Instant> {
        self.link.next_arrival()
    }

    /// A response that has crossed the link.
    pub(crate) fn receive(&mut self) -> Option<Response> {
        self.link.receive(Instant::now())
    }
}

fn may_be_html(resource: &Resource) -> bool {
    matches!(&*resource.media_type(), "" | "text/html" | "application/xhtml+xml")
}
