//! One page, from starting its renderer to ending it.

use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use browserlab_protocol::child::Role;
use browserlab_protocol::gpu;
use browserlab_protocol::message::{
    Finish, FromGpu, FromRenderer, NoAdapter, RequestId, Resource, ToGpu, ToRenderer,
};
use browserlab_trace::{Arg, Category, Event, Phase};
use url::Url;

use crate::child::Child;
use crate::network::Link;
use crate::{End, Failure, Options, Page, Recording, Session, Update};

/// How often the children's traces are collected and their limits checked.
const TICK: Duration = Duration::from_millis(10);
/// A page that logs faster than we can print waits for us.
const INBOX_MESSAGES: usize = 256;

type Response = (RequestId, Result<Resource, String>);
type Step = ControlFlow<Result<End, Failure>>;

/// A message from a child, or `None` when it is gone.
enum Incoming {
    Renderer(Option<FromRenderer>),
    Gpu(Option<FromGpu>),
}

/// Shows each update to the caller, then folds it into the recording.
struct Recorder<'a> {
    recording: Recording,
    observe: &'a mut dyn FnMut(&Update),
}

impl Recorder<'_> {
    fn add(&mut self, update: Update) {
        (self.observe)(&update);
        self.recording.apply(update);
    }

    fn name_process(&mut self, pid: u32, name: &str) {
        let args = [("name", name.into())];
        self.add(Update::Trace(Event::now(
            pid,
            Category::Metadata,
            "process_name",
            Phase::Metadata,
            &args,
        )));
    }

    fn instant(&mut self, name: &str, args: &[(&str, Arg)]) {
        self.add(Update::Trace(Event::now(
            std::process::id(),
            Category::Timeline,
            name,
            Phase::Instant,
            args,
        )));
    }
}

pub(crate) struct Run<'a> {
    session: &'a Session,
    page: &'a Page,
    options: &'a Options,
    recorder: Recorder<'a>,
    renderer: Child<ToRenderer>,
    gpu: Option<Child<ToGpu>>,
    inbox: (mpsc::SyncSender<Incoming>, mpsc::Receiver<Incoming>),
    started: Instant,
    network: Link<Response>,
}

impl<'a> Run<'a> {
    pub(crate) fn start(
        session: &'a Session,
        page: &'a Page,
        options: &'a Options,
        observe: &'a mut dyn FnMut(&Update),
    ) -> io::Result<Self> {
        let (started, inbox) = (Instant::now(), mpsc::sync_channel(INBOX_MESSAGES));
        let renderer =
            Child::spawn(&session.executable, Role::Renderer, inbox.0.clone(), Incoming::Renderer)?;
        renderer.send(ToRenderer::Navigate(Box::new(options.navigation(page))), Vec::new());
        session.connect(Some(renderer.outbox.clone()));

        let mut recorder = Recorder { recording: Recording::new(options.keep_trace), observe };
        recorder.name_process(std::process::id(), "Browser");
        recorder.name_process(renderer.pid(), "Renderer");
        Ok(Self {
            session,
            page,
            options,
            recorder,
            renderer,
            gpu: None,
            inbox,
            started,
            network: Link::new(options.config.network_profile),
        })
    }

    pub(crate) fn finish(mut self) -> Recording {
        let Break(mut outcome) = self.watch();
        self.recorder.recording.wall_time = self.started.elapsed();
        self.measure_memory();

        let mut unfinished = Vec::new();
        let mut lost = self.renderer.end(|event| {
            if event.arg("unfinished").is_some() {
                unfinished.push(event.name.clone());
            }
            self.recorder.add(Update::Trace(event));
        });
        lost += self.gpu.map_or(0, |gpu| gpu.end(|event| self.recorder.add(Update::Trace(event))));

        if let Err(Failure::Timeout { doing, .. }) = &mut outcome
            && !unfinished.is_empty()
        {
            unfinished.reverse();
            *doing = format!("with the renderer in {}", unfinished.join(" > "));
        }
        let mut recording = self.recorder.recording;
        (recording.outcome, recording.lost_events) = (outcome, lost);
        recording
    }

    fn watch(&mut self) -> ControlFlow<Result<End, Failure>, std::convert::Infallible> {
        // Even a page that is over within one tick must notice an interruption.
        let mut next_tick = Instant::now();
        loop {
            let wake_at =
                self.network.next_arrival().map_or(next_tick, |arrival| arrival.min(next_tick));
            match self.inbox.1.recv_timeout(wake_at.saturating_duration_since(Instant::now())) {
                Ok(Incoming::Renderer(Some(message))) => self.on_renderer(message)?,
                Ok(Incoming::Renderer(None)) => return Break(Err(self.renderer.post_mortem())),
                Ok(Incoming::Gpu(Some(adapter))) => self.on_gpu_started(adapter),
                Ok(Incoming::Gpu(None)) => self.on_gpu_gone()?,
                Err(_) => {}
            }
            while let Some(response) = self.network.receive(Instant::now()) {
                self.respond(response);
            }
            if Instant::now() >= next_tick {
                self.collect_traces();
                self.enforce_limits()?;
                next_tick = Instant::now() + TICK;
            }
        }
    }

    fn on_renderer(&mut self, message: FromRenderer) -> Step {
        match message {
            FromRenderer::Fetch(id, url) => self.fetch(id, &url),
            FromRenderer::NeedGpu => self.start_gpu(),
            FromRenderer::Output(output) => self.recorder.add(Update::Output(output)),
            FromRenderer::Screenshot(screenshot) => {
                self.recorder.recording.screenshot = screenshot.into_bitmap();
            }
            FromRenderer::Finished(finish) => {
                return Break(match (finish, &self.options.wait_for) {
                    (Finish::Idle, None) => Ok(End::Idle),
                    (Finish::Idle, Some(text)) => Err(Failure::NeverLogged(text.clone())),
                    (Finish::SawLine, _) => Ok(End::SawLine),
                    (Finish::StillBusy, _) => Ok(End::StillBusy),
                    (Finish::Closed, _) => Ok(End::Closed),
                    (Finish::BadInput(reason), _) => Err(Failure::BadInput(reason)),
                    (Finish::GpuLost, _) => return self.on_gpu_gone(),
                });
            }
        }
        Continue(())
    }

    fn fetch(&mut self, id: RequestId, url: &Url) {
        let request = ("data.requestId", Arg::Text(&id.0.to_string()));
        self.recorder.instant("ResourceSendRequest", &[request, ("data.url", url.as_str().into())]);
        let (requested, body) = (Instant::now(), self.page.resource(url));
        if url.scheme() == "data" {
            self.respond((id, body));
        } else {
            self.network.send(
                requested,
                body.as_ref().map_or(0, |found| found.body.len()),
                (id, body),
            );
        }
    }

    fn respond(&mut self, (id, body): Response) {
        let request = ("data.requestId", Arg::Text(&id.0.to_string()));
        let bytes =
            ("data.decodedBodyLength", body.as_ref().map_or(0, |found| found.body.len()).into());
        self.recorder
            .instant("ResourceFinish", &[request, bytes, ("data.didFail", body.is_err().into())]);
        self.renderer.send(ToRenderer::Response(id, body), Vec::new());
    }

    fn start_gpu(&mut self) {
        match Child::spawn(&self.session.executable, Role::Gpu, self.inbox.0.clone(), Incoming::Gpu)
        {
            Ok(gpu) => {
                self.recorder.name_process(gpu.pid(), "GPU Process");
                self.gpu = Some(gpu);
            }
            Err(error) => self.on_gpu_started(Err(NoAdapter {
                cause: format!("the GPU process did not start: {error}"),
            })),
        }
    }

    /// Links the two children, or tells the renderer to do without.
    fn on_gpu_started(&mut self, adapter: FromGpu) {
        let linked = adapter.and_then(|adapter| {
            let link = gpu::link()
                .map_err(|error| NoAdapter { cause: format!("no shared memory: {error}") })?;
            Ok((adapter, link))
        });
        match (linked, &self.gpu) {
            (Ok((adapter, (renderer_end, gpu_end))), Some(gpu)) => {
                gpu.send(ToGpu::Serve, gpu_end.into());
                self.renderer.send(ToRenderer::Gpu(Ok(adapter.clone())), renderer_end.into());
                self.recorder.add(Update::Adapter(adapter));
            }
            (linked, _) => {
                self.gpu = None;
                self.renderer.send(ToRenderer::Gpu(linked.map(|(adapter, _)| adapter)), Vec::new());
            }
        }
    }

    /// A GPU process that we ended for having no adapter is no loss.
    fn on_gpu_gone(&mut self) -> Step {
        self.gpu.as_mut().map_or(Continue(()), |gpu| Break(Err(gpu.post_mortem())))
    }

    fn collect_traces(&mut self) {
        self.renderer.drain_trace(|event| self.recorder.add(Update::Trace(event)));
        if let Some(gpu) = &mut self.gpu {
            gpu.drain_trace(|event| self.recorder.add(Update::Trace(event)));
        }
    }

    /// The resident bytes of the page's processes.
    fn measure_memory(&mut self) -> Option<u64> {
        let renderer = self.renderer.memory()?;
        let gpu = self.gpu.as_ref().and_then(Child::memory).unwrap_or_default();
        let peak = &mut self.recorder.recording.peak_memory;
        *peak = (*peak).max(Some(renderer.peak + gpu.peak));
        Some(renderer.now + gpu.now)
    }

    fn enforce_limits(&mut self) -> Step {
        let cap_mib = self.options.config.limits_memory_mib;
        if self.session.is_interrupted() {
            return Break(Err(Failure::Interrupted));
        }
        if self
            .measure_memory()
            .is_some_and(|bytes| cap_mib != 0 && bytes > u64::from(cap_mib) << 20)
        {
            return Break(Err(Failure::MemoryCap { cap_mib }));
        }
        if self.started.elapsed() >= self.options.timeout {
            let doing =
                self.options.wait_for.as_ref().map_or("before the page ended".into(), |text| {
                    format!("waiting for a line that starts with `{text}`")
                });
            return Break(Err(Failure::Timeout { after: self.options.timeout, doing }));
        }
        Continue(())
    }
}
