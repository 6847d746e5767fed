//! Programs, and linking them. `introspect.rs` has what they say about themselves, and `blocks.rs` their uniform blocks.

mod blocks;
mod introspect;

use boa_engine::{Finalize, Trace};
use browserlab_frame::gpu::Resource;
use browserlab_glsl::{self as glsl, limits};
use browserlab_protocol::gpu::webgl::{GlCommand, ProgramCode};
use browserlab_trace::events;

use super::binding::{Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, require};
use super::constants as gl;
use super::context::Gl;
use super::object::{Held, Kind};
use super::shader::Shader;
use crate::webidl::{Interface, Iterable, Nullable};

#[derive(Trace, Finalize, Default)]
pub(super) struct Program {
    /// The vertex shader, and the fragment shader.
    shaders: [Option<Held<Shader>>; 2],
    /// For the next time that it is linked.
    #[unsafe_ignore_trace]
    options: glsl::LinkOptions,
    #[unsafe_ignore_trace]
    pub(super) linked: Option<Linked>,
    /// How many transform feedback objects are recording its varyings.
    pub(super) recordings: u32,
    log: String,
    is_validated: bool,
}

pub(super) struct Linked {
    pub(super) resource: Resource,
    /// Its inputs and outputs. The WGSL has gone to the GPU process.
    pub(super) layout: glsl::Program,
    pub(super) captures_separately: bool,
    /// The values of the uniforms, as the shaders read them.
    pub(super) rows: Vec<[[u8; 4]; 4]>,
    /// The texture unit that each sampler reads.
    pub(super) units: Vec<u32>,
    /// The binding point that each uniform block reads.
    pub(super) block_bindings: Vec<u32>,
}

impl Linked {
    /// Whether samplers of two types read the same unit.
    pub(super) fn has_clashing_samplers(&self) -> bool {
        let mut types = [None; limits::COMBINED_TEXTURE_UNITS as usize];
        let mut samplers = self.layout.samplers.iter().zip(&self.units);
        samplers
            .any(|(sampler, &unit)| *types[unit as usize].get_or_insert(sampler.ty) != sampler.ty)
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
        .gl("bindAttribLocation", bind_location)
        .gl("linkProgram", link)
        .gl("validateProgram", validate)
        .gl("useProgram", use_program)
        .include(introspect::members)
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .gl("transformFeedbackVaryings", choose_varyings)
        .include(introspect::webgl2_members)
        .include(blocks::webgl2_members)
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
pub(super) fn check_name(gl: &Gl, name: &str) -> Checked<bool> {
    let is_glsl = |byte: u8| {
        (byte.is_ascii_graphic() || matches!(byte, b' ' | 9..=13)) && !b"\"$`@\\'".contains(&byte)
    };
    require(
        name.len() <= if gl.is_webgl2() { 1024 } else { 256 },
        invalid_value("the name has over 256 characters, or 1024 in WebGL 2"),
    )?;
    require(name.bytes().all(is_glsl), invalid_value("the name has a character that GLSL lacks"))?;
    Ok(!["gl_", "webgl_", "_webgl_"].iter().any(|prefix| name.starts_with(prefix)))
}

/// Finds the element that `name` picks of the variable `declared`: `a[2]` picks the third of the
/// array `a`, and `a` the first.
pub(super) fn element_named(name: &str, declared: &str, array_length: Option<u32>) -> Option<u32> {
    let index = name.strip_prefix(declared)?;
    if index.is_empty() {
        return Some(0);
    }
    let digits = index.strip_prefix('[')?.strip_suffix(']')?;
    let element = digits.parse().ok().filter(|_| !digits.starts_with('+'))?;
    (element < array_length?).then_some(element)
}

fn bind_location(gl: &mut Gl, program: Held<Program>, index: u32, name: String) -> Checked {
    gl.check_exists(&program)?;
    require(check_name(gl, &name)?, invalid_operation("the name is reserved"))?;
    super::vertex::checked(index)?;
    program.get_mut().options.bound_locations.insert(name, index);
    Ok(())
}

fn choose_varyings(
    gl: &mut Gl,
    program: Held<Program>,
    Iterable(names): Iterable<String>,
    mode: u32,
) -> Checked {
    gl.check_exists(&program)?;
    let is_separate = mode == gl::SEPARATE_ATTRIBS;
    require(
        is_separate || mode == gl::INTERLEAVED_ATTRIBS,
        invalid_enum("the mode is neither SEPARATE_ATTRIBS nor INTERLEAVED_ATTRIBS"),
    )?;
    require(
        !is_separate || names.len() <= limits::SEPARATE_ATTRIBS as usize,
        invalid_value("there are more than MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS"),
    )?;
    let options = &mut program.get_mut().options;
    (options.captured, options.captures_separately) = (names, is_separate);
    Ok(())
}

fn link(gl: &mut Gl, program: Held<Program>) -> Checked {
    gl.check_exists(&program)?;
    let mut program = program.get_mut();
    require(program.recordings == 0, invalid_operation("transform feedback is using the program"))?;
    let _span = events::LinkProgram.begin();
    let shaders = program.shaders.each_ref().map(|shader| shader.as_ref()?.get().compiled.clone());
    let linked = match shaders {
        [Some(vertex), Some(fragment)] => glsl::link(&vertex, &fragment, &program.options),
        _ => {
            Err("The program needs a vertex shader and a fragment shader that have compiled.\n"
                .into())
        }
    };
    (program.linked, program.log) = match linked {
        Ok(linked) => (Some(send(gl, linked, &program.options)), String::new()),
        Err(log) => (None, log),
    };
    Ok(())
}

fn send(gl: &Gl, mut layout: glsl::Program, options: &glsl::LinkOptions) -> Linked {
    let stages = |block: &glsl::Block| [block.stages.vertex, block.stages.fragment];
    let code = ProgramCode {
        vertex: std::mem::take(&mut layout.vertex_wgsl),
        fragment: std::mem::take(&mut layout.fragment_wgsl),
        blocks: layout.blocks.iter().map(stages).collect(),
        writes_depth: layout.writes_depth,
    };
    let bytes = code.vertex.len() + code.fragment.len();
    Linked {
        resource: gl.gpu().create_resource(bytes, |id| GlCommand::CreateProgram(id, code)),
        captures_separately: options.captures_separately,
        rows: vec![Default::default(); layout.rows],
        units: vec![0; layout.samplers.len()],
        block_bindings: vec![0; layout.blocks.len()],
        layout,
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
        with_linked(gl, program, |_| ())?;
    }
    gl.check_not_recording()?;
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

impl Gl {
    /// Does `work` on the program that is in use.
    pub(super) fn with_program<R>(
        &self,
        work: impl FnOnce(&mut Linked) -> Checked<R>,
    ) -> Checked<R> {
        let mut program = self.bound.program.as_ref().map(Held::get_mut);
        let linked = program.as_mut().and_then(|program| program.linked.as_mut());
        work(linked.ok_or(invalid_operation("no linked program is in use"))?)
    }
}
