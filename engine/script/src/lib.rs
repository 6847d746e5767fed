//! The renderer's script: its event loop, and the Web APIs that a page sees.
//!
//! In: a navigation and resources from the browser process. Out: console lines, trace events, and
//! changes to the frames of `browserlab_frame`, which draws them.
//!
//! | Part | Holds | One for each |
//! |---|---|---|
//! | `Process` | The links to the browser and GPU processes, the settings, the image threads | renderer |
//! | `Agent` | The event loop, the clock, the heap, the profiler | thread that runs script |
//! | `Realm` | Prototypes, wrappers, modules, timers | window or worker |
//! | `Frame` | The document, styles, fonts, images, canvases, the view | document |
//!
//! A binding gets its realm from boa's context or from a node, and the rest from its realm. There is
//! one folder for each specification and one file for each interface.
//!
//! Start reading at `agent/event_loop.rs`, or for `getImageData` at `canvas/get_image_data.rs`.

mod agent;
mod animations;
mod canvas;
mod chrome;
mod compression;
mod confinement;
mod console;
mod crypto;
mod cssom;
mod dom;
mod encoding;
mod ending;
mod errors;
mod fetch;
mod file;
mod heap;
mod html;
mod library;
mod memory;
mod messaging;
mod missing;
mod native_kernels;
mod performance;
mod profiler;
mod realm;
mod renderer;
mod rendering;
mod scheduler;
mod streams;
mod svg;
#[cfg(test)]
mod tests;
mod uievents;
mod uint8_array;
mod urls;
mod wasm;
mod watcher;
mod webgl;
mod webgpu;
mod webidl;
mod websocket;
mod workers;
mod xhr;

pub use renderer::main;
