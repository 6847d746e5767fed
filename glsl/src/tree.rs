//! A checked shader: names are resolved, expressions have types, and constants are folded.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::token::Token;
use crate::types::{Precision, Ty};
use crate::{Stage, Version};

/// An index into [`Module::variables`].
pub(crate) type VariableId = usize;
/// An index into [`Module::functions`].
pub(crate) type FunctionId = usize;

#[derive(Debug, Clone)]
pub(crate) struct Module {
    pub stage: Stage,
    pub version: Version,
    /// Whether `GL_EXT_draw_buffers` is on, so that `gl_FragColor` goes to every draw buffer.
    pub has_draw_buffers: bool,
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
    pub interpolation: Interpolation,
    /// From `layout(location = n)`.
    pub location: Option<u32>,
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
    /// A uniform block, as a structure. It has no name if its members have global ones.
    Block,
    /// A vertex shader's output or a fragment shader's input.
    Varying,
    /// A fragment shader's.
    Output,
    Global,
    Local,
    LoopIndex,
    Parameter(Passing),
    /// Such as `gl_FragCoord`.
    BuiltInInput,
    /// Such as `gl_Position`.
    BuiltInOutput,
}

/// How a varying gets its value at each pixel (3.00, section 4.3.9).
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) enum Interpolation {
    #[default]
    Smooth,
    /// Smooth, but at a point of the pixel that the primitive covers.
    Centroid,
    /// From one vertex.
    Flat,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    In,
    ConstIn,
    Out,
    InOut,
}

/// The components of a value in order, a matrix's by columns. An `f64` holds any `float`, `int`
/// or `uint` exactly, and a `bool` as 0 or 1.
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
    Loop(Box<Loop>),
    Switch(Expr, Vec<Case>),
    Return(Option<Expr>),
    Break,
    Continue,
    Discard,
}

/// Any loop. The condition of a `for` or a `while` is a `break` at the start of its body.
#[derive(Debug, Clone)]
pub(crate) struct Loop {
    pub body: Vec<Statement>,
    /// The last part of a `for`'s header.
    pub step: Option<Expr>,
    /// The condition of a `do`.
    pub repeats_if: Option<Expr>,
}

/// Labels in a row, and the statements up to the next.
#[derive(Debug, Default, Clone)]
pub(crate) struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<f64>>,
    pub body: Vec<Statement>,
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
    /// `~`
    Complement,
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
    /// Its operands are a sampler, a point, what `level` needs, and then any offset and any bias.
    Lookup(Lookup),
}

/// A built-in function that reads a texture, by the parts of its name (3.00, section 8.8).
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Lookup {
    pub reading: Reading,
    /// Whether the point is divided by its last component.
    pub projects: bool,
    pub level: Level,
    pub has_offset: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    /// `texture`: filtered, at a point from 0 to 1.
    Sample,
    /// `texelFetch`: one texel, by its indices.
    Fetch,
    /// `textureSize`, which has no point.
    Size,
}

/// How a lookup picks its mip level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Level {
    /// From the points of the neighbouring pixels.
    Implicit,
    /// It is an operand.
    Explicit,
    /// From two operands, which say how fast the point moves in x and in y.
    Gradients,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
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

    /// Whether code that can run names this built-in variable.
    pub(crate) fn is_active(&self, name: &str) -> bool {
        self.built_in(name).is_some_and(|variable| variable.active)
    }

    /// The name of the variable that sets a fragment's depth.
    pub(crate) fn depth_output(&self) -> &'static str {
        if self.version == Version::Es300 { "gl_FragDepth" } else { "gl_FragDepthEXT" }
    }
}

impl Variable {
    pub(crate) fn new(name: &str, ty: Ty, precision: Option<Precision>, storage: Storage) -> Self {
        Self {
            name: name.into(),
            ty,
            precision,
            storage,
            invariant: false,
            interpolation: Interpolation::Smooth,
            location: None,
            used: false,
            active: false,
        }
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
    const ALL: [Self; 19] = [
        Self::Add, Self::Subtract, Self::Multiply, Self::Divide, Self::Less, Self::Greater,
        Self::LessEqual, Self::GreaterEqual, Self::Equal, Self::NotEqual, Self::And, Self::Or,
        Self::Xor, Self::Remainder, Self::ShiftLeft, Self::ShiftRight, Self::BitAnd, Self::BitOr,
        Self::BitXor,
    ];

    pub(crate) fn written(symbol: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|operator| operator.symbol() == symbol)
    }

    /// These are also the ones that version 1.00 lacks.
    pub(crate) fn is_for_integers(self) -> bool {
        use Operator::*;
        matches!(self, Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor)
    }

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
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
