//! Operators. WGSL has few on matrices, and compares neither them nor structures or arrays.

use super::Writer;
use super::names::{parts, type_word};
use crate::tree::{Expr, Operator};
use crate::types::{Scalar, Ty, Type};

/// An operand, and the text for its value.
pub(super) type Operand<'a> = (&'a Expr, &'a str);

impl Writer<'_> {
    pub(super) fn negate(&mut self, operand: &Expr) -> String {
        let value = self.expression(operand);
        match operand.ty.scalar() {
            _ if operand.ty.is_matrix() => format!("({value} * -1.0f)"),
            Some(Scalar::Uint) => format!("(0u - {value})"),
            _ => format!("(-{value})"),
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, left: Operand, right: Operand) -> String {
        use Operator::*;
        let (ty, a, b, symbol) = (&left.0.ty, left.1, right.1, operator.symbol());
        match (operator, ty.matrix().or(right.0.ty.matrix())) {
            (Equal, _) => self.equal(ty, a, b),
            (NotEqual | Xor, _) => format!("(!{})", self.equal(ty, a, b)),
            // WGSL refuses a constant divisor of zero.
            (Divide | Remainder, None) if right.0.value().is_some_and(|by| by.contains(&0.0)) => {
                format!("({a} {symbol} {})", self.keep_in_variable(b))
            }
            (ShiftLeft | ShiftRight, _) => format!("({a} {symbol} {})", self.distance(ty, right)),
            // These do not mix a vector with a scalar in WGSL.
            (BitAnd | BitOr | BitXor, _) if *ty != right.0.ty => {
                let vector = self.type_name(if ty.is_scalar() { &right.0.ty } else { ty });
                format!("({vector}({a}) {symbol} {vector}({b}))")
            }
            (Multiply, _) | (_, None) => format!("({a} {symbol} {b})"),
            (_, Some(shape)) => self.by_columns(operator, shape, left, right),
        }
    }

    /// How far to shift a value of type `ty`. WGSL wants as many `u32`, and no constant above 31.
    fn distance(&mut self, ty: &Ty, (expr, value): Operand) -> String {
        let own = expr.ty.made_of(Scalar::Uint);
        let unsigned = match expr.value() {
            Some(bits) => {
                self.constant(&own, &Vec::from_iter(bits.iter().map(|it| it.rem_euclid(32.0))))
            }
            None => format!("({0}({value}) & {0}(31u))", self.type_name(&own)),
        };
        format!("{}({unsigned})", self.type_name(&ty.made_of(Scalar::Uint)))
    }

    fn equal(&mut self, ty: &Ty, a: &str, b: &str) -> String {
        match ty {
            Ty::Basic(Type::Vector(_, 1)) => return format!("({a} == {b})"),
            Ty::Basic(Type::Vector(..)) => return format!("all({a} == {b})"),
            _ => {}
        }
        let type_name = self.type_name(ty);
        let name = format!("{}_equal", type_word(ty));
        self.declare(&name, |writer| {
            let compare = |writer: &mut Self, part: &str, ty: &Ty| {
                let same = writer.equal(ty, &format!("a{part}"), &format!("b{part}"));
                writer.line(format!("if !{same} {{ return false; }}"));
            };
            writer.braces(format!("fn {name}(a: {type_name}, b: {type_name}) -> bool"), |writer| {
                match ty {
                    Ty::Array(element, length) => {
                        writer.for_each_index(*length, |writer| compare(writer, "[i]", element));
                    }
                    _ => parts(ty).iter().for_each(|(part, ty)| compare(writer, part, ty)),
                }
                writer.line("return true;");
            });
        });
        format!("{name}({a}, {b})")
    }
}
