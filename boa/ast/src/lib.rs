//! boa's syntax tree and scope analysis, with the edits of `boa/edits/series`.

// boa's own code is not ours to lint. Our modules switch the lints on again.
#![allow(unexpected_cfgs, unused, clippy::all)]

#[warn(unused, missing_docs, clippy::all, clippy::undocumented_unsafe_blocks)]
pub mod lab;

include!(concat!(env!("OUT_DIR"), "/lib.rs"));
