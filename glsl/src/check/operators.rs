//! Which types each operator takes and gives (sections 5.7 to 5.9, and 5.11).

use super::node;
use crate::log::Checked;
use crate::tree::{Expr, Op, Operator};
use crate::types::{Scalar, Ty};

pub(crate) fn unary(symbol: &str, operand: Expr) -> Checked<Expr> {
    let op = match symbol {
        "!" if operand.ty == Ty::BOOL => Op::Not,
        "-" if is_numeric(&operand.ty) => Op::Negate,
        // The same value, but no longer something to assign to.
        "+" if is_numeric(&operand.ty) => Op::Sequence,
        _ => return Err(format!("the operator does not apply to {}", operand.ty)),
    };
    node(operand.ty.clone(), op, vec![operand])
}

pub(crate) fn binary(operator: Operator, left: Expr, right: Expr) -> Checked<Expr> {
    node(result(operator, &left.ty, &right.ty)?, Op::Binary(operator), vec![left, right])
}

pub(crate) fn assign(operator: Option<Operator>, target: Expr, value: Expr) -> Checked<Expr> {
    let ty = match operator {
        Some(operator) => result(operator, &target.ty, &value.ty)?,
        None => value.ty.clone(),
    };
    assignable(&target.ty, &ty)?;
    node(ty, Op::Assign(operator), vec![target, value])
}

pub(crate) fn assignable(target: &Ty, value: &Ty) -> Checked<()> {
    if target != value {
        Err(format!("cannot convert from {value} to {target}"))
    } else if !target.is_plain() {
        Err("arrays and samplers cannot be assigned, even inside a structure".into())
    } else {
        Ok(())
    }
}

/// `++` or `--`, on either side.
pub(crate) fn step(symbol: &str, postfix: bool, target: Expr) -> Checked<Expr> {
    let Some(scalar @ (Scalar::Float | Scalar::Int)) = target.ty.scalar() else {
        return Err(format!("the operator does not apply to {}", target.ty));
    };
    let operator = if symbol == "++" { Operator::Add } else { Operator::Subtract };
    let op = if postfix { Op::Postfix(operator) } else { Op::Assign(Some(operator)) };
    node(target.ty.clone(), op, vec![target, Expr::constant(Ty::vector(scalar, 1), [1.0])])
}

pub(crate) fn conditional(condition: Expr, yes: Expr, no: Expr) -> Checked<Expr> {
    let condition = boolean(condition)?;
    if yes.ty != no.ty {
        return Err(format!("one branch is {} and the other is {}", yes.ty, no.ty));
    }
    if yes.ty.has_array() || yes.ty.has_sampler() {
        return Err("the operator does not apply to arrays or samplers".into());
    }
    node(yes.ty.clone(), Op::Conditional, vec![condition, yes, no])
}

pub(crate) fn sequence(first: Expr, last: Expr) -> Checked<Expr> {
    node(last.ty.clone(), Op::Sequence, vec![first, last])
}

pub(crate) fn boolean(condition: Expr) -> Checked<Expr> {
    if condition.ty == Ty::BOOL {
        Ok(condition)
    } else {
        Err(format!("the condition is {}, and must be bool", condition.ty))
    }
}

fn is_numeric(ty: &Ty) -> bool {
    matches!(ty.scalar(), Some(Scalar::Float | Scalar::Int))
}

fn result(operator: Operator, left: &Ty, right: &Ty) -> Checked<Ty> {
    use Operator::*;
    let boolean_if = |fits: bool| (fits && left == right).then_some(Ty::BOOL);
    let ty = match operator {
        And | Or | Xor => boolean_if(*left == Ty::BOOL),
        Equal | NotEqual => boolean_if(left.is_plain()),
        Less | Greater | LessEqual | GreaterEqual => {
            boolean_if(left.is_scalar() && is_numeric(left))
        }
        Add | Subtract | Multiply | Divide => arithmetic(operator, left, right).cloned(),
    };
    ty.ok_or_else(|| format!("the operator does not apply to {left} and {right}"))
}

fn arithmetic<'a>(operator: Operator, left: &'a Ty, right: &'a Ty) -> Option<&'a Ty> {
    let transforms = |matrix: &Ty, vector: &Ty| {
        let column = matrix.matrix_side().map(|side| Ty::vector(Scalar::Float, side));
        operator == Operator::Multiply && column.as_ref() == Some(vector)
    };
    if !is_numeric(left) || left.scalar() != right.scalar() {
        None
    } else if left == right || right.is_scalar() || transforms(right, left) {
        Some(left)
    } else {
        (left.is_scalar() || transforms(left, right)).then_some(right)
    }
}
