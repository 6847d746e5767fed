//! What is waiting to run, and when on the page's [clock](crate::clock).

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use boa_engine::{Context, JsObject};

use crate::page::page;

pub(crate) type Task = Box<dyn FnOnce(&mut Context)>;

/// The number that script cancels a timer or a frame callback by.
pub(crate) type Handle = i32;

pub(crate) const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

#[derive(Default)]
pub(crate) struct Scheduler {
    tasks: VecDeque<Task>,
    /// Handles only grow, so timers that are due together run in the order that they were set.
    timers: BTreeMap<(Duration, Handle), Task>,
    /// The timers that have been neither cleared nor finished, with when each is or was due.
    active_timers: HashMap<Handle, Duration>,
    /// How many timers deep the running task is.
    pub(crate) timer_nesting: u32,
    pub(crate) frame_callbacks: BTreeMap<Handle, JsObject>,
    next_frame: Option<Duration>,
    last_handle: Handle,
}

impl Scheduler {
    pub(crate) fn queue(&mut self, task: impl FnOnce(&mut Context) + 'static) {
        self.tasks.push_back(Box::new(task));
    }

    pub(crate) fn new_handle(&mut self) -> Handle {
        self.last_handle = self.last_handle.checked_add(1).unwrap_or(1);
        self.last_handle
    }

    pub(crate) fn set_timer(&mut self, handle: Handle, due: Duration, task: Task) {
        self.active_timers.insert(handle, due);
        self.timers.insert((due, handle), task);
    }

    /// A timer of the engine's own, which fires once unless it is cleared.
    pub(crate) fn run_at(
        &mut self,
        due: Duration,
        task: impl FnOnce(&mut Context) + 'static,
    ) -> Handle {
        let handle = self.new_handle();
        let fire = move |context: &mut Context| {
            let was_active = page().scheduler.borrow_mut().active_timers.remove(&handle).is_some();
            if was_active {
                task(context);
            }
        };
        self.set_timer(handle, due, Box::new(fire));
        handle
    }

    pub(crate) fn clear_timer(&mut self, handle: Handle) {
        if let Some(due) = self.active_timers.remove(&handle) {
            self.timers.remove(&(due, handle));
        }
    }

    pub(crate) fn is_timer_active(&self, handle: Handle) -> bool {
        self.active_timers.contains_key(&handle)
    }

    /// Frames fall on a 60 Hz grid that starts with the page.
    pub(crate) fn request_frame(&mut self, now: Duration) {
        let frames_so_far = now.as_nanos() / FRAME.as_nanos();
        self.next_frame.get_or_insert(FRAME * (frames_so_far as u32 + 1));
    }

    /// When the next timer or frame is due.
    pub(crate) fn next_deadline(&self) -> Option<Duration> {
        let timer = self.timers.first_key_value().map(|((due, _), _)| *due);
        timer.into_iter().chain(self.next_frame).min()
    }

    /// The oldest task. Timers and a frame that are due join the back of the queue first, so no
    /// kind of work can starve another.
    pub(crate) fn next_task(
        &mut self,
        now: Duration,
        run_frame: fn(Duration, &mut Context),
    ) -> Option<Task> {
        while let Some(timer) = self.timers.first_entry().filter(|timer| timer.key().0 <= now) {
            self.tasks.push_back(timer.remove());
        }
        if let Some(due) = self.next_frame.take_if(|due| *due <= now) {
            let frames_missed = (now - due).as_nanos() / FRAME.as_nanos();
            self.queue(move |context| run_frame(due + FRAME * frames_missed as u32, context));
        }
        self.tasks.pop_front()
    }
}
