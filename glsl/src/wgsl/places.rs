//! What can be assigned to. WGSL has no assignment to several components at once.

use super::names::{field_name, swizzle};
use super::{Writer, list};
use crate::tree::{Expr, Op, Operator, Storage, VariableId};

/// Its indices are already evaluated, so it can be read and written any number of times.
pub(super) struct Place {
    reference: String,
    /// Which components of the reference, if it is a swizzle.
    picks: Option<Vec<u8>>,
}

impl Place {
    pub(super) fn read(&self) -> String {
        match &self.picks {
            Some(picks) => format!("{}.{}", self.reference, swizzle(picks.clone())),
            None => self.reference.clone(),
        }
    }
}

impl Writer<'_> {
    pub(super) fn variable(&self, id: VariableId) -> String {
        match self.module.variables[id].storage {
            Storage::Parameter(passing) if passing.writes() => {
                format!("(*{})", self.variable_name(id))
            }
            _ => self.variable_name(id),
        }
    }

    pub(super) fn place(&mut self, target: &Expr) -> Place {
        if let Op::Variable(id) = target.op {
            return Place { reference: self.variable(id), picks: None };
        }
        let base = &target.operands[0];
        let Place { mut reference, picks } = self.place(base);
        match &target.op {
            Op::Swizzle(chosen) => {
                let through = |&at: &u8| picks.as_ref().map_or(at, |picks| picks[usize::from(at)]);
                return Place { reference, picks: Some(chosen.iter().map(through).collect()) };
            }
            Op::Field(at) => reference += &format!(".{}", field_name(&base.ty, *at)),
            _ => {
                let mut index = self.index(&base.ty, &target.operands[1]);
                if let Some(picks) = picks {
                    let table = list(picks.iter().map(u8::to_string));
                    index = format!("vec{}i({table})[{index}]", picks.len());
                }
                reference += &format!("[{index}]");
            }
        }
        Place { reference, picks: None }
    }

    pub(super) fn store(&mut self, place: &Place, value: &str) {
        let Some(picks @ [_, _, ..]) = place.picks.as_deref() else {
            return self.line(format!("{} = {value};", place.read()));
        };
        let value = self.keep(value);
        for (from, &to) in (0..).zip(picks) {
            let (from, to) = (swizzle([from]), swizzle([to]));
            self.line(format!("{}.{to} = {value}.{from};", place.reference));
        }
    }

    pub(super) fn assign(
        &mut self,
        operator: Option<Operator>,
        target: &Expr,
        source: &Expr,
    ) -> String {
        let place = self.place(target);
        let mut value = self.expression(source);
        if let Some(operator) = operator {
            value = self.binary(operator, (target, &place.read()), (source, &value));
        }
        self.store(&place, &value);
        place.read()
    }

    pub(super) fn postfix(&mut self, operator: Operator, target: &Expr, one: &Expr) -> String {
        let place = self.place(target);
        let (old, step) = (self.keep(&place.read()), self.expression(one));
        let new = self.binary(operator, (target, &old), (one, &step));
        self.store(&place, &new);
        old
    }
}
