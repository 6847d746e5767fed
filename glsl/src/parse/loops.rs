//! Loops (section 6.3). In version 1.00, WebGL has only those whose rounds can be counted (appendix A.4).

use super::Parser;
use super::qualifiers::Qualifiers;
use crate::check::operators;
use crate::log::{Checked, Result};
use crate::tree::{Expr, Loop, Op, Operator, Statement, Storage, VariableId};
use crate::types::Ty;

impl Parser {
    pub(super) fn for_loop(&mut self, output: &mut Vec<Statement>) -> Result<()> {
        let keyword = self.next();
        self.expect("(")?;
        let mut start = Vec::new();
        if self.at_declaration() {
            self.declaration(&mut start)?;
        } else if !self.eat(";") {
            start.push(Statement::Evaluate(self.expression_before(";")?));
        }
        let mut body = if self.peek().is(";") { Vec::new() } else { self.exit_test()? };
        self.expect(";")?;
        let step = if self.eat(")") { None } else { Some(self.expression_before(")")?) };
        if !self.is_es300() {
            let index = keyword.blame(counted_index(&start, &body, step.as_ref()))?;
            // Only the header may write to it.
            self.module.variables[index].storage = Storage::LoopIndex;
        }
        body.extend(self.loop_body()?);
        output.extend(start);
        output.push(Statement::Loop(Box::new(Loop { body, step, repeats_if: None })));
        Ok(())
    }

    pub(super) fn while_loop(&mut self) -> Result<Statement> {
        self.next();
        self.expect("(")?;
        let mut body = self.exit_test()?;
        self.expect(")")?;
        body.extend(self.loop_body()?);
        Ok(Statement::Loop(Box::new(Loop { body, step: None, repeats_if: None })))
    }

    pub(super) fn do_loop(&mut self) -> Result<Statement> {
        let keyword = self.next();
        let body = self.scoped(Self::loop_body)?;
        self.expect("while")?;
        self.expect("(")?;
        let condition = keyword.blame(operators::boolean(self.expression_before(")")?))?;
        self.expect(";")?;
        Ok(Statement::Loop(Box::new(Loop { body, step: None, repeats_if: Some(condition) })))
    }

    /// Reads a condition, which may declare a variable. Gives statements that break unless it holds.
    fn exit_test(&mut self) -> Result<Vec<Statement>> {
        let (start, mut statements) = (self.peek().clone(), Vec::new());
        let condition = if self.at_declaration() {
            let (ty, precision) = self.specifier()?;
            start.forbid(!self.ahead(1).is("="), "a condition's variable needs a value")?;
            let id = self.declarator(&Qualifiers::default(), &ty, precision, &mut statements)?;
            self.use_variable(id)
        } else {
            self.expression()?
        };
        let condition = start.blame(operators::boolean(condition))?;
        statements.push(Statement::If(condition, Vec::new(), vec![Statement::Break]));
        Ok(statements)
    }

    fn loop_body(&mut self) -> Result<Vec<Statement>> {
        self.loops += 1;
        let body = self.body();
        self.loops -= 1;
        body
    }
}

/// The index of a loop that goes from a constant to a constant, in constant steps.
fn counted_index(
    start: &[Statement],
    test: &[Statement],
    step: Option<&Expr>,
) -> Checked<VariableId> {
    let index = match start {
        [Statement::Declare(index, Some(value))]
            if value.value().is_some() && (value.ty == Ty::INT || value.ty == Ty::FLOAT) =>
        {
            *index
        }
        _ => return Err("a loop must declare one int or float index, with a constant value".into()),
    };
    let compares = matches!(test, [Statement::If(condition, ..)]
        if matches!(with_constant(index, condition), Some(Op::Binary(_))));
    if !compares {
        return Err("a loop's condition must compare its index with a constant".into());
    }
    match step.and_then(|step| with_constant(index, step)) {
        Some(Op::Assign(Some(Operator::Add | Operator::Subtract)) | Op::Postfix(_)) => Ok(index),
        _ => Err("a loop must add a constant to its index, or subtract one".into()),
    }
}

/// The operation, if its operands are the loop's index and a constant.
fn with_constant(index: VariableId, expr: &Expr) -> Option<&Op> {
    match expr.operands.as_slice() {
        [left, right] if left.op == Op::Variable(index) => right.value().map(|_| &expr.op),
        _ => None,
    }
}
