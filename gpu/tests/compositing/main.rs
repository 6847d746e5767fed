//! The compositor on both paths, with this crate as its GPU process.

mod damage;
mod effects;
mod layers;
mod limits;
mod pictures;
mod pixels;
mod random;
mod support;
mod thread;
