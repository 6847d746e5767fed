//! Shaders that WebGL 1 must refuse, and the reasons that it gives.

use browserlab_glsl::Stage;

use crate::refused;

#[test]
fn bad_statements() {
    for (body, reason) in [
        ("float f = 1;", "cannot convert from int to float"),
        ("float f = 1.0f;", "no suffix"),
        ("int n = 5 % 2;", "operator is reserved"),
        ("vec3(1) * vec2(1);", "does not apply to vec3 and vec2"),
        ("vec4(1, 2);", "vec4 has 4 components"),
        ("vec2(1, 2, 3);", "too many arguments"),
        ("gl_Position.xx = vec2(1);", "same component twice"),
        ("gl_Position.xg;", "not a selection"),
        ("gl_Position[4];", "out of range"),
        ("int n; gl_Position[n];", "constants and loop indices"),
        ("float a[2], b[2]; a = b;", "cannot be assigned"),
        ("float max; max(1., 2.);", "not a function"),
        ("if (1) {}", "must be bool"),
        ("while (true) {}", "only for loops"),
        ("int i; for (i = 0; i < 2; i++) {}", "must declare"),
        ("int n; for (int i = 0; i < n; i++) {}", "with a constant"),
        ("for (int i = 1; i < 9; i *= 2) {}", "add a constant"),
        ("for (int i = 0; i < 2; i++) i--;", "loop's index"),
        ("break;", "only allowed in a loop"),
        ("discard;", "fragment shader"),
        ("int webgl_n;", "reserved"),
        ("int class;", "reserved"),
        ("int n; float n;", "redefinition"),
    ] {
        refused(Stage::Vertex, &format!("void main() {{ {body} }}"), reason);
    }
}

#[test]
fn bad_declarations() {
    for (source, reason) in [
        ("attribute int n;", "an attribute must be"),
        ("varying bool b;", "a varying must be"),
        ("sampler2D s;", "must be a uniform"),
        ("uniform float u; const float c = u;", "constant expression"),
        ("attribute float a; float g = a;", "a global's initialiser"),
        ("uniform float u; void f(out float x) { f(u); }", "cannot write to a uniform"),
        ("void f(); void g() { f(); } void f() { g(); }", "recursion"),
        ("void f(); void g() { f(); }", "never defined"),
        ("float f() {}", "does not return"),
        ("float sin(float x) { return x; }", "cannot be redefined"),
        ("struct A { struct B { int n; } b; };", "defined in another"),
    ] {
        refused(Stage::Vertex, &format!("{source} void main() {{}}"), reason);
    }
    refused(Stage::Vertex, "", "missing main()");
}

#[test]
fn bad_fragment_shaders() {
    for (source, reason) in [
        ("void main() { { precision lowp float; } vec2 v; }", "no precision"),
        ("varying lowp float v; void main() { v = 1.; }", "cannot write to a varying"),
        ("void main() { gl_FragColor = gl_FragData[0]; }", "both"),
        ("uniform int u[2]; void main() { u[u[0]]; }", "constants and loop indices"),
    ] {
        refused(Stage::Fragment, source, reason);
    }
}
