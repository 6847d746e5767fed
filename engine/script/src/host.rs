//! The renderer's line to the browser process.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io;
use std::os::fd::OwnedFd;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;

use boa_engine::Context;
use browserlab_protocol::channel::Sender;
use browserlab_protocol::child;
use browserlab_protocol::message::{
    Adapter, Finish, FromRenderer, NoAdapter, Output, RequestId, Resource, Screenshot, ToRenderer,
};
use browserlab_raster::Bitmap;
use url::Url;

use crate::page::page;

/// A resource, or why there is none.
pub(crate) type Response = Result<Resource, String>;
type GpuAnswer = (Result<Adapter, NoAdapter>, Vec<OwnedFd>);

pub(crate) struct Host {
    parent: Sender<FromRenderer>,
    inbox: mpsc::Receiver<ToRenderer>,
    /// Apart from the inbox, because it is awaited in the middle of a task.
    gpu_answers: mpsc::Receiver<GpuAnswer>,
    requests: RefCell<HashMap<RequestId, Fetch>>,
    next_request: Cell<u32>,
}

impl Host {
    pub(crate) fn connect() -> io::Result<Self> {
        let ((to_inbox, inbox), (to_gpu_answers, gpu_answers)) = (mpsc::channel(), mpsc::channel());
        let parent = child::join_parent(move |message, descriptors| match message {
            ToRenderer::Gpu(adapter) => drop(to_gpu_answers.send((adapter, descriptors))),
            message => drop(to_inbox.send(message)),
        })?;
        let (requests, next_request) = Default::default();
        Ok(Self { parent, inbox, gpu_answers, requests, next_request })
    }

    /// Waits up to `patience`, or without limit, for a message.
    pub(crate) fn next_message(&self, patience: Option<Duration>) -> Option<ToRenderer> {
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

    pub(crate) fn send_screenshot(&self, bitmap: &Bitmap) {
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

    pub(crate) fn fetch(&self, url: Url) -> Fetch {
        let id = RequestId(self.next_request.replace(self.next_request.get().wrapping_add(1)));
        let fetch = Fetch::default();
        self.requests.borrow_mut().insert(id, fetch.clone());
        self.send(&FromRenderer::Fetch(id, url));
        fetch
    }

    pub(crate) fn deliver(&self, id: RequestId, response: Response) {
        let fetch = self.requests.borrow_mut().remove(&id);
        if let Some(fetch) = fetch {
            fetch.0.response.set(Some(response));
            fetch.settle();
        }
    }

    pub(crate) fn is_fetching(&self) -> bool {
        !self.requests.borrow().is_empty()
    }
}

/// A request on its way. The response waits here until someone asks for it.
#[derive(Clone, Default)]
pub(crate) struct Fetch(Rc<FetchState>);

type Continuation = Box<dyn FnOnce(Response, &mut Context)>;

#[derive(Default)]
struct FetchState {
    response: Cell<Option<Response>>,
    continuation: Cell<Option<Continuation>>,
}

impl Fetch {
    /// A request that fails without being sent.
    pub(crate) fn failed(reason: String) -> Self {
        let fetch = Self::default();
        fetch.0.response.set(Some(Err(reason)));
        fetch
    }

    /// Runs `continuation` as a task once the response is here.
    pub(crate) fn then(self, continuation: impl FnOnce(Response, &mut Context) + 'static) {
        self.0.continuation.set(Some(Box::new(continuation)));
        self.settle();
    }

    fn settle(&self) {
        match (self.0.response.take(), self.0.continuation.take()) {
            (Some(response), Some(continuation)) => {
                page().scheduler.borrow_mut().queue(move |context| continuation(response, context));
            }
            (response, continuation) => {
                self.0.response.set(response);
                self.0.continuation.set(continuation);
            }
        }
    }
}
