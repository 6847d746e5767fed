//! Textures, renderbuffers and framebuffers, and every way by which pixels get into or out of them.
//!
//! An *image* is a renderbuffer, or one level of one face of a texture. Start reading at
//! `texture.rs`, then `upload.rs` for the way in, and `surface.rs` for what a call draws into.

mod attachment_query;
mod blit;
mod clear;
mod copy;
mod formats;
mod framebuffer;
mod image;
mod overloads;
mod parameters;
mod pixel_store;
mod read;
mod renderbuffer;
mod sampled;
mod sampler;
mod storage;
mod surface;
mod texture;
mod upload;

use boa_engine::{Finalize, Trace};

pub(super) use self::framebuffer::draw_buffers;
use self::framebuffer::{Framebuffer, FramebufferBindings};
pub(super) use self::parameters::parameter;
use self::pixel_store::PixelStore;
use self::renderbuffer::Renderbuffer;
pub(super) use self::surface::DrawTarget;
use self::texture::{Texture, Units};
use super::Members;
use super::object::{Held, Kind};
use crate::webidl::Interface;

/// The kinds of object that both versions have.
pub(super) const INTERFACES: [&str; 3] =
    [Framebuffer::INTERFACE, Renderbuffer::INTERFACE, Texture::INTERFACE];

/// The part of a context's state that concerns images.
#[derive(Trace, Finalize, Default)]
pub(super) struct ImageBindings {
    units: Units,
    framebuffers: FramebufferBindings,
    renderbuffer: Option<Held<Renderbuffer>>,
    #[unsafe_ignore_trace]
    store: PixelStore,
}

pub(super) fn members(interface: Interface) -> Interface {
    let files: [Members; 10] = [
        texture::members,
        storage::members,
        pixel_store::members,
        upload::members,
        copy::members,
        renderbuffer::members,
        framebuffer::members,
        attachment_query::members,
        read::members,
        clear::members,
    ];
    files.iter().fold(interface, |all, members| members(all))
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    let files: [Members; 9] = [
        sampler::webgl2_members,
        storage::webgl2_members,
        upload::webgl2_members,
        copy::webgl2_members,
        renderbuffer::webgl2_members,
        framebuffer::webgl2_members,
        blit::webgl2_members,
        read::webgl2_members,
        clear::webgl2_members,
    ];
    files.iter().fold(interface, |all, members| members(all))
}
