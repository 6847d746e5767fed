//! Threads that decode and encode images while the page goes on.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use boa_engine::Context;
use browserlab_protocol::child::cores;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::host::Mail;
use crate::page::page;

const MAX_THREADS: usize = 4;
/// SVG is parsed and drawn by recursion. Only the pages that are touched cost memory.
const STACK_BYTES: usize = crate::STACK_BYTES;

type Value = Box<dyn Any + Send>;
type Continuation = Box<dyn FnOnce(Value, &mut Context)>;

/// What a job came to, on its way back to the main thread.
pub(crate) struct Finished(u64, Value);

#[derive(Default)]
pub(crate) struct Workers {
    /// Started by the first job. It holds `None` if the system has no threads to give.
    pool: OnceCell<Option<ThreadPool>>,
    running: RefCell<HashMap<u64, Continuation>>,
    last_id: Cell<u64>,
}

impl Workers {
    /// Does `work` on another thread, and then runs `then` with its result as a task.
    pub(crate) fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(T, &mut Context) + 'static,
    ) {
        let id = self.last_id.replace(self.last_id.get() + 1);
        let continuation = |value: Value, context: &mut Context| {
            if let Ok(value) = value.downcast() {
                then(*value, context);
            }
        };
        self.running.borrow_mut().insert(id, Box::new(continuation));
        let job = move || Finished(id, Box::new(work()));
        // Under a virtual clock the work takes no time, so it cannot race with anything.
        let is_real = !page().clock.is_virtual();
        match is_real.then(|| self.pool.get_or_init(start).as_ref()).flatten() {
            Some(pool) => {
                let mailbox = page().host.mailbox();
                pool.spawn(move || drop(mailbox.send(Mail::Worker(job()))));
            }
            None => self.deliver(job()),
        }
    }

    pub(crate) fn deliver(&self, Finished(id, value): Finished) {
        if let Some(then) = self.running.borrow_mut().remove(&id) {
            page().scheduler.borrow_mut().queue(move |context| then(value, context));
        }
    }

    pub(crate) fn is_busy(&self) -> bool {
        !self.running.borrow().is_empty()
    }
}

/// One core is left to the main thread, whose frames are the reason for having workers.
fn start() -> Option<ThreadPool> {
    ThreadPoolBuilder::new()
        .num_threads((cores() - 1).clamp(1, MAX_THREADS))
        .stack_size(STACK_BYTES)
        .start_handler(|index| browserlab_trace::name_thread(&format!("ImageWorker{}", index + 1)))
        .build()
        .ok()
}
