//! A checked shader: names are resolved, expressions have types, and constants are folded.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::Stage;
use crate::token::Token;
use crate::types::{Precision, Ty};

/// An index into [`Module::variables`].
pub(crate) type VariableId = usize;
/// An index into [`Module::functions`].
pub(crate) type FunctionId = usize;

#[derive(Debug, Clone)]
pub(crate) struct Module {
    pub stage: Stage,
    /// Those of every scope.
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// What gives the global variables their values, before `main` runs.
    pub initialisers: Vec<Statement>,
    pub main: FunctionId,
}

#[derive(Debug, Clone)]
pub(crate) struct Variable {
    pub name: Arc<str>,
    pub ty: Ty,
    pub precision: Option<Precision>,
    pub storage: Storage,
    pub invariant: bool,
    /// Whether any code names it: the specification's "static use".
    pub used: bool,
    /// Whether code that can run names it.
    pub active: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Storage {
    Const(Constant),
    Attribute,
    Uniform,
    Varying,
    Global,
    Local,
    LoopIndex,
    Parameter(Passing),
    /// Such as `gl_FragCoord`.
    BuiltInInput,
    /// Such as `gl_Position`.
    BuiltInOutput,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    In,
    ConstIn,
    Out,
    InOut,
}

/// The components of a value in order, a matrix's by columns. An `f64` holds any `float` or `int`
/// exactly, and a `bool` as 0 or 1.
pub(crate) type Constant = Arc<[f64]>;

#[derive(Debug, Clone)]
pub(crate) struct Function {
    pub name: Token,
    pub result: Ty,
    pub signature: Vec<(Passing, Ty)>,
    pub definition: Option<Definition>,
    /// Whether `main` can reach it.
    pub active: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Definition {
    pub parameters: Vec<VariableId>,
    pub body: Vec<Statement>,
    pub uses: Uses,
    pub tokens: usize,
}

/// What a piece of code refers to.
#[derive(Debug, Default, Clone)]
pub(crate) struct Uses {
    pub variables: BTreeSet<VariableId>,
    /// Once for each call.
    pub calls: Vec<FunctionId>,
}

/// There are no blocks: with names resolved, a block is only its statements.
#[derive(Debug, Clone)]
pub(crate) enum Statement {
    Declare(VariableId, Option<Expr>),
    Evaluate(Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    For(Loop, Vec<Statement>),
    Return(Option<Expr>),
    Break,
    Continue,
    Discard,
}

/// The header of the only kind of loop that WebGL 1 has (appendix A.4).
#[derive(Debug, Clone)]
pub(crate) struct Loop {
    pub index: VariableId,
    pub start: f64,
    pub comparison: Operator,
    pub limit: f64,
    pub step: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct Expr {
    pub ty: Ty,
    pub op: Op,
    pub operands: Vec<Expr>,
    pub depends: Depends,
    /// Whether evaluating it may change a variable.
    pub has_effects: bool,
    pub depth: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Op {
    Constant(Constant),
    Variable(VariableId),
    Field(usize),
    Swizzle(Vec<u8>),
    Index,
    Negate,
    Not,
    Binary(Operator),
    /// `=`, or with an operator `+=` and the like. `++x` is `x += 1`.
    Assign(Option<Operator>),
    /// `x++` or `x--`, with the one as its second operand.
    Postfix(Operator),
    Conditional,
    /// Its operands in order, for the value of the last.
    Sequence,
    Construct,
    Call(FunctionId),
    BuiltIn(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Xor,
}

/// The most changeable thing that a value comes from. Each step up bars it from more places.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depends {
    Nothing,
    /// It can still index anything (appendix A.5).
    LoopIndices,
    /// Uniforms and plain globals. It can still initialise a global variable.
    Globals,
    Anything,
}

impl Module {
    /// The variables of one kind, in the order of their declarations.
    pub(crate) fn stored(&self, storage: Storage) -> impl Iterator<Item = (VariableId, &Variable)> {
        self.variables.iter().enumerate().filter(move |(_, variable)| variable.storage == storage)
    }

    pub(crate) fn built_in(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| &*variable.name == name)
    }
}

impl Variable {
    pub(crate) fn new(name: &str, ty: Ty, precision: Option<Precision>, storage: Storage) -> Self {
        let name = name.into();
        Self { name, ty, precision, storage, invariant: false, used: false, active: false }
    }
}

impl Passing {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Out | Self::InOut)
    }
}

impl Expr {
    pub(crate) fn leaf(ty: Ty, op: Op, depends: Depends) -> Self {
        Self { ty, op, operands: Vec::new(), depends, has_effects: false, depth: 0 }
    }

    pub(crate) fn constant(ty: Ty, value: impl Into<Constant>) -> Self {
        Self::leaf(ty, Op::Constant(value.into()), Depends::Nothing)
    }

    pub(crate) fn value(&self) -> Option<&[f64]> {
        if let Op::Constant(value) = &self.op { Some(value) } else { None }
    }

    /// The whole of which it is a field, an element or some components, or else itself.
    pub(crate) fn root(&self) -> &Self {
        match self.op {
            Op::Field(_) | Op::Swizzle(_) | Op::Index => self.operands[0].root(),
            _ => self,
        }
    }
}

impl Operator {
    #[rustfmt::skip]
    const ALL: [Self; 13] = [
        Self::Add, Self::Subtract, Self::Multiply, Self::Divide, Self::Less, Self::Greater,
        Self::LessEqual, Self::GreaterEqual, Self::Equal, Self::NotEqual, Self::And, Self::Or,
        Self::Xor,
    ];

    pub(crate) fn written(symbol: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|operator| operator.symbol() == symbol)
    }

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Less => "<",
            Self::Greater => ">",
            Self::LessEqual => "<=",
            Self::GreaterEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::And => "&&",
            Self::Or => "||",
            Self::Xor => "^^",
        }
    }
}
