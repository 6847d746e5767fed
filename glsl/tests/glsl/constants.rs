//! The values of constant expressions.

use crate::holds;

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
    assert!(holds(s, "s.v.zx == vec2(4, 2) && s != S(1, vec3(2)) && gl_MaxVaryingVectors == 12"));
    assert!(holds("", "mod(vec2(-1, 7), 3.) == vec2(2, 1) && length(vec2(3, 4)) == 5."));
    assert!(holds("", "cross(vec3(1, 0, 0), vec3(0, 1, 0)).z == 1. && sign(0.) == 0."));
}
