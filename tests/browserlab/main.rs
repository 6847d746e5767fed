//! The whole program, as a user or a script meets it.

mod advice;
mod analyze;
mod backends;
mod baselines;
mod bench;
#[path = "../both_engines/mod.rs"]
mod both_engines;
mod budgets;
mod cli;
mod clock;
mod components;
mod compositor_thread;
mod compute;
mod confinement;
mod contexts;
mod device_pixels;
mod experiments;
mod files;
#[path = "../folder/mod.rs"]
mod folder;
mod frame_rates;
mod frames;
mod heap;
mod iframes;
mod images;
#[path = "../../scenarios/src/chromium/incoming.rs"]
mod incoming;
mod inline_svg;
mod input;
mod lab;
mod layering;
mod layout;
mod limits;
mod live;
mod loading;
mod manual;
mod mutations;
mod network;
mod offscreen;
mod origins;
mod outputs;
mod pages;
mod processes;
mod profiling;
mod proxies;
mod readback;
mod released;
#[path = "../remote/support.rs"]
mod remote;
mod rounds;
mod script;
mod serve;
mod server;
mod streaming;
mod style;
mod summary;
mod support;
mod tracing;
mod versions;
mod webassembly;
mod webgl;
mod webgl2;
mod webgl_images;
mod workers;

const ENGINE: &str = "lab";
