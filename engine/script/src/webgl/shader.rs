//! Shaders. `compileShader` does its work at once, with the `glsl` crate.

use std::rc::Rc;

use boa_engine::{Context, Finalize, Trace};
use browserlab_glsl::{self as glsl, Stage};
use browserlab_trace::events;

use super::binding::{Checked, GlMethods, This, invalid_enum};
use super::constants as gl;
use super::context::Gl;
use super::extensions::{DRAW_BUFFERS, FRAG_DEPTH, SHADER_TEXTURE_LOD, STANDARD_DERIVATIVES};
use super::object::{Held, Kind, Object};
use super::value::{PrecisionFormat, Value};
use crate::webidl::Interface;

#[derive(Trace, Finalize, Default)]
#[boa_gc(unsafe_empty_trace)]
pub(super) struct Shader {
    pub(super) is_fragment: bool,
    source: String,
    pub(super) compiled: Option<Rc<glsl::Shader>>,
    log: String,
}

impl Kind for Shader {
    const INTERFACE: &'static str = "WebGLShader";
    const IS_BORN_BOUND: bool = true;
    const OUTLIVES_DELETION: bool = true;
}

pub(super) fn members(interface: Interface) -> Interface {
    let text = |field: fn(&Shader) -> &String| {
        move |gl: &mut Gl, shader: Held<Shader>| {
            gl.check_exists(&shader).map(|()| Some(field(&shader.get()).clone()))
        }
    };
    interface
        .method("createShader", create)
        .gl("deleteShader", Gl::delete::<Shader>)
        .gl("isShader", Gl::is::<Shader>)
        .gl("shaderSource", |gl: &mut Gl, shader: Held<Shader>, source: String| {
            gl.check_exists(&shader).map(|()| shader.get_mut().source = source)
        })
        .gl("compileShader", compile)
        .gl("getShaderSource", text(|shader| &shader.source))
        .gl("getShaderInfoLog", text(|shader| &shader.log))
        .gl("getShaderParameter", parameter)
        .gl("getShaderPrecisionFormat", precision)
}

fn is_fragment(kind: u32) -> Checked<bool> {
    match kind {
        gl::VERTEX_SHADER | gl::FRAGMENT_SHADER => Ok(kind == gl::FRAGMENT_SHADER),
        _ => Err(invalid_enum("the type is neither VERTEX_SHADER nor FRAGMENT_SHADER")),
    }
}

fn create(_: &mut Context, This(this): This, kind: u32) -> Option<Object<Shader>> {
    let mut gl = this.get_mut();
    let made = gl.run("createShader", |gl| {
        let mut shader = gl.create::<Shader>()?;
        shader.is_fragment = is_fragment(kind)?;
        Ok(shader)
    });
    made.or_else(|| gl.is_lost().then(Object::default))
}

fn compile(gl: &mut Gl, shader: Held<Shader>) -> Checked {
    gl.check_exists(&shader)?;
    let mut shader = shader.get_mut();
    let _span = events::CompileShader { bytes: shader.source.len() }.begin();
    let stage = if shader.is_fragment { Stage::Fragment } else { Stage::Vertex };
    let features = glsl::Features {
        webgl2: gl.is_webgl2(),
        standard_derivatives: gl.has(STANDARD_DERIVATIVES),
        draw_buffers: gl.has(DRAW_BUFFERS),
        frag_depth: gl.has(FRAG_DEPTH),
        shader_texture_lod: gl.has(SHADER_TEXTURE_LOD),
    };
    (shader.compiled, shader.log) = match glsl::compile(&shader.source, stage, features) {
        Ok(compiled) => (Some(compiled.into()), String::new()),
        Err(log) => (None, log),
    };
    Ok(())
}

fn parameter(gl: &mut Gl, shader: Held<Shader>, name: u32) -> Checked<Value> {
    gl.check_exists(&shader)?;
    let shader = shader.get();
    Ok(match name {
        gl::COMPILE_STATUS => shader.compiled.is_some().into(),
        gl::DELETE_STATUS => shader.is_deleted.into(),
        gl::SHADER_TYPE => {
            if shader.is_fragment { gl::FRAGMENT_SHADER } else { gl::VERTEX_SHADER }.into()
        }
        _ => return Err(invalid_enum("a shader has no such parameter")),
    })
}

/// Every precision is 32 bits.
fn precision(_: &mut Gl, kind: u32, name: u32) -> Checked<Option<PrecisionFormat>> {
    is_fragment(kind)?;
    Ok(Some(match name {
        gl::LOW_FLOAT..=gl::HIGH_FLOAT => PrecisionFormat { range: [127, 127], precision: 23 },
        gl::LOW_INT..=gl::HIGH_INT => PrecisionFormat { range: [31, 30], precision: 0 },
        _ => return Err(invalid_enum("there is no such precision")),
    }))
}
