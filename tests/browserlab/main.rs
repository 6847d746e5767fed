//! The whole program, as a user or a script meets it.

mod advice;
mod backends;
mod bench;
mod budgets;
mod cli;
mod clock;
mod compute;
mod contexts;
mod experiments;
mod frames;
mod heap;
mod images;
mod input;
mod lab;
mod layering;
mod layout;
mod limits;
mod live;
mod loading;
mod mutations;
mod network;
mod pages;
mod processes;
mod profiling;
mod readback;
#[path = "../remote/support.rs"]
mod remote;
mod script;
mod serve;
mod style;
mod support;
mod tracing;
mod webgl;
