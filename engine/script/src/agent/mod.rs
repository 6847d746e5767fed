//! A thread that runs script, with all that its realms share:
//! <https://html.spec.whatwg.org/#agents-and-agent-clusters>

pub(crate) mod clock;
mod cluster;
mod download;
pub(crate) mod event_loop;
mod hooks;
mod image_jobs;
mod jobs;
mod pending;
mod requests;
mod turns;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use boa_engine::{Context, JsResult};
use browserlab_frame::{Frame, Inbox, Mail, Process};
use browserlab_protocol::message::Finish;
use browserlab_trace::events;

use self::clock::Clock;
pub(crate) use self::cluster::{Address, AgentId, Cluster, Membership, RealmId};
pub(crate) use self::download::Download;
pub(crate) use self::pending::Pending;
pub(crate) use self::requests::{Fetch, Owner, Response};
use crate::heap::{self, Heap};
use crate::html::custom_elements::Reactions;
use crate::profiler::{self, Profiler};
use crate::realm::Realm;
use crate::watcher::Watcher;
use crate::{html, memory, wasm, webgl, workers};

/// Its objects live in its thread's heap, and never meet another agent's.
pub(crate) struct Agent {
    pub(crate) process: Arc<Process>,
    pub(crate) cluster: Arc<Cluster>,
    pub(crate) id: AgentId,
    /// `None` for the page's main thread.
    pub(crate) worker: Option<workers::Scope>,
    pub(crate) inbox: Inbox,
    pub(crate) clock: Clock,
    /// Set to end the event loop after the current task.
    pub(crate) finish: Cell<Option<Finish>>,
    /// When to finish even if the page is still busy. It is set after `load`.
    pub(crate) stop_at: Cell<Option<Duration>>,
    /// It tells one task from the next.
    pub(crate) tasks_begun: Cell<u64>,
    pub(crate) heap: Rc<Heap>,
    pub(crate) memory: memory::Pacer,
    pub(crate) profiler: Rc<Profiler>,
    pub(crate) storages: html::storage::Storages,
    pub(crate) watcher: Watcher,
    pub(crate) wasm_functions: wasm::ExportedFunctions,
    pub(crate) webgl_slots: webgl::Slots,
    pub(crate) reactions: Reactions,
    /// The first is the main one, which gets the user's input and the lab's questions.
    realms: RefCell<Vec<Rc<Realm>>>,
    /// Those that have ended, and that script may still hold objects of.
    pub(crate) ended_realms: RefCell<Vec<Rc<Realm>>>,
    /// How often the engine has entered script that has not returned yet.
    script_depth: Cell<u32>,
    jobs: Rc<jobs::Jobs>,
    requests: requests::Requests,
    image_jobs: image_jobs::ImageJobs,
    is_terminated: Arc<AtomicBool>,
    /// What has arrived while it was another agent's turn.
    postponed_mail: RefCell<VecDeque<Mail>>,
}

impl Agent {
    /// Makes this thread an agent, with one realm in `frame`. Returns boa's context, for
    /// [`event_loop::run`].
    ///
    /// `request` asks for the realm's document or script, so that this is on its way while the realm
    /// is made. It returns what is to be done then.
    pub(crate) fn start<Load: FnOnce(&mut Context)>(
        membership: Membership,
        frame: Frame,
        worker: Option<workers::Scope>,
        request: impl FnOnce(&Self, &Frame) -> Load,
    ) -> JsResult<Context> {
        membership.wait_for_first_turn();
        memory::configure(frame.process.config());
        let agent = Rc::new(Self::new(frame.process.clone(), membership, worker));
        let load = request(&agent, &frame);

        let _span = events::CreateRealm.begin();
        if agent.clock.is_virtual() {
            // Every run gets the same random numbers, and each agent its own.
            fastrand::seed(agent.id.0.into());
        }
        heap::trace_collections_of_boa(&agent);
        let mut context = hooks::create_context(&agent)?;
        Realm::create(&agent, frame, &mut context)?;
        profiler::start(&agent, &mut context)?;
        heap::start(&agent);

        load(&mut context);
        Ok(context)
    }

    /// Frees all that a worker's agent holds. The main agent ends with its process.
    pub(crate) fn end(context: Context) {
        let agent = Self::of(&context);
        agent.worker.iter().for_each(workers::Scope::disconnect);
        agent.realms().iter().for_each(|realm| realm.end());
        agent.ended_realms.take().iter().for_each(|realm| realm.release());
        heap::stop_tracing_collections_of_boa();
        memory::meter::stop_buffer_events();
        drop((context, agent));
        boa_gc::force_collect();
    }

    fn new(process: Arc<Process>, membership: Membership, worker: Option<workers::Scope>) -> Self {
        let (config, Membership { cluster, id, inbox, is_terminated }) =
            (process.config(), membership);
        Self {
            clock: Clock::start(cluster.virtual_time.clone()),
            cluster,
            id,
            worker,
            inbox,
            is_terminated,
            postponed_mail: RefCell::default(),
            finish: Cell::default(),
            stop_at: Cell::default(),
            tasks_begun: Cell::default(),
            heap: Rc::new(Heap::new(config)),
            memory: memory::Pacer::default(),
            profiler: Rc::new(Profiler::new(config)),
            storages: Default::default(),
            watcher: Watcher::default(),
            wasm_functions: Default::default(),
            webgl_slots: webgl::Slots::default(),
            reactions: Default::default(),
            realms: RefCell::default(),
            ended_realms: RefCell::default(),
            script_depth: Cell::default(),
            jobs: Rc::default(),
            requests: Default::default(),
            image_jobs: Default::default(),
            process,
        }
    }

    /// The agent that `context` belongs to.
    pub(crate) fn of(context: &Context) -> Rc<Self> {
        Realm::of(context).agent.clone()
    }

    pub(crate) fn add_realm(&self, realm: Rc<Realm>) {
        self.realms.borrow_mut().push(realm);
    }

    /// Takes a realm that has ended out of the event loop.
    pub(crate) fn retire(&self, realm: &Realm) {
        let mut realms = self.realms.borrow_mut();
        self.ended_realms
            .borrow_mut()
            .extend(realms.extract_if(.., |own| std::ptr::eq(&**own, realm)));
    }

    /// That of the page itself.
    pub(crate) fn main_realm(&self) -> Rc<Realm> {
        self.realms.borrow()[0].clone()
    }

    /// A copy of the list, since whatever is done with one may add another.
    pub(crate) fn realms(&self) -> Vec<Rc<Realm>> {
        self.realms.borrow().clone()
    }

    /// That realm, unless it has ended.
    pub(crate) fn realm_with_id(&self, id: RealmId) -> Option<Rc<Realm>> {
        self.realms.borrow().iter().find(|realm| realm.id == id).cloned()
    }

    /// How many nodes the documents of its realms have.
    pub(crate) fn node_count(&self) -> usize {
        self.realms.borrow().iter().map(|realm| realm.document().node_count()).sum()
    }

    fn has_tasks(&self) -> bool {
        self.realms.borrow().iter().any(|realm| realm.scheduler.borrow().has_tasks())
    }

    /// Whether the current task is its last.
    pub(crate) fn is_closing(&self) -> bool {
        let finish = self.finish.take();
        let is_closing = finish.is_some();
        self.finish.set(finish);
        is_closing
    }

    /// Whether script is on the stack.
    pub(crate) fn is_in_script(&self) -> bool {
        self.script_depth.get() > 0
    }
}
