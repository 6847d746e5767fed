//! The inputs and outputs of version 3.00, and transform feedback.

use browserlab_glsl::{LinkOptions, Scalar, Stage};

use crate::translation::assert_in_order;
use crate::{EMPTY, ES300, build, build_300, build_with, entry_points, refused};

#[test]
fn a_shader_s_own_locations_come_before_the_page_s() {
    let vertex = format!(
        "{ES300} layout(location = 0) in mat3x2 m; layout(location = 4) in uvec2 u; in int i, idle;
         void main() {{ m; u; i; gl_InstanceID; }}"
    );
    let program = build(&vertex, &format!("{ES300}{EMPTY}"), &[("u", 9), ("i", 3)]).unwrap();
    assert!(program.attributes.iter().map(|it| it.locations()).eq([0..3, 4..5, 3..4]));
    assert_eq!(
        (program.built_in_attributes, program.id_location),
        (vec!["gl_InstanceID"], Some(5))
    );
    assert_eq!(
        entry_points(&program.vertex_wgsl),
        ["main", "points", "gathered", "gathered_points"]
    );
    let overlap = build(&vertex, &format!("{ES300}{EMPTY}"), &[("idle", 2)]);
    assert!(overlap.unwrap_err().contains("overlaps"));
}

#[test]
fn each_way_to_interpolate_has_its_own_locations() {
    let shader = |way: &str| {
        format!(
            "struct S {{ int n; mat2 m; }}; flat {way} S s; smooth {way} float a[2];
             centroid {way} vec3 c; flat centroid {way} uint u; void main() {{ s; a; c; u; }}"
        )
    };
    let program = build_300(&shader("out"), &shader("in")).unwrap();
    assert!(program.has_flat_varyings);
    let pieces =
        ["(0) row0: vec4f", "centroid) row1", "flat, either) row2: vec4u", "row3", "bitcast<i32>"];
    assert_in_order(&program.fragment_wgsl, &pieces);
    let log = build_300("flat out float f; void main() {}", "in float f; void main() {}");
    assert!(log.unwrap_err().contains("flat in only one"));
}

#[test]
fn outputs_have_their_own_types_and_locations() {
    let fragment = "layout(location = 3) out uvec2 ids[2]; layout(location = 0) out float shade;
        void main() { ids[1] = uvec2(gl_FrontFacing); shade = gl_PointCoord.x; gl_FragDepth = .5; }";
    let program = build_300(EMPTY, fragment).unwrap();
    let found = program.outputs.iter().map(|it| (it.scalar, it.locations()));
    assert!(found.eq([(Scalar::Uint, 3..5), (Scalar::Float, 0..1)]));
    assert_in_order(
        &program.fragment_wgsl,
        &["(4) color4: vec4u", "frag_depth", "vec4u(ids_[1], 0, 1)"],
    );
}

#[test]
fn transform_feedback_records_the_named_outputs_in_order() {
    let vertex = format!(
        "{ES300} layout(location = 2) in vec2 p; out mat2x3 m; flat out int a[20]; out float f[70];
         uniform sampler2D s; void main() {{ a[1] = gl_VertexID; gl_Position = texture(s, p); }}"
    );
    let link = |names: &[&str], captures_separately| {
        let captured = names.iter().map(|name| name.to_string()).collect();
        let options = LinkOptions { captured, captures_separately, ..LinkOptions::default() };
        build_with(&vertex, &format!("{ES300}{EMPTY}"), &options)
    };
    let program = link(&["a[1]", "gl_Position", "m"], false).unwrap();
    assert!(program.captured.iter().map(|it| it.components()).eq([1, 4, 6]));
    let pieces = [
        "fn capture",
        "index * 2u + 0u",
        "index * 2u + 1u",
        "11u + 0u] = bitcast<u32>(a_[1])",
        "11u + 10u]",
    ];
    assert_in_order(&program.vertex_wgsl, &pieces);
    for (names, separately, reason) in [
        (&["p"][..], false, "no output"),
        (&["a[20]"], false, "no output"),
        (&["a", "a[3]"], false, "twice"),
        (&["f"], false, "more than"),
        (&["m"], true, "more than"),
        (&["a[0]", "a[1]", "a[2]", "a[3]", "a[4]"], true, "more than"),
    ] {
        assert!(link(names, separately).unwrap_err().contains(reason), "{names:?}");
    }
}

#[test]
fn bad_inputs_and_outputs() {
    for (stage, source, reason) in [
        (Stage::Vertex, "in bool b;", "input must be"),
        (Stage::Vertex, "in vec2 a[2];", "input must be"),
        (Stage::Vertex, "flat in int n;", "only a varying"),
        (Stage::Vertex, "out int n;", "must be flat"),
        (Stage::Vertex, "out flat int n;", "syntax error"),
        (Stage::Vertex, "out struct S { float f[2]; } s;", "no more than one"),
        (Stage::Vertex, "layout(location = 0) out float f;", "has a location"),
        (Stage::Vertex, "layout(location = 0) in float a, b;", "for one variable"),
        (Stage::Fragment, "invariant in float f;", "cannot be invariant"),
        (Stage::Fragment, "out mat2 m;", "an output must be"),
        (Stage::Fragment, "out vec4 a, b;", "needs a location"),
        (Stage::Fragment, "layout(location = 7) out vec4 a[2];", "passes the last"),
        (Stage::Fragment, "out vec4 a[2]; void f(int n) { a[n]; }", "must be constant"),
        (Stage::Fragment, "void f() { gl_FragColor; }", "undeclared"),
    ] {
        refused(stage, &format!("{ES300}{source}{EMPTY}"), reason);
    }
}
