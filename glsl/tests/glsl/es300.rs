//! The statements and the values of version 3.00.

use browserlab_glsl::{Features, Stage, compile};

use crate::translation::assert_in_order;
use crate::{EMPTY, ES300, build, build_300, refused};

#[track_caller]
fn translate(source: &str) -> String {
    build_300(source, EMPTY).unwrap().vertex_wgsl
}

#[test]
fn the_version_is_on_the_first_line_and_the_same_in_both_shaders() {
    let features = Features { webgl2: true, ..Features::default() };
    let log = |start: &str| compile(&format!("{start}\n{EMPTY}"), Stage::Vertex, features).err();
    assert_eq!(log(" #version 300 es // Of WebGL 2."), None);
    assert!(log("\n#version 300 es").unwrap().contains("first line"));
    assert!(log("#version 310 es").unwrap().contains("only the versions"));
    assert!(
        build(&format!("{ES300}{EMPTY}"), EMPTY, &[]).unwrap_err().contains("different versions")
    );
}

#[test]
fn a_loop_repeats_the_effects_of_its_header() {
    let wgsl = translate(
        "int n; bool more() { return n++ < 9; }
         void main() {
           for (int i = 0, j = 1; more() && more(); i += j, j++) { if (i > 2) continue; }
           while (bool b = more()) n += int(b);
           do { int local; if (n == 3) continue; } while (more());
           for (;;) { return; }
         }",
    );
    let pieces = [
        "loop {",
        "more_f",
        "break;",
        "continue;",
        "continuing { i_ = ",
        "j_ = ",
        "var b_ =",
        "break if !",
    ];
    assert_in_order(&wgsl, &pieces);
}

#[test]
fn a_switch_falls_through_and_shares_its_variables() {
    let wgsl = translate(
        "uniform uint u;
         void main() {
           for (int i = 0; i < 2; i++) switch (i) { case -1: default: continue; case 0: { break; } }
           switch (u) { case 1u: float x = 2.; case 2u: x++; if (x > 2.) break; default: gl_PointSize = x; }
           switch (1) {}
         }",
    );
    let pieces = [
        "case -1i, default: { continue;",
        "var x_ =",
        "case 2u: {",
        "<= 0 { x_ = 2.0f; }",
        "<= 1 {",
    ];
    assert_in_order(&wgsl, &pieces);
}

#[test]
fn arrays_are_values() {
    let wgsl = translate(
        "struct S { vec2[2] v; }; const vec2 corners[] = vec2[](vec2(0), vec2(1));
         const float far[1] = float[1](1. / 0.); uniform S s; uniform uint u;
         vec2[2] swapped(vec2 a[2]) { return vec2[2](a[1], a[0]); }
         void main() {
           vec2[] a = swapped(corners), b = s.v;
           vec2[2](a[0], b[1]);
           a[u][gl_InstanceID] = far[u] + modf(b[0].x, a[1].y);
           gl_Position.zyx[u] = float(S(a) == s && a != b) + float((a = b).length());
           gl_Position.xy = corners[gl_VertexID] + swapped(a)[u];
         }",
    );
    assert_eq!(wgsl.matches("array<vec2f, 2>(vec2f(0.0f").count(), 1);
    assert_in_order(&wgsl, &["i32(min(", "a_ = b_;", "clamp(gl_VertexID, 0i, 1i)"]);
}

#[test]
fn bad_statements() {
    for (body, reason) in [
        ("int n = 1u;", "cannot convert from uint to int"),
        ("1 + 1u;", "does not apply"),
        ("1. % 2.;", "does not apply"),
        ("1 << ivec2(1);", "does not apply"),
        ("mat2x3(1) * mat2x3(1);", "does not apply"),
        ("float f = 1f;", "not an integer"),
        ("float a[];", "needs a size"),
        ("float a[2] = float[](1.);", "cannot convert"),
        ("float[2](1., 2., 3.);", "the elements of"),
        ("float[](1);", "the elements of"),
        ("float[2] a[2];", "arrays of arrays"),
        ("float a[2]; true ? a : a;", "arrays or void"),
        ("main(), 1;", "arrays or void"),
        ("const int n = (1, 2);", "constant expression"),
        ("vec2(1).length();", "not an array"),
        ("modf(1., 2.);", "l-value"),
        ("switch (1.) {}", "int or a uint"),
        ("switch (1) { int n; }", "case or default"),
        ("switch (1) { case 1: }", "must follow"),
        ("switch (1) { case 1u: break; }", "constant int"),
        ("switch (1) { case 1: case 2 - 1: break; }", "repeated"),
        ("switch (1) { case 1: { case 2: break; } }", "syntax error"),
        ("switch (1) { default: continue; }", "only allowed in a loop"),
        ("while (bool b) {}", "needs a value"),
        ("int sample;", "reserved"),
        ("int uimage2D;", "reserved"),
        ("gl_VertexID = 1;", "built-in input"),
    ] {
        refused(Stage::Vertex, &format!("{ES300}void main() {{ {body} }}"), reason);
    }
}

#[test]
fn bad_declarations() {
    for (source, reason) in [
        ("attribute vec2 a;", "reserved"),
        ("uniform float u; float g = u;", "must be a constant"),
        ("int sin(int x) { return x; }", "cannot be redefined"),
        ("uniform sampler3D s;", "no precision specified for sampler3D"),
        ("precision highp uint;", "default precision"),
        ("uniform sampler2D s[2]; void f(int n) { s[n]; }", "must be constant"),
        ("\n#extension all : warn\n", "before any code"),
    ] {
        refused(Stage::Vertex, &format!("{ES300}{source}{EMPTY}"), reason);
    }
}
