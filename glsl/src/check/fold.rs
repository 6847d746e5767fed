//! Evaluates constant expressions (section 5.10).
//!
//! All of them are, not only those that size an array: overflow and division by zero merely give
//! an unspecified value here, but in a constant expression of WGSL they are errors.

use super::constructors::{Source, sources};
use super::fold_builtins;
use super::operators::is_matrix_product;
use crate::log::Checked;
use crate::tree::{Expr, Op, Operator};
use crate::types::{Scalar, Ty};

/// Constant structures of constant structures would otherwise multiply in size with each line.
const MAX_COMPONENTS: usize = 1 << 14;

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
        (Op::Negate, [value]) if ty.scalar() != Some(Scalar::Float) => {
            value.iter().map(|&x| integer(Operator::Subtract, ty, 0.0, x)).collect()
        }
        (Op::Complement, [value]) => {
            value.iter().map(|&x| integer(Operator::BitXor, ty, x, -1.0)).collect()
        }
        (Op::Negate, [value]) => value.iter().map(|x| -x).collect(),
        (Op::Not, [value]) => vec![1.0 - value[0]],
        (Op::Binary(Operator::Multiply), [left, right])
            if is_matrix_product(&operands[0].ty, &operands[1].ty) =>
        {
            matrix_product(&operands[0].ty, left, right)
        }
        (Op::Binary(operator), [left, right]) => binary(*operator, ty, left, right),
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
        (Op::BuiltIn(name), _) => fold_builtins::evaluate(name, &values, ty)?,
        _ => return Err("not a constant expression".into()),
    };
    Ok(exact.into_iter().map(|value| convert(value, ty.scalar())).collect())
}

fn convert(value: f64, to: Option<Scalar>) -> f64 {
    match to {
        Some(Scalar::Float) => (value as f32).into(),
        // Between `int` and `uint` the bits stay. A float out of range has no specified result.
        Some(Scalar::Int) => (value as i64 as i32).into(),
        Some(Scalar::Uint) => (value as i64 as u32).into(),
        Some(Scalar::Bool) => (value != 0.0).into(),
        None => value,
    }
}

/// A vector is one row on the left, and one column on the right.
fn matrix_product(left_type: &Ty, left: &[f64], right: &[f64]) -> Vec<f64> {
    let rows = left_type.matrix().map_or(1, |(_, rows)| rows.into());
    let inner = left.len() / rows;
    let entry = |column: &[f64], row| (0..inner).map(|k| left[k * rows + row] * column[k]).sum();
    right.chunks(inner).flat_map(|column| (0..rows).map(move |row| entry(column, row))).collect()
}

fn binary(operator: Operator, ty: &Ty, left: &[f64], right: &[f64]) -> Vec<f64> {
    use Operator::*;
    let component = |at: usize| {
        // The remainder repeats a scalar for each component of the other operand.
        let (a, b) = (left[at % left.len()], right[at % right.len()]);
        match operator {
            Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor => {
                integer(operator, ty, a, b)
            }
            _ if ty.scalar().is_some_and(Scalar::is_integer) => integer(operator, ty, a, b),
            Add => a + b,
            Subtract => a - b,
            Multiply | And => a * b,
            Divide => a / b,
            Less => (a < b).into(),
            Greater => (a > b).into(),
            LessEqual => (a <= b).into(),
            GreaterEqual => (a >= b).into(),
            Equal => (left == right).into(),
            NotEqual | Xor => (left != right).into(),
            Or => a.max(b),
        }
    };
    (0..ty.components()).map(component).collect()
}

/// As WGSL computes it at run time: it wraps around, a shift takes five bits of its distance, and
/// dividing by zero gives the dividend.
fn integer(operator: Operator, ty: &Ty, a: f64, b: f64) -> f64 {
    let (a, b) = (a as i64, b as i64);
    let wide = match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a.wrapping_mul(b),
        Operator::Remainder => a.checked_rem(b).unwrap_or(0),
        Operator::ShiftLeft => a << (b & 31),
        Operator::ShiftRight => a >> (b & 31),
        Operator::BitAnd => a & b,
        Operator::BitOr => a | b,
        Operator::BitXor => a ^ b,
        _ => a.checked_div(b).unwrap_or(a),
    };
    convert((wide as u32).into(), ty.scalar())
}
