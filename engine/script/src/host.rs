//! The renderer's line to the browser process.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;

use boa_engine::Context;
use browserlab_protocol::channel::Sender;
use browserlab_protocol::child;
use browserlab_protocol::inspect::Answer;
use browserlab_protocol::message::{
    Adapter, Finish, FromRenderer, NoAdapter, Output, Query, Reply, Request, RequestId, Resource,
    Screenshot, ToRenderer,
};
use browserlab_protocol::socket::SocketCommand;
use browserlab_raster::Bitmap;
use browserlab_trace::events;

use crate::page::page;

/// A resource, or why there is none.
pub(crate) type Response = Result<Resource, String>;
type GpuAnswer = (Result<Adapter, NoAdapter>, Vec<OwnedFd>);

/// What wakes the main thread.
pub(crate) enum Mail {
    Browser(ToRenderer),
    Worker(crate::workers::Finished),
}

pub(crate) struct Host {
    parent: Sender<FromRenderer>,
    inbox: mpsc::Receiver<Mail>,
    mailbox: mpsc::Sender<Mail>,
    /// These two are apart from the inbox, because they are awaited in the middle of a task.
    gpu_answers: mpsc::Receiver<GpuAnswer>,
    replies: mpsc::Receiver<(Reply, Vec<OwnedFd>)>,
    /// By id, each with its response if that is waiting for earlier ones.
    requests: RefCell<BTreeMap<u32, (Fetch, Option<Response>)>>,
    next_request: Cell<u32>,
}

impl Host {
    pub(crate) fn connect() -> io::Result<Self> {
        let ((to_inbox, inbox), (to_gpu_answers, gpu_answers)) = (mpsc::channel(), mpsc::channel());
        let (mailbox, (to_replies, replies)) = (to_inbox.clone(), mpsc::channel());
        let parent = child::join_parent(move |message, descriptors| match message {
            ToRenderer::Gpu(adapter) => drop(to_gpu_answers.send((adapter, descriptors))),
            ToRenderer::Reply(reply) => drop(to_replies.send((reply, descriptors))),
            message => drop(to_inbox.send(Mail::Browser(message))),
        })?;
        let (requests, next_request) = Default::default();
        Ok(Self { parent, inbox, mailbox, gpu_answers, replies, requests, next_request })
    }

    /// The way to the inbox, for another thread.
    pub(crate) fn mailbox(&self) -> mpsc::Sender<Mail> {
        self.mailbox.clone()
    }

    /// Waits up to `patience`, or without limit, for a message.
    pub(crate) fn next_mail(&self, patience: Option<Duration>) -> Option<Mail> {
        match patience {
            Some(Duration::ZERO) => self.inbox.try_recv().ok(),
            Some(patience) => self.inbox.recv_timeout(patience).ok(),
            None => self.inbox.recv().ok(),
        }
    }

    /// A failure means that the parent is gone, and then this process is about to end too.
    fn send(&self, message: &FromRenderer) {
        let _ = self.parent.send(message);
    }

    pub(crate) fn output(&self, output: Output) {
        self.send(&FromRenderer::Output(output));
    }

    pub(crate) fn answer(&self, answer: Answer) {
        self.send(&FromRenderer::Answer(answer));
    }

    pub(crate) fn command_socket(&self, id: RequestId, command: SocketCommand) {
        self.send(&FromRenderer::Socket(id, command));
    }

    pub(crate) fn pong(&self) {
        self.send(&FromRenderer::Pong);
    }

    pub(crate) fn report_gpu_lost(&self) {
        self.send(&FromRenderer::GpuLost);
    }

    pub(crate) fn send_screenshot(&self, bitmap: &Bitmap) {
        let _span = events::SaveScreenshot { bytes: bitmap.bytes().len() }.begin();
        self.send(&FromRenderer::Screenshot(Screenshot::of(bitmap)));
    }

    /// The process stays, so that the parent can read its peak memory before ending it.
    pub(crate) fn finish(&self, finish: Finish) -> ! {
        self.send(&FromRenderer::Finished(finish));
        loop {
            std::thread::park();
        }
    }

    /// Has the GPU process started, and waits for it.
    pub(crate) fn start_gpu(&self) -> Option<GpuAnswer> {
        self.send(&FromRenderer::NeedGpu);
        self.gpu_answers.recv().ok()
    }

    /// Asks the browser process, and waits for its answer.
    pub(crate) fn query(&self, query: Query) -> Option<(Reply, Vec<OwnedFd>)> {
        self.send(&FromRenderer::Query(query));
        self.replies.recv().ok()
    }

    pub(crate) fn set_cookie(&self, line: String) {
        self.send(&FromRenderer::SetCookie(line));
    }

    pub(crate) fn request(&self, request: Request) -> Fetch {
        if request.url.scheme() == "blob" {
            return Pending::ready(page().blob_urls.load(&request.url));
        }
        let id = self.next_request.replace(self.next_request.get().wrapping_add(1));
        let fetch = Fetch::default();
        self.requests.borrow_mut().insert(id, (fetch.clone(), None));
        self.send(&FromRenderer::Request(RequestId(id), Box::new(request)));
        fetch
    }

    /// Stops waiting for `fetch`. What was to follow it never runs, unless it is already queued.
    pub(crate) fn cancel(&self, fetch: &Fetch) {
        self.requests.borrow_mut().retain(|_, (other, _)| !Rc::ptr_eq(&other.0, &fetch.0));
        drop(fetch.0.continuation.take());
        self.release_in_order();
    }

    pub(crate) fn deliver(&self, RequestId(id): RequestId, response: Response) {
        let Some((fetch, _)) = self.requests.borrow_mut().remove(&id) else { return };
        if page().clock.is_virtual() {
            self.requests.borrow_mut().insert(id, (fetch, Some(response)));
            self.release_in_order();
        } else {
            fetch.resolve(response);
        }
    }

    /// Under a virtual clock responses wait their turn, so that no server can change their order.
    fn release_in_order(&self) {
        let next = || {
            let mut requests = self.requests.borrow_mut();
            requests
                .first_entry()
                .filter(|first| first.get().1.is_some())
                .map(|first| first.remove())
        };
        while let Some((fetch, Some(response))) = next() {
            fetch.resolve(response);
        }
    }

    pub(crate) fn is_fetching(&self) -> bool {
        !self.requests.borrow().is_empty()
    }
}

/// A request on its way.
pub(crate) type Fetch = Pending<Response>;

impl Fetch {
    /// A request that fails without being sent.
    pub(crate) fn failed(reason: String) -> Self {
        Self::ready(Err(reason))
    }
}

/// Something that is on its way. Once here, it waits until someone asks for it.
pub(crate) struct Pending<T>(Rc<Rendezvous<T>>);

type Continuation<T> = Box<dyn FnOnce(T, &mut Context)>;

struct Rendezvous<T> {
    value: Cell<Option<T>>,
    continuation: Cell<Option<Continuation<T>>>,
}

impl<T> Default for Pending<T> {
    fn default() -> Self {
        Self(Rc::new(Rendezvous { value: Cell::new(None), continuation: Cell::new(None) }))
    }
}

impl<T> Clone for Pending<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: 'static> Pending<T> {
    pub(crate) fn ready(value: T) -> Self {
        let pending = Self::default();
        pending.resolve(value);
        pending
    }

    pub(crate) fn resolve(&self, value: T) {
        match self.0.continuation.take() {
            Some(continuation) => {
                page().scheduler.borrow_mut().queue(move |context| continuation(value, context));
            }
            None => self.0.value.set(Some(value)),
        }
    }

    /// Runs `continuation` as a task once the value is here.
    pub(crate) fn then(self, continuation: impl FnOnce(T, &mut Context) + 'static) {
        self.0.continuation.set(Some(Box::new(continuation)));
        if let Some(value) = self.take() {
            self.resolve(value);
        }
    }

    /// The value, if it is here.
    pub(crate) fn take(&self) -> Option<T> {
        self.0.value.take()
    }
}
