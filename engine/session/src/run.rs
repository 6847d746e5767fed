//! One page, from starting its renderer to ending it.

use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use browserlab_protocol::child::Role;
use browserlab_protocol::heap::Collection;
use browserlab_protocol::inspect::Ask;
use browserlab_protocol::message::{
    Finish, FromGpu, FromRenderer, NoAdapter, Query, Reply, Request, RequestId, Resource, ToGpu,
    ToRenderer,
};
use browserlab_protocol::socket::SocketEvent;
use browserlab_protocol::{ClockKind, gpu};
use browserlab_trace::Timestamp;

use crate::child::Child;
use crate::memory::{Memory, proportional_memory};
use crate::network::{Answered, Arrival, Network, Response};
use crate::recorder::Recorder;
use crate::system_fonts::SystemFonts;
use crate::watchdog::{Duty, Watchdog};
use crate::{
    End, Failure, Options, Page, Recording, Scripts, Session, SourceMaps, TURN_PATH, Update,
};

/// How often the children's traces are collected and their limits checked.
const TICK: Duration = Duration::from_millis(10);
/// A page that logs faster than we can print waits for us.
const INBOX_MESSAGES: usize = 256;

type Step = ControlFlow<Result<End, Failure>>;

/// A message from a child, or `None` when it is gone, or news from a server.
enum Incoming {
    Renderer(Option<FromRenderer>),
    Gpu(Option<FromGpu>),
    Http(Box<Answered>),
    Socket(RequestId, SocketEvent),
}

pub(crate) struct Run<'a> {
    session: &'a Session,
    page: &'a Page,
    options: &'a Options,
    recorder: Recorder<'a>,
    renderer: Child<ToRenderer>,
    gpu: Option<Child<ToGpu>>,
    /// How the GPU process died. The page may outlive it, but the run has failed.
    gpu_failure: Option<Failure>,
    inbox: (mpsc::SyncSender<Incoming>, mpsc::Receiver<Incoming>),
    started: Timestamp,
    /// How long the page has waited for its turns.
    time_waited: Duration,
    network: Network<'a>,
    /// Only a page that is watched has them, once its document is there.
    maps: Option<SourceMaps>,
    fonts: SystemFonts,
    watchdog: Watchdog,
    is_memory_low: bool,
}

impl<'a> Run<'a> {
    pub(crate) fn start(
        session: &'a Session,
        page: &'a Page,
        options: &'a Options,
        observe: &'a mut dyn FnMut(&Update),
    ) -> io::Result<Self> {
        let (started, inbox) = (Timestamp::now(), mpsc::sync_channel(INBOX_MESSAGES));
        let (config, answers, events) = (&options.config, inbox.0.clone(), inbox.0.clone());
        let renderer = Child::spawn(
            &session.executable,
            Role::Renderer,
            config,
            inbox.0.clone(),
            Incoming::Renderer,
        )?;
        renderer.send(ToRenderer::Navigate(Box::new(options.navigation(page))), Vec::new());
        session.connect(Some(renderer.outbox.clone()));

        let mut recorder = Recorder::new(options, observe);
        recorder.introduce(renderer.pid(), page.url(), options.launched.unwrap_or(started));
        if let Some(launched) = options.launched {
            recorder.browser_started(launched, started);
        }
        let network = Network::new(
            page,
            config,
            move |answered| drop(answers.send(Incoming::Http(Box::new(answered)))),
            move |id, event| drop(events.send(Incoming::Socket(id, event))),
        );
        Ok(Self {
            session,
            page,
            options,
            recorder,
            renderer,
            gpu: None,
            gpu_failure: None,
            inbox,
            started,
            time_waited: Duration::ZERO,
            network,
            maps: None,
            fonts: SystemFonts::default(),
            watchdog: Watchdog::new(),
            is_memory_low: false,
        })
    }

    pub(crate) fn finish(mut self) -> Recording {
        let Break(outcome) = self.watch();
        let mut outcome = self.gpu_failure.take().map_or(outcome, Err);
        self.recorder.recording.wall_time = self.started.elapsed();
        self.measure_memory();
        if self.options.keep_trace {
            self.trace_memory();
        }

        let mut unfinished = Vec::new();
        let mut lost = self.renderer.end(|event| {
            if event.is_unfinished() {
                unfinished.push(event.name.clone());
            }
            self.recorder.add(Update::Trace(event));
        });
        lost += self
            .gpu
            .take()
            .map_or(0, |gpu| gpu.end(|event| self.recorder.add(Update::Trace(event))));

        if let Err(Failure::Timeout { doing, .. }) = &mut outcome
            && !unfinished.is_empty()
        {
            unfinished.reverse();
            *doing = format!("with the renderer in {}", unfinished.join(" > "));
        }
        if let Some(maps) = &mut self.maps {
            let scripts = &mut self.network.scripts;
            follow_places(maps, scripts, &mut self.recorder);
            scripts.local_files().iter().for_each(|file| maps.check(file, scripts));
            maps.take_warnings().for_each(|warning| self.recorder.add(warning));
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
                Ok(Incoming::Gpu(None)) => self.on_gpu_gone(),
                Ok(Incoming::Http(answered)) => self.network.send(*answered),
                Ok(Incoming::Socket(id, event)) => self.network.send_event(id, event),
                Err(_) => {}
            }
            while let Some(arrival) = self.network.receive() {
                match arrival {
                    Arrival::Response(response) => self.respond(response),
                    Arrival::Socket(id, event) => {
                        self.renderer.send(ToRenderer::Socket(id, event), Vec::new())
                    }
                }
            }
            if Instant::now() >= next_tick {
                self.collect_traces();
                if let Some(maps) = self.maps.as_mut().filter(|_| self.options.interactive) {
                    follow_places(maps, &mut self.network.scripts, &mut self.recorder);
                }
                self.watch_for_hang();
                self.enforce_limits()?;
                next_tick = Instant::now() + TICK;
            }
        }
    }

    fn on_renderer(&mut self, message: FromRenderer) -> Step {
        match message {
            FromRenderer::Request(id, request)
                if request.url.path() == TURN_PATH && !self.page.is_remote() =>
            {
                return self.wait_for_turn(id, *request);
            }
            FromRenderer::Request(id, request) => self.fetch(id, *request),
            FromRenderer::Socket(id, command) => self.network.command_socket(id, command),
            FromRenderer::Query(query) => self.reply(query),
            FromRenderer::SetCookie(line) => self.network.set_cookie(&line),
            FromRenderer::NeedGpu => self.start_gpu(),
            FromRenderer::Output(output) => self.add_as_written(Update::Output(output)),
            FromRenderer::Screenshot(screenshot) => {
                self.recorder.recording.screenshot = screenshot.into_bitmap();
            }
            FromRenderer::Answer(answer) => self.add_as_written(Update::Answer(answer)),
            FromRenderer::Pong => {
                if self.watchdog.hear_pong() {
                    self.recorder.add(Update::Hung(false));
                }
            }
            FromRenderer::GpuLost => self.on_gpu_gone(),
            FromRenderer::Finished(finish) => {
                return Break(match (finish, self.options.wait_for.first()) {
                    (Finish::Idle, None) => Ok(End::Idle),
                    (Finish::Idle, Some(text)) => Err(Failure::NeverLogged(text.clone())),
                    (Finish::SawLine, _) => Ok(End::SawLine),
                    (Finish::StillBusy, _) => Ok(End::StillBusy),
                    (Finish::Closed | Finish::GpuLost, _) => Ok(End::Closed),
                    (Finish::StepFailed(cause), _) => Err(Failure::Step(cause)),
                    (Finish::BadInput(reason), _) => Err(Failure::BadInput(reason)),
                });
            }
        }
        Continue(())
    }

    /// Adds `update` with any places in it as they were written.
    fn add_as_written(&mut self, update: Update) {
        let Some(maps) = &mut self.maps else { return self.recorder.add(update) };
        let update = maps.rewrite(update, &mut self.network.scripts);
        maps.take_warnings().chain([update]).for_each(|update| self.recorder.add(update));
    }

    /// This thread stands still with the page, so that it takes nothing from the one being timed.
    fn wait_for_turn(&mut self, id: RequestId, request: Request) -> Step {
        self.collect_traces();
        self.measure_memory();
        if let Some(turnstile) = &self.options.turnstile {
            match turnstile.wait(self.recorder.recording.peak_memory.unwrap_or(0)) {
                Some(waited) => self.time_waited += waited,
                None => return Break(Err(Failure::Interrupted)),
            }
        }
        let answer = Resource::new(request.url, "", Vec::new());
        self.renderer.send(ToRenderer::Response(id, Ok(answer)), Vec::new());
        Continue(())
    }

    fn fetch(&mut self, id: RequestId, request: Request) {
        self.recorder.recording.loaded_files.extend(self.page.file_at(&request.url).ok());
        self.recorder.request_sent(id, &request);
        if let Some(response) = self.network.start(id, request) {
            self.respond(response);
        }
    }

    fn respond(&mut self, (id, response): Response) {
        self.recorder.request_finished(id, response.as_ref().ok());
        if let Some(resource) = response.as_ref().ok().filter(|_| self.options.is_watched()) {
            self.maps.get_or_insert_with(|| SourceMaps::new(&self.network.scripts.root()));
            self.network.scripts.note(resource);
        }
        self.renderer.send(ToRenderer::Response(id, response), Vec::new());
    }

    fn reply(&mut self, query: Query) {
        let (reply, descriptor) = match query {
            Query::Cookies => (Reply::Cookies(self.network.cookies()), None),
            Query::Font(wanted) => match self.fonts.find(&wanted) {
                Some((font, file)) => (font, Some(file.into())),
                None => (Reply::NoFont, None),
            },
        };
        self.renderer.send(ToRenderer::Reply(reply), Vec::from_iter(descriptor));
    }

    fn start_gpu(&mut self) {
        let (executable, config) = (&self.session.executable, &self.options.config);
        match Child::spawn(executable, Role::Gpu, config, self.inbox.0.clone(), Incoming::Gpu) {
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
    fn on_gpu_gone(&mut self) {
        if let Some(gpu) = self.gpu.as_mut().filter(|_| self.gpu_failure.is_none()) {
            self.gpu_failure = Some(gpu.post_mortem());
            self.renderer.send(ToRenderer::GpuLost, Vec::new());
        }
    }

    fn collect_traces(&mut self) {
        self.renderer.drain_trace(|event| self.recorder.add(Update::Trace(event)));
        if let Some(gpu) = &mut self.gpu {
            gpu.drain_trace(|event| self.recorder.add(Update::Trace(event)));
        }
        let lost = self.renderer.lost_events() + self.gpu.as_ref().map_or(0, Child::lost_events);
        if lost > self.recorder.recording.lost_events {
            self.recorder.add(Update::Lost(lost));
        }
    }

    /// Any other page has a timeout instead, and is not woken while it is being measured.
    fn watch_for_hang(&mut self) {
        match self.watchdog.tick().filter(|_| self.options.interactive) {
            Some(Duty::Ping) => self.renderer.send(ToRenderer::Ping, Vec::new()),
            Some(Duty::ReportHang) => self.recorder.add(Update::Hung(true)),
            None => {}
        }
    }

    /// The resident bytes of the page's processes.
    fn measure_memory(&mut self) -> Option<u64> {
        let renderer = Memory::of(self.renderer.pid())?;
        let gpu = self.gpu.as_ref().and_then(|gpu| Memory::of(gpu.pid())).unwrap_or_default();
        let peak = &mut self.recorder.recording.peak_memory;
        *peak = (*peak).max(Some(renderer.peak + gpu.peak));
        self.recorder.count_memory(renderer.now + gpu.now);
        Some(renderer.now + gpu.now)
    }

    /// Records what each process holds at the end.
    fn trace_memory(&mut self) {
        let children = [self.renderer.pid()].into_iter().chain(self.gpu.as_ref().map(Child::pid));
        for pid in [std::process::id()].into_iter().chain(children) {
            if let Some(bytes) = proportional_memory(pid) {
                self.recorder.count_final_memory(pid, bytes);
            }
        }
    }

    /// Once each time that it becomes low. Under a virtual clock, nothing may depend on when that is.
    fn warn_of_low_memory(&mut self, is_low: bool) {
        let was_low = std::mem::replace(&mut self.is_memory_low, is_low);
        if is_low && !was_low && self.options.config.clock == ClockKind::Real {
            self.renderer.send(ToRenderer::Ask(Ask::Collect(Collection::LowMemory)), Vec::new());
        }
    }

    fn enforce_limits(&mut self) -> Step {
        let cap_mib = self.options.config.limits_memory_mib;
        if self.session.is_interrupted() {
            return Break(Err(Failure::Interrupted));
        }
        let (bytes, cap) =
            (self.measure_memory().filter(|_| cap_mib != 0).unwrap_or(0), u64::from(cap_mib) << 20);
        if bytes > cap {
            return Break(Err(Failure::MemoryCap { cap_mib }));
        }
        self.warn_of_low_memory(bytes > cap / 4 * 3);
        if self.started.elapsed().saturating_sub(self.time_waited) >= self.options.timeout {
            let doing =
                self.options.wait_for.first().map_or("before the page ended".into(), |text| {
                    format!("waiting for a line that starts with `{text}`")
                });
            return Break(Err(Failure::Timeout { after: self.options.timeout, doing }));
        }
        Continue(())
    }
}

/// Tells the recording where the places that it names were written.
fn follow_places(maps: &mut SourceMaps, scripts: &mut dyn Scripts, recorder: &mut Recorder) {
    let mapped = maps.follow(recorder.recording.places(), scripts).into_iter().map(Update::Trace);
    mapped.chain(maps.take_warnings()).for_each(|update| recorder.add(update));
}
