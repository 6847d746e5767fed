//! Types as they are written: precisions, structures and array sizes (sections 4.1 and 4.5).

use std::collections::HashSet;
use std::sync::Arc;

use super::Parser;
use super::scopes::Symbol;
use crate::log::Result;
use crate::token::Token;
use crate::types::std140::ByOrder;
use crate::types::{Field, Precision, Scalar, Size, Struct, Ty, Type};

/// WebGL's limit.
const MAX_STRUCT_DEPTH: usize = 4;
/// Names are looked up among the fields one by one.
const MAX_FIELDS: usize = 1024;
/// In one type. A GPU keeps a copy of each variable for each of its threads.
const MAX_COMPONENTS: usize = 1 << 16;

/// A field of a structure or of a uniform block, as it was written.
pub(super) struct Member {
    pub name: Token,
    pub ty: Ty,
    pub precision: Option<Precision>,
    pub is_row_major: bool,
}

impl Parser {
    /// A type with its precision, whether that is written or the default.
    pub(super) fn specifier(&mut self) -> Result<(Ty, Option<Precision>)> {
        let written = self.precision();
        let token = self.peek().clone();
        let ty = if self.eat("struct") {
            self.nested(Self::structure)?
        } else if let Some(ty) = self.type_named(&token) {
            self.next();
            ty
        } else {
            return self.unexpected("a type");
        };
        let Some(governing) = governing(&ty) else {
            token.forbid(written.is_some(), "this type cannot have a precision")?;
            return Ok((ty, None));
        };
        let precision = written.or(self.scopes.default_precision(governing));
        if precision.is_none() {
            return token.error(format!("no precision specified for {governing}"));
        }
        Ok((ty, precision))
    }

    pub(super) fn type_named(&self, name: &Token) -> Option<Ty> {
        match self.scopes.find(&name.text) {
            Some(Symbol::Struct(ty)) => Some(ty.clone()),
            _ if name.is("void") => Some(Ty::Void),
            _ => Type::named(&name.text, self.module.version).map(Ty::Basic),
        }
    }

    fn precision(&mut self) -> Option<Precision> {
        let all =
            [("lowp", Precision::Low), ("mediump", Precision::Medium), ("highp", Precision::High)];
        all.into_iter().find(|(word, _)| self.eat(word)).map(|(_, precision)| precision)
    }

    /// What follows the keyword `precision`.
    pub(super) fn default_precision(&mut self) -> Result<()> {
        let Some(precision) = self.precision() else {
            return self.unexpected("lowp, mediump or highp");
        };
        let name = self.next();
        match Type::named(&name.text, self.module.version) {
            Some(ty) if governing(&Ty::Basic(ty)) == Some(ty) => {
                self.scopes.set_default_precision(ty, precision);
                self.expect(";")
            }
            _ => name.error("only float, int and the samplers have a default precision"),
        }
    }

    /// `ty`, or an array of it if brackets follow. They may be empty.
    pub(super) fn array_of(&mut self, name: &Token, ty: &Ty) -> Result<Ty> {
        if !self.eat("[") {
            return Ok(ty.clone());
        }
        name.forbid(*ty == Ty::Void, "only a function can be void")?;
        name.forbid(ty.array_length().is_some(), "there are no arrays of arrays")?;
        if self.is_es300() && self.eat("]") {
            return Ok(Ty::Array(Arc::new(ty.clone()), Ty::UNSIZED));
        }
        let size = self.nested(Self::conditional)?;
        self.expect("]")?;
        let array = match size.value() {
            Some(&[length]) if size.ty.is_integer() && length > 0.0 => {
                Ty::Array(Arc::new(ty.clone()), length as u32)
            }
            _ => return name.error("an array's size must be a constant integer above zero"),
        };
        name.forbid(array.components() > MAX_COMPONENTS, "the array is too large")?;
        Ok(array)
    }

    /// The type of what `name` declares, where no value can give an array its size.
    pub(super) fn declared_type(&mut self, name: &Token, ty: &Ty) -> Result<Ty> {
        let ty = self.array_of(name, ty)?;
        check_complete(name, &ty)?;
        Ok(ty)
    }

    /// A type that can also be written as in `float[2] name`.
    pub(super) fn array_specifier(&mut self) -> Result<(Ty, Option<Precision>)> {
        let start = self.peek().clone();
        let (ty, precision) = self.specifier()?;
        Ok((self.array_of(&start, &ty)?, precision))
    }

    fn structure(&mut self) -> Result<Ty> {
        let name = if self.peek().is("{") { None } else { Some(self.new_name()?) };
        self.expect("{")?;
        let mut members = Vec::new();
        while members.is_empty() || !self.eat("}") {
            self.members(false, &mut members)?;
        }
        self.declare_struct(name, members)
    }

    /// One line of a structure or of a uniform block.
    pub(super) fn members(&mut self, is_row_major: bool, members: &mut Vec<Member>) -> Result<()> {
        let before = self.structs;
        let (ty, precision) = self.array_specifier()?;
        self.peek().forbid(self.structs > before, "a structure cannot be defined in another")?;
        loop {
            let name = self.new_name()?;
            let ty = self.declared_type(&name, &ty)?;
            // The order means nothing to a vector, so two shaders need not agree on it there.
            let has_order = ty.element().is_matrix() || !ty.element().fields().is_empty();
            members.push(Member { name, ty, precision, is_row_major: is_row_major && has_order });
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }

    pub(super) fn declare_struct(
        &mut self,
        name: Option<Token>,
        members: Vec<Member>,
    ) -> Result<Ty> {
        let ty = self.struct_type(name.as_ref(), members, false)?;
        if let Some(name) = name {
            self.scopes.declare(&name, Symbol::Struct(ty.clone()))?;
        }
        Ok(ty)
    }

    pub(super) fn struct_type(
        &mut self,
        name: Option<&Token>,
        members: Vec<Member>,
        is_block: bool,
    ) -> Result<Ty> {
        let (mut fields, mut names) = (Vec::new(), HashSet::new());
        let (mut size, mut bytes, mut depth) = (Size::default(), ByOrder::default(), 1);
        for Member { name, ty, precision, is_row_major } in members {
            name.forbid(!names.insert(name.text.clone()), "two fields have this name")?;
            if let (Ty::Struct(inner), false) = (ty.element(), is_block) {
                depth = depth.max(inner.depth + 1);
            }
            name.forbid(depth > MAX_STRUCT_DEPTH, "structures can nest only four levels deep")?;
            let offset = size;
            size = size.plus(1, ty.size());
            let too_large = size.components > MAX_COMPONENTS || names.len() > MAX_FIELDS;
            name.forbid(too_large, "the structure is too large")?;
            let byte_offset = bytes.place(&ty, is_row_major);
            fields.push(Field {
                name: name.text,
                ty,
                precision,
                offset,
                byte_offset,
                is_row_major,
            });
        }
        self.structs += 1;
        Ok(Ty::Struct(Arc::new(Struct {
            id: self.structs,
            name: name.map_or("".into(), |name| name.text.clone()),
            has_array: fields.iter().any(|field| field.ty.has_array()),
            fields,
            size,
            depth,
            is_block,
            bytes: bytes.padded(),
        })))
    }
}

/// Checks that a variable, a field or a parameter can have this type.
pub(super) fn check_complete(name: &Token, ty: &Ty) -> Result<()> {
    name.forbid(*ty == Ty::Void, "only a function can be void")?;
    name.forbid(ty.array_length() == Some(Ty::UNSIZED), "the array needs a size")
}

/// The type whose default precision applies to `ty`, if it has a precision at all.
fn governing(ty: &Ty) -> Option<Type> {
    match (ty.scalar(), ty) {
        (Some(Scalar::Bool), _) => None,
        (Some(Scalar::Uint), _) => Some(Type::Vector(Scalar::Int, 1)),
        (Some(scalar), _) => Some(Type::Vector(scalar, 1)),
        (None, Ty::Basic(sampler)) => Some(*sampler),
        _ => None,
    }
}
