//! Which types each operator takes and gives (sections 5.7 to 5.9, and 5.11).

use super::node;
use crate::log::Checked;
use crate::tree::{Expr, Op, Operator};
use crate::types::{Scalar, Ty, Type};

pub(crate) fn unary(symbol: &str, operand: Expr) -> Checked<Expr> {
    let op = match symbol {
        "!" if operand.ty == Ty::BOOL => Op::Not,
        "-" if is_numeric(&operand.ty) => Op::Negate,
        "~" if has_integers(&operand.ty) => Op::Complement,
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
        Err("samplers cannot be assigned, even inside a structure".into())
    } else {
        Ok(())
    }
}

/// `++` or `--`, on either side.
pub(crate) fn step(symbol: &str, postfix: bool, target: Expr) -> Checked<Expr> {
    let Some(scalar @ (Scalar::Float | Scalar::Int | Scalar::Uint)) = target.ty.scalar() else {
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
    matches!(ty.scalar(), Some(Scalar::Float | Scalar::Int | Scalar::Uint))
}

fn has_integers(ty: &Ty) -> bool {
    ty.scalar().is_some_and(Scalar::is_integer)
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
        _ if operator.is_for_integers() && !(has_integers(left) && has_integers(right)) => None,
        ShiftLeft | ShiftRight => {
            (right.is_scalar() || left.components() == right.components()).then(|| left.clone())
        }
        _ if !is_numeric(left) || left.scalar() != right.scalar() => None,
        Multiply if is_matrix_product(left, right) => matrix_product(left, right),
        _ if left == right || right.is_scalar() => Some(left.clone()),
        _ => left.is_scalar().then(|| right.clone()),
    };
    ty.ok_or_else(|| format!("the operator does not apply to {left} and {right}"))
}

/// Whether `*` is that of linear algebra, and does not go component by component.
pub(crate) fn is_matrix_product(left: &Ty, right: &Ty) -> bool {
    (left.is_matrix() || right.is_matrix()) && !left.is_scalar() && !right.is_scalar()
}

/// A vector is one row on the left, and one column on the right.
fn matrix_product(left: &Ty, right: &Ty) -> Option<Ty> {
    let (left_columns, rows) = left.matrix().unwrap_or((left.components() as u8, 1));
    let (columns, right_rows) = right.matrix().unwrap_or((1, right.components() as u8));
    (left_columns == right_rows).then(|| match (columns, rows) {
        (1, size) | (size, 1) => Ty::vector(Scalar::Float, size),
        _ => Ty::Basic(Type::Matrix(columns, rows)),
    })
}
