//! Constructors. WGSL's take exactly the components that they need, already of the right type.

use super::names::components;
use super::{Writer, list};
use crate::check::constructors::{Source, sources};
use crate::tree::Expr;
use crate::types::{Scalar, Ty, Type};

impl Writer<'_> {
    pub(super) fn construct(&mut self, ty: &Ty, arguments: &[Expr]) -> String {
        let mut values = self.operands(arguments);
        if let Some(scalar) = ty.scalar() {
            for (value, argument) in values.iter_mut().zip(arguments) {
                if let Ty::Basic(Type::Vector(from, size)) = argument.ty
                    && from != scalar
                {
                    *value = format!("{}({value})", self.type_name(&Ty::vector(scalar, size)));
                }
            }
            if !is_direct(ty, arguments) {
                values = self.pick(ty, scalar, arguments, &values);
            } else if ty.is_scalar() {
                return values.concat();
            }
        }
        format!("{}({})", self.type_name(ty), list(values))
    }

    /// The result's components one by one.
    fn pick(
        &mut self,
        ty: &Ty,
        scalar: Scalar,
        arguments: &[Expr],
        values: &[String],
    ) -> Vec<String> {
        let mut given = Vec::new();
        for (value, argument) in values.iter().zip(arguments) {
            // A matrix cannot be converted as a whole.
            if argument.ty.is_matrix() && scalar != Scalar::Float {
                let convert = self.type_name(&Ty::vector(scalar, 1));
                let floats = components(&self.keep_in_variable(value), &argument.ty);
                given.extend(floats.iter().map(|float| format!("{convert}({})", float.text)));
            } else {
                let own = components(&self.repeatable(value), &argument.ty);
                given.extend(own.into_iter().map(|component| component.text));
            }
        }
        let component = |source| match source {
            Source::Component(at) => given[at].clone(),
            Source::Literal(value) => self.literal(scalar, value),
        };
        sources(ty, arguments).into_iter().map(component).collect()
    }
}

/// Whether WGSL has the same constructor.
fn is_direct(ty: &Ty, arguments: &[Expr]) -> bool {
    let mut types = arguments.iter().map(|argument| &argument.ty);
    let given: usize = types.clone().map(Ty::components).sum();
    match ty.matrix() {
        Some((_, rows)) => {
            given == ty.components()
                && types.all(|ty| matches!(ty, Ty::Basic(Type::Vector(_, size)) if *size == rows))
        }
        None => (given == 1 || given == ty.components()) && types.all(|ty| !ty.is_matrix()),
    }
}
