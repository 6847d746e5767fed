//! Directives and macros.

use browserlab_glsl::{Features, Stage, compile};

use crate::{holds, refused};

#[test]
fn macros_expand_as_in_c() {
    assert!(holds("#define twice(x) (2 * (x))\n#define f twice", "f(f(\n3)) == 12"));
    assert!(holds("const int n = 1;\n#define n (n + 1)\n#define same(x) x", "same(n) == 2"));
    assert!(holds("#define b (1) \\\n + 2\n#define none() 4", "b + none() + __LINE__ == 11"));
}

#[test]
fn a_macro_s_name_stays_spent_in_arguments_that_outlast_it() {
    assert!(holds("#define drop(x)\n#define start drop((start)", "start) true"));
}

#[test]
fn one_branch_is_taken_and_the_rest_can_hold_anything() {
    let source = "#if defined X && X\n $ é\n#if 1 / 0\n#else\n#bad\n#endif
        #elif defined(GL_ES) && (__VERSION__ >> 2) % 7 == 4\n#define N 2
        #elif 1\n#define N 3\n#else\n#define N 4\n#endif";
    assert!(holds(source, "N == 2"));
}

#[test]
fn the_log_has_the_line_and_the_token() {
    let log = |source| compile(source, Stage::Vertex, crate::features("")).unwrap_err();
    assert_eq!(log("/*\r\n*/void main() {\n x; }"), "ERROR: 0:3: 'x' : undeclared identifier\n");
    assert_eq!(log("#line 40\n\n#error no  way"), "ERROR: 0:41: 'error' : no way\n");
}

#[test]
fn bad_directives_are_refused() {
    for (source, reason) in [
        ("#if X\n#endif", "no macro has this name"),
        ("#if 1", "no #endif"),
        ("#endif", "there is no #if"),
        ("#version 300 es", "only version 100"),
        ("int n;\n#version 100", "before anything else"),
        ("#define A 1\n#define A 2", "another definition"),
        ("#undef GL_ES", "predefined"),
        ("#define f(a) a\nf(1, 2)", "number of macro arguments"),
        ("#extension GL_EXT_unknown : require", "not supported"),
        ("/* ", "comment has no end"),
    ] {
        refused(Stage::Vertex, source, reason);
    }
}

#[test]
fn derivatives_need_both_the_page_and_the_shader_to_ask() {
    let main = "void main() { if (gl_FrontFacing) gl_FragColor = fwidth(dFdx(gl_FragCoord)); }";
    let asking = format!("#extension GL_OES_standard_derivatives : enable\n{main}");
    assert!(crate::build(crate::EMPTY, &asking, &[]).unwrap().fragment_wgsl.contains("dpdx("));
    assert!(compile(&asking, Stage::Fragment, Features::default()).is_err());
    refused(Stage::Fragment, main, "needs the extension");
}
