//! Answers a page's requests: from its files or over HTTP, and then through the throttled link.

mod cors;
mod http;
mod link;
pub(crate) mod media_type;
mod socket;

use std::time::Instant;

use browserlab_protocol::message::{Mode, Request, RequestId, Resource};
use browserlab_protocol::socket::{Payload, SocketCommand, SocketEvent};
use browserlab_protocol::{ClockKind, Config, NetworkProfile};
use url::Origin;

use self::http::Client;
use self::link::Link;
use self::socket::Sockets;
use crate::Page;

/// A request's resource, or why there is none.
pub(crate) type Response = (RequestId, Result<Resource, String>);

/// What has crossed the link.
pub(crate) enum Arrival {
    Response(Response),
    Socket(RequestId, SocketEvent),
}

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
    /// Only a page that can reach a server has one.
    http: Option<Client>,
    sockets: Sockets,
    link: Link<Arrival>,
}

impl<'a> Network<'a> {
    /// `answered` and `heard` are called on other threads, and must lead to calls of [`Self::send`]
    /// and [`Self::send_event`].
    pub(crate) fn new(
        page: &'a Page,
        config: &Config,
        answered: impl Fn(Answered) + Send + Sync + 'static,
        heard: impl Fn(RequestId, SocketEvent) + Send + Sync + 'static,
    ) -> Self {
        let profile = match config.clock {
            ClockKind::Real => config.network_profile,
            ClockKind::Virtual => NetworkProfile::None,
        };
        let http = page.has_network().then(|| Client::new(answered));
        Self { page, origin: None, http, sockets: Sockets::new(heard), link: Link::new(profile) }
    }

    /// Starts on `request`. Returns the response if it need not cross the link.
    pub(crate) fn start(&mut self, id: RequestId, request: Request) -> Option<Response> {
        let requested = Instant::now();
        match (request.url.scheme(), &mut self.http) {
            ("data", _) => return Some((id, self.page.resource(&request.url))),
            ("http" | "https", Some(http)) if self.page.reaches(&request.url) => {
                http.start(id, request, self.origin.clone())
            }
            _ if self.page.is_remote() => {
                return Some((
                    id,
                    Err("a page from the network can load only http and https".into()),
                ));
            }
            _ if request.url.origin() != self.page.url().origin() => {
                return Some((id, self.page.resource(&request.url)));
            }
            _ => {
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
        self.link.send(requested, bytes, Arrival::Response((id, answer)));
    }

    pub(crate) fn command_socket(&mut self, id: RequestId, command: SocketCommand) {
        let SocketCommand::Open(url) = command else { return self.sockets.pass_on(id, command) };
        let origin = self.origin.as_ref().map(Origin::ascii_serialization).unwrap_or_default();
        let opened = match self.page.reaches(&url) {
            true => self.sockets.open(id, url, origin).map_err(|error| error.to_string()),
            false => Err("a local page reaches no network".into()),
        };
        opened.unwrap_or_else(|why| self.send_event(id, SocketEvent::Failed(why)));
    }

    /// Puts a socket's event on the link. MODEL: it takes a whole round trip, and sending takes no time.
    pub(crate) fn send_event(&mut self, id: RequestId, event: SocketEvent) {
        if let SocketEvent::Closed(..) | SocketEvent::Failed(_) = event {
            self.sockets.forget(id);
        }
        let bytes = match &event {
            SocketEvent::Received(Payload::Text(text)) => text.len(),
            SocketEvent::Received(Payload::Bytes(bytes)) => bytes.len(),
            _ => 0,
        };
        self.link.send(Instant::now(), bytes, Arrival::Socket(id, event));
    }

    pub(crate) fn next_arrival(&self) -> Option<Instant> {
        self.link.next_arrival()
    }

    pub(crate) fn receive(&mut self) -> Option<Arrival> {
        self.link.receive(Instant::now())
    }
}

fn may_be_html(resource: &Resource) -> bool {
    matches!(&*resource.media_type(), "" | "text/html" | "application/xhtml+xml")
}
