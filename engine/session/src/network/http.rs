//! HTTP and HTTPS, for a page that can reach a server: <https://fetch.spec.whatwg.org/#http-fetch>

use std::io::Read;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use browserlab_protocol::message::{Mode, Request, RequestId, Resource};
use ureq::tls::TlsConfig;
use ureq::{Agent, Proxy};
use url::{Host, Origin, Url};

use super::{Answered, cors};

/// Further requests wait their turn.
const MAX_PARALLEL_REQUESTS: usize = 12;
const MAX_REDIRECTS: usize = 20;
/// After decompression, so that a small file cannot unfold without end.
const MAX_BODY_BYTES: u64 = 128 << 20;
/// For one exchange, from looking up the host to the last byte.
const TIMEOUT: Duration = Duration::from_secs(30);

type Job = (RequestId, Instant, Request, Option<Origin>);

/// Threads that each make one request at a time. They end once this is dropped and they are idle.
pub(super) struct Client {
    jobs: mpsc::Sender<Job>,
    shared: Arc<Shared>,
    threads: usize,
}

struct Shared {
    jobs: Mutex<mpsc::Receiver<Job>>,
    answered: Box<dyn Fn(Answered) + Send + Sync>,
    /// It obeys `HTTPS_PROXY` and its like.
    agent: Agent,
    /// As in browsers, no proxy is asked for this machine.
    loopback_agent: Agent,
}

impl Client {
    pub(super) fn new(answered: impl Fn(Answered) + Send + Sync + 'static) -> Self {
        let (jobs, queue) = mpsc::channel();
        let shared = Shared {
            jobs: Mutex::new(queue),
            answered: Box::new(answered),
            agent: agent(Proxy::try_from_env()),
            loopback_agent: agent(None),
        };
        Self { jobs, shared: Arc::new(shared), threads: 0 }
    }

    /// `origin` is the page's. The request for the document itself has none.
    pub(super) fn start(&mut self, id: RequestId, request: Request, origin: Option<Origin>) {
        if self.threads < MAX_PARALLEL_REQUESTS {
            self.threads += 1;
            let shared = self.shared.clone();
            thread::spawn(move || shared.work());
        }
        let _ = self.jobs.send((id, Instant::now(), request, origin));
    }
}

fn agent(proxy: Option<Proxy>) -> Agent {
    #[allow(deprecated, reason = "its successor adds post-quantum key exchange, and needs CMake")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).build())
        .proxy(proxy)
        .user_agent(concat!("Mozilla/5.0 browserlab/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(TIMEOUT))
        .http_status_as_error(false)
        .allow_non_standard_methods(true)
        // We follow them ourselves, since each step needs its own check of the origin.
        .max_redirects(0)
        .build()
        .new_agent()
}

impl Shared {
    fn work(&self) {
        let next = || self.jobs.lock().ok()?.recv().ok();
        while let Some((id, requested, mut request, origin)) = next() {
            let answer = self.fetch(&mut request, origin.as_ref());
            (self.answered)(Answered { id, requested, request, answer });
        }
    }

    fn fetch(&self, request: &mut Request, origin: Option<&Origin>) -> Result<Resource, String> {
        let mut origin_name = origin.map(Origin::ascii_serialization).unwrap_or_default();
        let mut has_left_origin = false;
        for _ in 0..=MAX_REDIRECTS {
            has_left_origin |= origin.is_some_and(|origin| *origin != request.url.origin());
            let answer = if has_left_origin {
                self.exchange_abroad(request, &origin_name)?
            } else {
                self.exchange(request, None)?
            };
            let Some(next) = redirect_target(&answer)? else {
                return Ok(if has_left_origin {
                    cors::filter(answer, request.mode)
                } else {
                    answer
                });
            };
            if has_left_origin && next.origin() != request.url.origin() {
                origin_name = "null".into();
            }
            redirect(request, answer.status, next)?;
        }
        Err(format!("it was redirected more than {MAX_REDIRECTS} times"))
    }

    fn exchange_abroad(&self, request: &Request, origin: &str) -> Result<Resource, String> {
        let allowed = |request| {
            let answer = self.exchange(request, Some(origin))?;
            cors::check_origin(&answer, origin).map(|()| answer)
        };
        match (request.mode, cors::preflight(request)) {
            (Mode::SameOrigin, _) => {
                Err("it is on another origin, and the mode is same-origin".into())
            }
            (Mode::Embed, _) | (Mode::NoCors, None) => self.exchange(request, None),
            (Mode::NoCors, Some(_)) => Err("the mode no-cors allows only simple requests".into()),
            (Mode::Cors, None) => allowed(request),
            (Mode::Cors, Some(ref preflight)) => {
                cors::check_preflight(request, &allowed(preflight)?)?;
                allowed(request)
            }
        }
    }

    /// One request and its answer.
    fn exchange(&self, request: &Request, origin: Option<&str>) -> Result<Resource, String> {
        let mut url = request.url.clone();
        url.set_fragment(None);
        let headers = request.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let head = ureq::http::Request::builder().method(&*request.method).uri(url.as_str());
        let head = headers
            .chain(origin.map(|origin| ("origin", origin)))
            .fold(head, |head, (name, value)| head.header(name, value));
        let agent = if is_loopback(&url) { &self.loopback_agent } else { &self.agent };
        let answer = match &request.body {
            Some(body) => head.body(&body[..]).map(|whole| agent.run(whole)),
            None => head.body(()).map(|whole| agent.run(whole)),
        };
        let (head, body) =
            answer.map_err(ureq::Error::from).flatten().map_err(explain)?.into_parts();

        let mut bytes = Vec::new();
        let read = body.into_reader().take(MAX_BODY_BYTES + 1).read_to_end(&mut bytes);
        if read.map_err(|error| explain(error.into()))? as u64 > MAX_BODY_BYTES {
            return Err(format!("it is over the limit of {} MiB", MAX_BODY_BYTES >> 20));
        }
        let headers = head.headers.iter().filter(|(name, _)| *name != "set-cookie");
        let headers = headers.map(|(name, value)| {
            (name.as_str().into(), String::from_utf8_lossy(value.as_bytes()).into())
        });
        Ok(Resource {
            body: bytes,
            url: request.url.clone(),
            status: head.status.as_u16(),
            status_text: head.status.canonical_reason().unwrap_or_default().into(),
            headers: headers.collect(),
        })
    }
}

fn redirect_target(answer: &Resource) -> Result<Option<Url>, String> {
    let is_redirect = matches!(answer.status, 301..=303 | 307 | 308);
    let Some(location) = answer.header("location").filter(|_| is_redirect) else { return Ok(None) };
    match answer.url.join(location) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Some(url)),
        _ => Err(format!("it was redirected to {location}, which is not an http or https URL")),
    }
}

/// <https://fetch.spec.whatwg.org/#http-redirect-fetch>
fn redirect(request: &mut Request, status: u16, mut to: Url) -> Result<(), String> {
    if !request.follows_redirects {
        return Err("it was redirected, which the request forbids".into());
    }
    if (status == 303 && !request.is_head()) || (status < 303 && request.method == "POST") {
        (request.method, request.body) = ("GET".into(), None);
        request.headers.retain(|(name, _)| !name.starts_with("content-"));
    }
    if to.origin() != request.url.origin() {
        request.headers.retain(|(name, _)| name != "authorization");
    }
    if to.fragment().is_none() {
        to.set_fragment(request.url.fragment());
    }
    request.url = to;
    Ok(())
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

fn explain(error: ureq::Error) -> String {
    match error {
        ureq::Error::Timeout(_) => format!("the server took over {} s", TIMEOUT.as_secs()),
        ureq::Error::Io(error) => error.to_string(),
        error => error.to_string(),
    }
}
