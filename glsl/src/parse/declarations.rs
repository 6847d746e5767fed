//! Declarations of variables, with the rules of their qualifiers (sections 4.3 and 4.6).

use super::Parser;
use super::scopes::Symbol;
use crate::Stage;
use crate::check::operators;
use crate::log::{Checked, Result};
use crate::token::{Kind, Token};
use crate::tree::{Depends, Expr, Op, Statement, Storage, Variable, VariableId};
use crate::types::{Precision, Scalar, Ty};

/// In all of a shader's variables together.
const MAX_COMPONENTS: usize = 1 << 18;
const QUALIFIERS: [&str; 4] = ["const", "attribute", "uniform", "varying"];

impl Parser {
    pub(super) fn at_declaration(&self) -> bool {
        let first = self.peek();
        let others = ["invariant", "precision", "lowp", "mediump", "highp", "struct"];
        QUALIFIERS.iter().chain(&others).any(|word| first.is(word))
            || self.type_named(first).is_some() && !self.ahead(1).is("(")
    }

    /// Reads any declaration, a function's too, and adds what it does at run time to `output`.
    pub(super) fn declaration(&mut self, output: &mut Vec<Statement>) -> Result<()> {
        if self.eat("precision") {
            return self.default_precision();
        }
        let start = self.peek().clone();
        let is_local = self.function.is_some();
        let invariant = self.eat("invariant");
        let qualifier = QUALIFIERS.into_iter().find(|word| self.eat(word));
        let is_interface = invariant || qualifier.is_some_and(|word| word != "const");
        start.forbid(is_interface && is_local, "only allowed at global scope")?;
        if invariant && qualifier != Some("varying") {
            return self.make_invariant();
        }
        let (ty, precision) = self.specifier()?;
        if self.peek().kind == Kind::Word && self.ahead(1).is("(") {
            start.forbid(qualifier.is_some(), "a function's result cannot have a qualifier")?;
            start.forbid(is_local, "a function cannot be declared inside another")?;
            return self.function(ty);
        }
        // The first name can be left out, as it is after most structures.
        let mut more = self.eat(",") || !self.peek().is(";");
        while more {
            let name = self.new_name()?;
            let ty = self.declared_type(&name, &ty)?;
            let value = if self.eat("=") { Some(self.assignment()?) } else { None };
            let storage = name.blame(self.storage(qualifier, &ty, value.as_ref()))?;
            let runs = storage == Storage::Local || storage == Storage::Global && value.is_some();
            let id = self.declare_variable(&name, ty, precision, storage)?;
            self.module.variables[id].invariant = invariant;
            if runs {
                self.uses.variables.insert(id);
                output.push(Statement::Declare(id, value));
            }
            more = self.eat(",");
        }
        self.expect(";")
    }

    pub(super) fn declare_variable(
        &mut self,
        name: &Token,
        ty: Ty,
        precision: Option<Precision>,
        storage: Storage,
    ) -> Result<VariableId> {
        self.components += ty.components();
        name.forbid(self.components > MAX_COMPONENTS, "the variables take too much memory")?;
        let id = self.module.variables.len();
        self.module.variables.push(Variable::new(&name.text, ty, precision, storage));
        if name.kind == Kind::Word {
            self.scopes.declare(name, Symbol::Variable(id))?;
        }
        Ok(id)
    }

    fn storage(&self, qualifier: Option<&str>, ty: &Ty, value: Option<&Expr>) -> Checked<Storage> {
        if let Some(value) = value {
            operators::assignable(ty, &value.ty)?;
        }
        let is_float = |ty: &Ty| ty.scalar() == Some(Scalar::Float);
        let problem = match (qualifier, value) {
            (Some("const"), Some(Expr { op: Op::Constant(value), .. })) => {
                return Ok(Storage::Const(value.clone()));
            }
            (Some("const"), _) => "a const needs a constant expression as its value",
            (Some(_), Some(_)) => "a variable with this qualifier cannot be initialised",
            (Some("uniform"), _) => return Ok(Storage::Uniform),
            (Some("varying"), _) if is_float(ty.element()) => return Ok(Storage::Varying),
            (Some("varying"), _) => "a varying must be a float, a vec, a mat or an array of them",
            (Some(_), _) if self.module.stage == Stage::Fragment => {
                "only a vertex shader has attributes"
            }
            (Some(_), _) if is_float(ty) => return Ok(Storage::Attribute),
            (Some(_), _) => "an attribute must be a float, a vec or a mat",
            _ if ty.has_sampler() => "a sampler must be a uniform or a parameter",
            _ if self.function.is_some() => return Ok(Storage::Local),
            // The language wants a constant, but WebGL allows more because pages rely on it.
            (_, Some(value)) if value.depends > Depends::Globals => {
                "a global's initialiser can use only constants, uniforms and other globals"
            }
            _ => return Ok(Storage::Global),
        };
        Err(problem.into())
    }

    /// What follows `invariant` when it names variables that are already declared.
    fn make_invariant(&mut self) -> Result<()> {
        loop {
            let name = self.identifier()?;
            let Some(&Symbol::Variable(id)) = self.scopes.find(&name.text) else {
                return name.error("undeclared identifier");
            };
            let variable = &mut self.module.variables[id];
            let allowed = matches!(variable.storage, Storage::Varying | Storage::BuiltInOutput)
                || name.is("gl_FragCoord")
                || name.is("gl_PointCoord");
            name.forbid(!allowed, "this variable cannot be invariant")?;
            name.forbid(variable.used, "a variable must be made invariant before it is used")?;
            variable.invariant = true;
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }
}
