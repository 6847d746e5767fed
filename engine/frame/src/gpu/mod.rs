//! The renderer's links to the GPU process, and the textures and other objects that live there.
//!
//! Dropping such an object queues the command that deletes it, which takes the link's lock. So none
//! may be dropped by a thread that holds [`Gpu::client`].

mod fences;
mod images;
mod strips;
mod texture;
mod webgl;

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use browserlab_protocol::Config;
use browserlab_protocol::gpu::{Client, Command, LinkEnd, LinkEnds};
use browserlab_protocol::message::{Adapter, Finish, FromRenderer, ToRenderer};
use browserlab_trace::events;

use self::fences::Fences;
use self::strips::StripPolicy;
pub use self::strips::Strips;
pub use self::texture::Texture;
pub use self::webgl::Resource;
use crate::BrowserLink;
use crate::process::lock;

/// The GPU process, as the main thread sees it through its link, or the workers through theirs.
pub struct Gpu {
    client: Mutex<Client>,
    /// The compositor's link, until a compositor thread takes it.
    compositor_link: Mutex<Option<LinkEnd>>,
    browser: Arc<BrowserLink>,
    adapter: Adapter,
    strip_policy: StripPolicy,
    common: Arc<Common>,
    /// Whether work has been sent that is not known to be done.
    is_busy: AtomicBool,
    /// How many of WebGL's commands have been queued since they were last flushed.
    webgl_commands: AtomicUsize,
    /// Whether any of those draws.
    has_drawn: AtomicBool,
    fences: Fences,
}

/// What is the same through either link.
#[derive(Default)]
struct Common {
    last_id: AtomicU64,
    has_run_webgl: AtomicBool,
    /// Once the GPU process is gone, commands do nothing and reads give zeros.
    is_lost: AtomicBool,
}

pub(crate) struct Links {
    pub(crate) main: Arc<Gpu>,
    pub(crate) workers: Arc<Gpu>,
}

impl Gpu {
    /// Has the browser process start it, and waits for that. `None`, with a warning, if it cannot.
    pub(crate) fn start(browser: &Arc<BrowserLink>, config: &Config) -> Option<Links> {
        let _span = events::StartGpu.begin();
        let (ToRenderer::Gpu(adapter), descriptors) = browser.ask(FromRenderer::NeedGpu)? else {
            return None;
        };
        let warn = |reason: String| browser.warn(format!("drawing stays in software: {reason}"));
        let adapter = adapter.map_err(|advice| warn(advice.to_string())).ok()?;
        let common = Arc::<Common>::default();
        let through = |client: Client, compositor_link| {
            io::Result::Ok(Arc::new(Self {
                fences: Fences::new(client.watch_fences()?),
                client: Mutex::new(client),
                compositor_link: Mutex::new(compositor_link),
                browser: browser.clone(),
                adapter: adapter.clone(),
                strip_policy: StripPolicy::of(config),
                common: common.clone(),
                is_busy: AtomicBool::new(false),
                webgl_commands: AtomicUsize::new(0),
                has_drawn: AtomicBool::new(false),
            }))
        };
        let open = |ends: LinkEnds| {
            Ok(Links {
                main: through(Client::open(ends.main)?, Some(ends.compositor))?,
                workers: through(Client::open_for_workers(ends.workers)?, None)?,
            })
        };
        let opened = LinkEnds::from_descriptors(descriptors).and_then(open);
        opened.map_err(|error| warn(error.to_string())).ok()
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.adapter.name
    }

    /// Whether the adapter runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.software
    }

    /// The most pixels that a texture can have across or down.
    pub fn max_texture_side(&self) -> u32 {
        self.adapter.max_texture_side
    }

    /// A number that nothing else in the GPU process has.
    pub fn new_id(&self) -> u64 {
        self.common.last_id.fetch_add(1, Relaxed) + 1
    }

    /// The command buffer, which no other thread can use meanwhile.
    pub fn client(&self) -> MutexGuard<'_, Client> {
        lock(&self.client)
    }

    /// The link for a compositor thread. There is one, so only the first caller gets it.
    pub(crate) fn take_compositor_link(&self) -> Option<LinkEnd> {
        lock(&self.compositor_link).take()
    }

    /// Adds `command` to those that go with whatever is sent next.
    pub fn queue(&self, command: &Command) {
        self.or_lose(self.client().queue(command));
    }

    /// Sends the queued commands, and does not wait for them.
    pub fn flush(&self) {
        self.or_lose(self.client().flush());
    }

    /// Notes that work is being sent, for [`finish`](Self::finish) to wait for.
    pub fn note_work(&self) {
        self.is_busy.store(true, Relaxed);
    }

    /// Waits until the work that was sent is done.
    pub fn finish(&self) {
        if self.is_busy.swap(false, Relaxed) {
            self.or_lose(self.client().finish());
        }
    }

    /// Whether the GPU process is gone.
    pub fn is_lost(&self) -> bool {
        self.common.is_lost.load(Relaxed)
    }

    /// Takes a failure of the link for the loss of the GPU process.
    pub fn or_lose<T>(&self, result: io::Result<T>) -> Option<T> {
        result.inspect_err(|_| self.lose()).ok()
    }

    /// WebGL has a way to tell the page, which then goes on in software. Any other page would
    /// only go on with wrong pixels, so it ends. Either way the browser process says why.
    pub fn lose(&self) {
        if self.common.is_lost.swap(true, Relaxed) {
            return;
        }
        self.browser.send(FromRenderer::GpuLost);
        if !self.common.has_run_webgl.load(Relaxed) {
            self.browser.finish(Finish::GpuLost);
        }
        self.browser.warn("the GPU process is gone, so every WebGL context is lost".into());
    }
}
