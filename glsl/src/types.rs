//! The types of the language (section 4.1).

use std::fmt;
use std::sync::Arc;

/// What a vector is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    /// `float`
    Float,
    /// `int`
    Int,
    /// `bool`
    Bool,
}

/// A type that is neither a structure nor an array.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    /// One to four components. A vector of one is a scalar.
    Vector(Scalar, u8),
    /// A square of floats, two to four on a side.
    Matrix(u8),
    /// `sampler2D`
    Sampler2D,
    /// `samplerCube`
    SamplerCube,
}

/// Any type that an expression can have.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ty {
    Void,
    Basic(Type),
    Struct(Arc<Struct>),
    Array(Arc<Ty>, u32),
}

#[derive(Debug)]
pub(crate) struct Struct {
    /// Tells it from others of the same name, in other scopes.
    pub id: usize,
    pub name: Arc<str>,
    pub fields: Vec<Field>,
    pub size: Size,
    /// How many levels of structure it has, itself included.
    pub depth: usize,
    pub has_array: bool,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: Arc<str>,
    pub ty: Ty,
    pub precision: Option<Precision>,
    /// The size of the fields before it.
    pub offset: Size,
}

/// It decides only whether shaders compile and link: everything is computed in 32 bits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Precision {
    Low,
    Medium,
    High,
}

/// The room that a value takes, in each of the ways that it can be stored.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Size {
    pub components: usize,
    /// Of the uniform buffer.
    pub rows: usize,
    pub samplers: usize,
}

impl Size {
    pub(crate) fn plus(self, count: usize, each: Self) -> Self {
        let sum = |own: usize, each: usize| own.saturating_add(count.saturating_mul(each));
        Self {
            components: sum(self.components, each.components),
            rows: sum(self.rows, each.rows),
            samplers: sum(self.samplers, each.samplers),
        }
    }
}

impl Type {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let sized = |prefix| match name.strip_prefix(prefix)?.as_bytes() {
            [digit @ b'2'..=b'4'] => Some(digit - b'0'),
            _ => None,
        };
        match name {
            "float" => Some(Self::Vector(Scalar::Float, 1)),
            "int" => Some(Self::Vector(Scalar::Int, 1)),
            "bool" => Some(Self::Vector(Scalar::Bool, 1)),
            "sampler2D" => Some(Self::Sampler2D),
            "samplerCube" => Some(Self::SamplerCube),
            _ => (sized("vec").map(|size| Self::Vector(Scalar::Float, size)))
                .or(sized("ivec").map(|size| Self::Vector(Scalar::Int, size)))
                .or(sized("bvec").map(|size| Self::Vector(Scalar::Bool, size)))
                .or(sized("mat").map(Self::Matrix)),
        }
    }
}

impl Ty {
    pub(crate) const FLOAT: Self = Self::vector(Scalar::Float, 1);
    pub(crate) const INT: Self = Self::vector(Scalar::Int, 1);
    pub(crate) const BOOL: Self = Self::vector(Scalar::Bool, 1);

    pub(crate) const fn vector(scalar: Scalar, size: u8) -> Self {
        Self::Basic(Type::Vector(scalar, size))
    }

    /// What a scalar, a vector or a matrix is made of.
    pub(crate) fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Basic(Type::Vector(scalar, _)) => Some(*scalar),
            Self::Basic(Type::Matrix(_)) => Some(Scalar::Float),
            _ => None,
        }
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self, Self::Basic(Type::Vector(_, 1)))
    }

    pub(crate) fn matrix_side(&self) -> Option<u8> {
        if let Self::Basic(Type::Matrix(side)) = self { Some(*side) } else { None }
    }

    /// What indexing it gives, and how many of those it has.
    pub(crate) fn indexed(&self) -> Option<(Self, u32)> {
        match *self {
            Self::Array(ref element, length) => Some((Self::clone(element), length)),
            Self::Basic(Type::Matrix(n)) => Some((Self::vector(Scalar::Float, n), n.into())),
            Self::Basic(Type::Vector(scalar, n @ 2..)) => Some((Self::vector(scalar, 1), n.into())),
            _ => None,
        }
    }

    /// The type of an array's elements, or else itself.
    pub(crate) fn element(&self) -> &Self {
        if let Self::Array(element, _) = self { element } else { self }
    }

    pub(crate) fn array_length(&self) -> Option<u32> {
        if let Self::Array(_, length) = self { Some(*length) } else { None }
    }

    pub(crate) fn fields(&self) -> &[Field] {
        if let Self::Struct(structure) = self { &structure.fields } else { &[] }
    }

    pub(crate) fn size(&self) -> Size {
        let numbers = |rows: u8, each: u8| Size {
            components: usize::from(rows * each),
            rows: rows.into(),
            samplers: 0,
        };
        match self {
            Self::Void => Size::default(),
            Self::Basic(Type::Vector(_, size)) => numbers(1, *size),
            Self::Basic(Type::Matrix(side)) => numbers(*side, *side),
            Self::Basic(_) => Size { components: 1, rows: 0, samplers: 1 },
            Self::Struct(structure) => structure.size,
            Self::Array(element, length) => Size::default().plus(*length as usize, element.size()),
        }
    }

    pub(crate) fn components(&self) -> usize {
        self.size().components
    }

    pub(crate) fn has_sampler(&self) -> bool {
        self.size().samplers > 0
    }

    pub(crate) fn has_array(&self) -> bool {
        matches!(self, Self::Array(..)) || matches!(self, Self::Struct(inner) if inner.has_array)
    }

    /// Whether it can be assigned and compared as a whole (sections 5.7 to 5.9).
    pub(crate) fn is_plain(&self) -> bool {
        *self != Self::Void && !self.has_array() && !self.has_sampler()
    }
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Void => write!(f, "void"),
            Self::Basic(Type::Vector(Scalar::Float, 1)) => write!(f, "float"),
            Self::Basic(Type::Vector(Scalar::Int, 1)) => write!(f, "int"),
            Self::Basic(Type::Vector(Scalar::Bool, 1)) => write!(f, "bool"),
            Self::Basic(Type::Vector(Scalar::Float, size)) => write!(f, "vec{size}"),
            Self::Basic(Type::Vector(Scalar::Int, size)) => write!(f, "ivec{size}"),
            Self::Basic(Type::Vector(Scalar::Bool, size)) => write!(f, "bvec{size}"),
            Self::Basic(Type::Matrix(side)) => write!(f, "mat{side}"),
            Self::Basic(Type::Sampler2D) => write!(f, "sampler2D"),
            Self::Basic(Type::SamplerCube) => write!(f, "samplerCube"),
            Self::Struct(structure) => write!(f, "struct {}", structure.name),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
        }
    }
}
