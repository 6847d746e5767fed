//! Declarations of variables, with the rules of their qualifiers (sections 4.3 and 4.6).

use super::Parser;
use super::qualifiers::Qualifiers;
use super::scopes::Symbol;
use super::specifiers::check_complete;
use crate::Stage;
use crate::check::{interface, operators};
use crate::log::{Checked, Result};
use crate::token::{Kind, Token};
use crate::tree::{Depends, Expr, Op, Statement, Storage, Variable, VariableId};
use crate::types::{Precision, Ty};

/// In all of a shader's variables together.
const MAX_COMPONENTS: usize = 1 << 18;

impl Parser {
    pub(super) fn at_declaration(&self) -> bool {
        let first = self.peek();
        self.at_qualifier()
            || ["precision", "lowp", "mediump", "highp", "struct"].iter().any(|word| first.is(word))
            || self.type_named(first).is_some() && !self.at_constructor()
    }

    /// At a type, whether a parenthesis follows it and any brackets.
    fn at_constructor(&self) -> bool {
        let (mut distance, mut open) = (1, 0);
        loop {
            let token = self.ahead(distance);
            if token.kind == Kind::End || open == 0 && !token.is("[") {
                return token.is("(");
            }
            open += i32::from(token.is("[")) - i32::from(token.is("]"));
            distance += 1;
        }
    }

    /// Reads any declaration, a function's too, and adds what it does at run time to `output`.
    pub(super) fn declaration(&mut self, output: &mut Vec<Statement>) -> Result<()> {
        if self.eat("precision") {
            return self.default_precision();
        }
        let start = self.peek().clone();
        let is_local = self.function.is_some();
        let qualifiers = self.qualifiers()?;
        let Qualifiers { invariant, layout, storage, .. } = &qualifiers;
        start.forbid(
            is_local && (*invariant || storage.is_some()),
            "only allowed at global scope",
        )?;
        if qualifiers == (Qualifiers { invariant: true, ..Qualifiers::default() }) {
            return self.make_invariant();
        }
        let is_misplaced =
            *invariant && !storage.as_ref().is_some_and(|it| self.can_be_invariant(it));
        start.forbid(is_misplaced, "this variable cannot be invariant")?;
        if *storage == Some(Storage::Uniform) && self.at_block() {
            return self.uniform_block(layout);
        }
        let is_misplaced = layout.is_std140 || layout.is_row_major.is_some();
        start.forbid(is_misplaced, "only a uniform block can have this layout")?;

        let (ty, precision) =
            if self.is_es300() { self.array_specifier()? } else { self.specifier()? };
        if self.peek().kind == Kind::Word && self.ahead(1).is("(") {
            let is_qualified = qualifiers != Qualifiers::default();
            start.forbid(is_qualified, "a function's result cannot have a qualifier")?;
            start.forbid(is_local, "a function cannot be declared inside another")?;
            return self.function(ty);
        }
        // The first name can be left out, as it is after most structures.
        let mut more = self.eat(",") || !self.peek().is(";");
        while more {
            self.declarator(&qualifiers, &ty, precision, output)?;
            more = self.eat(",");
            start.forbid(more && layout.location.is_some(), "a location is for one variable")?;
        }
        self.expect(";")
    }

    /// One variable of a declaration, from its name to the end of any value.
    pub(super) fn declarator(
        &mut self,
        qualifiers: &Qualifiers,
        ty: &Ty,
        precision: Option<Precision>,
        output: &mut Vec<Statement>,
    ) -> Result<VariableId> {
        let name = self.new_name()?;
        let mut ty = self.array_of(&name, ty)?;
        let value = if self.eat("=") { Some(self.assignment()?) } else { None };
        if let Some(value) = &value {
            ty = ty.sized_like(&value.ty);
            name.blame(operators::assignable(&ty, &value.ty))?;
            self.check_value(&name, &ty)?;
        }
        check_complete(&name, &ty)?;
        let storage = name.blame(self.storage(qualifiers, &ty, value.as_ref()))?;
        let runs = storage == Storage::Local || storage == Storage::Global && value.is_some();
        let id = self.declare_variable(&name, ty, precision, storage)?;
        let variable = &mut self.module.variables[id];
        variable.invariant = qualifiers.invariant;
        variable.interpolation = qualifiers.interpolation.unwrap_or_default();
        variable.location = qualifiers.layout.location;
        name.blame(interface::check_type(variable, self.module.version))?;
        if runs {
            self.uses.variables.insert(id);
            output.push(Statement::Declare(id, value));
        }
        Ok(id)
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

    fn storage(&self, qualifiers: &Qualifiers, ty: &Ty, value: Option<&Expr>) -> Checked<Storage> {
        let problem = match (&qualifiers.storage, value) {
            (_, Some(Expr { op: Op::Constant(value), .. })) if qualifiers.is_const => {
                return Ok(Storage::Const(value.clone()));
            }
            _ if qualifiers.is_const => "a const needs a constant expression as its value",
            (Some(_), Some(_)) => "a variable with this qualifier cannot be initialised",
            (Some(storage), None) => return Ok(storage.clone()),
            _ if ty.has_sampler() => "a sampler must be a uniform or a parameter",
            _ if self.function.is_some() => return Ok(Storage::Local),
            (_, Some(value)) if self.is_es300() && value.value().is_none() => {
                "a global's initialiser must be a constant expression"
            }
            // Version 1.00 wants a constant too, but WebGL allows more because pages rely on it.
            (_, Some(value)) if value.depends > Depends::Globals => {
                "a global's initialiser can use only constants, uniforms and other globals"
            }
            _ => return Ok(Storage::Global),
        };
        Err(problem.into())
    }

    /// Outputs can, and in version 1.00 the fragment shader's side of a varying too.
    fn can_be_invariant(&self, storage: &Storage) -> bool {
        match storage {
            Storage::Varying => self.module.stage == Stage::Vertex || !self.is_es300(),
            _ => matches!(storage, Storage::Output | Storage::BuiltInOutput),
        }
    }

    /// What follows `invariant` when it names variables that are already declared.
    fn make_invariant(&mut self) -> Result<()> {
        loop {
            let name = self.identifier()?;
            let Some(&Symbol::Variable(id)) = self.scopes.find(&name.text) else {
                return name.error("undeclared identifier");
            };
            let allowed = self.can_be_invariant(&self.module.variables[id].storage)
                || !self.is_es300() && (name.is("gl_FragCoord") || name.is("gl_PointCoord"));
            let variable = &mut self.module.variables[id];
            name.forbid(!allowed, "this variable cannot be invariant")?;
            name.forbid(variable.used, "a variable must be made invariant before it is used")?;
            variable.invariant = true;
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }
}
