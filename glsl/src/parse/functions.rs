//! Prototypes, definitions and calls of functions (section 6.1).

use super::Parser;
use super::scopes::Symbol;
use crate::check::{self, access, builtins, lookups};
use crate::extension::Extension;
use crate::log::{Checked, Result};
use crate::token::{Kind, Token};
use crate::tree::{Definition, Expr, Function, FunctionId, Op, Passing, Storage};
use crate::types::{Precision, Ty};

/// The most that WGSL guarantees.
const MAX_PARAMETERS: usize = 255;
/// A call tries them one by one.
const MAX_OVERLOADS: usize = 256;

struct Parameter {
    /// Not a word, if the parameter has no name.
    name: Token,
    ty: Ty,
    precision: Option<Precision>,
    passing: Passing,
}

/// A call of a built-in function's name.
struct BuiltInCall {
    op: Op,
    /// `None` if no overload takes the arguments.
    result: Option<Ty>,
    extension: Option<Extension>,
}

impl Parser {
    /// Reads a prototype or a definition, from its name on.
    pub(super) fn function(&mut self, result: Ty) -> Result<()> {
        let name = self.new_name()?;
        let parameters = self.parameters()?;
        self.check_value(&name, &result)?;
        name.forbid(result.array_length() == Some(Ty::UNSIZED), "the array needs a size")?;
        name.forbid(result.has_sampler(), "a function cannot return a sampler")?;
        let is_plain = result == Ty::Void && parameters.is_empty();
        name.forbid(name.is("main") && !is_plain, "main must take nothing and return void")?;
        let known = self.module.functions.len();
        let id = self.declare_function(&name, result, &parameters)?;
        let is_defined = self.module.functions[id].definition.is_some();
        if self.eat(";") {
            let is_repeated = id < known && !is_defined && !self.is_es300();
            return name.forbid(is_repeated, "the function already has a prototype");
        }
        name.forbid(is_defined, "the function already has a body")?;
        let definition = self.scoped(|parser| parser.definition(&name, id, parameters))?;
        self.module.functions[id].definition = Some(definition);
        Ok(())
    }

    fn parameters(&mut self) -> Result<Vec<Parameter>> {
        self.expect("(")?;
        if self.ahead(1).is(")") {
            self.eat("void");
        }
        let mut parameters = Vec::new();
        while !self.eat(")") {
            if !parameters.is_empty() {
                self.expect(",")?;
            }
            self.peek().forbid(parameters.len() == MAX_PARAMETERS, "too many parameters")?;
            parameters.push(self.parameter()?);
        }
        Ok(parameters)
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let start = self.peek().clone();
        let is_const = self.eat("const");
        let passing = match ["in", "out", "inout"].into_iter().find(|word| self.eat(word)) {
            Some("out") => Passing::Out,
            Some("inout") => Passing::InOut,
            _ if is_const => Passing::ConstIn,
            _ => Passing::In,
        };
        self.peek().forbid(self.peek().is("struct"), "a parameter cannot declare a structure")?;
        let (ty, precision) = self.array_specifier()?;
        let is_named = self.peek().kind == Kind::Word;
        let name = if is_named { self.new_name()? } else { Token::new(Kind::End, "", start.line) };
        let ty = self.declared_type(&name, &ty)?;
        let is_fixed = is_const || ty.has_sampler();
        start.forbid(passing.writes() && is_fixed, "a const or a sampler cannot be an output")?;
        Ok(Parameter { name, ty, precision, passing })
    }

    fn declare_function(
        &mut self,
        name: &Token,
        result: Ty,
        parameters: &[Parameter],
    ) -> Result<FunctionId> {
        let types: Vec<_> = parameters.iter().map(|parameter| &parameter.ty).collect();
        let is_built_in = self.built_in(&name.text, &types).is_some_and(|found| {
            // Version 1.00 lets a shader add overloads to a built-in function.
            self.is_es300() || found.result.is_some() && self.require(found.extension).is_ok()
        });
        name.forbid(is_built_in, "a built-in function cannot be redefined")?;
        let signature: Vec<_> = parameters.iter().map(|it| (it.passing, it.ty.clone())).collect();
        if let Some(id) = self.overload(&name.text, &types) {
            let earlier = &self.module.functions[id];
            let agrees = earlier.result == result && earlier.signature == signature;
            name.forbid(!agrees, "declared before with another result or other qualifiers")?;
            return Ok(id);
        }
        name.forbid(self.overloads(&name.text).len() == MAX_OVERLOADS, "too many overloads")?;
        let id = self.module.functions.len();
        self.scopes.declare_overload(name, id)?;
        let name = name.clone();
        self.module.functions.push(Function {
            name,
            result,
            signature,
            definition: None,
            active: false,
        });
        Ok(id)
    }

    fn definition(
        &mut self,
        name: &Token,
        id: FunctionId,
        written: Vec<Parameter>,
    ) -> Result<Definition> {
        let mut parameters = Vec::new();
        for Parameter { name, ty, precision, passing } in written {
            parameters.push(self.declare_variable(
                &name,
                ty,
                precision,
                Storage::Parameter(passing),
            )?);
        }
        let (start, outside) = (self.position, std::mem::take(&mut self.uses));
        self.function = Some((id, false));
        let mut body = Vec::new();
        self.block(&mut body)?;
        let returns = self.function.take().is_some_and(|(_, returns)| returns);
        let is_void = self.module.functions[id].result == Ty::Void;
        name.forbid(!returns && !is_void, "the function does not return a value")?;
        let uses = std::mem::replace(&mut self.uses, outside);
        Ok(Definition { parameters, body, uses, tokens: self.position - start })
    }

    pub(super) fn call(&mut self, name: &str, arguments: Vec<Expr>) -> Checked<Expr> {
        if let Some(Symbol::Variable(_) | Symbol::Member(..)) = self.scopes.find(name) {
            return Err("this is a variable, not a function".into());
        }
        let types: Vec<_> = arguments.iter().map(|argument| &argument.ty).collect();
        if let Some(id) = self.overload(name, &types) {
            let function = &self.module.functions[id];
            for ((passing, _), argument) in function.signature.iter().zip(&arguments) {
                if passing.writes() {
                    access::writable(&self.module, argument)?;
                }
            }
            self.uses.calls.push(id);
            return check::node(function.result.clone(), Op::Call(id), arguments);
        }
        let Some(BuiltInCall { op, result: Some(result), extension }) = self.built_in(name, &types)
        else {
            return Err(format!(
                "no function of this name takes ({})",
                check::describe(&arguments)
            ));
        };
        self.require(extension)?;
        match op {
            Op::BuiltIn("modf") => access::writable(&self.module, &arguments[1])?,
            Op::Lookup(lookup) => lookup.check_offset(&arguments)?,
            _ => {}
        }
        check::node(result, op, arguments)
    }

    fn overloads(&self, name: &str) -> &[FunctionId] {
        if let Some(Symbol::Functions(ids)) = self.scopes.find(name) { ids } else { &[] }
    }

    fn overload(&self, name: &str, types: &[&Ty]) -> Option<FunctionId> {
        self.overloads(name).iter().copied().find(|&id| {
            self.module.functions[id].signature.iter().map(|(_, ty)| ty).eq(types.iter().copied())
        })
    }

    fn built_in(&self, name: &str, types: &[&Ty]) -> Option<BuiltInCall> {
        let (stage, version) = (self.module.stage, self.module.version);
        let (op, result, extension) = match lookups::find(name, stage, version) {
            Some(found) => (Op::Lookup(found.lookup), found.result(types), found.extension),
            None => {
                let found = builtins::find(name, stage, version)?;
                (Op::BuiltIn(found.name), found.result(types), found.extension)
            }
        };
        Some(BuiltInCall { op, result, extension })
    }
}
