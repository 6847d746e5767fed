//! What the three processes say to each other, and what carries it.
//!
//! - [`Config`]: every engine policy.
//! - [`message`]: between the browser process and its children, over a [`channel`].
//! - [`inspect`]: what the lab asks of an open page, and [`heap`]: what it sees of the heap.
//! - [`gpu`]: the renderer's commands to the GPU process, through [`SharedMemory`].
//! - [`remote`]: what a client sends the render server, and what that asks of its renderer.
//!
//! Start reading at `message.rs`.

#[cfg(not(unix))]
compile_error!("browserlab needs Unix sockets and shared memory. On Windows, build it in WSL.");

pub mod channel;
pub mod child;
mod config;
mod factor;
pub mod flow;
pub mod gpu;
pub mod heap;
pub mod input;
pub mod inspect;
pub mod message;
pub mod remote;
mod resource;
mod setting;
mod shared_memory;
pub mod socket;
mod suggest;

pub use config::{
    Buffers, ClockKind, Config, Convert, Eviction, NetworkProfile, Preset, ProfileMode, RenderPath,
    TileRaster,
};
pub use factor::Factor;
pub use setting::{Setting, SettingError};
pub use shared_memory::{SharedMemory, map_font};
pub use suggest::UnknownName;

/// What servers and script are told. Libraries take a browser that names no desktop system for a phone.
pub const USER_AGENT: &str =
    concat!("Mozilla/5.0 (X11; Linux x86_64) browserlab/", env!("CARGO_PKG_VERSION"));
