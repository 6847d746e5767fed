//! Shaders that would take unbounded stack, time or memory get a log instead.

use browserlab_glsl::{Stage, compile};

use crate::{EMPTY, ES300, build, features, refused};

fn nest(open: &str, middle: &str, close: &str, levels: usize) -> String {
    format!("{}{middle}{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn the_deepest_code_that_compiles_is_valid_and_deeper_code_is_refused() {
    for (open, close) in [
        ("(", ")"),
        ("!", ""),
        ("b = ", ""),
        ("", " == b"),
        ("", " && f(b)"),
        ("", ", b"),
        ("f(", ")"),
        ("b || f(b) && (", ")"),
        ("b ? f(b) : ", ""),
        ("if (f(b)) ", ""),
        ("if (b) {} else ", ""),
        ("for (int i = 0; i < 1; i++) ", ""),
        ("{", ";}"),
    ] {
        check_nesting("", open, close);
    }
    for (open, close) in [
        ("while (f(b)) ", ""),
        ("do ", "; while (b || f(b))"),
        ("for (; bool c = f(b); b = b && f(b)) ", ""),
        ("switch (1) { case 0: b = !b; default: ", ";}"),
        ("bool[1](", ")[0]"),
    ] {
        check_nesting(ES300, open, close);
    }
}

fn check_nesting(version: &str, open: &str, close: &str) {
    let source = |levels| {
        let code = nest(open, "f(b)", close, levels);
        format!("{version}bool b; bool f(bool x) {{ return x; }} void main() {{ {code}; }}")
    };
    refused(Stage::Vertex, &source(5000), "deep");
    let levels: Vec<_> = (1..300).collect();
    let compiles = |&it: &usize| compile(&source(it), Stage::Vertex, features(version)).is_ok();
    let deepest = levels.partition_point(compiles);
    assert!(deepest >= 30, "{open}{close} stops at {deepest}");
    build(&source(deepest), &format!("{version}{EMPTY}"), &[]).unwrap();
}

#[test]
fn the_preprocessor_is_bounded() {
    let doubling: String = (0..40).map(|n| format!("#define m{} m{n} m{n}\n", n + 1)).collect();
    refused(Stage::Vertex, &format!("#define m0\n{doubling}m40"), "too many tokens");
    refused(Stage::Vertex, &format!("#define f(x) x\n{}", nest("f(", "1", ")", 500)), "deep");
    refused(Stage::Vertex, &format!("#if {}", nest("(", "1", ")", 5000)), "deep");
    refused(Stage::Vertex, &"a".repeat(257), "256 characters");
}

#[test]
fn calls_and_sizes_are_bounded() {
    let chain = |length: usize, calls: usize| {
        let link = |n| format!("void f{}() {{ {} }}", n + 1, format!("f{n}();").repeat(calls));
        let functions: String = (0..length).map(link).collect();
        format!("void f0() {{}} {functions} void main() {{ f{length}(); }}")
    };
    refused(Stage::Vertex, &chain(100, 2), "once its calls are inlined");
    refused(Stage::Vertex, &chain(2000, 1), "nested too deeply");
    let copies = "f(a);".repeat(100);
    let source = format!("void f(out mat4 a[4000]) {{}} void main() {{ mat4 a[4000]; {copies} }}");
    refused(Stage::Vertex, &source, "copied too often");
    let table = format!(
        "struct S {{ mat4 m[999]; }}; const S s = S(mat4[]({}mat4(1)));",
        "mat4(1),".repeat(998)
    );
    let source = format!("{ES300}{table} void main() {{ {} }}", "s.m[0];".repeat(1000));
    refused(Stage::Vertex, &source, "copied too often");
    refused(Stage::Vertex, "mat4 m[2147483647];", "too large");
    refused(Stage::Vertex, "struct A { mat4 m[999]; }; struct B { A a[999]; };", "too large");
}

#[test]
fn a_shader_cut_short_anywhere_gets_a_log() {
    let source = "#define N(x) (x + 0x1)\n#if N(1) > 1 // é\nstruct S { vec2 v[N(1)]; };\n#endif
        uniform S s; void main() { for (int i = 0; i < 2; ++i) gl_Position.xy += s.v[i] * 1e-1; }";
    build(source, EMPTY, &[]).unwrap();
    for (end, _) in source.char_indices() {
        refused(Stage::Vertex, &source[..end], "ERROR: 0:");
    }
}
