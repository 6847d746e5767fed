//! Writes a checked shader as WGSL.
//!
//! WGSL's expressions cannot assign, so whatever has an effect is written as a statement first, and
//! the text that stands for an expression is always free of effects. Attributes, varyings and the
//! `gl_` variables are private variables, which the entry points fill and read.

mod blocks;
mod builtins;
mod constructors;
mod expressions;
mod fragment;
mod loops;
mod matrices;
mod names;
mod operators;
mod places;
mod statements;
mod texels;
mod textures;
mod uniforms;
mod varyings;
mod vertex;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::Stage;
use crate::log::Checked;
use crate::program::Program;
use crate::tree::{Interpolation, Module, Storage, VariableId};
use crate::types::Size;

/// Constants are written out at each use, so a short shader can have a long translation.
const MAX_BYTES: usize = 16 << 20;

/// What linking has decided.
pub(crate) struct Layout<'a> {
    /// All but its WGSL.
    pub program: &'a Program,
    pub varyings: &'a [Varying],
    pub has_point_coord: bool,
    pub captured: &'a [CapturedSource],
    /// The rows and the samplers that come before each active uniform.
    pub uniforms: &'a HashMap<Arc<str>, Size>,
    /// The number of each uniform block, or of the first in its array.
    pub blocks: &'a HashMap<Arc<str>, usize>,
}

/// A varying, as each shader knows it.
pub(crate) struct Varying {
    pub vertex: VariableId,
    pub fragment: VariableId,
    pub interpolation: Interpolation,
}

/// An output of the vertex shader, or one element of it, that transform feedback records.
#[derive(Clone, Copy)]
pub(crate) struct CapturedSource {
    pub variable: VariableId,
    pub element: Option<u32>,
}

impl CapturedSource {
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.variable == other.variable
            && self.element.zip(other.element).is_none_or(|(a, b)| a == b)
    }
}

struct Writer<'a> {
    module: &'a Module,
    layout: &'a Layout<'a>,
    /// Types, bindings and helper functions by name, each declared when it is first needed.
    support: BTreeMap<String, String>,
    /// The number of each constant array that is in `support`, by the address of its components.
    tables: HashMap<*const f64, usize>,
    code: String,
    indent: usize,
    temporaries: usize,
}

pub(crate) fn translate(module: &Module, layout: &Layout) -> Checked<String> {
    let (support, tables, code) = Default::default();
    let mut writer = Writer { module, layout, support, tables, code, indent: 0, temporaries: 0 };
    writer.globals();
    writer.functions();
    match module.stage {
        Stage::Vertex => writer.vertex_entry_points(),
        Stage::Fragment => writer.fragment_entry_points(),
    }
    if writer.is_full() {
        return Err("the shader is too long to translate".into());
    }
    // GLSL lets a shader take derivatives in any branch, at the price of an undefined result.
    let mut text = String::from("diagnostic(off, derivative_uniformity);\n\n");
    text.extend(writer.support.into_values());
    Ok(text + &writer.code)
}

impl Writer<'_> {
    fn globals(&mut self) {
        for (id, variable) in self.module.variables.iter().enumerate() {
            let is_needed = match variable.storage {
                Storage::Varying
                | Storage::Output
                | Storage::BuiltInInput
                | Storage::BuiltInOutput => true,
                Storage::Attribute | Storage::Global => variable.active,
                _ => false,
            };
            if is_needed {
                let ty = self.type_name(&variable.ty);
                self.line(format!("var<private> {}: {ty};", self.variable_name(id)));
            }
        }
    }

    /// What every entry point does once the inputs are in place.
    fn run_shader(&mut self) {
        if let Some(range) = self.module.built_in("gl_DepthRange").filter(|range| range.active) {
            let (ty, row) = (self.type_name(&range.ty), self.float_row("1"));
            self.line(format!("gl_DepthRange = {ty}({row}.x, {row}.y, {row}.z);"));
        }
        self.statements(&self.module.initialisers);
        self.line(format!("{}();", self.function_name(self.module.main)));
    }

    fn is_full(&self) -> bool {
        self.code.len() > MAX_BYTES
    }

    fn line(&mut self, text: impl AsRef<str>) {
        if !self.is_full() {
            self.code.extend(std::iter::repeat_n("  ", self.indent).chain([text.as_ref(), "\n"]));
        }
    }

    fn braces(&mut self, head: impl AsRef<str>, write: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", head.as_ref()));
        self.indent += 1;
        write(self);
        self.indent -= 1;
        self.line("}");
    }

    /// Declares `name` at the top of the module, unless that has been done.
    fn declare(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        if !self.support.contains_key(name) {
            let outside = (std::mem::take(&mut self.code), std::mem::take(&mut self.indent));
            write(self);
            self.support.insert(name.into(), std::mem::take(&mut self.code));
            (self.code, self.indent) = outside;
        }
    }

    /// Declares a helper whose text never changes, and gives its name.
    fn helper(&mut self, name: &'static str, text: &str) -> &'static str {
        self.declare(name, |writer| writer.line(text));
        name
    }

    /// Evaluates `value` here and now, and gives the name of the result.
    fn keep(&mut self, value: &str) -> String {
        self.temporary("let", value)
    }

    /// The same, in a variable. WGSL's rules for constants do not see through one.
    fn keep_in_variable(&mut self, value: &str) -> String {
        self.temporary("var", value)
    }

    fn temporary(&mut self, keyword: &str, value: &str) -> String {
        self.temporaries += 1;
        let name = format!("t{}", self.temporaries);
        self.line(format!("{keyword} {name} = {value};"));
        name
    }

    /// Text for `value` that is cheap to repeat.
    fn repeatable(&mut self, value: &str) -> String {
        if value.contains('(') { self.keep(value) } else { value.into() }
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
