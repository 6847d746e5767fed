//! How a child process is started and joins its parent.
//!
//! The browser process runs its own executable with a [`Role`]'s flag. Standard input is the
//! child's end of a socket, and the first message on it carries the ring that it traces into.

use std::env::var_os;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use browserlab_trace::{Timestamp, events};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::SharedMemory;
use crate::channel::{self, Receiver, Sender};

/// rayon reads it too, for the size of its own pool.
const CORES_VARIABLE: &str = "RAYON_NUM_THREADS";

/// How many cores there are to use. A renderer is told, since it cannot read a container's quota.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| {
        let told = std::env::var(CORES_VARIABLE).ok().and_then(|count| count.parse().ok());
        told.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
    });
    *CORES
}

/// The part that a child plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Runs one page.
    Renderer,
    /// Owns the GPU.
    Gpu,
}

impl Role {
    /// The argument that selects it, named as in Chrome so that `ps` tells the roles apart.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Renderer => "--type=renderer",
            Self::Gpu => "--type=gpu-process",
        }
    }

    /// Sets the variables that it is started with.
    pub fn set_environment(self, command: &mut Command) {
        const DISABLED_DRIVERS: &str = "VK_LOADER_DRIVERS_DISABLE";
        match self {
            // The user's other variables may hold secrets.
            Self::Renderer => {
                let kept = ["TZ", "TZDIR", "LD_LIBRARY_PATH"];
                command
                    .env_clear()
                    .envs(kept.iter().filter_map(|name| Some((name, var_os(name)?))));
                command.env(CORES_VARIABLE, cores().to_string());
            }
            // Vulkan's loader would otherwise map Mesa's drivers for chips that are not there, which takes 5 MB.
            Self::Gpu if !has_gpu_device() && var_os(DISABLED_DRIVERS).is_none() => {
                command.env(DISABLED_DRIVERS, "radeon*,intel*,nouveau*");
            }
            Self::Gpu => {}
        }
        command.env("RUST_BACKTRACE", "0");
    }

    /// The role of this process, if it is a child.
    pub fn of_this_process() -> Option<Self> {
        let argument = std::env::args_os().nth(1)?;
        [Self::Renderer, Self::Gpu].into_iter().find(|role| argument == role.flag())
    }
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Renderer => "renderer",
            Self::Gpu => "GPU process",
        })
    }
}

/// Whether Linux has a device file for a real GPU.
pub fn has_gpu_device() -> bool {
    ["/dev/dri", "/dev/dxg", "/dev/nvidiactl"].iter().any(|node| Path::new(node).exists())
}

/// Joins the parent and starts tracing. From then on a thread passes each message to `deliver`,
/// and ends the process as soon as the parent is gone, even if every other thread hangs.
pub fn join_parent<Out: Serialize, In: DeserializeOwned + 'static>(
    mut deliver: impl FnMut(In, Vec<OwnedFd>) + Send + 'static,
) -> io::Result<Sender<Out>> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (_, mut greeting) = channel::split::<(), Timestamp>(socket.try_clone()?)?;
    let (spawned, descriptors) = greeting.receive_with()?;
    let [ring] = channel::expect_descriptors(descriptors)?;
    browserlab_trace::start(Box::leak(Box::new(SharedMemory::open(ring)?)).words());
    match Role::of_this_process() {
        Some(Role::Gpu) => events::StartGpuProcess.record(spawned, Timestamp::now()),
        _ => events::StartRenderer.record(spawned, Timestamp::now()),
    }

    let (sender, mut receiver): (_, Receiver<In>) = channel::split(socket)?;
    std::thread::Builder::new().name("parent".into()).spawn(move || {
        while let Ok((message, descriptors)) = receiver.receive_with() {
            deliver(message, descriptors);
        }
        // Not `exit`: a graphics driver's exit handlers would wait for its busy threads.
        let _ =
            rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    })?;
    Ok(sender)
}

/// The parent's half of [`join_parent`]: hands over the trace ring and opens the channel. The
/// child's start-up is counted from this call.
pub fn greet_child<Out, In>(
    socket: UnixStream,
    ring: &SharedMemory,
) -> io::Result<(Sender<Out>, Receiver<In>)> {
    let (greeting, _) = channel::split::<Timestamp, ()>(socket.try_clone()?)?;
    greeting.send_with(&Timestamp::now(), &[ring.as_fd()])?;
    channel::split(socket)
}
