//! Lists the fragment shader's colour outputs.

use crate::limits::DRAW_BUFFERS;
use crate::program::Output;
use crate::tree::{Module, Storage, Variable};
use crate::types::Scalar;

pub(super) fn list(fragment: &Module) -> Vec<Output> {
    let built_in =
        ["gl_FragColor", "gl_FragData"].into_iter().filter_map(|name| fragment.built_in(name));
    let declared = fragment.stored(Storage::Output).map(|(_, variable)| variable);
    let output = |variable: &Variable| Output {
        name: variable.name.to_string(),
        scalar: variable.ty.element().scalar().unwrap_or(Scalar::Float),
        location: variable.location.unwrap_or(0),
        array_length: variable
            .ty
            .array_length()
            .or(fragment.has_draw_buffers.then_some(DRAW_BUFFERS)),
    };
    built_in.filter(|variable| variable.used).chain(declared).map(output).collect()
}
