//! The browser process's own part of the trace, and the way of every update into the recording.

use browserlab_protocol::Config;
use browserlab_protocol::message::{Request, RequestId, Resource};
use browserlab_trace::{Arg, Category, Event, MAIN_FRAME, Phase, Stage, Timestamp, Value};
use url::Url;

use crate::{Options, Recording, Update};

/// Shows each update to the caller, then folds it into the recording.
pub(crate) struct Recorder<'a> {
    pub(crate) recording: Recording,
    config: &'a Config,
    observe: &'a mut dyn FnMut(&Update),
    counted_memory: u64,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(options: &'a Options, observe: &'a mut dyn FnMut(&Update)) -> Self {
        let recording = Recording::new(options.keep_trace);
        Self { recording, config: &options.config, observe, counted_memory: 0 }
    }

    pub(crate) fn add(&mut self, update: Update) {
        (self.observe)(&update);
        self.recording.apply(update);
    }

    fn trace(&mut self, event: Event) {
        if self.config.traces(event.category) {
            self.add(Update::Trace(event));
        }
    }

    pub(crate) fn instant(&mut self, category: Category, name: &str, args: &[(&str, Arg)]) {
        self.trace(Event::now(std::process::id(), category, name, Phase::Instant, args));
    }

    /// Records the resident bytes of the page's processes, when they have changed by a megabyte.
    pub(crate) fn count_memory(&mut self, bytes: u64) {
        if bytes.abs_diff(self.counted_memory) >= 1_000_000 {
            self.counted_memory = bytes;
            let (pid, args) = (std::process::id(), [("bytes", bytes.into())]);
            self.trace(Event::now(pid, Category::Startup, "PageMemory", Phase::Counter, &args));
        }
    }

    pub(crate) fn name_process(&mut self, pid: u32, name: &str) {
        let args = [("name", name.into())];
        self.trace(Event::now(pid, Category::Metadata, "process_name", Phase::Metadata, &args));
    }

    /// Names the first two processes, and tells DevTools which of them shows the page.
    pub(crate) fn introduce(&mut self, renderer_pid: u32, url: &Url, started: Timestamp) {
        let pid = std::process::id();
        self.name_process(pid, "Browser");
        self.name_process(renderer_pid, "Renderer");
        let frame = Value::from_iter([
            ("frame", Value::from(MAIN_FRAME)),
            ("name", "".into()),
            ("url", url.as_str().into()),
            ("processId", renderer_pid.into()),
            ("isOutermostMainFrame", true.into()),
            ("isInPrimaryMainFrame", true.into()),
        ]);
        let mut event =
            Event::now(pid, Category::Startup, "TracingStartedInBrowser", Phase::Instant, &[]);
        event.args.push(("data.frames".into(), vec![frame].into()));
        event.start = started;
        self.trace(event);
    }

    pub(crate) fn browser_started(&mut self, launched: Timestamp, ready: Timestamp) {
        let (duration, name) = (ready - launched, Stage::BrowserStart.span_name());
        let phase = Phase::Span { duration, self_time: duration };
        let mut event = Event::now(std::process::id(), Category::Startup, name, phase, &[]);
        event.start = launched;
        self.trace(event);
    }

    fn request_event(&mut self, name: &str, id: RequestId, details: &[(&str, Arg)]) {
        let id = id.0.to_string();
        let args = [("data.requestId", Arg::Text(&id))];
        self.instant(Category::Loading, name, &[&args, details].concat());
    }

    pub(crate) fn request_sent(&mut self, id: RequestId, request: &Request) {
        /// A `data:` URL may be as long as a file.
        const MAX_URL_BYTES: usize = 1024;
        let url = request.url.as_str();
        let details = [
            ("data.url", url[..url.floor_char_boundary(MAX_URL_BYTES)].into()),
            ("data.requestMethod", request.method.as_str().into()),
            ("data.priority", "Medium".into()),
        ];
        self.request_event("ResourceSendRequest", id, &details);
    }

    pub(crate) fn request_finished(&mut self, id: RequestId, response: Option<&Resource>) {
        let bytes = response.map_or(0, |resource| resource.body.len());
        if let Some(resource) = response {
            let media_type = resource.media_type();
            let details = [
                ("data.statusCode", u32::from(resource.status).into()),
                ("data.mimeType", media_type.as_str().into()),
                ("data.fromCache", false.into()),
            ];
            self.request_event("ResourceReceiveResponse", id, &details);
        }
        let details = [
            (
                "data.encodedDataLength",
                response.map_or(0, |resource| resource.encoded_bytes).into(),
            ),
            ("data.decodedBodyLength", bytes.into()),
            ("data.didFail", response.is_none().into()),
        ];
        self.request_event("ResourceFinish", id, &details);
    }
}
