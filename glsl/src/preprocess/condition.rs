//! Evaluates the integer expressions of `#if` and `#line`.

use crate::log::Result;
use crate::token::{Kind, Token, precedence};

const MAX_NESTING: usize = 64;

struct Evaluator<'a> {
    directive: &'a Token,
    rest: &'a [Token],
}

/// The value of each expression in `tokens`, whose macros are already expanded.
pub(super) fn evaluate(directive: &Token, tokens: &[Token]) -> Result<Vec<i32>> {
    let mut evaluator = Evaluator { directive, rest: tokens };
    let mut values = Vec::new();
    while !evaluator.rest.is_empty() {
        values.push(evaluator.binary(0, true, 0)?);
    }
    Ok(values)
}

impl<'a> Evaluator<'a> {
    fn next(&mut self) -> Result<&'a Token> {
        match self.rest.split_off_first() {
            Some(token) => Ok(token),
            None => self.directive.error("the expression ends too soon"),
        }
    }

    /// Where `&&` or `||` has its answer already, the rest is not `live` and cannot fail.
    fn binary(&mut self, above: u8, live: bool, nesting: usize) -> Result<i32> {
        let mut left = self.operand(live, nesting)?;
        while let Some(level) = self.rest.first().and_then(|token| precedence(&token.text))
            && level > above
        {
            let operator = self.next()?;
            let decided = operator.is(if left == 0 { "&&" } else { "||" });
            let right = self.binary(level, live && !decided, nesting + 1)?;
            left = if live { apply(operator, left, right)? } else { 0 };
        }
        Ok(left)
    }

    fn operand(&mut self, live: bool, nesting: usize) -> Result<i32> {
        let token = self.next()?;
        token.forbid(nesting > MAX_NESTING, "the expression is nested too deeply")?;
        match (token.kind, &*token.text) {
            (Kind::Number, _) => token.integer(),
            (Kind::Word, _) if live => token.error("no macro has this name"),
            (Kind::Word, _) => Ok(0),
            (_, "+") => self.operand(live, nesting + 1),
            (_, "-") => Ok(self.operand(live, nesting + 1)?.wrapping_neg()),
            (_, "~") => Ok(!self.operand(live, nesting + 1)?),
            (_, "!") => Ok((self.operand(live, nesting + 1)? == 0).into()),
            (_, "(") => {
                let value = self.binary(0, live, nesting + 1)?;
                let close = self.next()?;
                close.forbid(!close.is(")"), "expected ')'")?;
                Ok(value)
            }
            _ => token.error("syntax error"),
        }
    }
}

fn apply(operator: &Token, left: i32, right: i32) -> Result<i32> {
    Ok(match &*operator.text {
        "/" | "%" if right == 0 => return operator.error("division by zero"),
        "<<" | ">>" if !(0..32).contains(&right) => return operator.error("shift out of range"),
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<<" => left << right,
        ">>" => left >> right,
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.wrapping_div(right),
        "%" => left.wrapping_rem(right),
        _ => return operator.error("the preprocessor has no such operator"),
    })
}
