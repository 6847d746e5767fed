//! How a texture is read. Each texture has these parameters, and so does a `WebGLSampler`.

use boa_engine::{Finalize, Trace};
use browserlab_protocol::gpu::webgl::{Compare, Filter, Sampling};

use crate::webgl::binding::{
    Checked, Error, GlMethods, invalid_enum, invalid_value, named, require,
};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::extensions::FILTER_ANISOTROPIC;
use crate::webgl::object::{Held, Kind};
use crate::webgl::value::Value;
use crate::webidl::{Interface, Nullable};

pub(super) const MAX_ANISOTROPY: f32 = 16.0;

#[derive(Trace, Finalize)]
#[boa_gc(unsafe_empty_trace)]
pub(super) struct Sampler {
    pub(super) sampling: Sampling,
    /// It is kept while nothing is compared.
    compare: Compare,
    /// As the page gave it.
    anisotropy: f32,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { sampling: Sampling::default(), compare: Compare::LessOrEqual, anisotropy: 1.0 }
    }
}

impl Kind for Sampler {
    const INTERFACE: &'static str = "WebGLSampler";
    const IS_BORN_BOUND: bool = true;

    fn unbind(gl: &mut Gl, sampler: &Held<Self>) {
        gl.bound.images.units.all.iter_mut().for_each(|unit| sampler.leave(&mut unit.sampler));
    }
}

fn unknown() -> Error {
    invalid_enum("there is no such parameter, or it has no such value")
}

impl Sampler {
    pub(super) fn set(&mut self, gl: &Gl, name: u32, value: f64) -> Checked {
        let (sampling, choice) = (&mut self.sampling, value.round() as i64 as u32);
        match name {
            gl::TEXTURE_MIN_FILTER => sampling.min = named(choice)?,
            gl::TEXTURE_MAG_FILTER if !named::<Filter>(choice)?.uses_mipmaps() => {
                sampling.mag = named(choice)?;
            }
            gl::TEXTURE_WRAP_S => sampling.wrap[0] = named(choice)?,
            gl::TEXTURE_WRAP_T => sampling.wrap[1] = named(choice)?,
            gl::TEXTURE_MAX_ANISOTROPY_EXT if gl.has(FILTER_ANISOTROPIC) => {
                require(value >= 1.0, invalid_value("the anisotropy is below 1"))?;
                self.anisotropy = value as f32;
                sampling.anisotropy = self.anisotropy.min(MAX_ANISOTROPY) as u8;
            }
            _ if !gl.is_webgl2() => return Err(unknown()),
            gl::TEXTURE_WRAP_R => sampling.wrap[2] = named(choice)?,
            gl::TEXTURE_MIN_LOD => sampling.lod[0] = (value as f32).to_bits(),
            gl::TEXTURE_MAX_LOD => sampling.lod[1] = (value as f32).to_bits(),
            gl::TEXTURE_COMPARE_MODE if matches!(choice, gl::NONE | gl::COMPARE_REF_TO_TEXTURE) => {
                sampling.compare = (choice != gl::NONE).then_some(self.compare);
            }
            gl::TEXTURE_COMPARE_FUNC => {
                self.compare = named(choice)?;
                sampling.compare = sampling.compare.and(Some(self.compare));
            }
            _ => return Err(unknown()),
        }
        Ok(())
    }

    pub(super) fn parameter(&self, gl: &Gl, name: u32) -> Checked<Value> {
        let Sampling { min, mag, wrap, lod, compare, .. } = self.sampling;
        Ok(Value::from(match name {
            gl::TEXTURE_MIN_FILTER => min as u32,
            gl::TEXTURE_MAG_FILTER => mag as u32,
            gl::TEXTURE_WRAP_S => wrap[0] as u32,
            gl::TEXTURE_WRAP_T => wrap[1] as u32,
            gl::TEXTURE_MAX_ANISOTROPY_EXT if gl.has(FILTER_ANISOTROPIC) => {
                return Ok(self.anisotropy.into());
            }
            _ if !gl.is_webgl2() => return Err(unknown()),
            gl::TEXTURE_WRAP_R => wrap[2] as u32,
            gl::TEXTURE_MIN_LOD => return Ok(f32::from_bits(lod[0]).into()),
            gl::TEXTURE_MAX_LOD => return Ok(f32::from_bits(lod[1]).into()),
            gl::TEXTURE_COMPARE_MODE => compare.map_or(gl::NONE, |_| gl::COMPARE_REF_TO_TEXTURE),
            gl::TEXTURE_COMPARE_FUNC => self.compare as u32,
            _ => return Err(unknown()),
        }))
    }
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .gl("createSampler", Gl::create::<Sampler>)
        .gl("deleteSampler", Gl::delete::<Sampler>)
        .gl("isSampler", Gl::is::<Sampler>)
        .gl("bindSampler", bind)
        .gl("samplerParameteri", |gl: &mut Gl, sampler, name, value: i32| {
            set_parameter(gl, &sampler, name, value.into())
        })
        .gl("samplerParameterf", |gl: &mut Gl, sampler, name, value: f32| {
            set_parameter(gl, &sampler, name, value.into())
        })
        .gl("getSamplerParameter", |gl: &mut Gl, sampler: Held<Sampler>, name: u32| {
            gl.check_usable(Some(&sampler))?;
            sampler.get().parameter(gl, name)
        })
}

fn bind(gl: &mut Gl, unit: u32, sampler: Nullable<Held<Sampler>>) -> Checked {
    let sampler = gl.bind(sampler)?;
    let unit = gl.bound.images.units.all.get_mut(unit as usize);
    unit.ok_or(invalid_value("there is no such texture unit"))?.sampler = sampler;
    Ok(())
}

fn set_parameter(gl: &Gl, sampler: &Held<Sampler>, name: u32, value: f64) -> Checked {
    gl.check_usable(Some(sampler))?;
    sampler.get_mut().set(gl, name, value)
}
