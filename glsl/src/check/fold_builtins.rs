//! The built-in functions on constants, by their defining formulas (3.00, sections 8.1 to 8.7).

use half::f16;

use crate::log::Checked;
use crate::types::Ty;

/// The components of the result, whose type is `ty`. The arguments fit one of the function's overloads.
pub(super) fn evaluate(name: &str, arguments: &[&[f64]], ty: &Ty) -> Checked<Vec<f64>> {
    let component = |at| {
        // The remainder repeats a scalar for each component of the other arguments.
        let scalars: Vec<_> = arguments.iter().map(|value| value[at % value.len()]).collect();
        (of_vectors(name, arguments, at))
            .or_else(|| of_matrices(name, arguments, ty, at))
            .or_else(|| of_bits(name, arguments[0], at))
            .or_else(|| of_scalars(name, &scalars))
    };
    (0..ty.components())
        .map(component)
        .collect::<Option<_>>()
        .ok_or("not a constant expression".into())
}

fn of_vectors(name: &str, arguments: &[&[f64]], at: usize) -> Option<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    Some(match (name, arguments) {
        ("length", [x]) => dot(x, x).sqrt(),
        ("distance", [a, b]) => a.iter().zip(*b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt(),
        ("dot", [a, b]) => dot(a, b),
        ("cross", [a, b]) => a[(at + 1) % 3] * b[(at + 2) % 3] - b[(at + 1) % 3] * a[(at + 2) % 3],
        ("normalize", [x]) => x[at] / dot(x, x).sqrt(),
        ("faceforward", [n, i, reference]) if dot(reference, i) < 0.0 => n[at],
        ("faceforward", [n, ..]) => -n[at],
        ("reflect", [i, n]) => i[at] - 2.0 * dot(n, i) * n[at],
        ("refract", [i, n, [eta]]) => {
            let k = 1.0 - eta * eta * (1.0 - dot(n, i).powi(2));
            if k < 0.0 { 0.0 } else { eta * i[at] - (eta * dot(n, i) + k.sqrt()) * n[at] }
        }
        ("any", [x]) => x.contains(&1.0).into(),
        ("all", [x]) => (!x.contains(&0.0)).into(),
        _ => return None,
    })
}

fn of_matrices(name: &str, arguments: &[&[f64]], ty: &Ty, at: usize) -> Option<f64> {
    let (columns, rows) = ty.matrix().unwrap_or((1, 1));
    let (column, row) = (at / usize::from(rows), at % usize::from(rows));
    Some(match (name, arguments) {
        ("outerProduct", [down, across]) => down[row] * across[column],
        ("transpose", [matrix]) => matrix[row * usize::from(columns) + column],
        ("determinant", [matrix]) => determinant(matrix),
        ("inverse", [matrix]) => cofactor(matrix, row, column) / determinant(matrix),
        _ => return None,
    })
}

/// By expansion along the first row.
fn determinant(matrix: &[f64]) -> f64 {
    let side = matrix.len().isqrt();
    let term = |column: usize| matrix[column * side] * cofactor(matrix, column, 0);
    if side == 1 { matrix[0] } else { (0..side).map(term).sum() }
}

fn cofactor(matrix: &[f64], column: usize, row: usize) -> f64 {
    let side = matrix.len().isqrt();
    let others = (0..matrix.len()).filter(|at| at / side != column && at % side != row);
    let minor = determinant(&Vec::from_iter(others.map(|at| matrix[at])));
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}

fn of_bits(name: &str, x: &[f64], at: usize) -> Option<f64> {
    let pack = |encode: fn(f64) -> u16| f64::from(encode(x[0])) + 65536.0 * f64::from(encode(x[1]));
    let half = || (x[0] as u32 >> (16 * at)) as u16;
    Some(match name {
        "floatBitsToInt" | "floatBitsToUint" => (x[at] as f32).to_bits().into(),
        "intBitsToFloat" | "uintBitsToFloat" => f32::from_bits(x[at] as i64 as u32).into(),
        "packSnorm2x16" => pack(|x| (x.clamp(-1.0, 1.0) * 32767.0).round() as i16 as u16),
        "packUnorm2x16" => pack(|x| (x.clamp(0.0, 1.0) * 65535.0).round() as u16),
        "packHalf2x16" => pack(|x| f16::from_f64(x).to_bits()),
        "unpackSnorm2x16" => (f64::from(half() as i16) / 32767.0).max(-1.0),
        "unpackUnorm2x16" => f64::from(half()) / 65535.0,
        "unpackHalf2x16" => f16::from_bits(half()).to_f64(),
        _ => return None,
    })
}

fn of_scalars(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("radians", [x]) => x.to_radians(),
        ("degrees", [x]) => x.to_degrees(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("atan", [y, x]) => y.atan2(*x),
        ("sinh", [x]) => x.sinh(),
        ("cosh", [x]) => x.cosh(),
        ("tanh", [x]) => x.tanh(),
        ("asinh", [x]) => x.asinh(),
        ("acosh", [x]) => x.acosh(),
        ("atanh", [x]) => x.atanh(),
        ("pow", [x, y]) => x.powf(*y),
        ("exp", [x]) => x.exp(),
        ("log", [x]) => x.ln(),
        ("exp2", [x]) => x.exp2(),
        ("log2", [x]) => x.log2(),
        ("sqrt", [x]) => x.sqrt(),
        ("inversesqrt", [x]) => x.sqrt().recip(),
        ("abs", [x]) => x.abs(),
        ("sign", [x]) => f64::from(*x > 0.0) - f64::from(*x < 0.0),
        ("floor", [x]) => x.floor(),
        ("ceil", [x]) => x.ceil(),
        ("trunc", [x]) => x.trunc(),
        ("round" | "roundEven", [x]) => x.round_ties_even(),
        ("isnan", [x]) => x.is_nan().into(),
        ("isinf", [x]) => x.is_infinite().into(),
        ("fract", [x]) => x - x.floor(),
        ("mod", [x, y]) => x - y * (x / y).floor(),
        ("min", [x, y]) => x.min(*y),
        ("max", [x, y]) => x.max(*y),
        ("clamp", [x, low, high]) => x.max(*low).min(*high),
        // A `bool` picks one side, even if the other is not a number.
        ("mix", [x, _, 0.0] | [_, x, 1.0]) => *x,
        ("mix", [x, y, a]) => x * (1.0 - a) + y * a,
        ("step", [edge, x]) => (x >= edge).into(),
        ("smoothstep", [low, high, x]) => {
            let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        ("matrixCompMult", [x, y]) => x * y,
        ("lessThan", [x, y]) => (x < y).into(),
        ("lessThanEqual", [x, y]) => (x <= y).into(),
        ("greaterThan", [x, y]) => (x > y).into(),
        ("greaterThanEqual", [x, y]) => (x >= y).into(),
        ("equal", [x, y]) => (x == y).into(),
        ("notEqual", [x, y]) => (x != y).into(),
        ("not", [x]) => 1.0 - x,
        _ => return None,
    })
}
