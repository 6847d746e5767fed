//! Evaluates constant expressions (section 5.10).
//!
//! All of them are, not only those that size an array: overflow and division by zero merely give
//! an unspecified value here, but in a constant expression of WGSL they are errors.

use super::constructors::{Source, sources};
use super::fold_builtins;
use crate::log::Checked;
use crate::tree::{Expr, Op, Operator};
use crate::types::{Scalar, Ty};

/// Constant structures of constant structures would otherwise multiply in size with each line.
const MAX_COMPONENTS: usize = 1024;

pub(super) fn evaluate(ty: &Ty, op: &Op, operands: &[Expr]) -> Checked<Vec<f64>> {
    let size = ty.components();
    if size > MAX_COMPONENTS {
        return Err(format!("a constant can have at most {MAX_COMPONENTS} components"));
    }
    let values: Vec<_> = operands.iter().filter_map(Expr::value).collect();
    let exact = match (op, values.as_slice()) {
        (Op::Field(index), [base]) => {
            base[operands[0].ty.fields()[*index].offset.components..][..size].to_vec()
        }
        (Op::Swizzle(picks), [base]) => picks.iter().map(|&at| base[usize::from(at)]).collect(),
        (Op::Index, [base, index]) => base[index[0] as usize * size..][..size].to_vec(),
        (Op::Negate, [value]) if ty.scalar() == Some(Scalar::Int) => {
            value.iter().map(|&x| integer(Operator::Subtract, 0, x as i32).into()).collect()
        }
        (Op::Negate, [value]) => value.iter().map(|x| -x).collect(),
        (Op::Not, [value]) => vec![1.0 - value[0]],
        (Op::Binary(operator), [left, right]) => binary(*operator, ty, operands, left, right),
        (Op::Conditional, [condition, yes, no]) => {
            if condition[0] == 0.0 { no } else { yes }.to_vec()
        }
        (Op::Sequence, [.., last]) => last.to_vec(),
        (Op::Construct, _) if ty.scalar().is_none() => values.concat(),
        (Op::Construct, _) => {
            let given = values.concat();
            let component = |source| match source {
                Source::Component(at) => given[at],
                Source::Literal(value) => value,
            };
            sources(ty, operands).into_iter().map(component).collect()
        }
        (Op::BuiltIn(name), _) => fold_builtins::evaluate(name, &values, size)?,
        _ => return Err("not a constant expression".into()),
    };
    Ok(exact.into_iter().map(|value| convert(value, ty.scalar())).collect())
}

fn convert(value: f64, to: Option<Scalar>) -> f64 {
    match to {
        Some(Scalar::Float) => (value as f32).into(),
        Some(Scalar::Int) => (value as i32).into(),
        Some(Scalar::Bool) => (value != 0.0).into(),
        None => value,
    }
}

fn binary(operator: Operator, ty: &Ty, operands: &[Expr], left: &[f64], right: &[f64]) -> Vec<f64> {
    use Operator::*;
    let side = operands.iter().find_map(|operand| operand.ty.matrix_side());
    let component = |at: usize| {
        // The remainder repeats a scalar for each component of the other operand.
        let (a, b) = (left[at % left.len()], right[at % right.len()]);
        match (operator, side) {
            (Multiply, Some(side)) if left.len() > 1 && right.len() > 1 => {
                // A vector is one row on the left, and one column on the right.
                let side = usize::from(side);
                let rows = left.len() / side;
                (0..side).map(|k| left[k * rows + at % rows] * right[at / rows * side + k]).sum()
            }
            _ if ty.scalar() == Some(Scalar::Int) => integer(operator, a as i32, b as i32).into(),
            (Add, _) => a + b,
            (Subtract, _) => a - b,
            (Multiply | And, _) => a * b,
            (Divide, _) => a / b,
            (Less, _) => (a < b).into(),
            (Greater, _) => (a > b).into(),
            (LessEqual, _) => (a <= b).into(),
            (GreaterEqual, _) => (a >= b).into(),
            (Equal, _) => (left == right).into(),
            (NotEqual | Xor, _) => (left != right).into(),
            (Or, _) => a.max(b),
        }
    };
    (0..ty.components()).map(component).collect()
}

/// As WGSL computes it at run time, where dividing by zero gives the dividend.
fn integer(operator: Operator, a: i32, b: i32) -> i32 {
    match operator {
        Operator::Add => a.wrapping_add(b),
        Operator::Subtract => a.wrapping_sub(b),
        Operator::Multiply => a.wrapping_mul(b),
        _ => a.checked_div(b).unwrap_or(a),
    }
}
