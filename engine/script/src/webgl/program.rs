//! Programs: linking, and what they say about themselves.

use boa_engine::{Context, Finalize, Trace};
use browserlab_frame::gpu::Resource;
use browserlab_glsl::{self as glsl, Dimension, Type};
use browserlab_protocol::gpu::webgl::{GlCommand, ProgramCode, TextureKind};
use browserlab_trace::events;

use super::binding::{
    Checked, GlMethods, This, invalid_enum, invalid_operation, invalid_value, require,
};
use super::constants as gl;
use super::context::Gl;
use super::object::{Held, Kind};
use super::shader::Shader;
use super::value::{ActiveInfo, Value};
use crate::webidl::{Interface, Nullable};

#[derive(Trace, Finalize, Default)]
pub(super) struct Program {
    /// The vertex shader, and the fragment shader.
    shaders: [Option<Held<Shader>>; 2],
    #[unsafe_ignore_trace]
    options: glsl::LinkOptions,
    #[unsafe_ignore_trace]
    pub(super) linked: Option<Linked>,
    log: String,
    is_validated: bool,
}

pub(super) struct Linked {
    pub(super) resource: Resource,
    pub(super) attributes: Vec<glsl::Attribute>,
    pub(super) uniforms: Vec<glsl::Uniform>,
    /// The values of the uniforms, as the shaders read them.
    pub(super) rows: Vec<[[u8; 4]; 4]>,
    /// What each sampler reads, and from which unit.
    pub(super) samplers: Vec<(TextureKind, u32)>,
}

impl Linked {
    pub(super) fn has_clashing_samplers(&self) -> bool {
        let clashes = |(kind, unit): &(TextureKind, u32)| {
            self.samplers.iter().any(|other| other.1 == *unit && other.0 != *kind)
        };
        self.samplers.iter().any(clashes)
    }
}

impl Kind for Program {
    const INTERFACE: &'static str = "WebGLProgram";
    const IS_BORN_BOUND: bool = true;
    const OUTLIVES_DELETION: bool = true;

    fn let_go(&mut self) {
        self.shaders.iter_mut().for_each(|slot| Held::put(slot, None));
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .gl("createProgram", Gl::create::<Program>)
        .gl("deleteProgram", Gl::delete::<Program>)
        .gl("isProgram", Gl::is::<Program>)
        .gl("attachShader", attach)
        .gl("detachShader", detach)
        .gl("getAttachedShaders", |gl: &mut Gl, program: Held<Program>| {
            gl.check_exists(&program)
                .map(|()| Some(Vec::from_iter(program.get().shaders.iter().flatten().cloned())))
        })
        .gl("bindAttribLocation", bind_location)
        .gl("linkProgram", link)
        .gl("validateProgram", validate)
        .gl("useProgram", use_program)
        .gl("getProgramParameter", parameter)
        .gl("getProgramInfoLog", |gl: &mut Gl, program: Held<Program>| {
            gl.check_exists(&program).map(|()| Some(program.get().log.clone()))
        })
        .gl("getActiveAttrib", active_attribute)
        .gl("getActiveUniform", active_uniform)
        .method(
            "getAttribLocation",
            |_: &mut Context, This(this), program: Held<Program>, name: String| {
                this.get_mut()
                    .run("getAttribLocation", |gl| location(gl, &program, &name))
                    .unwrap_or(-1)
            },
        )
}

fn attach(gl: &mut Gl, program: Held<Program>, shader: Held<Shader>) -> Checked {
    gl.check_exists(&program).and(gl.check_exists(&shader))?;
    let slot = &mut program.get_mut().shaders[usize::from(shader.get().is_fragment)];
    require(slot.is_none(), invalid_operation("the program already has a shader of that type"))?;
    Held::put(slot, Some(shader));
    Ok(())
}

fn detach(gl: &mut Gl, program: Held<Program>, shader: Held<Shader>) -> Checked {
    gl.check_exists(&program).and(gl.check_exists(&shader))?;
    let slot = &mut program.get_mut().shaders[usize::from(shader.get().is_fragment)];
    require(*slot == Some(shader), invalid_operation("the shader is not attached"))?;
    Held::put(slot, None);
    Ok(())
}

/// Returns whether `name` is one that a page may use.
pub(super) fn check_name(name: &str) -> Checked<bool> {
    let is_glsl = |byte: u8| {
        (byte.is_ascii_graphic() || matches!(byte, b' ' | 9..=13)) && !b"\"$`@\\'".contains(&byte)
    };
    require(name.len() <= 256, invalid_value("the name has over 256 characters"))?;
    require(name.bytes().all(is_glsl), invalid_value("the name has a character that GLSL lacks"))?;
    Ok(!["gl_", "webgl_", "_webgl_"].iter().any(|prefix| name.starts_with(prefix)))
}

fn bind_location(gl: &mut Gl, program: Held<Program>, index: u32, name: String) -> Checked {
    gl.check_exists(&program)?;
    require(check_name(&name)?, invalid_operation("the name is reserved"))?;
    super::vertex::checked(index)?;
    program.get_mut().options.bound_locations.insert(name, index);
    Ok(())
}

fn link(gl: &mut Gl, program: Held<Program>) -> Checked {
    gl.check_exists(&program)?;
    let _span = events::LinkProgram.begin();
    let mut program = program.get_mut();
    let linked =
        match program.shaders.each_ref().map(|shader| shader.as_ref()?.get().compiled.clone()) {
            [Some(vertex), Some(fragment)] => glsl::link(&vertex, &fragment, &program.options),
            _ => {
                Err("The program needs a vertex shader and a fragment shader that have compiled.\n"
                    .into())
            }
        };
    (program.linked, program.log) = match linked {
        Ok(linked) => (Some(send(gl, linked)), String::new()),
        Err(log) => (None, log),
    };
    Ok(())
}

fn send(gl: &Gl, program: glsl::Program) -> Linked {
    let kind = |it: &glsl::Sampler| {
        if it.ty.dimension == Dimension::Cube { TextureKind::Cube } else { TextureKind::Plane }
    };
    let samplers = Vec::from_iter(program.samplers.iter().map(kind));
    let code = ProgramCode { vertex: program.vertex_wgsl, fragment: program.fragment_wgsl };
    Linked {
        resource: gl.gpu().create_resource(code.vertex.len() + code.fragment.len(), |id| {
            GlCommand::CreateProgram(id, code)
        }),
        attributes: program.attributes,
        uniforms: program.uniforms,
        rows: vec![Default::default(); program.rows],
        samplers: samplers.into_iter().map(|kind| (kind, 0)).collect(),
    }
}

fn validate(gl: &mut Gl, program: Held<Program>) -> Checked {
    gl.check_exists(&program)?;
    let mut program = program.get_mut();
    program.is_validated =
        program.linked.as_ref().is_some_and(|linked| !linked.has_clashing_samplers());
    Ok(())
}

fn use_program(gl: &mut Gl, Nullable(program): Nullable<Held<Program>>) -> Checked {
    if let Some(program) = &program {
        gl.check_exists(program)?;
        with_linked(gl, program, |_| ())?;
    }
    Held::put(&mut gl.bound.program, program);
    Ok(())
}

pub(super) fn with_linked<R>(
    gl: &Gl,
    program: &Held<Program>,
    read: impl FnOnce(&Linked) -> R,
) -> Checked<R> {
    gl.check_exists(program)?;
    program.get().linked.as_ref().map(read).ok_or(invalid_operation("the program is not linked"))
}

fn parameter(gl: &mut Gl, program: Held<Program>, name: u32) -> Checked<Value> {
    gl.check_exists(&program)?;
    let program = program.get();
    let count =
        |of: fn(&Linked) -> usize| Value::from(program.linked.as_ref().map_or(0, of) as u32);
    Ok(match name {
        gl::DELETE_STATUS => program.is_deleted.into(),
        gl::LINK_STATUS => program.linked.is_some().into(),
        gl::VALIDATE_STATUS => program.is_validated.into(),
        gl::ATTACHED_SHADERS => (program.shaders.iter().flatten().count() as u32).into(),
        gl::ACTIVE_ATTRIBUTES => count(|linked| linked.attributes.len()),
        gl::ACTIVE_UNIFORMS => count(|linked| linked.uniforms.len()),
        _ => return Err(invalid_enum("a program has no such parameter")),
    })
}

fn describe(name: &str, ty: Type, array_length: Option<u32>) -> ActiveInfo {
    let kind = ty.gl_enum();
    let suffix = if array_length.is_some() { "[0]" } else { "" };
    ActiveInfo { name: format!("{name}{suffix}"), kind, size: array_length.unwrap_or(1) }
}

fn active(
    gl: &Gl,
    program: &Held<Program>,
    find: impl FnOnce(&Linked) -> Option<ActiveInfo>,
) -> Checked<Option<ActiveInfo>> {
    gl.check_exists(program)?;
    program
        .get()
        .linked
        .as_ref()
        .and_then(find)
        .map(Some)
        .ok_or(invalid_value("the program does not have that many"))
}

fn active_attribute(
    gl: &mut Gl,
    program: Held<Program>,
    index: u32,
) -> Checked<Option<ActiveInfo>> {
    active(gl, &program, |linked| {
        linked.attributes.get(index as usize).map(|one| describe(&one.name, one.ty, None))
    })
}

fn active_uniform(gl: &mut Gl, program: Held<Program>, index: u32) -> Checked<Option<ActiveInfo>> {
    active(gl, &program, |linked| {
        linked.uniforms.get(index as usize).map(|one| describe(&one.name, one.ty, one.array_length))
    })
}

fn location(gl: &Gl, program: &Held<Program>, name: &str) -> Checked<i32> {
    check_name(name)?;
    with_linked(gl, program, |linked| {
        linked.attributes.iter().find(|one| one.name == name).map_or(-1, |one| one.location as i32)
    })
}
