//! The built-in functions on constants, by their defining formulas (sections 8.1 to 8.6).

use crate::log::Checked;

/// The `size` components of the result. The arguments fit one of the function's overloads.
pub(super) fn evaluate(name: &str, arguments: &[&[f64]], size: usize) -> Checked<Vec<f64>> {
    let component = |at| {
        // The remainder repeats a scalar for each component of the other arguments.
        let scalars: Vec<_> = arguments.iter().map(|value| value[at % value.len()]).collect();
        of_vectors(name, arguments, at).or_else(|| of_scalars(name, &scalars))
    };
    (0..size).map(component).collect::<Option<_>>().ok_or("not a constant expression".into())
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
        ("fract", [x]) => x - x.floor(),
        ("mod", [x, y]) => x - y * (x / y).floor(),
        ("min", [x, y]) => x.min(*y),
        ("max", [x, y]) => x.max(*y),
        ("clamp", [x, low, high]) => x.max(*low).min(*high),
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
