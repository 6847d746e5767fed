//! Statements (section 6). Loops and switches have files of their own.

use super::Parser;
use crate::Stage;
use crate::check::operators;
use crate::log::Result;
use crate::token::Token;
use crate::tree::{Expr, Statement};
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

    /// What an `if` or a loop controls, within the current scope.
    pub(super) fn body(&mut self) -> Result<Vec<Statement>> {
        let mut body = Vec::new();
        if self.peek().is("{") {
            self.block(&mut body)?;
        } else {
            self.nested(|parser| parser.statement(&mut body))?;
        }
        Ok(body)
    }

    pub(super) fn statement(&mut self, output: &mut Vec<Statement>) -> Result<()> {
        let statement = match &*self.peek().text {
            ";" => return self.expect(";"),
            "{" => return self.scoped(|parser| parser.block(output)),
            "if" => self.selection(),
            "for" => return self.scoped(|parser| parser.for_loop(output)),
            "while" | "do" if !self.is_es300() => {
                self.peek().error("WebGL allows only for loops in GLSL ES 1.00")
            }
            "while" => self.scoped(Self::while_loop),
            "do" => self.do_loop(),
            "switch" if self.is_es300() => self.scoped(Self::switch),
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

    fn jump(&mut self) -> Result<Statement> {
        let keyword = self.next();
        let statement = match &*keyword.text {
            "return" => Statement::Return(self.returned(&keyword)?),
            "discard" if self.module.stage == Stage::Fragment => Statement::Discard,
            "discard" => return keyword.error("only allowed in a fragment shader"),
            "break" if self.switches > 0 => Statement::Break,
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
