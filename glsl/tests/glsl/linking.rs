//! What two shaders must agree on, and where their inputs go.

use browserlab_glsl::Dimension;

use crate::{EMPTY, build};

#[test]
fn active_uniforms_are_flattened_into_rows_and_samplers() {
    let program = build(
        "uniform mat3 m[2]; uniform bool both; uniform float idle; void never() { idle; }
         void main() { m; both; }",
        "struct L { lowp vec2 at; sampler2D maps[2]; }; uniform L l[2]; uniform bool both;
         uniform samplerCube sky; void main() { l; both; sky; }",
        &[],
    )
    .unwrap();
    let found: Vec<_> =
        program.uniforms.iter().map(|it| (&*it.name, it.array_length, it.place)).collect();
    let expected = [
        ("m", Some(2), 2),
        ("both", None, 8),
        ("l[0].at", None, 9),
        ("l[0].maps", Some(2), 0),
        ("l[1].at", None, 10),
        ("l[1].maps", Some(2), 2),
        ("sky", None, 4),
    ];
    assert_eq!(found, expected);
    assert_eq!(program.rows, 11);
    let dimensions = program.samplers[3..].iter().map(|sampler| sampler.ty.dimension);
    assert!(dimensions.eq([Dimension::D2, Dimension::Cube]));
}

#[test]
fn attributes_go_where_they_are_bound_or_else_where_they_fit() {
    let source = "attribute vec2 a, b, idle; attribute mat3 m; void main() { a; b; m; }";
    let locations = |bound| {
        let program = build(source, EMPTY, bound)?;
        Ok::<Vec<_>, String>(program.attributes.iter().map(|it| it.location).collect())
    };
    assert_eq!(locations(&[("b", 1), ("idle", 1)]).unwrap(), [0, 1, 2]);
    assert!(locations(&[("m", 0), ("a", 2)]).unwrap_err().contains("overlaps"));
    assert!(locations(&[("m", 14)]).is_err());
    assert!(locations(&[("m", u32::MAX)]).is_err());
}

#[test]
fn varyings_fit_exactly_when_the_packing_rules_say_so() {
    let links = |declarations: &str| {
        let source = format!("precision highp float; {declarations} void main() {{ a; b; }}");
        build(&source, &source, &[]).is_ok()
    };
    assert!(links("varying vec3 a[16]; varying float b[16];"));
    assert!(links("varying vec2 a[16], b[16];"));
    assert!(links("varying mat2 a[6]; varying mat4 b;"));
    assert!(!links("varying mat2 a[7]; varying mat3 b;"));
    assert!(!links("varying float a[17], b;"));
    assert!(!links("varying vec3 a[16]; varying vec2 b;"));
}

#[test]
fn disagreements_and_excesses_are_named() {
    for (vertex, fragment, reason) in [
        ("float x;", "varying lowp float x;", "not declared in the vertex shader"),
        ("varying vec2 x;", "varying lowp float x;", "another type"),
        ("invariant varying float x;", "varying lowp float x;", "invariant"),
        ("#pragma STDGL invariant(all)\nvarying float x;", "varying lowp float x;", "invariant"),
        ("uniform int x;", "uniform int x;", "another precision"),
        ("uniform vec4 x[257];", "int x;", "do not fit in 256"),
        ("int x;", "uniform sampler2D x[17];", "more than 16 samplers"),
    ] {
        let [vertex, fragment] = [vertex, fragment].map(|it| format!("{it} void main() {{ x; }}"));
        let log = build(&vertex, &fragment, &[]).unwrap_err();
        assert!(log.contains(reason), "{log}");
    }
}
