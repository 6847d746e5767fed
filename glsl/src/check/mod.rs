//! The rules of the language. Each takes checked parts, and gives a checked whole or a reason.

pub(crate) mod access;
pub(crate) mod builtins;
pub(crate) mod calls;
pub(crate) mod constructors;
mod fold;
mod fold_builtins;
pub(crate) mod interface;
pub(crate) mod lookups;
pub(crate) mod operators;

use crate::log::Checked;
use crate::tree::{Depends, Expr, Op};
use crate::types::Ty;

/// Later passes recurse over expressions, and `a + b + c + ...` grows deep with no parentheses.
const MAX_DEPTH: usize = 256;

/// Makes an expression whose types are known to fit. A constant expression becomes its value.
pub(crate) fn node(ty: Ty, op: Op, operands: Vec<Expr>) -> Checked<Expr> {
    let acts = matches!(op, Op::Assign(_) | Op::Postfix(_) | Op::Call(_) | Op::BuiltIn("modf"));
    let opaque = acts
        || matches!(op, Op::Lookup(_))
        || matches!(op, Op::BuiltIn(name) if !builtins::is_arithmetic(name));
    let own = if opaque { Depends::Anything } else { Depends::Nothing };
    let depends = operands.iter().map(|operand| operand.depends).fold(own, Ord::max);
    if depends == Depends::Nothing {
        let value = fold::evaluate(&ty, &op, &operands)?;
        return Ok(Expr::constant(ty, value));
    }
    let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
    if depth > MAX_DEPTH {
        return Err(format!("the expression is more than {MAX_DEPTH} operations deep"));
    }
    let has_effects = acts || operands.iter().any(|operand| operand.has_effects);
    Ok(Expr { ty, op, operands, depends, has_effects, depth })
}

/// The types of some arguments, for the log.
pub(crate) fn describe(arguments: &[Expr]) -> String {
    arguments.iter().map(|argument| argument.ty.to_string()).collect::<Vec<_>>().join(", ")
}
