//! The whole program, as a user or a script meets it.

mod backends;
mod bench;
mod budgets;
mod cli;
mod clock;
mod contexts;
mod experiments;
mod frames;
mod heap;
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
mod profiling;
mod readback;
mod style;
mod support;
mod tracing;
mod webgl;
