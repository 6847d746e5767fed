//! Lays out the active uniforms of both shaders, in one buffer and one list of samplers.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Uniform, packing};
use crate::log::Checked;
use crate::tree::{Module, Storage, Variable};
use crate::types::{Scalar, Size, Ty, Type};
use crate::{Stage, limits};

/// The viewport and the depth range come first.
const RESERVED_ROWS: usize = 2;

#[derive(Default)]
pub(super) struct Uniforms {
    pub active: Vec<Uniform>,
    /// The rows and the samplers that come before each variable.
    pub starts: HashMap<Arc<str>, Size>,
    pub rows: usize,
    pub samplers: Vec<Type>,
}

pub(super) fn lay_out(vertex: &Module, fragment: &Module) -> Checked<Uniforms> {
    check_agreement(vertex, fragment)?;
    check_limits(vertex)?;
    check_limits(fragment)?;
    let mut uniforms = Uniforms { rows: RESERVED_ROWS, ..Uniforms::default() };
    active(vertex).chain(active(fragment)).for_each(|variable| uniforms.add(variable));
    let reads_range =
        |module: &&Module| module.built_in("gl_DepthRange").is_some_and(|it| it.active);
    if [vertex, fragment].iter().any(reads_range) {
        uniforms.active.extend(["near", "far", "diff"].map(|field| Uniform {
            name: format!("gl_DepthRange.{field}"),
            ty: Type::Vector(Scalar::Float, 1),
            array_length: None,
            place: 1,
        }));
    }
    if uniforms.samplers.len() > limits::COMBINED_TEXTURE_UNITS as usize {
        return Err(format!(
            "the shaders use more than {} samplers",
            limits::COMBINED_TEXTURE_UNITS
        ));
    }
    Ok(uniforms)
}

fn active(module: &Module) -> impl Iterator<Item = &Variable> {
    module.stored(Storage::Uniform).map(|(_, variable)| variable).filter(|it| it.active)
}

fn check_agreement(vertex: &Module, fragment: &Module) -> Checked<()> {
    let declared: HashMap<_, _> =
        vertex.stored(Storage::Uniform).map(|(_, variable)| (&variable.name, variable)).collect();
    for (_, second) in fragment.stored(Storage::Uniform) {
        let Some(first) = declared.get(&second.name) else { continue };
        if !same(&first.ty, &second.ty) {
            return Err(format!("uniform '{}' has another type in each shader", first.name));
        }
        if first.precision != second.precision && first.used && second.used {
            return Err(format!("uniform '{}' has another precision in each shader", first.name));
        }
    }
    Ok(())
}

/// Across shaders, structures are the same if they are declared alike (section 4.2.4).
fn same(a: &Ty, b: &Ty) -> bool {
    match (a, b) {
        (Ty::Array(a, length), Ty::Array(b, other)) => length == other && same(a, b),
        (Ty::Struct(a), Ty::Struct(b)) => {
            let mut pairs = a.fields.iter().zip(&b.fields);
            (&a.name, a.fields.len()) == (&b.name, b.fields.len())
                && pairs.all(|(a, b)| {
                    (&a.name, a.precision) == (&b.name, b.precision) && same(&a.ty, &b.ty)
                })
        }
        _ => a == b,
    }
}

fn check_limits(module: &Module) -> Checked<()> {
    let (stage, vectors, units) = match module.stage {
        Stage::Vertex => ("vertex", limits::VERTEX_UNIFORM_VECTORS, limits::VERTEX_TEXTURE_UNITS),
        Stage::Fragment => ("fragment", limits::FRAGMENT_UNIFORM_VECTORS, limits::TEXTURE_UNITS),
    };
    let size = active(module).fold(Size::default(), |size, it| size.plus(1, it.ty.size()));
    if size.samplers > units as usize {
        return Err(format!("the {stage} shader uses more than {units} samplers"));
    }
    // The count comes first, so that no huge array of structures is ever taken apart.
    if size.components - size.samplers <= 4 * vectors as usize {
        let mut alone = Uniforms::default();
        active(module).for_each(|variable| alone.add(variable));
        let shapes = alone.active.iter().map(|it| (it.ty, it.array_length.unwrap_or(1)));
        if packing::fits(shapes, vectors) {
            return Ok(());
        }
    }
    Err(format!("the {stage} shader's uniforms do not fit in {vectors} vectors"))
}

impl Uniforms {
    fn add(&mut self, Variable { name, ty, .. }: &Variable) {
        if !self.starts.contains_key(name) {
            let start = Size { components: 0, rows: self.rows, samplers: self.samplers.len() };
            self.starts.insert(name.clone(), start);
            self.flatten(name.to_string(), ty);
        }
    }

    fn flatten(&mut self, name: String, ty: &Ty) {
        match (ty.element(), ty.array_length()) {
            (&Ty::Basic(basic), array_length) => {
                let Size { rows, samplers, .. } = ty.size();
                let place = if samplers > 0 { self.samplers.len() } else { self.rows };
                self.active.push(Uniform { name, ty: basic, array_length, place });
                self.rows += rows;
                self.samplers.extend(std::iter::repeat_n(basic, samplers));
            }
            (element, Some(length)) => {
                (0..length).for_each(|index| self.flatten(format!("{name}[{index}]"), element));
            }
            (_, None) => {
                for field in ty.fields() {
                    self.flatten(format!("{name}.{}", field.name), &field.ty);
                }
            }
        }
    }
}
