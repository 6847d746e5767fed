//! The values of constant expressions.

use crate::{ES300, holds};

#[test]
fn arithmetic_is_that_of_32_bits() {
    assert!(holds("", "7 / 2 == 3 && -7 / 2 == -3 && 010 + 0x10 == 24 && int(-1.9) == -1"));
    assert!(holds("", "16777216. + 1. == 16777216. && 2147483647 + 1 < 0"));
    assert!(!holds("", "true ^^ bool(.5)"));
}

#[test]
fn matrices_are_stored_by_columns() {
    let m = "const mat2 m = mat2(1, 2, 3, 4);";
    assert!(holds(m, "m * vec2(1, 10) == vec2(31, 42) && vec2(1, 10) * m == vec2(21, 43)"));
    assert!(holds(m, "m * mat2(0, 1, 2, 0) == mat2(3, 4, 2, 4) && m[1][0] == 3."));
    assert!(holds(m, "mat3(m) == mat3(1, 2, 0, 3, 4, 0, 0, 0, 1) && mat2(2) == mat2(2, 0, 0, 2)"));
}

#[test]
fn structures_and_built_in_functions_are_constant_too() {
    let s = "struct S { int n; vec3 v; }; const S s = S(1, vec3(2, 3, 4));";
    assert!(holds(s, "s.v.zx == vec2(4, 2) && s != S(1, vec3(2)) && gl_MaxVaryingVectors == 16"));
    assert!(holds("", "mod(vec2(-1, 7), 3.) == vec2(2, 1) && length(vec2(3, 4)) == 5."));
    assert!(holds("", "cross(vec3(1, 0, 0), vec3(0, 1, 0)).z == 1. && sign(0.) == 0."));
}

#[test]
fn integers_wrap_and_keep_their_bits() {
    assert!(holds(ES300, "0u - 1u == 0xffffffffu && uint(-2) == 4294967294U && int(~0u) == -1"));
    assert!(holds(ES300, "-8 >> 1 == -4 && uint(-8) >> 28 == 15u && 1 << 31u < 0 && -(1u) > 1u"));
    assert!(holds(ES300, "(ivec2(5, 6) & 3) == ivec2(1, 2) && (5 ^ 1 | 8) == 12 && 7 % 4 == 3"));
    assert!(holds(ES300, "0xffffffffu * 0xffffffffu == 1u && 0xfffffffeu / 2u == 0x7fffffffu"));
}

#[test]
fn matrices_need_not_be_square() {
    let m = format!("{ES300} const mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6);");
    assert!(holds(&m, "m * vec2(1, 10) == vec3(41, 52, 63) && vec3(1, 1, 0) * m == vec2(3, 9)"));
    assert!(holds(&m, "transpose(m) * m == mat2(14, 32, 32, 77) && mat3x2(m)[1] == vec2(4, 5)"));
    assert!(holds(&m, "outerProduct(vec3(1, 2, 3), vec2(1, 2)) == mat2x3(1, 2, 3, 2, 4, 6)"));
    assert!(holds(
        &m,
        "inverse(mat2(1, 2, 3, 4)) == mat2(-2, 1, 1.5, -.5) && determinant(mat4(2)) == 16."
    ));
}

#[test]
fn arrays_and_packed_numbers_are_constant() {
    let a = format!("{ES300} const int k[] = int[](4, 5, 6);");
    assert!(holds(
        &a,
        "k.length() == 3 && k[2u] == 6 && k != int[3](4, 5, 7) && __VERSION__ == 300"
    ));
    assert!(holds(ES300, "packHalf2x16(vec2(1, -2)) == 0xc0003c00u && floatBitsToInt(-1.f) < 0"));
    assert!(holds(ES300, "unpackSnorm2x16(packSnorm2x16(vec2(-3, 1))) == vec2(-1, 1)"));
    assert!(holds(ES300, "isinf(1e40) && roundEven(2.5) == 2. && mix(1., 1. / 0., false) == 1."));
}
