use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use browserlab_protocol::Config;
use browserlab_protocol::child::Role;
use browserlab_protocol::message::{Adapter, FromGpu, NoAdapter, ToGpu};

use crate::child::Child;
use crate::run::Run;
use crate::{Page, Recording, Update};

/// How long a driver may take to say what it is.
const ADAPTER_TIMEOUT: Duration = Duration::from_secs(60);

/// What to do with a page, and when to stop.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The engine's policies.
    pub config: Config,
    /// A selector for an element to click after `load`.
    pub click: Option<String>,
    /// End at the first console line that starts with this.
    pub wait_for: Option<String>,
    /// Without `wait_for`, end this long after `load` even if the page is still busy.
    pub duration: Duration,
    /// Kill the page this long after it started.
    pub timeout: Duration,
    /// Output the DOM as text at the end.
    pub dump_dom: bool,
    /// Keep every trace event in the recording, and not only their totals.
    pub keep_trace: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            config: Config::default(),
            click: None,
            wait_for: None,
            duration: Duration::from_secs(5),
            timeout: Duration::from_secs(60),
            dump_dom: false,
            keep_trace: false,
        }
    }
}

/// Runs pages, each in processes of its own.
#[derive(Debug, Clone)]
pub struct Session {
    pub(crate) executable: PathBuf,
    interrupted: Arc<AtomicBool>,
}

impl Session {
    /// `executable` is the `browserlab` binary, which plays the children.
    pub fn new(executable: impl Into<PathBuf>) -> Self {
        Self { executable: executable.into(), interrupted: Arc::default() }
    }

    /// Setting this flag, from any thread or a signal handler, ends the running page.
    pub fn interrupt_flag(&self) -> Arc<AtomicBool> {
        self.interrupted.clone()
    }

    /// Whether that flag has been set.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Runs `page` to its end and shows `observe` each update on the way. Whatever happens to the
    /// page is in the recording: an error means that no renderer could be started.
    pub fn run(
        &self,
        page: &Page,
        options: &Options,
        mut observe: impl FnMut(&Update),
    ) -> io::Result<Recording> {
        Ok(Run::start(self, page, options, &mut observe)?.finish())
    }

    /// Starts a GPU process, only to ask what it would draw with.
    pub fn adapter(&self) -> Result<Adapter, NoAdapter> {
        let (answers, answer) = mpsc::sync_channel(2);
        let mut gpu =
            Child::<ToGpu>::spawn::<FromGpu, _>(&self.executable, Role::Gpu, answers, |answer| {
                answer
            })
            .map_err(|error| NoAdapter {
                cause: format!("the GPU process did not start: {error}"),
            })?;
        match answer.recv_timeout(ADAPTER_TIMEOUT) {
            Ok(Some(adapter)) => adapter,
            _ => Err(NoAdapter { cause: gpu.post_mortem().to_string() }),
        }
    }
}
