//! `switch` (3.00, section 6.2).

use std::collections::HashSet;

use super::Parser;
use crate::log::Result;
use crate::tree::{Case, Statement};
use crate::types::Ty;

impl Parser {
    pub(super) fn switch(&mut self) -> Result<Statement> {
        let keyword = self.next();
        self.expect("(")?;
        let selector = self.expression_before(")")?;
        keyword.forbid(!selector.ty.is_integer(), "a switch needs an int or a uint")?;
        self.expect("{")?;
        self.switches += 1;
        // Its translation has two more levels of braces than it has.
        let cases = self.nested(|parser| parser.nested(|parser| parser.cases(&selector.ty)))?;
        self.switches -= 1;
        Ok(Statement::Switch(selector, cases))
    }

    fn cases(&mut self, ty: &Ty) -> Result<Vec<Case>> {
        let (mut cases, mut seen) = (Vec::new(), HashSet::new());
        while !self.eat("}") {
            let mut case = Case::default();
            while self.at_label() {
                let keyword = self.peek().clone();
                let label = self.label(ty)?;
                keyword.forbid(!seen.insert(label.map(f64::to_bits)), "the label is repeated")?;
                case.labels.push(label);
            }
            if case.labels.is_empty() {
                return self.unexpected("case or default");
            }
            self.peek().forbid(self.peek().is("}"), "a statement must follow the last label")?;
            while !self.at_label() && !self.peek().is("}") {
                self.nested(|parser| parser.statement(&mut case.body))?;
            }
            cases.push(case);
        }
        Ok(cases)
    }

    fn at_label(&self) -> bool {
        self.peek().is("case") || self.peek().is("default")
    }

    fn label(&mut self, ty: &Ty) -> Result<Option<f64>> {
        let keyword = self.next();
        if keyword.is("default") {
            return self.expect(":").map(|()| None);
        }
        let label = self.expression_before(":")?;
        match label.value() {
            Some(&[value]) if label.ty == *ty => Ok(Some(value)),
            _ => keyword.error(format!("the label must be a constant {ty}")),
        }
    }
}
