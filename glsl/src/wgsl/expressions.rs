//! Expressions, with their effects in GLSL's order: left to right, and only in the branch taken.

use super::names::{field_name, swizzle};
use super::{Writer, list};
use crate::tree::{Expr, FunctionId, Op, Operator, Passing};
use crate::types::{Ty, Type};

/// Longer text gets a name. That keeps lines readable, and bounds the nesting that naga meets.
const MAX_INLINE: usize = 100;

impl Writer<'_> {
    /// Writes the effects of `expr`, and gives text for its value. The text may read variables, so
    /// it holds only until the next effect.
    pub(super) fn expression(&mut self, expr: &Expr) -> String {
        if self.is_full() {
            return String::new();
        }
        let text = if self.is_uniform(expr) {
            self.uniform(expr)
        } else if self.is_in_block(expr) {
            self.block_member(expr)
        } else {
            self.operation(expr)
        };
        // A variable has a name already, and naming an array again would copy it.
        let is_long = text.len() > MAX_INLINE && !matches!(expr.op, Op::Variable(_));
        if is_long { self.keep(&text) } else { text }
    }

    /// Writes the effects of an expression whose value nothing needs.
    pub(super) fn effects(&mut self, expr: &Expr) {
        match (&expr.op, expr.operands.as_slice()) {
            (&Op::Postfix(operator), [target, one]) => {
                drop(self.assign(Some(operator), target, one))
            }
            _ if expr.has_effects => drop(self.expression(expr)),
            _ => {}
        }
    }

    /// The value of each, as it was before the effects of those after it.
    pub(super) fn operands(&mut self, operands: &[Expr]) -> Vec<String> {
        let last_effect = operands.iter().rposition(|operand| operand.has_effects).unwrap_or(0);
        let mut values = Vec::new();
        for (at, operand) in operands.iter().enumerate() {
            let value = self.expression(operand);
            values.push(if at < last_effect { self.keep(&value) } else { value });
        }
        values
    }

    fn operation(&mut self, expr: &Expr) -> String {
        let (ty, operands) = (&expr.ty, expr.operands.as_slice());
        match &expr.op {
            Op::Constant(value) if ty.has_array() => self.table(ty, value),
            Op::Constant(value) => self.constant(ty, value),
            Op::Variable(id) => self.variable(*id),
            Op::Field(at) => {
                self.expression(&operands[0]) + "." + &field_name(&operands[0].ty, *at)
            }
            Op::Swizzle(picks) => self.expression(&operands[0]) + "." + &swizzle(picks.clone()),
            Op::Index => self.element(&operands[0], &operands[1]),
            Op::Negate => self.negate(&operands[0]),
            Op::Not => ["(!", &self.expression(&operands[0]), ")"].concat(),
            Op::Complement => ["(~", &self.expression(&operands[0]), ")"].concat(),
            Op::Binary(operator @ (Operator::And | Operator::Or)) if operands[1].has_effects => {
                self.short_circuit(*operator, &operands[0], &operands[1])
            }
            Op::Binary(operator) => {
                let values = self.operands(operands);
                self.binary(*operator, (&operands[0], &values[0]), (&operands[1], &values[1]))
            }
            Op::Assign(operator) => self.assign(*operator, &operands[0], &operands[1]),
            Op::Postfix(operator) => self.postfix(*operator, &operands[0], &operands[1]),
            Op::Conditional => self.conditional(expr),
            Op::Sequence => self.sequence(operands),
            Op::Construct => self.construct(ty, operands),
            Op::Call(id) => self.call(*id, operands),
            Op::Lookup(lookup) => self.lookup(*lookup, operands),
            Op::BuiltIn("modf") => self.split_fraction(&operands[0], &operands[1]),
            Op::BuiltIn(name) => self.built_in(name, ty, operands),
        }
    }

    fn element(&mut self, base: &Expr, index: &Expr) -> String {
        let whole = self.expression(base);
        format!("{whole}[{}]", self.index(&base.ty, index))
    }

    /// An index into a value of type `base`. WebGL has it clamped.
    pub(super) fn index(&mut self, base: &Ty, index: &Expr) -> String {
        let value = self.expression(index);
        match base.indexed() {
            Some((_, length)) if index.value().is_none() && index.ty == Ty::UINT => {
                self.keep(&format!("i32(min({value}, {}u))", length - 1))
            }
            Some((_, length)) if index.value().is_none() => {
                self.keep(&format!("clamp({value}, 0i, {}i)", length - 1))
            }
            _ => value,
        }
    }

    fn short_circuit(&mut self, operator: Operator, left: &Expr, right: &Expr) -> String {
        let left = self.expression(left);
        let result = self.keep_in_variable(&left);
        let not = if operator == Operator::Or { "!" } else { "" };
        self.branch(&format!("if {not}{result}"), &result, right);
        result
    }

    fn conditional(&mut self, Expr { ty, operands, has_effects, .. }: &Expr) -> String {
        // `select` evaluates both sides, which is right only if they are cheap and harmless.
        let is_simple = !has_effects && operands[1..].iter().all(|side| side.depth <= 1);
        if is_simple && matches!(ty, Ty::Basic(Type::Vector(..))) {
            return format!("select({})", list(self.operands(operands).into_iter().rev()));
        }
        let condition = self.expression(&operands[0]);
        let zero = format!("{}()", self.type_name(ty));
        let result = if *ty == Ty::Void { String::new() } else { self.keep_in_variable(&zero) };
        self.branch(&format!("if {condition}"), &result, &operands[1]);
        self.branch("else", &result, &operands[2]);
        result
    }

    fn branch(&mut self, head: &str, result: &str, expr: &Expr) {
        self.braces(head, |writer| {
            let value = writer.expression(expr);
            if expr.ty != Ty::Void {
                writer.line(format!("{result} = {value};"));
            }
        });
    }

    fn sequence(&mut self, operands: &[Expr]) -> String {
        let [before @ .., last] = operands else { return String::new() };
        before.iter().for_each(|operand| self.effects(operand));
        let value = self.expression(last);
        // To WGSL it would be a constant, with stricter rules than the sequence was checked by.
        if last.value().is_some() { self.keep_in_variable(&value) } else { value }
    }

    /// Outputs are copied out after the call (section 6.1.1), so a swizzle can be one, and two
    /// pointers never alias.
    fn call(&mut self, id: FunctionId, arguments: &[Expr]) -> String {
        let function = &self.module.functions[id];
        let last_effect = arguments.iter().rposition(|argument| argument.has_effects).unwrap_or(0);
        let (mut passed, mut outputs) = (Vec::new(), Vec::new());
        for (at, (argument, (passing, ty))) in arguments.iter().zip(&function.signature).enumerate()
        {
            if passing.writes() {
                let place = self.place(argument);
                let is_read = *passing == Passing::InOut;
                let initial = if is_read { place.read() } else { self.type_name(ty) + "()" };
                let copy = self.keep_in_variable(&initial);
                passed.push(format!("&{copy}"));
                outputs.push((place, copy));
            } else {
                let value = self.expression(argument);
                passed.push(if at < last_effect { self.keep(&value) } else { value });
            }
        }
        let call = format!("{}({})", self.function_name(id), list(passed));
        let mut result = String::new();
        if function.result == Ty::Void {
            self.line(call + ";");
        } else {
            result = self.keep(&call);
        }
        outputs.iter().for_each(|(place, copy)| self.store(place, copy));
        result
    }
}
