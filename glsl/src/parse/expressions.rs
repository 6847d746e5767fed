//! Expressions, from the loosest operator to the tightest (section 5.1).

use super::Parser;
use super::scopes::Symbol;
use crate::check::{access, constructors, operators};
use crate::log::Result;
use crate::token::{Kind, Token, precedence};
use crate::tree::{Depends, Expr, Op, Operator, Storage};
use crate::types::Ty;

/// In all operands together. One token can stand for a large array or structure, which is copied.
const MAX_OPERATED: usize = 1 << 22;
const RESERVED: &str = "the operator is reserved in GLSL ES 1.00";

impl Parser {
    pub(super) fn expression_before(&mut self, closing: &str) -> Result<Expr> {
        let expr = self.expression()?;
        self.expect(closing)?;
        Ok(expr)
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        let mut expr = self.assignment()?;
        while self.peek().is(",") {
            let comma = self.next();
            expr = comma.blame(operators::sequence(expr, self.assignment()?))?;
        }
        Ok(expr)
    }

    pub(super) fn assignment(&mut self) -> Result<Expr> {
        let target = self.nested(Self::conditional)?;
        let operator = match &*self.peek().text {
            "=" => None,
            symbol @ ("+=" | "-=" | "*=" | "/=") => Operator::written(&symbol[..1]),
            "%=" | "<<=" | ">>=" | "&=" | "^=" | "|=" => return self.peek().error(RESERVED),
            _ => return Ok(target),
        };
        let token = self.next();
        token.blame(access::writable(&self.module, &target))?;
        token.blame(operators::assign(operator, target, self.nested(Self::assignment)?))
    }

    pub(super) fn conditional(&mut self) -> Result<Expr> {
        let condition = self.binary(0)?;
        if !self.peek().is("?") {
            return Ok(condition);
        }
        let token = self.next();
        let yes = self.expression_before(":")?;
        token.blame(operators::conditional(condition, yes, self.assignment()?))
    }

    fn binary(&mut self, above: u8) -> Result<Expr> {
        let mut left = self.unary()?;
        while let Some(level) = precedence(&self.peek().text).filter(|&level| level > above) {
            let token = self.next();
            let Some(operator) = Operator::written(&token.text) else {
                return token.error(RESERVED);
            };
            let right = self.nested(|parser| parser.binary(level))?;
            left = token.blame(operators::binary(operator, left, right))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        match &*self.peek().text {
            "+" | "-" | "!" => {
                let token = self.next();
                token.blame(operators::unary(&token.text, self.nested(Self::unary)?))
            }
            "++" | "--" => {
                let token = self.next();
                let target = self.nested(Self::unary)?;
                self.step(&token, false, target)
            }
            "~" => self.peek().error(RESERVED),
            _ => self.primary().and_then(|primary| self.postfix(primary)),
        }
    }

    fn postfix(&mut self, mut expr: Expr) -> Result<Expr> {
        while matches!(&*self.peek().text, "[" | "." | "++" | "--") {
            let token = self.next();
            expr = if token.is("[") {
                let index = self.expression_before("]")?;
                token.blame(access::index(&self.module, expr, index))
            } else if token.is(".") {
                self.identifier().and_then(|name| name.blame(access::select(expr, &name.text)))
            } else {
                self.step(&token, true, expr)
            }?;
        }
        self.operated += expr.ty.components();
        let message = "large arrays or structures are copied too often";
        self.peek().forbid(self.operated > MAX_OPERATED, message)?;
        Ok(expr)
    }

    fn step(&self, token: &Token, postfix: bool, target: Expr) -> Result<Expr> {
        token.blame(access::writable(&self.module, &target))?;
        token.blame(operators::step(&token.text, postfix, target))
    }

    fn primary(&mut self) -> Result<Expr> {
        if self.eat("(") {
            self.expression_before(")")
        } else if self.peek().kind == Kind::Number {
            number(&self.next())
        } else if self.peek().is("true") || self.peek().is("false") {
            Ok(Expr::constant(Ty::BOOL, [self.next().is("true").into()]))
        } else if let Some(ty) = self.type_named(self.peek()) {
            let name = self.next();
            name.blame(constructors::construct(ty, self.arguments()?))
        } else if !self.at_identifier() {
            self.unexpected("an expression")
        } else if self.ahead(1).is("(") {
            let name = self.next();
            let arguments = self.arguments()?;
            name.blame(self.call(&name.text, arguments))
        } else {
            self.variable()
        }
    }

    fn arguments(&mut self) -> Result<Vec<Expr>> {
        self.expect("(")?;
        if self.ahead(1).is(")") {
            self.eat("void");
        }
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return self.unexpected("',' or ')'");
            }
            arguments.push(self.assignment()?);
        }
        Ok(arguments)
    }

    fn variable(&mut self) -> Result<Expr> {
        let name = self.next();
        let id = match self.scopes.find(&name.text) {
            Some(&Symbol::Variable(id)) => id,
            Some(_) => return name.error("this is a function, not a variable"),
            None => return name.error("undeclared identifier"),
        };
        let variable = &mut self.module.variables[id];
        variable.used = true;
        self.uses.variables.insert(id);
        let depends = match &variable.storage {
            Storage::Const(value) => return Ok(Expr::constant(variable.ty.clone(), value.clone())),
            Storage::LoopIndex => Depends::LoopIndices,
            Storage::Uniform | Storage::Global => Depends::Globals,
            _ if name.is("gl_DepthRange") => Depends::Globals,
            _ => Depends::Anything,
        };
        Ok(Expr::leaf(variable.ty.clone(), Op::Variable(id), depends))
    }
}

fn number(token: &Token) -> Result<Expr> {
    if token.text.contains(['x', 'X']) || !token.text.contains(['.', 'e', 'E']) {
        return Ok(Expr::constant(Ty::INT, [token.integer()?.into()]));
    }
    match token.text.parse::<f32>() {
        Ok(value) => Ok(Expr::constant(Ty::FLOAT, [value.into()])),
        Err(_) => token.error("not a number: a float has no suffix in GLSL ES 1.00"),
    }
}
