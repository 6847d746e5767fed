//! Lays out the active uniforms of both shaders, in one buffer and one list of samplers.

use std::collections::HashMap;
use std::sync::Arc;

use super::packing;
use crate::log::Checked;
use crate::program::{Sampler, Stages, Uniform};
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
    pub samplers: Vec<Sampler>,
}

pub(super) fn lay_out(vertex: &Module, fragment: &Module) -> Checked<Uniforms> {
    check_agreement(vertex, fragment)?;
    check_limits(vertex)?;
    check_limits(fragment)?;
    let mut uniforms = Uniforms { rows: RESERVED_ROWS, ..Uniforms::default() };
    for module in [vertex, fragment] {
        active(module).for_each(|variable| uniforms.add(variable, module.stage));
    }
    for sampler in uniforms.samplers.iter_mut().filter(|it| it.ty.texel.scalar().is_integer()) {
        sampler.state_row = Some(uniforms.rows);
        uniforms.rows += 1;
    }
    if [vertex, fragment].iter().any(|module| module.is_active("gl_DepthRange")) {
        uniforms.active.extend(["near", "far", "diff"].map(|field| Uniform {
            name: format!("gl_DepthRange.{field}"),
            ty: Type::Vector(Scalar::Float, 1),
            array_length: None,
            place: 1,
            member: None,
        }));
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
        if !first.ty.is_like(&second.ty, true) {
            return Err(format!("uniform '{}' has another type in each shader", first.name));
        }
        if first.precision != second.precision && first.used && second.used {
            return Err(format!("uniform '{}' has another precision in each shader", first.name));
        }
    }
    Ok(())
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
        active(module).for_each(|variable| alone.add(variable, module.stage));
        let shapes = alone.active.iter().map(|it| (it.ty, it.array_length.unwrap_or(1)));
        if packing::fits(shapes, vectors) {
            return Ok(());
        }
    }
    Err(format!("the {stage} shader's uniforms do not fit in {vectors} vectors"))
}

impl Uniforms {
    fn add(&mut self, Variable { name, ty, .. }: &Variable, stage: Stage) {
        if !self.starts.contains_key(name) {
            let start = Size { components: 0, rows: self.rows, samplers: self.samplers.len() };
            self.starts.insert(name.clone(), start);
            self.flatten(name.to_string(), ty);
        }
        let own = &mut self.samplers[self.starts[name].samplers..][..ty.size().samplers];
        own.iter_mut().for_each(|sampler| sampler.stages.add(stage));
    }

    fn flatten(&mut self, name: String, ty: &Ty) {
        match (ty.element(), ty.array_length()) {
            (&Ty::Basic(basic), array_length) => {
                let Size { rows, samplers, .. } = ty.size();
                let place = if samplers > 0 { self.samplers.len() } else { self.rows };
                self.active.push(Uniform { name, ty: basic, array_length, place, member: None });
                self.rows += rows;
                if let Type::Sampler(ty) = basic {
                    let sampler = Sampler { ty, stages: Stages::default(), state_row: None };
                    self.samplers.extend(std::iter::repeat_n(sampler, samplers));
                }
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
