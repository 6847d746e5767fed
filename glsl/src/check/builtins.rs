//! The built-in functions and their signatures (section 8).

use crate::Stage;
use crate::types::{Scalar, Ty, Type};

/// Functions that share their overloads. An overload is a letter for each parameter, and then one
/// for the result:
///
/// - `f` and `t` are `float` and `bool`, and `2`, `3` and `4` are float vectors of those sizes.
/// - `S` and `C` are `sampler2D` and `samplerCube`.
/// - `g` is `float` or any float vector. `v`, `i`, `b` and `m` are any `vec`, `ivec`, `bvec` and
///   `mat`. Within one overload these all have the same size.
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
const VERTEX_LOOKUPS: &[Family] = &[
    (&["texture2D"], &["S24"]),
    (&["texture2DProj"], &["S34", "S44"]),
    (&["textureCube"], &["C34"]),
    (&["texture2DLod"], &["S2f4"]),
    (&["texture2DProjLod"], &["S3f4", "S4f4"]),
    (&["textureCubeLod"], &["C3f4"]),
];
const FRAGMENT_LOOKUPS: &[Family] = &[
    (&["texture2D"], &["S24", "S2f4"]),
    (&["texture2DProj"], &["S34", "S44", "S3f4", "S4f4"]),
    (&["textureCube"], &["C34", "C3f4"]),
];
const DERIVATIVES: &[Family] = &[(&["dFdx", "dFdy", "fwidth"], &["gg"])];

/// A built-in function with all of its overloads.
pub(crate) struct BuiltIn {
    pub name: &'static str,
    overloads: &'static [&'static str],
}

pub(crate) fn find(name: &str, stage: Stage, derivatives: bool) -> Option<BuiltIn> {
    let tables: &[_] = match stage {
        Stage::Vertex => &[ARITHMETIC, VERTEX_LOOKUPS],
        Stage::Fragment if derivatives => &[ARITHMETIC, FRAGMENT_LOOKUPS, DERIVATIVES],
        Stage::Fragment => &[ARITHMETIC, FRAGMENT_LOOKUPS],
    };
    tables.iter().copied().flatten().find_map(|&(names, overloads)| {
        names.iter().find(|known| **known == name).map(|name| BuiltIn { name, overloads })
    })
}

/// Whether the result comes from the arguments alone, so that it can be a constant.
pub(super) fn is_arithmetic(name: &str) -> bool {
    ARITHMETIC.iter().any(|(names, _)| names.contains(&name))
}

impl BuiltIn {
    /// The result of the overload that takes exactly these types.
    pub(crate) fn result(&self, arguments: &[&Ty]) -> Option<Ty> {
        self.overloads.iter().find_map(|overload| {
            let (&result, parameters) = overload.as_bytes().split_last()?;
            let fits = |size: &u8| {
                let expected = parameters.iter().map(|&letter| decode(letter, *size));
                expected.eq(arguments.iter().map(|&ty| Some(ty.clone())))
            };
            decode(result, (1..=4).find(fits)?)
        })
    }
}

fn decode(letter: u8, size: u8) -> Option<Ty> {
    Some(match (letter, size) {
        (b'f', _) => Ty::FLOAT,
        (b't', _) => Ty::BOOL,
        (b'2'..=b'4', _) => Ty::vector(Scalar::Float, letter - b'0'),
        (b'S', _) => Ty::Basic(Type::Sampler2D),
        (b'C', _) => Ty::Basic(Type::SamplerCube),
        (b'g', _) | (b'v', 2..) => Ty::vector(Scalar::Float, size),
        (b'i', 2..) => Ty::vector(Scalar::Int, size),
        (b'b', 2..) => Ty::vector(Scalar::Bool, size),
        (b'm', 2..) => Ty::Basic(Type::Matrix(size)),
        _ => return None,
    })
}
