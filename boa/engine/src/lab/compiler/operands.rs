//! Using a local variable's own register as an operand, wherever that is safe.
//!
//! In `a + (a = 5)` it is not: the sum needs the value that `a` had before. No closure can reach a
//! local variable, so only an assignment written in the later operands can change it.

use std::ops::ControlFlow;

use boa_ast::Expression;
use boa_ast::expression::operator::assign::AssignTarget;
use boa_ast::expression::operator::update::UpdateTarget;
use boa_ast::visitor::{VisitWith, Visitor};
use boa_interner::Sym;

use crate::bytecompiler::{BindingKind, ByteCompiler, Register, ToJsString};
use crate::vm::opcode::RegisterOperand;

/// A larger operand is taken to assign, so that compiling stays linear. That costs one `Move`.
const MAX_SEARCHED_EXPRESSIONS: u32 = 64;

impl ByteCompiler<'_> {
    /// A register that holds the value of `operand`, and still does after `later` has run. It must
    /// only be read, and then be given to [`Self::release`].
    pub(crate) fn operand(&mut self, operand: &Expression, later: Option<&Expression>) -> Register {
        if let Expression::Identifier(name) = operand.flatten() {
            let text = name.to_js_string(self.interner());
            let variable = self.lexical_scope.get_identifier_reference(text);
            if let BindingKind::Local(Some(register)) = self.get_binding(&variable)
                && !later.is_some_and(|later| may_assign(later, name.sym()))
            {
                return Register::persistent(register);
            }
        }
        let copy = self.register_allocator.alloc();
        self.compile_expr(operand, &copy);
        copy
    }

    pub(crate) fn release(&mut self, operand: Register) {
        if !operand.is_persistent() {
            self.register_allocator.dealloc(operand);
        }
    }

    /// Compiles `left`, and then has `rest` compile `right` and the operator.
    pub(crate) fn with_left_operand(
        &mut self,
        left: &Expression,
        right: &Expression,
        rest: impl FnOnce(&mut Self, RegisterOperand),
    ) {
        let left = self.operand(left, Some(right));
        rest(self, left.variable());
        self.release(left);
    }
}

fn may_assign(expression: &Expression, variable: Sym) -> bool {
    let mut search = AssignmentSearch { variable, allowance: MAX_SEARCHED_EXPRESSIONS };
    search.visit_expression(expression).is_break()
}

struct AssignmentSearch {
    variable: Sym,
    allowance: u32,
}

impl<'ast> Visitor<'ast> for AssignmentSearch {
    type BreakTy = ();

    fn visit_expression(&mut self, expression: &'ast Expression) -> ControlFlow<()> {
        let assigns = match expression {
            Expression::Assign(assignment) => match assignment.lhs() {
                AssignTarget::Identifier(name) => name.sym() == self.variable,
                AssignTarget::Pattern(_) => true,
                AssignTarget::Access(_) => false,
            },
            Expression::Update(update) => {
                matches!(update.target(), UpdateTarget::Identifier(name) if name.sym() == self.variable)
            }
            _ => false,
        };
        if assigns || self.allowance == 0 {
            return ControlFlow::Break(());
        }
        self.allowance -= 1;
        expression.visit_with(self)
    }
}
