//! Types as they are written: precisions, structures and array sizes (sections 4.1 and 4.5).

use std::collections::HashSet;
use std::sync::Arc;

use super::Parser;
use super::scopes::Symbol;
use crate::log::Result;
use crate::token::Token;
use crate::types::{Field, Precision, Scalar, Size, Struct, Ty, Type};

/// WebGL's limit.
const MAX_STRUCT_DEPTH: usize = 4;
/// Names are looked up among the fields one by one.
const MAX_FIELDS: usize = 1024;
/// In one type. A GPU keeps a copy of each variable for each of its threads.
const MAX_COMPONENTS: usize = 1 << 16;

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
        token.forbid(precision.is_none(), "no precision specified for float")?;
        Ok((ty, precision))
    }

    pub(super) fn type_named(&self, name: &Token) -> Option<Ty> {
        match self.scopes.find(&name.text) {
            Some(Symbol::Struct(ty)) => Some(ty.clone()),
            _ if name.is("void") => Some(Ty::Void),
            _ => Type::named(&name.text).map(Ty::Basic),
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
        match Type::named(&name.text) {
            Some(ty) if governing(&Ty::Basic(ty)) == Some(ty) => {
                self.scopes.set_default_precision(ty, precision);
                self.expect(";")
            }
            _ => name.error("only float, int and the samplers have a default precision"),
        }
    }

    /// The type of what `name` declares: `ty`, or an array of it if a size follows.
    pub(super) fn declared_type(&mut self, name: &Token, ty: &Ty) -> Result<Ty> {
        name.forbid(*ty == Ty::Void, "only a function can be void")?;
        if !self.eat("[") {
            return Ok(ty.clone());
        }
        name.forbid(ty.array_length().is_some(), "there are no arrays of arrays")?;
        let size = self.nested(Self::conditional)?;
        self.expect("]")?;
        let array = match size.value() {
            Some(&[length]) if size.ty == Ty::INT && length > 0.0 => {
                Ty::Array(Arc::new(ty.clone()), length as u32)
            }
            _ => return name.error("an array's size must be a constant integer above zero"),
        };
        name.forbid(array.components() > MAX_COMPONENTS, "the array is too large")?;
        Ok(array)
    }

    /// The type of a field or a parameter, which can also be written as in `float[2] name`.
    pub(super) fn member_specifier(&mut self) -> Result<(Ty, Option<Precision>)> {
        let start = self.peek().clone();
        let (ty, precision) = self.specifier()?;
        Ok((self.declared_type(&start, &ty)?, precision))
    }

    fn structure(&mut self) -> Result<Ty> {
        let name = if self.peek().is("{") { None } else { Some(self.new_name()?) };
        self.expect("{")?;
        let mut members = Vec::new();
        while members.is_empty() || !self.eat("}") {
            let before = self.structs;
            let (ty, precision) = self.member_specifier()?;
            self.peek()
                .forbid(self.structs > before, "a structure cannot be defined in another")?;
            loop {
                let name = self.new_name()?;
                let ty = self.declared_type(&name, &ty)?;
                members.push((name, ty, precision));
                if !self.eat(",") {
                    break;
                }
            }
            self.expect(";")?;
        }
        self.declare_struct(name, members)
    }

    pub(super) fn declare_struct(
        &mut self,
        name: Option<Token>,
        members: Vec<(Token, Ty, Option<Precision>)>,
    ) -> Result<Ty> {
        let (mut fields, mut names) = (Vec::new(), HashSet::new());
        let (mut size, mut depth) = (Size::default(), 1);
        for (name, ty, precision) in members {
            name.forbid(!names.insert(name.text.clone()), "two fields have this name")?;
            if let Ty::Struct(inner) = ty.element() {
                depth = depth.max(inner.depth + 1);
            }
            name.forbid(depth > MAX_STRUCT_DEPTH, "structures can nest only four levels deep")?;
            let offset = size;
            size = size.plus(1, ty.size());
            let too_large = size.components > MAX_COMPONENTS || names.len() > MAX_FIELDS;
            name.forbid(too_large, "the structure is too large")?;
            fields.push(Field { name: name.text, ty, precision, offset });
        }
        self.structs += 1;
        let ty = Ty::Struct(Arc::new(Struct {
            id: self.structs,
            name: name.as_ref().map_or("".into(), |name| name.text.clone()),
            has_array: fields.iter().any(|field| field.ty.has_array()),
            fields,
            size,
            depth,
        }));
        if let Some(name) = name {
            self.scopes.declare(&name, Symbol::Struct(ty.clone()))?;
        }
        Ok(ty)
    }
}

/// The type whose default precision applies to `ty`, if it has a precision at all.
fn governing(ty: &Ty) -> Option<Type> {
    match (ty.scalar(), ty) {
        (Some(Scalar::Bool), _) => None,
        (Some(scalar), _) => Some(Type::Vector(scalar, 1)),
        (None, Ty::Basic(sampler)) => Some(*sampler),
        _ => None,
    }
}
