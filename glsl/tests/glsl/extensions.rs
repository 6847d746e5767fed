//! WebGL 1's extensions.

use browserlab_glsl::{Features, Stage, compile};

use crate::{EMPTY, build, entry_points, refused};

fn with(extension: &str, body: &str) -> String {
    format!("#extension GL_EXT_{extension} : require\nvoid main() {{ {body} }}")
}

#[test]
fn draw_buffers_gives_a_colour_to_each_buffer() {
    let locations = |source: &str| build(EMPTY, source, &[]).unwrap().outputs[0].locations();
    let each = "for (int i = 0; i < gl_MaxDrawBuffers; i++) gl_FragData[i] = vec4(i);";
    assert_eq!(locations(&with("draw_buffers", each)), 0..8);
    assert_eq!(locations(&with("draw_buffers", "gl_FragColor = vec4(1);")), 0..8);
    assert_eq!(locations("void main() { gl_FragColor = vec4(1); }"), 0..1);
    refused(Stage::Fragment, "void main() { gl_FragData[1] = vec4(1); }", "out of range");
}

#[test]
fn frag_depth_has_an_entry_point_for_targets_with_no_depth() {
    let source = with("frag_depth", "gl_FragDepthEXT = .5;");
    let program = build(EMPTY, &source, &[]).unwrap();
    assert!(program.writes_depth);
    assert_eq!(entry_points(&program.fragment_wgsl), ["main", "without_depth"]);
    refused(Stage::Fragment, "void main() { gl_FragDepthEXT = .5; }", "needs the extension");
    refused(Stage::Fragment, &format!("{source}\n#extension all : disable"), "needs the extension");
}

#[test]
fn texture_lod_picks_levels_in_a_fragment_shader() {
    let samplers = "uniform sampler2D s; uniform samplerCube c;\n";
    let body = "gl_FragColor = texture2DProjLodEXT(s, vec4(1), 2.) + textureCubeGradEXT(c, vec3(1), vec3(0), vec3(0));";
    let source = samplers.to_owned() + &with("shader_texture_lod", body);
    let wgsl = build(EMPTY, &source, &[]).unwrap().fragment_wgsl;
    assert!(wgsl.contains("textureSampleLevel(") && wgsl.contains("textureSampleGrad("));
    refused(Stage::Fragment, &format!("{samplers}void main() {{ {body} }}"), "needs the extension");
}

#[test]
fn webgl_2_has_none_of_them() {
    let features = Features { webgl2: true, ..crate::features("") };
    for extension in ["draw_buffers", "frag_depth", "shader_texture_lod"] {
        assert!(compile(&with(extension, ""), Stage::Fragment, features).is_err());
    }
}
