//! How names, types and constants are spelled.
//!
//! Every name from the shader gets a numbered suffix. That keeps it apart from the words that WGSL
//! reserves, from our own names, and from overloads and names in other scopes.

use super::{Writer, list};
use crate::tree::{FunctionId, Storage, VariableId};
use crate::types::{Scalar, Ty, Type};

/// The letter says what kind of thing `number` counts.
fn suffixed(name: &str, letter: &str, number: usize) -> String {
    // A name in WGSL cannot start with two underscores, as `_` would with its suffix.
    let guard = if name.starts_with('_') { "x" } else { "" };
    format!("{guard}{name}_{letter}{number}")
}

pub(super) fn field_name(structure: &Ty, index: usize) -> String {
    suffixed(&structure.fields()[index].name, "", index)
}

pub(super) fn swizzle(picks: impl IntoIterator<Item = u8>) -> String {
    picks.into_iter().map(|at| ['x', 'y', 'z', 'w'][usize::from(at)]).collect()
}

/// The text for each scalar in `value`, which has no structure in it.
pub(super) fn components(value: &str, ty: &Ty) -> Vec<String> {
    match ty.indexed() {
        Some((part, count)) => {
            (0..count).flat_map(|at| components(&format!("{value}[{at}]"), &part)).collect()
        }
        None => vec![value.into()],
    }
}

impl Writer<'_> {
    pub(super) fn variable_name(&self, id: VariableId) -> String {
        let variable = &self.module.variables[id];
        match variable.storage {
            Storage::BuiltInInput | Storage::BuiltInOutput => variable.name.to_string(),
            _ => suffixed(&variable.name, "", id),
        }
    }

    pub(super) fn function_name(&self, id: FunctionId) -> String {
        suffixed(&self.module.functions[id].name.text, "f", id)
    }

    pub(super) fn type_name(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Void => String::new(),
            Ty::Basic(Type::Vector(Scalar::Float, 1)) => "f32".into(),
            Ty::Basic(Type::Vector(Scalar::Int, 1)) => "i32".into(),
            Ty::Basic(Type::Vector(Scalar::Bool, 1)) => "bool".into(),
            Ty::Basic(Type::Vector(Scalar::Float, size)) => format!("vec{size}f"),
            Ty::Basic(Type::Vector(Scalar::Int, size)) => format!("vec{size}i"),
            Ty::Basic(Type::Vector(Scalar::Bool, size)) => format!("vec{size}<bool>"),
            Ty::Basic(Type::Matrix(side)) => format!("mat{side}x{side}f"),
            // A sampler's value is its number in the program.
            Ty::Basic(Type::Sampler2D | Type::SamplerCube) => "i32".into(),
            Ty::Array(element, length) => format!("array<{}, {length}>", self.type_name(element)),
            Ty::Struct(structure) => {
                let name = suffixed(&structure.name, "s", structure.id);
                self.declare(&name, |writer| {
                    writer.braces(format!("struct {name}"), |writer| {
                        for (index, field) in structure.fields.iter().enumerate() {
                            let field = writer.type_name(&field.ty);
                            writer.line(format!("{}: {field},", field_name(ty, index)));
                        }
                    });
                });
                name
            }
        }
    }

    pub(super) fn constant(&mut self, ty: &Ty, value: &[f64]) -> String {
        let parts: Vec<_> = match ty.scalar() {
            Some(scalar) if ty.is_scalar() => return self.literal(scalar, value[0]),
            Some(scalar) => value.iter().map(|&value| self.literal(scalar, value)).collect(),
            None => (ty.fields().iter())
                .map(|field| {
                    let part = &value[field.offset.components..][..field.ty.components()];
                    self.constant(&field.ty, part)
                })
                .collect(),
        };
        format!("{}({})", self.type_name(ty), list(parts))
    }

    pub(super) fn literal(&mut self, scalar: Scalar, value: f64) -> String {
        match scalar {
            Scalar::Bool => (value != 0.0).to_string(),
            Scalar::Int if value as i32 == i32::MIN => format!("i32({})", i32::MIN),
            Scalar::Int => format!("{}i", value as i32),
            Scalar::Float if value.is_finite() => format!("{:?}f", value as f32),
            // No constant expression of WGSL may be infinite or not a number.
            Scalar::Float => {
                self.declare("from_bits", |writer| {
                    writer.line("fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }");
                });
                format!("from_bits({:#x}u)", (value as f32).to_bits())
            }
        }
    }
}
