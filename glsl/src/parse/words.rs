//! The words that cannot be names (sections 3.7 and 3.8, and WebGL's additions).

use crate::log::Checked;
use crate::types::Type;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "attribute", "const", "uniform", "varying", "break", "continue", "do", "for", "while", "if",
    "else", "in", "out", "inout", "void", "true", "false", "lowp", "mediump", "highp", "precision",
    "invariant", "discard", "return", "struct",
];
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "asm", "class", "union", "enum", "typedef", "template", "this", "packed", "goto", "switch",
    "default", "inline", "noinline", "volatile", "public", "static", "extern", "external",
    "interface", "flat", "long", "short", "double", "half", "fixed", "unsigned", "superp", "input",
    "output", "hvec2", "hvec3", "hvec4", "dvec2", "dvec3", "dvec4", "fvec2", "fvec3", "fvec4",
    "sampler1D", "sampler3D", "sampler1DShadow", "sampler2DShadow", "sampler2DRect",
    "sampler3DRect", "sampler2DRectShadow", "sizeof", "cast", "namespace", "using",
];

pub(super) fn is_reserved(word: &str) -> bool {
    RESERVED.contains(&word)
}

pub(super) fn is_identifier(word: &str) -> bool {
    !KEYWORDS.contains(&word) && !is_reserved(word) && Type::named(word).is_none()
}

pub(super) fn declarable(name: &str) -> Checked<()> {
    match ["gl_", "webgl_", "_webgl_"].into_iter().find(|prefix| name.starts_with(prefix)) {
        Some(prefix) => Err(format!("names that start with {prefix} are reserved")),
        // WebGL's text allows these, but its test of reserved words still has them refused.
        None if name.contains("__") => {
            Err("names with two underscores in a row are reserved".into())
        }
        None => Ok(()),
    }
}
