//! The built-in functions and their signatures (section 8). Texture lookups are in `lookups.rs`.

use crate::extension::Extension;
use crate::types::{Scalar, Ty, Type};
use crate::{Stage, Version};

/// Functions that share their overloads. An overload is a letter for each parameter, and then one
/// for the result:
///
/// - `f`, `j`, `n` and `t` are `float`, `int`, `uint` and `bool`. `2` and `3` are `vec2` and `vec3`.
/// - `v`, `i`, `u` and `b` are any `vec`, `ivec`, `uvec` and `bvec`. `g`, `I`, `U` and `B` are the
///   same, or a scalar. Within one overload these all have the same size.
/// - `m` is any matrix with that many columns, `w` its transpose and `c` its column. `q` is square.
type Family = (&'static [&'static str], &'static [&'static str]);

const ARITHMETIC: &[Family] = &[
    (&["radians", "degrees", "sin", "cos", "tan", "asin", "acos"], &["gg"]),
    (&["exp", "log", "exp2", "log2", "sqrt", "inversesqrt"], &["gg"]),
    (&["abs", "sign", "floor", "ceil", "fract", "normalize"], &["gg"]),
    (&["atan"], &["gg", "ggg"]),
    (&["pow", "reflect"], &["ggg"]),
    (&["mod", "min", "max"], &["ggg", "gfg"]),
    (&["clamp"], &["gggg", "gffg"]),
    (&["mix"], &["gggg", "ggfg"]),
    (&["step"], &["ggg", "fgg"]),
    (&["smoothstep"], &["gggg", "ffgg"]),
    (&["length"], &["gf"]),
    (&["distance", "dot"], &["ggf"]),
    (&["cross"], &["333"]),
    (&["faceforward"], &["gggg"]),
    (&["refract"], &["ggfg"]),
    (&["matrixCompMult"], &["mmm"]),
    (&["lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual"], &["vvb", "iib"]),
    (&["equal", "notEqual"], &["vvb", "iib", "bbb"]),
    (&["any", "all"], &["bt"]),
    (&["not"], &["bb"]),
];
/// The functions and the overloads that version 3.00 adds.
const ARITHMETIC_300: &[Family] = &[
    (&["sinh", "cosh", "tanh", "asinh", "acosh", "atanh"], &["gg"]),
    (&["trunc", "round", "roundEven"], &["gg"]),
    (&["abs", "sign"], &["II"]),
    (&["modf"], &["ggg"]),
    (&["min", "max"], &["III", "IjI", "UUU", "UnU"]),
    (&["clamp"], &["IIII", "IjjI", "UUUU", "UnnU"]),
    (&["mix"], &["ggBg"]),
    (&["isnan", "isinf"], &["gB"]),
    (&["floatBitsToInt"], &["gI"]),
    (&["floatBitsToUint"], &["gU"]),
    (&["intBitsToFloat"], &["Ig"]),
    (&["uintBitsToFloat"], &["Ug"]),
    (&["packSnorm2x16", "packUnorm2x16", "packHalf2x16"], &["2n"]),
    (&["unpackSnorm2x16", "unpackUnorm2x16", "unpackHalf2x16"], &["n2"]),
    (&["outerProduct"], &["cvm"]),
    (&["transpose"], &["mw"]),
    (&["determinant"], &["qf"]),
    (&["inverse"], &["qq"]),
    (&["lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual"], &["uub"]),
    (&["equal", "notEqual"], &["uub"]),
];
const DERIVATIVES: &[Family] = &[(&["dFdx", "dFdy", "fwidth"], &["gg"])];

/// A built-in function with all of its overloads.
pub(crate) struct BuiltIn {
    pub name: &'static str,
    pub extension: Option<Extension>,
    overloads: Vec<&'static str>,
}

pub(crate) fn find(name: &str, stage: Stage, version: Version) -> Option<BuiltIn> {
    let added = if version == Version::Es300 { ARITHMETIC_300 } else { &[] };
    let derivatives = if stage == Stage::Fragment { DERIVATIVES } else { &[] };
    let (mut known, mut overloads) = (None, Vec::new());
    for (names, more) in [ARITHMETIC, added, derivatives].into_iter().flatten() {
        if let Some(name) = names.iter().find(|known| **known == name) {
            known = Some(*name);
            overloads.extend(*more);
        }
    }
    let is_extended = version == Version::Es100 && !is_arithmetic(name);
    Some(BuiltIn {
        name: known?,
        extension: is_extended.then_some(Extension::Derivatives),
        overloads,
    })
}

/// Whether the result comes from the arguments alone, so that it can be a constant.
pub(super) fn is_arithmetic(name: &str) -> bool {
    !DERIVATIVES.iter().any(|(names, _)| names.contains(&name))
}

impl BuiltIn {
    /// The result of the overload that takes exactly these types.
    pub(crate) fn result(&self, arguments: &[&Ty]) -> Option<Ty> {
        self.overloads.iter().find_map(|overload| {
            let (&result, parameters) = overload.as_bytes().split_last()?;
            let fits = |&(size, rows): &(u8, u8)| {
                let expected = parameters.iter().map(|&letter| decode(letter, size, rows));
                expected.eq(arguments.iter().map(|&ty| Some(ty.clone())))
            };
            let mut shapes = (2..=4).flat_map(|rows| (1..=4).map(move |size| (size, rows)));
            let (size, rows) = shapes.find(fits)?;
            decode(result, size, rows)
        })
    }
}

fn decode(letter: u8, size: u8, rows: u8) -> Option<Ty> {
    Some(match (letter, size) {
        (b'f', _) => Ty::FLOAT,
        (b'j', _) => Ty::INT,
        (b'n', _) => Ty::UINT,
        (b't', _) => Ty::BOOL,
        (b'2' | b'3', _) => Ty::vector(Scalar::Float, letter - b'0'),
        (b'g', _) | (b'v', 2..) => Ty::vector(Scalar::Float, size),
        (b'I', _) | (b'i', 2..) => Ty::vector(Scalar::Int, size),
        (b'U', _) | (b'u', 2..) => Ty::vector(Scalar::Uint, size),
        (b'B', _) | (b'b', 2..) => Ty::vector(Scalar::Bool, size),
        (b'c', _) => Ty::vector(Scalar::Float, rows),
        (b'm', 2..) => Ty::Basic(Type::Matrix(size, rows)),
        (b'w', 2..) => Ty::Basic(Type::Matrix(rows, size)),
        (b'q', 2..) => Ty::Basic(Type::Matrix(size, size)),
        _ => return None,
    })
}
