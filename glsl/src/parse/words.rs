//! The words that cannot be names (sections 3.7 and 3.8, and WebGL's additions).

use crate::Version;
use crate::log::Checked;
use crate::types::Type;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "attribute", "const", "uniform", "varying", "break", "continue", "do", "for", "while", "if",
    "else", "in", "out", "inout", "void", "true", "false", "lowp", "mediump", "highp", "precision",
    "invariant", "discard", "return", "struct",
];
const KEYWORDS_300: &[&str] =
    &["layout", "centroid", "flat", "smooth", "switch", "case", "default"];
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "asm", "class", "union", "enum", "typedef", "template", "this", "goto", "inline", "noinline",
    "volatile", "public", "static", "extern", "external", "interface", "long", "short", "double",
    "half", "fixed", "unsigned", "superp", "input", "output", "hvec2", "hvec3", "hvec4", "dvec2",
    "dvec3", "dvec4", "fvec2", "fvec3", "fvec4", "sampler1D", "sampler1DShadow", "sampler2DRect",
    "sampler3DRect", "sampler2DRectShadow", "sizeof", "cast", "namespace", "using",
];
const RESERVED_100: &[&str] =
    &["packed", "switch", "default", "flat", "sampler3D", "sampler2DShadow"];
#[rustfmt::skip]
const RESERVED_300: &[&str] = &[
    "attribute", "varying", "coherent", "restrict", "readonly", "writeonly", "resource",
    "atomic_uint", "noperspective", "patch", "sample", "subroutine", "common", "partition",
    "active", "filter", "sampler1DArrayShadow",
];
/// Version 3.00 reserves these types, also after an `i` or a `u`.
#[rustfmt::skip]
const RESERVED_TYPES_300: &[&str] = &[
    "image1D", "image2D", "image3D", "imageCube", "image1DArray", "image2DArray", "imageBuffer",
    "sampler1D", "sampler1DArray", "sampler2DRect", "samplerBuffer", "sampler2DMS",
    "sampler2DMSArray",
];

pub(super) fn is_reserved(word: &str, version: Version) -> bool {
    let is_type = |word: &str| RESERVED_TYPES_300.contains(&word);
    RESERVED.contains(&word)
        || match version {
            Version::Es100 => RESERVED_100.contains(&word),
            Version::Es300 => {
                RESERVED_300.contains(&word)
                    || is_type(word)
                    || word.strip_prefix(['i', 'u']).is_some_and(is_type)
            }
        }
}

pub(super) fn is_identifier(word: &str, version: Version) -> bool {
    let is_keyword =
        KEYWORDS.contains(&word) || version == Version::Es300 && KEYWORDS_300.contains(&word);
    !is_keyword && !is_reserved(word, version) && Type::named(word, version).is_none()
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
