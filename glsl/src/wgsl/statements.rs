//! Functions and their statements.

use super::{Writer, list};
use crate::tree::{Definition, Expr, FunctionId, Statement, Storage, VariableId};
use crate::types::Ty;

impl Writer<'_> {
    pub(super) fn functions(&mut self) {
        for (id, function) in self.module.functions.iter().enumerate() {
            if let (true, Some(definition)) = (function.active, &function.definition) {
                self.function(id, definition);
            }
        }
    }

    fn function(&mut self, id: FunctionId, Definition { parameters, body, .. }: &Definition) {
        let function = &self.module.functions[id];
        let (mut declared, mut copies) = (Vec::new(), Vec::new());
        for (at, (&id, (passing, ty))) in parameters.iter().zip(&function.signature).enumerate() {
            let (name, ty) = (self.variable_name(id), self.type_name(ty));
            if passing.writes() {
                declared.push(format!("{name}: ptr<function, {ty}>"));
            } else {
                // WGSL's parameters cannot be assigned to.
                declared.push(format!("p{at}: {ty}"));
                copies.push(format!("var {name} = p{at};"));
            }
        }
        let result = self.type_name(&function.result);
        let arrow = if function.result == Ty::Void { "" } else { " -> " };
        let head = format!("\nfn {}({}){arrow}{result}", self.function_name(id), list(declared));
        self.braces(head, |writer| {
            copies.iter().for_each(|copy| writer.line(copy));
            writer.statements(body);
            // GLSL lets a function run off its end, with an undefined result.
            if function.result != Ty::Void && !matches!(body.last(), Some(Statement::Return(_))) {
                writer.line(format!("return {result}();"));
            }
        });
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Declare(id, value) => {
                let is_global = self.module.variables[*id].storage == Storage::Global;
                self.initialise(if is_global { "" } else { "var " }, *id, value.as_ref());
            }
            Statement::Evaluate(expr) => self.effects(expr),
            Statement::If(condition, yes, no) => {
                let condition = self.expression(condition);
                self.braces(format!("if {condition}"), |writer| writer.statements(yes));
                if !no.is_empty() {
                    self.braces("else", |writer| writer.statements(no));
                }
            }
            Statement::Loop(parts) => self.repeat(parts),
            Statement::Switch(selector, cases) => self.switch(selector, cases),
            Statement::Return(Some(value)) => {
                let value = self.expression(value);
                self.line(format!("return {value};"));
            }
            Statement::Return(None) => self.line("return;"),
            Statement::Break => self.line("break;"),
            Statement::Continue => self.line("continue;"),
            Statement::Discard => self.line("discard;"),
        }
    }

    /// WebGL has a variable with no value start at zero.
    pub(super) fn initialise(&mut self, keyword: &str, id: VariableId, value: Option<&Expr>) {
        let value = match value {
            Some(value) => self.expression(value),
            None => format!("{}()", self.type_name(&self.module.variables[id].ty)),
        };
        self.line(format!("{keyword}{} = {value};", self.variable_name(id)));
    }
}
