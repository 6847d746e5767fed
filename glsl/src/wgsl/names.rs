//! How names, types and constants are spelled.
//!
//! Every name from the shader gets a numbered suffix. That keeps it apart from the words that WGSL
//! reserves, from our own names, and from overloads and names in other scopes.

use super::{Writer, list};
use crate::tree::{Constant, FunctionId, Storage, VariableId};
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

/// One scalar in a value.
#[derive(Clone)]
pub(super) struct Component {
    pub text: String,
    pub ty: Ty,
}

impl Component {
    /// A number as a `u32`.
    pub(super) fn bits(&self) -> String {
        format!("bitcast<u32>({})", self.text)
    }
}

/// What to write after a value of type `ty` to get each of its fields or elements, with their types.
pub(super) fn parts(ty: &Ty) -> Vec<(String, Ty)> {
    match ty.indexed() {
        Some((part, count)) => (0..count).map(|at| (format!("[{at}]"), part.clone())).collect(),
        None => (ty.fields().iter().enumerate())
            .map(|(at, field)| (format!(".{}", field_name(ty, at)), field.ty.clone()))
            .collect(),
    }
}

pub(super) fn components(value: &str, ty: &Ty) -> Vec<Component> {
    if ty.is_scalar() {
        return vec![Component { text: value.into(), ty: ty.clone() }];
    }
    parts(ty).iter().flat_map(|(part, ty)| components(&format!("{value}{part}"), ty)).collect()
}

/// A type as one word, for the names of helpers.
pub(super) fn type_word(ty: &Ty) -> String {
    match ty {
        Ty::Struct(structure) => suffixed(&structure.name, "s", structure.id),
        Ty::Array(element, length) => format!("{}_array{length}", type_word(element)),
        _ => ty.to_string(),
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
            Ty::Basic(Type::Vector(Scalar::Uint, 1)) => "u32".into(),
            Ty::Basic(Type::Vector(Scalar::Bool, 1)) => "bool".into(),
            Ty::Basic(Type::Vector(Scalar::Float, size)) => format!("vec{size}f"),
            Ty::Basic(Type::Vector(Scalar::Int, size)) => format!("vec{size}i"),
            Ty::Basic(Type::Vector(Scalar::Uint, size)) => format!("vec{size}u"),
            Ty::Basic(Type::Vector(Scalar::Bool, size)) => format!("vec{size}<bool>"),
            Ty::Basic(Type::Matrix(columns, rows)) => format!("mat{columns}x{rows}f"),
            // A sampler's value is its number in the program.
            Ty::Basic(Type::Sampler(_)) => "i32".into(),
            Ty::Array(element, length) => format!("array<{}, {length}>", self.type_name(element)),
            Ty::Struct(structure) => {
                let name = type_word(ty);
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

    /// A constant array is declared once, however often it is read.
    pub(super) fn table(&mut self, ty: &Ty, value: &Constant) -> String {
        let count = self.tables.len();
        let name = format!("table{}", self.tables.entry(value.as_ptr()).or_insert(count));
        if value.iter().all(|component| component.is_finite()) {
            self.declare(&name, |writer| {
                let value = writer.constant(ty, value);
                writer.line(format!("var<private> {name} = {value};"));
            });
            return name;
        }
        self.declare(&name, |writer| {
            let (value, ty) = (writer.constant(ty, value), writer.type_name(ty));
            writer.line(format!("fn {name}() -> {ty} {{ return {value}; }}"));
        });
        name + "()"
    }

    pub(super) fn constant(&mut self, ty: &Ty, value: &[f64]) -> String {
        let parts: Vec<_> = match ty.scalar() {
            Some(scalar) if ty.is_scalar() => return self.literal(scalar, value[0]),
            Some(scalar) => value.iter().map(|&value| self.literal(scalar, value)).collect(),
            None if ty.array_length().is_some() => (value.chunks(ty.element().components()))
                .map(|part| self.constant(ty.element(), part))
                .collect(),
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
            Scalar::Uint => format!("{}u", value as u32),
            Scalar::Float if value.is_finite() => format!("{:?}f", value as f32),
            // No constant expression of WGSL may be infinite or not a number.
            Scalar::Float => {
                self.helper(
                    "from_bits",
                    "fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }",
                );
                format!("from_bits({:#x}u)", (value as f32).to_bits())
            }
        }
    }
}
