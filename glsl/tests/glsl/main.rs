//! Every program that links here is also parsed and validated by naga, as wgpu would do.

mod bounds;
mod constants;
mod linking;
mod preprocessor;
mod refusals;
mod translation;

use std::collections::BTreeMap;

use browserlab_glsl::{Extensions, Program, Stage, compile, link};
use naga::valid::{Capabilities, ValidationFlags, Validator};

const EMPTY: &str = "void main() {}";
const EXTENSIONS: Extensions = Extensions { standard_derivatives: true };

fn build(vertex: &str, fragment: &str, bound: &[(&str, u32)]) -> Result<Program, String> {
    let bound: BTreeMap<_, _> = bound.iter().map(|&(name, at)| (name.to_owned(), at)).collect();
    let vertex = compile(vertex, Stage::Vertex, EXTENSIONS)?;
    let fragment = compile(fragment, Stage::Fragment, EXTENSIONS)?;
    let program = link(&vertex, &fragment, &bound)?;
    validate(&program.vertex_wgsl);
    validate(&program.fragment_wgsl);
    Ok(program)
}

fn validate(wgsl: &str) -> naga::Module {
    // Without optimisation, naga takes about 40 kB of stack for each nested block.
    let thread = std::thread::Builder::new().stack_size(16 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, || parse(wgsl)).unwrap().join().unwrap())
}

fn parse(wgsl: &str) -> naga::Module {
    let module = naga::front::wgsl::parse_str(wgsl)
        .unwrap_or_else(|error| panic!("{}\n{wgsl}", error.emit_to_string(wgsl)));
    if let Err(error) =
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module)
    {
        panic!("{}\n{wgsl}", error.emit_to_string(wgsl));
    }
    module
}

#[track_caller]
fn vertex(source: &str) -> Program {
    build(source, EMPTY, &[]).unwrap()
}

#[track_caller]
fn fragment(source: &str) -> Program {
    build(EMPTY, &format!("precision mediump float; {source}"), &[]).unwrap()
}

/// Asserts that the shader does not compile, and that its log has `reason` in it.
#[track_caller]
fn refused(stage: Stage, source: &str, reason: &str) {
    let log = compile(source, stage, EXTENSIONS).err().unwrap_or_default();
    assert!(log.contains(reason), "{source:.200} gave {log:?}");
}

/// Whether a constant expression is true, as told by an array that it gives a size.
#[track_caller]
fn holds(preamble: &str, condition: &str) -> bool {
    let main = "void main() { gl_PointSize = a[0]; }";
    let program = vertex(&format!("{preamble}\nuniform float a[({condition}) ? 2 : 1]; {main}"));
    program.uniforms[0].array_length == Some(2)
}
