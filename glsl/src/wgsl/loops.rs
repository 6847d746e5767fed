//! Loops and switches.

use super::{Writer, list};
use crate::tree::{Case, Expr, Loop, Statement};
use crate::types::Scalar;

impl Writer<'_> {
    pub(super) fn repeat(&mut self, Loop { body, step, repeats_if }: &Loop) {
        self.braces("loop", |writer| {
            writer.statements(body);
            writer.braces("continuing", |writer| {
                step.iter().for_each(|step| writer.effects(step));
                if let Some(condition) = repeats_if {
                    let condition = writer.expression(condition);
                    writer.line(format!("break if !{condition};"));
                }
            });
        });
    }

    /// A loop of a helper, whose index is `i`.
    pub(super) fn for_each_index(&mut self, length: u32, write: impl FnOnce(&mut Self)) {
        self.braces(format!("for (var i = 0; i < {length}; i++)"), write);
    }

    pub(super) fn switch(&mut self, selector: &Expr, cases: &[Case]) {
        let value = self.expression(selector);
        let scalar = selector.ty.scalar().unwrap_or(Scalar::Int);
        // A variable lives until the end of the switch, and in WGSL only until the end of its case.
        for statement in cases.iter().flat_map(|case| &case.body) {
            if let Statement::Declare(id, _) = statement {
                self.initialise("var ", *id, None);
            }
        }
        if cases.iter().rev().skip(1).all(ends_in_jump) {
            return self.choose(&value, scalar, cases, |writer, at| writer.case_body(&cases[at]));
        }
        // WGSL cannot fall from one case into the next. So one switch finds the first case, and a
        // second, which is there for `break` to leave, runs all from that one on.
        let first = self.keep_in_variable(&format!("{}i", cases.len()));
        self.choose(&value, scalar, cases, |writer, at| writer.line(format!("{first} = {at};")));
        self.braces(format!("switch {first}"), |writer| {
            writer.braces("default:", |writer| {
                for (at, case) in cases.iter().enumerate() {
                    writer.braces(format!("if {first} <= {at}"), |writer| writer.case_body(case));
                }
            });
        });
    }

    /// WGSL's switch, with these labels.
    fn choose(
        &mut self,
        value: &str,
        scalar: Scalar,
        cases: &[Case],
        write: impl Fn(&mut Self, usize),
    ) {
        self.braces(format!("switch {value}"), |writer| {
            for (at, case) in cases.iter().enumerate() {
                let labels = list(case.labels.iter().map(|label| match label {
                    Some(value) => writer.literal(scalar, *value),
                    None => "default".into(),
                }));
                writer.braces(format!("case {labels}:"), |writer| write(writer, at));
            }
            if !cases.iter().any(|case| case.labels.contains(&None)) {
                writer.line("default: {}");
            }
        });
    }

    fn case_body(&mut self, case: &Case) {
        for statement in &case.body {
            match statement {
                Statement::Declare(id, value) => self.initialise("", *id, value.as_ref()),
                _ => self.statement(statement),
            }
        }
    }
}

fn ends_in_jump(case: &Case) -> bool {
    use Statement::{Break, Continue, Discard, Return};
    matches!(case.body.last(), Some(Break | Continue | Discard | Return(_)))
}
