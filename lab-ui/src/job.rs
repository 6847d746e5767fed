//! Work on another thread, which wakes the window when it is done.

use std::sync::mpsc::{self, Receiver, TryRecvError};

use egui::Context;

pub(crate) struct Job<T>(Option<Receiver<T>>);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Job<T> {
    pub(crate) fn start(context: &Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, receiver), context) = (mpsc::channel(), context.clone());
        std::thread::spawn(move || {
            let _ = sender.send(work());
            context.request_repaint();
        });
        Self(Some(receiver))
    }

    pub(crate) fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// Blocks until it is done, and drops its result.
    pub(crate) fn wait(&mut self) {
        drop(self.0.take().map(|result| result.recv()));
    }

    /// Its result, once.
    pub(crate) fn take(&mut self) -> Option<T> {
        let result = self.0.as_ref()?.try_recv();
        if !matches!(result, Err(TryRecvError::Empty)) {
            self.0 = None;
        }
        result.ok()
    }
}
