//! Operators. WGSL has few on matrices, and compares neither them nor structures.

use super::names::field_name;
use super::{Writer, list};
use crate::tree::{Expr, Operator};
use crate::types::{Ty, Type};

/// An operand, and the text for its value.
pub(super) type Operand<'a> = (&'a Expr, &'a str);

impl Writer<'_> {
    pub(super) fn negate(&mut self, operand: &Expr) -> String {
        let value = self.expression(operand);
        match operand.ty.matrix_side() {
            Some(_) => format!("({value} * -1.0f)"),
            None => format!("(-{value})"),
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, left: Operand, right: Operand) -> String {
        let (ty, a, b) = (&left.0.ty, left.1, right.1);
        match (operator, ty.matrix_side().or(right.0.ty.matrix_side())) {
            (Operator::Equal, _) => self.equal(ty, a, b),
            (Operator::NotEqual | Operator::Xor, _) => format!("(!{})", self.equal(ty, a, b)),
            // WGSL refuses a constant divisor of zero.
            (Operator::Divide, None) if right.0.value().is_some_and(|by| by.contains(&0.0)) => {
                format!("({a} / {})", self.keep_in_variable(b))
            }
            (Operator::Multiply, _) | (_, None) => format!("({a} {} {b})", operator.symbol()),
            (_, Some(side)) => self.by_columns(operator, side, left, right),
        }
    }

    /// Applies `operator` to each component of a matrix, with another matrix or a scalar.
    pub(super) fn by_columns(
        &mut self,
        operator: Operator,
        side: u8,
        left: Operand,
        right: Operand,
    ) -> String {
        let values = [left, right].map(|(expr, value)| match expr.value() {
            Some(_) => (self.keep_in_variable(value), expr.ty.is_scalar()),
            None => (self.repeatable(value), expr.ty.is_scalar()),
        });
        let column = |at| {
            let [a, b] = values.each_ref().map(|(value, is_scalar)| {
                if *is_scalar { value.clone() } else { format!("{value}[{at}]") }
            });
            format!("{a} {} {b}", operator.symbol())
        };
        format!("mat{side}x{side}f({})", list((0..side).map(column)))
    }

    fn equal(&mut self, ty: &Ty, a: &str, b: &str) -> String {
        match ty {
            Ty::Basic(Type::Vector(_, 1)) => return format!("({a} == {b})"),
            Ty::Basic(Type::Vector(..)) => return format!("all({a} == {b})"),
            _ => {}
        }
        let type_name = self.type_name(ty);
        let name = format!("{type_name}_equal");
        self.declare(&name, |writer| {
            let parts: Vec<_> = match ty.indexed() {
                Some((column, side)) => {
                    (0..side).map(|at| (format!("[{at}]"), column.clone())).collect()
                }
                None => (ty.fields().iter().enumerate())
                    .map(|(at, field)| (format!(".{}", field_name(ty, at)), field.ty.clone()))
                    .collect(),
            };
            writer.braces(format!("fn {name}(a: {type_name}, b: {type_name}) -> bool"), |writer| {
                for (part, ty) in parts {
                    let same = writer.equal(&ty, &format!("a{part}"), &format!("b{part}"));
                    writer.line(format!("if !{same} {{ return false; }}"));
                }
                writer.line("return true;");
            });
        });
        format!("{name}({a}, {b})")
    }
}
