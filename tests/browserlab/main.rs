//! The whole program, as a user or a script meets it.

mod backends;
mod bench;
mod cli;
mod clock;
mod experiments;
mod frames;
mod images;
mod input;
mod lab;
mod layering;
mod layout;
mod live;
mod loading;
mod network;
mod pages;
mod processes;
mod readback;
mod style;
mod support;
mod tracing;
mod webgl;
