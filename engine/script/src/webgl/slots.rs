//! The limit on active contexts, after sections 3.4 to 3.6 of Croonen's thesis.
//!
//! A context holds its slot until it is lost or a major collection finds it dead. Nothing ties the
//! limit to the collector, so garbage can push out a context that is still in use.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use boa_engine::{Context, JsObject};
use browserlab_frame::canvas::DrawingBuffer;
use browserlab_gc::{Cause, Handle};
use browserlab_protocol::Eviction;
use browserlab_protocol::heap::{ContextView, Fate};
use browserlab_protocol::message::Output;
use browserlab_trace::events;

use super::context::{Gl, Origin, Version};
use super::loss::{self, Loss};
use crate::agent::Agent;
use crate::webidl::Native;
use crate::{dom, heap};

/// Chrome's words, whichever context it is that goes.
const WARNING: &str = "WARNING: Too many active WebGL contexts. Oldest context will be lost.";
const MAX_WARNINGS: u32 = 100;

struct Slot {
    origin: Origin,
    /// The context's cell in the heap.
    cell: Handle,
    /// Held even if script has dropped it, since it can still get an event. `None` from when a major
    /// collection has begun that will find it dead.
    gl: Option<JsObject<Gl>>,
    /// What makes a slot scarce.
    buffer: Rc<DrawingBuffer>,
}

#[derive(Default)]
pub(crate) struct Slots {
    /// In the order in which they were taken.
    taken: RefCell<Vec<Slot>>,
    pub(super) contexts_made: Cell<u32>,
    /// Counts up, to say which context has sent commands last.
    flushes: Cell<u64>,
    evictions: Cell<u32>,
    last_life: Cell<u64>,
    /// Whether the contexts have been told that the GPU process is gone.
    pub(super) knows_gpu_is_lost: Cell<bool>,
}

impl Slots {
    /// The next value for [`Gl::life`].
    pub(super) fn new_life(&self) -> u64 {
        self.last_life.replace(self.last_life.get() + 1)
    }
}

fn is_full(agent: &Agent) -> bool {
    agent.webgl_slots.taken.borrow().len() >= agent.process.config().webgl_max_contexts as usize
}

fn context_objects(agent: &Agent) -> Vec<JsObject> {
    let of_version = |version: Version| {
        let realms = agent.realms();
        Vec::from_iter(realms.iter().flat_map(|realm| dom::same_objects(realm, version.kind())))
    };
    Version::ALL.into_iter().flat_map(of_version).collect()
}

/// Every context that boa has not freed, lost ones too, in order of creation.
pub(super) fn all_contexts(agent: &Agent) -> Vec<Native<Gl>> {
    let mut all = Vec::from_iter(
        context_objects(agent).into_iter().filter_map(|gl| gl.downcast().ok().map(Native::<Gl>)),
    );
    all.sort_by_key(|gl| gl.get().origin.number);
    all
}

/// MODEL: commands are flushed in their order when the task ends, so sending one counts as flushing.
pub(super) fn note_flush(gl: &Gl) {
    let flushes = &gl.realm.agent.webgl_slots.flushes;
    flushes.update(|count| count + 1);
    gl.drawing_buffer.last_flush.set(flushes.get());
}

/// Gives `gl` a slot, at another context's cost if need be.
pub(super) fn take(gl: &Native<Gl>) {
    let agent = &gl.get().realm.agent.clone();
    if is_full(agent) && agent.process.config().webgl_collect_before_evict {
        heap::collect(agent, Cause::ResourceLimit);
    }
    if let Some(victim) = next_victim(agent).filter(|_| is_full(agent)) {
        evict(agent, victim);
    }
    let (held, gl) = (gl.0.clone(), gl.get());
    note_flush(&gl);
    agent.webgl_slots.taken.borrow_mut().push(Slot {
        origin: gl.origin.clone(),
        cell: gl.resident.handle(),
        gl: Some(held),
        buffer: gl.drawing_buffer.clone(),
    });
}

pub(super) fn release(gl: &Gl) {
    gl.realm
        .agent
        .webgl_slots
        .taken
        .borrow_mut()
        .retain(|slot| slot.origin.number != gl.origin.number);
}

fn next_victim(agent: &Agent) -> Option<usize> {
    let slots = agent.webgl_slots.taken.borrow();
    (0..slots.len()).min_by_key(|&index| match agent.process.config().webgl_eviction {
        Eviction::Oldest => 0,
        Eviction::LeastRecentlyFlushed => slots[index].buffer.last_flush.get(),
    })
}

/// For each slot, whether script can still reach its context.
fn in_use(agent: &Agent) -> Vec<bool> {
    let slots = agent.webgl_slots.taken.borrow();
    let mut answers =
        heap::reachable(agent, &Vec::from_iter(slots.iter().filter_map(|slot| slot.gl.as_ref())))
            .into_iter();
    slots.iter().map(|slot| slot.gl.is_some() && answers.next() == Some(true)).collect()
}

fn evict(agent: &Agent, index: usize) {
    let is_reachable = in_use(agent)[index];
    let Slot { origin, gl, .. } = agent.webgl_slots.taken.borrow_mut().remove(index);
    events::WebGlContextEvicted { is_reachable, number: origin.number, created_at: origin.line }
        .mark();
    let evictions = &agent.webgl_slots.evictions;
    if evictions.replace(evictions.get().saturating_add(1)) < MAX_WARNINGS {
        agent.process.browser.output(Output::Warning(WARNING.into()));
    }
    if let Some(gl) = gl.map(Native) {
        gl.get_mut().is_evicted = true;
        loss::lose(gl);
    }
}

/// Runs `collect` with no slot holding its context, so that boa can free those that script has dropped.
pub(crate) fn letting_go(agent: &Agent, collect: impl FnOnce()) {
    let held = Vec::from_iter(
        agent
            .webgl_slots
            .taken
            .borrow_mut()
            .iter_mut()
            .map(|slot| slot.gl.take().map(|gl| gl.address())),
    );
    collect();
    if held.is_empty() {
        return;
    }

    let survivors = context_objects(agent);
    for (slot, address) in agent.webgl_slots.taken.borrow_mut().iter_mut().zip(held) {
        let survivor = survivors.iter().find(|gl| Some(gl.address()) == address);
        slot.gl = survivor.and_then(|gl| gl.clone().downcast().ok());
    }
}

/// A collection has found `cell` dead. If that was a context's, its slot is free for one that was evicted.
pub(crate) fn note_collected(agent: &Agent, cell: Handle) {
    let mut slots = agent.webgl_slots.taken.borrow_mut();
    if let Some(index) = slots.iter().position(|slot| slot.cell == cell) {
        let line = slots.remove(index).origin.line;
        events::WebGlContextCollected { created_at: line, time: None }.mark();
        agent.realms()[0].queue_task(restore_evicted);
    }
}

fn restore_evicted(context: &mut Context) {
    let agent = &Agent::of(context);
    let is_waiting = |gl: &Native<Gl>| {
        gl.get().is_evicted && gl.get().loss == Some(Loss::Restorable) && !gl.get().gpu().is_lost()
    };
    all_contexts(agent)
        .into_iter()
        .find(is_waiting)
        .filter(|_| !is_full(agent))
        .into_iter()
        .for_each(loss::restore);
}

/// For the lab.
pub(crate) fn describe_contexts(agent: &Agent) -> Vec<ContextView> {
    let view = |origin: &Origin, fate, is_next_victim, chain| ContextView {
        number: origin.number,
        created_at: origin.line.whole_line().to_string(),
        fate,
        is_next_victim,
        chain,
    };
    let (in_use, victim) = (
        if agent.webgl_slots.taken.borrow().is_empty() { Vec::new() } else { in_use(agent) },
        next_victim(agent),
    );
    let mut views =
        Vec::from_iter(agent.webgl_slots.taken.borrow().iter().enumerate().map(|(index, slot)| {
            let fate = if in_use[index] { Fate::InUse } else { Fate::Uncollected };
            view(&slot.origin, fate, victim == Some(index), chain(fate, &slot.buffer))
        }));
    let all = all_contexts(agent);
    let lost =
        all.iter().map(Native::get).filter(|gl| gl.is_lost() && gl.loss != Some(Loss::Restoring));
    views.extend(
        lost.map(|gl| view(&gl.origin, Fate::Lost, false, chain(Fate::Lost, &gl.drawing_buffer))),
    );
    views
}

fn chain(fate: Fate, buffer: &DrawingBuffer) -> Vec<String> {
    let (size, kilobytes) = (buffer.size(), buffer.bytes() / 1000);
    let [wrapper, native] = match fate {
        Fate::InUse => ["script can reach it", "kept alive by its wrapper"],
        Fate::Uncollected => {
            ["script can no longer reach it", "dead, but only a major collection can find that out"]
        }
        Fate::Lost => ["every call on it does nothing", "it has given up its slot"],
    };
    let held = (fate != Fate::Lost).then(|| {
        [
            "Slot: held by the native context".into(),
            format!(
                "Drawing buffer: {}x{}, {kilobytes} kB in the GPU process",
                size.width, size.height
            ),
        ]
    });
    let wrappers = [
        format!("Script wrapper, a WebGLRenderingContext: {wrapper}"),
        format!("Native context, in old space: {native}"),
    ];
    wrappers.into_iter().chain(held.into_iter().flatten()).collect()
}
