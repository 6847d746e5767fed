//! The global object of a window or a worker, and what the Web APIs keep for it:
//! <https://html.spec.whatwg.org/#realms-settings-objects-global-objects>

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use boa_engine::object::FunctionObjectBuilder;
use boa_engine::{Context, Finalize, JsData, JsResult, NativeFunction, Trace, js_string};
use browserlab_document::Document;
use browserlab_frame::{BrowserLink, Frame, tick_at, time_of};
use browserlab_protocol::Config;
use browserlab_protocol::message::{Navigation, Request, Requester};

use crate::agent::{Agent, Download, Fetch, Owner, RealmId};
use crate::performance::ResourceTiming;
use crate::scheduler::Scheduler;
use crate::{
    animations, canvas, chrome, console, crypto, cssom, dom, encoding, errors, fetch, file, heap,
    html, library, messaging, missing, native_kernels, performance, rendering, uievents, urls,
    webgl, webidl, websocket, workers, xhr,
};

/// No binding may call into script, or make room in memory, while it borrows one of these cells.
pub(crate) struct Realm {
    pub(crate) agent: Rc<Agent>,
    pub(crate) id: RealmId,
    pub(crate) frame: Rc<Frame>,
    /// boa's half of it: the global object and the language's own classes. Once it has ended, a
    /// collection takes that away if script no longer holds any of its objects.
    pub(crate) in_boa: RefCell<Option<boa_engine::realm::Realm>>,
    pub(crate) is_ended: Cell<bool>,
    /// Where `performance.now()` counts from, on its agent's clock.
    pub(crate) time_origin: Duration,
    pub(crate) frames: html::frames::Frames,
    pub(crate) scheduler: RefCell<Scheduler>,

    // What stands for the engine's objects in script.
    pub(crate) prototypes: RefCell<webidl::Prototypes>,
    pub(crate) wrappers: RefCell<dom::Wrappers>,
    pub(crate) library: library::Library,
    pub(crate) missing: missing::Missing,

    // Loading.
    pub(crate) loading: html::Loading,
    pub(crate) modules: html::Modules,
    pub(crate) available_images: html::AvailableImages,
    pub(crate) pending_decodes: html::PendingDecodes,
    pub(crate) sockets: websocket::Sockets,
    pub(crate) receivers: messaging::Receivers,

    // What the other specifications keep on a window.
    pub(crate) dom: dom::Globals,
    pub(crate) animations: animations::FrameSteps,
    pub(crate) cssom: cssom::State,
    pub(crate) rendering: rendering::State,
    pub(crate) canvas: canvas::Caches,
    pub(crate) interaction: html::Interaction,
    pub(crate) history: html::SessionHistory,
    pub(crate) idle_callbacks: html::IdleCallbacks,
    pub(crate) mouse: uievents::Mouse,
    pub(crate) errors: errors::Errors,
    pub(crate) console: RefCell<console::Console>,
    pub(crate) timeline: RefCell<performance::Timeline>,
    pub(crate) remote: Cell<Option<webgl::Remote>>,
}

/// Goes in boa's realm, which is how a binding finds ours.
#[derive(Trace, Finalize, JsData)]
struct HostDefined(#[unsafe_ignore_trace] Rc<Realm>);

impl Realm {
    /// Makes the realm that `context` is in the window of `frame`.
    pub(crate) fn create(
        agent: &Rc<Agent>,
        frame: Frame,
        context: &mut Context,
    ) -> JsResult<Rc<Self>> {
        frame.join_event_loop(&agent.clock.frames, &agent.inbox);
        // An iframe counts from the last tick, so that no frame's time is before its start.
        let is_first = agent.realms().is_empty();
        let time_origin =
            if is_first { Duration::ZERO } else { time_of(tick_at(agent.clock.now())) };
        let realm = Rc::new(Self {
            agent: agent.clone(),
            id: RealmId::new(),
            frame: Rc::new(frame),
            in_boa: Some(context.realm().clone()).into(),
            is_ended: Cell::new(false),
            time_origin,
            frames: Default::default(),
            scheduler: Default::default(),
            prototypes: Default::default(),
            wrappers: Default::default(),
            library: Default::default(),
            missing: Default::default(),
            loading: Default::default(),
            modules: Default::default(),
            available_images: Default::default(),
            pending_decodes: Default::default(),
            sockets: Default::default(),
            receivers: Default::default(),
            dom: Default::default(),
            animations: Default::default(),
            cssom: Default::default(),
            rendering: Default::default(),
            canvas: Default::default(),
            interaction: Default::default(),
            history: Default::default(),
            idle_callbacks: Default::default(),
            mouse: Default::default(),
            errors: Default::default(),
            console: Default::default(),
            timeline: Default::default(),
            remote: Default::default(),
        });
        context.realm().host_defined_mut().insert(HostDefined(realm.clone()));
        agent.add_realm(realm.clone());
        if agent.clock.is_virtual() {
            seed_math_random(context)?;
        }
        install_web_apis(context)?;
        Ok(realm)
    }

    /// The *current realm*: that of the running function, or else of the running task.
    #[inline]
    pub(crate) fn of(context: &Context) -> Rc<Self> {
        Self::of_boa(context.realm())
    }

    #[inline]
    pub(crate) fn of_boa(in_boa: &boa_engine::realm::Realm) -> Rc<Self> {
        let host_defined = in_boa.host_defined();
        host_defined.get::<HostDefined>().expect("each of boa's realms is a window's").0.clone()
    }

    #[inline]
    pub(crate) fn is_current(&self, context: &Context) -> bool {
        self.in_boa.borrow().as_ref() == Some(context.realm())
    }

    /// Makes this the current realm, until the running binding returns. boa then goes back.
    pub(crate) fn make_current(&self, context: &mut Context) {
        if let Some(in_boa) = self.in_boa.borrow().clone() {
            context.enter_realm(in_boa);
        }
    }

    /// Runs `steps` with this as the current realm.
    pub(crate) fn enter<T>(
        &self,
        context: &mut Context,
        steps: impl FnOnce(&mut Context) -> T,
    ) -> T {
        let outer = context.realm().clone();
        self.make_current(context);
        let result = steps(context);
        context.enter_realm(outer);
        result
    }

    /// <https://html.spec.whatwg.org/#queue-a-global-task>
    pub(crate) fn queue_task(&self, task: impl FnOnce(&mut Context) + 'static) {
        if !self.is_ended() {
            self.scheduler.borrow_mut().queue(task);
        }
    }

    /// Requests a resource. A `blob:` URL is answered within the renderer.
    pub(crate) fn fetch(&self, request: Request) -> Fetch {
        self.fetch_for(performance::initiator_of(request.destination), request)
    }

    /// The same, with the `initiatorType` that its timing is to have.
    pub(crate) fn fetch_for(&self, initiator: &'static str, request: Request) -> Fetch {
        self.answer_locally(&request).unwrap_or_else(|| {
            let owner = self.as_owner_of(&request, initiator);
            self.agent.request(self.sign(request), Some(owner))
        })
    }

    /// The same for a resource that is used as it arrives.
    pub(crate) fn download(&self, initiator: &'static str, request: Request) -> Download {
        self.answer_locally(&request).map(Download::whole).unwrap_or_else(|| {
            let owner = self.as_owner_of(&request, initiator);
            self.agent.download(self.sign(request), Some(owner))
        })
    }

    /// `None` if the browser process has to be asked.
    fn answer_locally(&self, request: &Request) -> Option<Fetch> {
        Some(match request.url.scheme() {
            "blob" if request.method == "GET" => Fetch::ready(self.load_blob(&request.url)),
            "blob" => Fetch::failed("a blob can only be read with GET".into()),
            _ if self.is_ended() => Fetch::failed("its document is no longer shown".into()),
            _ => self.loading.preloads.take(request)?,
        })
    }

    fn as_owner_of(&self, request: &Request, initiator: &'static str) -> Owner {
        Owner { realm: self.id, timing: ResourceTiming::begin(self, request, initiator) }
    }

    /// Tells the browser process which frame is asking.
    fn sign(&self, request: Request) -> Request {
        let requester = Requester { frames: self.requester().frames, ..request.requester };
        Request { requester, ..request }
    }

    #[inline]
    pub(crate) fn document(&self) -> Ref<'_, Document> {
        self.frame.document()
    }

    #[inline]
    pub(crate) fn document_mut(&self) -> RefMut<'_, Document> {
        self.frame.document_mut()
    }

    pub(crate) fn is_worker(&self) -> bool {
        self.agent.worker.is_some()
    }

    pub(crate) fn config(&self) -> &Config {
        self.agent.process.config()
    }

    pub(crate) fn navigation(&self) -> &Navigation {
        &self.agent.process.navigation
    }

    pub(crate) fn browser(&self) -> &BrowserLink {
        &self.agent.process.browser
    }

    /// Warns the user, unless that has been done with the same words.
    pub(crate) fn warn(&self, message: String) {
        self.browser().warn(message);
    }
}

/// An interface comes after those that it inherits from or extends.
fn install_web_apis(context: &mut Context) -> JsResult<()> {
    webidl::install(context)?;
    dom::install_events(context)?;
    html::install_for_every_global(context)?;
    if Realm::of(context).is_worker() {
        workers::install_scope(context)?;
        rendering::install_for_workers(context)?;
    } else {
        dom::install(context)?;
        html::install(context)?;
        cssom::install(context)?;
        crate::svg::install(context);
        animations::install(context);
        rendering::install(context)?;
        crate::uievents::install(context);
        chrome::install(context)?;
    }
    canvas::install(context)?;
    webgl::install(context)?;
    encoding::install(context)?;
    urls::install(context)?;
    file::install(context)?;
    fetch::install(context)?;
    xhr::install(context)?;
    console::install(context)?;
    performance::install(context)?;
    crypto::install(context);
    crate::uint8_array::install(context);
    messaging::install(context)?;
    workers::install(context)?;
    native_kernels::install(context)?;
    heap::install(context);
    library::install(context)?;
    missing::install(context)
}

/// Under a virtual clock every run gets the same numbers. The generator is the agent's own.
fn seed_math_random(context: &mut Context) -> JsResult<()> {
    let random = NativeFunction::from_fn_ptr(|_, _, _| Ok(fastrand::f64().into()));
    let random =
        FunctionObjectBuilder::new(context.realm(), random).name(js_string!("random")).build();
    context.intrinsics().objects().math().set(js_string!("random"), random, true, context).map(drop)
}
