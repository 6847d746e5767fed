//! Textures, their parameters, and the units that they are bound to.

use std::collections::BTreeMap;

use boa_engine::{Finalize, Trace};
use browserlab_glsl::limits::COMBINED_TEXTURE_UNITS;
use browserlab_protocol::gpu::webgl::TextureKind;

use super::framebuffer::Attached;
use super::image::Image;
use super::sampler::Sampler;
use crate::webgl::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, named, require, unsigned,
};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::object::{Held, Kind};
use crate::webgl::value::Value;
use crate::webidl::{Interface, Nullable};

#[derive(Trace, Finalize)]
#[boa_gc(unsafe_empty_trace)]
pub(super) struct Texture {
    /// Set when it is first bound.
    pub(super) kind: Option<TextureKind>,
    /// It is read by these parameters, unless its unit has a sampler object.
    pub(super) sampler: Sampler,
    base_level: u32,
    max_level: u32,
    /// How many levels `texStorage` gave it for good.
    pub(super) immutable_levels: Option<u32>,
    /// By face and level.
    pub(super) images: BTreeMap<(u32, u32), Image>,
}

impl Default for Texture {
    fn default() -> Self {
        Self {
            kind: None,
            sampler: Sampler::default(),
            base_level: 0,
            max_level: 1000,
            immutable_levels: None,
            images: BTreeMap::new(),
        }
    }
}

impl Kind for Texture {
    const INTERFACE: &'static str = "WebGLTexture";

    fn unbind(gl: &mut Gl, texture: &Held<Self>) {
        for unit in &mut gl.bound.images.units.all {
            unit.textures.iter_mut().for_each(|slot| texture.leave(slot));
        }
        gl.detach(|attached| matches!(attached, Attached::Texture(held, _) if held == texture));
    }
}

impl Texture {
    /// The base level and the maximum level, as section 3.8.10.4 of OpenGL ES 3.0 clamps them.
    pub(super) fn level_limits(&self) -> (u32, u32) {
        let Some(levels) = self.immutable_levels else { return (self.base_level, self.max_level) };
        let base = self.base_level.min(levels - 1);
        (base, self.max_level.clamp(base, levels - 1))
    }
}

#[derive(Trace, Finalize, Default)]
pub(super) struct Unit {
    /// One of each kind.
    textures: [Option<Held<Texture>>; 4],
    pub(super) sampler: Option<Held<Sampler>>,
}

impl Unit {
    fn place(kind: TextureKind) -> usize {
        match kind {
            TextureKind::Plane => 0,
            TextureKind::Cube => 1,
            TextureKind::Volume => 2,
            TextureKind::Array => 3,
        }
    }

    pub(super) fn texture(&self, kind: TextureKind) -> &Option<Held<Texture>> {
        &self.textures[Self::place(kind)]
    }
}

#[derive(Trace, Finalize, Default)]
pub(super) struct Units {
    pub(super) active: u32,
    pub(super) all: [Unit; COMBINED_TEXTURE_UNITS as usize],
}

impl Units {
    pub(super) fn current(&self) -> &Unit {
        &self.all[self.active as usize]
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .gl("createTexture", Gl::create::<Texture>)
        .gl("deleteTexture", Gl::delete::<Texture>)
        .gl("isTexture", Gl::is::<Texture>)
        .gl("activeTexture", activate)
        .gl("bindTexture", bind)
        .gl("texParameteri", |gl: &mut Gl, target, name, value: i32| {
            set_parameter(gl, target, name, value.into())
        })
        .gl("texParameterf", |gl: &mut Gl, target, name, value: f32| {
            set_parameter(gl, target, name, value.into())
        })
        .gl("getTexParameter", parameter)
}

fn activate(gl: &mut Gl, unit: u32) -> Checked {
    let index = unit.checked_sub(gl::TEXTURE0).filter(|index| *index < COMBINED_TEXTURE_UNITS);
    gl.bound.images.units.active = index.ok_or(invalid_enum("there is no such texture unit"))?;
    Ok(())
}

pub(super) fn kind_of(gl: &Gl, target: u32) -> Checked<TextureKind> {
    let kind: TextureKind = named(target)?;
    require(gl.is_webgl2() || !kind.is_layered(), invalid_enum("that target needs WebGL 2"))?;
    Ok(kind)
}

fn bind(gl: &mut Gl, target: u32, texture: Nullable<Held<Texture>>) -> Checked {
    gl.check_usable(texture.0.as_ref())?;
    let kind = kind_of(gl, target)?;
    let is_faithful = texture
        .0
        .as_ref()
        .is_none_or(|texture| *texture.get_mut().kind.get_or_insert(kind) == kind);
    require(is_faithful, invalid_operation("the texture has been bound to another target"))?;
    let (texture, units) = (gl.bind(texture)?, &mut gl.bound.images.units);
    units.all[units.active as usize].textures[Unit::place(kind)] = texture;
    Ok(())
}

pub(super) fn bound(gl: &Gl, kind: TextureKind) -> Checked<Held<Texture>> {
    let texture = gl.bound.images.units.current().texture(kind).clone();
    texture.ok_or(invalid_operation("no texture is bound"))
}

fn set_parameter(gl: &mut Gl, target: u32, name: u32, value: f64) -> Checked {
    let texture = bound(gl, kind_of(gl, target)?)?;
    let mut texture = texture.get_mut();
    let level = || unsigned(value.round() as i32);
    match name {
        gl::TEXTURE_BASE_LEVEL if gl.is_webgl2() => texture.base_level = level()?,
        gl::TEXTURE_MAX_LEVEL if gl.is_webgl2() => texture.max_level = level()?,
        _ => texture.sampler.set(gl, name, value)?,
    }
    Ok(())
}

fn parameter(gl: &mut Gl, target: u32, name: u32) -> Checked<Value> {
    let texture = bound(gl, kind_of(gl, target)?)?;
    let texture = texture.get();
    Ok(match name {
        _ if !gl.is_webgl2() => texture.sampler.parameter(gl, name)?,
        gl::TEXTURE_BASE_LEVEL => texture.base_level.into(),
        gl::TEXTURE_MAX_LEVEL => texture.max_level.into(),
        gl::TEXTURE_IMMUTABLE_FORMAT => texture.immutable_levels.is_some().into(),
        gl::TEXTURE_IMMUTABLE_LEVELS => texture.immutable_levels.unwrap_or(0).into(),
        _ => texture.sampler.parameter(gl, name)?,
    })
}
