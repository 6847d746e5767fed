//! Statements (section 6), with WebGL's one form of loop (appendix A.4).

use super::Parser;
use crate::Stage;
use crate::check::operators;
use crate::log::Result;
use crate::token::Token;
use crate::tree::{Expr, Loop, Op, Operator, Statement, Storage, VariableId};
use crate::types::Ty;

impl Parser {
    /// Statements in braces, within the current scope.
    pub(super) fn block(&mut self, output: &mut Vec<Statement>) -> Result<()> {
        self.expect("{")?;
        while !self.eat("}") {
            self.nested(|parser| parser.statement(output))?;
        }
        Ok(())
    }

    /// What an `if` or a `for` controls, within the current scope.
    fn body(&mut self) -> Result<Vec<Statement>> {
        let mut body = Vec::new();
        if self.peek().is("{") {
            self.block(&mut body)?;
        } else {
            self.nested(|parser| parser.statement(&mut body))?;
        }
        Ok(body)
    }

    fn statement(&mut self, output: &mut Vec<Statement>) -> Result<()> {
        let statement = match &*self.peek().text {
            ";" => return self.expect(";"),
            "{" => return self.scoped(|parser| parser.block(output)),
            "if" => self.selection(),
            "for" => self.scoped(Self::iteration),
            "while" | "do" => self.peek().error("WebGL 1 allows only for loops"),
            "return" | "break" | "continue" | "discard" => self.jump(),
            _ if self.at_declaration() => return self.declaration(output),
            _ => self.expression_before(";").map(Statement::Evaluate),
        };
        output.push(statement?);
        Ok(())
    }

    fn selection(&mut self) -> Result<Statement> {
        let keyword = self.next();
        self.expect("(")?;
        let condition = keyword.blame(operators::boolean(self.expression_before(")")?))?;
        let yes = self.scoped(Self::body)?;
        let no = if self.eat("else") { self.scoped(Self::body)? } else { Vec::new() };
        Ok(Statement::If(condition, yes, no))
    }

    fn iteration(&mut self) -> Result<Statement> {
        let header = self.loop_header()?;
        self.loops += 1;
        let body = self.body()?;
        self.loops -= 1;
        Ok(Statement::For(header, body))
    }

    fn loop_header(&mut self) -> Result<Loop> {
        let keyword = self.next();
        self.expect("(")?;
        let (index, start) = self.loop_index(&keyword)?;
        let condition = self.expression_before(";")?;
        let (&Op::Binary(comparison), Some(limit), true) =
            (&condition.op, constant_beside(index, &condition), condition.ty == Ty::BOOL)
        else {
            return keyword.error("a loop's condition must compare its index with a constant");
        };
        let advance = self.expression_before(")")?;
        let step = match (&advance.op, constant_beside(index, &advance)) {
            (Op::Assign(Some(Operator::Add)) | Op::Postfix(Operator::Add), Some(by)) => by,
            (Op::Assign(Some(Operator::Subtract)) | Op::Postfix(_), Some(by)) => -by,
            _ => return keyword.error("a loop must add a constant to its index, or subtract one"),
        };
        // Only the header may write to it.
        self.module.variables[index].storage = Storage::LoopIndex;
        Ok(Loop { index, start, comparison, limit, step })
    }

    fn loop_index(&mut self, keyword: &Token) -> Result<(VariableId, f64)> {
        let mut declared = Vec::new();
        if self.at_declaration() {
            self.declaration(&mut declared)?;
        }
        if let [Statement::Declare(index, Some(start))] = declared.as_slice()
            && (start.ty == Ty::INT || start.ty == Ty::FLOAT)
            && let Some(&[start]) = start.value()
        {
            return Ok((*index, start));
        }
        keyword.error("a loop must declare one int or float index, with a constant value")
    }

    fn jump(&mut self) -> Result<Statement> {
        let keyword = self.next();
        let statement = match &*keyword.text {
            "return" => Statement::Return(self.returned(&keyword)?),
            "discard" if self.module.stage == Stage::Fragment => Statement::Discard,
            "discard" => return keyword.error("only allowed in a fragment shader"),
            _ if self.loops == 0 => return keyword.error("only allowed in a loop"),
            "break" => Statement::Break,
            _ => Statement::Continue,
        };
        self.expect(";")?;
        Ok(statement)
    }

    fn returned(&mut self, keyword: &Token) -> Result<Option<Expr>> {
        let value = if self.peek().is(";") { None } else { Some(self.expression()?) };
        if let Some((id, returns)) = &mut self.function {
            *returns = true;
            match (&self.module.functions[*id].result, &value) {
                (Ty::Void, None) => {}
                (Ty::Void, Some(_)) => return keyword.error("a void function returns no value"),
                (result, Some(value)) if value.ty == *result => {}
                (result, _) => return keyword.error(format!("the function must return {result}")),
            }
        }
        Ok(value)
    }
}

/// The second operand of an operation on the loop's index and a constant.
fn constant_beside(index: VariableId, expr: &Expr) -> Option<f64> {
    match expr.operands.as_slice() {
        [left, right] if left.op == Op::Variable(index) => right.value()?.first().copied(),
        _ => None,
    }
}
