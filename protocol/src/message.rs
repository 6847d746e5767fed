//! Messages between the browser process and its children.

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use browserlab_raster::{Bitmap, PixelSize, Viewport};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Config;
use crate::flow::Flow;
use crate::input::Input;
use crate::inspect::{Answer, Ask};
pub use crate::resource::{
    Credentials, Destination, JAVASCRIPT_TYPES, Mode, Piece, Request, Requester, Resource,
};
use crate::socket::{SocketCommand, SocketEvent};

/// What a page requests to wait for its turn at being timed. No file can have this address, since
/// `/browserlab.js` is the helper that asks for it.
pub const TURN_PATH: &str = "/browserlab.js/turn";

/// From the browser process to a renderer.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToRenderer {
    /// The first message: what to run.
    Navigate(Box<Navigation>),
    /// The answer to a [`FromRenderer::Request`]: the resource, or why there is none.
    Response(RequestId, Result<Resource, String>),
    /// Part of the answer to a streamed request, in place of a [`ToRenderer::Response`].
    Piece(RequestId, Piece),
    /// The answer to [`FromRenderer::NeedGpu`]. An adapter comes with the descriptors of the
    /// [`gpu::links`](crate::gpu::links).
    Gpu(Result<Adapter, NoAdapter>),
    /// The answer to a [`FromRenderer::Query`].
    Reply(Reply),
    /// The user did this.
    Input(Input),
    /// Finish after the tasks that are already waiting.
    Close,
    /// The lab wants this.
    Ask(Ask),
    /// Send a [`FromRenderer::Pong`] when the running task is over.
    Ping,
    /// The GPU process has died.
    GpuLost,
    /// This happened to a WebSocket.
    Socket(RequestId, SocketEvent),
}

/// From a renderer to the browser process.
#[derive(Debug, Serialize, Deserialize)]
pub enum FromRenderer {
    /// Make this request.
    Request(RequestId, Box<Request>),
    /// Stop this request. Nobody waits for the rest of its answer.
    Cancel(RequestId),
    /// The renderer stands still until it has the [`ToRenderer::Reply`].
    Query(Query),
    /// Script has set `document.cookie` to this.
    SetCookie(String, Requester),
    /// Start the GPU process.
    NeedGpu,
    /// Something for the user to read.
    Output(Output),
    /// The last frame, if the navigation asked for it.
    Screenshot(Screenshot),
    /// The last message.
    Finished(Finish),
    /// What a [`ToRenderer::Ask`] brings.
    Answer(Answer),
    /// The answer to a [`ToRenderer::Ping`].
    Pong,
    /// The link to the GPU process has failed.
    GpuLost,
    /// Do this with a WebSocket.
    Socket(RequestId, SocketCommand),
}

/// What a renderer needs in the middle of a task, and may not get for itself.
#[derive(Debug, Serialize, Deserialize)]
pub enum Query {
    /// What `document.cookie` gives.
    Cookies(Requester),
    /// A font of the machine's.
    Font(FontQuery),
}

/// A character that a page's own fonts lack.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct FontQuery {
    pub character: char,
    /// Its writing system, such as `Hani`.
    pub script: [u8; 4],
    pub weight: u16,
    pub italic: bool,
}

/// The answer to a [`Query`].
#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// As a `Cookie` header has them.
    Cookies(String),
    /// It comes with the descriptor of its file, open for reading.
    Font {
        /// The same for each font from that file.
        file: u64,
        /// Which of the file's fonts it is.
        index: u32,
    },
    /// No font has the character.
    NoFont,
}

/// Things that a confined renderer cannot reach. It tries each, and logs what came of that.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trial {
    /// To open for reading.
    pub file: PathBuf,
    /// To connect to.
    pub socket: SocketAddr,
    /// To start, with `--version`.
    pub program: PathBuf,
}

/// From the browser process to the GPU process.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToGpu {
    /// Serve the renderer at the other end of the links whose descriptors come with this.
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
    /// The steps to do after `load`.
    pub flow: Flow,
    /// Finish after the task that logs a line that starts with any of these.
    pub wait_for: Vec<String>,
    /// Without `wait_for`, finish this long after `load` even if the page is still busy.
    pub duration: Duration,
    /// Send these stages as text when finishing, in this order.
    pub dumps: Vec<Dump>,
    /// The size of the window that the page is laid out in.
    pub viewport: Viewport,
    /// Draw a fresh frame when finishing, and send it.
    pub screenshot: bool,
    /// Send a heap snapshot when finishing.
    pub heap_snapshot: bool,
    /// Trace the lines of script that advice needs. Finding one takes microseconds.
    pub names_lines: bool,
    /// Wait for input when idle, and ignore `duration`.
    pub interactive: bool,
    /// Try these before loading the page.
    pub trial: Option<Trial>,
}

/// Pairs a response with its request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u32);

/// A stage of the pipeline that can be shown as text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dump {
    /// The nodes of the document.
    Dom,
    /// The boxes, with their places and sizes.
    RenderTree,
    /// What is drawn, back to front.
    DisplayList,
    /// The layers, and why each is one.
    Layers,
    /// No stage of the pipeline: script's hidden classes and inline caches.
    HiddenClasses,
}

impl Dump {
    /// Every stage, in the order of the pipeline.
    pub const ALL: [Self; 4] = [Self::Dom, Self::RenderTree, Self::DisplayList, Self::Layers];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dom => "dom",
            Self::RenderTree => "render-tree",
            Self::DisplayList => "display-list",
            Self::Layers => "layers",
            Self::HiddenClasses => "hidden-classes",
        }
    }
}

impl fmt::Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A [`Bitmap`] on its way to another process.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Screenshot {
    size: PixelSize,
    #[serde(with = "serde_bytes")]
    pixels: Vec<u8>,
}

impl Screenshot {
    /// A copy of `bitmap`.
    pub fn of(bitmap: &Bitmap) -> Self {
        Self { size: bitmap.size(), pixels: bitmap.bytes().to_vec() }
    }

    /// Its size and its premultiplied pixels, unless their number belies that size.
    pub fn pixels(&self) -> Option<(PixelSize, &[u8])> {
        (self.pixels.len() == self.size.bytes()).then_some((self.size, &self.pixels))
    }

    /// The same as a bitmap.
    pub fn into_bitmap(self) -> Option<Bitmap> {
        self.pixels().map(|(size, pixels)| {
            let mut bitmap = Bitmap::new(size);
            bitmap.bytes_mut().copy_from_slice(pixels);
            bitmap
        })
    }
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
    /// It was told to close.
    Closed,
    /// The page or the click's selector is unusable, for this reason.
    BadInput(String),
    /// A step of the flow cannot be done, for this reason.
    StepFailed(String),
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
    #[serde(default)]
    pub api: String,
    /// The longest side of a texture.
    #[serde(default)]
    pub max_texture_side: u32,
    /// What it can do for WebGL.
    #[serde(default)]
    pub webgl: crate::gpu::webgl::Capabilities,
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
