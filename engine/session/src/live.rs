//! A page that stays open on a thread of its own, with a recording that can be read meanwhile.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use browserlab_protocol::child::Role;
use browserlab_protocol::input::Input;
use browserlab_protocol::inspect::Ask;
use browserlab_protocol::message::ToRenderer;

use crate::{Failure, Options, Page, Recording, Session, Update};

/// About 100 MB of events. When there are more, the oldest go.
const KEPT_EVENTS: usize = 400_000;

/// An open page. Nothing here waits for it, and dropping this ends it.
#[derive(Debug)]
pub struct LivePage {
    session: Session,
    recording: Arc<Mutex<Recording>>,
}

impl Session {
    /// Opens `page` until it is stopped, whatever `options` say about its end. `observe` sees each
    /// update on another thread, once the recording has it.
    pub fn open(
        &self,
        page: Page,
        mut options: Options,
        observe: impl Fn(&Update) + Send + 'static,
    ) -> LivePage {
        (options.interactive, options.timeout) = (true, Duration::MAX);
        (options.keep_trace, options.wait_for) = (false, Vec::new());
        let session = Self::new(&self.executable);
        session.hold_messages();
        let recording = Arc::new(Mutex::new(Recording::rolling(KEPT_EVENTS)));
        let live = LivePage { session: session.clone(), recording: recording.clone() };
        std::thread::spawn(move || {
            let add = |update: &Update| {
                lock(&recording).apply(update.clone());
                observe(update);
            };
            let outcome = session.run(&page, &options, add).map_or_else(
                |error| {
                    let how = format!("did not start: {error}");
                    Err(Failure::Crashed { role: Role::Renderer, how })
                },
                |recording| recording.outcome,
            );
            add(&Update::Ended(outcome));
        });
        live
    }
}

impl LivePage {
    /// All that has happened so far. The page's updates wait while this is held.
    pub fn recording(&self) -> MutexGuard<'_, Recording> {
        lock(&self.recording)
    }

    /// Gives it one action of the user.
    pub fn send_input(&self, input: Input) {
        self.session.send_input(input);
    }

    /// Any answer appears in the recording.
    pub fn ask(&self, ask: Ask) {
        self.session.send(ToRenderer::Ask(ask));
    }

    /// Kills its processes, even if they hang. The recording stays.
    pub fn stop(&self) {
        self.session.interrupt_flag().store(true, Ordering::Relaxed);
    }
}

impl Drop for LivePage {
    fn drop(&mut self) {
        self.stop();
    }
}

fn lock(recording: &Mutex<Recording>) -> MutexGuard<'_, Recording> {
    recording.lock().unwrap_or_else(PoisonError::into_inner)
}
