//! Naming things as the source does: the `x.y` in "x.y is not a function", and in a profile the
//! function that was assigned to `x.y`.

use std::fmt::Write;

use boa_ast::Expression;
use boa_ast::expression::access::{PropertyAccess, PropertyAccessField};
use boa_ast::expression::operator::Assign;
use boa_ast::expression::operator::assign::AssignTarget;
use boa_ast::expression::operator::binary::BinaryOp;
use boa_ast::expression::{Optional, OptionalOperationKind};
use boa_interner::{Interner, Sym, ToInternedString};

use crate::bytecompiler::ByteCompiler;
use crate::vm::Constant;
use crate::{Context, JsError, JsNativeError, JsValue};

/// Only the end of a longer chain is named, or `a.b().c().d()…` would take quadratic space.
const MAX_LINKS: usize = 6;
/// V8's word for what has no short name.
const UNNAMED: &str = "(intermediate value)";

/// What each call in a function's code calls.
#[derive(Clone, Debug, Default)]
pub(crate) struct CalleeNames {
    /// All names, end to end.
    text: String,
    /// For each call, the address of the next instruction and the end of its name.
    calls: Vec<(u32, u32)>,
}

impl CalleeNames {
    fn before(&self, address: u32) -> Option<&str> {
        let place = self.calls.binary_search_by_key(&address, |&(next, _)| next).ok()?;
        let start = place.checked_sub(1).map_or(0, |earlier| self.calls[earlier].1);
        self.text.get(start as usize..self.calls[place].1 as usize)
    }
}

/// The error of the call that has just been tried. `kind` is "function" or "constructor".
#[cold]
pub(crate) fn not_callable(callee: &JsValue, kind: &str, context: &Context) -> JsError {
    let frame = context.vm.frame();
    let name = frame.code_block.callee_names.before(frame.pc).unwrap_or(callee.type_of());
    JsNativeError::typ().with_message(format!("{name} is not a {kind}")).into()
}

impl ByteCompiler<'_> {
    /// Names the callee of the instruction that has just been emitted.
    pub(crate) fn name_callee(&mut self, name: &str) {
        let next = self.bytecode.next_opcode_location().as_u32();
        let CalleeNames { text, calls } = &mut self.callee_names;
        text.push_str(name);
        calls.push((next, text.len() as u32));
    }

    pub(crate) fn name_of(&self, expression: &Expression) -> String {
        self.spell(|speller| speller.expression(expression, MAX_LINKS))
    }

    /// The name of an optional chain's first `links`.
    pub(crate) fn name_of_chain(&self, chain: &Optional, links: usize) -> String {
        self.spell(|speller| speller.chain(chain, links, MAX_LINKS))
    }

    /// Call it right after the right side of `assignment` has been compiled.
    pub(crate) fn name_assigned_function(&self, assignment: &Assign) {
        if let AssignTarget::Access(target) = assignment.lhs()
            && assignment.rhs().is_anonymous_function_definition()
            && let Some(Constant::Function(code)) = self.constants.last()
        {
            let name = || self.spell(|speller| speller.access(target, MAX_LINKS)).into();
            code.assigned_name.get_or_init(name);
        }
    }

    fn spell(&self, write: impl FnOnce(&mut Speller<'_>)) -> String {
        let mut speller = Speller { text: String::new(), interner: self.interner() };
        write(&mut speller);
        speller.text
    }
}

struct Speller<'a> {
    text: String,
    interner: &'a Interner,
}

impl Speller<'_> {
    /// `allowance` is how many more links may be spelt out.
    fn expression(&mut self, expression: &Expression, allowance: usize) {
        match expression.flatten() {
            Expression::Identifier(name) => self.name("", name.sym()),
            Expression::This(_) => self.text.push_str("this"),
            Expression::Literal(literal) => {
                self.text.push_str(&literal.to_interned_string(self.interner));
            }
            _ if allowance == 0 => self.text.push_str(UNNAMED),
            Expression::PropertyAccess(access) => self.access(access, allowance - 1),
            Expression::Optional(chain) => self.chain(chain, chain.chain().len(), allowance - 1),
            Expression::Call(call) => {
                self.expression(call.function(), allowance - 1);
                self.text.push_str("(...)");
            }
            // Bundlers write `(0, library.name)()`, to call it without a `this`.
            Expression::Binary(pair) if pair.op() == BinaryOp::Comma => {
                self.expression(pair.rhs(), allowance - 1);
            }
            _ => self.text.push_str(UNNAMED),
        }
    }

    fn access(&mut self, access: &PropertyAccess, allowance: usize) {
        match access {
            PropertyAccess::Simple(access) => {
                self.expression(access.target(), allowance);
                self.field(access.field(), ["", "."]);
            }
            PropertyAccess::Private(access) => {
                self.expression(access.target(), allowance);
                self.name(".#", access.field().description());
            }
            PropertyAccess::Super(access) => {
                self.text.push_str("super");
                self.field(access.field(), ["", "."]);
            }
        }
    }

    fn chain(&mut self, chain: &Optional, links: usize, allowance: usize) {
        self.expression(chain.target(), allowance);
        for link in &chain.chain()[links.saturating_sub(MAX_LINKS)..links] {
            let (mark, dot) = if link.shorted() { ("?.", "?.") } else { ("", ".") };
            match link.kind() {
                OptionalOperationKind::SimplePropertyAccess { field } => {
                    self.field(field, [mark, dot]);
                }
                OptionalOperationKind::PrivatePropertyAccess { field } => {
                    self.text.push_str(dot);
                    self.name("#", field.description());
                }
                OptionalOperationKind::Call { .. } => self.text.extend([mark, "(...)"]),
            }
        }
    }

    fn field(&mut self, field: &PropertyAccessField, [before_key, before_name]: [&str; 2]) {
        match field {
            PropertyAccessField::Const(name) => self.name(before_name, name.sym()),
            PropertyAccessField::Expr(key) => {
                self.text.extend([before_key, "["]);
                self.expression(key, 1);
                self.text.push(']');
            }
        }
    }

    fn name(&mut self, prefix: &str, name: Sym) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{prefix}{}", self.interner.resolve_expect(name));
    }
}
