//! The types of the language (section 4.1).

mod basic;
pub(crate) mod std140;

use std::fmt;
use std::sync::Arc;

pub use self::basic::{Dimension, SamplerType, Scalar, Texel, Type};

/// Any type that an expression can have.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ty {
    Void,
    Basic(Type),
    Struct(Arc<Struct>),
    /// Its length is [`Ty::UNSIZED`] from `[]` until the value that gives it one.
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
    /// Whether it holds the members of a uniform block, and has that block's name.
    pub is_block: bool,
    /// Its size in a uniform block.
    pub bytes: std140::ByOrder,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: Arc<str>,
    pub ty: Ty,
    pub precision: Option<Precision>,
    /// The size of the fields before it.
    pub offset: Size,
    /// The same in a uniform block, with padding.
    pub byte_offset: std140::ByOrder,
    /// Whether it is a block's member whose matrices are stored by rows.
    pub is_row_major: bool,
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

impl Ty {
    pub(crate) const UNSIZED: u32 = 0;
    pub(crate) const FLOAT: Self = Self::vector(Scalar::Float, 1);
    pub(crate) const INT: Self = Self::vector(Scalar::Int, 1);
    pub(crate) const UINT: Self = Self::vector(Scalar::Uint, 1);
    pub(crate) const BOOL: Self = Self::vector(Scalar::Bool, 1);

    pub(crate) const fn vector(scalar: Scalar, size: u8) -> Self {
        Self::Basic(Type::Vector(scalar, size))
    }

    /// What a scalar, a vector or a matrix is made of.
    pub(crate) fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Basic(Type::Vector(scalar, _)) => Some(*scalar),
            Self::Basic(Type::Matrix(..)) => Some(Scalar::Float),
            _ => None,
        }
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self, Self::Basic(Type::Vector(_, 1)))
    }

    pub(crate) fn is_matrix(&self) -> bool {
        self.matrix().is_some()
    }

    /// Its columns and rows, if it is a matrix.
    pub(crate) fn matrix(&self) -> Option<(u8, u8)> {
        if let Self::Basic(Type::Matrix(columns, rows)) = *self {
            Some((columns, rows))
        } else {
            None
        }
    }

    /// Whether it is `int` or `uint`.
    pub(crate) fn is_integer(&self) -> bool {
        *self == Self::INT || *self == Self::UINT
    }

    /// Whether it is a uniform block, or an array of them.
    pub(crate) fn is_block(&self) -> bool {
        matches!(self.element(), Self::Struct(structure) if structure.is_block)
    }

    /// A scalar or a vector of as many components, made of `scalar`.
    pub(crate) fn made_of(&self, scalar: Scalar) -> Self {
        Self::vector(scalar, self.components() as u8)
    }

    /// What indexing it gives, and how many of those it has.
    pub(crate) fn indexed(&self) -> Option<(Self, u32)> {
        match *self {
            Self::Array(ref element, length) => Some((Self::clone(element), length)),
            Self::Basic(Type::Matrix(columns, rows)) => {
                Some((Self::vector(Scalar::Float, rows), columns.into()))
            }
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

    /// Itself, with the length of `value` if it is an array that has none yet.
    pub(crate) fn sized_like(&self, value: &Self) -> Self {
        match (self, value) {
            (Self::Array(element, Self::UNSIZED), Self::Array(_, length)) => {
                Self::Array(element.clone(), *length)
            }
            _ => self.clone(),
        }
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
            Self::Basic(Type::Matrix(columns, rows)) => numbers(*columns, *rows),
            Self::Basic(Type::Sampler(_)) => Size { components: 1, rows: 0, samplers: 1 },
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

    /// Whether it can be assigned and compared as a whole (3.00, sections 5.7 to 5.9).
    pub(crate) fn is_plain(&self) -> bool {
        *self != Self::Void && !self.has_sampler()
    }

    /// Across shaders, structures are the same if they are declared alike (section 4.2.4).
    pub(crate) fn is_like(&self, other: &Self, compares_precision: bool) -> bool {
        match (self, other) {
            (Self::Array(a, length), Self::Array(b, other)) => {
                length == other && a.is_like(b, compares_precision)
            }
            (Self::Struct(a), Self::Struct(b)) => {
                let is_alike = |(a, b): (&Field, &Field)| {
                    (&a.name, a.is_row_major) == (&b.name, b.is_row_major)
                        && (a.precision == b.precision || !compares_precision)
                        && a.ty.is_like(&b.ty, compares_precision)
                };
                (&a.name, a.fields.len()) == (&b.name, b.fields.len())
                    && a.fields.iter().zip(&b.fields).all(is_alike)
            }
            _ => self == other,
        }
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
            Self::Basic(basic) => write!(f, "{basic}"),
            Self::Struct(structure) => write!(f, "struct {}", structure.name),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
        }
    }
}
