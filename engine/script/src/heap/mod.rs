//! The bridge from boa to the generational heap of `gc/`.
//!
//! boa decides what is alive. That heap decides when it is found out, what is copied and what is
//! promoted. So each of its collections begins with one of boa's, which is traced apart.
//!
//! Start reading at `collector.rs`. What feeds the heap is in `residents.rs` and `mirror.rs`.

mod boa_pauses;
mod classes;
mod collector;
mod graph;
mod mirror;
mod objects;
mod residents;
mod snapshot;

use std::cell::{Cell, RefCell, RefMut};
use std::time::Duration;

use boa_engine::object::NativeObject;
use boa_engine::{Context, JsObject};
use browserlab_gc::{Cause, IdleSchedule};
use browserlab_profile::classes::HiddenClasses;
use browserlab_protocol::Config;
use browserlab_protocol::heap::Collection;
use browserlab_protocol::inspect::Answer;
use browserlab_trace::events;

pub(crate) use self::boa_pauses::watch_boa;
use self::collector::Collector;
use self::graph::{Bookmark, Graph};
pub(crate) use self::residents::{Resident, set_external_bytes};
use crate::memory::meter;
use crate::page::page;
use crate::profiler;
use crate::webidl::Namespace;

pub(crate) struct Heap {
    collector: RefCell<Collector>,
    /// Script may allocate until its meter stands here before the collector has to be asked.
    next_look: Cell<usize>,
    /// With the time that the page has been busy.
    idle: Option<RefCell<(IdleSchedule, Duration)>>,
    /// What comes before it in boa's heap is the realm's, and not the page's.
    realm_end: RefCell<Option<Bookmark>>,
}

impl Heap {
    pub(crate) fn new(config: &Config) -> Self {
        Self {
            collector: Collector::new(config).into(),
            next_look: Cell::new(usize::MAX),
            idle: config.gc_idle.then(RefCell::default),
            realm_end: RefCell::default(),
        }
    }
}

fn collector() -> RefMut<'static, Collector> {
    page().heap.collector.borrow_mut()
}

/// Call it when the realm is complete.
pub(crate) fn install(context: &mut Context) {
    let (heap, config) = (&page().heap, page().config());
    if config.gc_expose {
        Namespace::global(context).function("gc", |_: &mut Context| collect(Cause::Requested));
    }
    heap.realm_end.replace(Some(Bookmark::new()));
    work(Collector::start);
}

fn work<T>(job: impl FnOnce(&mut Collector) -> T) -> T {
    let (_account, mut collector) = (meter::Account::engine(), collector());
    let result = job(&mut collector);
    page().heap.next_look.set(collector.next_look());
    result
}

/// A place where no part of the page is borrowed, so that a collection may run if one is due.
pub(crate) fn safepoint() {
    work(Collector::do_what_is_due);
}

/// A safepoint in script, which must cost next to nothing.
#[inline]
pub(crate) fn poll() {
    if meter::script_bytes() >= page().heap.next_look.get() {
        safepoint();
    }
}

pub(crate) fn after_task(busy: Duration) {
    page().heap.idle.iter().for_each(|idle| idle.borrow_mut().1 += busy);
    work(Collector::end_task);
}

/// Runs a major collection, which frees all that is dead.
pub(crate) fn collect(cause: Cause) {
    work(|collector| collector.collect(cause));
}

pub(crate) fn collect_on_request(collection: Collection) {
    match collection {
        Collection::Minor => work(|collector| collector.scavenge(Cause::Requested)),
        Collection::Major => collect(Cause::Requested),
        Collection::LowMemory => collect(Cause::LowMemory),
    }
}

/// Answers an idle notification if one is due. Returns when a page that would sleep until `wake_at`
/// has to wake for the next.
pub(crate) fn while_idle(wake_at: Option<Duration>) -> Option<Duration> {
    let Some(idle) = &page().heap.idle else { return wake_at };
    let (schedule, busy) = &mut *idle.borrow_mut();
    if schedule.poll(page().clock.now(), *busy) {
        let before = collector().used_bytes();
        collect(Cause::Idle);
        if collector().used_bytes() >= before {
            schedule.rest();
        }
        // That may have queued a task, such as the restoring of a context.
        return Some(Duration::ZERO);
    }
    // A virtual clock skips every wait, and would race through the schedule without end.
    let next = (wake_at.is_some() || !page().clock.is_virtual()).then(|| schedule.next());
    wake_at.into_iter().chain(next).min()
}

/// Which of `objects` script can reach. The caller's one reference to each does not count.
pub(crate) fn reachable<T: NativeObject>(objects: &[&JsObject<T>]) -> Vec<bool> {
    let _span = events::ReadHeap.begin();
    let addresses = Vec::from_iter(objects.iter().map(|object| object.address()));
    let graph = Graph::take(&addresses);
    let reached = graph.reachable();
    let is_reached = |address| graph.place_of(address).is_some_and(|place| reached[place as usize]);
    addresses.into_iter().map(is_reached).collect()
}

pub(crate) fn send_view() {
    page().host.answer(Answer::Heap(work(Collector::watch).into()));
}

pub(crate) fn send_snapshot(context: &mut Context) {
    let _span = events::ReadHeap.begin();
    let variables = context.global_variables();
    let snapshot = work(|collector| {
        let (graph, mirror) = collector.read_boa()?;
        Some(snapshot::take(&graph, mirror, &context.global_object(), &variables))
    });
    snapshot.into_iter().for_each(|snapshot| page().host.answer(Answer::Snapshot(snapshot.into())));
}

pub(crate) fn hidden_classes() -> HiddenClasses {
    let _span = events::ReadHeap.begin();
    let graph = Graph::take(&[]);
    let realm_end = page().heap.realm_end.borrow();
    let first_of_page = realm_end.as_ref().and_then(|end| graph.place_of(end.address()));
    HiddenClasses { tiers: profiler::tiers(), ..classes::read(&graph, first_of_page.unwrap_or(0)) }
}
