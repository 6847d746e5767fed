//! Everything that belongs to the page and lives outside boa's heap.

use std::cell::{Cell, OnceCell, Ref, RefCell, RefMut};
use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use boa_engine::Context;
use browserlab_document::Document;
use browserlab_protocol::Config;
use browserlab_protocol::message::{Finish, Navigation, Output};
use browserlab_trace::events;
use url::Url;

use crate::clock::Clock;
use crate::file::BlobUrls;
use crate::host::Host;
use crate::jobs::Jobs;
use crate::scheduler::Scheduler;
use crate::{
    canvas, console, cssom, dom, errors, heap, html, performance, profiler, rendering, watcher,
    webgl, webidl,
};

thread_local!(static PAGE: OnceCell<&'static Page> = const { OnceCell::new() });

/// A renderer runs one page for its whole life, so bindings reach it with [`page`].
///
/// No binding may call into script, or allocate a buffer, while it borrows one of these cells.
pub(crate) struct Page {
    pub(crate) host: Host,
    pub(crate) navigation: Navigation,
    pub(crate) clock: Clock,
    /// When to finish even if the page is still busy. It is set after `load`.
    pub(crate) stop_at: Cell<Option<Duration>>,
    pub(crate) shared_document: Rc<RefCell<Document>>,
    /// Set to end the event loop after the current task.
    pub(crate) finish: Cell<Option<Finish>>,
    pub(crate) scheduler: RefCell<Scheduler>,
    pub(crate) loading: html::Loading,
    pub(crate) available_images: html::AvailableImages,
    pub(crate) decoded_images: crate::images::Cache,
    pub(crate) workers: crate::workers::Workers,
    pub(crate) modules: Rc<html::Modules>,
    pub(crate) jobs: Rc<Jobs>,
    pub(crate) blob_urls: BlobUrls,
    pub(crate) prototypes: RefCell<webidl::Prototypes>,
    pub(crate) wrappers: RefCell<dom::Wrappers>,
    pub(crate) window_listeners: RefCell<dom::Listeners>,
    pub(crate) dom: dom::Globals,
    pub(crate) interaction: html::Interaction,
    pub(crate) mouse: crate::uievents::Mouse,
    pub(crate) errors: errors::Errors,
    pub(crate) console: RefCell<console::Console>,
    pub(crate) timeline: RefCell<performance::Timeline>,
    pub(crate) cssom: cssom::State,
    pub(crate) canvases: canvas::Canvases,
    pub(crate) rendering: rendering::Rendering,
    pub(crate) heap: heap::Heap,
    pub(crate) profiler: profiler::Profiler,
    pub(crate) contexts: webgl::Slots,
    pub(crate) remote: Cell<Option<webgl::Remote>>,
    pub(crate) sockets: crate::websocket::Sockets,
    pub(crate) watcher: watcher::Watcher,
    pub(crate) library: crate::library::Library,
    pub(crate) missing: crate::missing::Missing,
    warned: RefCell<HashSet<String>>,
}

/// The page of this renderer.
pub(crate) fn page() -> &'static Page {
    PAGE.with(|page| *page.get().expect("the page is installed before any script runs"))
}

impl Page {
    pub(crate) fn install(host: Host, navigation: Navigation) -> &'static Self {
        let page = Self {
            host,
            clock: Clock::start(navigation.config.clock),
            rendering: rendering::Rendering::new(navigation.viewport),
            heap: heap::Heap::new(&navigation.config),
            profiler: profiler::Profiler::new(&navigation.config),
            contexts: Default::default(),
            navigation,
            stop_at: Cell::default(),
            shared_document: Rc::default(),
            finish: Cell::default(),
            scheduler: RefCell::default(),
            loading: Default::default(),
            available_images: Default::default(),
            decoded_images: Default::default(),
            workers: Default::default(),
            modules: Rc::default(),
            jobs: Rc::default(),
            blob_urls: BlobUrls::default(),
            prototypes: RefCell::default(),
            wrappers: RefCell::default(),
            window_listeners: RefCell::default(),
            dom: Default::default(),
            interaction: Default::default(),
            mouse: Default::default(),
            errors: Default::default(),
            console: RefCell::default(),
            timeline: RefCell::default(),
            cssom: Default::default(),
            canvases: Default::default(),
            remote: Cell::default(),
            sockets: Default::default(),
            watcher: Default::default(),
            library: Default::default(),
            missing: Default::default(),
            warned: RefCell::default(),
        };
        PAGE.with(|slot| *slot.get_or_init(|| Box::leak(Box::new(page))))
    }

    pub(crate) fn config(&self) -> &Config {
        &self.navigation.config
    }

    /// The document's address, after any redirects.
    pub(crate) fn url(&self) -> &Url {
        self.loading.url.get().unwrap_or(&self.navigation.url)
    }

    pub(crate) fn document(&self) -> Ref<'_, Document> {
        self.shared_document.borrow()
    }

    pub(crate) fn document_mut(&self) -> RefMut<'_, Document> {
        self.shared_document.borrow_mut()
    }

    /// Says each thing once, and stops after many.
    pub(crate) fn warn(&self, message: String) {
        const MAX_WARNINGS: usize = 100;
        let mut warned = self.warned.borrow_mut();
        if warned.len() < MAX_WARNINGS && warned.insert(message.clone()) {
            let suffix =
                if warned.len() == MAX_WARNINGS { " (further warnings are not shown)" } else { "" };
            self.host.output(Output::Warning(message + suffix));
        }
    }

    /// Sends the last messages and waits for the browser process to end this one.
    pub(crate) fn exit(&self, finish: Finish, context: &mut Context) -> ! {
        if !matches!(finish, Finish::BadInput(_) | Finish::GpuLost) {
            self.console.borrow().trace_open_timers();
            events::PageEnded.mark();
            profiler::send();
            if self.navigation.screenshot
                && let Some(bitmap) = rendering::screenshot(context)
            {
                self.host.send_screenshot(&bitmap);
            }
            for stage in &self.navigation.dumps {
                self.host.output(Output::Dump(rendering::dump(*stage, context)));
            }
            if self.navigation.heap_snapshot {
                heap::send_snapshot(context);
            }
            cssom::warn_of_unsupported();
        }
        self.host.finish(finish)
    }
}
