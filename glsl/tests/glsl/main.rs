//! Every program that links here is also parsed and validated by naga, as wgpu would do.

mod blocks;
mod bounds;
mod constants;
mod es300;
mod extensions;
mod interface;
mod linking;
mod lookups;
mod preprocessor;
mod refusals;
mod translation;

use browserlab_glsl::{Features, LinkOptions, Program, Stage, compile, link};
use naga::valid::{Capabilities, ValidationFlags, Validator};

const EMPTY: &str = "void main() {}";
const ES300: &str = "#version 300 es\nprecision highp float; precision highp int;";

/// WebGL 2 for a shader of version 3.00, and otherwise WebGL 1 with all of its extensions.
fn features(source: &str) -> Features {
    Features {
        webgl2: source.starts_with(ES300),
        standard_derivatives: true,
        draw_buffers: true,
        frag_depth: true,
        shader_texture_lod: true,
    }
}

fn build(vertex: &str, fragment: &str, bound: &[(&str, u32)]) -> Result<Program, String> {
    let bound_locations = bound.iter().map(|&(name, at)| (name.to_owned(), at)).collect();
    build_with(vertex, fragment, &LinkOptions { bound_locations, ..LinkOptions::default() })
}

fn build_300(vertex: &str, fragment: &str) -> Result<Program, String> {
    build(&format!("{ES300}{vertex}"), &format!("{ES300}{fragment}"), &[])
}

fn build_with(vertex: &str, fragment: &str, options: &LinkOptions) -> Result<Program, String> {
    let vertex = compile(vertex, Stage::Vertex, features(vertex))?;
    let fragment = compile(fragment, Stage::Fragment, features(fragment))?;
    let program = link(&vertex, &fragment, options)?;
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
        Validator::new(ValidationFlags::all(), Capabilities::SHADER_FLOAT16_IN_FLOAT32)
            .validate(&module)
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
    let log = compile(source, stage, features(source)).err().unwrap_or_default();
    assert!(log.contains(reason), "{source:.200} gave {log:?}");
}

/// Whether a constant expression is true, as told by an array that it gives a size.
#[track_caller]
fn holds(preamble: &str, condition: &str) -> bool {
    let main = "void main() { gl_PointSize = a[0]; }";
    let source = format!("{preamble}\nuniform float a[({condition}) ? 2 : 1]; {main}");
    let version = if preamble.starts_with(ES300) { ES300 } else { "" };
    let program = build(&source, &format!("{version}{EMPTY}"), &[]).unwrap();
    program.uniforms[0].array_length == Some(2)
}

fn entry_points(wgsl: &str) -> Vec<String> {
    validate(wgsl).entry_points.into_iter().map(|entry| entry.name).collect()
}
