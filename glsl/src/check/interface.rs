//! What a shader's inputs and outputs can be (sections 4.3.3 and 4.3.5, and 3.00, 4.3.4 to 4.3.8).

use crate::Version;
use crate::limits::DRAW_BUFFERS;
use crate::log::Checked;
use crate::tree::{Interpolation, Module, Storage, Variable};
use crate::types::{Scalar, Ty};

pub(crate) fn check_type(variable: &Variable, version: Version) -> Checked<()> {
    let Variable { ty, storage, interpolation, .. } = variable;
    let is_float = |ty: &Ty| ty.scalar() == Some(Scalar::Float);
    let is_number = |ty: &Ty| ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool);
    let problem = match (storage, version) {
        (Storage::Attribute, Version::Es100) if !is_float(ty) => {
            "an attribute must be a float, a vec or a mat"
        }
        (Storage::Attribute, _) if !is_number(ty) => {
            "a vertex shader's input must be a number, a vector of numbers or a matrix"
        }
        (Storage::Varying, Version::Es100) if !is_float(ty.element()) => {
            "a varying must be a float, a vec, a mat or an array of them"
        }
        (Storage::Varying, _) if !parts(ty).all(is_number) => {
            "a varying must be numbers, in no more than one array or structure"
        }
        (Storage::Varying, _)
            if !parts(ty).all(is_float) && *interpolation != Interpolation::Flat =>
        {
            "a varying with integers must be flat"
        }
        (Storage::Output, _) if !is_number(ty.element()) || ty.element().is_matrix() => {
            "an output must be a number, a vector of numbers or an array of them"
        }
        _ => return Ok(()),
    };
    Err(problem.into())
}

/// A structure's fields, an array's element, or else the type itself.
fn parts(ty: &Ty) -> impl Iterator<Item = &Ty> {
    let fields = ty.fields().iter().map(|field| &field.ty);
    fields.chain(ty.fields().is_empty().then(|| ty.element()))
}

/// Checks that each draw buffer has at most one output.
pub(crate) fn check_outputs(module: &Module) -> Checked<()> {
    let uses = |name| module.built_in(name).is_some_and(|variable| variable.used);
    if uses("gl_FragColor") && uses("gl_FragData") {
        return Err("a shader cannot use both gl_FragColor and gl_FragData".into());
    }
    let is_alone = module.stored(Storage::Output).count() == 1;
    let mut taken = [false; DRAW_BUFFERS as usize];
    for (_, Variable { name, ty, location, .. }) in module.stored(Storage::Output) {
        let Some(first) = location.or(is_alone.then_some(0)) else {
            return Err(format!("output '{name}' needs a location, as there are several"));
        };
        let count = ty.array_length().unwrap_or(1) as usize;
        match taken.get_mut(first as usize..first as usize + count) {
            Some(run) if !run.contains(&true) => run.fill(true),
            _ => {
                return Err(format!(
                    "output '{name}' overlaps another, or passes the last draw buffer"
                ));
            }
        }
    }
    Ok(())
}
