//! Messages between the browser process and its children.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::Config;

/// From the browser process to a renderer.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToRenderer {
    /// The first message: what to run.
    Navigate(Box<Navigation>),
    /// The answer to a [`FromRenderer::Fetch`]: the resource, or why there is none.
    Response(RequestId, Result<Resource, String>),
    /// The answer to [`FromRenderer::NeedGpu`]. An adapter comes with the two descriptors of a
    /// [`gpu::link`](crate::gpu::link).
    Gpu(Result<Adapter, NoAdapter>),
}

/// From a renderer to the browser process.
#[derive(Debug, Serialize, Deserialize)]
pub enum FromRenderer {
    /// Load this.
    Fetch(RequestId, Url),
    /// Start the GPU process.
    NeedGpu,
    /// Something for the user to read.
    Output(Output),

    /// The last message.
    Finished(Finish),
}

/// From the browser process to the GPU process.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToGpu {
    /// Serve the renderer at the other end of the link whose two descriptors come with this.
    Serve,
}

/// From the GPU process to the browser process, once: what it found to draw with.
pub type FromGpu = Result<Adapter, NoAdapter>;

/// A page and what to do with it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Navigation {
    /// Its address.
    pub url: Url,
    /// The engine's policies.
    pub config: Config,
    /// A selector for an element to click after `load`.
    pub click: Option<String>,
    /// Finish after the task that logs a line that starts with this.
    pub wait_for: Option<String>,
    /// Without `wait_for`, finish this long after `load` even if the page is still busy.
    pub duration: Duration,
    /// Send the DOM as text when finishing.
    pub dump_dom: bool,
}

/// Pairs a response with its request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u32);

/// A loaded file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Resource {
    /// Its content.
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
}

/// Text for the user.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Output {
    /// What the page wrote to `console`.
    Console(String),
    /// The engine's remark on something that the page survives, such as a missing image.
    Warning(String),
    /// An exception that nothing caught, with its file, line and stack.
    Uncaught(String),
    /// A stage of the pipeline as text.
    Dump(String),
}

/// Why a renderer finished.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finish {
    /// No task, timer, frame or load is pending.
    Idle,
    /// The awaited line was logged.
    SawLine,
    /// Its duration is over.
    StillBusy,
    /// The page or the click's selector is unusable, for this reason.
    BadInput(String),
    /// The GPU process stopped answering.
    GpuLost,
}

/// What the GPU process draws with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adapter {
    /// The name that its driver gives.
    pub name: String,
    /// Whether it is a driver that runs on the CPU, such as Mesa's llvmpipe.
    pub software: bool,
    /// `vulkan`, `gl` or `metal`.
    pub api: String,
    /// The longest side of a texture.
    pub max_texture_side: u32,
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = if self.software { "a software adapter" } else { "a hardware adapter" };
        write!(f, "{} on {}, {kind}", self.name, self.api)
    }
}

/// There is nothing to draw with. The message says what to install.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error(
    "no graphics adapter was found ({cause}). Install your GPU's Vulkan or OpenGL driver, or \
     Mesa's software ones: `apt install mesa-vulkan-drivers libegl1 libgl1-mesa-dri` on Debian \
     and Ubuntu, `dnf install mesa-vulkan-drivers mesa-libEGL mesa-dri-drivers` on Fedora"
)]
pub struct NoAdapter {
    /// What went wrong.
    pub cause: String,
}
