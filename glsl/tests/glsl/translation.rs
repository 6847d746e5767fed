//! What GLSL allows and WGSL does not.

use crate::{EMPTY, ES300, build, entry_points, fragment, vertex};

#[test]
fn a_lit_textured_mesh_has_its_entry_points_and_bindings() {
    let program = build(
        "attribute vec3 position, normal; attribute vec2 uv; uniform mat4 matrix;
         varying vec2 vUv; varying vec3 vNormal;
         void main() {
           vUv = uv; vNormal = mat3(matrix) * normal; gl_Position = matrix * vec4(position, 1);
         }",
        "precision mediump float; varying vec2 vUv; varying vec3 vNormal;
         struct Light { vec3 direction, color; bool on; }; uniform Light lights[2];
         uniform sampler2D map;
         vec3 lit(Light light) { return light.color * max(dot(vNormal, light.direction), 0.); }
         void main() {
           gl_FragColor = texture2D(map, vUv);
           for (int i = 0; i < 2; i++) if (lights[i].on) gl_FragColor.rgb += lit(lights[i]);
         }",
        &[],
    )
    .unwrap();
    assert_eq!(entry_points(&program.vertex_wgsl), ["main", "points"]);
    assert_eq!(entry_points(&program.fragment_wgsl), ["main"]);
    assert!(program.fragment_wgsl.contains("textureSample(texture0, sampler0, "));
}

/// Asserts that the translation has these pieces in this order, whatever numbers its names got.
#[track_caller]
pub(crate) fn assert_in_order(wgsl: &str, pieces: &[&str]) {
    let mut plain = String::new();
    for letter in wgsl.chars() {
        let is_suffix = letter.is_ascii_digit() && plain.ends_with('_');
        if !is_suffix && letter != '\n' && !(letter == ' ' && plain.ends_with(' ')) {
            plain.push(letter);
        }
    }
    let mut rest = plain.as_str();
    for piece in pieces {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("no {piece} in {plain}")).1;
    }
}

#[test]
fn an_operand_is_read_before_a_later_one_changes_it() {
    let wgsl = vertex("void main() { float x = 1.; gl_PointSize = x + x++; }").vertex_wgsl;
    let pieces = ["let t1 = x_;", "let t2 = x_;", "x_ = (t2 + 1.0f);", "= (t1 + t2);"];
    assert_in_order(&wgsl, &pieces);
}

#[test]
fn effects_happen_only_in_the_branch_taken() {
    let source = "void main() { bool a; int n; a || ++n > 0; n = a ? (n *= 2, 7) : n--; }";
    let pieces = ["if !t1 { n_ = (n_ + 1i);", "if a_ { n_ = (n_ * 2i);", "else {", " - 1i);"];
    assert_in_order(&vertex(source).vertex_wgsl, &pieces);
}

#[test]
fn a_swizzle_can_be_an_output_argument() {
    let source = "void twice(inout vec2 v) { v *= 2.; } void main() { twice(gl_Position.wzy.zx); }";
    let pieces = ["= gl_Position.yw;", "(&t1);", "gl_Position.y = t2.x;", "gl_Position.w = t2.y;"];
    assert_in_order(&vertex(source).vertex_wgsl, &pieces);
}

#[test]
fn a_sampler_that_is_known_only_at_run_time_is_chosen_by_number() {
    let program = fragment(
        "struct Layer { float weight; samplerCube sky; sampler2D map; }; uniform Layer layers[2];
         vec4 read(Layer layer) { return layer.weight * texture2DProj(layer.map, vec3(1), 1.); }
         void main() {
           for (int i = 0; i < 2; i++) if (gl_FragCoord.x > 1.) gl_FragData[0] += read(layers[i]);
         }",
    );
    let pieces = ["case 1: {", "textureSampleBias(texture1", "case 3: {", "default"];
    assert_in_order(&program.fragment_wgsl, &pieces);
    assert_in_order(
        &program.fragment_wgsl,
        &["clamp(i_, 0i, 1i)", "main_outputs(vec4f(gl_FragData[0]))"],
    );
}

#[test]
fn what_wgsl_refuses_in_constants_is_left_to_run_time() {
    let program = vertex(
        "attribute float x;
         void main() {
           int n = int(x) / 0 + (2147483647 + 1) + 1 / 0 + (x, 1) / 0 + ivec2(x, 1e30).y;
           gl_Position = vec4(1. / 0., sqrt(-1.), clamp(x, 1., 0.), smoothstep(1., 1., x) / 0.);
         }",
    );
    assert_in_order(&program.vertex_wgsl, &["i32(-2147483648)", "from_bits(0x7f800000u)"]);
}

#[test]
fn wgsl_s_own_words_can_be_names() {
    let program = vertex(
        "struct fn { float let, _; }; uniform fn var; float f32 = var.let;
         float loop(float _) { if (_ > 0.) return _; } float loop(int t1) { { return 1.; } t1++; }
         void main() { gl_PointSize = loop(f32) + loop(1) + float(var == fn(1., 2.)); }",
    );
    let names: Vec<_> = program.uniforms.iter().map(|uniform| &uniform.name).collect();
    assert_eq!(names, ["var.let", "var._"]);
    assert_in_order(&program.vertex_wgsl, &["return f32();", "fn shade", "f32_ = "]);
}

#[test]
fn names_can_be_long_or_almost_numbers() {
    let long = "n".repeat(256);
    let source = format!("void main() {{ vec2 {long}; float _1 = 2.; {long}.y += _1; }}");
    assert_in_order(&vertex(&source).vertex_wgsl, &[&format!("{long}_.y = ")]);
}

#[test]
fn whole_uniforms_are_loaded_by_row_and_by_sampler_number() {
    let program = vertex(
        "uniform int n; uniform mat2 m[3]; uniform bvec2 flags[2]; uniform sampler2D maps[2];
         vec4 f(bvec2 b[2], sampler2D s[2]) { return texture2D(s[1], vec2(b[1])); }
         void main() { gl_Position = f(flags, maps) * m[n][1].x; }",
    );
    let pieces =
        ["bvec2_array2_load(9, 0), sampler2D_array2_load(11, 0)", "uniforms[2].x", "[4 + t2 * 2]"];
    assert_in_order(&program.vertex_wgsl, &pieces);
}

/// Tries each pattern with every mix of types, as constants and as variables, and counts the mixes
/// that compile. Each of those is validated.
fn accepted(patterns: &[String]) -> usize {
    accepted_of("", &["float", "vec3", "int", "ivec3", "bool", "bvec3", "mat3"], patterns)
}

fn accepted_of(version: &str, types: &[&str], patterns: &[String]) -> usize {
    let mut count = 0;
    for pattern in patterns {
        let holes = pattern.matches('#').count() as u32;
        for mix in 0..types.len().pow(holes) {
            let statement = |constants: u32| {
                (0..holes).fold(pattern.clone(), |text, hole| {
                    let ty = types[mix / types.len().pow(hole) % types.len()];
                    let is_constant = constants >> hole & 1 == 1;
                    let value = if is_constant { format!("{ty}(0)") } else { format!("a{ty}") };
                    text.replacen('#', &value, 1)
                })
            };
            let variables = String::from_iter(types.iter().map(|ty| format!("{ty} a{ty};")));
            let builds = |constants| {
                let main = format!(
                    "void main() {{ gl_Position = vec4(float({})); }}",
                    statement(constants)
                );
                build(&format!("{version}{variables} {main}"), &format!("{version}{EMPTY}"), &[])
                    .is_ok()
            };
            if builds(0) {
                count += 1;
                let first_is_written = pattern.contains("= #") && !pattern.contains("== #");
                assert!((1..1 << holes).all(|it| builds(it) || first_is_written && it & 1 == 1));
            }
        }
    }
    count
}

#[test]
fn every_operator_translates_for_exactly_its_types() {
    let binary = |symbols: &str| {
        accepted(&symbols.split(' ').map(|symbol| format!("# {symbol} #")).collect::<Vec<_>>())
    };
    assert_eq!(binary("+ - /"), 3 * 11);
    assert_eq!(binary("*"), 13);
    assert_eq!(binary("+= -= /= *="), 4 * 8 + 1);
    assert_eq!(binary("= =="), 2 * 7);
    assert_eq!(binary("< > && || ^^"), 2 * 2 + 3);
    assert_eq!(accepted(&["-#", "+#", "!#", "# ? # : #"].map(String::from)), 5 + 5 + 1 + 7);
}

#[test]
fn every_function_and_constructor_translates_for_exactly_its_types() {
    let calls = |names: &str, holes: &str| {
        accepted(&names.split(' ').map(|name| format!("{name}({holes})")).collect::<Vec<_>>())
    };
    assert_eq!(calls("radians degrees sin cos tan asin acos atan exp log exp2 log2", "#"), 24);
    assert_eq!(calls("sqrt inversesqrt abs sign floor ceil fract normalize length", "#"), 18);
    assert_eq!(calls("any all not", "#"), 3);
    assert_eq!(calls("atan pow reflect distance dot cross matrixCompMult", "#, #"), 12);
    assert_eq!(calls("mod min max step equal notEqual", "#, #"), 18);
    assert_eq!(calls("lessThan lessThanEqual greaterThan greaterThanEqual", "#, #"), 8);
    assert_eq!(calls("clamp mix smoothstep faceforward refract", "#, #, #"), 13);
    assert_eq!(calls("bool ivec2 vec3", "#"), 21);
    assert_eq!(calls("mat2 mat4 bvec4", "#"), 12);
    assert_eq!(calls("ivec4 mat2", "#, #"), 33 + 27);
}

#[test]
fn what_version_300_adds_translates_for_exactly_its_types() {
    let count = |types: &[&str], pattern: &str, words: &str| {
        accepted_of(
            ES300,
            types,
            &Vec::from_iter(words.split(' ').map(|it| pattern.replace('@', it))),
        )
    };
    let numbers = &["float", "vec2", "int", "ivec2", "uint", "uvec2", "bvec2"];
    assert_eq!(count(numbers, "# @ #", "% & | ^"), 4 * 8);
    assert_eq!(count(numbers, "# @ #", "<< >> /"), 3 * 12);
    assert_eq!(count(numbers, "# @ #", "%= ^= <<="), 6 + 6 + 12);
    assert_eq!(count(numbers, "@#", "~ -"), 4 + 6);
    assert_eq!(
        count(numbers, "@(#)", "sinh cosh tanh asinh acosh atanh trunc round roundEven"),
        18
    );
    assert_eq!(count(numbers, "@(#)", "abs sign isnan isinf uvec2"), 4 + 4 + 2 + 2 + 7);
    assert_eq!(
        count(numbers, "@(#)", "floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat"),
        8
    );
    assert_eq!(
        count(
            numbers,
            "@2x16(#)",
            "packSnorm packUnorm packHalf unpackSnorm unpackUnorm unpackHalf"
        ),
        6
    );
    assert_eq!(count(numbers, "@(#, #)", "min max lessThan equal"), 9 + 9 + 3 + 4);
    assert_eq!(count(numbers, "@(#, #, #)", "clamp mix"), 9 + 4);

    let matrices = &["float", "vec2", "vec3", "mat2", "mat2x3", "mat3x2", "mat4"];
    assert_eq!(count(matrices, "# @ #", "+ /"), 2 * 19);
    assert_eq!(count(matrices, "# @ #", "*"), 13 + 2 + 6 + 6);
    assert_eq!(count(matrices, "@(#)", "transpose determinant inverse mat3x4"), 4 + 2 + 2 + 5);
    assert_eq!(count(matrices, "@(#, #)", "outerProduct matrixCompMult"), 4 + 4);
}
