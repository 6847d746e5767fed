//! Expressions, from the loosest operator to the tightest (section 5.1).

use super::Parser;
use super::scopes::Symbol;
use crate::check::{access, constructors, operators};
use crate::extension::Extension;
use crate::log::Result;
use crate::token::{Kind, Token, precedence};
use crate::tree::{Depends, Expr, Op, Operator, Storage, VariableId};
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
            let mut last = self.assignment()?;
            self.check_sides(&comma, [&expr, &last])?;
            if self.is_es300() {
                // A sequence is never a constant expression (3.00, section 12.43).
                last.depends = Depends::Anything;
            }
            expr = comma.blame(operators::sequence(expr, last))?;
        }
        Ok(expr)
    }

    /// WebGL 2 has no `,` or `?:` on arrays or on nothing.
    fn check_sides(&self, operator: &Token, sides: [&Expr; 2]) -> Result<()> {
        let is_odd = sides.iter().any(|side| side.ty == Ty::Void || side.ty.has_array());
        operator
            .forbid(is_odd && self.features.webgl2, "the operator does not apply to arrays or void")
    }

    /// Checks that this version has the operator, and has it for such a left side.
    fn check_operator(&self, token: &Token, operator: Option<Operator>, left: &Expr) -> Result<()> {
        token.forbid(
            operator.is_some_and(Operator::is_for_integers) && !self.is_es300(),
            RESERVED,
        )?;
        self.check_value(token, &left.ty)
    }

    pub(super) fn assignment(&mut self) -> Result<Expr> {
        let target = self.nested(Self::conditional)?;
        let operator = match &*self.peek().text {
            "=" => None,
            symbol @ ("+=" | "-=" | "*=" | "/=" | "%=" | "<<=" | ">>=" | "&=" | "^=" | "|=") => {
                Operator::written(symbol.trim_end_matches('='))
            }
            _ => return Ok(target),
        };
        let token = self.next();
        self.check_operator(&token, operator, &target)?;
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
        let no = self.assignment()?;
        self.check_sides(&token, [&yes, &no])?;
        token.blame(operators::conditional(condition, yes, no))
    }

    fn binary(&mut self, above: u8) -> Result<Expr> {
        let mut left = self.unary()?;
        while let Some(level) = precedence(&self.peek().text).filter(|&level| level > above)
            && let Some(operator) = Operator::written(&self.peek().text)
        {
            let token = self.next();
            self.check_operator(&token, Some(operator), &left)?;
            let right = self.nested(|parser| parser.binary(level))?;
            left = token.blame(operators::binary(operator, left, right))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        match &*self.peek().text {
            "~" if !self.is_es300() => self.peek().error(RESERVED),
            "+" | "-" | "!" | "~" => {
                let token = self.next();
                token.blame(operators::unary(&token.text, self.nested(Self::unary)?))
            }
            "++" | "--" => {
                let token = self.next();
                let target = self.nested(Self::unary)?;
                self.step(&token, false, target)
            }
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
                self.selection_from(expr)
            } else {
                self.step(&token, true, expr)
            }?;
            // Each part of a constant is a copy.
            self.count_copy(expr.value().map_or(0, <[f64]>::len))?;
        }
        self.peek().forbid(expr.ty.is_block(), "only the members of a uniform block are values")?;
        self.count_copy(expr.ty.components())?;
        Ok(expr)
    }

    fn count_copy(&mut self, components: usize) -> Result<()> {
        self.operated += components;
        let message = "large arrays or structures are copied too often";
        self.peek().forbid(self.operated > MAX_OPERATED, message)
    }

    /// What follows a dot.
    fn selection_from(&mut self, base: Expr) -> Result<Expr> {
        let name = self.identifier()?;
        if name.is("length") && self.is_es300() && self.eat("(") {
            self.expect(")")?;
            return name.blame(access::length(base));
        }
        name.blame(access::select(base, &name.text))
    }

    fn step(&self, token: &Token, postfix: bool, target: Expr) -> Result<Expr> {
        token.blame(access::writable(&self.module, &target))?;
        token.blame(operators::step(&token.text, postfix, target))
    }

    fn primary(&mut self) -> Result<Expr> {
        if self.eat("(") {
            self.expression_before(")")
        } else if self.peek().kind == Kind::Number {
            let token = self.next();
            self.number(&token)
        } else if self.peek().is("true") || self.peek().is("false") {
            Ok(Expr::constant(Ty::BOOL, [self.next().is("true").into()]))
        } else if let Some(ty) = self.type_named(self.peek()) {
            let name = self.next();
            let ty = if self.is_es300() { self.array_of(&name, &ty)? } else { ty };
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
        name.blame(self.require(name.is("gl_FragDepthEXT").then_some(Extension::FragDepth)))?;
        match self.scopes.find(&name.text) {
            Some(&Symbol::Variable(id)) => Ok(self.use_variable(id)),
            Some(&Symbol::Member(block, index)) => {
                name.blame(access::field(self.use_variable(block), index))
            }
            Some(Symbol::Block) => name.error("this is a uniform block, not a variable"),
            Some(_) => name.error("this is a function, not a variable"),
            None => name.error("undeclared identifier"),
        }
    }

    pub(super) fn use_variable(&mut self, id: VariableId) -> Expr {
        let variable = &mut self.module.variables[id];
        variable.used = true;
        self.uses.variables.insert(id);
        let depends = match &variable.storage {
            Storage::Const(value) => return Expr::constant(variable.ty.clone(), value.clone()),
            Storage::LoopIndex => Depends::LoopIndices,
            Storage::Uniform | Storage::Global => Depends::Globals,
            _ if &*variable.name == "gl_DepthRange" => Depends::Globals,
            _ => Depends::Anything,
        };
        Expr::leaf(variable.ty.clone(), Op::Variable(id), depends)
    }

    fn number(&self, token: &Token) -> Result<Expr> {
        let text = &*token.text;
        let is_integer = text.contains(['x', 'X']) || !text.contains(['.', 'e', 'E']);
        let bare = text.strip_suffix(if is_integer { ['u', 'U'] } else { ['f', 'F'] });
        token
            .forbid(bare.is_some() && !self.is_es300(), "a number has no suffix in GLSL ES 1.00")?;
        Ok(match (is_integer, bare) {
            (true, None) => Expr::constant(Ty::INT, [token.integer()?.into()]),
            (true, Some(_)) => Expr::constant(Ty::UINT, [token.integer()?.cast_unsigned().into()]),
            (false, _) => match bare.unwrap_or(text).parse::<f32>() {
                Ok(value) => Expr::constant(Ty::FLOAT, [value.into()]),
                Err(_) => return token.error("not a number"),
            },
        })
    }
}
