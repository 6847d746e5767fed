//! Constructors, which are also the language's only conversions (section 5.4).

use super::{describe, node};
use crate::log::Checked;
use crate::tree::{Expr, Op};
use crate::types::{Ty, Type};

pub(crate) fn construct(ty: Ty, arguments: Vec<Expr>) -> Checked<Expr> {
    if ty.array_length().is_some() {
        return array(ty, arguments);
    }
    let Some(scalar) = ty.scalar() else { return structure(ty, arguments) };
    let Some(last) = arguments.last() else { return Err("a constructor needs arguments".into()) };
    if let Some(odd) = arguments.iter().find(|argument| argument.ty.scalar().is_none()) {
        return Err(format!("cannot convert from {} to {ty}", odd.ty));
    }
    let given: usize = arguments.iter().map(|argument| argument.ty.components()).sum();
    let resizes = ty.is_matrix() && arguments.iter().any(|argument| argument.ty.is_matrix());
    if resizes && arguments.len() > 1 {
        return Err("a matrix that is made from a matrix takes no other argument".into());
    } else if given - last.ty.components() >= ty.components() {
        return Err("too many arguments".into());
    } else if given < ty.components() && given > 1 && !resizes {
        return Err(format!("{ty} has {} components, and {given} are given", ty.components()));
    }
    // Constants are converted here, as WGSL refuses a constant that its new type cannot hold.
    let convert = |argument: Expr| match argument.ty {
        Ty::Basic(Type::Vector(_, size)) if argument.value().is_some() => {
            node(Ty::vector(scalar, size), Op::Construct, vec![argument])
        }
        _ => Ok(argument),
    };
    node(ty, Op::Construct, arguments.into_iter().map(convert).collect::<Checked<_>>()?)
}

/// With no size written, it has as many elements as there are arguments.
fn array(ty: Ty, arguments: Vec<Expr>) -> Checked<Expr> {
    if arguments.is_empty() || !ty.element().is_plain() {
        return Err(format!("{ty} has no such constructor"));
    }
    let made = Ty::Array(ty.element().clone().into(), arguments.len() as u32);
    if arguments.iter().any(|given| given.ty != *ty.element()) || ty.sized_like(&made) != made {
        return Err(format!("the elements of {ty} are not ({})", describe(&arguments)));
    }
    node(made, Op::Construct, arguments)
}

fn structure(ty: Ty, arguments: Vec<Expr>) -> Checked<Expr> {
    if ty.fields().is_empty() || ty.has_sampler() {
        return Err(format!("{ty} has no constructor"));
    }
    if !ty.fields().iter().map(|field| &field.ty).eq(arguments.iter().map(|given| &given.ty)) {
        return Err(format!("the fields of {ty} are not ({})", describe(&arguments)));
    }
    node(ty, Op::Construct, arguments)
}

/// For each component of a vector or a matrix, which one of all its arguments' components it is.
pub(crate) fn sources(ty: &Ty, arguments: &[Expr]) -> Vec<Source> {
    let from = &arguments[0].ty;
    let fills = arguments.len() == 1 && from.is_scalar();
    let source = |at: usize| {
        let shape =
            |ty: &Ty| ty.matrix().map(|(columns, rows)| (usize::from(columns), usize::from(rows)));
        let Some((_, rows)) = shape(ty) else {
            return Source::Component(if fills { 0 } else { at });
        };
        let (column, row) = (at / rows, at % rows);
        match shape(from) {
            Some((columns, rows)) if column < columns && row < rows => {
                Source::Component(column * rows + row)
            }
            Some(_) => Source::Literal(f64::from(column == row)),
            None if fills && column == row => Source::Component(0),
            None if fills => Source::Literal(0.0),
            None => Source::Component(at),
        }
    };
    (0..ty.components()).map(source).collect()
}

pub(crate) enum Source {
    Component(usize),
    Literal(f64),
}
