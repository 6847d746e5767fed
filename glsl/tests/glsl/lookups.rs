//! The texture functions of version 3.00.

use browserlab_glsl::{Stage, compile};

use crate::{EMPTY, ES300, build_300, features, refused};

/// Each `#` is a size from 2 to 4. The count is that of the overloads in section 8.8, with each
/// kind of sampler and each optional bias counted apart.
const FUNCTIONS: [(&str, &[&str], usize); 15] = [
    ("textureSize", &["1"], 15),
    ("texture", &["vec#(1)", "vec#(1), 1."], 15 + 14),
    ("textureProj", &["vec#(1)", "vec#(1), 1."], 2 * 10),
    ("textureLod", &["vec#(1), 1."], 13),
    ("textureOffset", &["vec#(1), ivec#(-1)", "vec#(1), ivec#(1), 1."], 2 * 10),
    ("texelFetch", &["ivec#(1), 1"], 9),
    ("texelFetchOffset", &["ivec#(1), 1, ivec#(7)"], 9),
    ("textureProjOffset", &["vec#(1), ivec#(1)", "vec#(1), ivec#(1), 1."], 2 * 10),
    ("textureLodOffset", &["vec#(1), 1., ivec#(1)"], 10),
    ("textureProjLod", &["vec#(1), 1."], 10),
    ("textureProjLodOffset", &["vec#(1), 1., ivec#(1)"], 10),
    ("textureGrad", &["vec#(1), vec#(0), vec#(0)"], 15),
    ("textureGradOffset", &["vec#(1), vec#(0), vec#(0), ivec#(-8)"], 11),
    ("textureProjGrad", &["vec#(1), vec#(0), vec#(0)"], 10),
    ("textureProjGradOffset", &["vec#(1), vec#(0), vec#(0), ivec#(1)"], 10),
];

fn sampler_types() -> Vec<String> {
    let plain = ["2D", "3D", "Cube", "2DArray"]
        .map(|shape| ["", "i", "u"].map(|it| format!("{it}sampler{shape}")));
    let shadow = ["2D", "Cube", "2DArray"].map(|shape| format!("sampler{shape}Shadow"));
    plain.into_iter().flatten().chain(shadow).collect()
}

fn with_each_size(pattern: &str) -> Vec<String> {
    if !pattern.contains('#') {
        return vec![pattern.into()];
    }
    ["2", "3", "4"]
        .iter()
        .flat_map(|size| with_each_size(&pattern.replacen('#', size, 1)))
        .collect()
}

/// It reads one sampler by its name, and another as a parameter.
fn shader(ty: &str, name: &str, arguments: &str) -> String {
    format!(
        "precision highp {ty}; uniform {ty} s[2]; float x;
         void f({ty} given) {{ x = float({name}(given, {arguments})); }}
         void main() {{ x = float({name}(s[0], {arguments})); f(s[1]); }}"
    )
}

#[test]
fn every_overload_translates_and_there_are_no_others() {
    for (name, patterns, expected) in FUNCTIONS {
        let mut count = 0;
        for arguments in patterns.iter().flat_map(|pattern| with_each_size(pattern)) {
            for ty in sampler_types() {
                let source = shader(&ty, name, &arguments);
                let compiles =
                    |stage| compile(&format!("{ES300}{source}"), stage, features(ES300)).is_ok();
                if compiles(Stage::Fragment) {
                    count += 1;
                    build_300(if compiles(Stage::Vertex) { &source } else { EMPTY }, &source)
                        .unwrap();
                }
            }
        }
        assert_eq!(count, expected, "{name}");
    }
}

#[test]
fn an_offset_is_a_small_constant_and_a_bias_is_for_fragments() {
    for (call, reason) in [
        ("textureOffset(s, vec2(0), ivec2(8))", "from -8 to 7"),
        ("textureOffset(s, vec2(0), ivec2(gl_VertexID))", "must be a constant"),
        ("texture(s, vec2(0), 1.)", "no function"),
        ("texture2D(s, vec2(0))", "no function"),
    ] {
        refused(
            Stage::Vertex,
            &format!("{ES300} uniform sampler2D s; void main() {{ {call}; }}"),
            reason,
        );
    }
}

#[test]
fn only_a_sampler_of_integers_has_a_row_for_its_state() {
    let source = "uniform highp usampler2D ids; uniform sampler2D map; uniform vec4 v; void main() { ids; map; v; }";
    let program = build_300(EMPTY, source).unwrap();
    assert!(program.samplers.iter().map(|it| it.state_row).eq([Some(3), None]));
    assert_eq!(program.rows, 4);
}
