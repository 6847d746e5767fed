//! Matches the fragment shader's varyings with the vertex shader's (sections 4.3.5 and 4.6.4).

use std::collections::HashMap;

use super::packing;
use crate::Version;
use crate::limits::VARYING_VECTORS;
use crate::log::Checked;
use crate::tree::{Interpolation, Module, Storage, Variable};
use crate::types::{Ty, Type};
use crate::wgsl::Varying;

/// Each varying that the fragment shader uses.
pub(super) fn connect(vertex: &Module, fragment: &Module) -> Checked<Vec<Varying>> {
    let outputs: HashMap<_, _> =
        vertex.stored(Storage::Varying).map(|(id, output)| (&output.name, (id, output))).collect();
    let is_flat = |variable: &Variable| variable.interpolation == Interpolation::Flat;
    let (mut pairs, mut shapes) = (Vec::new(), Vec::new());
    for (id, input) in fragment.stored(Storage::Varying) {
        let problem = match outputs.get(&input.name) {
            None if input.used => "is not declared in the vertex shader",
            Some((_, output)) if !output.ty.is_like(&input.ty, false) => {
                "has another type in each shader"
            }
            Some((_, output)) if is_flat(output) != is_flat(input) => "is flat in only one shader",
            Some((_, output))
                if output.invariant != input.invariant && vertex.version == Version::Es100 =>
            {
                "is invariant in only one shader"
            }
            Some(&(source, _)) if input.used => {
                pairs.push(Varying {
                    vertex: source,
                    fragment: id,
                    interpolation: input.interpolation,
                });
                shapes.extend(shape(&input.ty));
                shapes.extend(input.ty.fields().iter().filter_map(|field| shape(&field.ty)));
                continue;
            }
            _ => continue,
        };
        return Err(format!("varying '{}' {problem}", input.name));
    }
    if !packing::fits(shapes.into_iter(), VARYING_VECTORS) {
        return Err(format!("the varyings do not fit in {VARYING_VECTORS} vectors"));
    }
    let is_invariant = |module: &Module, name| module.built_in(name).is_some_and(|it| it.invariant);
    for (output, input) in [("gl_Position", "gl_FragCoord"), ("gl_PointSize", "gl_PointCoord")] {
        if is_invariant(fragment, input) && !is_invariant(vertex, output) {
            return Err(format!("{input} can be invariant only if {output} is"));
        }
    }
    Ok(pairs)
}

/// The type of each element, and how many there are.
// Rust 1.95 at `opt-level = 1` miscompiles `element()` beside `array_length().unwrap_or(1)` here.
pub(super) fn shape(ty: &Ty) -> Option<(Type, u32)> {
    match ty {
        Ty::Basic(ty) => Some((*ty, 1)),
        Ty::Array(element, length) => shape(element).map(|(ty, _)| (ty, *length)),
        _ => None,
    }
}
