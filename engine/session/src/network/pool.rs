//! The threads that make a page's requests, each one at a time.

use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Instant;

use browserlab_protocol::message::{Request, RequestId};

use super::client::Client;
use super::http::Http;
use super::{Answered, fetch};

/// Further requests wait their turn.
const MAX_PARALLEL_REQUESTS: usize = 12;

type Job = (RequestId, Instant, Request);

/// Its threads end once it is dropped and they are idle.
pub(super) struct Pool {
    jobs: mpsc::Sender<Job>,
    shared: Arc<Shared>,
    threads: usize,
}

struct Shared {
    jobs: Mutex<mpsc::Receiver<Job>>,
    answered: Box<dyn Fn(Answered) + Send + Sync>,
    http: Http,
}

impl Pool {
    pub(super) fn new(
        client: Arc<Client>,
        answered: impl Fn(Answered) + Send + Sync + 'static,
    ) -> Self {
        let (jobs, queue) = mpsc::channel();
        let shared = Shared {
            jobs: Mutex::new(queue),
            answered: Box::new(answered),
            http: Http::new(client),
        };
        Self { jobs, shared: Arc::new(shared), threads: 0 }
    }

    pub(super) fn start(&mut self, id: RequestId, request: Request) {
        if self.threads < MAX_PARALLEL_REQUESTS {
            self.threads += 1;
            let shared = self.shared.clone();
            thread::spawn(move || shared.work());
        }
        let _ = self.jobs.send((id, Instant::now(), request));
    }
}

impl Shared {
    fn work(&self) {
        let next = || self.jobs.lock().ok()?.recv().ok();
        while let Some((id, requested, mut request)) = next() {
            let answer = fetch::fetch(&self.http, &mut request);
            (self.answered)(Answered { id, requested, request, answer });
        }
    }
}
