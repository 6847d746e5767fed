//! What is waiting to run, and when.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use boa_engine::{Context, JsObject};
use browserlab_trace::Timestamp;

pub(crate) type Task = Box<dyn FnOnce(&mut Context)>;

/// The number that script cancels a timer or a frame callback by.
pub(crate) type Handle = i32;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

#[derive(Default)]
pub(crate) struct Scheduler {
    tasks: VecDeque<Task>,
    /// Handles only grow, so timers that are due together run in the order that they were set.
    timers: BTreeMap<(Timestamp, Handle), Task>,
    /// The timers that have been neither cleared nor finished, with when each is or was due.
    active_timers: HashMap<Handle, Timestamp>,
    /// How many timers deep the running task is.
    pub(crate) timer_nesting: u32,
    pub(crate) frame_callbacks: BTreeMap<Handle, JsObject>,
    next_frame: Option<Timestamp>,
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

    pub(crate) fn set_timer(&mut self, handle: Handle, delay: Duration, task: Task) {
        let due = Timestamp::now() + delay;
        self.active_timers.insert(handle, due);
        self.timers.insert((due, handle), task);
    }

    pub(crate) fn clear_timer(&mut self, handle: Handle) {
        if let Some(due) = self.active_timers.remove(&handle) {
            self.timers.remove(&(due, handle));
        }
    }

    pub(crate) fn is_timer_active(&self, handle: Handle) -> bool {
        self.active_timers.contains_key(&handle)
    }

    /// Frames fall on a 60 Hz grid that starts at `origin`.
    pub(crate) fn request_frame(&mut self, origin: Timestamp) {
        let frames_so_far = origin.elapsed().as_nanos() / FRAME.as_nanos();
        self.next_frame.get_or_insert(origin + FRAME * (frames_so_far as u32 + 1));
    }

    /// When the next timer or frame is due.
    pub(crate) fn next_deadline(&self) -> Option<Timestamp> {
        let timer = self.timers.first_key_value().map(|((due, _), _)| *due);
        timer.into_iter().chain(self.next_frame).min()
    }

    /// The oldest task. Timers and a frame that are due join the back of the queue first, so no
    /// kind of work can starve another.
    pub(crate) fn next_task(&mut self, run_frame: fn(Timestamp, &mut Context)) -> Option<Task> {
        let now = Timestamp::now();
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
