//! Uniform blocks.

use browserlab_glsl::{Stage, Stages};

use crate::translation::assert_in_order;
use crate::{EMPTY, ES300, build_300, refused};

const BLOCK: &str = "struct S { bool b; mat2x3 m; };
    layout(std140) uniform B {
      float f; vec2 v; vec3 w; int n; uint a[2]; layout(row_major) S s[2]; mat2x3 m; bvec2 last;
    }";

#[test]
fn members_are_laid_out_as_std140_says() {
    let program = build_300(&format!("{BLOCK} b; {EMPTY}"), EMPTY).unwrap();
    let found = Vec::from_iter(program.uniforms.iter().map(|uniform| {
        let at = uniform.member.unwrap();
        (&*uniform.name, at.offset, at.array_stride, at.matrix_stride, at.is_row_major)
    }));
    let expected = [
        ("B.f", 0, 0, 0, false),
        ("B.v", 8, 0, 0, false),
        ("B.w", 16, 0, 0, false),
        ("B.n", 28, 0, 0, false),
        ("B.a", 32, 16, 0, false),
        ("B.s[0].b", 64, 0, 0, false),
        ("B.s[0].m", 80, 0, 16, true),
        ("B.s[1].b", 128, 0, 0, false),
        ("B.s[1].m", 144, 0, 16, true),
        ("B.m", 192, 0, 16, false),
        ("B.last", 224, 0, 0, false),
    ];
    assert_eq!(found, expected);
    assert_eq!((program.blocks[0].bytes, program.blocks[0].stages), (240, Stages::default()));
}

#[test]
fn members_are_read_where_they_are_laid_out() {
    let main =
        "void main() { S all[2] = s; gl_Position = vec4(v.y, s[n].m[1]); uint[2] copy = a; last; }";
    let wgsl = build_300(&format!("{BLOCK}; {main}"), EMPTY).unwrap().vertex_wgsl;
    let pieces = [
        "fn main_f",
        "by_rows_in0(4)",
        "i32(block0[1].w)",
        "transpose(mat3x2f(",
        "block0[5 + t",
        "block0[0].zw",
    ];
    assert_in_order(&wgsl, &pieces);
}

#[test]
fn an_array_of_blocks_has_a_binding_for_each() {
    let blocks = "uniform A { vec4 x; }; layout(row_major) uniform; uniform B { mat2 m; } b[2];";
    let fragment = format!("{blocks} out vec4 color; void main() {{ color = vec4(b[1].m); }}");
    let program = build_300(&format!("{blocks}{EMPTY}"), &fragment).unwrap();
    assert!(program.blocks.iter().map(|block| &block.name).eq(["A", "B[0]", "B[1]"]));
    assert_eq!(program.blocks[2].uniforms, [1]);
    assert_eq!(program.blocks[2].stages, Stages { vertex: false, fragment: true });
    assert_in_order(&program.fragment_wgsl, &["@group(2) @binding(2)", "transpose("]);
}

#[test]
fn bad_blocks() {
    for (source, reason) in [
        ("layout(packed) uniform B { int n; };", "only the layout std140"),
        ("layout(std140) uniform int n;", "only a uniform block"),
        ("uniform B { sampler2D s; };", "cannot hold a sampler"),
        ("uniform B { int n; }; int n;", "redefinition"),
        ("uniform B { int n; }; void f() { n = 1; }", "cannot write"),
        ("uniform B { int n; } b; void f() { b == b; }", "only the members"),
        ("uniform B { int n; } b[2]; void f(int i) { b[i].n; }", "must be constant"),
    ] {
        refused(Stage::Vertex, &format!("{ES300}{source}{EMPTY}"), reason);
    }
    for (vertex, fragment, reason) in [
        ("uniform B { int n; };", "uniform B { lowp int n; };", "not declared alike"),
        (
            "uniform B { mat2 m; };",
            "layout(row_major) uniform B { mat2 m; };",
            "not declared alike",
        ),
        ("uniform A { int n; };", "uniform B { int n; };", "two uniforms"),
        ("uniform B { int n; } b[13];", "", "more than 12"),
        ("uniform B { float f[4097]; };", "", "more than 65536 bytes"),
    ] {
        let log =
            build_300(&format!("{vertex}{EMPTY}"), &format!("{fragment}{EMPTY}")).unwrap_err();
        assert!(log.contains(reason), "{log}");
    }
}
