//! What WGSL lacks for matrices.

use super::operators::Operand;
use super::{Writer, list};
use crate::tree::Operator;

impl Writer<'_> {
    /// Applies `operator` to each component of a matrix, with another matrix or a scalar.
    pub(super) fn by_columns(
        &mut self,
        operator: Operator,
        (columns, rows): (u8, u8),
        left: Operand,
        right: Operand,
    ) -> String {
        let values =
            [left, right].map(|operand| (self.run_time(operand), operand.0.ty.is_scalar()));
        let column = |at| {
            let [a, b] = values.each_ref().map(|(value, is_scalar)| {
                if *is_scalar { value.clone() } else { format!("{value}[{at}]") }
            });
            format!("{a} {} {b}", operator.symbol())
        };
        format!("mat{columns}x{rows}f({})", list((0..columns).map(column)))
    }

    pub(super) fn outer_product(
        &mut self,
        (columns, rows): (u8, u8),
        down: Operand,
        across: Operand,
    ) -> String {
        let (down, across) = (self.run_time(down), self.run_time(across));
        let column = |at| format!("{down} * {across}[{at}]");
        format!("mat{columns}x{rows}f({})", list((0..columns).map(column)))
    }

    /// By Cramer's rule: the transposed matrix of cofactors, over the determinant.
    pub(super) fn inverse(&mut self, side: u8, value: &str) -> String {
        let (name, ty) = (format!("mat{side}_inverse"), format!("mat{side}x{side}f"));
        let cofactor = |column: u8, row: u8| {
            let others = (0..side * side).filter(|at| at / side != column && at % side != row);
            let minor = list(others.map(|at| format!("m[{}][{}]", at / side, at % side)));
            let sign = if (column + row).is_multiple_of(2) { "" } else { "-" };
            match side - 1 {
                1 => format!("{sign}{minor}"),
                less => format!("{sign}determinant(mat{less}x{less}f({minor}))"),
            }
        };
        self.declare(&name, |writer| {
            let cofactors = list((0..side * side).map(|at| cofactor(at % side, at / side)));
            writer.braces(format!("fn {name}(m: {ty}) -> {ty}"), |writer| {
                writer.line(format!("return {ty}({cofactors}) * (1.0 / determinant(m));"));
            });
        });
        format!("{name}({value})")
    }

    /// Text that is cheap to repeat, and that WGSL does not take for a constant.
    fn run_time(&mut self, (expr, value): Operand) -> String {
        if expr.value().is_some() { self.keep_in_variable(value) } else { self.repeatable(value) }
    }
}
