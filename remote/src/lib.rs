//! The render server: other browsers' WebGL calls come in, and pictures go out.
//!
//! It has no WebGL of its own. Each client gets a renderer and a GPU process, as a page does.
//!
//! Start reading at `client.rs`, which is one client's whole life. `web/` is the other end.

mod access;
mod client;
mod connections;
mod line;
mod metrics;
mod options;
mod pacing;
mod polling;
mod renderer;
mod rooms;
mod routes;
mod script;
mod server;
mod sockets;

pub use options::{Options, Quotas};
pub use server::{Error, Server};
