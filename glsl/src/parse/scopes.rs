//! What names mean (section 4.2), and the default precisions, which have the same scopes (4.5.3).

use std::collections::HashMap;
use std::sync::Arc;

use crate::Stage;
use crate::log::Result;
use crate::token::Token;
use crate::tree::{FunctionId, VariableId};
use crate::types::{Precision, Scalar, Ty, Type};

#[derive(Clone)]
pub(super) enum Symbol {
    Variable(VariableId),
    /// A field of a uniform block that has no name of its own.
    Member(VariableId, usize),
    /// The name that a uniform block has for the page. A shader can do nothing with it.
    Block,
    Struct(Ty),
    /// One or more overloads.
    Functions(Vec<FunctionId>),
}

#[derive(Default)]
struct Scope {
    symbols: HashMap<Arc<str>, Symbol>,
    precisions: Vec<(Type, Precision)>,
}

pub(super) struct Scopes {
    outer: Vec<Scope>,
    current: Scope,
}

impl Scopes {
    /// Starts in the scope of the built-in names.
    pub(super) fn new(stage: Stage) -> Self {
        let (float, int) = (Type::Vector(Scalar::Float, 1), Type::Vector(Scalar::Int, 1));
        let mut precisions = match stage {
            Stage::Vertex => vec![(float, Precision::High), (int, Precision::High)],
            Stage::Fragment => vec![(int, Precision::Medium)],
        };
        precisions.extend([Type::SAMPLER_2D, Type::SAMPLER_CUBE].map(|ty| (ty, Precision::Low)));
        Self { outer: Vec::new(), current: Scope { symbols: HashMap::new(), precisions } }
    }

    pub(super) fn enter(&mut self) {
        self.outer.push(std::mem::take(&mut self.current));
    }

    pub(super) fn leave(&mut self) {
        self.current = self.outer.pop().unwrap_or_default();
    }

    pub(super) fn find(&self, name: &str) -> Option<&Symbol> {
        self.outwards().find_map(|scope| scope.symbols.get(name))
    }

    pub(super) fn declare(&mut self, name: &Token, symbol: Symbol) -> Result<()> {
        let taken = self.current.symbols.insert(name.text.clone(), symbol).is_some();
        name.forbid(taken, "redefinition")
    }

    pub(super) fn declare_overload(&mut self, name: &Token, id: FunctionId) -> Result<()> {
        let Some(Symbol::Functions(overloads)) = self.current.symbols.get_mut(&name.text) else {
            return self.declare(name, Symbol::Functions(vec![id]));
        };
        overloads.push(id);
        Ok(())
    }

    pub(super) fn default_precision(&self, ty: Type) -> Option<Precision> {
        let mut defaults = self.outwards().flat_map(|scope| &scope.precisions);
        defaults.find(|default| default.0 == ty).map(|default| default.1)
    }

    pub(super) fn set_default_precision(&mut self, ty: Type, precision: Precision) {
        self.current.precisions.retain(|default| default.0 != ty);
        self.current.precisions.push((ty, precision));
    }

    fn outwards(&self) -> impl Iterator<Item = &Scope> {
        [&self.current].into_iter().chain(self.outer.iter().rev())
    }
}
